#include "reach/footprint.h"

#include "reach/reach.h"

static void widen(AgogeSpan *span, const AgogeSpan *more)
{
    if (more->first == more->end)
        return;
    if (span->first == span->end) {
        *span = *more;
        return;
    }
    if (more->is_unknown && !span->is_unknown)
        span->place = more->place;
    span->is_unknown |= more->is_unknown;
    span->first = MIN(span->first, more->first);
    span->end = MAX(span->end, more->end);
}

static void record(AgogeArgumentFootprint *argument, const AgogeBodyAccess *access,
                   const AgogeSpan *span)
{
    if (access->use & AGOGE_USE_READ)
        widen(&argument->read, span);
    if (access->use & AGOGE_USE_WRITTEN)
        widen(&argument->written, span);
    if (!(access->use & AGOGE_USE_ACCUMULATED))
        return;
    widen(&argument->accumulated, span);
    bool is_mixed = argument->atomic != AGOGE_ATOMIC_NONE && argument->atomic != access->atomic;
    argument->atomic = is_mixed ? AGOGE_ATOMIC_EXCHANGE : access->atomic;
    argument->uses_result |= access->uses_result;
}

static AgogeSpan measure(AgogeScene *scene, const AgogeGoal *goal, bool trusts_data)
{
    const AgogeBodyAccess *access = goal->access;
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    AgogeInputs inputs = scene->inputs[access->offset];
    int64_t room = memory->is_image ? (int64_t)memory->shape.size[access->axis] : memory->size;
    AgogeInterval valid = {0, room - 1};

    agoge_scene_set_reads_data(scene, false);
    AgogeInterval range = agoge_goal_get_range(scene, goal);
    if (trusts_data && inputs.has_data && !agoge_interval_holds(valid, range)) {
        agoge_scene_set_reads_data(scene, true);
        range = agoge_goal_get_range(scene, goal);
    }
    if (agoge_interval_is_empty(range))
        return (AgogeSpan){0};
    range.high += access->size - 1;
    if (memory->is_image &&
        agoge_body_has_hint(scene->body, AGOGE_HINT_INTERPOLATED, memory->argument->param)) {
        inputs.has_unknown = true;
        range = (AgogeInterval){-1, room};
    }
    AgogeSpan span = {.is_unknown = (inputs.has_unknown || inputs.has_data) &&
                                    !agoge_interval_holds(valid, range),
                      .place = agoge_body_get_place(scene->body, access->spot)};
    /* A sampler turns a coordinate outside into one on the edge. */
    size_t row = memory->is_image ? memory->size / room : 1;
    span.first = (size_t)(CLAMP(range.low, 0, valid.high) / memory->element_size) * row;
    span.end = (size_t)(CLAMP(range.high, 0, valid.high) / memory->element_size + 1) * row;
    return span;
}

static void assume_the_worst(const AgogePlan *plan, AgogeFootprint *footprint)
{
    for (size_t i = 0; i < footprint->n_arguments; i++) {
        const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, i);
        if (!agoge_draft_is_array(argument))
            continue;
        footprint->arguments[i].read = (AgogeSpan){0, agoge_shape_get_length(&argument->shape),
                                                   true, agoge_plan_get_kernel(plan)->place};
        if (argument->param->access != AGOGE_ACCESS_READ_ONLY)
            footprint->arguments[i].written = footprint->arguments[i].read;
    }
}

static bool measure_all(const AgogePlan *plan, const AgogeBand *band, bool trusts_data,
                        AgogeFootprint *footprint)
{
    g_autoptr(AgogeScene) scene = agoge_scene_of_plan(plan, trusts_data, INT32_MAX);
    if (!scene)
        return false;
    AgogeBox box = agoge_box_of_band(scene, band);
    for (size_t i = 0; i < scene->body->n_accesses; i++) {
        const AgogeBodyAccess *access = &scene->body->accesses[i];
        const AgogeSceneMemory *memory = &scene->memories[access->memory];
        if (!memory->argument || !agoge_draft_is_array(memory->argument) || memory->size == 0)
            continue;
        /* An image has an access for each coordinate, and only the last picks whole rows. But one
         * that the analyzer lost track of has a single access, which may go anywhere. */
        if (memory->is_image && access->axis + 1 != memory->shape.rank &&
            !agoge_body_is_escape(scene->body, access))
            continue;
        AgogeSpan span = measure(scene, &(AgogeGoal){access, .box = &box}, trusts_data);
        record(&footprint->arguments[access->memory], access, &span);
    }
    return true;
}

AgogeFootprint *agoge_footprint_new(const AgogePlan *plan, const AgogeBand *band, bool trusts_data)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    AgogeFootprint *footprint =
        g_malloc0(sizeof *footprint + kernel->n_params * sizeof *footprint->arguments);
    bool is_understood = body && !body->outline.gave_up.line;

    footprint->n_arguments = kernel->n_params;
    footprint->has_barrier = !is_understood || body->outline.barrier.line;
    footprint->knows_groups = !is_understood || agoge_body_knows_groups(body);
    footprint->calls = is_understood ? body->outline.calls : (AgogeCalls){7, 7, 7, 7, 7, 7};
    if (band && band->count == 0)
        return footprint;
    if (!measure_all(plan, band, trusts_data, footprint))
        assume_the_worst(plan, footprint);
    return footprint;
}

bool agoge_plan_writes_in_bounds(const AgogePlan *plan, uint64_t iterations)
{
    g_autoptr(AgogeScene) scene =
        iterations <= INT32_MAX ? agoge_scene_of_plan(plan, false, (int64_t)iterations - 1) : NULL;
    if (!scene || scene->body->outline.gave_up.line)
        return false;
    /* The proof only saves time, so it is not worth a long search. */
    scene->work_left /= 100;
    for (size_t i = 0; i < scene->body->n_accesses; i++) {
        const AgogeBodyAccess *access = &scene->body->accesses[i];
        const AgogeSceneMemory *memory = &scene->memories[access->memory];
        if (access->use == AGOGE_USE_READ || !memory->argument ||
            memory->argument->param->kind != AGOGE_KIND_BUFFER)
            continue;
        AgogeInterval range = agoge_goal_get_range(scene, &(AgogeGoal){access});
        if (!agoge_interval_is_empty(range) &&
            (range.low < 0 || range.high + access->size > memory->size))
            return false;
    }
    return true;
}
