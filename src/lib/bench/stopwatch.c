#include "lib/bench/stopwatch.h"

#include "lib/plan/plan.h"
#include "model/diagnostic.h"
#include "model/settings.h"
#include "model/text.h"

typedef struct {
    AgogeMemory *memory;
    AgogeMemory *original; /* NULL for zeros */
} Backup;

struct AgogeStopwatch {
    AgogeSettings *settings;
    GHashTable *constants;
    AgogeJob *job;
    GArray *backups;
    double limit;
};

static void backup_clear(gpointer backup)
{
    agoge_memory_free(((Backup *)backup)->original);
}

static AgogeJob *make_job(AgogeSession *session, const AgogeSettings *settings)
{
    AgogeJob *job = agoge_job_new(session, settings);

    job->is_specialized = true;
    return job;
}

AgogeStopwatch *agoge_stopwatch_new(AgogeSession *session, const AgogeSettings *settings,
                                    GHashTable *constants)
{
    AgogeStopwatch *stopwatch = g_new(AgogeStopwatch, 1);

    *stopwatch =
        (AgogeStopwatch){agoge_settings_copy(settings), constants, make_job(session, settings),
                         g_array_new(FALSE, FALSE, sizeof(Backup))};
    g_array_set_clear_func(stopwatch->backups, backup_clear);
    return stopwatch;
}

void agoge_stopwatch_free(AgogeStopwatch *stopwatch)
{
    if (!stopwatch)
        return;
    g_array_unref(stopwatch->backups);
    agoge_job_free(stopwatch->job);
    agoge_settings_free(stopwatch->settings);
    g_free(stopwatch);
}

AgogeJob *agoge_stopwatch_get_job(const AgogeStopwatch *stopwatch)
{
    return stopwatch->job;
}

void agoge_stopwatch_set_limit(AgogeStopwatch *stopwatch, double seconds)
{
    stopwatch->limit = seconds;
}

/* A kernel works on a caller's array in place. One that is given twice is still one. */
static bool copy_given_arrays(const AgogeSettings *given, AgogeSettings *settings, GError **error)
{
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
        agoge_settings_set_array(settings, *name, g_hash_table_lookup(copies, array));
    }
    return true;
}

static void set_constant(gpointer name, gpointer array, gpointer settings)
{
    agoge_settings_set_array(settings, name, array);
}

static bool back_up(AgogeStopwatch *stopwatch, size_t index, GError **error)
{
    AgogeJob *job = stopwatch->job;
    const AgogeArgument *argument = agoge_plan_get_argument(job->result->plan, index);
    const char *name = argument->param->name;
    Backup backup = {job->memories->pdata[index]};
    bool may_be_shared = agoge_settings_get_array(stopwatch->settings, name);

    /* What is never read cannot change the next run. */
    if (!backup.memory ||
        (!may_be_shared && (!argument->is_result || argument->param->use == AGOGE_USE_WRITTEN)))
        return true;
    if (may_be_shared || !agoge_plan_starts_as_zeros(job->result->plan, index)) {
        g_autoptr(AgogeArray) copy = agoge_array_copy(agoge_memory_get_array(backup.memory), error);
        backup.original =
            copy ? agoge_memory_new_for_argument(job->runner, argument, copy, error) : NULL;
        if (!backup.original)
            return false;
        agoge_memory_upload(backup.original, 0, AGOGE_TO_END);
    }
    g_array_append_val(stopwatch->backups, backup);
    return true;
}

bool agoge_stopwatch_start(AgogeStopwatch *stopwatch, GError **error)
{
    AgogeJob *job = stopwatch->job;

    if (!copy_given_arrays(stopwatch->settings, job->settings, error))
        return false;
    if (stopwatch->constants)
        g_hash_table_foreach(stopwatch->constants, set_constant, job->settings);
    if (!agoge_job_start(job, error))
        return false;
    for (guint i = 0; job->memories && i < job->memories->len; i++) {
        if (!back_up(stopwatch, i, error))
            return false;
    }
    return true;
}

static bool run(AgogeStopwatch *stopwatch, GError **error)
{
    AgogeJob *job = stopwatch->job;
    double timeout = agoge_settings_get_options(stopwatch->settings)->timeout ?: G_MAXDOUBLE;

    if (stopwatch->limit > 0) {
        g_autofree char *text = agoge_format("%.3g", MIN(stopwatch->limit, timeout));
        agoge_settings_set(job->settings, "timeout", text, NULL);
    }
    return agoge_job_advance(job, agoge_settings_get_options(job->settings)->iterations, error);
}

bool agoge_stopwatch_try(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error)
{
    AgogeJob *job = stopwatch->job;
    const AgogeResult *result = job->result;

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

/* The steps of a project swap and resize their buffers, so they start as a new job. */
static bool restart(AgogeStopwatch *stopwatch, GError **error)
{
    g_autoptr(AgogeSession) session = agoge_session_ref(stopwatch->job->session);

    agoge_job_free(stopwatch->job);
    stopwatch->job = make_job(session, stopwatch->settings);
    return agoge_stopwatch_start(stopwatch, error);
}

static bool rewind_inputs(AgogeStopwatch *stopwatch, GError **error)
{
    AgogeJob *job = stopwatch->job;

    if (!job->launch)
        return restart(stopwatch, error);
    for (guint i = 0; i < stopwatch->backups->len; i++) {
        const Backup *backup = &g_array_index(stopwatch->backups, Backup, i);
        if (backup->original)
            agoge_memory_copy(backup->memory, 0, backup->original, 0, AGOGE_TO_END);
        else
            agoge_memory_clear(backup->memory, 0, AGOGE_TO_END);
    }
    job->result->times.iterations = 0;
    job->kernel_ms = 0;
    job->running_us = 0;
    g_string_truncate(job->result->printed, 0);
    return true;
}

bool agoge_stopwatch_sample(AgogeStopwatch *stopwatch, AgogeEffort effort, AgogeTiming *timing,
                            GError **error)
{
    gint64 start = g_get_monotonic_time();

    for (size_t done = 0; done < effort.most; done++) {
        bool is_late = (double)(g_get_monotonic_time() - start) >= effort.seconds * G_USEC_PER_SEC;
        if (done >= effort.fewest && (is_late || (timing && timing->is_stable)))
            break;
        if (!rewind_inputs(stopwatch, error) || !run(stopwatch, error))
            return false;
        if (timing)
            agoge_timing_add_sample(timing, stopwatch->job->result->times.kernel_ms);
    }
    return true;
}

void agoge_stopwatch_hand_over(AgogeStopwatch *stopwatch, AgogeResult *result)
{
    AgogeResult *run = stopwatch->job->result;
    AgogeResult own = *result;

    agoge_diagnostics_add_all(own.diagnostics, run->diagnostics);
    *result = *run;
    *run = own;
    run->diagnostics = result->diagnostics;
    run->timings = result->timings;
    result->diagnostics = own.diagnostics;
    result->timings = own.timings;
}
