/* Whether the accesses end where an axis does. */
#include "infer/verify.h"

/* The chosen slots that tell the kernel the size of this axis, as a w that equals the width does.
 * If the kernel then leaves something out, such as a border, it means to. */
static uint64_t find_telling(const AgogeReading *reading, const AgogeArrayAxis *axis)
{
    int64_t size = agoge_axis_get_size(axis);
    uint64_t slots = 0;
    for_each_slot (slot, agoge_find_ours(reading, axis->inputs) | (axis->slots & reading->chosen)) {
        const AgogeSizeProposal *ground = &reading->grounds[slot];
        bool is_part =
            ground->ground == AGOGE_GROUND_STRIDE || ground->ground == AGOGE_GROUND_FACTOR;
        if (ground->ground == AGOGE_GROUND_GUARD || ground->ground == AGOGE_GROUND_FREE)
            continue;
        if (ground->value == size || ground->axis_size == size ||
            (is_part && axis->first == 0 && agoge_axis_count_parts(axis) > 1 &&
             size % ground->value == 0))
            slots |= AGOGE_BIT(slot);
    }
    return slots;
}

static const char *name_axis(const AgogeReading *reading, const AgogeArrayAxis *axis)
{
    const char *part = axis->first > 1 ? "slices of" : "rows of";
    if (axis->first == 0)
        part = axis->end < axis->memory->shape.rank ? "elements in each row of" : "elements of";
    return agoge_describe(reading, NULL, "%" G_GINT64_FORMAT " %s '%s'", agoge_axis_get_size(axis),
                          part, axis->memory->name);
}

/* An overrun is a misfit if smaller values of our choices would lessen it. Otherwise the kernel
 * would make it with the true sizes too, and it is reported as the kernel's fault. */
static void check_overrun(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach,
                          const AgogeWalk *walk)
{
    AgogeScene *scene = reading->scene;
    uint64_t telling = find_telling(reading, axis);
    AgogeSlotValues saved = scene->slots;
    for_each_slot (slot, agoge_find_ours(reading, axis->inputs)) {
        const AgogeSizeProposal *ground = &reading->grounds[slot];
        bool is_exact = telling & AGOGE_BIT(slot) || ground->ground == AGOGE_GROUND_GUARD ||
                        ground->ground == AGOGE_GROUND_TILE;
        int64_t value = is_exact ? ground->value : ground->value / 2;
        int64_t unit = slot < AGOGE_SLOT_LOCAL ? agoge_reading_get_local(reading, slot) : 1;
        agoge_scene_try(scene, slot, MAX(value / unit, 1) * unit);
    }
    AgogeWide less = agoge_axis_get_reach(scene, axis, NULL);
    agoge_scene_restore(scene, &saved);

    /* A grid that was rounded up to one group cannot shrink, but we chose the group. */
    bool is_rounded = false;
    for_each_slot (slot, agoge_find_ours(reading, axis->inputs) & AGOGE_GLOBAL_SLOTS)
        is_rounded |= reading->grounds[slot].value < agoge_reading_get_local(reading, slot) &&
                      reading->grounds[AGOGE_SLOT_LOCAL + slot].ground;
    if (less < reach || is_rounded)
        agoge_add_misfit(reading, AGOGE_MISFIT_OVERRUN, walk->access, "{line} goes past the %s",
                         name_axis(reading, axis));
    else
        reading->verdict.overruns++;
}

/* Whether larger choices would get to elements that are now left out. Each choice that does not
 * come from this axis is doubled, and a grid that follows a guard grows with that guard. */
static bool is_cut_short(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach)
{
    AgogeScene *scene = reading->scene;
    uint64_t free = agoge_find_ours(reading, axis->inputs) & ~find_telling(reading, axis);
    AgogeWide last = axis->room - 1;
    bool finds_more = false;
    AgogeSlotValues saved = scene->slots;
    for_each_slot (slot, free) {
        AgogeGround ground = reading->grounds[slot].ground;
        if (ground != AGOGE_GROUND_TILE && (ground != AGOGE_GROUND_FREE || !axis->movers.groups))
            agoge_scene_try(scene, slot, 2 * agoge_scene_get(scene, slot));
    }
    for_each_slot (d, free & AGOGE_GLOBAL_SLOTS) {
        /* `id == 0` only picks who writes what all have worked out. */
        const AgogeSizeProposal *grid = &reading->grounds[d];
        if (grid->ground != AGOGE_GROUND_GUARD ||
            (grid->value == 1 && !scene->inputs[grid->access->guard].slots))
            continue;
        int64_t global = agoge_scene_get(scene, d), local = agoge_reading_get_local(reading, d);
        agoge_scene_try(scene, d, AGOGE_VAST);
        AgogeGuard guard = agoge_find_guard(reading, d);
        agoge_scene_try(scene, d, guard.access ? agoge_round_up(guard.end, local) : global);
    }
    for_each_in (const AgogeWalk, walk, axis->walks) {
        AgogeSum index = walk->index;
        AgogeGoal goal = {walk->access, &index, .ceiling = &last};
        for (int end = 0; end < 2 && free; end++, index.constant = walk->least_constant)
            finds_more |=
                agoge_goal_estimate_highest(scene, &goal, -walk->width) > reach - walk->width;
    }
    agoge_scene_restore(scene, &saved);
    return finds_more;
}

