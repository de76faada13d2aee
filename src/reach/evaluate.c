/* Interval arithmetic. Ranges are computed from the leaves of an expression up. A guard then
 * narrows them from the top down, as `x + 1 < 10` does x, and they are computed once more. */
#include "reach/evaluate.h"

#include "reach/footprint.h"

#define ENDLESS ((int64_t)1 << 40)   /* the last round of a loop that has no known end */
#define BEYOND ((AgogeWide)1 << 101) /* larger than any value, so it stands for no bound */
#define MAX_ROUNDS 3
#define MAX_REFINE_DEPTH 4

typedef struct {
    AgogeScene *scene;
    AgogeBox *box;
    bool has_changed;
} Narrowing;

static int find_trip_side(const AgogeBox *box, int64_t loop)
{
    for (unsigned i = 0; i < box->n_loops; i++)
        if (box->loops[i] == loop)
            return AGOGE_BOX_TRIP + (int)i;
    return -1;
}

static int64_t count_groups(const AgogeScene *scene, unsigned d)
{
    int64_t local = agoge_scene_get(scene, AGOGE_SLOT_LOCAL + d);
    return (agoge_scene_get(scene, AGOGE_SLOT_GLOBAL + d) + local - 1) / local;
}

AgogeInterval agoge_box_get_global_ids(const AgogeScene *scene, const AgogeBox *box,
                                       unsigned dimension)
{
    AgogeWide local = agoge_scene_get(scene, AGOGE_SLOT_LOCAL + dimension);
    AgogeInterval group = box->sides[AGOGE_BOX_GROUP + dimension];
    AgogeInterval item = box->sides[AGOGE_BOX_ITEM + dimension];
    /* The last group may be smaller than the others. */
    AgogeWide last = agoge_scene_get(scene, AGOGE_SLOT_GLOBAL + dimension) - 1;
    return (AgogeInterval){scene->offset[dimension] + MIN(group.low * local + item.low, last),
                           scene->offset[dimension] + MIN(group.high * local + item.high, last)};
}

char *agoge_scene_name_work_item(const AgogeScene *scene, const AgogeBox *box, unsigned rank)
{
    size_t id[3];
    for (unsigned d = 0; d < 3; d++)
        id[d] = (size_t)agoge_box_get_global_ids(scene, box, d).low;
    return agoge_name_work_item(id, rank);
}

static AgogeInterval evaluate_leaf(AgogeScene *scene, const AgogeBox *box, const AgogeNode *node)
{
    unsigned d = node->value;
    switch (node->op) {
    case AGOGE_OP_CONSTANT:
        return agoge_interval_wrap(agoge_interval_point(node->value), node->type);
    case AGOGE_OP_TRIP: {
        int side = find_trip_side(box, node->value);
        return side < 0 ? (AgogeInterval){0, scene->last_trips[d]} : box->sides[side];
    }
    case AGOGE_OP_GLOBAL_ID:
        return agoge_box_get_global_ids(scene, box, d);
    case AGOGE_OP_LOCAL_ID:
        return box->sides[AGOGE_BOX_ITEM + d];
    case AGOGE_OP_GROUP_ID:
        return box->sides[AGOGE_BOX_GROUP + d];
    case AGOGE_OP_GLOBAL_SIZE:
        return scene->slots.values[AGOGE_SLOT_GLOBAL + d];
    case AGOGE_OP_LOCAL_SIZE:
        return scene->slots.values[AGOGE_SLOT_LOCAL + d];
    case AGOGE_OP_GROUP_COUNT:
        return agoge_interval_point(count_groups(scene, d));
    case AGOGE_OP_GLOBAL_OFFSET:
        return agoge_interval_point(scene->offset[d]);
    case AGOGE_OP_IMAGE_SIZE: {
        const AgogeShape *shape = &scene->memories[d].shape;
        int64_t axis = scene->body->nodes[node->a].value;
        return axis < shape->rank ? agoge_interval_point(shape->size[axis])
                                  : (AgogeInterval){1, scene->is_ideal ? AGOGE_VAST : INT32_MAX};
    }
    default:
        return agoge_interval_of_type(node->type);
    }
}

