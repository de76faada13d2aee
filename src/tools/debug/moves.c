/* Ways through a trace. */
#include <math.h>

#include "model/each.h"
#include "model/error.h"
#include "model/text.h"
#include "tools/debug/spelling.h"
#include "tools/debug/trace.h"

static uint64_t get_last(const AgogeTrace *trace)
{
    return trace->outcome.n_steps - 1;
}

static AgogeRole get_role(const AgogeTrace *trace, uint64_t position)
{
    return trace->layout.sites[agoge_trace_get_events(trace, position)->site].role;
}

bool agoge_trace_step(AgogeTrace *trace, AgogeStride stride, bool is_backwards, uint64_t *position,
                      GError **error)
{
    uint64_t at = MIN(*position, get_last(trace));
    int64_t depth = 0;

    if (!agoge_trace_load(trace, at, is_backwards, error))
        return false;
    while (at != (is_backwards ? 0 : get_last(trace))) {
        depth -= is_backwards ? agoge_role_get_depth(get_role(trace, at)) : 0;
        at += is_backwards ? -1 : 1;
        if (!agoge_trace_load(trace, at, is_backwards, error))
            return false;
        depth += is_backwards ? 0 : agoge_role_get_depth(get_role(trace, at));
        if (stride == AGOGE_STRIDE_INTO || depth < 0 ||
            (stride == AGOGE_STRIDE_OVER && depth == 0 && get_role(trace, at) != AGOGE_ROLE_RESUME))
            break;
    }
    *position = at;
    return true;
}

/* Moves to where a site has its event number `count`, from 1, which lies from `low` to `high`. A
 * guess from the `share` of the way saves most of the windows before it. */
static bool find_event(AgogeTrace *trace, unsigned site, uint64_t count, uint64_t low,
                       uint64_t high, double share, uint64_t *position, GError **error)
{
    uint64_t at = low + (uint64_t)((double)(high - low) * CLAMP(share, 0, 1));

    for (uint64_t back = 64;; back *= 8) {
        if (!agoge_trace_load(trace, at, false, error) || !agoge_trace_seek(trace, at, error))
            return false;
        if (at == low || agoge_trace_get_state(trace, trace->state, site)->count <= count)
            break;
        at -= MIN(at - low, back);
    }
    while (at < high && agoge_trace_get_state(trace, trace->state, site)->count < count) {
        if (!agoge_trace_seek(trace, ++at, error))
            return false;
    }
    *position = MAX(agoge_trace_get_state(trace, trace->state, site)->when, low + 1) - 1;
    return true;
}

/* From the start of a round, which it stays at if the round does not get to that site. */
static bool find_in_round(AgogeTrace *trace, const AgogeOpenLoop *open, uint64_t *position,
                          GError **error)
{
    unsigned test = agoge_symbol_of_loop(trace->symbols, open->loop)->test;

    for (uint64_t at = *position; at <= open->run.last; at++) {
        if (!agoge_trace_load(trace, at, false, error))
            return false;

        unsigned site = agoge_trace_get_events(trace, at)->site;
        if (site == open->site)
            *position = at;
        if (site == open->site || (site == test && at > *position))
            break;
    }
    return true;
}

bool agoge_trace_go_to_round(AgogeTrace *trace, size_t loop, uint64_t round, uint64_t *position,
                             GError **error)
{
    g_autoptr(GArray) loops = agoge_trace_list_loops(trace, MIN(*position, get_last(trace)), error);
    if (!loops || loop >= loops->len)
        return loops != NULL;

    const AgogeOpenLoop *open = &g_array_index(loops, AgogeOpenLoop, loop);
    const AgogeLoopSymbol *symbol = agoge_symbol_of_loop(trace->symbols, open->loop);
    uint64_t n_earlier = agoge_trace_get_state(trace, trace->state, symbol->start)->count;
    uint64_t n_rounds = MAX(open->run.n_rounds, 1), wanted = MIN(round, n_rounds - 1);
    uint64_t first = MIN(open->run.start, open->run.last), at = first;

    /* A round of a `do` starts after the test of the one before. */
    if (wanted + 1 > symbol->tests_last &&
        !find_event(trace, symbol->test, n_earlier + wanted + !symbol->tests_last, first,
                    open->run.last, (double)wanted / (double)n_rounds, &at, error))
        return false;
    *position = MIN(at + (symbol->tests_last && wanted > 0), open->run.last);
    return find_in_round(trace, open, position, error);
}