/* Whether the end is left out by rounding down, as in `i < n / 4`. That is told from a border, `i <
 * n - 1`, by lowering n by one: a border moves, and a rounded end mostly does not. */
static bool leaves_remainder(AgogeReading *reading, const AgogeArrayAxis *axis)
{
    AgogeScene *scene = reading->scene;
    if (!agoge_inputs_vary(axis->movers) || agoge_axis_has_gaps(axis))
        return false;
    AgogeSlotValues saved = scene->slots;
    for_each_slot (d, reading->chosen & AGOGE_GLOBAL_SLOTS & ~axis->inputs.slots)
        agoge_scene_try(scene, d, 2 * agoge_scene_get(scene, d));
    AgogeWide reach = agoge_axis_get_reach(scene, axis, NULL);
    uint64_t ends = axis->inputs.slots & ~axis->movers.slots & AGOGE_ARGUMENT_SLOTS;
    bool stays = false;
    for_each_slot (slot, find_telling(reading, axis) & ends) {
        int64_t value = agoge_scene_get(scene, slot);
        agoge_scene_try(scene, slot, value - 1);
        bool is_same = agoge_axis_get_reach(scene, axis, NULL) == reach;
        agoge_scene_try(scene, slot, value / 4);
        stays |= is_same && agoge_axis_get_reach(scene, axis, NULL) < reach;
        agoge_scene_try(scene, slot, value);
    }
    agoge_scene_restore(scene, &saved);
    return stays;
}

/* Whether the kernel copies a window from an offset into an output whose size the user gave.
 * Reading only a part of the input is then what they asked for. */
static bool is_crop(AgogeReading *reading, const AgogeArrayAxis *axis)
{
    bool is_shifted = axis->slots & AGOGE_ARGUMENT_SLOTS & ~reading->chosen;
    for_each_access (access, reading->facts)
        is_shifted |= agoge_reading_get_memory(reading, access) == axis->memory &&
                      agoge_sum_expand(reading->scene, access->offset).constant > 0;
    for_each_slot (slot, is_shifted ? agoge_find_ours(reading, axis->inputs) : 0) {
        const AgogeSizeProposal *ground = &reading->grounds[slot];
        const AgogeSceneMemory *memory =
            ground->access ? agoge_reading_get_memory(reading, ground->access) : NULL;
        if (ground->ground == AGOGE_GROUND_AXIS && memory && memory->argument &&
            reading->scene->inputs[ground->access->offset].items &&
            memory->argument->sizing.origin == AGOGE_ORIGIN_GIVEN && !agoge_memory_is_input(memory))
            return true;
    }
    return false;
}

/* Whether an input is longer than fixed loops read, as a table of 25 is for a 3 by 3 filter. */
static bool is_too_long(const AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach)
{
    int64_t widest = 0;
    uint64_t given = axis->slots & AGOGE_ARGUMENT_SLOTS & ~reading->chosen;
    for_each_in (const AgogeWalk, walk, axis->walks)
        for_each_term (term, &walk->index)
            widest = MAX(widest, ABS(term->coefficient));
    bool has_stepped = reach > widest || axis->inputs.slots & AGOGE_ARGUMENT_SLOTS;
    return axis->end == axis->memory->shape.rank && widest > 0 && has_stepped &&
           axis->room - reach >= widest + (axis->first > 0) && !given &&
           !find_telling(reading, axis) && agoge_choice_is_open(&reading->draft.grid);
}

/* The end of an input is never read: a misfit if our choices or a wrong input explain it. */
static void check_tail(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach,
                       const AgogeWalk *walk)
{
    /* If other accesses step through this array by rows, a flat one need not cover it. */
    bool is_aside = axis->room == axis->memory->size && axis->first == 0 &&
                    !axis->memory->is_image &&
                    agoge_reading_steps_by_rows(reading, walk->access->memory);
    if (!agoge_memory_is_input(axis->memory) || axis->is_blind || axis->movers.has_data ||
        axis->movers.has_unknown || is_aside)
        return;
    for_each_in (const AgogeWalk, other, axis->walks) {
        AgogeGoal goal = {other->access, &other->index};
        reach = MAX(reach, agoge_goal_get_highest(reading->scene, &goal) + other->width);
    }
    if (reach >= axis->room || is_crop(reading, axis) ||
        !(is_cut_short(reading, axis, reach) || is_too_long(reading, axis, reach) ||
          leaves_remainder(reading, axis)))
        return;
    agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, walk->access,
                     "{line} gets to only %" G_GINT64_FORMAT " of the %s",
                     (int64_t)((reach + axis->step - 1) / axis->step), name_axis(reading, axis));
}

