/* Limits, grids and groups, from the axes of the given arrays and from the guards. */
#include "infer/axes.h"

/* Whether some part of a guard tests the id by itself, and not within a loop's counter. */
static bool tests_id(const AgogeScene *scene, AgogeExpr guard, unsigned dimension)
{
    const AgogeNode *node = &scene->body->nodes[guard];
    AgogeInputs inputs = scene->inputs[guard];
    if (!(agoge_inputs_get_dimensions(inputs) >> dimension & 1))
        return false;
    if (!inputs.trips && !inputs.has_unknown)
        return true;
    return node->op == AGOGE_OP_BOTH &&
           (tests_id(scene, node->b, dimension) || tests_id(scene, node->a, dimension));
}

/* In a loop over a window, `if (x + dx < w)` lets an x past the end through when dx is negative, so
 * such a guard does not count for an index that ignores the loop. */
int64_t agoge_find_end_of_ids(AgogeScene *scene, const AgogeBodyAccess *access, unsigned dimension)
{
    AgogeInputs guard = scene->inputs[access->guard], place = scene->inputs[access->offset];
    bool stays = access->loop != AGOGE_NO_LOOP && place.groups >> dimension & 1 && !place.trips &&
                 !place.has_unknown;
    if (!(agoge_inputs_get_dimensions(guard) >> dimension & 1) ||
        (stays && !tests_id(scene, access->guard, dimension)))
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
    AgogeSlotValues saved = scene->slots;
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

static bool solve_axes(AgogeReading *reading, const GArray *axes, AgogeProposals *proposals)
{
    for_each_in (const AgogeArrayAxis, axis, axes)
        agoge_axis_solve(reading, axis, proposals);
    return proposals->count > 0;
}

/* Where a binary search looks first if the slot has this value; empty if it does not look at
 * all. */
static AgogeInterval find_first_probe(AgogeScene *scene, const AgogeBodyAccess *access,
                                      unsigned slot, int64_t value)
{
    agoge_scene_try(scene, slot, value);
    AgogeBox box = agoge_box_whole(scene, access->loop);
    box.sides[AGOGE_BOX_TRIP].high = 0;
    AgogeInterval probe = agoge_scene_assume(scene, &box, access->guard)
                              ? agoge_scene_evaluate(scene, &box, access->offset)
                              : (AgogeInterval){1, 0};
    agoge_scene_reopen(scene, slot);
    return probe;
}

/* A binary search goes where the data send it, but it starts in the middle. If it looks even with
 * a limit of 0, that limit is the last index. */
static bool propose_search(AgogeReading *reading, const GArray *axes, AgogeProposals *proposals)
{
    for_each_in (const AgogeArrayAxis, axis, axes)
        for_each_in (const AgogeWalk, walk, axis->walks) {
            const AgogeBodyAccess *access = walk->access;
            int64_t size = agoge_axis_get_size(axis);
            if (!walk->is_blind || access->loop == AGOGE_NO_LOOP ||
                axis->room != axis->memory->size ||
                !(reading->scene->inputs[access->offset].slots & AGOGE_BIT(proposals->slot)))
                continue;
            AgogeInterval probe = find_first_probe(reading->scene, access, proposals->slot, size);
            if (!agoge_interval_is_point(probe) || ABS(probe.low / axis->step - size / 2) > 1)
                continue;
            probe = find_first_probe(reading->scene, access, proposals->slot, 0);
            agoge_propose(proposals, size - !agoge_interval_is_empty(probe), AGOGE_GROUND_AXIS,
                          access, size);
        }
    return proposals->count > 0;
}

/* `if (x < w)` limits the accesses only if the grid is larger, so a vast grid is tried first. `x ==
 * w - 1`, or a share such as `n / get_global_size(0)`, needs the real one. */
static bool propose_limit(AgogeReading *reading, const GArray *axes, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    uint64_t decided = (AGOGE_BIT(reading->facts->rank) - 1) & ~scene->open;
    AgogeSlotValues saved = scene->slots;
    agoge_scene_try_all(scene, decided, AGOGE_VAST);
    solve_axes(reading, axes, proposals);
    agoge_scene_restore(scene, &saved);
    return proposals->count > 0 || (decided && solve_axes(reading, axes, proposals)) ||
           propose_search(reading, axes, proposals);
}

static bool propose_group(AgogeReading *reading, const GArray *axes, AgogeProposals *proposals)
{
    unsigned d = proposals->slot - AGOGE_SLOT_LOCAL;
    if (agoge_reading_has_one_group(reading, d) && !agoge_scene_is_open(reading->scene, d)) {
        agoge_propose(proposals, agoge_scene_get(reading->scene, d), AGOGE_GROUND_GROUP);
        return true;
    }
    AgogeGuard guard = agoge_find_guard(reading, proposals->slot);
    if (guard.access)
        agoge_propose(proposals, guard.end, AGOGE_GROUND_GUARD, guard.access);
    return guard.access || solve_axes(reading, axes, proposals);
}

/* A guard for the interior, `x > 0 && x < w - 1`, still means a grid of w. */
static int64_t add_border(const AgogeReading *reading, const AgogeGuard *guard, unsigned d)
{
    const AgogeScene *scene = reading->scene;
    AgogeGoal goal = {guard->access, .measures_id = true, .dimension = d};
    AgogeWide border = scene->offset[d] ? 0 : agoge_goal_get_range(reading->scene, &goal).low;
    for_each_slot (slot, scene->inputs[guard->access->guard].slots & ~scene->open)
        if (border < guard->end && agoge_scene_get(scene, slot) == guard->end + border)
            return (int64_t)(guard->end + border);
    return guard->end;
}

/* Whether a guard such as `id - 1 < h` lets more than h ids through. That may be meant, or the
 * author may have relied on a grid that ends at h, so the grid is only a guess. */
static bool is_guard_shifted(AgogeReading *reading, const AgogeGuard *guard, unsigned d)
{
    AgogeScene *scene = reading->scene;
    for_each_node (node, scene->body) {
        unsigned slot = scene->slot_of[node->b];
        if (node->op != AGOGE_OP_LESS || !slot || !(reading->chosen & AGOGE_BIT(slot)) ||
            scene->inputs[node->a].groups != 1U << d)
            continue;
        int64_t beyond = guard->end - agoge_scene_get(scene, slot);
        if (beyond > 0 && agoge_sum_expand(scene, node->a).constant == -beyond &&
            agoge_sum_expand(scene, guard->access->offset).constant == 0)
            return true;
    }
    return false;
}

static bool propose_grid(AgogeReading *reading, const GArray *axes, AgogeProposals *proposals)
{
    unsigned d = proposals->slot;
    if (agoge_reading_has_one_group(reading, d)) {
        agoge_propose(proposals, agoge_reading_get_local(reading, d), AGOGE_GROUND_GROUP);
        return true;
    }
    AgogeGuard guard = agoge_find_guard(reading, d);
    if (!guard.access)
        return solve_axes(reading, axes, proposals);
    int64_t end = guard.is_whole ? add_border(reading, &guard, d) : guard.end;
    AgogeGround ground =
        is_guard_shifted(reading, &guard, d) ? AGOGE_GROUND_GUESS : AGOGE_GROUND_GUARD;
    agoge_propose(proposals, MAX(end - reading->scene->offset[d], 1), ground, guard.access);
    /* If the guard tests a loop's counter and not the id itself, a smaller grid may do too. */
    if (!tests_id(reading->scene, guard.access->guard, d))
        solve_axes(reading, axes, proposals);
    return true;
}

void agoge_propose_from_axes(AgogeReading *reading, AgogeProposals *proposals)
{
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    uint64_t open = reading->scene->open;
    const struct {
        bool (*propose)(AgogeReading *, const GArray *, AgogeProposals *);
        uint64_t slots;
    } equations[] = {
        {propose_limit, open & reading->facts->limits},
        {propose_group, open & AGOGE_LOCAL_SLOTS},
        {propose_grid, open & AGOGE_GLOBAL_SLOTS & ~(open >> AGOGE_SLOT_LOCAL)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(equations); i++)
        for_each_slot (slot, equations[i].slots) {
            *proposals = agoge_proposals_for(reading, slot);
            if (equations[i].propose(reading, axes, proposals))
                return;
        }
}
