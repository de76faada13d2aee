/* All that there is to show at one step, and the inputs that a work-item reads. */
#include <string.h>

#include "model/array.h"
#include "model/each.h"
#include "tools/debug/spelling.h"
#include "tools/debug/trace.h"

/* Of one variable; a larger one unfolds only in part. */
#define MOST_SHOWN_PARTS 4096

/* A variable's bytes, and for each whether it is set, and whether this step has set it. */
typedef struct {
    const uint8_t *value, *is_set, *is_new;
    size_t parts_left;
} Unfolding;

static AgogeShownValue unfold(Unfolding *self, const char *name, const AgogeType *type,
                              size_t offset)
{
    GString *text = g_string_new(NULL);
    size_t count = MIN(agoge_type_count_parts(type), self->parts_left);

    agoge_append_value(text, type, self->value + offset, self->is_set + offset,
                       count ? AGOGE_SPELL_BRIEFLY : AGOGE_SPELL_EXACTLY);
    self->parts_left -= count;

    AgogeShownValue shown = {name,
                             type->name,
                             g_string_free(text, FALSE),
                             memchr(self->is_new + offset, 1, type->size) != NULL,
                             count,
                             g_new(AgogeShownValue, count)};
    for (size_t i = 0; i < count; i++) {
        AgogeValuePart part = agoge_type_get_part(type, i);
        shown.parts[i] =
            unfold(self, agoge_type_name_part(type, i), part.type, offset + part.offset);
    }
    return shown;
}

static void shown_value_clear(AgogeShownValue *shown)
{
    for (size_t i = 0; i < shown->n_parts; i++)
        shown_value_clear(&shown->parts[i]);
    g_free(shown->parts);
    g_free(shown->text);
}

/* `news` is a state of this step's events alone. */
static AgogeShownValue show_variable(const AgogeTrace *trace, const AgogeVariableSymbol *variable,
                                     const uint8_t *news)
{
    const AgogeRewrite *rewrite = trace->legend->rewrite;
    const AgogeObjectLayout *object = &trace->layout.objects[variable->object];
    const char *name = g_intern_string(rewrite->names[rewrite->objects[variable->object].name]);
    Unfolding self = {trace->state + object->start, trace->state + object->start + object->size,
                      news + object->start + object->size, MOST_SHOWN_PARTS};

    if (!variable->bounds)
        return unfold(&self, name, trace->symbols->types->pdata[variable->type], 0);
    return (AgogeShownValue){
        name, "pointer",
        *self.is_set ? agoge_trace_spell_pointer(trace, (const AgogePointerValue *)self.value)
                     : g_strdup("?"),
        *self.is_new};
}

static AgogeFrame show_frame(const AgogeTrace *trace, unsigned site, const uint8_t *news)
{
    const AgogeRewrite *rewrite = trace->legend->rewrite;
    const AgogeFunctionSymbol *function =
        agoge_symbol_of_function(trace->symbols, agoge_trace_get_symbol(trace, site)->function);
    unsigned first_line = rewrite->sites[function->entry].spot.line;
    g_autoptr(GPtrArray) variables = agoge_list_variables_at(rewrite, site);
    AgogeFrame frame = {g_intern_string(rewrite->names[function->name]),
                        agoge_place_of_site(rewrite, site),
                        first_line,
                        first_line + function->n_lines,
                        variables->len,
                        g_new(AgogeShownValue, variables->len)};

    for (guint i = 0; i < variables->len; i++)
        frame.variables[i] = show_variable(trace, variables->pdata[i], news);
    return frame;
}

static void show_frames(const AgogeTrace *trace, AgogeMoment *moment)
{
    g_autoptr(GArray) sites = agoge_trace_list_frames(trace);
    g_autofree uint8_t *news = g_malloc0(trace->layout.state_size);

    agoge_trace_keep_step(trace, news, moment->position);
    moment->n_frames = sites->len;
    moment->frames = g_new(AgogeFrame, sites->len);
    for (guint i = 0; i < sites->len; i++)
        moment->frames[i] = show_frame(trace, g_array_index(sites, uint32_t, i), news);
}

