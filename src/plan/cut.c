/* Cuts a step's grid into bands, finds what each band touches, and checks that they are
 * independent. share.c sizes them for several devices, and stream.c for data that one device cannot
 * hold. */
#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "plan/private.h"

void agoge_task_clear_bands(AgogeTask *task)
{
    for (unsigned i = 0; i < task->n_bands; i++)
        g_free(task->bands[i].reach);
    task->n_bands = 0;
    g_clear_pointer(&task->bands, g_free);
    g_clear_pointer(&task->combinations, g_free);
    g_clear_pointer(&task->folds, g_free);
}

void agoge_task_reset_bands(AgogeTask *task, unsigned axis, unsigned n_bands)
{
    g_assert(n_bands > 0);
    agoge_task_clear_bands(task);
    task->axis = axis;
    task->is_cut = false;
    task->n_slots = 1;
    task->n_bands = n_bands;
    task->bands = g_new0(AgogeTaskBand, n_bands);
    task->combinations = g_new0(AgogeCombination, task->kernel->n_params + 1);
    task->folds = g_new0(AgogeFold, task->kernel->n_params + 1);
    for (unsigned i = 0; i < n_bands; i++)
        task->bands[i].reach = g_new0(AgogeBandReach, task->kernel->n_params + 1);
}

static AgogeBandReach reach_of(const AgogeArgumentFootprint *use, size_t element_size)
{
    AgogeByteRange changed = agoge_span_to_bytes(&use->accumulated, element_size);

    return (AgogeBandReach){
        agoge_range_join(agoge_span_to_bytes(&use->read, element_size), changed),
        agoge_range_join(agoge_span_to_bytes(&use->written, element_size), changed)};
}

/* A step that looks at a few elements must not make the first part fetch and hold them all. The
 * windows of parts are chosen once, so they cannot follow a plan that changes. */
static void keep_in_one_band(const AgogeSchedule *schedule, AgogeTask *task)
{
    bool may_narrow = task->is_streamed || (schedule->request.n_parts > 1 && !task->is_late);
    g_autofree AgogeFootprint *footprint =
        may_narrow ? agoge_footprint_new(task->plan, NULL, false) : NULL;

    agoge_task_reset_bands(task, 0, schedule->request.n_parts);
    task->bands->count = task->grid.global[0];
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        AgogeBandReach *reach = &task->bands->reach[i];
        if (!task->variables[i])
            continue;
        if (footprint && param->type) {
            *reach = reach_of(&footprint->arguments[i], param->type->size);
        } else {
            reach->read = (AgogeByteRange){0, agoge_variable_get_size(task->variables[i])};
            reach->written = agoge_param_may_be_written(param) ? reach->read : (AgogeByteRange){0};
        }
    }
}

bool agoge_cutting_refuse(const AgogeCutting *cutting, const AgogePlace *place, GError **error,
                          const char *format, ...)
{
    const AgogeKernel *kernel = cutting->task->kernel;
    va_list args;

    va_start(args, format);
    g_autofree char *reason = agoge_format_va(format, args);
    va_end(args);
    place = place && place->file ? place : &kernel->place;
    if (cutting->task->is_streamed)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                             "%s, and kernel '%s' cannot be split into bands: %s; use less data, "
                             "or declare how to split it in a project",
                             cutting->schedule->excess, kernel->name, reason);
    return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                         "kernel '%s' cannot be split over several devices: %s; run it on one, or "
                         "declare how to split it in a project",
                         kernel->name, reason);
}

bool agoge_cutting_measure(const AgogeCutting *cutting, AgogeTaskBand *band, GError **error)
{
    const AgogeTask *task = cutting->task;
    g_autofree AgogeFootprint *footprint =
        agoge_footprint_new(task->plan, &(AgogeBand){task->axis, band->first, band->count}, true);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeType *type = task->kernel->params[i]->type;
        if (!task->variables[i] || !type)
            continue;
        band->reach[i] = reach_of(&footprint->arguments[i], type->size);
        if (cutting->periods && cutting->periods[i])
            agoge_cutting_fold(cutting, band, i);
        if (cutting->declared[i].is_rows &&
            !agoge_task_reach_rows(task, band, i, &cutting->declared[i], error))
            return false;
    }
    return true;
}