void agoge_check_ends(AgogeReading *reading, const AgogeArrayAxis *axis)
{
    const AgogeWalk *walk;
    g_assert(axis->walks->len > 0);
    AgogeWide reach = agoge_axis_get_reach(reading->scene, axis, &walk);
    if (reach < axis->room)
        check_tail(reading, axis, reach, walk);
    if (reach <= axis->room || agoge_axis_is_sampled(axis))
        return;
    /* A range that is only roughly known may seem to pass the end, so look for a work-item that
     * does. */
    bool is_rough = axis->movers.has_unknown || axis->memory->space == AGOGE_SPACE_LOCAL;
    if (!is_rough || agoge_walk_passes_end(reading->scene, walk, axis))
        check_overrun(reading, axis, reach, walk);
}

/* Whether a limit means the last index, and not the length: it only clamps, as in `min(x, last)`,
 * or one counter runs from 0 up to and including it, and it is not used as a float. */
static bool is_last_index(AgogeReading *reading, unsigned slot, const AgogeArrayAxis *axis)
{
    AgogeScene *scene = reading->scene;
    uint64_t guarding = 0;
    bool is_inclusive = false;
    for_each_access (access, reading->facts)
        guarding |= scene->inputs[access->guard].slots;
    for_each_in (const AgogeWalk, walk, axis->walks) {
        AgogeInterval range = {1, 0};
        for_each_in (const AgogeWalk, same, axis->walks)
            if (same->index.constant == walk->index.constant &&
                agoge_sums_have_same_terms(&same->index, &walk->index))
                range = agoge_interval_join(
                    range, agoge_goal_get_range(scene, &(AgogeGoal){same->access, &same->index}));
        is_inclusive |= walk->index.n_terms == 1 && walk->least_constant == walk->index.constant &&
                        range.low == 0 && range.high + walk->width == axis->room;
    }
    uint64_t reals = agoge_scene_find_hinted(scene, AGOGE_HINT_REAL) |
                     agoge_scene_find_hinted(scene, AGOGE_HINT_MEETS_ID);
    return !(guarding & AGOGE_BIT(slot)) || (is_inclusive && !(reals & AGOGE_BIT(slot)));
}

/* Whether the accesses start at an offset that the user gave, which leaves their length open. */
static bool is_window(AgogeReading *reading, const AgogeArrayAxis *axis)
{
    bool skips_start = axis->slots & AGOGE_ARGUMENT_SLOTS & ~reading->chosen;
    for_each_in (const AgogeWalk, walk, axis->walks)
        skips_start &= walk->least_constant > 0 &&
                       agoge_goal_get_range(reading->scene, &(AgogeGoal){walk->access}).low > 0;
    return skips_start;
}

/* Checks a limit that was chosen only as the largest that stays inside. With `i <= n` over 100
 * elements that is 99, which may hide an off-by-one in the kernel. It is accepted if some axis has
 * just that length, or if it comes from a table of offsets, which has an entry for the end. */
void agoge_check_limit(AgogeReading *reading, unsigned slot, const GArray *axes)
{
    const AgogeSizeProposal *ground = &reading->grounds[slot];
    const AgogeArrayAxis *longer = NULL;
    if (ground->ground != AGOGE_GROUND_END ||
        agoge_body_loads_from(reading->scene->body, ground->access->memory) ||
        !agoge_inputs_vary(reading->scene->inputs[ground->access->offset]))
        return;
    bool is_one_less = ground->axis_size == ground->value + 1;
    for_each_in (const AgogeArrayAxis, axis, axes) {
        if (!(axis->inputs.slots & AGOGE_BIT(slot)))
            continue;
        if (agoge_axis_get_size(axis) == ground->value)
            return;
        if (agoge_axis_get_size(axis) == ground->axis_size &&
            (is_one_less ? !is_last_index(reading, slot, axis) : is_window(reading, axis)))
            longer = axis;
    }
    if (longer)
        agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, ground->access,
                         "'%s' is %s than the %s, since {line} would otherwise go past them",
                         agoge_reading_get_owner(reading, slot)->param->name,
                         is_one_less ? "one less" : "less", name_axis(reading, longer));
}
