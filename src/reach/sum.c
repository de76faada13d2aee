#include "reach/sum.h"

#include <string.h>

#define MAX_EFFORT 400
#define MAX_COEFFICIENT ((int64_t)1 << 50)

typedef struct {
    AgogeScene *scene;
    int effort;
    bool takes_later; /* of the two sides of a choice */
} SumExpansion;

bool agoge_terms_have_same_factors(const AgogeTerm *a, const AgogeTerm *b)
{
    return a->n_factors == b->n_factors &&
           memcmp(a->factors, b->factors, a->n_factors * sizeof *a->factors) == 0;
}

bool agoge_sums_have_same_terms(const AgogeSum *a, const AgogeSum *b)
{
    for (unsigned i = 0; i < a->n_terms && a->n_terms == b->n_terms; i++)
        if (a->terms[i].coefficient != b->terms[i].coefficient ||
            !agoge_terms_have_same_factors(&a->terms[i], &b->terms[i]))
            return false;
    return a->n_terms == b->n_terms;
}

static bool add_term(AgogeSum *sum, const AgogeTerm *term)
{
    if (term->n_factors == 0)
        sum->constant += term->coefficient;
    if (term->n_factors == 0 || term->coefficient == 0)
        return ABS(sum->constant) < MAX_COEFFICIENT;
    for (unsigned i = 0; i < sum->n_terms; i++) {
        AgogeTerm *same = &sum->terms[i];
        /* In `i * n + i`, one i picks the row and the other the column. */
        if (!agoge_terms_have_same_factors(same, term) || same->sizes != term->sizes)
            continue;
        same->coefficient += term->coefficient;
        if (same->coefficient == 0)
            *same = sum->terms[--sum->n_terms];
        return ABS(same->coefficient) < MAX_COEFFICIENT;
    }
    if (sum->n_terms == AGOGE_MAX_TERMS)
        return false;
    sum->terms[sum->n_terms++] = *term;
    return true;
}

static bool add_factor(AgogeTerm *term, AgogeExpr factor)
{
    if (term->n_factors == AGOGE_MAX_FACTORS)
        return false;
    unsigned at = term->n_factors++;
    for (; at > 0 && term->factors[at - 1] > factor; at--)
        term->factors[at] = term->factors[at - 1];
    term->factors[at] = factor;
    return true;
}

static bool scale_term(AgogeTerm *term, AgogeWide factor)
{
    if (factor >= MAX_COEFFICIENT || factor <= -MAX_COEFFICIENT)
        return false;
    AgogeWide product = term->coefficient * factor;
    term->coefficient = (int64_t)product;
    return product < MAX_COEFFICIENT && product > -MAX_COEFFICIENT;
}

static bool get_number(AgogeScene *scene, AgogeExpr expr, int64_t *number)
{
    AgogeInputs inputs = scene->inputs[expr];
    if (agoge_inputs_vary(inputs) || inputs.slots & scene->open)
        return false;
    AgogeInterval value = agoge_scene_evaluate_uniform(scene, expr);
    const AgogeNode *node = &scene->body->nodes[expr];
    /* In an unsigned sum, -1 is spelled 4294967295. */
    *number = node->type == AGOGE_UINT && node->op == AGOGE_OP_CONSTANT ? (int32_t)value.low
                                                                        : (int64_t)value.low;
    return agoge_interval_is_point(value);
}

/* The factors that are still to be multiplied out. */
typedef struct Pending {
    AgogeExpr expr;
    const struct Pending *next;
    bool is_stride; /* it multiplies something that varies, and so stays whole if it is a sum */
} Pending;

/* Adds `term` times the pending factors to the sum. False if that gets too long or too large, and
 * the caller then keeps the whole expression as one factor. */
static bool expand(SumExpansion *expansion, AgogeSum *sum, AgogeTerm term, const Pending *pending)
{
    if (!pending)
        return add_term(sum, &term);
    if (--expansion->effort < 0)
        return false;
    AgogeScene *scene = expansion->scene;
    const AgogeNode *node = &scene->body->nodes[pending->expr];
    AgogeInputs inputs = scene->inputs[pending->expr];
    Pending a = {node->a, pending->next, pending->is_stride}, b = {node->b, pending->next};
    int64_t number;

    if (get_number(scene, pending->expr, &number)) {
        term.sizes |= inputs.slots & ~AGOGE_LOCAL_SLOTS;
        return scale_term(&term, number) && expand(expansion, sum, term, pending->next);
    }
    if (node->op == AGOGE_OP_CAST && node->type >= AGOGE_INT)
        return expand(expansion, sum, term, &a);
    /* Of `y > 0 ? i - w : i`, take the side with the earlier node: `i` shows the layout. */
    if (node->op == AGOGE_OP_SELECT &&
        __builtin_popcount(scene->inputs[MIN(node->a, node->b)].groups) > 1)
        return expand(
            expansion, sum, term,
            &(Pending){expansion->takes_later ? MAX(node->a, node->b) : MIN(node->a, node->b),
                       pending->next});
    if (node->op == AGOGE_OP_MULTIPLY) {
        bool is_stride = pending->is_stride || agoge_inputs_vary(inputs);
        b.is_stride = is_stride && !agoge_inputs_vary(scene->inputs[node->b]);
        a = (Pending){node->a, &b, is_stride && !agoge_inputs_vary(scene->inputs[node->a])};
        return expand(expansion, sum, term, &a);
    }
    if (node->op == AGOGE_OP_SHIFT_LEFT && get_number(scene, node->b, &number))
        return scale_term(&term, (AgogeWide)1 << (number & 63)) && expand(expansion, sum, term, &a);
    if ((node->op == AGOGE_OP_ADD || node->op == AGOGE_OP_SUBTRACT) && !pending->is_stride)
        return expand(expansion, sum, term, &a) &&
               scale_term(&term, node->op == AGOGE_OP_ADD ? 1 : -1) &&
               expand(expansion, sum, term, &b);
    term.inputs = agoge_inputs_join(term.inputs, inputs);
    return add_factor(&term, pending->expr) && expand(expansion, sum, term, pending->next);
}