/* The bounds on one operand of a comparison that came out as `holds`. */
static AgogeInterval compared(AgogeOp op, bool holds, bool is_left, AgogeInterval own,
                              AgogeInterval other)
{
    if (op == AGOGE_OP_LESS && holds == is_left)
        return (AgogeInterval){own.low, MIN(own.high, other.high - holds)};
    if (op == AGOGE_OP_LESS)
        return (AgogeInterval){MAX(own.low, other.low + holds), own.high};
    if (holds)
        return agoge_interval_meet(own, other);
    if (!agoge_interval_is_point(other))
        return own;
    return (AgogeInterval){own.low + (own.low == other.low), own.high - (own.high == other.low)};
}

/* `range` of `expr` on one side of a choice, as in `x < 0 ? 0 : x`. */
static AgogeInterval refine(const AgogeScene *scene, AgogeExpr expr, AgogeInterval range,
                            AgogeExpr condition, bool holds, int depth)
{
    const AgogeNode *node = &scene->body->nodes[condition];
    if (depth > MAX_REFINE_DEPTH)
        return range;
    if (node->op == AGOGE_OP_NOT)
        return refine(scene, expr, range, node->a, !holds, depth + 1);
    if (node->op == (holds ? AGOGE_OP_BOTH : AGOGE_OP_EITHER))
        return refine(scene, expr, refine(scene, expr, range, node->a, holds, depth + 1), node->b,
                      holds, depth + 1);
    if ((node->op != AGOGE_OP_LESS && node->op != AGOGE_OP_EQUAL) ||
        (node->a != expr && node->b != expr))
        return range;
    AgogeExpr other = node->a == expr ? node->b : node->a;
    return compared(node->op, holds, node->a == expr, range, scene->states[other].range);
}

static AgogeInterval evaluate_select(AgogeScene *scene, const AgogeBox *box, const AgogeNode *node)
{
    AgogeInterval condition = agoge_scene_evaluate(scene, box, node->c);
    if (agoge_interval_is_point(condition))
        return agoge_scene_evaluate(scene, box, condition.low ? node->a : node->b);
    AgogeInterval a = agoge_scene_evaluate(scene, box, node->a);
    AgogeInterval b = agoge_scene_evaluate(scene, box, node->b);
    AgogeInterval range = agoge_interval_join(refine(scene, node->a, a, node->c, true, 0),
                                              refine(scene, node->b, b, node->c, false, 0));
    return agoge_interval_is_empty(range) ? a : range;
}

/* Converts a result to its type. In an ideal scene, int and wider types hold any large number, but
 * a negative one still wraps around in an unsigned type. */
static AgogeInterval wrap(const AgogeScene *scene, AgogeInterval range, AgogeScalar type)
{
    AgogeInterval whole = agoge_interval_of_type(type);
    if (!scene->is_ideal || type < AGOGE_INT)
        return agoge_interval_wrap(range, type);
    range = (AgogeInterval){CLAMP(range.low, -BEYOND, BEYOND), CLAMP(range.high, -BEYOND, BEYOND)};
    if (range.low >= 0 || whole.low < 0)
        return range;
    return range.high < 0 ? agoge_interval_wrap(range, type)
                          : (AgogeInterval){0, MAX(range.high, whole.high)};
}

