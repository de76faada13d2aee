/* Cuts a step's grid into one band for each part, and finds what each band touches. */
#include <math.h>

#include "lib/engine/declaration.h"
#include "lib/plan/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/signature.h"
#include "model/text.h"

/* With no local size given, a driver does best with bands that have many divisors. */
#define ROUNDEST_BAND 256
#define FEWEST_UNITS_A_PART 32

void agoge_task_clear_bands(const AgogeEngine *engine, AgogeTask *task)
{
    for (unsigned part = 0; task->bands && part < engine->team->n_parts; part++) {
        agoge_launch_free(task->bands[part].launch);
        g_free(task->bands[part].reach);
    }
    for (size_t i = 0; task->combinations && i < task->kernel->n_params; i++)
        g_free(task->combinations[i].before);
    g_clear_pointer(&task->bands, g_free);
    g_clear_pointer(&task->combinations, g_free);
}

static void reset_bands(const AgogeEngine *engine, AgogeTask *task, unsigned axis)
{
    agoge_task_clear_bands(engine, task);
    task->axis = axis;
    task->bands = g_new0(AgogePortion, engine->team->n_parts);
    task->combinations = g_new0(AgogeCombination, task->kernel->n_params + 1);
    g_assert(engine->team->n_parts > 0);
    for (unsigned part = 0; part < engine->team->n_parts; part++)
        task->bands[part].reach = g_new0(AgogeReach, task->kernel->n_params + 1);
}

static AgogeByteRange range_of(const AgogeSpan *span, size_t element_size)
{
    return (AgogeByteRange){span->first * element_size, span->end * element_size};
}

/* A step that looks at a few elements must not make the first part fetch and hold them all. The
 * windows are chosen once, so they cannot follow a plan that changes. */
static void keep_on_first_part(const AgogeEngine *engine, AgogeTask *task)
{
    bool may_narrow = engine->team->n_parts > 1 && !task->is_late;
    g_autofree AgogeFootprint *footprint =
        may_narrow ? agoge_footprint_new(task->plan, NULL, false) : NULL;

    reset_bands(engine, task, 0);
    task->is_cut = false;
    task->bands->count = agoge_plan_get_grid(task->plan)->global[0];
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        AgogeReach *reach = &task->bands->reach[i];
        if (!task->variables[i])
            continue;
        if (footprint && param->type) {
            const AgogeArgumentFootprint *use = &footprint->arguments[i];
            reach->read = range_of(&use->read, param->type->size);
            reach->written = agoge_range_join(range_of(&use->written, param->type->size),
                                              range_of(&use->accumulated, param->type->size));
        } else {
            reach->read = (AgogeByteRange){0, agoge_variable_get_size(task->variables[i])};
            reach->written = agoge_param_may_be_written(param) ? reach->read : (AgogeByteRange){0};
        }
    }
}

