#include "run/runner.h"

#include "run/lane.h"

#define STOP_GRACE_MS 150
#define REPLACE_GRACE_MS 1500

typedef struct {
    AgogeSetup *setup;
    const AgogeActivity *activity;
    AgogeSettings *settings;
    unsigned revision;
    AgogeInbox *inbox;
    GCancellable *cancellable;
    AgogeLaneOutcome *outcome;
    bool has_shown_frame;
} Run;

struct _AgogeActivityRunner {
    GObject parent_instance;

    AgogeLane *lane;
    Run *run;
    unsigned kill_timer;
    AgogeSetup *next_setup;
    const AgogeActivity *next_activity;
};

G_DEFINE_FINAL_TYPE(AgogeActivityRunner, agoge_activity_runner, G_TYPE_OBJECT)

static unsigned started_signal, progressed_signal, printed_signal, finished_signal;

static void free_run(Run *run)
{
    g_object_unref(run->setup);
    agoge_settings_free(run->settings);
    agoge_inbox_free(run->inbox);
    g_object_unref(run->cancellable);
    g_clear_pointer(&run->outcome, agoge_lane_outcome_free);
    g_free(run);
}

static gboolean read_mail(void *data)
{
    AgogeActivityRunner *self = data;
    g_autofree char *printed = agoge_inbox_take_printed(self->run->inbox);
    g_autofree char *progress = agoge_inbox_take_progress(self->run->inbox);

    if (printed)
        g_signal_emit(self, printed_signal, 0, printed);
    if (progress || !printed)
        g_signal_emit(self, progressed_signal, 0, progress);
    return G_SOURCE_CONTINUE;
}

static void perform_in_thread(GTask *task, AgogeSession *session)
{
    Run *run = g_task_get_task_data(task);

    run->outcome = agoge_activity_perform(run->activity, session, run->settings, run->inbox);
    g_task_return_boolean(task, true);
}

static void on_finished(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogeActivityRunner *self = AGOGE_ACTIVITY_RUNNER(object);
    Run *run = self->run;

    if (!run)
        return;
    g_autofree char *printed = agoge_inbox_take_printed(run->inbox);
    if (printed)
        g_signal_emit(self, printed_signal, 0, printed);
    g_clear_handle_id(&self->kill_timer, g_source_remove);
    self->run = NULL;
    run->outcome->revision = run->revision;
    agoge_setup_take_run(run->setup, run->outcome);
    g_signal_emit(self, finished_signal, 0, run->activity, run->outcome);

    g_autoptr(AgogeSetup) next = g_steal_pointer(&self->next_setup);
    if (next)
        agoge_activity_runner_start(self, next, self->next_activity);
    else if (agoge_inbox_wants_restart(run->inbox))
        agoge_activity_runner_start(self, run->setup, run->activity);
    free_run(run);
}

static void begin(AgogeActivityRunner *self, AgogeSetup *setup, const AgogeActivity *activity)
{
    Run *run = self->run = g_new0(Run, 1);

    run->setup = g_object_ref(setup);
    run->activity = activity;
    run->settings = agoge_setup_compose(setup);
    run->revision = agoge_setup_get_revision(setup);
    run->inbox = agoge_inbox_new(read_mail, self);
    run->cancellable = g_cancellable_new();

    g_autoptr(GTask) task = g_task_new(self, run->cancellable, on_finished, NULL);
    g_task_set_task_data(task, run, NULL);
    agoge_lane_push(self->lane, task, perform_in_thread);
    g_signal_emit(self, started_signal, 0);
}

/* A build that is only being replaced may finish: it warms the driver for the next one. */
static gboolean kill_if_due(void *data)
{
    AgogeActivityRunner *self = data;
    gint64 launch_time = agoge_inbox_get_launch_time(self->run->inbox);

    if (self->next_setup &&
        (!launch_time || g_get_monotonic_time() - launch_time < REPLACE_GRACE_MS * 1000))
        return G_SOURCE_CONTINUE;
    g_cancellable_cancel(self->run->cancellable);
    self->kill_timer = 0;
    return G_SOURCE_REMOVE;
}

