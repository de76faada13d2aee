/* Whether a recorded launch gives what the plain one gave. */
#include <string.h>

#include "reach/footprint.h"
#include "report/array-text.h"
#include "tools/debug/debug.h"
#include "tools/debug/spelling.h"

static AgogeArray *read_on_device(AgogeExecutor *executor, AgogeVariable *variable, GError **error)
{
    g_autoptr(AgogeArray) shown = agoge_executor_read(executor, variable, error);

    return shown ? agoge_array_as_elements(
                       agoge_variable_get_argument(variable),
                       agoge_array_ref(agoge_executor_get_fetched(executor, variable)))
                 : NULL;
}

static char *describe_difference(const AgogeVariable *variable, const AgogeArray *traced,
                                 const AgogeArray *plain)
{
    const AgogeType *type = agoge_array_get_type(traced);
    const uint8_t *own = agoge_array_get_data(traced), *other = agoge_array_get_data(plain);
    size_t size = agoge_array_get_size(traced), count = 0, first = 0;

    if (size != agoge_array_get_size(plain))
        return g_strdup_printf("'%s' has another size", variable->name);
    for (size_t at = memcmp(own, other, size) ? size : 0; at > 0;) {
        at -= type->size;
        if (!agoge_elements_are_same(type, own + at, other + at)) {
            count++;
            first = at;
        }
    }
    if (count == 0)
        return NULL;

    g_autofree char *element =
        agoge_spell_element(variable->name, &variable->shape, (int64_t)(first / type->size));
    g_autofree char *own_text = agoge_element_to_text(type, own + first, false);
    g_autofree char *other_text = agoge_element_to_text(type, other + first, false);
    return g_strdup_printf("%zu element%s of '%s' differ%s, and %s is %s in place of %s", count,
                           count == 1 ? "" : "s", variable->name, count == 1 ? "s" : "", element,
                           own_text, other_text);
}

/* What the user saw of these contents, or NULL. */
static AgogeArray *find_shown(const AgogeHalt *halt, const AgogeVariable *own, uint64_t *last_write)
{
    const AgogeExecutor *plain = agoge_debugger_get_plain_executor(halt->debugger);
    const GPtrArray *variables = agoge_executor_get_schedule(plain)->variables;
    uint64_t contents = agoge_executor_get_history(agoge_job_get_executor(halt->job), own).contents;
    const char *const *results = agoge_result_get_names(agoge_job_get_result(halt->debugger->job));

    for (guint i = 0; i < variables->len; i++) {
        const AgogeVariable *variable = variables->pdata[i];
        AgogeHistory history = agoge_executor_get_history(plain, variable);
        *last_write = history.last_write;
        if (history.contents == contents && g_strv_contains(results, variable->name))
            return agoge_executor_get_fetched(plain, variable);
    }
    return NULL;
}

/* If no later launch has changed it, what the user saw is the best to compare with. */
static AgogeArray *find_final_value(const AgogeHalt *halt, const AgogeVariable *own)
{
    uint64_t last_write;
    AgogeArray *shown = find_shown(halt, own, &last_write);

    return shown && last_write == halt->name.number ? agoge_array_ref(shown) : NULL;
}

/* Nothing is left of what an early launch gave. But if the launches before it vary, the results
 * of a second run do. */
static bool repeat_run(AgogeDebugger *debugger, GError **error)
{
    if (debugger->is_repeated || !debugger->has_finished)
        return true;

    const AgogeExecutor *plain = agoge_job_get_executor(debugger->job);
    g_autoptr(AgogeJob) job = agoge_debugger_start_again(debugger, error);
    if (!job || !agoge_job_advance(job, agoge_job_get_options(job)->iterations, error) ||
        !agoge_job_fetch(job, error))
        return false;
    for (const char *const *name = agoge_result_get_names(agoge_job_get_result(job));
         *name && !debugger->unsteadiness; name++) {
        const AgogeVariable *own = agoge_schedule_find_variable(agoge_job_get_schedule(job), *name);
        if (own)
            debugger->unsteadiness = describe_difference(
                own, agoge_executor_get_fetched(agoge_job_get_executor(job), own),
                agoge_executor_get_fetched(plain,
                                           agoge_debugger_find_value(debugger, *name, NULL)));
    }
    return debugger->is_repeated = true;
}