AgogeInterval agoge_scene_evaluate(AgogeScene *scene, const AgogeBox *box, AgogeExpr expr)
{
    const AgogeNode *node = &scene->body->nodes[expr];
    AgogeNodeState *state = &scene->states[expr];
    if (state->pass == scene->pass)
        return state->range;

    scene->work_left--;
    AgogeInterval range;
    if (node->op < AGOGE_OP_LOAD) {
        range = evaluate_leaf(scene, box, node);
    } else if (node->op == AGOGE_OP_LOAD) {
        range = agoge_scene_load(scene, expr, agoge_scene_evaluate(scene, box, node->a));
    } else if (node->op == AGOGE_OP_SELECT) {
        range = evaluate_select(scene, box, node);
    } else {
        AgogeInterval a = agoge_scene_evaluate(scene, box, node->a);
        AgogeInterval exact = agoge_interval_apply(node->op, node->type, a,
                                                   agoge_scene_evaluate(scene, box, node->b));
        range = wrap(scene, exact, node->type);
        state->is_wrapped = range.low != exact.low || range.high != exact.high;
    }
    /* A number keeps what earlier passes found. A condition does not, or assuming it again would
     * seem to change nothing, and would not narrow its operands. */
    if (state->pass >= scene->first_pass && node->op < AGOGE_OP_LESS) {
        AgogeInterval both = agoge_interval_meet(range, state->range);
        scene->is_impossible |= agoge_interval_is_empty(both);
        range = agoge_interval_is_empty(both) ? range : both;
    }
    state->range = range;
    state->pass = scene->pass;
    return range;
}

static bool narrow_side(AgogeBox *box, int side, AgogeInterval range)
{
    if (side < 0)
        return true;
    box->sides[side] = agoge_interval_meet(range, box->sides[side]);
    return !agoge_interval_is_empty(box->sides[side]);
}

/* The x for which x * factor lies in `range`. */
static AgogeInterval unscale(AgogeInterval range, AgogeWide factor)
{
    if (factor < 0)
        return unscale((AgogeInterval){-range.high, -range.low}, -factor);
    return (AgogeInterval){-agoge_floor_divide(-range.low, factor),
                           agoge_floor_divide(range.high, factor)};
}

static AgogeInterval difference(AgogeInterval a, AgogeInterval b)
{
    return (AgogeInterval){a.low - b.high, a.high - b.low};
}

/* A global id is offset + group * local size + item, so each of the two ids bounds the other. */
static bool narrow_global_id(Narrowing *narrowing, unsigned d, AgogeInterval range)
{
    AgogeBox *box = narrowing->box;
    AgogeWide local = agoge_scene_get(narrowing->scene, AGOGE_SLOT_LOCAL + d);
    range = difference(range, agoge_interval_point(narrowing->scene->offset[d]));
    if (!narrow_side(box, AGOGE_BOX_GROUP + d,
                     unscale(difference(range, box->sides[AGOGE_BOX_ITEM + d]), local)))
        return false;
    AgogeInterval group = box->sides[AGOGE_BOX_GROUP + d];
    return narrow_side(box, AGOGE_BOX_ITEM + d,
                       difference(range, (AgogeInterval){group.low * local, group.high * local}));
}

/* Takes it that `expr` lies in `range`, and passes on what follows to its operands, down to the ids
 * of the box. False if it cannot lie there. */
static bool narrow(Narrowing *narrowing, AgogeExpr expr, AgogeInterval range);

static bool narrow_factor(Narrowing *narrowing, AgogeExpr expr, AgogeInterval product,
                          AgogeInterval other)
{
    if (agoge_interval_is_point(other) && other.low != 0)
        return narrow(narrowing, expr, unscale(product, other.low));
    if (other.low <= 0 || product.high < 0)
        return true;
    return narrow(narrowing, expr, (AgogeInterval){-BEYOND, product.high / other.low});
}

