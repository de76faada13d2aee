#include "run/activity.h"

#include "run/fit.h"
#include "run/loop.h"

/* Of what a kernel prints faster than the window takes it, the end is kept. */
#define MAX_PRINTED_BYTES (2 << 20)

const AgogeActivity agoge_activity_build = {"Build", "Building", agoge_job_build};
const AgogeActivity agoge_activity_run = {"Run", "Running", agoge_job_run, .has_result = true,
                                          .saves_files = true};
const AgogeActivity agoge_activity_check = {"Check", "Checking", agoge_job_check,
                                            .has_result = true};
const AgogeActivity agoge_activity_profile = {"Profile", "Profiling", agoge_job_profile,
                                              .has_result = true};
const AgogeActivity agoge_activity_live = {"Live run", "Running", agoge_job_run,
                                           .has_result = true};
const AgogeActivity agoge_activity_loop = {"Loop", "Looping", .has_result = true};

/* Behind keys and drawing, so that a kernel that prints without end can be stopped. */
void agoge_inbox_ring_and_unlock(AgogeInbox *inbox)
{
    if (!inbox->bell)
        inbox->bell = g_idle_add_once(inbox->on_mail, inbox->reader);
    g_mutex_unlock(&inbox->mutex);
}

static void post_printed(AgogeInbox *inbox, const char *text, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);

    g_mutex_lock(&inbox->mutex);
    inbox->printed = g_string_append(inbox->printed ?: g_string_new(NULL), valid);
    if (inbox->printed->len > MAX_PRINTED_BYTES * 2)
        g_string_erase(inbox->printed, 0, inbox->printed->len - MAX_PRINTED_BYTES);
    agoge_inbox_ring_and_unlock(inbox);
}

static void listen(const AgogeEvent *event, void *data)
{
    AgogeInbox *inbox = data;

    if (event->kind == AGOGE_EVENT_PRINTF) {
        post_printed(inbox, event->text, event->length);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *total = g_strdup_printf(" of %" G_GUINT64_FORMAT, event->total);
        g_mutex_lock(&inbox->mutex);
        g_free(inbox->progress);
        inbox->progress = g_strdup_printf("%s %" G_GUINT64_FORMAT "%s", event->text, event->done,
                                          event->total ? total : "");
        agoge_inbox_ring_and_unlock(inbox);
    }
}

AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeSimulation *simulation,
                                         AgogeInbox *inbox)
{
    g_autoptr(GError) error = NULL;

    if (!activity->saves_files)
        agoge_settings_clear_outputs(settings);
    if (activity == &agoge_activity_check) {
        agoge_settings_set(settings, "unchecked", NULL, NULL);
        agoge_settings_set(settings, "as-written", NULL, NULL);
    }

    g_autoptr(AgogeJob) job = agoge_fit_job(
        session, settings,
        activity == &agoge_activity_build ? agoge_job_build : agoge_job_build_for_run, &error);
    AgogeResult *result = agoge_job_get_result(job);
    if (!activity->saves_files)
        agoge_job_drop_project_outputs(job);
    if (activity->perform == agoge_job_run || activity == &agoge_activity_loop)
        agoge_job_keep_trends(job);
    agoge_job_set_listener(job, listen, inbox);
    if (simulation)
        return agoge_loop_perform(simulation, g_steal_pointer(&job), error, inbox);
    if (!error) {
        g_mutex_lock(&inbox->mutex);
        inbox->launch_time = g_get_monotonic_time();
        agoge_inbox_ring_and_unlock(inbox);
        activity->perform(job, &error);
    }

    /* A batch keeps no arrays, so its report is all that there is to show. */
    if (activity->perform == agoge_job_run && agoge_result_has_items(result)) {
        g_autofree char *report = agoge_result_to_text(result);
        post_printed(inbox, report, strlen(report));
    }

    bool has_values = agoge_has_run_to_end(result, error);
    g_autoptr(AgogeResult) snapshot = activity->has_result && has_values
                                          ? agoge_result_snapshot(result, error ? NULL : &error)
                                          : NULL;
    AgogeLaneOutcome *outcome = agoge_lane_outcome_new(snapshot ? snapshot : result, error);
    outcome->has_values = snapshot != NULL;
    if (snapshot && activity == &agoge_activity_run && agoge_settings_has_steps(settings))
        outcome->report = agoge_result_to_text(snapshot);
    return outcome;
}
