/* Whether two work-items write one place. */
#include "infer/verify.h"

/* Takes the work-item of `box` that makes `access` at the lowest offset, and adds a misfit if a
 * second work-item certainly makes `other` there too. */
static bool finds_race(AgogeReading *reading, const AgogeBodyAccess *access,
                       const AgogeBodyAccess *other, const AgogeBox *box)
{
    AgogeScene *scene = reading->scene;
    AgogeWitness one =
        agoge_goal_find_witness(scene, &(AgogeGoal){access, .box = box}, -1, AGOGE_VAST << 16);
    if (!one.is_found)
        return false;
    AgogeGoal same_place = {other, .sought = &one.values.low, .skipped = &one.item};
    AgogeWitness another = agoge_goal_find_witness(scene, &same_place, 1, -1);
    if (!another.is_found)
        return false;
    g_autofree char *first = agoge_scene_name_work_item(scene, &one.item, reading->facts->rank);
    g_autofree char *second =
        agoge_scene_name_work_item(scene, &another.item, reading->facts->rank);
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                     "work-items %s and %s both write %s[%" G_GINT64_FORMAT "] at %s", first,
                     second, memory->name, (int64_t)(one.values.low / memory->element_size),
                     agoge_name_line(reading, access));
    return true;
}

/* Whether a choice of ours affects the access. A grid that only covers the guards does not. */
static bool has_our_say(const AgogeReading *reading, AgogeInputs inputs)
{
    for_each_slot (slot, agoge_find_ours(reading, inputs))
        if (reading->grounds[slot].ground != AGOGE_GROUND_GUARD)
            return true;
    return false;
}

static bool is_plain_store(const AgogeReading *reading, const AgogeBodyAccess *access)
{
    AgogeInputs place = reading->scene->inputs[access->offset];
    return access->use == AGOGE_USE_WRITTEN && agoge_reading_is_output(reading, access) &&
           !agoge_reading_get_memory(reading, access)->is_image && !place.has_data &&
           !place.has_unknown;
}

/* Whether the place is read before this store, as by `+=`. Plain stores of a flag do no harm. */
static bool is_update(const AgogeReading *reading, const AgogeBodyAccess *store)
{
    for_each_access (access, reading->facts)
        if (access->memory == store->memory && access->offset == store->offset &&
            access->use == AGOGE_USE_READ && access < store)
            return true;
    return false;
}

/* Whether the kernel tests an id of this dimension for equality, as in `if (y == 0)`. */
static bool singles_out(const AgogeScene *scene, unsigned d)
{
    for_each_node (node, scene->body) {
        AgogeInputs inputs = scene->inputs[node - scene->body->nodes];
        if (node->op == AGOGE_OP_EQUAL && agoge_inputs_get_dimensions(inputs) >> d & 1)
            return true;
    }
    return false;
}

/* Whether several work-items write one place because its index ignores their dimension, as `out[x]`
 * does in a 2-D grid. */
static bool piles_up(AgogeReading *reading, const AgogeBodyAccess *access, unsigned d)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[access->offset], guard = scene->inputs[access->guard];
    if (agoge_scene_get(scene, d) == 1 || reading->grounds[d].ground == AGOGE_GROUND_GROUP)
        return false;
    if (place.groups && !(agoge_inputs_get_dimensions(guard) >> d & 1))
        return true;
    if (guard.has_data || guard.has_unknown)
        return false;
    if (scene->body->outline.barrier.line)
        return guard.items & ~guard.groups & 1U << d &&
               agoge_scene_get(scene, d) > agoge_reading_get_local(reading, d);
    AgogeInterval ids =
        agoge_goal_get_range(scene, &(AgogeGoal){access, .measures_id = true, .dimension = d});
    return ids.high > ids.low && is_update(reading, access) && !singles_out(scene, d);
}

/* Rows that overlap show at their ends, so the first work-item and the last in each dimension are
 * held against all others. */
void agoge_check_race(AgogeReading *reading, const AgogeBodyAccess *access)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[access->offset];
    bool is_ours = has_our_say(reading, agoge_scene_get_access_inputs(scene, access));
    if (!is_plain_store(reading, access) || !agoge_choice_is_open(&reading->draft.grid) ||
        (place.groups && (!is_ours || finds_race(reading, access, access, NULL))))
        return;
    unsigned unheeded = ~agoge_inputs_get_dimensions(place);
    for_each_slot (d, unheeded & reading->chosen & AGOGE_GLOBAL_SLOTS)
        if (piles_up(reading, access, d)) {
            const char *name = agoge_reading_get_memory(reading, access)->name;
            agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                             "several work-items along %c write the same elements of '%s' at %s",
                             (char)('x' + d), name, agoge_name_line(reading, access));
            return;
        }
    for_each_slot (d, place.groups) {
        AgogeGoal goal = {access, .measures_id = true, .dimension = d};
        AgogeWide last = agoge_goal_estimate_highest(scene, &goal, 0) - scene->offset[d];
        int64_t local = agoge_reading_get_local(reading, d);
        AgogeBox box = agoge_box_whole(scene, AGOGE_NO_LOOP);
        box.sides[AGOGE_BOX_GROUP + d].low = MAX(last, 0) / local;
        box.sides[AGOGE_BOX_ITEM + d].low = MAX(last, 0) % local;
        if (finds_race(reading, access, access, &box))
            return;
        /* Swapping `a[i]` with `a[n - 1 - i]` is a race unless the grid covers only half. */
        for_each_access (other, reading->facts)
            if (other > access && other->memory == access->memory &&
                other->guard == access->guard && !scene->body->outline.barrier.line &&
                is_plain_store(reading, other) && is_update(reading, access) &&
                is_update(reading, other) && finds_race(reading, access, other, &box))
                return;
    }
}