static bool narrow_condition(Narrowing *narrowing, const AgogeNode *node, bool holds,
                             AgogeInterval a, AgogeInterval b)
{
    AgogeInterval outcome = agoge_interval_point(holds);
    if (node->op == AGOGE_OP_NOT)
        return narrow(narrowing, node->a,
                      compared(AGOGE_OP_EQUAL, holds, true, a, agoge_interval_point(0)));
    if (node->op == AGOGE_OP_LESS || node->op == AGOGE_OP_EQUAL)
        return narrow(narrowing, node->a, compared(node->op, holds, true, a, b)) &&
               narrow(narrowing, node->b, compared(node->op, holds, false, b, a));
    if (holds == (node->op == AGOGE_OP_BOTH))
        return narrow(narrowing, node->a, outcome) && narrow(narrowing, node->b, outcome);
    /* A false `a && b` says that b is false only if a is true; likewise for a true `a || b`. */
    if (!agoge_interval_holds(a, outcome))
        return narrow(narrowing, node->b, outcome);
    return agoge_interval_holds(b, outcome) || narrow(narrowing, node->a, outcome);
}

static bool narrow_operands(Narrowing *narrowing, const AgogeNode *node, AgogeInterval range)
{
    AgogeInterval a = narrowing->scene->states[node->a].range;
    AgogeInterval b = narrowing->scene->states[node->b].range;
    switch (node->op) {
    case AGOGE_OP_TRIP:
        return narrow_side(narrowing->box, find_trip_side(narrowing->box, node->value), range);
    case AGOGE_OP_GLOBAL_ID:
        return narrow_global_id(narrowing, node->value, range);
    case AGOGE_OP_LOCAL_ID:
        return narrow_side(narrowing->box, AGOGE_BOX_ITEM + (int)node->value, range);
    case AGOGE_OP_GROUP_ID:
        return narrow_side(narrowing->box, AGOGE_BOX_GROUP + (int)node->value, range);
    case AGOGE_OP_CAST:
        return narrow(narrowing, node->a, range);
    case AGOGE_OP_ADD:
        return narrow(narrowing, node->a, difference(range, b)) &&
               narrow(narrowing, node->b, difference(range, a));
    case AGOGE_OP_SUBTRACT:
        return narrow(narrowing, node->a,
                      (AgogeInterval){range.low + b.low, range.high + b.high}) &&
               narrow(narrowing, node->b, difference(a, range));
    case AGOGE_OP_MULTIPLY:
        return narrow_factor(narrowing, node->a, range, b) &&
               narrow_factor(narrowing, node->b, range, a);
    case AGOGE_OP_DIVIDE:
        if (a.low < 0 || b.low <= 0)
            return true;
        range = agoge_interval_multiply((AgogeInterval){range.low, range.high + 1}, b);
        return range.low < 0 ||
               narrow(narrowing, node->a, (AgogeInterval){range.low, range.high - 1});
    case AGOGE_OP_MIN:
        range.high = BEYOND;
        return narrow(narrowing, node->a, range) && narrow(narrowing, node->b, range);
    case AGOGE_OP_MAX:
        range.low = -BEYOND;
        return narrow(narrowing, node->a, range) && narrow(narrowing, node->b, range);
    default:
        return node->op < AGOGE_OP_LESS || narrow_condition(narrowing, node, range.low, a, b);
    }
}

static bool narrow(Narrowing *narrowing, AgogeExpr expr, AgogeInterval range)
{
    AgogeScene *scene = narrowing->scene;
    AgogeNodeState *state = &scene->states[expr];
    if (agoge_interval_holds(range, state->range))
        return true;
    range = agoge_interval_meet(range, state->range);
    if (agoge_interval_is_empty(range))
        return false;
    state->range = range;
    narrowing->has_changed = true;
    return state->is_wrapped || --scene->work_left < 0 ||
           narrow_operands(narrowing, &scene->body->nodes[expr], range);
}

static void start(AgogeScene *scene)
{
    scene->first_pass = ++scene->pass;
    scene->is_impossible = false;
}

bool agoge_scene_assume(AgogeScene *scene, AgogeBox *box, AgogeExpr guard)
{
    start(scene);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Narrowing narrowing = {scene, box};
        agoge_scene_evaluate(scene, box, guard);
        if (scene->is_impossible || !narrow(&narrowing, guard, agoge_interval_point(1)))
            return false;
        if (!narrowing.has_changed)
            return true;
        scene->pass++;
    }
    return true;
}