static bool covers(const AgogeTrace *trace, unsigned site, const AgogePlace *line)
{
    AgogePlace place =
        agoge_rewrite_get_place(trace->legend->rewrite, &trace->legend->rewrite->sites[site]);

    return agoge_role_is_step(trace->layout.sites[site].role) &&
           g_strcmp0(place.file, line->file) == 0 && line->line >= place.line &&
           line->line <= place.line + agoge_trace_get_symbol(trace, site)->n_lines;
}

bool agoge_trace_go_to_visit(AgogeTrace *trace, const AgogePlace *place, uint64_t visit,
                             uint64_t *position, GError **error)
{
    const AgogeRewrite *rewrite = trace->legend->rewrite;
    uint64_t least = UINT64_MAX;
    unsigned nearest = 0;

    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        AgogePlace own = agoge_rewrite_get_place(rewrite, &rewrite->sites[site]);
        uint64_t distance = ((uint64_t)ABS((int64_t)own.line - place->line) << 32) +
                            (uint64_t)ABS((int64_t)own.column - place->column);
        if (agoge_role_is_step(trace->layout.sites[site].role) &&
            g_strcmp0(own.file, place->file) == 0 &&
            agoge_trace_get_state(trace, trace->final_state, site)->count > 0 && distance < least) {
            least = distance;
            nearest = site;
        }
    }

    const AgogeSiteState *last = agoge_trace_get_state(trace, trace->final_state, nearest);
    *position = least == UINT64_MAX ? 0 : last->when - 1;
    return least == UINT64_MAX || visit >= last->count - 1 ||
           find_event(trace, nearest, visit + 1, 0, last->when - 1,
                      (double)visit / (double)last->count, position, error);
}

/* The breakpoints, by the sites that they are at. */
typedef struct {
    AgogeTrace *trace;
    const AgogeBreakpoint *breakpoints;
    GPtrArray *conditions; /* as those; NULL for none */
    bool *is_at;           /* by site, and then by breakpoint */
    bool *has_any;         /* by site */

    unsigned site; /* these two are of the condition that is being worked out */
    bool meets_unset;
} Stops;

static void stops_clear(Stops *stops)
{
    g_ptr_array_unref(stops->conditions);
    g_free(stops->is_at);
    g_free(stops->has_any);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stops, stops_clear)

static bool find_member(AgogeValuePart *part, const char *name, const char *member, GError **error)
{
    for (size_t i = 0;
         member && part->type->kind != AGOGE_TYPE_ARRAY && i < agoge_type_count_parts(part->type);
         i++) {
        if (g_str_equal(agoge_type_name_part(part->type, i), member)) {
            *part = agoge_type_get_part(part->type, i);
            member = NULL;
        }
    }
    if (member)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has no part '%s'", name, member);
    return agoge_type_count_parts(part->type) == 0 ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is a %s, and not one number", name,
                      part->type->name);
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    Stops *stops = data;
    const AgogeTrace *trace = stops->trace;
    const AgogeVariableSymbol *variable =
        agoge_find_variable_at(trace->legend->rewrite, stops->site, name);

    if (!variable || variable->bounds)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          variable ? "'%s' is a pointer" : "there is no variable '%s' here", name);

    AgogeValuePart part = {trace->symbols->types->pdata[variable->type]};
    const AgogeObjectLayout *object = &trace->layout.objects[variable->object];
    if (!find_member(&part, name, member, error))
        return false;
    stops->meets_unset |= !trace->state[object->start + object->size + part.offset];
    *operand = (AgogeOperand){
        agoge_scalar_read(part.type->scalar, trace->state + object->start + part.offset),
        !agoge_scalar_is_float(part.type->scalar)};
    return true;
}

static bool holds_condition(Stops *stops, size_t index, uint64_t position, bool *holds,
                            GError **error)
{
    const AgogeExpression *condition = stops->conditions->pdata[index];
    AgogeOperand truth;

    stops->meets_unset = false;
    if (!agoge_trace_seek(stops->trace, position, error))
        return false;
    if (agoge_expression_evaluate(condition, &(AgogeExpressionScope){look_up, stops}, &truth, 1,
                                  error)) {
        *holds = !stops->meets_unset && truth.value != 0;
        return true;
    }
    agoge_error_set_place(error, &stops->breakpoints[index].place);
    return agoge_blame(error, "the condition '%s': ", condition->text);
}

