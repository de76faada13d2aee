/* A debugger's plain run, and further runs of its job. */
#include <string.h>

#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "tools/debug/debug.h"

/* Awaiting each launch makes a quick kernel many times slower. So after this many, a plain run
 * waits only once in so many, and is repeated if it then fails. */
#define LAUNCHES_A_BATCH 1024

AgogeLaunchName agoge_executor_name_launch(const AgogeExecutor *executor, const AgogeTask *task,
                                           uint64_t round)
{
    return (AgogeLaunchName){agoge_executor_count_launches(executor, NULL), task->step->index,
                             agoge_executor_count_launches(executor, task) - 1, round};
}

typedef struct {
    AgogeDebugger *debugger;
    uint64_t first_suspect; /* from this launch on, each is awaited */
    uint64_t n_passed;      /* the launches that are known to have ended well */
} PlainRun;

static bool count_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round, void *data,
                         GError **error)
{
    PlainRun *run = data;
    AgogeDebugger *debugger = run->debugger;
    uint64_t count = debugger->last.number;

    if (count < LAUNCHES_A_BATCH || count % LAUNCHES_A_BATCH == 0 || count >= run->first_suspect) {
        if (!agoge_executor_sync(executor, error))
            return false;
        run->n_passed = count;
    }
    debugger->n_launches[task->step->index]++;
    debugger->last = agoge_executor_name_launch(executor, task, round);
    if (round + 1 == agoge_job_get_options(debugger->job)->iteration) {
        debugger->in_iteration[task->step->index] = debugger->last.ordinal + 1;
        debugger->iteration_end = debugger->last.number;
    }
    return true;
}

/* With copies of the caller's arrays that a run changes. */
static AgogeSettings *copy_settings(const AgogeSettings *settings, const AgogeSchedule *schedule,
                                    GError **error)
{
    g_autoptr(AgogeSettings) copy = agoge_settings_copy(settings);

    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        AgogeArray *given = agoge_settings_get_array(copy, variable->owner->name);
        if (!given || !(variable->owner->is_written || variable->is_swapped))
            continue;

        g_autoptr(AgogeArray) own =
            variable->owner == variable ? agoge_array_copy(given, error) : agoge_array_ref(given);
        if (!own)
            return NULL;
        agoge_settings_set_array(copy, variable->name, own);
    }
    return g_steal_pointer(&copy);
}

static bool can_be_debugged(const AgogeDebugger *debugger)
{
    const GError *failure = debugger->failure;

    return debugger->last.number > 0 && agoge_error_get_exit_status(failure) == 1 &&
           failure->code != AGOGE_ERROR_CANCELLED && failure->code != AGOGE_ERROR_DEVICE &&
           failure->code != AGOGE_ERROR_CRASHED;
}

static bool run_and_count(PlainRun *run, AgogeJob *job)
{
    AgogeDebugger *debugger = run->debugger;
    AgogeObserver observer = {.before_launch = count_launch, .data = run};
    size_t size = agoge_job_get_schedule(job)->n_tasks * sizeof(uint64_t);

    debugger->n_launches = memset(g_realloc(debugger->n_launches, size), 0, size);
    debugger->in_iteration = memset(g_realloc(debugger->in_iteration, size), 0, size);
    debugger->last = (AgogeLaunchName){0};
    debugger->iteration_end = 0;
    agoge_job_add_observer(job, &observer);
    bool has_finished =
        agoge_job_advance(job, agoge_job_get_options(job)->iterations, &debugger->failure);
    agoge_job_remove_observer(job, &observer);
    return has_finished;
}

/* Makes the launch that fails the last one. */
static bool pin_down_failure(AgogeDebugger *debugger, uint64_t first_suspect, GError **error)
{
    g_autoptr(GError) first_failure = g_steal_pointer(&debugger->failure);

    if (!(debugger->second_try = agoge_debugger_start_again(debugger, error)))
        return false;
    agoge_job_get_context(debugger->second_try)->timeout =
        agoge_job_get_context(debugger->job)->timeout;
    return !run_and_count(&(PlainRun){debugger, first_suspect}, debugger->second_try) ||
           agoge_fail_as(error, first_failure);
}

static bool run_plainly(AgogeDebugger *debugger, GError **error)
{
    PlainRun run = {debugger, UINT64_MAX};

    debugger->has_finished = run_and_count(&run, debugger->job);
    if (debugger->has_finished)
        return agoge_job_fetch(debugger->job, error);
    if (can_be_debugged(debugger) && debugger->last.number > run.n_passed + 1 &&
        !pin_down_failure(debugger, run.n_passed + 1, error))
        return false;
    return can_be_debugged(debugger) || agoge_fail_as(error, debugger->failure);
}

AgogeExecutor *agoge_debugger_get_plain_executor(const AgogeDebugger *debugger)
{
    return agoge_job_get_executor(debugger->second_try ?: debugger->job);
}

