/* Whether an expression is a straight line in the ids. Unlike a sum of reach/sum.h, this is proof.
 * Sums and products keep their steps through any overflow. Only where a number is widened, compared
 * or divided does its range have to show that it does not wrap between two work-items. */
#include "speed/study.h"

#define MOST_EFFORT 20000

typedef struct {
    AgogeScene *scene;
    const AgogeBox *box;
    unsigned effort;
} Tracing;

static const AgogeSteps still;

static AgogeInterval range_of(const Tracing *tracing, AgogeExpr expr)
{
    return agoge_scene_evaluate(tracing->scene, tracing->box, expr);
}

static unsigned count_bits(const Tracing *tracing, AgogeExpr expr)
{
    return 8 * (unsigned)agoge_scalar_get_size(tracing->scene->body->nodes[expr].type);
}

/* `a + b * factor`, as signed numbers of so many bits. */
static AgogeSteps combine(AgogeSteps a, AgogeSteps b, AgogeWide factor, unsigned bits)
{
    for (unsigned d = 0; d < 3; d++) {
        uint64_t sum = (uint64_t)a.along[d] + (uint64_t)b.along[d] * (uint64_t)factor;
        a.along[d] = (int64_t)(sum << (64 - bits)) >> (64 - bits);
    }
    return a;
}

static bool trace(Tracing *tracing, AgogeExpr expr, AgogeSteps *steps);

static bool trace_exactly(Tracing *tracing, AgogeExpr expr, AgogeSteps *steps)
{
    AgogeInterval range = range_of(tracing, expr);
    AgogeWide half = (AgogeWide)1 << (count_bits(tracing, expr) - 1), reach = 0;

    if (!trace(tracing, expr, steps))
        return false;
    for (unsigned d = 0; d < 3; d++) {
        AgogeInterval ids = agoge_box_get_global_ids(tracing->scene, tracing->box, d);
        reach += ABS((AgogeWide)steps->along[d]) * (ids.high - ids.low);
    }
    return agoge_steps_equal(steps, &still) || (reach < half && range.high - range.low < half);
}

static bool trace_both(Tracing *tracing, const AgogeNode *node, AgogeSteps *steps)
{
    AgogeSteps other;
    return trace_exactly(tracing, node->a, steps) && trace_exactly(tracing, node->b, &other) &&
           agoge_steps_equal(steps, &other);
}

/* Whether all work-items would agree on a condition, if they loaded the same values. */
static bool is_agreed(Tracing *tracing, AgogeExpr condition)
{
    const AgogeNode *node = &tracing->scene->body->nodes[condition];
    AgogeSteps steps;

    if (!agoge_inputs_get_dimensions(tracing->scene->inputs[condition]) ||
        agoge_interval_is_point(range_of(tracing, condition)))
        return true;
    if (node->op == AGOGE_OP_LESS || node->op == AGOGE_OP_EQUAL)
        return trace_both(tracing, node, &steps);
    if (node->op > AGOGE_OP_EQUAL)
        return ++tracing->effort <= MOST_EFFORT && is_agreed(tracing, node->a) &&
               is_agreed(tracing, node->b);
    return trace(tracing, condition, &steps) && agoge_steps_equal(&steps, &still);
}

static bool trace_multiple(Tracing *tracing, AgogeExpr expr, AgogeWide factor, AgogeSteps *steps)
{
    bool is_straight = trace(tracing, expr, steps);

    *steps = combine(still, *steps, factor, count_bits(tracing, expr));
    return is_straight;
}

/* A remainder moves with its number for as long as the quotient stays. */
static bool has_one_quotient(AgogeInterval range, AgogeWide divisor)
{
    return divisor > 0 && range.low >= 0 && range.low / divisor == range.high / divisor;
}

static bool trace_operation(Tracing *tracing, const AgogeNode *node, unsigned bits,
                            AgogeSteps *steps)
{
    AgogeInterval a = range_of(tracing, node->a), b = range_of(tracing, node->b);
    bool is_fixed = agoge_interval_is_point(b);
    AgogeSteps other;

    if (node->op == AGOGE_OP_ADD || node->op == AGOGE_OP_SUBTRACT) {
        if (!trace(tracing, node->a, steps) || !trace(tracing, node->b, &other))
            return false;
        *steps = combine(*steps, other, node->op == AGOGE_OP_ADD ? 1 : -1, bits);
        return true;
    }
    if (node->op == AGOGE_OP_MULTIPLY && (is_fixed || agoge_interval_is_point(a)))
        return trace_multiple(tracing, is_fixed ? node->a : node->b, is_fixed ? b.low : a.low,
                              steps);
    if (node->op == AGOGE_OP_SHIFT_LEFT && is_fixed && b.low >= 0 && b.low < bits)
        return trace_multiple(tracing, node->a, (AgogeWide)1 << b.low, steps);
    if (node->op == AGOGE_OP_MIN || node->op == AGOGE_OP_MAX)
        return a.high <= b.low || b.high <= a.low
                   ? trace(tracing,
                           (a.high <= b.low) == (node->op == AGOGE_OP_MIN) ? node->a : node->b,
                           steps)
                   : trace_both(tracing, node, steps);
    if (is_fixed &&
        ((node->op == AGOGE_OP_REMAINDER && has_one_quotient(a, b.low)) ||
         (node->op == AGOGE_OP_AND && !(b.low & (b.low + 1)) && has_one_quotient(a, b.low + 1))))
        return trace_exactly(tracing, node->a, steps);
    return trace_both(tracing, node, steps) && agoge_steps_equal(steps, &still);
}

static bool trace(Tracing *tracing, AgogeExpr expr, AgogeSteps *steps)
{
    const AgogeNode *node = &tracing->scene->body->nodes[expr];
    AgogeInputs inputs = tracing->scene->inputs[expr];
    unsigned bits = count_bits(tracing, expr);

    *steps = still;
    if ((!agoge_inputs_get_dimensions(inputs) && !inputs.has_unknown) ||
        node->op == AGOGE_OP_LOAD || agoge_interval_is_point(range_of(tracing, expr)))
        return true;
    if (node->op >= AGOGE_OP_LESS)
        return is_agreed(tracing, expr);
    if (node->op == AGOGE_OP_GLOBAL_ID) {
        steps->along[node->value] = 1;
        return true;
    }
    if (node->op < AGOGE_OP_CAST || ++tracing->effort > MOST_EFFORT)
        return false;
    if (node->op == AGOGE_OP_CAST) {
        bool is_straight =
            (bits > count_bits(tracing, node->a) ? trace_exactly : trace)(tracing, node->a, steps);
        *steps = combine(*steps, still, 0, bits);
        return is_straight;
    }
    if (node->op != AGOGE_OP_SELECT)
        return trace_operation(tracing, node, bits, steps);

    AgogeInterval condition = range_of(tracing, node->c);
    return agoge_interval_is_point(condition)
               ? trace(tracing, condition.low ? node->a : node->b, steps)
               : is_agreed(tracing, node->c) && trace_both(tracing, node, steps);
}

bool agoge_find_steps(AgogeScene *scene, const AgogeBox *box, AgogeExpr expr, AgogeSteps *steps)
{
    return trace(&(Tracing){scene, box}, expr, steps);
}

bool agoge_test_is_rigid(AgogeScene *scene, const AgogeBox *box, AgogeExpr test)
{
    return !scene->inputs[test].has_unknown && is_agreed(&(Tracing){scene, box}, test);
}