/* After a call, a line is only tried again for the sake of what it has set by then. */
static bool stops_at(Stops *stops, uint64_t position, bool *does, GError **error)
{
    size_t count = stops->conditions->len;

    stops->site = agoge_trace_get_events(stops->trace, position)->site;
    *does = false;
    for (size_t i = 0; stops->has_any[stops->site] && !*does && i < count; i++) {
        if (!stops->is_at[stops->site * count + i])
            continue;
        if (!stops->conditions->pdata[i])
            *does = get_role(stops->trace, position) != AGOGE_ROLE_RESUME;
        else if (!holds_condition(stops, i, position, does, error))
            return false;
    }
    return true;
}

/* A state can only be had going forwards, so each window is searched from its start. */
static bool run_backwards(Stops *stops, uint64_t *position, bool *is_found, GError **error)
{
    AgogeTrace *trace = stops->trace;

    for (uint64_t end = *position; end > 0 && !*is_found; end = trace->window.first) {
        if (!agoge_trace_load(trace, end - 1, true, error))
            return false;
        for (uint64_t at = trace->window.first; at < end; at++) {
            bool is_stop;
            if (!stops_at(stops, at, &is_stop, error))
                return false;
            *position = is_stop ? at : *position;
            *is_found |= is_stop;
        }
    }
    return true;
}

static bool run_forwards(Stops *stops, uint64_t *position, bool *is_found, GError **error)
{
    while (*position < get_last(stops->trace) && !*is_found) {
        if (!agoge_trace_load(stops->trace, ++*position, false, error) ||
            !stops_at(stops, *position, is_found, error))
            return false;
    }
    return true;
}

bool agoge_trace_run(AgogeTrace *trace, const AgogeBreakpoint *breakpoints, size_t count,
                     bool is_backwards, uint64_t *position, bool *is_found, GError **error)
{
    size_t n_sites = trace->symbols->sites->len;
    g_auto(Stops) stops = {trace, breakpoints,
                           g_ptr_array_new_with_free_func((GDestroyNotify)agoge_expression_unref),
                           g_new0(bool, n_sites *count + 1), g_new0(bool, n_sites)};
    uint64_t at = MIN(*position, get_last(trace));
    bool may_stop = false;

    for (size_t i = 0; i < count; i++) {
        const char *condition = breakpoints[i].condition;
        g_ptr_array_add(stops.conditions,
                        condition && *condition ? agoge_expression_new(condition) : NULL);
        for (unsigned site = 0; site < n_sites; site++) {
            const AgogeSiteState *last = agoge_trace_get_state(trace, trace->final_state, site);
            stops.has_any[site] |= stops.is_at[site * count + i] =
                covers(trace, site, &breakpoints[i].place);
            may_stop |= stops.has_any[site] && last->when > (is_backwards ? 0 : at + 1);
        }
    }
    *is_found = false;
    if (may_stop && !(is_backwards ? run_backwards : run_forwards)(&stops, &at, is_found, error))
        return false;
    *position = *is_found ? at : is_backwards ? 0 : get_last(trace);
    return true;
}

/* Lanes that an event has not touched may hold anything. */
static bool has_nan(const AgogeTrace *trace, const AgogeTraceEvent *event)
{
    const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, event->site);
    const AgogeType *type =
        symbol->type == AGOGE_NO_SYMBOL ? NULL : trace->symbols->types->pdata[symbol->type];
    const uint8_t *value =
        (const uint8_t *)(event + 1) + (symbol->is_pixel ? sizeof(AgogePixelHead) : 0);

    if (!type || !symbol->lanes)
        return type && agoge_value_has_nan(type, value);
    for (unsigned i = 0; i < type->width; i++) {
        if (symbol->lanes >> i & 1 && agoge_value_has_nan(agoge_type_number(type->scalar, 1),
                                                          value + (size_t)i * symbol->lane))
            return true;
    }
    return false;
}

bool agoge_trace_go_to_nan(AgogeTrace *trace, uint64_t *position, bool *is_found, GError **error)
{
    *is_found = false;
    for (uint64_t at = 0; at <= get_last(trace) && !*is_found; at++) {
        if (!agoge_trace_load(trace, at, false, error))
            return false;
        for_each_event(event, trace, at) *is_found |= has_nan(trace, event);
        *position = *is_found ? at : *position;
    }
    return true;
}
