#include "reach/reach.h"

#include <string.h>

#define MAX_BOXES 400
#define FEW_BOXES 120
#define NOTHING (-((AgogeWide)1 << 120))

/* Values are multiplied by `direction`, so that the search is always for the highest. */
typedef struct {
    AgogeScene *scene;
    const AgogeGoal *goal;
    int direction;
    bool needs_certainty, stops_at_first, is_short, is_proof;
    AgogeWide best;       /* starts as the limit */
    AgogeWide unexplored; /* the highest bound among the boxes that there was no time for */
    bool is_found;
    AgogeBox found;
    int boxes_left;
    unsigned value_sides, guard_sides; /* the sides of a box that each depends on, as bits */
    int64_t weights[AGOGE_BOX_SIDES];  /* how fast each side moves the value, if a sum shows it */
} BoxSearch;

static AgogeInterval measure(const BoxSearch *search, const AgogeBox *box)
{
    const AgogeGoal *goal = search->goal;
    AgogeScene *scene = search->scene;
    AgogeInterval range;

    if (goal->measures_id)
        range = agoge_box_get_global_ids(scene, box, goal->dimension);
    else if (goal->sum)
        range = agoge_sum_evaluate(scene, box, goal->sum);
    else
        range = agoge_scene_evaluate(scene, box, goal->access->offset);
    if (goal->sought) {
        AgogeWide below = *goal->sought - range.low, above = range.high - *goal->sought;
        range = (AgogeInterval){-MAX(below, above), MIN(0, MIN(below, above))};
    }
    return search->direction > 0 ? range : (AgogeInterval){-range.high, -range.low};
}

/* No work-item of the box has a higher value. Shrinks the box towards those that pass the guard. */
static AgogeWide bound(BoxSearch *search, AgogeBox *box)
{
    search->boxes_left--;
    if (!agoge_scene_assume(search->scene, box, search->goal->access->guard))
        return NOTHING;
    AgogeInterval range = measure(search, box);
    const AgogeWide *ceiling = search->goal->ceiling;
    return !ceiling ? range.high : range.low > *ceiling ? NOTHING : MIN(range.high, *ceiling);
}

static unsigned find_sides(const AgogeBox *box, AgogeInputs inputs)
{
    unsigned sides = inputs.groups << AGOGE_BOX_GROUP | inputs.items << AGOGE_BOX_ITEM;
    for (unsigned i = 0; i < box->n_loops; i++)
        sides |= (inputs.trips >> box->loops[i] % 32 & 1) << (AGOGE_BOX_TRIP + i);
    return sides;
}

/* The side that moves the value most; -1 if they are all points. */
static int find_widest(const BoxSearch *search, const AgogeBox *box, unsigned sides)
{
    int widest = -1;
    AgogeWide most = 0;
    for (int i = 0; sides >> i; i++) {
        AgogeWide width = (box->sides[i].high - box->sides[i].low) * MAX(search->weights[i], 1);
        if (sides >> i & 1 && width > most) {
            most = width;
            widest = i;
        }
    }
    return widest;
}

static int choose_side(const BoxSearch *search, const AgogeBox *box)
{
    int side = find_widest(search, box, search->value_sides);
    return side >= 0 ? side : find_widest(search, box, search->guard_sides);
}

static bool is_skipped(const BoxSearch *search, const AgogeBox *box)
{
    const AgogeBox *skipped = search->goal->skipped;
    for (int i = 0; skipped && i < AGOGE_BOX_TRIP; i++)
        if (search->value_sides >> i & 1 && box->sides[i].low != skipped->sides[i].low)
            return false;
    return skipped;
}

/* For a box that no further halving would change. Its first work-item stands for it. */
static void accept(BoxSearch *search, AgogeBox box, AgogeWide value)
{
    if (is_skipped(search, &box))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(box.sides); i++)
        box.sides[i].high = box.sides[i].low;
    if (search->needs_certainty) {
        if (!agoge_scene_is_certain(search->scene, &box, search->goal->access->guard))
            return;
        value = measure(search, &box).low;
    }
    if (value > search->best) {
        search->best = value;
        search->found = box;
        search->is_found = true;
    }
}

/* Most extremes lie in a corner, which takes far fewer steps to reach than by halving. */
static void try_corner(BoxSearch *search, AgogeBox box, AgogeWide high)
{
    for (int side; high > search->best && (side = choose_side(search, &box)) >= 0;) {
        AgogeBox ends[] = {box, box};
        ends[0].sides[side].low = box.sides[side].high;
        ends[1].sides[side].high = box.sides[side].low;
        AgogeWide first = bound(search, &ends[0]);
        AgogeWide second = first == high ? NOTHING : bound(search, &ends[1]);
        box = ends[second > first];
        high = MAX(first, second);
    }
    if (high > search->best)
        accept(search, box, high);
}

typedef struct {
    AgogeBox boxes[2];
    AgogeWide highs[2];
} Halves;

static Halves halve(BoxSearch *search, const AgogeBox *box, int side)
{
    Halves halves = {{*box, *box}};
    AgogeWide middle = box->sides[side].low + (box->sides[side].high - box->sides[side].low) / 2;

    halves.boxes[0].sides[side].high = middle;
    halves.boxes[1].sides[side].low = middle + 1;
    for (int i = 0; i < 2; i++)
        halves.highs[i] = bound(search, &halves.boxes[i]);
    return halves;
}

