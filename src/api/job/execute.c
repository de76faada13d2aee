/* The stages on the device, and the values of a job that has started. */
#include "api/job/private.h"
#include "model/error.h"

/* A failure on the device leaves the values somewhere within an iteration. Launches may still be
 * queued then, which the session's next call must not find. */
static bool conclude(AgogeJob *job, bool is_fine)
{
    job->has_failed |= !is_fine;
    for (guint i = 0; !is_fine && i < job->devices->len; i++)
        agoge_runner_tidy(agoge_session_get_runner(job->context.session, job->devices->pdata[i]));
    return agoge_job_announce(job, is_fine);
}

bool agoge_job_start(AgogeJob *job, GError **error)
{
    if (job->has_failed)
        return agoge_fail(error, AGOGE_ERROR_CRASHED,
                          "this run has failed or was stopped, so it has to start again");
    if (!agoge_job_prepare_to_run(job, error))
        return false;
    return agoge_job_get_schedule(job)->is_started
               ? agoge_executor_check_alive(job->executor, error)
               : conclude(job, agoge_executor_start(job->executor, error));
}

bool agoge_job_advance(AgogeJob *job, uint64_t count, GError **error)
{
    return agoge_job_start(job, error) &&
           conclude(job, agoge_executor_advance(job->executor, count, error));
}

bool agoge_job_fetch(AgogeJob *job, GError **error)
{
    return agoge_job_start(job, error) &&
           agoge_job_announce(job, agoge_executor_fetch(job->executor, error));
}

/* An integer may be a size, and other scalars may have been worked out from it. */
static bool replan(AgogeJob *job, const char *name, GError **error)
{
    g_autoptr(AgogeSchedule) schedule =
        agoge_schedule_replan(agoge_job_get_schedule(job), name, error);

    if (!schedule || !agoge_executor_compare_rivals(job->executor, schedule, error))
        return false;
    if (!agoge_job_check_winner(job, schedule, NULL))
        return agoge_fail_with(
            error, AGOGE_ERROR_INPUT, &(AgogeDiagnostic){.argument = name, .remedy = "untuned"},
            "this value of '%s' may not suit the tuned settings, so the run has to "
            "start again",
            name);
    return conclude(job, agoge_executor_switch(job->executor, g_steal_pointer(&schedule), error));
}

static bool check_is_scalar(const AgogeSchedule *schedule, const char *name, GError **error)
{
    const AgogeParam *param = agoge_schedule_find_param(schedule, name);

    if (!schedule->pipeline->has_steps &&
        !agoge_kernel_find_param(schedule->tasks->kernel, name, error))
        return false;
    if (agoge_value_is_null(agoge_settings_get_value(schedule->request.settings, name)))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is null for the whole run", name);
    return !param || param->kind == AGOGE_KIND_SCALAR ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a scalar", name);
}

/* To `array`, or if that is NULL, to `text`. */
static bool change_scalar(AgogeJob *job, const char *name, const char *text, AgogeArray *array,
                          GError **error)
{
    AgogeSchedule *schedule = agoge_job_get_schedule(job);
    if (!check_is_scalar(schedule, name, error))
        return agoge_error_set_argument(error, name);

    g_autoptr(AgogeSettings) before = agoge_settings_copy(job->settings);
    if (array)
        agoge_settings_set_array(job->settings, name, array);
    else
        agoge_settings_set_value(job->settings, name, text);

    bool is_set =
        agoge_schedule_can_keep_plans(schedule, name) && !agoge_job_winner_rests_on_values(job)
            ? agoge_schedule_update_scalars(schedule, name, error)
            : replan(job, name, error);
    if (!is_set)
        agoge_settings_take_value(job->settings, name, before, name);
    return agoge_job_announce(job, is_set);
}

bool agoge_job_set_scalar(AgogeJob *job, const char *name, const char *text, GError **error)
{
    return agoge_job_start(job, error) && change_scalar(job, name, text, NULL, error);
}

/* Plans may have been made from what a table of indices or sizes holds, under any of its names. */
static bool replan_for_contents(AgogeJob *job, const char *name, const AgogeVariable *owner,
                                AgogeArray *value, GError **error)
{
    g_autoptr(AgogeSettings) before = agoge_settings_copy(job->settings);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *variables = agoge_job_get_schedule(job)->variables;

    for (guint i = 0; i < variables->len; i++) {
        const AgogeVariable *variable = variables->pdata[i];
        if (variable->owner != owner)
            continue;
        g_ptr_array_add(names, g_strdup(variable->name));
        agoge_settings_set_array(job->settings, variable->name, value);
    }
    if (replan(job, name, error))
        return true;
    for (guint i = 0; i < names->len; i++)
        agoge_settings_take_value(job->settings, names->pdata[i], before, names->pdata[i]);
    return false;
}

bool agoge_job_replace_contents(AgogeJob *job, const char *name, AgogeArray *value, GError **error)
{
    AgogeVariable *variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);

    if ((agoge_schedule_looks_into(agoge_job_get_schedule(job), variable) ||
         agoge_job_winner_rests_on_values(job)) &&
        !replan_for_contents(job, name, variable->owner, value, error))
        return false;

    variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);
    return conclude(job, agoge_executor_write(job->executor, variable, value, error));
}

bool agoge_job_write(AgogeJob *job, const char *name, AgogeArray *array, GError **error)
{
    if (!agoge_job_start(job, error))
        return false;

    AgogeVariable *variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);
    g_autoptr(AgogeArray) value =
        variable ? agoge_executor_fit(job->executor, variable, array, false, error)
                 : agoge_array_copy(array, error);
    if (!value)
        return agoge_blame_argument(error, name);
    return variable ? agoge_job_replace_contents(job, name, value, error)
                    : change_scalar(job, name, NULL, value, error);
}

AgogeArray *agoge_job_read(AgogeJob *job, const char *name, GError **error)
{
    if (!agoge_job_start(job, error))
        return NULL;
    if (job->context.cluster.n_ranks > 1)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "on a cluster, only a fetch gathers values");

    AgogeSchedule *schedule = agoge_job_get_schedule(job);
    AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
    g_autoptr(AgogeArray) value = variable ? agoge_executor_read(job->executor, variable, error)
                                           : agoge_schedule_read_scalar(schedule, name, error);
    return value ? agoge_array_copy(value, error) : NULL;
}
