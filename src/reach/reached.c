#include "reach/reached.h"

#include "reach/reach.h"

static void widen(AgogeBytes *bytes, AgogeInterval more, int64_t size)
{
    size_t start = (size_t)CLAMP(more.low, 0, size);
    size_t end = (size_t)CLAMP(more.high + 1, 0, size);

    if (start >= end)
        return;
    bytes->start = bytes->start == bytes->end ? start : MIN(bytes->start, start);
    bytes->end = MAX(bytes->end, end);
}

static bool are_known(const AgogeScene *scene, AgogeInputs inputs)
{
    for_each_slot (slot, inputs.slots)
        if (!agoge_interval_is_point(scene->slots[slot].value))
            return false;
    return !inputs.has_unknown && !inputs.has_data;
}

/* An index that counts the rounds of a loop is only as well known as the loop's end. */
static bool knows_loop_ends(const AgogeScene *scene, const AgogeBodyAccess *access)
{
    AgogeInputs ends = {.trips = scene->inputs[access->offset].trips};

    for (size_t loop = scene->body->n_loops; loop-- > 0;) {
        if (ends.trips & 1U << loop % 32)
            ends = agoge_inputs_join(ends, scene->inputs[scene->body->loops[loop].again]);
    }
    return are_known(scene, ends);
}

static void add_access(AgogeScene *scene, const AgogeGoal *goal, AgogeReached *reached)
{
    const AgogeBodyAccess *access = goal->access;
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    int64_t size = memory->is_image ? (int64_t)memory->shape.size[access->axis] : memory->size;
    AgogeInterval offsets = agoge_goal_get_range(scene, goal);
    AgogeInterval bytes = {offsets.low, offsets.high + access->size - 1};
    AgogeInputs inputs = scene->inputs[access->offset];
    bool knows_ends = knows_loop_ends(scene, access);
    bool is_clear = knows_ends && are_known(scene, inputs);

    if (agoge_interval_is_empty(offsets))
        return;
    /* The index of an atomic, such as a histogram's bin, is meant to depend on the data. */
    reached->has_doubt |=
        !knows_ends || (inputs.has_unknown && access->use != AGOGE_USE_ACCUMULATED);
    widen(&reached->possible, bytes, size);
    if (is_clear || bytes.low > 0 || bytes.high < size - 1)
        widen(&reached->bounded, bytes, size);
    if (is_clear)
        widen(&reached->understood, bytes, size);
    for (int direction = -1; direction <= 1; direction += 2) {
        AgogeWide limit = direction > 0 ? offsets.low - 1 : offsets.high + 1;
        AgogeWitness end = agoge_goal_find_witness(scene, goal, direction, limit);
        AgogeWide at = end.values.low;
        if (end.is_found && agoge_interval_is_point(end.values))
            widen(&reached->certain, (AgogeInterval){at, at + access->size - 1}, size);
    }
}

AgogeReached agoge_plan_find_reached(const AgogePlan *plan, const AgogeAccesses *wanted)
{
    g_autoptr(AgogeScene) scene = agoge_scene_of_plan(plan, true, INT32_MAX);
    if (!scene)
        return (AgogeReached){.possible = {0, SIZE_MAX}, .has_doubt = true};
    agoge_scene_set_reads_data(scene, true);

    AgogeBox box = agoge_box_of_band(scene, wanted->band);
    AgogeReached reached = {0};
    for (size_t i = 0; i < scene->body->n_accesses; i++) {
        const AgogeBodyAccess *access = &scene->body->accesses[i];
        if (access->memory == wanted->argument && access->use & wanted->uses &&
            access->axis == wanted->axis)
            add_access(scene, &(AgogeGoal){access, .box = &box}, &reached);
    }
    return reached;
}
