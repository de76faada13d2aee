/* The one equation behind sizes, grids and tiles: which value of an open number takes the accesses
 * exactly to the end of an axis. For `if (i < n) a[i]` and 100 elements, n is 100. */
#include <math.h>

#include "infer/axes.h"

/* Divisible by all numbers up to 16, so that a pace comes out exactly. */
#define PACE_UNIT 720720
#define SHORT_PACE_UNIT 240

typedef struct {
    AgogeScene *scene;
    const AgogeArrayAxis *axis;
    unsigned slot;
    int64_t unit; /* a grid grows by whole groups */
    const AgogeWalk *farthest;
} Equation;

static AgogeWide reach_with(Equation *equation, int64_t value)
{
    agoge_scene_try(equation->scene, equation->slot, agoge_round_up(value, equation->unit));
    return agoge_axis_get_reach(equation->scene, equation->axis, &equation->farthest);
}

/* The largest value below `failing` that stays inside, or 0. It is mostly at or beside `guess`. */
static int64_t find_last_inside(Equation *equation, int64_t guess, int64_t failing)
{
    int64_t unit = equation->unit, inside = 0, outside = (failing + unit - 1) / unit;
    int64_t next = guess / unit;
    for (int round = 0; outside - inside > 1; round++) {
        next = CLAMP(next, inside + 1, outside - 1);
        bool fits = reach_with(equation, next * unit) <= equation->axis->room;
        *(fits ? &inside : &outside) = next;
        next = round < 2 ? next + (fits ? 1 : -1) : inside + (outside - inside) / 2;
    }
    return inside * unit;
}

/* When the data decide how far a loop moves an index, as in a merge, its range is too wide. So it
 * may seem to pass the end although no work-item is found that does. */
static bool only_seems_to_pass(Equation *equation)
{
    const AgogeWalk *walk = equation->farthest;
    AgogeInputs index = agoge_sum_get_inputs(&walk->index);
    return index.has_unknown && index.trips &&
           !agoge_walk_passes_end(equation->scene, walk, equation->axis);
}

/* The pace: how many bytes farther the accesses reach when the slot grows by one. It is 0 if that
 * is not steady, and negative if they never leave the axis. */
static double measure_pace(Equation *equation)
{
    const AgogeArrayAxis *axis = equation->axis;
    int64_t size = agoge_axis_get_size(axis), unit = equation->unit;
    int64_t large = agoge_round_up(MIN(4 * size, AGOGE_VAST / 4096), PACE_UNIT) * MIN(unit, 1024);
    large = agoge_round_up(MAX(large, agoge_round_up(2 * size, PACE_UNIT)), unit);
    AgogeWide far = reach_with(equation, 2 * large);
    /* In `i < n * w * h`, a large n passes the end of even a vast grid, so try smaller ones. */
    while (far / axis->step > AGOGE_VAST / 2 && equation->slot >= AGOGE_SLOT_ARGUMENT &&
           large > SHORT_PACE_UNIT) {
        large = agoge_round_up(large / 8, SHORT_PACE_UNIT);
        far = reach_with(equation, 2 * large);
    }
    /* Under the guard `i <= n - m`, a vast m stops every access. */
    if (far == 0)
        return reach_with(equation, size + 1) > axis->room ? 0 : -1;
    if (far <= axis->room)
        return -1;
    AgogeWide near = reach_with(equation, large), rise = far - near;
    return rise > 0 && ABS(near - rise) <= far / 8 ? (double)rise / (double)large : 0;
}

/* Whether the slot alone picks an element of an output, as in `out[n - 1]`. A loop from n - 2 down
 * to 0 then reads all of an input if n is one more than its length, so that is proposed too. */
static bool places_output(const AgogeReading *reading, unsigned slot)
{
    for_each_access (access, reading->facts) {
        AgogeInputs place = reading->scene->inputs[access->offset];
        if (agoge_reading_is_output(reading, access) && place.slots == AGOGE_BIT(slot) &&
            !agoge_inputs_vary(place))
            return true;
    }
    return false;
}

/* First tries the natural value, the length of the axis. If that goes past the end, as it does in
 * `for (i = 0; i <= n; i++)`, looks for the largest value that does not. */
