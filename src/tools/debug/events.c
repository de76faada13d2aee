/* Events in the user's terms. */
#include <inttypes.h>

#include "model/each.h"
#include "model/text.h"
#include "tools/debug/spelling.h"
#include "tools/debug/trace.h"

AgogePlace agoge_place_of_site(const AgogeRewrite *rewrite, unsigned site)
{
    AgogePlace place = agoge_rewrite_get_place(rewrite, &rewrite->sites[site]);

    place.file = g_intern_string(place.file);
    return place;
}

static const AgogeVariableSymbol *find_variable(const AgogeTrace *trace, unsigned object)
{
    for_each_in (const AgogeVariableSymbol, variable, trace->symbols->variables) {
        if (variable->object == object)
            return variable;
    }
    return NULL;
}

static const AgogeType *get_type(const AgogeTrace *trace, uint32_t type)
{
    return type == AGOGE_NO_SYMBOL ? NULL : trace->symbols->types->pdata[type];
}

/* Fills in what follows from the object, the offset, the extent and the type. */
static void name_element(const AgogeTrace *trace, AgogeAccessEvent *access)
{
    const AgogeArgument *argument = agoge_legend_find_argument(trace->legend, access->object);
    const AgogeVariableSymbol *variable = find_variable(trace, access->object);
    AgogeDiagnostic facts;
    g_autofree char *flat =
        agoge_legend_name_element(trace->legend, access->object, access->offset, &facts);
    const AgogeType *whole = argument   ? argument->param->type
                             : variable ? get_type(trace, variable->type)
                                        : NULL;
    g_autofree char *start =
        argument ? agoge_spell_element(facts.argument, &argument->shape, facts.index) : NULL;
    int64_t rest = access->offset - (argument && whole ? facts.index * (int64_t)whole->size : 0);
    bool has_path = whole && rest >= 0 && (uint64_t)rest < whole->size;
    GString *text = g_string_new(start ?: has_path ? facts.argument : flat);

    if (has_path && !(variable && variable->bounds))
        agoge_append_path(text, whole, (size_t)rest, access->type, access->extent);
    access->name = g_intern_string(facts.argument);
    access->index = facts.index;
    access->element = g_string_free(text, FALSE);
    access->space = trace->legend->rewrite->objects[access->object].space;
    access->variable = variable && variable->function != AGOGE_NO_SYMBOL ? variable : NULL;
    if (access->variable)
        access->space = AGOGE_SPACE_PRIVATE;
}

static void name_pixel(const AgogeTrace *trace, AgogeAccessEvent *access, const int position[3])
{
    const AgogeArgument *image = agoge_legend_find_argument(trace->legend, access->object);
    GString *text = g_string_new(access->name);

    for (unsigned axis = 0; image && axis < MIN(image->shape.rank, 3); axis++)
        agoge_append(text, "%s%d", axis ? ", " : "[", position[axis]);
    g_free(access->element);
    access->element = g_string_free(g_string_append_c(text, ']'), FALSE);
    access->index = access->offset;
}

/* Of a whole vector that was recorded for the sake of one lane. */
static void narrow_to_lane(const AgogeSiteSymbol *symbol, AgogeAccessEvent *access)
{
    if (!access->type || __builtin_popcount(symbol->lanes) != 1)
        return;

    size_t skipped = (size_t)symbol->lane * (size_t)__builtin_ctz(symbol->lanes);
    access->type = agoge_type_number(access->type->scalar, 1);
    access->offset += (int64_t)skipped;
    access->value += skipped;
    access->extent = symbol->lane;
}

bool agoge_trace_read_access(const AgogeTrace *trace, unsigned site, const AgogeTraceEvent *event,
                             AgogeAccessEvent *access)
{
    const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
    const uint8_t *value = (const uint8_t *)(event + 1);

    if (symbol->role < AGOGE_ROLE_LOAD || event->object >= trace->legend->rewrite->n_objects)
        return false;
    *access = (AgogeAccessEvent){symbol->role,
                                 event->object,
                                 .offset = event->offset,
                                 .extent = symbol->extent,
                                 .type = get_type(trace, symbol->type),
                                 .value = value + (symbol->is_pixel ? sizeof(AgogePixelHead) : 0),
                                 .is_inside = event->offset >= 0};
    narrow_to_lane(symbol, access);
    name_element(trace, access);
    if (symbol->is_pixel)
        name_pixel(trace, access, ((const AgogePixelHead *)value)->position);
    return true;
}

void agoge_access_event_clear(AgogeAccessEvent *access)
{
    g_clear_pointer(&access->element, g_free);
}

static AgogeAccessEvent read_stray(const AgogeTrace *trace)
{
    const AgogeNote *note = &trace->outcome.stray;
    const AgogeRewrite *rewrite = trace->legend->rewrite;
    const AgogeArgument *argument = agoge_legend_find_argument(trace->legend, note->object);
    unsigned use = rewrite->sites[MIN(note->site, rewrite->n_sites - 1)].use;
    AgogeDiagnostic facts;
    const char *advice;
    g_autofree char *what = agoge_legend_describe_stray(trace->legend, note, &facts, &advice);
    AgogeAccessEvent access = {use & AGOGE_SITE_IS_ATOMIC ? AGOGE_ROLE_ATOMIC
                               : use & AGOGE_SITE_READS   ? AGOGE_ROLE_LOAD
                                                          : AGOGE_ROLE_STORE,
                               MIN(note->object & 0xffff, rewrite->n_objects - 1),
                               .name = g_intern_string(facts.argument ?: "nothing"),
                               .offset = -1,
                               .index = facts.has_index ? facts.index : -1,
                               .is_outside = true};

    access.space = rewrite->objects[access.object].space;
    access.element = facts.has_index ? g_strdup_printf("%s[%" PRId64 "]", access.name, access.index)
                                     : g_strdup(access.name);
    if (argument && argument->param->kind == AGOGE_KIND_IMAGE)
        name_pixel(trace, &access,
                   (int[]){(int)note->offset, (int)(note->offset >> 32), (int)note->detail});
    return access;
}