AgogeDebugger *agoge_debugger_run(AgogeJob *job, AgogeSaver *saver, GError **error)
{
    g_autoptr(AgogeDebugger) debugger = g_new0(AgogeDebugger, 1);
    g_autoptr(GError) refusal = NULL;

    debugger->job = job;
    agoge_job_drop_project_outputs(job);
    if (!agoge_job_prepare_to_record(job, "debug", error) ||
        !agoge_job_prepare_despite_overruns(job, &refusal, error) ||
        (saver && !agoge_saver_check(saver, error)) ||
        !(debugger->settings =
              copy_settings(agoge_job_get_settings(job), agoge_job_get_schedule(job), error)) ||
        !run_plainly(debugger, error))
        return NULL;
    if (!debugger->failure)
        debugger->failure = g_steal_pointer(&refusal);
    return g_steal_pointer(&debugger);
}

bool agoge_debugger_compare(AgogeDebugger *debugger, GError **error)
{
    return debugger->failure ||
           agoge_job_announce(debugger->job,
                              agoge_job_compare(debugger->job, &debugger->failure)) ||
           debugger->failure->code == AGOGE_ERROR_MISMATCH ||
           agoge_fail_as(error, debugger->failure);
}

AgogeDebugger *agoge_debugger_new(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeDebugger) debugger = agoge_debugger_run(job, NULL, error);

    return debugger && agoge_debugger_compare(debugger, error) ? g_steal_pointer(&debugger) : NULL;
}

void agoge_debugger_free(AgogeDebugger *debugger)
{
    if (!debugger)
        return;
    agoge_halt_unref(debugger->halt);
    agoge_job_free(debugger->second_try);
    agoge_settings_free(debugger->settings);
    g_clear_error(&debugger->failure);
    g_free(debugger->n_launches);
    g_free(debugger->in_iteration);
    g_free(debugger->unsteadiness);
    g_free(debugger);
}

const GError *agoge_debugger_get_failure(const AgogeDebugger *debugger)
{
    return debugger->failure;
}

bool agoge_debugger_failed_in(const AgogeDebugger *debugger, uint64_t number, AgogeErrorCode code)
{
    return !debugger->has_finished && number == debugger->last.number &&
           debugger->failure->code == (int)code;
}

const AgogeTask *agoge_debugger_find_step(const AgogeDebugger *debugger, const char *name,
                                          GError **error)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(debugger->job);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    if (name && !schedule->pipeline->has_steps)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "there is no step '%s': only a project has steps", name);
    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        if (name ? g_str_equal(name, task->step->name) : schedule->order->len == 1)
            return task;
        g_ptr_array_add(names, (gpointer)task->step->name);
    }

    g_autofree char *hint =
        agoge_hint(name ?: "", (const char *const *)names->pdata, "the steps with kernels are");
    return name ? agoge_fail_null(error, AGOGE_ERROR_INPUT, "no step '%s' launches a kernel%s",
                                  name, hint)
                : agoge_fail_null(error, AGOGE_ERROR_INPUT, "choose a step with %s%s",
                                  agoge_word_setter("step"), hint);
}

AgogeJob *agoge_debugger_start_again(const AgogeDebugger *debugger, GError **error)
{
    g_autoptr(AgogeSettings) settings =
        copy_settings(debugger->settings, agoge_job_get_schedule(debugger->job), error);
    if (!settings)
        return NULL;

    g_autoptr(AgogeJob) job = agoge_job_new_like(debugger->job, settings);
    AgogeRunContext *context = agoge_job_get_context(job);
    context->pace = AGOGE_PACE_NO_TRIALS;
    context->drops_printed = true;
    context->timeout = agoge_timeout_for_recording(context->timeout);
    agoge_job_expect_variants(job);
    return agoge_job_start(job, error) ? g_steal_pointer(&job) : NULL;
}

static GQuark stop_quark(void)
{
    return g_quark_from_static_string("agoge-debugger-stop");
}

bool agoge_stop_here(AgogeExecutor *executor, GError **error)
{
    if (agoge_executor_sync(executor, error))
        g_set_error_literal(error, stop_quark(), 0, "");
    return false;
}

bool agoge_debugger_run_until_stop(AgogeJob *job, const AgogeObserver *observer, GError **error)
{
    g_autoptr(GError) failure = NULL;

    agoge_job_add_observer(job, observer);
    agoge_executor_advance(agoge_job_get_executor(job), agoge_job_get_options(job)->iterations,
                           &failure);
    agoge_job_remove_observer(job, observer);
    if (!failure)
        return agoge_fail(
            error, AGOGE_ERROR_CHECK,
            "a second run ended before that launch, so the runs differ, as a race can make them");
    return failure->domain == stop_quark() || agoge_fail_as(error, failure);
}