static bool add_relaunched(AgogeHalt *halt, GPtrArray *outcome, GError **error)
{
    AgogeExecutor *executor = agoge_job_get_executor(halt->job);
    bool is_launched = false;

    for (size_t i = 0; i < outcome->len; i++) {
        if (!agoge_task_writes(halt->task, i) || outcome->pdata[i])
            continue;
        if (!is_launched)
            agoge_executor_queue_launch(executor, halt->task, NULL, halt->name.round);
        is_launched = true;

        g_autoptr(AgogeArray) value = read_on_device(executor, halt->task->variables[i], error);
        if (!value || !(outcome->pdata[i] = agoge_array_copy(value, error)))
            return false;
    }
    return !is_launched || halt->name.number == 1 || repeat_run(halt->debugger, error);
}

bool agoge_halt_learn_outcome(AgogeHalt *halt, GError **error)
{
    if (halt->outcome || halt->is_endless ||
        agoge_debugger_failed_in(halt->debugger, halt->name.number, AGOGE_ERROR_OVERRUN))
        return true;
    if (!agoge_halt_reset(halt, error))
        return false;

    g_autoptr(GPtrArray) outcome =
        g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);
    for (size_t i = 0; i < halt->task->kernel->n_params; i++)
        g_ptr_array_add(outcome, agoge_task_writes(halt->task, i)
                                     ? find_final_value(halt, halt->task->variables[i])
                                     : NULL);
    if (!add_relaunched(halt, outcome, error))
        return false;
    halt->outcome = g_steal_pointer(&outcome);
    return true;
}

bool agoge_halt_learn_element(AgogeHalt *halt, const AgogeSought *sought, GError **error)
{
    const AgogeVariable *variable = agoge_debugger_find_value(halt->debugger, sought->name, NULL);
    uint64_t contents =
        agoge_executor_get_history(agoge_debugger_get_plain_executor(halt->debugger), variable)
            .contents;
    uint64_t last_write;

    if (!agoge_halt_learn_outcome(halt, error))
        return false;
    for (size_t i = 0; halt->outcome && i < halt->outcome->len; i++) {
        AgogeArray *outcome = halt->outcome->pdata[i];
        const AgogeVariable *own = halt->task->variables[i];
        if (!outcome ||
            agoge_executor_get_history(agoge_job_get_executor(halt->job), own).contents != contents)
            continue;

        const AgogeArray *shown = find_shown(halt, own, &last_write);
        size_t unit = variable->param->type ? 1 : agoge_array_get_type(outcome)->size;
        if (shown && shown != outcome &&
            agoge_array_get_size(shown) == agoge_array_get_size(outcome))
            memcpy((char *)agoge_array_get_data(outcome) + sought->offset * unit,
                   (const char *)agoge_array_get_data(shown) + sought->offset * unit,
                   sought->size * unit);
    }
    return true;
}

static const char *name_cause(const AgogeHalt *halt)
{
    const AgogeModule *module =
        agoge_executor_get_module(agoge_job_get_executor(halt->job), halt->task);
    const AgogeRewrite *rewrite = agoge_rewrite_for_trace(halt->job, halt->task, NULL);

    if (agoge_driver_options_allow_reordering(agoge_module_get_driver_options(module)))
        return "the build options let the compiler round each build in its own way";
    if (rewrite && rewrite->traits & (AGOGE_TRAIT_LOOSE_PRODUCTS | AGOGE_TRAIT_STORED_PRODUCTS))
        return "a race can do that, and so can a compiler that fuses a product with a sum in a "
               "later statement";
    return "a race can do that, and so can an unset value or the order of atomics";
}

bool agoge_halt_compare(AgogeHalt *halt, char **difference, GError **error)
{
    for (size_t i = 0; halt->outcome && !*difference && i < halt->outcome->len; i++) {
        AgogeVariable *variable = halt->task->variables[i];
        if (!halt->outcome->pdata[i])
            continue;

        g_autoptr(AgogeArray) value =
            read_on_device(agoge_job_get_executor(halt->job), variable, error);
        if (!value)
            return false;
        g_autofree char *facts = describe_difference(variable, value, halt->outcome->pdata[i]);
        if (facts)
            *difference = g_strdup_printf("the traced run differs from the plain one: %s; %s",
                                          facts, name_cause(halt));
    }
    if (!*difference && halt->debugger->unsteadiness)
        *difference = g_strdup_printf("the trace may differ from the plain run, since a second run "
                                      "gives other results: %s; %s",
                                      halt->debugger->unsteadiness, name_cause(halt));
    return true;
}
