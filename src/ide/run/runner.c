#include "run/runner.h"

#define STOP_GRACE_MS 150
#define REPLACE_GRACE_MS 1500

/* Killing a loop's job loses what it has done, so it gets this long, and ten times its last batch.
 */
#define RENEW_GRACE_MS 5000

static void clear_news(AgogeLoopNews *news)
{
    g_clear_pointer(&news->text, g_free);
    g_clear_pointer(&news->refusal, agoge_lane_outcome_free);
}

/* The frames of a job that goes on in place of a refused one are of its own, older revision. */
static void read_news(AgogeActivityRunner *self)
{
    g_mutex_lock(&self->inbox.mutex);
    AgogeLoopNews news = self->inbox.news;
    self->inbox.news = (AgogeLoopNews){0};
    g_mutex_unlock(&self->inbox.mutex);

    if (!news.text && !news.refusal)
        return;
    self->is_behind = self->has_shown_frame = news.refusal != NULL;
    if (news.refusal) {
        news.refusal->revision = self->revision;
        agoge_setup_take_run(self->setup, news.refusal);
        self->revision = self->loop_revision;
    } else {
        self->is_steered =
            news.handover == AGOGE_HANDOVER_KEPT || news.handover == AGOGE_HANDOVER_REWOUND;
    }
    self->loop_revision = self->revision;
    self->listener->switched(self->owner, &news);
    clear_news(&news);
}

static void read_mail(void *data)
{
    AgogeActivityRunner *self = data;

    g_mutex_lock(&self->inbox.mutex);
    g_autoptr(GString) printed = g_steal_pointer(&self->inbox.printed);
    g_autofree char *progress = g_strdup(self->inbox.progress);
    bool has_frame = self->inbox.frame != NULL;
    g_clear_handle_id(&self->inbox.bell, g_source_remove);
    g_mutex_unlock(&self->inbox.mutex);

    read_news(self);
    if (printed)
        self->listener->printed(self->owner, printed->str);
    if (has_frame)
        self->listener->has_frame(self->owner);
    self->listener->progressed(self->owner, progress);
}

static void perform_in_thread(GTask *task, AgogeSession *session)
{
    if (g_task_get_source_tag(task) == agoge_simulation_free) {
        agoge_simulation_free(g_task_get_task_data(task));
    } else {
        AgogeActivityRunner *self = g_task_get_task_data(task);
        self->outcome = agoge_activity_perform(self->activity, session, self->settings,
                                               self->running_simulation, &self->inbox);
    }
    g_task_return_boolean(task, true);
}

/* In the lane's thread, after any activity that still uses it. */
static void end_simulation(AgogeActivityRunner *self)
{
    if (!self->simulation)
        return;

    g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
    g_task_set_source_tag(task, agoge_simulation_free);
    g_task_set_task_data(task, g_steal_pointer(&self->simulation), NULL);
    agoge_lane_push(self->lane, task);
    self->n_loop_jobs = 0;
    self->is_behind = false;
}

static void wake_and_unlock(AgogeInbox *inbox)
{
    g_cond_signal(&inbox->has_news);
    g_mutex_unlock(&inbox->mutex);
}

static void clear_inbox(AgogeInbox *inbox)
{
    g_clear_handle_id(&inbox->bell, g_source_remove);
    g_clear_pointer(&inbox->frame, agoge_result_unref);
    g_clear_pointer(&inbox->progress, g_free);
    if (inbox->printed)
        g_string_free(g_steal_pointer(&inbox->printed), true);
    g_clear_pointer(&inbox->values, agoge_settings_free);
    clear_news(&inbox->news);
    inbox->launch_time = inbox->batch_us = 0;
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

static void begin(AgogeActivityRunner *self, AgogeSetup *setup, const AgogeActivity *activity);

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
    if (activity == &agoge_activity_loop && !self->is_frozen &&
        (outcome->has_values || (self->has_shown_frame && outcome->n_iterations > 0)))
        agoge_setup_note_loop(setup, outcome->n_iterations, self->is_steered);

    /* A loop ends by itself only when a new value needs a new job. */
    if (self->simulation && !outcome->error && !was_stopped) {
        g_set_object(&self->next_setup, setup);
        self->next_activity = activity;
    }
    self->listener->finished(self->owner, activity, outcome);

    g_autoptr(AgogeSetup) next = g_steal_pointer(&self->next_setup);
    if (next)
        begin(self, next, self->next_activity);
}

/* A build that is only being replaced may finish: it warms the driver for the next one. */
static bool may_go_on(AgogeActivityRunner *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->inbox.mutex);
    gint64 now = g_get_monotonic_time(), launch_time = self->inbox.launch_time;

    if (!self->next_setup || !launch_time)
        return self->next_setup != NULL;
    if (self->n_loop_jobs > 0)
        return now - MAX(self->stop_time, launch_time) <
               RENEW_GRACE_MS * 1000 + 10 * self->inbox.batch_us;
    return now - launch_time < REPLACE_GRACE_MS * 1000;
}

