#include "run/planner.h"

#include "run/fit.h"

typedef struct {
    AgogeSetup *setup;
    AgogeSettings *settings;
    unsigned revision;
    AgogeLaneOutcome *outcome;
    AgogeDeviceChoice choice;
} PlanningRequest;

static void free_request(void *data)
{
    PlanningRequest *request = data;

    g_object_unref(request->setup);
    agoge_settings_free(request->settings);
    g_clear_pointer(&request->outcome, agoge_lane_outcome_free);
    g_free(request);
}

static void plan_in_thread(GTask *task, AgogeSession *session)
{
    PlanningRequest *request = g_task_get_task_data(task);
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
    AgogePlanner *self = user_data;
    PlanningRequest *request = g_task_get_task_data(G_TASK(result));

    if (g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result))))
        return; /* the planner is gone */
    self->is_busy = false;
    if (request->choice.devices != self->choice.devices ||
        request->choice.device != self->choice.device ||
        request->choice.n_chosen != self->choice.n_chosen) {
        self->choice = request->choice;
        self->on_device_changed(self->owner);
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

    g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_planned, self);
    PlanningRequest *request = g_new0(PlanningRequest, 1);
    request->setup = g_steal_pointer(&self->waiting);
    request->settings = agoge_setup_compose(request->setup);
    request->revision = request->setup->revision;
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

AgogePlanner *agoge_planner_new(void (*on_device_changed)(void *owner), void *owner)
{
    AgogePlanner *self = g_new(AgogePlanner, 1);

    *self = (AgogePlanner){on_device_changed, owner, agoge_lane_new(), g_cancellable_new()};
    return self;
}

void agoge_planner_free(AgogePlanner *self)
{
    agoge_planner_forget(self);
    g_cancellable_cancel(self->cancellable);
    agoge_lane_free(self->lane);
    g_object_unref(self->cancellable);
    g_free(self);
}
