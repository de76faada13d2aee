#include "run/activity.h"

#include "run/fit.h"

/* False if the started job cannot take one of them. */
static bool apply_values(AgogeJob *job, AgogeInbox *inbox)
{
    g_autoptr(GHashTable) values = agoge_inbox_take_values(inbox);
    GHashTableIter iter;
    void *name, *text;

    g_hash_table_iter_init(&iter, values);
    while (g_hash_table_iter_next(&iter, &name, &text)) {
        if (!agoge_job_set_scalar(job, name, text, NULL))
            return false;
    }
    return true;
}

static bool loop(AgogeJob *job, const AgogeSettings *settings, AgogeInbox *inbox, GError **error)
{
    const char *iterations = agoge_settings_get(settings, "iterations");
    uint64_t per_frame = iterations ? (uint64_t)g_ascii_strtod(iterations, NULL) : 1;

    if (!agoge_job_start(job, error))
        return false;
    do {
        if (!agoge_job_advance(job, per_frame, error) || !agoge_job_fetch(job, error))
            return false;
        AgogeResult *frame = agoge_result_snapshot(agoge_job_get_result(job), error);
        if (!frame)
            return false;
        agoge_inbox_post_frame(inbox, frame);
    } while (agoge_inbox_wait_for_room(inbox) && apply_values(job, inbox));
    return true;
}

const AgogeActivity agoge_activity_build = {"Build", "Building", agoge_job_build};
const AgogeActivity agoge_activity_run = {"Run", "Running", agoge_job_run, .has_result = true,
                                          .saves_files = true};
const AgogeActivity agoge_activity_check = {"Check", "Checking", agoge_job_check,
                                            .has_result = true};
const AgogeActivity agoge_activity_live = {"Live run", "Running", agoge_job_run,
                                           .has_result = true};
const AgogeActivity agoge_activity_loop = {"Loop", "Looping", .has_result = true};

static void listen(const AgogeEvent *event, void *inbox)
{
    if (event->kind == AGOGE_EVENT_PRINTF) {
        agoge_inbox_post_printed(inbox, event->text, event->length);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *total = g_strdup_printf(" of %" G_GUINT64_FORMAT, event->total);
        agoge_inbox_post_progress(inbox, g_strdup_printf("%s %" G_GUINT64_FORMAT "%s", event->text,
                                                         event->done, event->total ? total : ""));
    }
}

AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeInbox *inbox)
{
    g_autoptr(GError) error = NULL;

    if (!activity->saves_files)
        agoge_settings_set(settings, "output", NULL, NULL);

    g_autoptr(AgogeJob) job = agoge_fit_job(session, settings, agoge_job_build, &error);
    AgogeResult *result = agoge_job_get_result(job);
    if (!activity->saves_files)
        agoge_job_drop_project_outputs(job);
    agoge_job_set_listener(job, listen, inbox);
    if (!error) {
        agoge_inbox_begin_launch(inbox);
        if (activity->perform)
            activity->perform(job, &error);
        else
            loop(job, settings, inbox, &error);
    }

    /* A batch keeps no arrays, so its report is all that there is to show. */
    if (activity->perform == agoge_job_run && agoge_result_has_items(result)) {
        g_autofree char *report = agoge_result_to_text(result);
        agoge_inbox_post_printed(inbox, report, strlen(report));
    }

    bool has_values = !error || error->code == AGOGE_ERROR_MISMATCH;
    g_autoptr(AgogeResult) snapshot = activity->has_result && has_values
                                          ? agoge_result_snapshot(result, error ? NULL : &error)
                                          : NULL;
    AgogeLaneOutcome *outcome = agoge_lane_outcome_new(snapshot ? snapshot : result, error);
    outcome->has_values = snapshot != NULL;
    if (snapshot && activity == &agoge_activity_run && agoge_settings_has_steps(settings))
        outcome->report = agoge_result_to_text(snapshot);
    return outcome;
}
