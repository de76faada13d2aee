/* An empty variable is planned with 1 for each size of 0, and nothing may be inferred from that 1.
 * So a step that takes one is also planned with a large size there, and the two plans are compared.
 * What grows in proportion is really 0. What grows in any other way, as `len(a) + 1`, is refused.
 */
#include <string.h>

#include "draft/draft.h"
#include "model/error.h"
#include "model/number.h"
#include "plan/private.h"

/* More than any group, so that a grid that is rounded up to whole groups shows it. */
#define LARGE_SIZE 16384

AgogeShape agoge_shape_replace_zeros(AgogeShape shape, size_t size)
{
    for (unsigned axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = shape.size[axis] ?: size;
    return shape;
}

/* NULL if the step takes no empty variable, or has no such plan. */
static AgogePlan *plan_with_size(AgogeSchedule *schedule, const AgogeTask *task,
                                 AgogePlanRequest request, size_t size)
{
    g_autofree AgogePassed *passed =
        g_memdup2(request.passed, task->kernel->n_params * sizeof *passed);

    request.passed = NULL;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        if (variable && variable->plan && agoge_variable_is_empty(variable) &&
            (schedule->is_started || !variable->is_late)) {
            passed[i].shape = variable->param->type == task->kernel->params[i]->type
                                  ? agoge_shape_replace_zeros(variable->shape, size)
                                  : (AgogeShape){1, {size}};
            passed[i].data = NULL;
            request.passed = passed;
        }
    }
    return request.passed ? agoge_schedule_make_plan(schedule, request, true, NULL) : NULL;
}

/* Of two lengths, for the sizes 1 and `size`, which may be rounded up to a multiple of `unit`. */
static bool is_proportional(size_t small, size_t large, size_t size, size_t unit)
{
    return (large % size == 0 || size % large == 0) && small <= MAX(large / size, 1) * unit;
}

static size_t count_items(const size_t sizes[3])
{
    return MAX(sizes[0], 1) * MAX(sizes[1], 1) * MAX(sizes[2], 1);
}

/* This and the next are false if they cannot tell what the argument is. */
static bool follow_shape(AgogeVariable *variable, const AgogeShape *small, const AgogeShape *large,
                         size_t size)
{
    if (agoge_shape_equal(small, large))
        return true;

    variable->shape = *large;
    for (unsigned axis = 0; axis < large->rank; axis++) {
        if (axis >= small->rank || small->size[axis] != large->size[axis])
            variable->shape.size[axis] = 0;
    }
    return is_proportional(agoge_shape_get_length(small), agoge_shape_get_length(large), size, 1);
}

/* Any other kind of argument passes. */
static bool follow_scalar(AgogeSettings *settings, const AgogeDraftArgument *small,
                          const AgogeDraftArgument *large, size_t size)
{
    const AgogeType *type = small->param->type;
    if (small->param->kind != AGOGE_KIND_SCALAR)
        return true;

    const void *a = agoge_array_get_data(small->data), *b = agoge_array_get_data(large->data);
    if (memcmp(a, b, type->size) == 0)
        return true;
    agoge_settings_set_value(settings, small->param->name, "0");
    return type->kind == AGOGE_TYPE_NUMBER && type->width == 1 &&
           agoge_scalar_read(type->scalar, b) == agoge_scalar_read(type->scalar, a) * (double)size;
}

bool agoge_task_follow_empty(AgogeSchedule *schedule, const AgogeTask *task,
                             const AgogePlanRequest *request, AgogeSettings *settings,
                             bool *is_empty, GError **error)
{
    g_autoptr(AgogePlan) small = plan_with_size(schedule, task, *request, 1);
    if (!small)
        return true;

    size_t group = count_items(agoge_plan_get_grid(small)->local);
    size_t size = (LARGE_SIZE + group - 1) / group * group;
    g_autoptr(AgogePlan) large = plan_with_size(schedule, task, *request, size);
    size_t few = count_items(agoge_plan_get_grid(small)->global);
    size_t many = large ? count_items(agoge_plan_get_grid(large)->global) : 0;

    if (!*is_empty && (!large || (few != many && !is_proportional(few, many, size, group))))
        return agoge_key_fail(task->step->heading, error,
                              "it takes an empty buffer, so it needs its global and its integers");
    *is_empty |= few != many;
    for (size_t i = 0; large && i < task->kernel->n_params; i++) {
        const AgogeDraftArgument *a = agoge_plan_get_drafted(small, i);
        const AgogeDraftArgument *b = agoge_plan_get_drafted(large, i);
        AgogeVariable *variable = task->variables[i];

        if (variable ? !variable->plan && !follow_shape(variable, &a->shape, &b->shape, size)
                     : !*is_empty && !follow_scalar(settings, a, b, size)) {
            agoge_fail(error, AGOGE_ERROR_INPUT, "this cannot be inferred from an empty buffer%s",
                       variable ? "; give it a line under [sizes]" : "");
            return agoge_binding_blame(task, i, error);
        }
    }
    return true;
}
