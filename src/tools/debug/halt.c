/* A run that is halted just before one launch, which can then be repeated. */
#include <inttypes.h>
#include <string.h>

#include "model/error.h"
#include "reach/footprint.h"
#include "report/array-text.h"
#include "tools/debug/debug.h"
#include "tools/debug/spelling.h"

#define FIRST_ROUNDS 16
#define ROUNDS_GROWTH 16

static bool is_written(const AgogeTask *task, size_t index)
{
    return task->variables[index] && agoge_plan_get_argument(task->plan, index)->is_result;
}

/* A launch that is asked for by its step has no number yet. */
static bool stop_if_there(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                          void *data, GError **error)
{
    AgogeHalt *halt = data;
    AgogeLaunchName name = agoge_executor_name_launch(executor, task, round);

    if (halt->name.number ? name.number != halt->name.number
                          : name.step != halt->name.step || name.ordinal != halt->name.ordinal)
        return true;
    halt->name = name;
    halt->task = task;
    return agoge_stop_here(executor, error);
}

static void take_time(const AgogeTask *task, double ms, void *halt)
{
    ((AgogeHalt *)halt)->last_ms = ms;
}

static void let_go(AgogeHalt *halt)
{
    g_clear_pointer(&halt->recorder, agoge_recorder_free);
    g_clear_pointer(&halt->start, agoge_snapshot_free);
    g_clear_pointer(&halt->job, agoge_job_free);
}

static bool reach(AgogeHalt *halt, GError **error)
{
    let_go(halt);
    if (!(halt->job = agoge_debugger_start_again(halt->debugger, error)) ||
        !agoge_debugger_run_until_stop(halt->job, &(AgogeObserver){stop_if_there, .data = halt},
                                       error))
        return false;

    size_t count = halt->task->kernel->n_params;
    g_autofree AgogeVariable **written = g_new0(AgogeVariable *, count + 1);
    for (size_t i = 0; i < count; i++)
        written[i] = is_written(halt->task, i) ? halt->task->variables[i] : NULL;
    halt->is_endless =
        agoge_debugger_failed_in(halt->debugger, halt->name.number, AGOGE_ERROR_TIMEOUT);
    halt->clock = (AgogeObserver){.after_launch = take_time, .data = halt};
    agoge_job_add_observer(halt->job, &halt->clock);
    halt->start = agoge_snapshot_take(agoge_job_get_executor(halt->job), written, count, error);
    return halt->start != NULL;
}

static void halt_clear(gpointer data)
{
    AgogeHalt *halt = data;

    let_go(halt);
    g_clear_pointer(&halt->outcome, g_ptr_array_unref);
}

AgogeHalt *agoge_halt_ref(AgogeHalt *halt)
{
    return g_rc_box_acquire(halt);
}

void agoge_halt_unref(AgogeHalt *halt)
{
    if (halt)
        g_rc_box_release_full(halt, halt_clear);
}

static AgogeHalt *halt_at(AgogeDebugger *debugger, AgogeLaunchName name, GError **error)
{
    const AgogeLaunchName *kept = debugger->halt ? &debugger->halt->name : NULL;

    if (kept && (name.number ? name.number == kept->number
                             : name.step == kept->step && name.ordinal == kept->ordinal))
        return agoge_halt_ref(debugger->halt);
    g_clear_pointer(&debugger->halt, agoge_halt_unref);

    g_autoptr(AgogeHalt) halt = g_rc_box_new0(AgogeHalt);
    halt->debugger = debugger;
    halt->name = name;
    if (!reach(halt, error))
        return NULL;
    debugger->halt = agoge_halt_ref(halt);
    return g_steal_pointer(&halt);
}

AgogeHalt *agoge_halt_at_number(AgogeDebugger *debugger, uint64_t number, GError **error)
{
    return halt_at(debugger, (AgogeLaunchName){number}, error);
}

AgogeHalt *agoge_halt_at_step(AgogeDebugger *debugger, const char *step, uint64_t ordinal,
                              GError **error)
{
    const AgogeTask *task = agoge_debugger_find_step(debugger, step, error);
    if (!task)
        return NULL;

    uint64_t count = debugger->n_launches[task->step->index];
    const char *name = task->step->name ?: task->kernel->name;
    if (count == 0)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "the run never launched '%s'", name);
    if (ordinal != AGOGE_LAST_LAUNCH && ordinal >= count)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "there is no launch %" PRIu64
                               " of '%s': they count from 0, and the last is %" PRIu64,
                               ordinal, name, count - 1);
    return halt_at(debugger, (AgogeLaunchName){0, task->step->index, MIN(ordinal, count - 1)},
                   error);
}

bool agoge_halt_reset(AgogeHalt *halt, GError **error)
{
    if (!halt->start || !agoge_executor_check_alive(agoge_job_get_executor(halt->job), NULL))
        return reach(halt, error);
    agoge_snapshot_restore(halt->start);
    agoge_job_get_context(halt->job)->running_us = 0;
    return true;
}

