/* A step's `split.VALUE` keys, and what each says about a band. */
#include <math.h>

#include "draft/draft.h"
#include "plan/private.h"

bool agoge_task_read_declaration(AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                                 AgogeDeclaration *declared, GError **error)
{
    static const AgogeCombine ways[] = {[AGOGE_SPLIT_SUM] = AGOGE_COMBINE_SUM,
                                        [AGOGE_SPLIT_MIN] = AGOGE_COMBINE_MIN,
                                        [AGOGE_SPLIT_MAX] = AGOGE_COMBINE_MAX,
                                        [AGOGE_SPLIT_MERGE] = AGOGE_COMBINE_MERGE};
    const AgogeType *type = task->kernel->params[index]->type;
    const AgogeKey *key = agoge_keys_find(task->step->splits, task->variables[index]->name);
    AgogeShape numbers = {0};

    *declared = (AgogeDeclaration){.how = key ? ways[key->split] : AGOGE_COMBINE_NOTHING};
    if (!key || declared->how == AGOGE_COMBINE_MERGE ||
        (declared->how && type && type->kind == AGOGE_TYPE_NUMBER))
        return true;
    if (key->split != AGOGE_SPLIT_ROWS)
        return agoge_key_fail(
            key, error,
            "write rows, rows:HALO, rows:HALO,EACH or merge, or for numbers sum, min or max");

    if (key->expression && !agoge_schedule_evaluate_shape(schedule, key, &numbers, error))
        return false;
    if ((key->expression && schedule->depends_on_run) || numbers.rank > 2)
        return agoge_key_fail(key, error,
                              "rows takes one or two numbers that are known before the run");
    *declared = (AgogeDeclaration){.is_rows = true,
                                   .halo = numbers.size[0],
                                   .per_item = numbers.rank > 1 ? numbers.size[1] : 0};
    return true;
}

/* Where a work-item's rows start, in bytes. A 1-D grid that is nearer to the number of elements
 * than to that of the rows counts elements. Unless it is said how many rows an item has, a grid
 * that is shorter than the buffer starts at its offset, or else covers the interior; a much shorter
 * one maps onto it in proportion. */
static size_t find_start(const AgogeTask *task, const AgogeVariable *variable,
                         const AgogeDeclaration *declared, size_t item)
{
    const AgogeGrid *grid = &task->grid;
    const AgogeShape *shape = &agoge_variable_get_argument(variable)->shape;
    size_t size = agoge_variable_get_size(variable);
    size_t n_rows = shape->size[MAX(shape->rank, 1) - 1];
    size_t extent = grid->global[task->axis];
    size_t offset = grid->offset[task->axis];

    if (item == 0 || item == extent)
        return item ? size : 0;

    size_t length = agoge_shape_get_length(shape);
    bool is_flat = !declared->per_item && grid->rank == 1 &&
                   (double)extent > sqrt((double)n_rows * (double)length);
    size_t n_units = is_flat ? length : n_rows;
    size_t per_item = declared->per_item
                          ? declared->per_item
                          : MAX((size_t)round((double)n_units / (double)(offset + extent)), 1);
    bool is_interior = !declared->per_item && !offset && per_item == 1 && n_units > extent;
    size_t margin = is_interior ? (n_units - extent) / 2 : 0;
    return MIN((offset + item) * per_item + margin, n_units) * (size / n_units);
}

/* Rows are the slowest axis. */
static AgogeBandReach reach_of_rows(const AgogeTask *task, const AgogeTaskBand *band, size_t index,
                                    const AgogeDeclaration *declared)
{
    const AgogeVariable *variable = task->variables[index];
    const AgogeShape *shape = &agoge_variable_get_argument(variable)->shape;
    size_t size = agoge_variable_get_size(variable);
    size_t n_rows = shape->size[MAX(shape->rank, 1) - 1];
    size_t row_size = size / n_rows;
    size_t halo = MIN(declared->halo, n_rows) * row_size;
    size_t start = find_start(task, variable, declared, band->first);
    size_t end = find_start(task, variable, declared, band->first + band->count);
    AgogeByteRange rows = {start - start % row_size, (end + row_size - 1) / row_size * row_size};

    AgogeBandReach reach = {
        .read = {rows.start - MIN(rows.start, halo), MIN(rows.end + halo, size)}};
    if (agoge_param_may_be_written(task->kernel->params[index])) {
        reach.written = (AgogeByteRange){start, end};
        reach.read = halo ? reach.read : reach.written;
    }
    return reach;
}

static bool contradict(const AgogeTask *task, size_t index, const char *deed, GError **error)
{
    const char *name = task->variables[index]->name;

    return agoge_key_fail(agoge_keys_find(task->step->splits, name), error,
                          "kernel '%s' cannot be split like this: %s '%s'; correct the "
                          "declaration, or write split=no",
                          task->kernel->name, deed, name);
}

bool agoge_task_reach_rows(const AgogeTask *task, AgogeTaskBand *band, size_t index,
                           const AgogeDeclaration *declared, GError **error)
{
    AgogeBand items = {task->axis, band->first, band->count};
    AgogeReached reads =
        agoge_plan_find_reached(task->plan, &(AgogeAccesses){index, AGOGE_USE_READ, &items});
    AgogeBandReach *reach = &band->reach[index];

    *reach = reach_of_rows(task, band, index, declared);
    if (!agoge_param_may_be_written(task->kernel->params[index])) {
        reach->read = agoge_range_join(agoge_range_join(reach->read, reads.certain), reads.bounded);
        return true;
    }

    /* In a buffer that changes, an access that is only thought possible would stop the split. */
    AgogeReached writes = agoge_plan_find_reached(
        task->plan, &(AgogeAccesses){index, AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED, &items});
    AgogeByteRange own = reach->written;
    reach->read = agoge_range_join(agoge_range_join(reach->read, reads.certain), reads.understood);
    return (agoge_range_holds(own, writes.certain) && agoge_range_holds(own, writes.understood)) ||
           contradict(task, index, "a band writes outside its own rows of", error);
}

bool agoge_task_check_combining(const AgogeTask *task, size_t index,
                                const AgogeArgumentFootprint *use, AgogeCombine how, GError **error)
{
    /* Exchanges are how floats are added, and a mixture is how they are compared. */
    AgogeCombine own = agoge_combine_for_atomic(use->atomic);

    if (how == AGOGE_COMBINE_MERGE && use->atomic != AGOGE_ATOMIC_NONE)
        return contradict(task, index, "bands may use atomics on the same part of", error);
    if (own && own != how)
        return contradict(task, index, "its atomics do something else to", error);
    if (own && use->uses_result)
        return contradict(task, index, "it uses what its atomics find in", error);
    return true;
}
