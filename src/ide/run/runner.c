#include "run/runner.h"

#define STOP_GRACE_MS 150
#define REPLACE_GRACE_MS 1500

static void read_mail(void *data)
{
    AgogeActivityRunner *self = data;

    g_mutex_lock(&self->inbox.mutex);
    g_autoptr(GString) printed = g_steal_pointer(&self->inbox.printed);
    g_autofree char *progress = g_strdup(self->inbox.progress);
    g_clear_handle_id(&self->inbox.bell, g_source_remove);
    g_mutex_unlock(&self->inbox.mutex);

    if (printed)
        self->listener->printed(self->owner, printed->str);
    self->listener->progressed(self->owner, progress);
}

static void perform_in_thread(GTask *task, AgogeSession *session)
{
    AgogeActivityRunner *self = g_task_get_task_data(task);

    self->outcome = agoge_activity_perform(self->activity, session, self->settings, &self->inbox);
    g_task_return_boolean(task, true);
}

static void clear_inbox(AgogeInbox *inbox)
{
    g_clear_handle_id(&inbox->bell, g_source_remove);
    g_clear_pointer(&inbox->frame, agoge_result_unref);
    g_clear_pointer(&inbox->progress, g_free);
    if (inbox->printed)
        g_string_free(g_steal_pointer(&inbox->printed), true);
    g_clear_pointer(&inbox->values, agoge_settings_free);
    inbox->launch_time = 0;
    inbox->should_stop = false;
}

static void clear_run(AgogeActivityRunner *self)
{
    self->activity = NULL;
    g_clear_object(&self->setup);
    clear_inbox(&self->inbox);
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
    bool was_stopped = self->inbox.should_stop;
    read_mail(self);
    clear_run(self);
    outcome->revision = self->revision;
    outcome->has_values &= !self->is_frozen;
    agoge_setup_take_run(setup, outcome);
    setup->is_result_of_loop |= activity == &agoge_activity_loop && outcome->has_values;
    self->listener->finished(self->owner, activity, outcome);

    /* A loop ends by itself only when a new value needs a new job. */
    g_autoptr(AgogeSetup) next = g_steal_pointer(&self->next_setup);
    if (next)
        agoge_activity_runner_start(self, next, self->next_activity);
    else if (activity == &agoge_activity_loop && !outcome->error && !was_stopped)
        agoge_activity_runner_start(self, setup, activity);
}

/* A build that is only being replaced may finish: it warms the driver for the next one. */
static gboolean kill_if_due(void *data)
{
    AgogeActivityRunner *self = data;
    gint64 launch_time = agoge_activity_runner_get_launch_time(self);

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
    if (!self->activity || self->inbox.should_stop)
        return;
    g_mutex_lock(&self->inbox.mutex);
    self->inbox.should_stop = true;
    g_cond_signal(&self->inbox.has_room);
    g_mutex_unlock(&self->inbox.mutex);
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
    self->inbox.values = agoge_settings_new();
    self->task = g_task_new(NULL, cancellable, on_finished, NULL);
    self->settings = agoge_setup_compose(setup);
    self->revision = setup->revision;
    self->has_shown_frame = self->is_frozen = false;
    g_task_set_task_data(self->task, self, NULL);
    agoge_lane_push(self->lane, self->task);
    self->listener->started(self->owner);
}

void agoge_activity_runner_freeze(AgogeActivityRunner *self)
{
    self->is_frozen = true;
}

gint64 agoge_activity_runner_get_launch_time(AgogeActivityRunner *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->inbox.mutex);

    return self->inbox.launch_time;
}

void agoge_activity_runner_post_value(AgogeActivityRunner *self, const char *name, const char *text)
{
    g_mutex_lock(&self->inbox.mutex);
    agoge_settings_set_value(self->inbox.values, name, text);
    g_mutex_unlock(&self->inbox.mutex);
}

bool agoge_activity_runner_take_frame(AgogeActivityRunner *self)
{
    g_mutex_lock(&self->inbox.mutex);
    g_autoptr(AgogeResult) frame = g_steal_pointer(&self->inbox.frame);
    g_cond_signal(&self->inbox.has_room);
    g_mutex_unlock(&self->inbox.mutex);

    if (!frame || self->is_frozen)
        return false;
    agoge_setup_set_result(self->setup, frame, self->revision);
    self->setup->is_result_of_loop = true;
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

    *self = (AgogeActivityRunner){
        listener, owner, agoge_lane_new(perform_in_thread), {read_mail, self}};
    g_mutex_init(&self->inbox.mutex);
    g_cond_init(&self->inbox.has_room);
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
    g_cond_clear(&self->inbox.has_room);
    g_mutex_clear(&self->inbox.mutex);
    g_free(self);
}
