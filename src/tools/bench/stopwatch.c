#include "tools/bench/bench.h"

#include "model/diagnostic.h"
#include "model/error.h"

static void count_launch(const AgogeTask *task, double ms, void *data)
{
    AgogeStepTiming *step = &((AgogeStopwatch *)data)->steps[task->step->index];

    step->n_launches++;
    step->kernel_ms += ms;
}

AgogeStopwatch *agoge_stopwatch_new(AgogeSession *session, const AgogeSettings *settings,
                                    GHashTable *constants)
{
    AgogeStopwatch *stopwatch = g_new(AgogeStopwatch, 1);

    *stopwatch =
        (AgogeStopwatch){agoge_job_new_specialized(session, settings), .constants = constants,
                         .observer = {.after_launch = count_launch, .data = stopwatch}};
    agoge_job_get_context(stopwatch->job)->pace = AGOGE_PACE_NO_TRIALS;
    agoge_job_add_observer(stopwatch->job, &stopwatch->observer);
    return stopwatch;
}

void agoge_stopwatch_free(AgogeStopwatch *stopwatch)
{
    if (!stopwatch)
        return;
    agoge_job_free(stopwatch->job);
    g_free(stopwatch->steps);
    g_free(stopwatch);
}

/* A kernel works on a caller's array in place. One that is given twice is still one. */
static bool copy_given_arrays(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeSettings) given = agoge_settings_copy(agoge_job_get_settings(job));
    g_autoptr(GHashTable) copies =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_array_unref);

    for (const char *const *name = agoge_settings_get_value_names(given); *name; name++) {
        AgogeArray *array = agoge_settings_get_array(given, *name);
        if (!array)
            continue;
        if (!g_hash_table_contains(copies, array))
            g_hash_table_insert(copies, array, agoge_array_copy(array, error));
        if (!g_hash_table_lookup(copies, array))
            return false;
        agoge_job_give_array(job, *name, g_hash_table_lookup(copies, array));
    }
    return true;
}

static void set_constant(gpointer name, gpointer array, gpointer job)
{
    agoge_job_give_array(job, name, array);
}

bool agoge_stopwatch_start(AgogeStopwatch *stopwatch, GError **error)
{
    if (!copy_given_arrays(stopwatch->job, error))
        return false;
    if (stopwatch->constants)
        g_hash_table_foreach(stopwatch->constants, set_constant, stopwatch->job);
    return agoge_job_start(stopwatch->job, error) &&
           agoge_executor_mark_start(agoge_job_get_executor(stopwatch->job), false, error);
}

static bool run(AgogeStopwatch *stopwatch, GError **error)
{
    const AgogeOptions *options = agoge_job_get_options(stopwatch->job);

    g_free(stopwatch->steps);
    stopwatch->steps = g_new0(AgogeStepTiming, agoge_job_get_schedule(stopwatch->job)->n_tasks);
    if (stopwatch->limit > 0)
        agoge_job_get_context(stopwatch->job)->timeout =
            MIN(stopwatch->limit, options->timeout ?: G_MAXDOUBLE);
    return agoge_job_advance(stopwatch->job, options->iterations, error);
}

bool agoge_stopwatch_try(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error)
{
    AgogeJob *job = stopwatch->job;
    const AgogeResult *result = agoge_job_get_result(job);

    if (!timing->device) {
        timing->device = g_strdup(result->device_name);
        timing->kernel = result->plan ? g_strdup(agoge_plan_get_kernel(result->plan)->name) : NULL;
        timing->build_ms = result->times.build_ms;
    }
    timing->upload_ms = result->times.transfer_ms;
    if (!run(stopwatch, error))
        return false;

    double before = result->times.transfer_ms;
    if (!agoge_job_fetch(job, error))
        return false;
    timing->download_ms = result->times.transfer_ms - before;
    return agoge_job_compare(job, error);
}

bool agoge_stopwatch_settle(AgogeStopwatch *stopwatch, AgogePace pace, GError **error)
{
    AgogeRunContext *context = agoge_job_get_context(stopwatch->job);
    AgogeExecutor *executor = agoge_job_get_executor(stopwatch->job);
    bool has_run = true;

    context->pace = pace;
    if (agoge_executor_has_trial_due(executor)) {
        agoge_executor_rewind(executor);
        has_run = run(stopwatch, error);
    }
    context->pace = AGOGE_PACE_NO_TRIALS;
    return has_run;
}

static void add_sample(const AgogeStopwatch *stopwatch, AgogeTiming *timing)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(stopwatch->job);
    g_autofree AgogeStepTiming *steps = g_new(AgogeStepTiming, schedule->order->len);

    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        const AgogeStepTiming *all = &stopwatch->steps[task->step->index];
        const char *kernel = g_intern_string(task->kernel->name);
        steps[i] =
            (AgogeStepTiming){g_intern_string(task->step->name) ?: kernel, kernel,
                              (all->n_launches + schedule->iteration - 1) / schedule->iteration,
                              all->kernel_ms / (double)schedule->iteration};
    }
    agoge_timing_add_sample(timing, steps, schedule->order->len);
}

bool agoge_stopwatch_sample(AgogeStopwatch *stopwatch, AgogeEffort effort, AgogeTiming *timing,
                            GError **error)
{
    gint64 start = g_get_monotonic_time();

    for (size_t done = 0; done < effort.most; done++) {
        bool is_overdue =
            (double)(g_get_monotonic_time() - start) >= effort.seconds * G_USEC_PER_SEC;
        if (done >= effort.fewest && (is_overdue || (timing && timing->is_stable)))
            break;
        agoge_executor_rewind(agoge_job_get_executor(stopwatch->job));
        if (!run(stopwatch, error))
            return false;
        if (timing)
            add_sample(stopwatch, timing);
    }
    return true;
}

bool agoge_stopwatch_finish(AgogeStopwatch *stopwatch, const AgogeTiming *timing, GError **error)
{
    AgogeTimes *times = &agoge_job_get_result(stopwatch->job)->times;
    g_autoptr(AgogeSaver) saver = agoge_saver_new(stopwatch->job);

    if (agoge_saver_wants_frames(saver))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "frames are saved by agoge run, not here");
    if (!agoge_saver_check(saver, error) || !agoge_job_fetch(stopwatch->job, error) ||
        !agoge_saver_finish(saver, error))
        return false;
    times->kernel_ms = timing->median_ms;
    times->build_ms = timing->build_ms;
    times->transfer_ms = timing->upload_ms + timing->download_ms;
    return true;
}

/* The two results change places, except for their diagnostics and timings. */
void agoge_stopwatch_hand_over(AgogeStopwatch *stopwatch, AgogeResult *result)
{
    AgogeResult *run = agoge_job_get_result(stopwatch->job);
    AgogeResult own = *result;

    agoge_diagnostics_add_all(own.diagnostics, run->diagnostics);
    *result = *run;
    *run = own;
    run->diagnostics = result->diagnostics;
    run->timings = result->timings;
    result->diagnostics = own.diagnostics;
    result->timings = own.timings;
}
