/* Cuts a step's grid into one band for each part, and finds what each band touches. */
#include <math.h>

#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "plan/private.h"

/* With no local size given, a driver does best with bands that have many divisors. */
#define ROUNDEST_BAND 256
#define FEWEST_UNITS_A_PART 32

void agoge_task_clear_bands(const AgogeSchedule *schedule, AgogeTask *task)
{
    for (unsigned part = 0; task->bands && part < schedule->request.n_parts; part++)
        g_free(task->bands[part].reach);
    g_clear_pointer(&task->bands, g_free);
    g_clear_pointer(&task->combinations, g_free);
}

static void reset_bands(const AgogeSchedule *schedule, AgogeTask *task, unsigned axis)
{
    agoge_task_clear_bands(schedule, task);
    task->axis = axis;
    task->bands = g_new0(AgogeTaskBand, schedule->request.n_parts);
    task->combinations = g_new0(AgogeCombination, task->kernel->n_params + 1);
    g_assert(schedule->request.n_parts > 0);
    for (unsigned part = 0; part < schedule->request.n_parts; part++)
        task->bands[part].reach = g_new0(AgogeBandReach, task->kernel->n_params + 1);
}

static AgogeByteRange range_of(const AgogeSpan *span, size_t element_size)
{
    return (AgogeByteRange){span->first * element_size, span->end * element_size};
}

static AgogeBandReach reach_of(const AgogeArgumentFootprint *use, size_t element_size)
{
    AgogeByteRange changed = range_of(&use->accumulated, element_size);

    return (AgogeBandReach){agoge_range_join(range_of(&use->read, element_size), changed),
                            agoge_range_join(range_of(&use->written, element_size), changed)};
}

/* A step that looks at a few elements must not make the first part fetch and hold them all. The
 * windows are chosen once, so they cannot follow a plan that changes. */