static bool may_have_writer(const AgogeTrace *trace, const AgogeAccessEvent *access)
{
    const AgogeVariable *variable =
        agoge_legend_find_argument(trace->legend, access->object)
            ? agoge_debugger_find_value(trace->halt->debugger, access->name, NULL)
            : NULL;

    return access->is_inside && access->role != AGOGE_ROLE_STORE &&
           (access->space == AGOGE_SPACE_LOCAL ||
            (variable && (variable->owner->is_written || variable->is_swapped)));
}

static void show_accesses(const AgogeTrace *trace, const GArray *accesses, AgogeMoment *moment)
{
    moment->accesses = g_new(AgogeTracedAccess, accesses->len);
    for_each_in (const AgogeAccessEvent, access, accesses)
        moment->accesses[moment->n_accesses++] =
            (AgogeTracedAccess){access->role == AGOGE_ROLE_LOAD    ? AGOGE_TRACED_READ
                                : access->role == AGOGE_ROLE_STORE ? AGOGE_TRACED_WRITE
                                                                   : AGOGE_TRACED_ATOMIC,
                                access->name,
                                access->space,
                                access->index,
                                g_strdup(access->element),
                                agoge_trace_spell_accessed(trace, access, false),
                                access->is_outside,
                                may_have_writer(trace, access)};
}

/* One piece of a line's text. */
typedef struct {
    unsigned site, order;
    bool is_load;
    const AgogeSiteState *state;
} Piece;

/* What a line has made comes before what it has read. */
static int compare_pieces(gconstpointer first, gconstpointer second)
{
    const Piece *a = first, *b = second;

    return a->is_load != b->is_load ? a->is_load - b->is_load
           : a->state->when != b->state->when
               ? (a->state->when > b->state->when) - (a->state->when < b->state->when)
               : (a->order > b->order) - (a->order < b->order);
}

/* As `k = 0` is by `k++`, in the head of a loop. */
static bool is_outdated(const AgogeTrace *trace, const Piece *piece, const GArray *pieces)
{
    for_each_in (const Piece, other, pieces) {
        if (trace->layout.sites[piece->site].role == AGOGE_ROLE_STORE &&
            trace->layout.sites[other->site].role == AGOGE_ROLE_STORE &&
            other->state->when > piece->state->when &&
            other->state->latest.object == piece->state->latest.object &&
            other->state->latest.offset == piece->state->latest.offset)
            return true;
    }
    return false;
}

static bool is_on_line(const AgogeRewrite *rewrite, unsigned site, const AgogeSpot *line)
{
    return rewrite->sites[site].spot.file == line->file &&
           rewrite->sites[site].spot.line == line->line;
}

/* AGOGE_NO_SYMBOL stands for the whole function. */
static bool lies_in(const AgogeTrace *trace, const AgogeSiteSymbol *symbol, unsigned loop)
{
    unsigned around = symbol->loop;

    while (around != loop && around != AGOGE_NO_SYMBOL)
        around = agoge_symbol_of_loop(trace->symbols, around)->outer;
    return around == loop;
}

static unsigned find_first_step(const AgogeTrace *trace, unsigned loop)
{
    unsigned first = agoge_symbol_of_loop(trace->symbols, loop)->test;

    for (unsigned site = 0; site < trace->symbols->sites->len; site++) {
        const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
        if (agoge_role_is_step(symbol->role) && lies_in(trace, symbol, loop) &&
            symbol->lexeme < agoge_trace_get_symbol(trace, first)->lexeme)
            first = symbol->step;
    }
    return first;
}

/* As a `when`. A round begins with the latest test, except while a `do` loop is at its test. Then
 * the body's first step tells, unless an inner loop repeats that. */