typedef enum {
    APART,
    BOTH_WRITE,
    OTHER_READS,
} Clash;

/* What other bands do through the parameter `other` to what one writes through `index`. */
static Clash find_clash(const AgogeTask *task, size_t index, size_t other)
{
    for (unsigned band = 0; band < task->n_bands; band++) {
        AgogeByteRange ours = task->bands[band].reach[index].written;
        for (unsigned i = 0; agoge_range_get_size(ours) && i < task->n_bands; i++) {
            const AgogeBandReach *theirs = &task->bands[i].reach[other];
            if (i != band && agoge_range_get_size(agoge_range_intersect(ours, theirs->written)))
                return BOTH_WRITE;
            if (i != band && agoge_range_get_size(agoge_range_intersect(ours, theirs->read)))
                return OTHER_READS;
        }
    }
    return APART;
}

bool agoge_task_keeps_bands_apart(const AgogeTask *task, size_t index)
{
    return find_clash(task, index, index) == APART;
}

bool agoge_cutting_check_independent(AgogeCutting *cutting, size_t index, GError **error)
{
    const AgogeTask *task = cutting->task;
    const AgogeArgumentFootprint *use = &cutting->whole->arguments[index];
    const AgogeSpan *written = use->written.end ? &use->written : &use->accumulated;
    AgogeVariable *variable = task->variables[index];

    for (size_t other = 0; other < task->kernel->n_params; other++) {
        if (!task->variables[other] || task->variables[other]->owner != variable->owner)
            continue;
        if (other != index && task->combinations[index].how)
            return agoge_cutting_refuse(cutting, &written->place, error, "it gets '%s' twice",
                                        variable->name);

        Clash clash = find_clash(task, index, other);
        if (clash == APART)
            continue;
        cutting->obstacle = cutting->obstacle ?: variable;
        return agoge_cutting_refuse(
            cutting, &written->place, error,
            clash == OTHER_READS  ? "one band may read a part of '%s' that another writes"
            : written->is_unknown ? "where it writes '%s' is not known before it runs"
                                  : "different bands may write the same part of '%s'",
            variable->name);
    }
    return true;
}

/* The slowest axis goes first, since its bands lie together in memory. The reason against it is the
 * one to report. */
static bool try_axes(AgogeCutting *cutting, GError **refusal)
{
    AgogeTask *task = cutting->task;
    const AgogeGrid *grid = &task->grid;

    /* Declared rows belong to the last axis, and say nothing about a cut along another. */
    unsigned lowest = 0;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (cutting->declared[i].is_rows)
            lowest = grid->rank - 1;
    }
    for (unsigned axis = grid->rank; axis-- > lowest;) {
        if (grid->global[axis] > MAX(grid->local[axis], 1) &&
            (task->is_streamed ? agoge_cutting_stream_along : agoge_cutting_share_along)(
                cutting, axis, *refusal ? NULL : refusal))
            return true;
    }
    keep_in_one_band(cutting->schedule, task);
    return false;
}

static bool cut_any_axis(AgogeCutting *cutting, GError **error)
{
    AgogeTask *task = cutting->task;
    g_autoptr(GError) refusal = NULL;

    if (try_axes(cutting, &refusal))
        return true;

    /* Beside other steps' data, those of this one may fit all at once. */
    if (task->is_streamed && agoge_cutting_check_room(cutting, refusal ? NULL : &refusal))
        return true;

    /* Folds cost checks and many short reads, so they come last. */
    if (task->is_streamed && cutting->obstacle &&
        !agoge_schedule_can_take_in(cutting->schedule, cutting->obstacle)) {
        cutting->periods = g_new0(size_t, task->kernel->n_params + 1);
        if (try_axes(cutting, &refusal))
            return true;
    }
    return !refusal || agoge_fail_as(error, refusal);
}

