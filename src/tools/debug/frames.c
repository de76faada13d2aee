/* The calls, the variables and the loops around a step. OpenCL has no recursion, so the latest step
 * of each function tells them all. */
#include "model/each.h"
#include "tools/debug/trace.h"

static unsigned find_step_at(const AgogeTrace *trace, uint64_t when)
{
    for (unsigned site = 0; when > 0 && site < trace->symbols->sites->len; site++) {
        if (agoge_role_is_step(trace->layout.sites[site].role) &&
            agoge_trace_get_state(trace, trace->state, site)->when == when)
            return site;
    }
    return AGOGE_NO_SYMBOL;
}

GArray *agoge_trace_list_frames(const AgogeTrace *trace)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (uint32_t site = find_step_at(trace, trace->n_done);
         site != AGOGE_NO_SYMBOL && frames->len < trace->symbols->functions->len;) {
        const AgogeFunctionSymbol *function =
            agoge_symbol_of_function(trace->symbols, agoge_trace_get_symbol(trace, site)->function);
        g_array_append_val(frames, site);
        site = find_step_at(trace,
                            agoge_trace_get_state(trace, trace->state, function->entry)->when - 1);
    }
    return frames;
}

static const char *name_variable(const AgogeRewrite *rewrite, const AgogeVariableSymbol *variable)
{
    return rewrite->names[rewrite->objects[variable->object].name];
}

const AgogeVariableSymbol *agoge_find_variable_at(const AgogeRewrite *rewrite, unsigned site,
                                                  const char *name)
{
    const AgogeSiteSymbol *step = agoge_symbol_of_site(rewrite->symbols, site);
    const AgogeVariableSymbol *found = NULL;

    for_each_in (const AgogeVariableSymbol, variable, rewrite->symbols->variables) {
        if (variable->function == step->function && variable->first <= step->lexeme &&
            step->lexeme <= variable->last && g_str_equal(name_variable(rewrite, variable), name) &&
            (!found || variable->first > found->first))
            found = variable;
    }
    return found;
}

GPtrArray *agoge_list_variables_at(const AgogeRewrite *rewrite, unsigned site)
{
    GPtrArray *variables = g_ptr_array_new();

    for_each_in (const AgogeVariableSymbol, variable, rewrite->symbols->variables) {
        if (agoge_find_variable_at(rewrite, site, name_variable(rewrite, variable)) == variable)
            g_ptr_array_add(variables, (gpointer)variable);
    }
    return variables;
}

static bool is_in_loop(const AgogeTrace *trace, unsigned site, unsigned loop)
{
    unsigned around = agoge_trace_get_symbol(trace, site)->loop;

    while (around != loop && around != AGOGE_NO_SYMBOL)
        around = agoge_symbol_of_loop(trace->symbols, around)->outer;
    return around == loop;
}

static bool is_test(const AgogeTrace *trace, unsigned site, const AgogeLoopSymbol *loop)
{
    return agoge_trace_get_symbol(trace, site)->step == loop->test;
}

/* Since it last started. */
static uint64_t count_tests(const AgogeTrace *trace, const uint8_t *state,
                            const AgogeLoopSymbol *loop)
{
    return agoge_trace_get_state(trace, state, loop->test)->count -
           agoge_trace_get_state(trace, state, loop->start)->count;
}

/* A test that ends a `for` or a `while` begins no round, and a `break` leaves a `do` before one. */
static uint64_t count_rounds(const AgogeTrace *trace, const AgogeLoopSymbol *loop, uint64_t n_tests,
                             unsigned last_site)
{
    return n_tests + loop->tests_last - is_test(trace, last_site, loop);
}

static AgogeLoopRun find_last_run(const AgogeTrace *trace, unsigned number)
{
    const AgogeLoopSymbol *loop = agoge_symbol_of_loop(trace->symbols, number);
    const uint8_t *state = trace->final_state;
    unsigned last = loop->test;

    for (unsigned site = 0; site < trace->symbols->sites->len; site++) {
        if (agoge_role_is_step(trace->layout.sites[site].role) && is_in_loop(trace, site, number) &&
            agoge_trace_get_state(trace, state, site)->when >
                agoge_trace_get_state(trace, state, last)->when)
            last = site;
    }
    return (AgogeLoopRun){agoge_trace_get_state(trace, state, loop->start)->when,
                          agoge_trace_get_state(trace, state, last)->when - 1,
                          count_rounds(trace, loop, count_tests(trace, state, loop), last)};
}

/* `open->run` has its start, and in `n_rounds` the tests so far. */
static bool follow_to_end(AgogeTrace *trace, AgogeOpenLoop *open, uint64_t position, GError **error)
{
    const AgogeLoopSymbol *loop = agoge_symbol_of_loop(trace->symbols, open->loop);
    unsigned last = open->site;

    for (int64_t depth = open->depth; position + 1 < trace->outcome.n_steps; position++) {
        if (!agoge_trace_load(trace, position + 1, false, error))
            return false;

        unsigned site = agoge_trace_get_events(trace, position + 1)->site;
        depth += agoge_role_get_depth(trace->layout.sites[site].role);
        if (depth < 0 || (depth == 0 && !is_in_loop(trace, site, open->loop)))
            break;
        open->run.n_rounds += site == loop->test;
        last = depth == 0 ? site : last;
    }
    open->run.last = position;
    open->run.n_rounds = count_rounds(trace, loop, open->run.n_rounds, last);
    return true;
}

static bool measure(AgogeTrace *trace, AgogeOpenLoop *open, uint64_t position, GError **error)
{
    AgogeLoopRun *known = &trace->loop_runs[open->loop], last = find_last_run(trace, open->loop);

    if (last.start == open->run.start)
        open->run = last;
    else if (known->last >= position && known->start == open->run.start)
        open->run = *known;
    else if (!follow_to_end(trace, open, position, error))
        return false;
    *known = open->run;
    return true;
}

static AgogeOpenLoop find_round(const AgogeTrace *trace, unsigned number, unsigned depth,
                                unsigned site)
{
    const AgogeLoopSymbol *loop = agoge_symbol_of_loop(trace->symbols, number);
    uint64_t n_tests = count_tests(trace, trace->state, loop);
    bool is_counted = !loop->tests_last || is_test(trace, site, loop);

    return (AgogeOpenLoop){
        number,
        depth,
        site,
        n_tests - (is_counted && n_tests > 0),
        {agoge_trace_get_state(trace, trace->state, loop->start)->when, .n_rounds = n_tests}};
}

GArray *agoge_trace_list_loops(AgogeTrace *trace, uint64_t position, GError **error)
{
    if (!agoge_trace_seek(trace, position, error))
        return NULL;

    g_autoptr(GArray) frames = agoge_trace_list_frames(trace);
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(AgogeOpenLoop));
    for (unsigned depth = 0; depth < frames->len; depth++) {
        unsigned site = g_array_index(frames, uint32_t, depth);
        for (unsigned loop = agoge_trace_get_symbol(trace, site)->loop; loop != AGOGE_NO_SYMBOL;
             loop = agoge_symbol_of_loop(trace->symbols, loop)->outer) {
            AgogeOpenLoop open = find_round(trace, loop, depth, site);
            g_array_append_val(loops, open);
        }
    }
    for_each_in (AgogeOpenLoop, open, loops) {
        if (!measure(trace, open, position, error))
            return NULL;
    }
    return agoge_trace_seek(trace, position, error) ? g_steal_pointer(&loops) : NULL;
}
