#include "run/planner.h"

#include "run/fit.h"
#include "run/lane.h"

struct _AgogePlanner {
    GObject parent_instance;

    AgogeLane *lane;
    GCancellable *cancellable; /* only for the end: cancelling costs a restart of the helpers */
    AgogeSetup *waiting;
    unsigned timer;
    bool is_busy;
    bool is_outdated;
    AgogeDeviceChoice choice;
};

typedef struct {
    AgogeSetup *setup;
    AgogeSettings *settings;
    unsigned revision;
    AgogeLaneOutcome *outcome;
    AgogeDeviceChoice choice;
} Request;

G_DEFINE_FINAL_TYPE(AgogePlanner, agoge_planner, G_TYPE_OBJECT)

static unsigned device_changed_signal;

static void free_request(void *data)
{
    Request *request = data;

    g_object_unref(request->setup);
    agoge_settings_free(request->settings);
    g_clear_pointer(&request->outcome, agoge_lane_outcome_free);
    g_free(request);
}

static void plan_in_thread(GTask *task, AgogeSession *session)
{
    Request *request = g_task_get_task_data(task);
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeJob) job = agoge_fit_job(session, request->settings, agoge_job_analyze, &error);

    if (!error)
        agoge_job_plan(job, &error);
    request->outcome = agoge_lane_outcome_new(agoge_job_get_result(job), error);
    g_clear_pointer(&job, agoge_job_free);

    const AgogeDevice *const *devices = agoge_session_get_devices(session, NULL);
    const char *wanted = agoge_settings_get(request->settings, "device");
    g_autoptr(GPtrArray) chosen =
        devices ? agoge_session_find_devices(session, wanted, NULL) : NULL;
    request->choice =
        (AgogeDeviceChoice){devices, chosen ? chosen->pdata[0] : NULL, chosen ? chosen->len : 0};
    g_task_return_boolean(task, true);
}

static void start_waiting(AgogePlanner *self);

static void on_planned(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogePlanner *self = AGOGE_PLANNER(object);
    Request *request = g_task_get_task_data(G_TASK(result));

    self->is_busy = false;
    if (!self->lane)
        return;
    if (request->choice.devices != self->choice.devices ||
        request->choice.device != self->choice.device ||
        request->choice.n_chosen != self->choice.n_chosen) {
        self->choice = request->choice;
        g_signal_emit(self, device_changed_signal, 0);
    }
    request->outcome->revision = request->revision;
    if (!self->is_outdated)
        agoge_setup_take_plan(request->setup, request->outcome);
    start_waiting(self);
}

static void start_waiting(AgogePlanner *self)
{
    if (!self->waiting || self->is_busy || self->timer)
        return;

    g_autoptr(GTask) task = g_task_new(self, self->cancellable, on_planned, NULL);
    Request *request = g_new0(Request, 1);
    request->setup = g_steal_pointer(&self->waiting);
    request->settings = agoge_setup_compose(request->setup);
    request->revision = agoge_setup_get_revision(request->setup);
    g_task_set_task_data(task, request, free_request);
    self->is_busy = true;
    self->is_outdated = false;
    agoge_lane_push(self->lane, task, plan_in_thread);
}

static void on_timer(void *data)
{
    AgogePlanner *self = data;

    self->timer = 0;
    start_waiting(self);
}

void agoge_planner_forget(AgogePlanner *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_object(&self->waiting);
    self->is_outdated = true;
}

void agoge_planner_request(AgogePlanner *self, AgogeSetup *setup, unsigned pause_ms)
{
    agoge_planner_forget(self);
    self->waiting = g_object_ref(setup);
    if (pause_ms > 0)
        self->timer = g_timeout_add_once(pause_ms, on_timer, self);
    start_waiting(self);
}

const AgogeDeviceChoice *agoge_planner_get_choice(AgogePlanner *self)
{
    return &self->choice;
}

static void agoge_planner_dispose(GObject *object)
{
    AgogePlanner *self = AGOGE_PLANNER(object);

    agoge_planner_forget(self);
    g_cancellable_cancel(self->cancellable);
    g_clear_pointer(&self->lane, agoge_lane_free);
    g_clear_object(&self->cancellable);
    G_OBJECT_CLASS(agoge_planner_parent_class)->dispose(object);
}

static void agoge_planner_class_init(AgogePlannerClass *class)
{
    G_OBJECT_CLASS(class)->dispose = agoge_planner_dispose;
    device_changed_signal = g_signal_new("device-changed", AGOGE_TYPE_PLANNER, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void agoge_planner_init(AgogePlanner *self)
{
    self->lane = agoge_lane_new();
    self->cancellable = g_cancellable_new();
}

AgogePlanner *agoge_planner_new(void)
{
    return g_object_new(AGOGE_TYPE_PLANNER, NULL);
}
