#include "run/runner.h"

#define STOP_GRACE_MS 150
#define REPLACE_GRACE_MS 1500

static bool pass_on_printed(AgogeActivityRunner *self)
{
    g_autofree char *printed = agoge_inbox_take_printed(self->inbox);

    if (printed)
        self->listener->printed(self->owner, printed);
    return printed != NULL;
}

static gboolean read_mail(void *data)
{
    AgogeActivityRunner *self = data;
    bool has_printed = pass_on_printed(self);
    g_autofree char *progress = agoge_inbox_take_progress(self->inbox);

    if (progress || !has_printed)
        self->listener->progressed(self->owner, progress);
    return G_SOURCE_CONTINUE;
}

static void perform_in_thread(GTask *task, AgogeSession *session)
{
    AgogeActivityRunner *self = g_task_get_task_data(task);

    self->outcome = agoge_activity_perform(self->activity, session, self->settings, self->inbox);
    g_task_return_boolean(task, true);
}

static void clear_run(AgogeActivityRunner *self)
{
    self->activity = NULL;
    g_clear_object(&self->setup);
    g_clear_pointer(&self->inbox, agoge_inbox_free);
    g_clear_object(&self->task);
    g_clear_pointer(&self->settings, agoge_settings_free);
    g_clear_pointer(&self->outcome, agoge_lane_outcome_free);
    g_clear_handle_id(&self->kill_timer, g_source_remove);
}

static void on_finished(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogeActivityRunner *self = g_task_get_task_data(G_TASK(result));

    if (!self)
        return;
    const AgogeActivity *activity = self->activity;
    g_autoptr(AgogeSetup) setup = g_object_ref(self->setup);
    g_autoptr(AgogeLaneOutcome) outcome = g_steal_pointer(&self->outcome);
    pass_on_printed(self);
    clear_run(self);
    outcome->revision = self->revision;
    agoge_setup_take_run(setup, outcome);
    self->listener->finished(self->owner, activity, outcome);

    /* A loop ends by itself only when a new value needs a new job. */
    g_autoptr(AgogeSetup) next = g_steal_pointer(&self->next_setup);
    if (next)
        agoge_activity_runner_start(self, next, self->next_activity);
    else if (activity == &agoge_activity_loop && !outcome->error && !self->is_stopping)
        agoge_activity_runner_start(self, setup, activity);
}

/* A build that is only being replaced may finish: it warms the driver for the next one. */
static gboolean kill_if_due(void *data)
{
    AgogeActivityRunner *self = data;
    gint64 launch_time = agoge_inbox_get_launch_time(self->inbox);

    if (self->next_setup &&
        (!launch_time || g_get_monotonic_time() - launch_time < REPLACE_GRACE_MS * 1000))
        return G_SOURCE_CONTINUE;
    g_cancellable_cancel(g_task_get_cancellable(self->task));
    self->kill_timer = 0;
    return G_SOURCE_REMOVE;
}

void agoge_activity_runner_stop(AgogeActivityRunner *self)
{
    g_clear_object(&self->next_setup);
    if (!self->activity || self->is_stopping)
        return;
    self->is_stopping = true;
    agoge_inbox_ask_to_stop(self->inbox);
    self->kill_timer = g_timeout_add(STOP_GRACE_MS, kill_if_due, self);
}

void agoge_activity_runner_start(AgogeActivityRunner *self, AgogeSetup *setup,
                                 const AgogeActivity *activity)
{
    if (self->activity) {
        agoge_activity_runner_stop(self);
        self->next_setup = g_object_ref(setup);
        self->next_activity = activity;
        return;
    }
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    self->activity = activity;
    self->setup = g_object_ref(setup);
    self->inbox = agoge_inbox_new(read_mail, self);
    self->task = g_task_new(NULL, cancellable, on_finished, NULL);
    self->settings = agoge_setup_compose(setup);
    self->revision = setup->revision;
    self->has_shown_frame = self->is_stopping = false;
    g_task_set_task_data(self->task, self, NULL);
    agoge_lane_push(self->lane, self->task, perform_in_thread);
    self->listener->started(self->owner);
}

bool agoge_activity_runner_is_launching(AgogeActivityRunner *self)
{
    return self->inbox && agoge_inbox_get_launch_time(self->inbox);
}

bool agoge_activity_runner_take_frame(AgogeActivityRunner *self)
{
    g_autoptr(AgogeResult) frame = self->inbox ? agoge_inbox_take_frame(self->inbox) : NULL;

    if (!frame)
        return false;
    agoge_setup_set_result(self->setup, frame);
    if (!self->has_shown_frame) {
        g_autoptr(AgogeLaneOutcome) outcome = agoge_lane_outcome_new(frame, NULL);
        outcome->revision = self->revision;
        agoge_setup_take_run(self->setup, outcome);
    }
    self->has_shown_frame = true;
    return true;
}

AgogeActivityRunner *agoge_activity_runner_new(const AgogeActivityListener *listener, void *owner)
{
    AgogeActivityRunner *self = g_new(AgogeActivityRunner, 1);

    *self = (AgogeActivityRunner){listener, owner, agoge_lane_new()};
    return self;
}

void agoge_activity_runner_free(AgogeActivityRunner *self)
{
    agoge_activity_runner_stop(self);
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
    agoge_lane_free(self->lane);

    /* Its callback is still to come. */
    if (self->task)
        g_task_set_task_data(self->task, NULL, NULL);
    clear_run(self);
    g_free(self);
}
