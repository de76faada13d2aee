/* A run that is halted just before one launch, which can then be repeated. */
#include <inttypes.h>

#include "model/error.h"
#include "reach/footprint.h"
#include "tools/debug/debug.h"

#define FIRST_ROUNDS 16
#define ROUNDS_GROWTH 16

/* A compiler can work out a loop that only counts, which then takes no time however long. */
#define MOST_ROUNDS ((uint64_t)1 << 48)

bool agoge_task_writes(const AgogeTask *task, size_t index)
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
        written[i] = agoge_task_writes(halt->task, i) ? halt->task->variables[i] : NULL;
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
        if (!agoge_recorder_get_outcome(recorder)->spent_rank || order->most_rounds >= MOST_ROUNDS)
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