AgogeRecorder *agoge_halt_get_recorder(AgogeHalt *halt, GError **error)
{
    if (!agoge_halt_reset(halt, error))
        return NULL;
    if (!halt->recorder)
        halt->recorder = agoge_recorder_new(
            halt->job, halt->task,
            &(AgogeRecorderRequest){halt->is_endless ? AGOGE_RECORDS_LIMITED_STEPS
                                                     : AGOGE_RECORDS_STEPS},
            error);
    return halt->recorder;
}

AgogeRecorder *agoge_halt_record(AgogeHalt *halt, AgogeRecordingOrder order, const GArray *sought,
                                 GError **error)
{
    AgogeRecorder *recorder = agoge_halt_get_recorder(halt, error);

    return recorder && agoge_recorder_launch(recorder, &order, sought, halt->name.round, error)
               ? recorder
               : NULL;
}

bool agoge_halt_choose_rounds(AgogeHalt *halt, AgogeRecordingOrder *order, double seconds,
                              GError **error)
{
    double most_ms = 1000 * seconds;

    for (order->most_rounds = FIRST_ROUNDS;; order->most_rounds *= ROUNDS_GROWTH) {
        gint64 start = g_get_monotonic_time();
        const AgogeRecorder *recorder = agoge_halt_record(halt, *order, NULL, error);
        if (!recorder)
            return false;
        if (!agoge_recorder_get_outcome(recorder)->spent_rank)
            return true;

        /* Some devices have no clock to speak of. The first launch may have had to compile. */
        double ms = order->most_rounds == FIRST_ROUNDS
                        ? halt->last_ms
                        : (double)(g_get_monotonic_time() - start) / 1000;
        if (ms * ROUNDS_GROWTH > most_ms) {
            order->most_rounds = (uint64_t)((double)order->most_rounds * MAX(most_ms / ms, 1));
            return true;
        }
    }
}

static AgogeArray *read_on_device(AgogeExecutor *executor, AgogeVariable *variable, GError **error)
{
    g_autoptr(AgogeArray) shown = agoge_executor_read(executor, variable, error);

    return shown ? agoge_array_as_elements(
                       agoge_variable_get_argument(variable),
                       agoge_array_ref(agoge_executor_get_fetched(executor, variable)))
                 : NULL;
}

/* If no later launch has changed it, what the user saw is the best to compare with. */
static AgogeArray *find_final_value(const AgogeHalt *halt, const AgogeVariable *own)
{
    const AgogeExecutor *plain = agoge_job_get_executor(halt->debugger->job);
    const GPtrArray *variables = agoge_executor_get_schedule(plain)->variables;
    uint64_t contents = agoge_executor_get_history(agoge_job_get_executor(halt->job), own).contents;
    const char *const *results = agoge_result_get_names(agoge_job_get_result(halt->debugger->job));

    for (guint i = 0; i < variables->len; i++) {
        const AgogeVariable *variable = variables->pdata[i];
        AgogeHistory history = agoge_executor_get_history(plain, variable);
        if (history.contents == contents && history.last_write == halt->name.number &&
            g_strv_contains(results, variable->name))
            return agoge_array_ref(agoge_executor_get_fetched(plain, variable));
    }
    return NULL;
}

static bool add_relaunched(AgogeHalt *halt, GPtrArray *outcome, GError **error)
{
    AgogeExecutor *executor = agoge_job_get_executor(halt->job);
    bool is_launched = false;

    for (size_t i = 0; i < outcome->len; i++) {
        if (!is_written(halt->task, i) || outcome->pdata[i])
            continue;
        if (!is_launched)
            agoge_executor_queue_launch(executor, halt->task, NULL, halt->name.round);
        is_launched = true;

        g_autoptr(AgogeArray) value = read_on_device(executor, halt->task->variables[i], error);
        if (!value || !(outcome->pdata[i] = agoge_array_copy(value, error)))
            return false;
    }
    return true;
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
        g_ptr_array_add(outcome, is_written(halt->task, i)
                                     ? find_final_value(halt, halt->task->variables[i])
                                     : NULL);
    if (!add_relaunched(halt, outcome, error))
        return false;
    halt->outcome = g_steal_pointer(&outcome);
    return true;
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
    return true;
}

AgogeWorkItem agoge_halt_make_item(const AgogeHalt *halt, const uint64_t id[3])
{
    return (AgogeWorkItem){g_intern_string(halt->task->step->name),
                           halt->name.ordinal,
                           halt->task->grid.rank,
                           {id[0], id[1], id[2]}};
}

char *agoge_halt_describe(const AgogeHalt *halt)
{
    const AgogeLaunchName *name = &halt->name;
    g_autofree char *launch =
        agoge_name_launch(halt->task->step->name, halt->debugger->n_launches[name->step] > 1,
                          name->round, name->ordinal);

    return g_strconcat(*launch ? ", " : "", launch, NULL);
}