static bool cut(AgogeCutting *cutting, GError **error)
{
    AgogeSchedule *schedule = cutting->schedule;
    AgogeTask *task = cutting->task;
    bool is_shared = schedule->request.n_parts > 1;
    bool awaits_run = task->is_late && !schedule->is_started;
    bool needs_cut =
        task->is_streamed ? !awaits_run && !task->is_empty : is_shared && !task->is_late;

    if (is_shared && task->is_late && task->step->may_split)
        agoge_diagnostics_add(
            schedule->notes, AGOGE_SEVERITY_NOTE, NULL,
            "kernel '%s' runs on one device, since its settings depend on the run",
            task->kernel->name);
    if (!needs_cut || !task->step->may_split) {
        keep_in_one_band(schedule, task);
        return !needs_cut || !task->is_streamed || agoge_cutting_check_room(cutting, error);
    }

    /* Bands must agree on the size of a group, so the driver cannot be left to choose it. */
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(task->plan, NULL, false);
    if (!agoge_task_plan_for_cutting(schedule, task, footprint->knows_groups, error))
        return false;
    cutting->whole = agoge_footprint_new(task->plan, NULL, true);
    return cut_any_axis(cutting, error);
}

static void cutting_clear(AgogeCutting *cutting)
{
    g_free(cutting->declared);
    g_free(cutting->whole);
    g_free(cutting->periods);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeCutting, cutting_clear)

/* Reads the declarations also on one device, so that a slip does not wait for a second. */
static bool cut_task(AgogeCutting *cutting, GError **error)
{
    AgogeTask *task = cutting->task;

    agoge_task_clear_bands(task);
    task->is_streamed = false;
    if (task->is_empty && !task->is_late) {
        agoge_task_reset_bands(task, 0, cutting->schedule->request.n_parts);
        return true;
    }
    cutting->declared = g_new0(AgogeDeclaration, task->kernel->n_params + 1);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] &&
            !agoge_task_read_declaration(cutting->schedule, task, i, &cutting->declared[i], error))
            return false;
        task->is_streamed |= task->variables[i] && task->variables[i]->is_streamed;
    }
    return cut(cutting, error);
}

bool agoge_task_cut(AgogeSchedule *schedule, AgogeTask *task, GError **error)
{
    g_auto(AgogeCutting) cutting = {schedule, task};

    return cut_task(&cutting, error);
}

/* A variable that has been taken in leaves less room for the bands of all tasks, so it all starts
 * again. A task that is refused has one band, which is enough for a plan that is only shown. */
bool agoge_schedule_cut(AgogeSchedule *schedule, GError **error)
{
    bool is_refused = false;

    for (unsigned next = 0; next < schedule->n_tasks;) {
        g_auto(AgogeCutting) cutting = {schedule, &schedule->tasks[next++]};
        g_autoptr(GError) refusal = NULL;

        if (!cutting.task->kernel || cut_task(&cutting, &refusal))
            continue;
        if (cutting.obstacle && agoge_schedule_take_in(schedule, cutting.obstacle)) {
            next = 0;
            continue;
        }
        if (schedule->request.will_launch || cutting.task->n_bands == 0)
            return agoge_fail_as(error, refusal);

        AgogeDiagnostic warning = agoge_error_to_diagnostic(refusal);
        warning.severity = AGOGE_SEVERITY_WARNING;
        agoge_diagnostics_add_copy(schedule->notes, &warning);
        is_refused = true;
    }
    if (schedule->excess && !is_refused)
        agoge_diagnostics_add(schedule->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%s, so the data go through it in bands", schedule->excess);
    return true;
}