GArray *agoge_trace_list_accesses(AgogeTrace *trace, uint64_t position, GError **error)
{
    if (!agoge_trace_load(trace, position, false, error))
        return NULL;

    GArray *accesses = g_array_new(FALSE, FALSE, sizeof(AgogeAccessEvent));
    AgogeAccessEvent access;

    g_array_set_clear_func(accesses, (GDestroyNotify)agoge_access_event_clear);
    for_each_event(event, trace, position)
    {
        if (!agoge_trace_read_access(trace, event->site, event, &access))
            continue;
        if (access.space == AGOGE_SPACE_PRIVATE)
            agoge_access_event_clear(&access);
        else
            g_array_append_val(accesses, access);
    }
    if (trace->outcome.has_strayed && position + 1 == trace->outcome.n_steps) {
        access = read_stray(trace);
        g_array_append_val(accesses, access);
    }
    return accesses;
}

char *agoge_trace_spell_pointer(const AgogeTrace *trace, const AgogePointerValue *pointer)
{
    if (pointer->object == AGOGE_OBJECT_NOTHING ||
        pointer->object >= trace->legend->rewrite->n_objects)
        return g_strdup("null");

    const AgogeArgument *argument =
        agoge_legend_find_argument(trace->legend, (uint32_t)pointer->object);
    g_auto(AgogeAccessEvent) target = {
        .object = (unsigned)pointer->object, .offset = pointer->offset, .extent = SIZE_MAX / 2};
    name_element(trace, &target);
    return argument && argument->is_null ? g_strdup("null")
                                         : g_strconcat("&", target.element, NULL);
}

char *agoge_trace_spell_accessed(const AgogeTrace *trace, const AgogeAccessEvent *access,
                                 bool is_brief)
{
    if (access->variable && access->variable->bounds)
        return agoge_trace_spell_pointer(trace, (const AgogePointerValue *)access->value);
    if (!access->type)
        return NULL;

    GString *text = g_string_new(NULL);
    agoge_append_value(text, access->type, access->value, NULL,
                       is_brief ? AGOGE_SPELL_BRIEFLY : AGOGE_SPELL_EXACTLY);
    return g_string_free(text, FALSE);
}

/* Several lanes of a variable were set, and the others may have no value. */
static char *spell_lanes(const AgogeSiteSymbol *symbol, const AgogeAccessEvent *access,
                         bool is_brief)
{
    GString *text = g_string_new(NULL);
    const AgogeType *lane = agoge_type_number(access->type->scalar, 1);

    for (unsigned i = 0; i < access->type->width; i++) {
        if (!(symbol->lanes >> i & 1))
            continue;
        agoge_append(text, "%s%s.%s = ", text->len ? ", " : "", access->element,
                     agoge_type_name_part(access->type, i));
        agoge_append_value(text, lane, access->value + i * lane->size, NULL,
                           is_brief ? AGOGE_SPELL_BRIEFLY : AGOGE_SPELL_EXACTLY);
    }
    return g_string_free(text, FALSE);
}

static char *spell_access(const AgogeTrace *trace, const AgogeSiteSymbol *symbol,
                          const AgogeAccessEvent *access, bool is_brief)
{
    if (access->role == AGOGE_ROLE_STORE && access->type && symbol->lanes &&
        (unsigned)__builtin_popcount(symbol->lanes) < access->type->width)
        return spell_lanes(symbol, access, is_brief);

    g_autofree char *value = agoge_trace_spell_accessed(trace, access, is_brief);
    if (!value)
        return g_strdup_printf("%s %s",
                               access->role == AGOGE_ROLE_LOAD ? "reads from" : "writes from",
                               access->element);
    return g_strdup_printf("%s %s %s", access->element,
                           access->role == AGOGE_ROLE_STORE  ? "="
                           : access->role == AGOGE_ROLE_LOAD ? "is"
                                                             : "was",
                           value);
}

char *agoge_trace_spell_event(const AgogeTrace *trace, unsigned site, const AgogeTraceEvent *event,
                              bool is_brief)
{
    const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, site);
    const AgogeType *type = get_type(trace, symbol->type);
    g_auto(AgogeAccessEvent) access = {0};

    /* The kernel's own pointers are at their starts, which is no news. */
    if (agoge_trace_read_access(trace, site, event, &access))
        return symbol->step == agoge_symbol_of_function(trace->symbols, 0)->entry &&
                       access.variable && access.variable->bounds
                   ? NULL
                   : spell_access(trace, symbol, &access, is_brief);
    if (symbol->role == AGOGE_ROLE_OUTCOME && !type)
        return g_strdup(*(const uint8_t *)(event + 1) ? "true" : "false");
    if (!type)
        return NULL;

    GString *text = g_string_new(symbol->role == AGOGE_ROLE_RESULT ? "returns " : "case ");
    agoge_append_value(text, type, (const uint8_t *)(event + 1), NULL,
                       is_brief ? AGOGE_SPELL_BRIEFLY : AGOGE_SPELL_EXACTLY);
    return g_string_free(text, FALSE);
}