/* Returns how many parts have work. */
static unsigned share_out(const AgogeTeam *team, AgogeTask *task)
{
    const AgogeGrid *grid = agoge_plan_get_grid(task->plan);
    size_t size = grid->global[task->axis];
    size_t unit = grid->local[0] ? grid->local[task->axis] : ROUNDEST_BAND;
    double total = 0;
    double so_far = 0;
    unsigned n_busy = 0;

    while (!grid->local[0] && unit > 1 && size / unit < FEWEST_UNITS_A_PART * team->n_parts)
        unit /= 2;
    for (unsigned part = 0; part < team->n_parts; part++)
        total += team->parts[part].speed;
    for (size_t part = 0, first = 0; part < team->n_parts; part++) {
        so_far += team->parts[part].speed;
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

/* The integer that the atomics on a buffer work on, which a cast can make another than its own. */
static bool find_atomic_operand(const AgogeKernel *kernel, const AgogeParam *param,
                                AgogeScalar *operand)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    unsigned sizes = 0;

    for (size_t i = 0; i < body->n_touches; i++) {
        const AgogeTouch *touch = &body->touches[i];
        if (touch->memory == param->index && touch->use & AGOGE_USE_ACCUMULATED)
            sizes |= touch->size;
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

static AgogeReach reach_of(const AgogeArgumentFootprint *use, size_t element_size)
{
    AgogeByteRange changed = range_of(&use->accumulated, element_size);

    return (AgogeReach){agoge_range_join(range_of(&use->read, element_size), changed),
                        agoge_range_join(range_of(&use->written, element_size), changed)};
}

static bool are_apart(const AgogeEngine *engine, const AgogeTask *task, size_t index)
{
    unsigned n_parts = engine->team->n_parts;

    for (unsigned pair = 0; pair < n_parts * n_parts; pair++) {
        AgogeByteRange ours = task->bands[pair / n_parts].reach[index].written;
        const AgogeReach *theirs = &task->bands[pair % n_parts].reach[index];
        if (pair / n_parts != pair % n_parts &&
            (agoge_range_get_size(agoge_range_intersect(ours, theirs->written)) ||
             agoge_range_get_size(agoge_range_intersect(ours, theirs->read))))
            return false;
    }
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
    if (agoge_combine_for_atomic(use->atomic) &&
        find_atomic_operand(task->kernel, param, &operand)) {
        combination->scalar = operand;
        combination->lacks_sign = true;
        combination->range.end -= combination->range.end % agoge_scalar_get_size(operand);
    }
}

static bool record_image(const AgogeEngine *engine, AgogeTask *task, size_t index,
                         const AgogeArgumentFootprint *use, GError **error)
{
    const AgogeParam *param = task->kernel->params[index];
    bool is_written = agoge_param_may_be_written(param);

    if (is_written && param->use & AGOGE_USE_READ)
        return refuse(task, &param->place, error, "it reads and writes the image '%s'",
                      param->name);
    if (is_written)
        combine_as_declared(task, index, use, AGOGE_COMBINE_MERGE);
    for (unsigned part = 0; !is_written && part < engine->team->n_parts; part++) {
        if (task->bands[part].count > 0)
            task->bands[part].reach[index].read.end =
                agoge_variable_get_size(task->variables[index]);
    }
    return true;
}

/* Each band has the analysis' reach by now, and `use` is that of the whole grid. A declared way of
 * combining counts only where the analysis finds none. */
static bool record_buffer(AgogeEngine *engine, AgogeTask *task, size_t index,
                          const AgogeArgumentFootprint *use, GError **error)
{
    AgogePortion *end = task->bands + engine->team->n_parts;
    bool has_atomics = use->accumulated.end > use->accumulated.first;
    AgogeDeclaration declared;

    if (!agoge_task_read_declaration(engine, task, index, &declared, error))
        return false;
    for (AgogePortion *band = task->bands; declared.is_rows && band < end; band++) {
        if (band->count > 0 && !agoge_task_reach_rows(engine, task, band, index, &declared, error))
            return false;
    }
    if (declared.is_rows || (!has_atomics && !declared.how) || are_apart(engine, task, index))
        return true;

    for (AgogePortion *band = task->bands; band < end; band++)
        band->reach[index] = (AgogeReach){0};
    if (!declared.how)
        return combine_atomics(task, index, use, error);
    if (has_atomics && combine_atomics(task, index, use, NULL))
        return true;
    /* Plain stores replace what was there, which no sum or maximum would. */
    if (task->kernel->params[index]->use == AGOGE_USE_WRITTEN)
        declared.how = AGOGE_COMBINE_MERGE;
    combine_as_declared(task, index, use, declared.how);
    return agoge_task_check_combining(engine, task, index, use, declared.how, error);
}

/* What one band writes, no other may read or write, through any parameter. */
static bool check_independent(const AgogeEngine *engine, const AgogeTask *task, size_t index,
                              const AgogeSpan *written, GError **error)
{
    const char *name = task->variables[index]->name;
    unsigned n_parts = engine->team->n_parts;

    for (size_t other = 0; other < task->kernel->n_params; other++) {
        if (task->variables[other] != task->variables[index])
            continue;
        if (other != index && task->combinations[index].how)
            return refuse(task, &written->place, error, "it gets '%s' twice", name);
        for (unsigned pair = 0; pair < n_parts * n_parts; pair++) {
            AgogeByteRange ours = task->bands[pair / n_parts].reach[index].written;
            const AgogeReach *theirs = &task->bands[pair % n_parts].reach[other];
            if (pair / n_parts == pair % n_parts)
                continue;
            if (agoge_range_get_size(agoge_range_intersect(ours, theirs->written)))
                return refuse(task, &written->place, error,
                              written->is_unknown
                                  ? "where it writes '%s' is not known before it runs"
                                  : "different bands may write the same part of '%s'",
                              name);
            if (agoge_range_get_size(agoge_range_intersect(ours, theirs->read)))
                return refuse(task, &written->place, error,
                              "one band may read a part of '%s' that another writes", name);
        }
    }
    return true;
}

static bool cut_along(AgogeEngine *engine, AgogeTask *task, unsigned axis,
                      const AgogeFootprint *whole, GError **error)
{
    reset_bands(engine, task, axis);
    task->is_cut = share_out(engine->team, task) > 1;

    for (unsigned part = 0; part < engine->team->n_parts; part++) {
        AgogePortion *band = &task->bands[part];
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
        if (task->variables[i] &&
            !(task->kernel->params[i]->type ? record_buffer(engine, task, i, use, error)
                                            : record_image(engine, task, i, use, error)))
            return false;
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] &&
            !check_independent(engine, task, i, &whole->arguments[i].written, error))
            return false;
    }
    return true;
}

/* Bands must agree on the size of a group, so the driver cannot be left to choose it. */
static bool replan(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    g_autofree AgogeFootprint *first = agoge_footprint_new(task->plan, NULL, false);
    AgogePlan *plan = agoge_task_plan_for_cutting(engine, task, first->knows_groups, error);
    if (!plan)
        return false;
    agoge_plan_unref(task->plan);
    task->plan = plan;
    return true;
}

static bool declares_rows(AgogeEngine *engine, const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeDeclaration declared;
        if (task->variables[i] && agoge_task_read_declaration(engine, task, i, &declared, NULL) &&
            declared.is_rows)
            return true;
    }
    return false;
}