static void wind_down(AgogeActivityRunner *self)
{
    agoge_inbox_ask_to_stop(self->run->inbox);
    if (!self->kill_timer)
        self->kill_timer = g_timeout_add(STOP_GRACE_MS, kill_if_due, self);
}

void agoge_activity_runner_start(AgogeActivityRunner *self, AgogeSetup *setup,
                                 const AgogeActivity *activity)
{
    if (!self->run) {
        begin(self, setup, activity);
        return;
    }
    g_set_object(&self->next_setup, setup);
    self->next_activity = activity;
    wind_down(self);
}

void agoge_activity_runner_stop(AgogeActivityRunner *self)
{
    g_clear_object(&self->next_setup);
    if (self->run)
        wind_down(self);
}

const AgogeActivity *agoge_activity_runner_get_activity(AgogeActivityRunner *self)
{
    return self->run ? self->run->activity : NULL;
}

const AgogeActivity *agoge_activity_runner_get_next_activity(AgogeActivityRunner *self)
{
    return self->next_setup ? self->next_activity : NULL;
}

bool agoge_activity_runner_is_running(AgogeActivityRunner *self, AgogeSetup *setup)
{
    return self->run && self->run->setup == setup;
}

bool agoge_activity_runner_is_launching(AgogeActivityRunner *self)
{
    return self->run && agoge_inbox_get_launch_time(self->run->inbox);
}

void agoge_activity_runner_send_value(AgogeActivityRunner *self, const char *name, const char *text)
{
    if (self->run)
        agoge_inbox_post_value(self->run->inbox, name, text);
}

AgogeResult *agoge_activity_runner_take_frame(AgogeActivityRunner *self)
{
    AgogeResult *frame = self->run ? agoge_inbox_take_frame(self->run->inbox) : NULL;

    if (!frame)
        return NULL;
    agoge_setup_set_result(self->run->setup, frame);
    if (!self->run->has_shown_frame) {
        g_autoptr(AgogeLaneOutcome) outcome = agoge_lane_outcome_new(frame, NULL);
        outcome->revision = self->run->revision;
        agoge_setup_take_run(self->run->setup, outcome);
    }
    self->run->has_shown_frame = true;
    return frame;
}

static void agoge_activity_runner_dispose(GObject *object)
{
    AgogeActivityRunner *self = AGOGE_ACTIVITY_RUNNER(object);

    agoge_activity_runner_stop(self);
    g_clear_handle_id(&self->kill_timer, g_source_remove);
    if (self->run)
        g_cancellable_cancel(self->run->cancellable);
    g_clear_pointer(&self->lane, agoge_lane_free);
    g_clear_pointer(&self->run, free_run);
    G_OBJECT_CLASS(agoge_activity_runner_parent_class)->dispose(object);
}

static void agoge_activity_runner_class_init(AgogeActivityRunnerClass *class)
{
    G_OBJECT_CLASS(class)->dispose = agoge_activity_runner_dispose;
    started_signal = g_signal_new("started", AGOGE_TYPE_ACTIVITY_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
    progressed_signal = g_signal_new("progressed", AGOGE_TYPE_ACTIVITY_RUNNER, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    printed_signal = g_signal_new("printed", AGOGE_TYPE_ACTIVITY_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    finished_signal =
        g_signal_new("finished", AGOGE_TYPE_ACTIVITY_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
}

static void agoge_activity_runner_init(AgogeActivityRunner *self)
{
    self->lane = agoge_lane_new();
}

AgogeActivityRunner *agoge_activity_runner_new(void)
{
    return g_object_new(AGOGE_TYPE_ACTIVITY_RUNNER, NULL);
}
