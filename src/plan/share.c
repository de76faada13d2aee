/* Shares a task out among several devices, and finds how to combine what they all change. */
#include <math.h>

#include "draft/draft.h"
#include "plan/private.h"

/* With no local size given, a driver does best with bands that have many divisors. */
#define ROUNDEST_BAND 256
#define FEWEST_UNITS_A_PART 32

/* Returns how many parts have work. */
static unsigned share_out(const AgogeScheduleRequest *team, AgogeTask *task)
{
    const AgogeGrid *grid = &task->grid;
    size_t size = grid->global[task->axis];
    size_t unit = grid->local[0] ? grid->local[task->axis] : ROUNDEST_BAND;
    double total = 0;
    double so_far = 0;
    unsigned n_busy = 0;

    while (!grid->local[0] && unit > 1 && size / unit < FEWEST_UNITS_A_PART * team->n_parts)
        unit /= 2;
    for (unsigned part = 0; part < team->n_parts; part++)
        total += team->speeds[part];
    for (size_t part = 0, first = 0; part < team->n_parts; part++) {
        so_far += team->speeds[part];
        size_t end = (size_t)round(so_far / total * (double)size / (double)unit) * unit;
        end = so_far >= total ? size : MIN(end, size);
        task->bands[part].first = first;
        task->bands[part].count = end - first;
        n_busy += end > first;
        first = end;
    }
    return n_busy;
}

AgogeCombine agoge_combine_for_atomic(AgogeAtomic atomic)
{
    static const AgogeCombine ways[] = {
        [AGOGE_ATOMIC_ADD] = AGOGE_COMBINE_SUM,         [AGOGE_ATOMIC_MIN] = AGOGE_COMBINE_MIN,
        [AGOGE_ATOMIC_MAX] = AGOGE_COMBINE_MAX,         [AGOGE_ATOMIC_AND] = AGOGE_COMBINE_AND,
        [AGOGE_ATOMIC_OR] = AGOGE_COMBINE_OR,           [AGOGE_ATOMIC_XOR] = AGOGE_COMBINE_XOR,
        [AGOGE_ATOMIC_EXCHANGE] = AGOGE_COMBINE_NOTHING};
    return ways[atomic];
}

/* The integer that the atomics on a buffer work on, which a cast can make another than its own. */
static bool find_atomic_operand(const AgogeKernel *kernel, const AgogeParam *param,
                                AgogeScalar *operand)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    unsigned sizes = 0;

    for (size_t i = 0; i < body->n_accesses; i++) {
        const AgogeBodyAccess *access = &body->accesses[i];
        if (access->memory == param->index && access->use & AGOGE_USE_ACCUMULATED)
            sizes |= access->size;
    }
    *operand = sizes == 8 ? AGOGE_ULONG : AGOGE_UINT;
    return (sizes == 4 || sizes == 8) && param->type->kind == AGOGE_TYPE_NUMBER &&
           !agoge_scalar_is_float(param->type->scalar);
}

static bool combine_atomics(const AgogeCutting *cutting, size_t index, GError **error)
{
    AgogeTask *task = cutting->task;
    const AgogeArgumentFootprint *use = &cutting->whole->arguments[index];
    const AgogeParam *param = task->kernel->params[index];
    AgogeCombination found = {agoge_combine_for_atomic(use->atomic), .lacks_sign = true};
    const AgogePlace *place = &use->accumulated.place;

    if (use->uses_result || !found.how)
        return agoge_cutting_refuse(cutting, place, error,
                                    "its atomics on '%s' depend on their order", param->name);
    if (!find_atomic_operand(task->kernel, param, &found.scalar))
        return agoge_cutting_refuse(cutting, place, error,
                                    "its atomics on '%s' are not on plain integers", param->name);
    if (param->use & (AGOGE_USE_READ | AGOGE_USE_WRITTEN))
        return agoge_cutting_refuse(cutting, place, error,
                                    "it uses '%s' both with and without atomics", param->name);

    size_t step = agoge_scalar_get_size(found.scalar);
    size_t size = agoge_variable_get_size(task->variables[index]);
    AgogeByteRange range = agoge_span_to_bytes(&use->accumulated, param->type->size);
    found.range =
        (AgogeByteRange){range.start / step * step, MIN(range.end + step - 1, size) / step * step};
    task->combinations[index] = found;
    return true;
}

