#include "run/planner.h"

#include "run/fit.h"

static void plan_in_thread(GTask *task, AgogeSession *session)
{
    AgogePlanner *self = g_task_get_task_data(task);
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeJob) job = agoge_fit_job(session, self->settings, agoge_job_analyze, &error);

    if (!error)
        agoge_job_plan(job, &error);
    AgogeLaneOutcome *outcome = agoge_lane_outcome_new(agoge_job_get_result(job), error);
    g_clear_pointer(&job, agoge_job_free);

    const AgogeDevice *const *devices = agoge_session_get_devices(session, NULL);
    const char *wanted = agoge_settings_get(self->settings, "device");
    g_autoptr(GPtrArray) chosen =
        devices ? agoge_session_find_devices(session, wanted, NULL) : NULL;
    self->found =
        (AgogeDeviceChoice){devices, chosen ? chosen->pdata[0] : NULL, chosen ? chosen->len : 0};
    g_task_return_pointer(task, outcome, (GDestroyNotify)agoge_lane_outcome_free);
}

static void start_waiting(AgogePlanner *self);

static void on_planned(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogePlanner *self = user_data;
    g_autoptr(AgogeLaneOutcome) outcome = g_task_propagate_pointer(G_TASK(result), NULL);

    if (!outcome)
        return; /* the planner is gone */
    g_autoptr(AgogeSetup) setup = g_steal_pointer(&self->planning);
    g_clear_pointer(&self->settings, agoge_settings_free);
    if (self->found.devices != self->choice.devices || self->found.device != self->choice.device ||
        self->found.n_chosen != self->choice.n_chosen) {
        self->choice = self->found;
        self->on_device_changed(self->owner);
    }
    outcome->revision = self->revision;
    if (!self->is_outdated)
        agoge_setup_take_plan(setup, outcome);
    start_waiting(self);
}

static void start_waiting(AgogePlanner *self)
{
    if (!self->waiting || self->planning || self->timer)
        return;

    g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_planned, self);
    self->planning = g_steal_pointer(&self->waiting);
    self->settings = agoge_setup_compose(self->planning);
    self->revision = self->planning->revision;
    self->is_outdated = false;
    g_task_set_task_data(task, self, NULL);
    agoge_lane_push(self->lane, task);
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

    *self = (AgogePlanner){on_device_changed, owner, agoge_lane_new(plan_in_thread),
                           g_cancellable_new()};
    return self;
}

void agoge_planner_free(AgogePlanner *self)
{
    agoge_planner_forget(self);
    g_cancellable_cancel(self->cancellable);
    agoge_lane_free(self->lane);
    g_clear_object(&self->planning);
    agoge_settings_free(self->settings);
    g_object_unref(self->cancellable);
    g_free(self);
}