static void keep_on_first_part(const AgogeSchedule *schedule, AgogeTask *task)
{
    bool may_narrow = schedule->request.n_parts > 1 && !task->is_late;
    g_autofree AgogeFootprint *footprint =
        may_narrow ? agoge_footprint_new(task->plan, NULL, false) : NULL;

    reset_bands(schedule, task, 0);
    task->is_cut = false;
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

static G_GNUC_PRINTF(4, 5) bool refuse(const AgogeTask *task, const AgogePlace *place,
                                       GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *reason = agoge_format_va(format, args);
    va_end(args);
    return agoge_fail_at(error, AGOGE_ERROR_INPUT, place->file ? place : &task->kernel->place,
                         "kernel '%s' cannot be split over several devices: %s; run it on one, or "
                         "declare how to split it in a project",
                         task->kernel->name, reason);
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

static bool combine_atomics(AgogeTask *task, size_t index, const AgogeArgumentFootprint *use,
                            GError **error)
{
    const AgogeParam *param = task->kernel->params[index];
    AgogeCombination found = {agoge_combine_for_atomic(use->atomic), .lacks_sign = true};
    const AgogePlace *place = &use->accumulated.place;

    if (use->uses_result || !found.how)
        return refuse(task, place, error, "its atomics on '%s' depend on their order", param->name);
    if (!find_atomic_operand(task->kernel, param, &found.scalar))
        return refuse(task, place, error, "its atomics on '%s' are not on plain integers",
                      param->name);
    if (param->use & (AGOGE_USE_READ | AGOGE_USE_WRITTEN))
        return refuse(task, place, error, "it uses '%s' both with and without atomics",
                      param->name);

    size_t step = agoge_scalar_get_size(found.scalar);
    size_t size = agoge_variable_get_size(task->variables[index]);
    AgogeByteRange range = range_of(&use->accumulated, param->type->size);
    found.range =
        (AgogeByteRange){range.start / step * step, MIN(range.end + step - 1, size) / step * step};
    task->combinations[index] = found;
    return true;
}

typedef enum {
    APART,
    BOTH_WRITE,
    OTHER_READS,
} Clash;

/* What other bands do through the parameter `other` to what one writes through `index`. */
static Clash find_clash(const AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                        size_t other)
{
    unsigned n_parts = schedule->request.n_parts;

    for (unsigned pair = 0; pair < n_parts * n_parts; pair++) {
        AgogeByteRange ours = task->bands[pair / n_parts].reach[index].written;
        const AgogeBandReach *theirs = &task->bands[pair % n_parts].reach[other];
        if (pair / n_parts == pair % n_parts)
            continue;
        if (agoge_range_get_size(agoge_range_intersect(ours, theirs->written)))
            return BOTH_WRITE;
        if (agoge_range_get_size(agoge_range_intersect(ours, theirs->read)))
            return OTHER_READS;
    }
    return APART;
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
    if (agoge_combine_for_atomic(use->atomic) &&
        find_atomic_operand(task->kernel, param, &operand)) {
        combination->scalar = operand;
        combination->lacks_sign = true;
        combination->range.end -= combination->range.end % agoge_scalar_get_size(operand);
    }
}

static bool record_image(const AgogeSchedule *schedule, AgogeTask *task, size_t index,
                         const AgogeArgumentFootprint *use, GError **error)
{
    const AgogeParam *param = task->kernel->params[index];
    bool is_written = agoge_param_may_be_written(param);

    if (is_written && param->use & AGOGE_USE_READ)
        return refuse(task, &param->place, error, "it reads and writes the image '%s'",
                      param->name);
    if (is_written)
        combine_as_declared(task, index, use, AGOGE_COMBINE_MERGE);
    for (unsigned part = 0; !is_written && part < schedule->request.n_parts; part++) {
        if (task->bands[part].count > 0)
            task->bands[part].reach[index].read.end =
                agoge_variable_get_size(task->variables[index]);
    }
    return true;
}

/* Each band has the analysis' reach by now, and `use` is that of the whole grid. A declared way of
 * combining counts only where the analysis finds none. */
static bool record_buffer(const AgogeSchedule *schedule, AgogeTask *task, size_t index,
                          const AgogeArgumentFootprint *use, AgogeDeclaration declared,
                          GError **error)
{
    AgogeTaskBand *end = task->bands + schedule->request.n_parts;
    bool has_atomics = use->accumulated.end > use->accumulated.first;

    for (AgogeTaskBand *band = task->bands; declared.is_rows && band < end; band++) {
        if (band->count > 0 && !agoge_task_reach_rows(task, band, index, &declared, error))
            return false;
    }
    if (declared.is_rows || (!has_atomics && !declared.how) ||
        find_clash(schedule, task, index, index) == APART)
        return true;

    for (AgogeTaskBand *band = task->bands; band < end; band++)
        band->reach[index] = (AgogeBandReach){0};
    if (!declared.how)
        return combine_atomics(task, index, use, error);
    if (has_atomics && combine_atomics(task, index, use, NULL))
        return true;
    /* Plain stores replace what was there, which no sum or maximum would. */
    if (task->kernel->params[index]->use == AGOGE_USE_WRITTEN)
        declared.how = AGOGE_COMBINE_MERGE;
    combine_as_declared(task, index, use, declared.how);
    return agoge_task_check_combining(task, index, use, declared.how, error);
}

/* What one band writes, no other may read or write, through any parameter. */
static bool check_independent(const AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                              const AgogeSpan *written, GError **error)
{
    const char *name = task->variables[index]->name;

    for (size_t other = 0; other < task->kernel->n_params; other++) {
        if (!task->variables[other] ||
            task->variables[other]->owner != task->variables[index]->owner)
            continue;
        if (other != index && task->combinations[index].how)
            return refuse(task, &written->place, error, "it gets '%s' twice", name);

        Clash clash = find_clash(schedule, task, index, other);
        if (clash == BOTH_WRITE)
            return refuse(task, &written->place, error,
                          written->is_unknown ? "where it writes '%s' is not known before it runs"
                                              : "different bands may write the same part of '%s'",
                          name);
        if (clash == OTHER_READS)
            return refuse(task, &written->place, error,
                          "one band may read a part of '%s' that another writes", name);
    }
    return true;
}

static bool cut_along(const AgogeSchedule *schedule, AgogeTask *task, unsigned axis,
                      const AgogeFootprint *whole, const AgogeDeclaration *declared, GError **error)
{
    reset_bands(schedule, task, axis);
    task->is_cut = share_out(&schedule->request, task) > 1;

    for (unsigned part = 0; part < schedule->request.n_parts; part++) {
        AgogeTaskBand *band = &task->bands[part];
        if (band->count == 0)
            continue;
        g_autofree AgogeFootprint *footprint =
            agoge_footprint_new(task->plan, &(AgogeBand){axis, band->first, band->count}, true);
        for (size_t i = 0; i < task->kernel->n_params; i++) {
            const AgogeType *type = task->kernel->params[i]->type;
            if (task->variables[i] && type)
                band->reach[i] = reach_of(&footprint->arguments[i], type->size);
        }
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgumentFootprint *use = &whole->arguments[i];
        if (task->variables[i] && !(task->kernel->params[i]->type
                                        ? record_buffer(schedule, task, i, use, declared[i], error)
                                        : record_image(schedule, task, i, use, error)))
            return false;
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] &&
            !check_independent(schedule, task, i, &whole->arguments[i].written, error))
            return false;
    }
    return true;
}

