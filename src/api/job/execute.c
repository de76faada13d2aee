/* The stages on the device, and the values of a job that has started. */
#include "api/job/private.h"
#include "api/job/winner.h"
#include "draft/draft.h"
#include "model/array.h"
#include "model/error.h"
#include "model/pixels.h"
#include "value/value.h"

bool agoge_job_start(AgogeJob *job, GError **error)
{
    return agoge_job_prepare(job, error) &&
           agoge_job_announce(job, agoge_executor_start(job->executor, error));
}

bool agoge_job_advance(AgogeJob *job, uint64_t count, GError **error)
{
    return agoge_job_start(job, error) &&
           agoge_job_announce(job, agoge_executor_advance(job->executor, count, error));
}

bool agoge_job_fetch(AgogeJob *job, GError **error)
{
    return agoge_job_start(job, error) &&
           agoge_job_announce(job, agoge_executor_fetch(job->executor, error));
}

static AgogeSchedule *start(AgogeJob *job, GError **error)
{
    return agoge_job_start(job, error) ? agoge_executor_get_schedule(job->executor) : NULL;
}

/* An integer may be a size, and other scalars may have been worked out from it. */
static bool replan(AgogeJob *job, const char *name, GError **error)
{
    g_autoptr(AgogeSchedule) schedule = agoge_executor_replan(job->executor, name, error);
    if (!schedule)
        return false;
    if (!agoge_job_check_winner(job, schedule, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this value of '%s' may not suit the tuned settings, so the run has to "
                          "start again",
                          name);
    return agoge_executor_switch(job->executor, g_steal_pointer(&schedule), error);
}

static bool check_is_scalar(const AgogeSchedule *schedule, const char *name, GError **error)
{
    const AgogeParam *param = agoge_schedule_find_param(schedule, name);

    if (!schedule->pipeline->has_steps &&
        !agoge_kernel_find_param(schedule->tasks->kernel, name, error))
        return false;
    return !param || param->kind == AGOGE_KIND_SCALAR ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a scalar", name);
}

bool agoge_job_set_scalar(AgogeJob *job, const char *name, const char *text, GError **error)
{
    AgogeSchedule *schedule = start(job, error);
    if (!schedule || !check_is_scalar(schedule, name, error))
        return false;

    g_autoptr(AgogeSettings) before = agoge_settings_copy(job->settings);
    agoge_settings_set_value(job->settings, name, text);
    bool is_set = agoge_schedule_can_keep_plans(schedule, name)
                      ? agoge_schedule_update_scalars(schedule, name, error)
                      : replan(job, name, error);
    if (!is_set)
        agoge_settings_take_value(job->settings, name, before, name);
    return agoge_job_announce(job, is_set);
}

/* A copy in the device's layout. */
static AgogeArray *fit_to_variable(AgogeArray *array, const AgogeVariable *variable, GError **error)
{
    const AgogeArgument *argument = agoge_variable_get_argument(variable);
    const AgogeParam *param = variable->param;
    g_autoptr(AgogeArray) fitted = NULL;
    AgogeImageFormat format;
    AgogeShape shape;

    if (param->kind == AGOGE_KIND_IMAGE) {
        if (!agoge_pixels_describe(array, agoge_param_get_image_rank(param), &format, &shape,
                                   error))
            return NULL;
        fitted = agoge_pixels_convert(array, &shape, format, argument->device_format, NULL, error);
    } else if ((fitted = agoge_value_fit(array, param->type, NULL, error))) {
        shape = *agoge_array_get_shape(fitted);
    }
    if (!fitted)
        return NULL;

    /* Rows of another length would be read askew. */
    bool is_flat =
        param->kind == AGOGE_KIND_BUFFER && (shape.rank <= 1 || argument->shape.rank <= 1);
    size_t length = variable->is_empty ? 0 : agoge_shape_get_length(&argument->shape);
    if (length != agoge_shape_get_length(&shape) || length == 0 ||
        (!is_flat && !agoge_shape_equal(&shape, &argument->shape))) {
        g_autofree char *own = agoge_shape_to_text(&argument->shape);
        g_autofree char *given = agoge_shape_to_text(&shape);
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "it has %s elements, but %s were given; for another size, the run has to start "
                   "again",
                   length ? own : "no", given);
        return NULL;
    }

    g_autoptr(AgogeArray) copy = agoge_array_copy(fitted, error);
    if (!copy || param->kind == AGOGE_KIND_IMAGE)
        return g_steal_pointer(&copy);
    AgogeArray *shaped = agoge_array_view(copy, param->type, &argument->shape, 0);
    agoge_array_set_flags(shaped, agoge_plan_get_drafted(variable->plan, variable->index)->flags);
    return shaped;
}

/* Plans may have been made from what a table of indices or sizes holds. */
static bool replan_for_contents(AgogeJob *job, const AgogeVariable *variable, AgogeArray *value,
                                GError **error)
{
    g_autoptr(AgogeSettings) before = agoge_settings_copy(job->settings);
    g_autofree char *name = g_strdup(variable->name);

    agoge_settings_set_array(job->settings, name, value);
    if (replan(job, name, error))
        return true;
    agoge_settings_take_value(job->settings, name, before, name);
    return false;
}

static bool write_variable(AgogeJob *job, const char *name, AgogeArray *array, GError **error)
{
    AgogeSchedule *schedule = agoge_executor_get_schedule(job->executor);
    AgogeVariable *variable = agoge_schedule_need_variable(schedule, name, error);
    if (!variable || !agoge_variable_settle(schedule, variable, error))
        return false;

    g_autoptr(AgogeArray) value = fit_to_variable(array, variable, error);
    if (!value) {
        g_prefix_error(error, "argument '%s': ", name);
        return agoge_error_set_argument(error, name);
    }
    if (agoge_schedule_looks_into(schedule, variable) &&
        !replan_for_contents(job, variable, value, error))
        return false;

    schedule = agoge_executor_get_schedule(job->executor);
    return agoge_executor_write(job->executor, agoge_schedule_find_variable(schedule, name), value,
                                error);
}

bool agoge_job_write(AgogeJob *job, const char *name, AgogeArray *array, GError **error)
{
    return start(job, error) && agoge_job_announce(job, write_variable(job, name, array, error));
}

AgogeArray *agoge_job_read(AgogeJob *job, const char *name, GError **error)
{
    AgogeSchedule *schedule = start(job, error);
    if (!schedule)
        return NULL;
    if (job->context.cluster.n_ranks > 1) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "on a cluster, only a fetch gathers values");
        return NULL;
    }

    AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
    g_autoptr(AgogeArray) value = variable ? agoge_executor_read(job->executor, variable, error)
                                           : agoge_schedule_read_scalar(schedule, name, error);
    return value ? agoge_array_copy(value, error) : NULL;
}