static uint64_t find_round_start(const AgogeTrace *trace, const AgogeOpenLoop *open)
{
    const AgogeLoopSymbol *loop = agoge_symbol_of_loop(trace->symbols, open->loop);
    unsigned first = loop->test;

    if (loop->tests_last && agoge_trace_get_symbol(trace, open->site)->step == loop->test) {
        first = find_first_step(trace, open->loop);
        if (agoge_trace_get_symbol(trace, first)->loop != open->loop)
            return open->run.start;
    }
    return MAX(open->run.start, agoge_trace_get_state(trace, trace->state, first)->when);
}

/* Whether a site's step has run in its function's latest call, and in these rounds of `loops`. */
static bool is_fresh(const AgogeTrace *trace, const GArray *loops, unsigned site)
{
    const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
    unsigned entry = agoge_symbol_of_function(trace->symbols, symbol->function)->entry;
    uint64_t start = MAX(agoge_trace_get_state(trace, trace->state, entry)->when, 1);

    for_each_in (const AgogeOpenLoop, open, loops) {
        if (lies_in(trace, symbol, open->loop))
            start = MAX(start, find_round_start(trace, open));
    }
    return agoge_trace_get_state(trace, trace->state, symbol->step)->when >= start;
}

/* As `c++` is in `if (c == 1) c++;`, once the test has been false. The test of a loop does not
 * count, since it comes last too. */
static bool was_skipped(const AgogeTrace *trace, const uint8_t *state, const Piece *piece,
                        const GArray *pieces)
{
    const AgogeSiteSymbol *own =
        agoge_trace_get_symbol(trace, agoge_trace_get_symbol(trace, piece->site)->step);

    for_each_in (const Piece, other, pieces) {
        unsigned step = agoge_trace_get_symbol(trace, other->site)->step;
        const AgogeSiteSymbol *before = agoge_trace_get_symbol(trace, step);
        if (before->function == own->function && before->lexeme < own->lexeme &&
            agoge_trace_get_state(trace, state, step)->when > piece->state->when &&
            lies_in(trace, own, before->loop) &&
            (before->loop == AGOGE_NO_SYMBOL ||
             agoge_symbol_of_loop(trace->symbols, before->loop)->test != step))
            return true;
    }
    return false;
}

/* Of the events since each one's own step was last begun: in the present rounds of `loops`, or if
 * that is NULL, at the end of the trace. */
static char *spell_line(const AgogeTrace *trace, const GArray *loops, const AgogeSpot *line)
{
    const uint8_t *state = loops ? trace->state : trace->final_state;
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    GString *text = g_string_new(NULL);

    for (unsigned site = 0; site < trace->symbols->sites->len; site++) {
        const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
        Piece piece = {site, trace->legend->rewrite->sites[site].order,
                       symbol->role == AGOGE_ROLE_LOAD, agoge_trace_get_state(trace, state, site)};
        if (symbol->role >= AGOGE_ROLE_OUTCOME && is_on_line(trace->legend->rewrite, site, line) &&
            piece.state->when > 0 &&
            piece.state->when >= agoge_trace_get_state(trace, state, symbol->step)->when &&
            (!loops || is_fresh(trace, loops, site)))
            g_array_append_val(pieces, piece);
    }
    g_array_sort(pieces, compare_pieces);
    for_each_in (const Piece, piece, pieces) {
        g_autofree char *own =
            is_outdated(trace, piece, pieces) || was_skipped(trace, state, piece, pieces)
                ? NULL
                : agoge_trace_spell_event(trace, piece->site, &piece->state->latest, true);
        if (own)
            g_string_append_printf(text, "%s%s", text->len ? "   " : "", own);
    }
    return g_string_free(text, FALSE);
}

static AgogeLineState find_line_state(const AgogeTrace *trace, const GArray *loops, unsigned site)
{
    return is_fresh(trace, loops, site)                                   ? AGOGE_LINE_HAS_RUN
           : agoge_trace_get_state(trace, trace->final_state, site)->when ? AGOGE_LINE_WILL_RUN
                                                                          : AGOGE_LINE_NEVER_RUNS;
}