/* The slowest axis goes first, since its bands lie together in memory. The reason against it is the
 * one to report. */
static bool cut_any_axis(const AgogeSchedule *schedule, AgogeTask *task,
                         const AgogeDeclaration *declared, GError **error)
{
    const AgogeGrid *grid = &task->grid;
    g_autofree AgogeFootprint *whole = agoge_footprint_new(task->plan, NULL, true);
    g_autoptr(GError) refusal = NULL;

    /* Declared rows belong to the last axis, and say nothing about a cut along another. */
    unsigned lowest = 0;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (declared[i].is_rows)
            lowest = grid->rank - 1;
    }
    for (unsigned axis = grid->rank; axis-- > lowest;) {
        if (grid->global[axis] > MAX(grid->local[axis], 1) &&
            cut_along(schedule, task, axis, whole, declared, refusal ? NULL : &refusal))
            return true;
    }
    keep_on_first_part(schedule, task);
    if (!refusal || schedule->request.will_launch)
        return !refusal || agoge_fail_as(error, refusal);

    AgogeDiagnostic warning = agoge_error_to_diagnostic(refusal);
    warning.severity = AGOGE_SEVERITY_WARNING;
    agoge_diagnostics_add_copy(schedule->notes, &warning);
    return true;
}

bool agoge_task_cut(AgogeSchedule *schedule, AgogeTask *task, GError **error)
{
    bool is_alone = schedule->request.n_parts == 1;

    if (task->is_empty && !task->is_late) {
        reset_bands(schedule, task, 0);
        return true;
    }
    /* Also on one device, so that a slip does not wait for a second. */
    g_autofree AgogeDeclaration *declared = g_new0(AgogeDeclaration, task->kernel->n_params + 1);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] &&
            !agoge_task_read_declaration(schedule, task, i, &declared[i], error))
            return false;
    }
    if (!is_alone && task->is_late && task->step->may_split)
        agoge_diagnostics_add(
            schedule->notes, AGOGE_SEVERITY_NOTE, NULL,
            "kernel '%s' runs on one device, since its settings depend on the run",
            task->kernel->name);
    if (is_alone || task->is_late || !task->step->may_split) {
        keep_on_first_part(schedule, task);
        return true;
    }

    /* Bands must agree on the size of a group, so the driver cannot be left to choose it. */
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(task->plan, NULL, false);
    return agoge_task_plan_for_cutting(schedule, task, footprint->knows_groups, error) &&
           cut_any_axis(schedule, task, declared, error);
}