static AgogeBox make_box(const AgogeScene *scene, uint32_t loop)
{
    AgogeBox box = {0};
    for (unsigned d = 0; d < 3; d++) {
        box.sides[AGOGE_BOX_GROUP + d].high = count_groups(scene, d) - 1;
        box.sides[AGOGE_BOX_ITEM + d].high = agoge_scene_get(scene, AGOGE_SLOT_LOCAL + d) - 1;
    }
    for (; loop != AGOGE_NO_LOOP && box.n_loops < AGOGE_BOX_MAX_LOOPS;
         loop = scene->body->loops[loop].parent) {
        box.sides[AGOGE_BOX_TRIP + box.n_loops].high = scene->last_trips[loop];
        box.loops[box.n_loops++] = loop;
    }
    return box;
}

static bool may_go_on(AgogeScene *scene, uint32_t loop, int64_t trip)
{
    AgogeBox box = make_box(scene, loop);
    box.sides[AGOGE_BOX_TRIP] = agoge_interval_point(trip);
    return scene->work_left < 0 || agoge_scene_assume(scene, &box, scene->body->loops[loop].again);
}

/* Finds a round after which no work-item goes on; `before` is the last answer, which often still
 * holds. Small steps come first, since a counter that doubles wraps around after 32 rounds. */
static int64_t find_last_trip(AgogeScene *scene, uint32_t loop, int64_t before)
{
    if (before > 0 && before < ENDLESS && !may_go_on(scene, loop, before) &&
        may_go_on(scene, loop, before - 1))
        return before;
    int64_t going = -1, last = 0;
    while (may_go_on(scene, loop, last)) {
        if (last == ENDLESS)
            return last;
        going = last;
        last = last < 30 ? last + 6 : MIN(last * 16, ENDLESS);
    }
    while (last - going > 1 && last < AGOGE_VAST / 64) {
        int64_t middle = going + (last - going) / 2;
        *(may_go_on(scene, loop, middle) ? &going : &last) = middle;
    }
    return last;
}

AgogeBox agoge_box_whole(AgogeScene *scene, uint32_t loop)
{
    size_t n_loops = scene->body->n_loops;
    if (!scene->knows_trips && n_loops > 0) {
        g_autofree int64_t *before = g_memdup2(scene->last_trips, n_loops * sizeof *before);
        for (uint32_t i = 0; i < n_loops; i++)
            scene->last_trips[i] = ENDLESS;
        for (uint32_t i = 0; i < n_loops; i++)
            scene->last_trips[i] = find_last_trip(scene, i, before[i]);
    }
    scene->knows_trips = true;
    return make_box(scene, loop);
}

AgogeInterval agoge_scene_evaluate_uniform(AgogeScene *scene, AgogeExpr expr)
{
    static const AgogeBox nowhere;
    start(scene);
    return agoge_scene_evaluate(scene, &nowhere, expr);
}

static bool always_holds(AgogeScene *scene, const AgogeBox *box, AgogeExpr condition)
{
    start(scene);
    return agoge_scene_evaluate(scene, box, condition).low == 1;
}

bool agoge_scene_is_certain(AgogeScene *scene, const AgogeBox *box, AgogeExpr guard)
{
    const AgogeLoop *loops = scene->body->loops;
    if (box->n_loops > 0 && loops[box->loops[box->n_loops - 1]].parent != AGOGE_NO_LOOP)
        return false;
    /* Each loop must have gone on after all earlier rounds, in any round of the loops inside it. */
    AgogeBox earlier = *box;
    for (unsigned i = 0; i < box->n_loops; i++) {
        earlier.sides[AGOGE_BOX_TRIP + i].low = 0;
        if (earlier.sides[AGOGE_BOX_TRIP + i].high-- > 0 &&
            !always_holds(scene, &earlier, loops[box->loops[i]].again))
            return false;
        earlier.loops[i] = AGOGE_NO_LOOP;
    }
    return always_holds(scene, box, guard);
}