static void add_line(const AgogeTrace *trace, const GArray *loops, unsigned site, AgogeSpot spot,
                     GArray *lines, GArray *spots)
{
    AgogeTracedLine line = {agoge_place_of_site(trace->legend->rewrite, site),
                            find_line_state(trace, loops, site)};

    line.place.line = spot.line;
    for_each_in (AgogeTracedLine, known, lines) {
        if (known->place.file != line.place.file || known->place.line != spot.line)
            continue;
        if (known->state == AGOGE_LINE_NEVER_RUNS || line.state == AGOGE_LINE_HAS_RUN)
            known->state = line.state;
        return;
    }
    g_array_append_val(lines, line);
    g_array_append_val(spots, spot);
}

static void show_lines(const AgogeTrace *trace, const GArray *loops, AgogeMoment *moment)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(AgogeTracedLine));
    g_autoptr(GArray) spots = g_array_new(FALSE, FALSE, sizeof(AgogeSpot));

    for (unsigned site = 0; site < trace->symbols->sites->len; site++) {
        const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
        AgogeSpot spot = trace->legend->rewrite->sites[site].spot;
        for (unsigned i = 0; agoge_role_is_step(symbol->role) && i <= symbol->n_lines;
             i++, spot.line++)
            add_line(trace, loops, site, spot, lines, spots);
    }
    for (guint i = 0; i < lines->len; i++) {
        AgogeTracedLine *line = &g_array_index(lines, AgogeTracedLine, i);
        line->text = spell_line(trace, line->state == AGOGE_LINE_HAS_RUN ? loops : NULL,
                                &g_array_index(spots, AgogeSpot, i));
    }
    moment->n_lines = lines->len;
    moment->lines = (AgogeTracedLine *)g_array_free(lines, FALSE);
}

AgogeMoment *agoge_trace_look(AgogeTrace *trace, uint64_t position, GError **error)
{
    position = MIN(position, trace->outcome.n_steps - 1);

    g_autoptr(GArray) loops = agoge_trace_list_loops(trace, position, error);
    g_autoptr(GArray) accesses = loops ? agoge_trace_list_accesses(trace, position, error) : NULL;
    if (!accesses)
        return NULL;

    AgogeMoment *moment = g_new(AgogeMoment, 1);
    *moment = (AgogeMoment){
        trace->item,
        g_strdup(trace->title),
        agoge_trace_list_warnings(trace),
        position,
        trace->outcome.n_steps,
        agoge_trace_get_state(trace, trace->state, agoge_trace_get_events(trace, position)->site)
                ->count -
            1,
        .loops = g_new(AgogeTracedLoop, loops->len)};
    for_each_in (const AgogeOpenLoop, open, loops)
        moment->loops[moment->n_loops++] = (AgogeTracedLoop){
            agoge_place_of_site(trace->legend->rewrite,
                                agoge_symbol_of_loop(trace->symbols, open->loop)->start),
            open->round, open->run.n_rounds};
    show_frames(trace, moment);
    show_accesses(trace, accesses, moment);
    show_lines(trace, loops, moment);
    return moment;
}

void agoge_moment_free(AgogeMoment *moment)
{
    if (!moment)
        return;
    for (AgogeFrame *frame = moment->frames; frame < moment->frames + moment->n_frames; frame++)
        shown_value_clear(
            &(AgogeShownValue){.n_parts = frame->n_variables, .parts = frame->variables});
    for (size_t i = 0; i < moment->n_accesses; i++) {
        g_free(moment->accesses[i].element);
        g_free(moment->accesses[i].value);
    }
    for (size_t i = 0; i < moment->n_lines; i++)
        g_free(moment->lines[i].text);
    g_free(moment->frames);
    g_free(moment->accesses);
    g_free(moment->loops);
    g_free(moment->lines);
    g_strfreev(moment->warnings);
    g_free(moment->title);
    g_free(moment);
}
