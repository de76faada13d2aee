/* A work-item that loops over a stack's slices reaches from its start to its end, but a band of
 * them reads only a strip of each slice. Only what is read is folded so: a strip is a guess, and
 * the kernel's checks can tell a read that misses it, but not which bytes need to be saved. */
#include "draft/draft.h"
#include "plan/private.h"

/* A group's copy into local memory is no access that a check could lead elsewhere. */
static bool may_fold(const AgogeCutting *cutting, size_t index)
{
    const AgogeTask *task = cutting->task;
    const AgogeVariable *variable = task->variables[index];
    const AgogeParam *param = task->kernel->params[index];
    const AgogeBody *body = agoge_kernel_get_body(task->kernel);

    for (size_t i = 0; variable && i < task->kernel->n_params; i++) {
        if (i != index && task->variables[i] && task->variables[i]->owner == variable->owner)
            return false;
    }
    return variable && variable->is_streamed && param->space == AGOGE_SPACE_GLOBAL &&
           param->type == variable->owner->param->type && !agoge_param_may_be_written(param) &&
           !cutting->declared[index].is_rows && body && !body->outline.barrier.line &&
           !body->outline.gave_up.line;
}

/* Of the steps along the buffer's axes, the one that leaves the least of `usual` bytes, or 0. */
static size_t choose_period(const AgogeTask *task, const AgogeBand *band, size_t index,
                            size_t usual)
{
    const AgogeShape *shape = &agoge_plan_get_argument(task->plan, index)->shape;
    size_t period = task->kernel->params[index]->type->size, best = 0, least = usual / 2;

    for (unsigned axis = 0; axis + 1 < shape->rank; axis++) {
        period *= shape->size[axis];
        size_t width =
            agoge_range_get_size(agoge_plan_guess_strip(task->plan, band, index, period));
        size_t bytes = (usual / period + 1) * width;
        if (bytes < least) {
            least = bytes;
            best = period;
        }
    }
    return best;
}

bool agoge_cutting_choose_periods(const AgogeCutting *cutting, const AgogeBand *narrowest)
{
    const AgogeTask *task = cutting->task;
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(task->plan, narrowest, true);
    bool has_any = false;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (!may_fold(cutting, i))
            continue;
        AgogeByteRange usual =
            agoge_span_to_bytes(&footprint->arguments[i].read, task->kernel->params[i]->type->size);
        cutting->periods[i] = choose_period(task, narrowest, i, agoge_range_get_size(usual));
        has_any |= cutting->periods[i] > 0;
    }
    return has_any;
}

void agoge_cutting_fold(const AgogeCutting *cutting, AgogeTaskBand *band, size_t index)
{
    const AgogeTask *task = cutting->task;
    size_t period = cutting->periods[index];
    size_t step = agoge_variable_get_window_step(task->variables[index]->owner);
    AgogeByteRange *read = &band->reach[index].read;
    AgogeByteRange strip = agoge_plan_guess_strip(
        task->plan, &(AgogeBand){task->axis, band->first, band->count}, index, period);
    if (!agoge_range_get_size(*read))
        return;

    size_t start = strip.start + (MAX(read->start, strip.start) - strip.start) / period * period;
    size_t needed = MIN(agoge_range_get_size(strip) + start % step, period);

    /* What lies between two strips is left out in whole steps, so that each keeps its alignment. */
    AgogeFold *fold = &task->folds[index];
    *fold = (AgogeFold){period, MAX(fold->width, period - (period - needed) / step * step)};
    *read = (AgogeByteRange){start, read->end};
}

const AgogeFold *agoge_task_find_fold(const AgogeTask *task, const AgogeVariable *owner)
{
    for (size_t i = 0; task->folds && i < task->kernel->n_params; i++) {
        if (task->folds[i].width < task->folds[i].period && task->variables[i]->owner == owner)
            return &task->folds[i];
    }
    return NULL;
}
