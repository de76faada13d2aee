/* Whether two work-items write one place. */
#include "lib/infer/verify.h"

/* Whether somebody else certainly makes `other` where the lowest offset of `box` is written. */
static bool finds_race(AgogeReading *reading, const AgogeTouch *touch, const AgogeTouch *other,
                       const AgogeBox *box)
{
    AgogeScene *scene = reading->scene;
    AgogeBox items[2];
    AgogeInterval place, distance;
    if (!agoge_goal_find_witness(scene, &(AgogeGoal){touch, .box = box}, -1, AGOGE_VAST << 16,
                                 &items[0], &place) ||
        !agoge_goal_find_witness(scene, &(AgogeGoal){other, .sought = &place.low, .skipped = items},
                                 1, -1, &items[1], &distance))
        return false;
    g_autofree char *first = agoge_scene_name_work_item(scene, &items[0], reading->facts->rank);
    g_autofree char *second = agoge_scene_name_work_item(scene, &items[1], reading->facts->rank);
    const AgogeMemory *memory = agoge_reading_get_memory(reading, touch);
    agoge_add_misfit(reading, AGOGE_MISFIT_RACE, touch,
                     "work-items %s and %s both write %s[%" G_GINT64_FORMAT "] at %s", first,
                     second, memory->name, (int64_t)(place.low / memory->element_size),
                     agoge_reading_name_line(reading, touch->spot));
    return true;
}

/* A grid that only covers the guards adds nothing to what the kernel does with the user's sizes. */
static bool has_our_say(const AgogeReading *reading, AgogeInputs inputs)
{
    for_each_slot (slot, agoge_find_ours(reading, inputs))
        if (reading->grounds[slot].ground != AGOGE_GROUND_GUARD)
            return true;
    return false;
}

static bool is_plain_store(const AgogeReading *reading, const AgogeTouch *touch)
{
    AgogeInputs place = reading->scene->inputs[touch->offset];
    return touch->use == AGOGE_USE_WRITTEN && agoge_reading_is_output(reading, touch) &&
           !agoge_reading_get_memory(reading, touch)->is_image && !place.has_data &&
           !place.has_unknown;
}

/* Work-items that only store the same value, such as a flag, do no harm. */
static bool is_update(const AgogeReading *reading, const AgogeTouch *store)
{
    for_each_touch (reading, touch)
        if (touch->memory == store->memory && touch->offset == store->offset &&
            touch->use == AGOGE_USE_READ && touch < store)
            return true;
    return false;
}

static bool singles_out(const AgogeScene *scene, unsigned d)
{
    for_each_node (node, scene->body) {
        AgogeInputs inputs = scene->inputs[node - scene->body->nodes];
        if (node->op == AGOGE_OP_EQUAL && agoge_inputs_get_dimensions(inputs) >> d & 1)
            return true;
    }
    return false;
}

/* Whether several work-items along a dimension that the place ignores get there with a result. */
static bool piles_up(AgogeReading *reading, const AgogeTouch *touch, unsigned d)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[touch->offset], guard = scene->inputs[touch->guard];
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
        agoge_goal_get_range(scene, &(AgogeGoal){touch, .measures_id = true, .dimension = d});
    return ids.high > ids.low && is_update(reading, touch) && !singles_out(scene, d);
}

/* Rows that overlap show at their ends, so the first work-item and the last in each dimension are
 * held against all others. */
void agoge_check_race(AgogeReading *reading, const AgogeTouch *touch)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[touch->offset];
    bool is_ours = has_our_say(reading, agoge_scene_get_touch_inputs(scene, touch));
    if (!is_plain_store(reading, touch) || !agoge_choice_is_open(&reading->draft.grid) ||
        (place.groups && (!is_ours || finds_race(reading, touch, touch, NULL))))
        return;
    unsigned unheeded = ~agoge_inputs_get_dimensions(place);
    for_each_slot (d, unheeded & reading->chosen & AGOGE_GLOBAL_SLOTS)
        if (piles_up(reading, touch, d)) {
            const char *name = agoge_reading_get_memory(reading, touch)->name;
            agoge_add_misfit(reading, AGOGE_MISFIT_RACE, touch,
                             "several work-items along %c write the same elements of '%s' at %s",
                             (char)('x' + d), name, agoge_reading_name_line(reading, touch->spot));
            return;
        }
    for_each_slot (d, place.groups) {
        AgogeGoal goal = {touch, .measures_id = true, .dimension = d};
        AgogeWide last = agoge_goal_estimate_highest(scene, &goal, 0) - scene->offset[d];
        int64_t local = agoge_reading_get_local(reading, d);
        AgogeBox box = agoge_box_whole(scene, AGOGE_NO_LOOP);
        box.sides[AGOGE_BOX_GROUP + d].low = (int64_t)(MAX(last, 0) / local);
        box.sides[AGOGE_BOX_ITEM + d].low = (int64_t)(MAX(last, 0) % local);
        if (finds_race(reading, touch, touch, &box))
            return;
        /* A swap needs a grid over half of the array. */
        for_each_touch (reading, other)
            if (other > touch && other->memory == touch->memory && other->guard == touch->guard &&
                !scene->body->outline.barrier.line && is_plain_store(reading, other) &&
                is_update(reading, touch) && is_update(reading, other) &&
                finds_race(reading, touch, other, &box))
                return;
    }
}
