/* A job that runs again on other data of the same form. It keeps its plans, its launches and most
 * of its memory, which for a small picture take longer to make than the kernels take to run. */
#include "api/job/private.h"
#include "draft/draft.h"
#include "model/diagnostic.h"

static bool have_same_form(const AgogeArray *a, const AgogeArray *b)
{
    AgogeArrayForm first = agoge_array_get_form(a), second = agoge_array_get_form(b);
    bool have = first.type == second.type && first.flags == second.flags &&
                agoge_shape_equal(&first.shape, &second.shape);

    for (unsigned axis = 0; have && axis < first.shape.rank; axis++)
        have =
            agoge_scales_are_equal(&first.calibration.axes[axis], &second.calibration.axes[axis]);
    return have;
}

/* Whether planning did no more with a variable's array than to convert it. */
static bool takes_any_contents(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    const AgogeNamedOptions *options = agoge_schedule_get_options_of(schedule, variable->name);
    const AgogeDraftArgument *planned = agoge_plan_get_drafted(variable->plan, variable->index);

    return variable->owner == variable && !variable->is_shared && !options->resize.width &&
           !options->format.channels && !options->select &&
           planned->generator.kind == AGOGE_GENERATE_NOTHING &&
           !agoge_schedule_looks_into(schedule, variable);
}

static bool can_take_value(const AgogeJob *job, const AgogeSettings *settings, const char *name)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(job);
    const AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
    const AgogeArray *was = agoge_settings_get_array(job->settings, name);
    const AgogeArray *is = agoge_settings_get_array(settings, name);

    if (!was || !is)
        return was == is && g_strcmp0(agoge_settings_get_value(job->settings, name),
                                      agoge_settings_get_value(settings, name)) == 0;
    return was == is ||
           (variable && have_same_form(was, is) && takes_any_contents(schedule, variable));
}

static bool is_replaced(const AgogeJob *job, const AgogeSettings *settings, const char *name)
{
    return agoge_settings_get_array(settings, name) !=
           agoge_settings_get_array(job->settings, name);
}

/* Kernels change an array that a plan has read in place, so its first value is gone. Rivals were
 * compared on the old data alone. */
static bool can_restart(const AgogeJob *job, const AgogeSettings *settings)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(job);
    bool can = !job->has_failed && !schedule->excess && !agoge_job_winner_rests_on_values(job);

    for (const char *const *name = agoge_settings_get_value_names(settings); can && *name; name++)
        can = can_take_value(job, settings, *name);
    for (guint i = 0; can && i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        can = !variable->is_written || is_replaced(job, settings, variable->name) ||
              !agoge_plan_get_drafted(variable->plan, variable->index)->data;
    }
    for (guint i = 0; can && i < schedule->order->len; i++)
        can = !agoge_plan_get_rivals(((AgogeTask *)schedule->order->pdata[i])->first_plan)->choice;
    return can;
}

static void renew_result(AgogeJob *job, const AgogeDiagnostics *first_notes)
{
    g_autoptr(AgogeResult) old = job->context.result;
    AgogeResult *result = job->context.result = agoge_result_new();

    result->signature = agoge_signature_ref(old->signature);
    agoge_result_copy_plans(old, result);
    agoge_diagnostics_add_all(result->diagnostics, first_notes);
    job->n_announced = 0;
}

bool agoge_job_restart(AgogeJob *job, const AgogeSettings *settings,
                       const AgogeDiagnostics *first_notes)
{
    if (!can_restart(job, settings) || !agoge_executor_check_alive(job->executor, NULL))
        return false;

    const GPtrArray *variables = agoge_job_get_schedule(job)->variables;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);
    renew_result(job, first_notes);
    g_ptr_array_set_size(values, (gint)variables->len);
    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        AgogeArray *array = agoge_settings_get_array(settings, variable->name);
        if (!is_replaced(job, settings, variable->name))
            continue;
        if (!(values->pdata[i] = agoge_executor_fit(job->executor, variable, array, true, NULL)))
            return false;
        agoge_settings_set_array(job->settings, variable->name, array);
    }
    return agoge_executor_restart(job->executor, (AgogeArray **)values->pdata, NULL);
}