static gboolean kill_if_due(void *data)
{
    AgogeActivityRunner *self = data;

    if (may_go_on(self))
        return G_SOURCE_CONTINUE;
    g_cancellable_cancel(g_task_get_cancellable(self->task));
    self->kill_timer = 0;
    return G_SOURCE_REMOVE;
}

static void ask_to_stop(AgogeActivityRunner *self)
{
    if (!self->activity || self->inbox.should_stop)
        return;
    g_mutex_lock(&self->inbox.mutex);
    self->inbox.should_stop = true;
    wake_and_unlock(&self->inbox);
    self->stop_time = g_get_monotonic_time();
    self->kill_timer = g_timeout_add(STOP_GRACE_MS, kill_if_due, self);
}

void agoge_activity_runner_stop(AgogeActivityRunner *self)
{
    g_clear_object(&self->next_setup);
    ask_to_stop(self);
    end_simulation(self);
}

static void begin(AgogeActivityRunner *self, AgogeSetup *setup, const AgogeActivity *activity)
{
    if (self->activity) {
        ask_to_stop(self);
        g_set_object(&self->next_setup, setup);
        self->next_activity = activity;
        return;
    }
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    self->activity = activity;
    self->setup = g_object_ref(setup);
    self->inbox.values = agoge_settings_new();
    self->task = g_task_new(NULL, cancellable, on_finished, NULL);
    self->settings = agoge_setup_compose(setup);
    self->running_simulation = self->simulation;
    self->n_loop_jobs += self->simulation != NULL;
    self->revision = setup->revision;
    self->has_shown_frame = self->is_frozen = false;
    g_task_set_task_data(self->task, self, NULL);
    agoge_lane_push(self->lane, self->task);
    self->listener->started(self->owner);
}

void agoge_activity_runner_start(AgogeActivityRunner *self, AgogeSetup *setup,
                                 const AgogeActivity *activity)
{
    end_simulation(self);
    if (activity == &agoge_activity_loop)
        self->simulation = agoge_simulation_new();
    g_mutex_lock(&self->inbox.mutex);
    self->inbox.steering = (AgogeSteering){.is_paused = self->is_paused};
    g_mutex_unlock(&self->inbox.mutex);
    begin(self, setup, activity);
}

void agoge_activity_runner_renew_loop(AgogeActivityRunner *self, AgogeSetup *setup)
{
    g_assert(self->simulation);
    begin(self, setup, &agoge_activity_loop);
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
    self->inbox.steering.wants_frame |= !self->is_paused;
    wake_and_unlock(&self->inbox);
    self->is_steered = true;
}

/* GTK repeats the last motion after each frame. */
void agoge_activity_runner_post_mouse(AgogeActivityRunner *self, AgogeMouse mouse)
{
    AgogeSteering *steering = &self->inbox.steering;

    g_mutex_lock(&self->inbox.mutex);
    bool is_press = mouse.left > steering->mouse.left || mouse.right > steering->mouse.right;
    bool is_release = mouse.left < steering->mouse.left || mouse.right < steering->mouse.right;
    bool is_drag = (steering->click.left || steering->click.right) && (mouse.left || mouse.right);
    if (is_press || (is_drag && !is_release))
        steering->click = mouse;
    if (is_press || is_release || mouse.x != steering->mouse.x || mouse.y != steering->mouse.y)
        steering->wants_frame |= !self->is_paused;
    steering->mouse = mouse;
    g_mutex_unlock(&self->inbox.mutex);
    self->is_steered = true;
}

void agoge_activity_runner_pause(AgogeActivityRunner *self, bool is_paused, unsigned n_steps)
{
    AgogeSteering *steering = &self->inbox.steering;

    g_mutex_lock(&self->inbox.mutex);
    self->is_paused = steering->is_paused = is_paused;
    steering->n_steps += n_steps;
    steering->wants_frame = true;
    wake_and_unlock(&self->inbox);
}

bool agoge_activity_runner_take_frame(AgogeActivityRunner *self, bool *is_still)
{
    g_mutex_lock(&self->inbox.mutex);
    g_autoptr(AgogeResult) frame = g_steal_pointer(&self->inbox.frame);
    *is_still = self->inbox.is_frame_still;
    wake_and_unlock(&self->inbox);

    if (!frame || self->is_frozen)
        return false;
    read_news(self);
    agoge_setup_set_result(self->setup, frame, self->revision);
    agoge_setup_note_loop(self->setup, agoge_result_get_times(frame)->iterations, self->is_steered);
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
    g_cond_init(&self->inbox.has_news);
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
    g_cond_clear(&self->inbox.has_news);
    g_mutex_clear(&self->inbox.mutex);
    g_free(self);
}
