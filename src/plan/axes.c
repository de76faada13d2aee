/* The axes of the variables, from step to step. */
#include "draft/draft.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "plan/private.h"
#include "reach/calibration.h"

AgogeCalibration agoge_variable_get_calibration(const AgogeVariable *variable,
                                                const AgogeShape *shape)
{
    return agoge_calibration_reshape(&variable->calibration,
                                     &agoge_variable_get_argument(variable)->shape, shape);
}

static bool check_unmixed(AgogeSchedule *schedule, const AgogeTask *task,
                          const AgogeCalibration *given, size_t index, GError **error)
{
    const AgogeDraftArgument *argument = agoge_plan_get_drafted(task->plan, index);
    const char *name = task->variables[index]->name;
    AgogeDiagnostic facts = {
        .severity = AGOGE_SEVERITY_WARNING, .argument = name, .remedy = "select"};
    unsigned axis;

    if (!agoge_plan_mixes_axes(task->plan, given, index, &axis, &facts.place))
        return true;

    AgogeArrayForm form = {.shape = argument->shape, argument->flags, given[index]};
    const char *inner = agoge_form_get_axis_name(&form, axis),
               *outer = agoge_form_get_axis_name(&form, axis + 1);
    g_autofree char *axes = agoge_form_describe_axes(&form);
    g_autoptr(GString) example = g_string_new(NULL);
    for (unsigned other = argument->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2; other < form.shape.rank;
         other++) {
        if (agoge_scale_get_role(&form.calibration.axes[other]) != 'z')
            g_string_append_printf(example, "%s%s:0", example->len ? "," : "",
                                   agoge_form_get_axis_name(&form, other));
    }

    g_autofree char *message = g_strdup_printf(
        "the kernel takes the axes %s and %s of '%s' for one, and would mix their planes; it has "
        "%s, so use %s to pick positions such as %s, or 'flat' if the planes are one stack",
        inner, outer, name, axes, agoge_word_setter("select"), example->str);
    if (schedule->request.will_launch)
        return agoge_fail_with(error, AGOGE_ERROR_INPUT, &facts, "%s", message);
    agoge_diagnostics_add_with(schedule->notes, &facts, "%s", message);
    return true;
}

static bool reads_another_array(const AgogeTask *task, size_t written)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (i != written && task->variables[i] && task->kernel->params[i]->use & AGOGE_USE_READ)
            return true;
    }
    return false;
}

/* What is computed anew from other arrays lies on their axes or on none, unless the user has given
 * it axes by a file. What is only updated keeps those along which no values move. */
static AgogeCalibration find_written_axes(const AgogeTask *task, const AgogeCalibration *given,
                                          size_t index)
{
    const AgogeVariable *variable = task->variables[index];
    unsigned outdated;
    AgogeCalibration found = agoge_plan_follow_axes(task->plan, given, index, &outdated);
    bool has_own = !variable->is_swapped &&
                   !agoge_calibration_is_empty(
                       &agoge_plan_get_drafted(variable->plan, variable->index)->calibration);
    bool is_replaced = task->kernel->params[index]->use == AGOGE_USE_WRITTEN &&
                       reads_another_array(task, index) && !has_own;

    for (unsigned axis = 0; axis < AGOGE_MAX_RANK && !is_replaced; axis++) {
        const AgogeAxisScale *was = &given[index].axes[axis];
        bool is_new = found.axes[axis].name || found.axes[axis].step != 0;
        bool stays = was->step != 0 && task->kernel->params[index]->use != AGOGE_USE_WRITTEN;
        if (!(outdated >> axis & 1) && (stays || !is_new))
            found.axes[axis] = *was;
    }
    return found;
}

/* Variables that are swapped take each other's contents. */
static void set_axes(const AgogeSchedule *schedule, AgogeVariable *written,
                     const AgogeCalibration *calibration, const AgogeShape *shape)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        if (variable->plan && agoge_variable_get_representative(variable) ==
                                  agoge_variable_get_representative(written))
            variable->calibration = agoge_calibration_reshape(
                calibration, shape, &agoge_variable_get_argument(variable)->shape);
    }
}

bool agoge_task_follow_axes(AgogeSchedule *schedule, const AgogeTask *task, GError **error)
{
    g_autofree AgogeCalibration *given = g_new0(AgogeCalibration, task->kernel->n_params + 1);
    bool has_any = false;

    for (size_t i = 0; i < task->kernel->n_params && !task->is_empty; i++) {
        if (task->variables[i])
            given[i] = agoge_variable_get_calibration(
                task->variables[i], &agoge_plan_get_argument(task->plan, i)->shape);
        has_any |= !agoge_calibration_is_empty(&given[i]);
    }
    for (size_t i = 0; has_any && i < task->kernel->n_params; i++) {
        if (task->variables[i] && !agoge_calibration_is_empty(&given[i]) &&
            !check_unmixed(schedule, task, given, i, error))
            return agoge_key_blame(task->step->heading, error);
    }
    for (size_t i = 0; has_any && i < task->kernel->n_params; i++) {
        if (!task->variables[i] || !agoge_param_may_be_written(task->kernel->params[i]))
            continue;
        AgogeCalibration found = find_written_axes(task, given, i);
        set_axes(schedule, task->variables[i], &found,
                 &agoge_plan_get_argument(task->plan, i)->shape);
    }
    return true;
}