static void combine_as_declared(AgogeTask *task, size_t index, const AgogeArgumentFootprint *use,
                                AgogeCombine how)
{
    const AgogeParam *param = task->kernel->params[index];
    AgogeCombination *combination = &task->combinations[index];
    AgogeScalar operand;

    *combination = (AgogeCombination){how,
                                      param->type ? param->type->scalar : AGOGE_UCHAR,
                                      {0, agoge_variable_get_size(task->variables[index])}};
    if (param->type && agoge_combine_for_atomic(use->atomic) &&
        find_atomic_operand(task->kernel, param, &operand)) {
        combination->scalar = operand;
        combination->lacks_sign = true;
        combination->range.end -= combination->range.end % agoge_scalar_get_size(operand);
    }
}

static bool record_image(const AgogeCutting *cutting, size_t index, GError **error)
{
    AgogeTask *task = cutting->task;
    const AgogeParam *param = task->kernel->params[index];
    bool is_written = agoge_param_may_be_written(param);

    if (is_written && param->use & AGOGE_USE_READ)
        return agoge_cutting_refuse(cutting, &param->place, error,
                                    "it reads and writes the image '%s'", param->name);
    if (is_written)
        combine_as_declared(task, index, &cutting->whole->arguments[index], AGOGE_COMBINE_MERGE);
    for (unsigned part = 0; !is_written && part < task->n_bands; part++) {
        if (task->bands[part].count > 0)
            task->bands[part].reach[index].read.end =
                agoge_variable_get_size(task->variables[index]);
    }
    return true;
}

/* Each band has its reach by now. A declared way of combining counts only where the analysis finds
 * none. */
static bool record_buffer(const AgogeCutting *cutting, size_t index, GError **error)
{
    AgogeTask *task = cutting->task;
    const AgogeArgumentFootprint *use = &cutting->whole->arguments[index];
    AgogeDeclaration declared = cutting->declared[index];
    AgogeTaskBand *end = task->bands + task->n_bands;
    bool has_atomics = use->accumulated.end > use->accumulated.first;

    if (declared.is_rows || (!has_atomics && !declared.how) ||
        agoge_task_keeps_bands_apart(task, index))
        return true;

    for (AgogeTaskBand *band = task->bands; band < end; band++)
        band->reach[index] = (AgogeBandReach){0};
    if (!declared.how)
        return combine_atomics(cutting, index, error);
    if (has_atomics && combine_atomics(cutting, index, NULL))
        return true;
    /* Plain stores replace what was there, which no sum or maximum would. */
    if (task->kernel->params[index]->use == AGOGE_USE_WRITTEN)
        declared.how = AGOGE_COMBINE_MERGE;
    combine_as_declared(task, index, use, declared.how);
    return agoge_task_check_combining(task, index, use, declared.how, error);
}

bool agoge_cutting_share_along(AgogeCutting *cutting, unsigned axis, GError **error)
{
    AgogeTask *task = cutting->task;
    const AgogeScheduleRequest *team = &cutting->schedule->request;

    agoge_task_reset_bands(task, axis, team->n_parts);
    task->is_cut = share_out(team, task) > 1;
    for (unsigned part = 0; part < task->n_bands; part++) {
        if (task->bands[part].count > 0 &&
            !agoge_cutting_measure(cutting, &task->bands[part], error))
            return false;
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] &&
            !(task->kernel->params[i]->type ? record_buffer : record_image)(cutting, i, error))
            return false;
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && !agoge_cutting_check_independent(cutting, i, error))
            return false;
    }
    return true;
}