static bool drops_one(const BoxSearch *search, const Halves *halves)
{
    return MIN(halves->highs[0], halves->highs[1]) <= search->best;
}

/* A border such as `y == 0 ? c : c - width` is only found by halving y, however long x is. So a
 * proof looks for a side that gets rid of one half. */
static Halves halve_best(BoxSearch *search, const AgogeBox *box, int widest)
{
    Halves usual = halve(search, box, widest);
    unsigned others = search->value_sides & ~(1U << widest);

    if (!search->is_proof || drops_one(search, &usual))
        return usual;
    for (int side; (side = find_widest(search, box, others)) >= 0; others &= ~(1U << side)) {
        Halves halves = halve(search, box, side);
        if (drops_one(search, &halves))
            return halves;
    }
    return usual;
}

static void explore(BoxSearch *search, const AgogeBox *box, AgogeWide high)
{
    if (high <= search->best || (search->is_found && search->stops_at_first))
        return;
    int side = choose_side(search, box);
    if (side < 0) {
        accept(search, *box, high);
        return;
    }
    if (search->boxes_left <= 0 || search->scene->work_left <= 0) {
        search->unexplored = MAX(search->unexplored, high);
        return;
    }
    Halves halves = halve_best(search, box, side);
    const AgogeWide *highs = halves.highs;
    int first = highs[1] > highs[0] || (highs[1] == highs[0] && search->goal->measures_id);
    explore(search, &halves.boxes[first], MIN(high, highs[first]));
    explore(search, &halves.boxes[!first], MIN(high, highs[!first]));
}

static void run(BoxSearch *search)
{
    const AgogeGoal *goal = search->goal;
    AgogeScene *scene = search->scene;
    g_assert(!goal->sum || !goal->measures_id);
    AgogeBox box = agoge_box_whole(scene, goal->access->loop);
    if (goal->box)
        memcpy(box.sides, goal->box->sides, AGOGE_BOX_TRIP * sizeof *box.sides);

    AgogeInputs inputs = scene->inputs[goal->access->offset];
    if (goal->measures_id)
        inputs = (AgogeInputs){.groups = 1U << goal->dimension, .items = 1U << goal->dimension};
    if (goal->sum) {
        inputs = agoge_sum_get_inputs(goal->sum);
        for_each_term (term, goal->sum)
            for_each_slot (side, find_sides(&box, term->inputs))
                search->weights[side] = MAX(search->weights[side], ABS(term->coefficient));
    }
    search->value_sides = find_sides(&box, inputs);
    search->guard_sides = find_sides(&box, scene->inputs[goal->access->guard]);
    search->boxes_left = search->is_short ? FEW_BOXES : MAX_BOXES;
    search->unexplored = NOTHING;

    AgogeWide high = bound(search, &box);
    if (scene->work_left > 0)
        try_corner(search, box, high);
    explore(search, &box, high);
}

static AgogeWide find_extreme(AgogeScene *scene, const AgogeGoal *goal, int direction)
{
    BoxSearch search = {scene, goal, direction, .best = NOTHING};
    run(&search);
    return MAX(search.best, search.unexplored) * direction;
}

AgogeWide agoge_goal_get_highest(AgogeScene *scene, const AgogeGoal *goal)
{
    return find_extreme(scene, goal, 1);
}

AgogeWide agoge_goal_estimate_highest(AgogeScene *scene, const AgogeGoal *goal, AgogeWide floor)
{
    BoxSearch search = {scene, goal, 1, .is_short = true, .best = NOTHING};
    run(&search);
    return MAX(search.is_found || goal->ceiling ? search.best : search.unexplored, floor);
}

AgogeInterval agoge_goal_get_range(AgogeScene *scene, const AgogeGoal *goal)
{
    return (AgogeInterval){find_extreme(scene, goal, -1), find_extreme(scene, goal, 1)};
}

bool agoge_goal_may_pass(AgogeScene *scene, const AgogeGoal *goal, int direction, AgogeWide limit)
{
    BoxSearch search = {scene, goal, direction, .stops_at_first = true, .best = limit * direction};
    run(&search);
    return search.is_found;
}

bool agoge_goal_never_passes(AgogeScene *scene, const AgogeGoal *goal, int direction,
                             AgogeWide limit)
{
    BoxSearch search = {scene,
                        goal,
                        direction,
                        .stops_at_first = true,
                        .is_proof = true,
                        .best = limit * direction};
    run(&search);
    return !search.is_found && search.unexplored <= search.best;
}

AgogeWitness agoge_goal_find_witness(AgogeScene *scene, const AgogeGoal *goal, int direction,
                                     AgogeWide limit)
{
    BoxSearch search = {scene, goal, direction, .needs_certainty = true, .best = limit * direction};
    run(&search);
    if (!search.is_found || !agoge_scene_is_certain(scene, &search.found, goal->access->guard))
        return (AgogeWitness){0};
    search.direction = 1;
    return (AgogeWitness){true, search.found, measure(&search, &search.found)};
}
