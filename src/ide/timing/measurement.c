#include "timing/timing-private.h"

static void free_measurement(void *data)
{
    AgogeMeasurement *measurement = data;

    agoge_settings_free(measurement->settings);
    g_async_queue_unref(measurement->timings);
    g_async_queue_unref(measurement->progress);
    agoge_result_unref(measurement->result);
    g_clear_error(&measurement->error);
    g_free(measurement);
}

static void listen(const AgogeEvent *event, void *data)
{
    AgogeMeasurement *measurement = data;

    if (event->kind == AGOGE_EVENT_TIMING)
        g_async_queue_push(measurement->timings, (void *)agoge_timing_ref(event->timing));
    else if (event->kind == AGOGE_EVENT_PROGRESS)
        g_async_queue_push(measurement->progress,
                           g_strdup_printf("%s %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT,
                                           event->text, event->done, event->total));
}

static void perform_in_thread(GTask *task, void *owner, void *data, GCancellable *cancellable)
{
    AgogeMeasurement *measurement = data;
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_job_new(session, measurement->settings);

    agoge_session_set_cancellable(session, cancellable);
    agoge_job_set_listener(job, listen, measurement);
    measurement->perform(job, &measurement->error);
    /* With its job gone, the result no longer changes. */
    measurement->result = agoge_result_ref(agoge_job_get_result(job));
    g_clear_pointer(&job, agoge_job_free);
    g_task_return_boolean(task, true);
}

GTask *agoge_measurement_start(void *owner, AgogeSettings *settings,
                               bool (*perform)(AgogeJob *job, GError **error),
                               GAsyncReadyCallback done)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    GTask *task = g_task_new(owner, cancellable, done, NULL);
    AgogeMeasurement measurement = {settings, perform,
                                    g_async_queue_new_full((GDestroyNotify)agoge_timing_unref),
                                    g_async_queue_new_full(g_free)};

    g_task_set_task_data(task, g_memdup2(&measurement, sizeof measurement), free_measurement);
    g_task_run_in_thread(task, perform_in_thread);
    return task;
}
