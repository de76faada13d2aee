/* A job's life, and what it tells its listener. */
#include "lib/job/job.h"

#include "lib/project/project.h"
#include "lib/session/device-record.h"
#include "lib/tune/store.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

#define PROGRESS_INTERVAL_US 100000

/* Batches grow to this length, which hides the trip to the worker and still lets progress show. */
#define BATCH_US 50000
#define LARGEST_BATCH 4096

/* A timeout is chosen for the kernel, and a healthy build or transfer may take far longer. */
#define GRACE_SECONDS 30

AgogeJob *agoge_job_new(AgogeSession *session, const AgogeSettings *settings)
{
    AgogeJob *job = g_new0(AgogeJob, 1);

    job->session = agoge_session_ref(session);
    if (agoge_is_project_path(agoge_settings_get_source_path(settings)))
        job->settings = agoge_project_open(settings, &job->failure);
    if (!job->settings)
        job->settings = agoge_settings_copy(settings);
    job->own_outputs = agoge_project_pick_own_outputs(settings);
    job->result = agoge_result_new();
    job->batch_size = 1;
    return job;
}

void agoge_job_free(AgogeJob *job)
{
    if (!job)
        return;
    agoge_engine_free(job->engine);
    agoge_launch_free(job->launch);
    g_clear_pointer(&job->memories, g_ptr_array_unref);
    agoge_build_unref(job->build);
    if (job->runner)
        agoge_runner_tidy(job->runner);
    g_clear_pointer(&job->source, agoge_source_free);
    agoge_binary_free(job->binary);
    g_clear_pointer(&job->devices, g_ptr_array_unref);
    g_clear_error(&job->failure);
    agoge_winner_free(job->winner);
    agoge_settings_free(job->untuned);
    agoge_result_unref(job->result);
    agoge_settings_free(job->settings);
    agoge_settings_free(job->first_settings);
    agoge_settings_free(job->own_outputs);
    agoge_session_unref(job->session);
    g_free(job);
}

void agoge_job_keep_own_outputs(const AgogeJob *job, AgogeSettings *settings)
{
    agoge_settings_set(settings, "output", NULL, NULL);
    for (const char *const *name = agoge_settings_get_options(job->own_outputs)->outputs; *name;
         name++)
        agoge_settings_set_named(settings, "output", *name,
                                 agoge_settings_get_options_of(job->own_outputs, *name)->output,
                                 NULL);
}

void agoge_job_drop_project_outputs(AgogeJob *job)
{
    job->drops_project_outputs = true;
    agoge_job_keep_own_outputs(job, job->settings);
}

const AgogeSettings *agoge_job_get_settings(const AgogeJob *job)
{
    return job->settings;
}

AgogeResult *agoge_job_get_result(const AgogeJob *job)
{
    return job->result;
}

void agoge_job_set_listener(AgogeJob *job, AgogeEventFunc listener, void *user_data)
{
    job->listener = listener;
    job->user_data = user_data;
}

void agoge_job_set_cluster(AgogeJob *job, const AgogeCluster *cluster)
{
    job->cluster = *cluster;
}

static void emit(const AgogeJob *job, AgogeEvent event)
{
    if (job->listener)
        job->listener(&event, job->user_data);
}

bool agoge_job_announce(AgogeJob *job, bool outcome)
{
    const AgogeDiagnostics *diagnostics = job->result->diagnostics;

    while (job->n_announced < agoge_diagnostics_get_count(diagnostics))
        emit(job,
             (AgogeEvent){.kind = AGOGE_EVENT_DIAGNOSTIC,
                          .diagnostic = agoge_diagnostics_get(diagnostics, job->n_announced++)});
    return outcome;
}

void agoge_job_report_progress(AgogeJob *job, const char *unit, uint64_t done, uint64_t total)
{
    gint64 now = g_get_monotonic_time();

    if (!job->last_progress)
        job->last_progress = now;
    if (now - job->last_progress < PROGRESS_INTERVAL_US)
        return;
    job->last_progress = now;
    emit(job,
         (AgogeEvent){.kind = AGOGE_EVENT_PROGRESS, .text = unit, .done = done, .total = total});
}

static void take_printed(const char *text, size_t length, void *user_data)
{
    AgogeJob *job = user_data;

    emit(job, (AgogeEvent){.kind = AGOGE_EVENT_PRINTF, .text = text, .length = length});
    agoge_result_add_printed(job->result, text, length);
    job->n_printed += length;
}

static double get_timeout(const AgogeJob *job)
{
    return agoge_settings_get_options(job->settings)->timeout;
}

AgogeWait agoge_job_get_quiet_wait(const AgogeJob *job)
{
    double timeout = get_timeout(job);

    return (AgogeWait){.cancellable = agoge_session_get_cancellable(job->session),
                       .patience = timeout > 0 ? agoge_seconds_to_us(timeout + GRACE_SECONDS) : 0};
}

AgogeWait agoge_job_get_wait(AgogeJob *job)
{
    AgogeWait wait = agoge_session_get_wait(job->session);

    wait.patience = agoge_job_get_quiet_wait(job).patience;
    wait.print = take_printed;
    wait.user_data = job;
    return wait;
}

AgogeWait agoge_job_get_launch_wait(AgogeJob *job)
{
    double timeout = get_timeout(job);
    AgogeWait wait = agoge_job_get_wait(job);

    wait.patience = 0;
    if (timeout > 0)
        wait.deadline = g_get_monotonic_time() - job->running_us + agoge_seconds_to_us(timeout);
    return wait;
}

bool agoge_job_explain_hang(const AgogeJob *job, const char *subject, GError **error)
{
    if (!error || !g_error_matches(*error, AGOGE_ERROR, AGOGE_ERROR_TIMEOUT))
        return false;
    g_clear_error(error);
    return agoge_fail(error, AGOGE_ERROR_TIMEOUT,
                      "%s timed out: it was stopped %d seconds after the time limit (--timeout)",
                      subject, GRACE_SECONDS);
}

/* A driver drops what does not fit into its buffer, without a word. */
static void warn_of_lost_printing(AgogeJob *job, uint64_t n_launches)
{
    uint64_t room = agoge_device_get_number(job->device, "printf_buffer_size");
    if (room == 0 || job->n_printed / MAX(n_launches, 1) < room - room / 10)
        return;

    g_autofree char *size = agoge_size_to_text(room);
    agoge_diagnostics_add(job->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                          "some printf output may be missing: the device holds only %s of it",
                          size);
}

void agoge_job_count_batch(AgogeJob *job, uint64_t n_launches, gint64 start)
{
    gint64 took = g_get_monotonic_time() - start;

    if (job->n_printed > 0)
        warn_of_lost_printing(job, n_launches);
    job->n_printed = 0;
    job->running_us += took;
    job->batch_size = CLAMP(n_launches * BATCH_US / (uint64_t)MAX(took, 1), 1, LARGEST_BATCH);
}

void agoge_job_explain_failure(const AgogeJob *job, const AgogeKernel *kernel, GError **error)
{
    agoge_explain_launch_failure(kernel, get_timeout(job), error);
}
