/* How far the guards of a kernel let its work-items go. */
#include "infer/reading.h"

bool agoge_guard_tests_id(const AgogeScene *scene, AgogeExpr guard, unsigned dimension)
{
    const AgogeNode *node = &scene->body->nodes[guard];
    AgogeInputs inputs = scene->inputs[guard];
    if (!(agoge_inputs_get_dimensions(inputs) >> dimension & 1))
        return false;
    if (!inputs.trips && !inputs.has_unknown)
        return true;
    return node->op == AGOGE_OP_BOTH && (agoge_guard_tests_id(scene, node->b, dimension) ||
                                         agoge_guard_tests_id(scene, node->a, dimension));
}

/* In a loop over a window, `if (x + dx < w)` lets an x past the end through when dx is negative, so
 * such a guard does not count for an index that ignores the loop. */
int64_t agoge_find_end_of_ids(AgogeScene *scene, const AgogeBodyAccess *access, unsigned dimension)
{
    AgogeInputs guard = scene->inputs[access->guard], place = scene->inputs[access->offset];
    bool stays = access->loop != AGOGE_NO_LOOP && place.groups >> dimension & 1 && !place.trips &&
                 !place.has_unknown;
    if (!(agoge_inputs_get_dimensions(guard) >> dimension & 1) ||
        (stays && !agoge_guard_tests_id(scene, access->guard, dimension)))
        return 0;
    AgogeGoal goal = {access, .measures_id = true, .dimension = dimension};
    AgogeWide last = MAX(agoge_goal_get_highest(scene, &goal), -2);
    /* `id < unknown` ends only where an int does, which is no real end. */
    int64_t endless = agoge_scene_get(scene, dimension) / 16;
    if (guard.has_unknown || guard.has_data)
        endless = MIN(endless, INT32_MAX / 2);
    return last < endless ? (int64_t)last + 1 : 0;
}

AgogeGuard agoge_find_guard(AgogeReading *reading, unsigned slot)
{
    AgogeScene *scene = reading->scene;
    unsigned d = slot % 3;
    AgogeGuard found = {.is_whole = true};
    AgogeExpr last_guard = AGOGE_EXPR_ONE;
    int64_t end = 0;
    bool is_guarded = true;
    AgogeSlotValues saved = agoge_scene_save(scene);
    if (slot >= AGOGE_SLOT_LOCAL)
        agoge_scene_try(scene, d, agoge_reading_get_local(reading, d));
    for_each_access (access, reading->facts) {
        bool is_output = agoge_reading_is_output(reading, access);
        /* The local size must also cover the work-items that only fill local memory. */
        bool counts = is_output || (slot >= AGOGE_SLOT_LOCAL && access->use != AGOGE_USE_READ);
        if (!is_guarded || (!counts && !found.is_whole))
            continue;
        /* Neighbouring reads mostly share a guard, which then needs only one search. */
        if (counts || access->guard != last_guard)
            end = agoge_find_end_of_ids(scene, access, d);
        last_guard = access->guard;
        found.is_whole &= end != 0;
        is_guarded &= end != 0 || !counts;
        if (counts && (end > found.end || !found.access))
            found = (AgogeGuard){access, MAX(end, 1), found.is_whole};
    }
    agoge_scene_restore(scene, &saved);
    return is_guarded ? found : (AgogeGuard){0};
}
