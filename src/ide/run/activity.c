#include "run/activity.h"

#include "run/fit.h"

/* Of what a kernel prints faster than the window takes it, the end is kept. */
#define MAX_PRINTED_BYTES (2 << 20)

/* Posts a frame, waits until it is taken, and gives the job the values that came meanwhile. False
 * if the job is to stop, or cannot take one of them. */
static bool trade_frame(AgogeJob *job, AgogeResult *frame, AgogeInbox *inbox)
{
    g_mutex_lock(&inbox->mutex);
    inbox->frame = frame;
    while (inbox->frame && !inbox->should_stop)
        g_cond_wait(&inbox->has_room, &inbox->mutex);
    bool goes_on = !inbox->should_stop;
    g_autoptr(AgogeSettings) values = inbox->values;
    inbox->values = agoge_settings_new();
    g_mutex_unlock(&inbox->mutex);

    for (const char *const *name = agoge_settings_get_value_names(values); goes_on && *name; name++)
        goes_on = agoge_job_set_scalar(job, *name, agoge_settings_get_value(values, *name), NULL);
    return goes_on;
}

static void loop(AgogeJob *job, const AgogeSettings *settings, AgogeInbox *inbox, GError **error)
{
    const char *iterations = agoge_settings_get(settings, "iterations");
    uint64_t per_frame = iterations ? (uint64_t)g_ascii_strtod(iterations, NULL) : 1;

    if (!agoge_job_start(job, error))
        return;
    while (agoge_job_advance(job, per_frame, error) && agoge_job_fetch(job, error)) {
        AgogeResult *frame = agoge_result_snapshot(agoge_job_get_result(job), error);
        if (!frame || !trade_frame(job, frame, inbox))
            return;
    }
}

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
static void ring_and_unlock(AgogeInbox *inbox)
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
    ring_and_unlock(inbox);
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
        ring_and_unlock(inbox);
    }
}

AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeInbox *inbox)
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
    agoge_job_set_listener(job, listen, inbox);
    if (!error) {
        g_mutex_lock(&inbox->mutex);
        inbox->launch_time = g_get_monotonic_time();
        ring_and_unlock(inbox);
        if (activity->perform)
            activity->perform(job, &error);
        else
            loop(job, settings, inbox, &error);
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