AgogeSum agoge_sum_expand_side(AgogeScene *scene, AgogeExpr expr, bool takes_later)
{
    SumExpansion expansion = {scene, scene->work_left > 0 ? MAX_EFFORT : 0, takes_later};
    AgogeSum sum = {0};
    if (!expand(&expansion, &sum, (AgogeTerm){1}, &(Pending){expr}))
        sum = (AgogeSum){1, {{1, 0, 1, {expr}, scene->inputs[expr]}}};
    scene->work_left -= MAX_EFFORT - MAX(expansion.effort, 0);
    return sum;
}

AgogeSum agoge_sum_expand(AgogeScene *scene, AgogeExpr expr)
{
    return agoge_sum_expand_side(scene, expr, false);
}

AgogeInterval agoge_sum_evaluate(AgogeScene *scene, const AgogeBox *box, const AgogeSum *sum)
{
    AgogeInterval total = agoge_interval_point(sum->constant);
    for_each_term (term, sum) {
        AgogeInterval product = agoge_interval_point(term->coefficient);
        for (unsigned j = 0; j < term->n_factors; j++)
            product = agoge_interval_multiply(product,
                                              agoge_scene_evaluate(scene, box, term->factors[j]));
        total = (AgogeInterval){total.low + product.low, total.high + product.high};
    }
    return total;
}

AgogeSum agoge_sum_within(const AgogeSum *sum, int64_t stride)
{
    /* The nearest row, so that the neighbour to the left is at -1. */
    int64_t row = (int64_t)agoge_floor_divide(sum->constant + (stride - 1) / 2, stride);
    AgogeSum inner = {.constant = sum->constant - row * stride};
    for_each_term (term, sum)
        if (term->coefficient % stride != 0)
            inner.terms[inner.n_terms++] = *term;
    return inner;
}

AgogeTerm agoge_term_get_stride(const AgogeScene *scene, const AgogeTerm *term)
{
    AgogeTerm kept = {ABS(term->coefficient), term->sizes};
    for (unsigned i = 0; i < term->n_factors; i++) {
        AgogeInputs inputs = scene->inputs[term->factors[i]];
        if (!agoge_inputs_vary(inputs)) {
            kept.factors[kept.n_factors++] = term->factors[i];
            kept.inputs = agoge_inputs_join(kept.inputs, inputs);
        }
    }
    return kept;
}

AgogeWide agoge_term_evaluate(AgogeScene *scene, const AgogeTerm *term)
{
    AgogeInterval product = agoge_interval_point(term->coefficient);
    for (unsigned i = 0; i < term->n_factors; i++)
        product =
            agoge_interval_multiply(product, agoge_scene_evaluate_uniform(scene, term->factors[i]));
    return agoge_interval_is_point(product) ? product.low : 0;
}

AgogeWide agoge_term_evaluate_with(AgogeScene *scene, const AgogeTerm *term, unsigned slot,
                                   int64_t value)
{
    agoge_scene_try(scene, slot, value);
    AgogeWide product = agoge_term_evaluate(scene, term);
    agoge_scene_reopen(scene, slot);
    return product;
}

int64_t agoge_term_solve(AgogeScene *scene, const AgogeTerm *term, unsigned slot, AgogeWide least)
{
    int64_t low = 1, high = AGOGE_VAST;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (agoge_term_evaluate_with(scene, term, slot, middle) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return least > 0 && low < AGOGE_VAST ? low : 0;
}

AgogeSum agoge_sum_negate(const AgogeSum *sum)
{
    AgogeSum negated = *sum;
    negated.constant = -sum->constant;
    for (unsigned i = 0; i < sum->n_terms; i++)
        negated.terms[i].coefficient *= -1;
    return negated;
}

AgogeInputs agoge_sum_get_inputs(const AgogeSum *sum)
{
    AgogeInputs inputs = {0};
    for_each_term (term, sum)
        inputs = agoge_inputs_join(inputs, term->inputs);
    return inputs;
}

int64_t agoge_sum_find_multiple(const AgogeSum *sum, const AgogeSum *part)
{
    int64_t scale = 0;
    for (unsigned i = 0; i < part->n_terms; i++) {
        const AgogeTerm *term = sum->terms, *end = sum->terms + sum->n_terms;
        while (term < end && !agoge_terms_have_same_factors(term, &part->terms[i]))
            term++;
        if (term == end || (i > 0 && term->coefficient / part->terms[i].coefficient != scale))
            return 0;
        scale = term->coefficient / part->terms[i].coefficient;
    }
    return scale;
}

bool agoge_sum_has_global_id(const AgogeSum *sum, unsigned d)
{
    for_each_term (term, sum)
        if (term->inputs.groups >> d & 1 &&
            (term->inputs.items >> d & 1 || term->inputs.slots & AGOGE_BIT(AGOGE_SLOT_LOCAL + d)))
            return true;
    return false;
}