static void solve(AgogeReading *reading, Equation *equation, AgogeProposals *proposals)
{
    const AgogeArrayAxis *axis = equation->axis;
    int64_t size = agoge_axis_get_size(axis), unit = equation->unit, own = size;
    double pace = measure_pace(equation), step = (double)axis->step;
    if (pace < 0)
        return;
    /* A tile only limits the local size, so take the largest that stays inside. */
    if (AGOGE_BIT(equation->slot) & AGOGE_LOCAL_SLOTS &&
        (axis->first == axis->end || axis->memory->space == AGOGE_SPACE_LOCAL)) {
        int64_t last = find_last_inside(equation, size, 2 * AGOGE_MAX_GROUP_SIZE);
        agoge_propose(proposals, last, AGOGE_GROUND_TILE, equation->farthest->access);
        return;
    }
    /* With `i < n / 4`, n is four times the length. `y * n / m` stays a little short of n. */
    if (pace > 0 && (pace > step || pace <= step / 2))
        own = (int64_t)fmin(ceil((double)axis->room / pace - 0.01), AGOGE_VAST);
    AgogeWide reach = reach_with(equation, own);
    AgogeSizeProposal natural = {own, AGOGE_GROUND_AXIS, equation->farthest->access, size};
    natural.is_odd =
        equation->slot >= AGOGE_SLOT_ARGUMENT && !agoge_memory_has_length(axis->memory, own);
    bool is_near = reach > 0 && reach < AGOGE_VAST / 8 * axis->step;
    if (is_near && (reach <= axis->room || agoge_axis_is_sampled(axis) ||
                    (pace > 0 && only_seems_to_pass(equation)))) {
        agoge_proposals_add(proposals, natural);
        natural.value++;
        if (reach < axis->room && places_output(reading, equation->slot) &&
            reach_with(equation, natural.value) == axis->room)
            agoge_proposals_add(proposals, natural);
        return;
    }
    /* With no steady pace, go on only if the least value reaches just the first element. */
    if (pace == 0 && !is_near && reach_with(equation, unit) != axis->step)
        return;

    double excess = pace > 0 ? (double)(reach - axis->room) / pace : 0;
    int64_t last =
        reach > 0 ? find_last_inside(equation, own - (int64_t)fmin(excess, (double)own), own) : 0;
    reach = last ? reach_with(equation, last) : 0;
    bool is_exact = reach == axis->room;
    /* The local size is fixed, and no whole number of such groups ends where the axis does. */
    if (!is_exact && pace > 0 && own % unit != 0 && !agoge_choice_is_open(&reading->draft.group)) {
        natural.is_unrounded = true;
        agoge_proposals_add(proposals, natural);
        return;
    }
    bool has_last = is_exact || (reach > 0 && (last > unit || pace > 0));
    if (has_last)
        agoge_propose(proposals, last, AGOGE_GROUND_END, equation->farthest->access,
                      is_exact ? size : 0);
    /* `y == h - 1 ? i : i + w` stays inside, but that shows only when h is known too. */
    uint64_t others = agoge_reading_get_open_arguments(reading) & ~AGOGE_BIT(equation->slot);
    if (pace > 0 && (!has_last || axis->inputs.slots & others))
        agoge_proposals_add(proposals, natural);
}

/* The open sizes that only test for an edge, as the h of `y == h - 1 ? 0 : y + 1` does. */
static uint64_t find_edges(const AgogeReading *reading, const AgogeSum *index)
{
    uint64_t within = 0, apart = 0;
    for_each_term (term, index)
        for (unsigned i = 0; i < term->n_factors; i++) {
            AgogeInputs factor = reading->scene->inputs[term->factors[i]];
            *(agoge_inputs_vary(factor) ? &within : &apart) |= factor.slots;
        }
    return within & ~apart & reading->scene->open & reading->facts->limits;
}

/* Whether the slot moves the walk, and no size that is still open hides how far. */
static bool tells_of(const AgogeReading *reading, const AgogeWalk *walk, unsigned slot)
{
    AgogeInputs index = agoge_sum_get_inputs(&walk->index);
    if (slot >= AGOGE_SLOT_ARGUMENT)
        return walk->inputs.slots & AGOGE_BIT(slot) && !walk->is_blind;
    if (slot >= AGOGE_SLOT_LOCAL)
        return walk->inputs.slots & AGOGE_BIT(slot) || index.items >> (slot - AGOGE_SLOT_LOCAL) & 1;
    uint64_t hiding = reading->scene->open & ~AGOGE_BIT(slot) & ~find_edges(reading, &walk->index);
    return (walk->inputs.slots & AGOGE_BIT(slot) || index.groups >> slot & 1) && !walk->is_blind &&
           !(index.slots & hiding);
}

/* An index that falls as the id rises, such as `n - 1 - x`, must not pass the start of the axis.
 * Its mirror image is added, for which that start is the end. */
static void add_walk(GArray *walks, const AgogeArrayAxis *axis, const AgogeWalk *walk,
                     unsigned slot)
{
    g_array_append_vals(walks, walk, 1);
    for_each_term (term, &walk->index)
        if (slot < AGOGE_SLOT_LOCAL && term->inputs.groups >> slot & 1 && term->coefficient < 0) {
            AgogeWalk turned = *walk;
            turned.index = agoge_sum_negate(&walk->index);
            turned.index.constant = axis->room - walk->width - walk->least_constant;
            g_array_append_val(walks, turned);
            return;
        }
}

void agoge_axis_solve(AgogeReading *reading, const AgogeArrayAxis *whole, AgogeProposals *proposals)
{
    unsigned slot = proposals->slot;
    g_autoptr(GArray) walks = g_array_new(FALSE, FALSE, sizeof(AgogeWalk));
    for_each_in (const AgogeWalk, walk, whole->walks)
        if (tells_of(reading, walk, slot))
            add_walk(walks, whole, walk, slot);
    if (walks->len == 0)
        return;

    AgogeArrayAxis axis = *whole;
    axis.walks = walks;
    Equation equation = {reading->scene, &axis, slot,
                         slot < AGOGE_SLOT_LOCAL ? agoge_reading_get_grid_step(reading, slot) : 1};
    AgogeSlotValues saved = reading->scene->slots;
    /* `y == h - 1 ? y : y + 1` stays inside only if h is where the grid ends, so try that. */
    for_each_in (const AgogeWalk, walk, walks)
        if (slot < AGOGE_SLOT_LOCAL)
            agoge_scene_try_all(reading->scene, find_edges(reading, &walk->index),
                                agoge_axis_get_size(whole));
    solve(reading, &equation, proposals);
    agoge_scene_restore(reading->scene, &saved);
}
