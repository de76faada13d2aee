/* Which window of each variable a part holds, or a band of a stream. */
#include <string.h>

#include "model/array.h"
#include "model/each.h"
#include "plan/private.h"

static AgogeByteRange *get_windows(const AgogeSchedule *schedule, AgogeVariable *variable)
{
    AgogeVariable *representative = agoge_variable_get_representative(variable);

    if (!representative->windows)
        representative->windows = g_new0(AgogeByteRange, schedule->request.n_parts);
    return representative->windows;
}

static void widen_for_task(const AgogeSchedule *schedule, const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        for (unsigned part = 0; task->variables[i] && part < schedule->request.n_parts; part++) {
            const AgogeBandReach *reach = &task->bands[part].reach[i];
            AgogeByteRange *window = &get_windows(schedule, task->variables[i])[part];
            AgogeByteRange used = agoge_range_join(agoge_range_join(reach->read, reach->written),
                                                   task->combinations[i].range);
            *window = agoge_range_join(*window, used);
        }
    }
}

/* Bytes that no step touches are still part of the result, so a neighbour keeps them. */
static void close_gaps(AgogeByteRange *windows, unsigned n_parts, size_t size)
{
    g_autoptr(GArray) gaps = agoge_ranges_new((AgogeByteRange){0, size});

    for (unsigned part = 0; part < n_parts; part++)
        agoge_ranges_remove(gaps, windows[part]);
    for_each_in (const AgogeByteRange, gap, gaps) {
        unsigned keeper = 0;
        for (unsigned part = 0; part < n_parts; part++) {
            if (agoge_range_get_size(windows[part]) &&
                (windows[part].end == gap->start || windows[part].start == gap->end))
                keeper = part;
        }
        windows[keeper] = agoge_range_join(windows[keeper], *gap);
    }
}

/* A shifted pointer has to be as well aligned as the start of a buffer. */
size_t agoge_variable_get_window_step(const AgogeVariable *variable)
{
    size_t step = agoge_argument_get_element_size(agoge_variable_get_argument(variable));

    while (step % AGOGE_ARRAY_ALIGNMENT != 0)
        step *= 2;
    return step;
}

/* An image is never cut, and even an idle band needs some buffer to pass. */
static AgogeByteRange round_window(const AgogeVariable *variable, AgogeByteRange window)
{
    size_t size = agoge_variable_get_size(variable);
    size_t element = agoge_argument_get_element_size(agoge_variable_get_argument(variable));

    if (variable->param->kind == AGOGE_KIND_IMAGE)
        return (AgogeByteRange){0, size};
    return (AgogeByteRange){window.start - window.start % agoge_variable_get_window_step(variable),
                            MIN((MAX(window.end, 1) + element - 1) / element * element, size)};
}

static void finish_windows(const AgogeSchedule *schedule, AgogeVariable *variable)
{
    AgogeByteRange *windows = get_windows(schedule, variable);

    close_gaps(windows, schedule->request.n_parts, agoge_variable_get_size(variable));
    for (unsigned part = 0; part < schedule->request.n_parts; part++)
        windows[part] = round_window(variable, windows[part]);
}

void agoge_schedule_choose_windows(AgogeSchedule *schedule)
{
    for (guint i = 0; i < schedule->n_tasks; i++) {
        if (schedule->tasks[i].kernel && schedule->request.n_parts > 1)
            widen_for_task(schedule, &schedule->tasks[i]);
    }
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        if (agoge_variable_get_representative(variable) == variable)
            finish_windows(schedule, variable);
    }
}

const AgogeByteRange *agoge_variable_get_windows(const AgogeSchedule *schedule,
                                                 AgogeVariable *variable)
{
    /* Only the first part runs the steps of a late variable, whatever its size has become. */
    if (variable->is_late) {
        memset(get_windows(schedule, variable), 0,
               schedule->request.n_parts * sizeof(AgogeByteRange));
        finish_windows(schedule, variable);
    }
    return get_windows(schedule, variable);
}

AgogeByteRange agoge_task_get_window(const AgogeTask *task, const AgogeTaskBand *band,
                                     const AgogeVariable *owner)
{
    AgogeByteRange used = {0};

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->variables[i]->owner == owner)
            used = agoge_range_join(agoge_range_join(band->reach[i].read, band->reach[i].written),
                                    used);
    }
    return round_window(owner, used);
}

size_t agoge_task_measure_window(const AgogeTask *task, const AgogeTaskBand *band,
                                 const AgogeVariable *owner)
{
    size_t size = agoge_range_get_size(agoge_task_get_window(task, band, owner));
    const AgogeFold *fold = agoge_task_find_fold(task, owner);

    return fold ? size / fold->period * fold->width + MIN(size % fold->period, fold->width) : size;
}

size_t agoge_task_find_widest_window(const AgogeTask *task, const AgogeVariable *owner)
{
    size_t widest = 0;

    for (unsigned i = 0; i < task->n_bands; i++)
        widest = MAX(widest, agoge_task_measure_window(task, &task->bands[i], owner));
    return widest;
}

void agoge_task_list_streamed(const AgogeTask *task, GPtrArray *owners)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        if (variable && variable->is_streamed && !g_ptr_array_find(owners, variable->owner, NULL))
            g_ptr_array_add(owners, variable->owner);
    }
}