/* The slowest axis goes first, since its bands lie together in memory. The reason against it is the
 * one to report. */
static bool cut_any_axis(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    const AgogeGrid *grid = agoge_plan_get_grid(task->plan);
    g_autofree AgogeFootprint *whole = agoge_footprint_new(task->plan, NULL, true);
    g_autoptr(GError) refusal = NULL;

    /* Declared rows belong to the last axis, and say nothing about a cut along another. */
    unsigned lowest = declares_rows(engine, task) ? grid->rank - 1 : 0;
    for (unsigned axis = grid->rank; axis-- > lowest;) {
        if (grid->global[axis] > MAX(grid->local[axis], 1) &&
            cut_along(engine, task, axis, whole, refusal ? NULL : &refusal))
            return true;
    }
    keep_on_first_part(engine, task);
    if (!refusal)
        return true;
    if (!engine->will_launch) {
        agoge_diagnostics_add(engine->job->result->diagnostics, AGOGE_SEVERITY_WARNING,
                              agoge_error_get_place(refusal), "%s", refusal->message);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

bool agoge_task_cut(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    bool is_alone = engine->team->n_parts == 1;

    if (task->is_empty && !task->is_late) {
        reset_bands(engine, task, 0);
        return true;
    }
    /* So that a slip does not wait for a second device. */
    for (size_t i = 0; !engine->is_started && i < task->kernel->n_params; i++) {
        AgogeDeclaration declared;
        if (task->variables[i] && !agoge_task_read_declaration(engine, task, i, &declared, error))
            return false;
    }
    if (!is_alone && task->is_late && task->step->may_split)
        agoge_diagnostics_add(
            engine->job->result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
            "kernel '%s' runs on one device, since its settings depend on the run",
            task->kernel->name);
    if (is_alone || task->is_late || !task->step->may_split) {
        keep_on_first_part(engine, task);
        return true;
    }
    return replan(engine, task, error) && cut_any_axis(engine, task, error);
}
