/* Floating-point values. Of these, only bounds that hold for every work-item are followed, and
 * which integers they were made from. */
#include <math.h>
#include <string.h>

#include "analyzer/body/walk.h"

#define SLACK 1e-6 /* for the rounding of one operation, relative to its result */
#define LARGEST 1e9
#define MAX_DEPTH 5
#define NEAR 2

static double get_low(Real real)
{
    return real.has_low ? real.low : -INFINITY;
}

static double get_high(Real real)
{
    return real.has_high ? real.high : INFINITY;
}

static Value between(AgogeExpr source, double low, double high)
{
    bool has_low = fabs(low) < LARGEST, has_high = fabs(high) < LARGEST;
    return (Value){.real = {source, has_low, has_high, has_low ? low : 0, has_high ? high : 0}};
}

static Value rounded(AgogeExpr source, double low, double high)
{
    return between(source, low - SLACK * fabs(low), high + SLACK * fabs(high));
}

static AgogeExpr join_sources(Walker *walk, AgogeExpr a, AgogeExpr b)
{
    if (graph_get(&walk->graph, b).op == AGOGE_OP_CONSTANT || a == b)
        return a;
    AgogeExpr both = a ? graph_add(&walk->graph, (AgogeNode){AGOGE_OP_XOR, AGOGE_LONG, a, b}) : b;
    g_array_append_val(walk->sources, both);
    return both;
}

static AgogeInterval find_range(const Graph *graph, AgogeExpr expr, int depth)
{
    AgogeNode node = graph_get(graph, expr);
    if (depth == 0 || node.op < AGOGE_OP_CAST || node.op >= AGOGE_OP_SELECT)
        return graph_get_range(graph, expr);
    AgogeInterval a = find_range(graph, node.a, depth - 1),
                  b = find_range(graph, node.b, depth - 1);
    return agoge_interval_wrap(agoge_interval_apply(node.op, node.type, a, b), node.type);
}

static Real get_real(Walker *walk, Value value)
{
    if (value.kind != VALUE_INTEGERS)
        return value.real;
    AgogeExpr source = 0;
    AgogeInterval range = {1, 0};
    for (unsigned i = 0; i < value.n_lanes; i++) {
        source = join_sources(walk, source, value.lanes[i]);
        range = agoge_interval_join(range, find_range(&walk->graph, value.lanes[i], MAX_DEPTH));
    }
    Real real = rounded(source, (double)range.low, (double)range.high).real;
    for (; real.n_near < value.n_lanes; real.n_near++)
        real.near[real.n_near] = graph_cast(&walk->graph, AGOGE_LONG, value.lanes[real.n_near]);
    return real;
}

Value real_literal(CXCursor cursor)
{
    CXEvalResult result =
        syntax_real_kind(syntax_type(cursor)) ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return (Value){0};
    bool is_real = clang_EvalResult_getKind(result) == CXEval_Float;
    double number = is_real ? clang_EvalResult_getAsDouble(result) : 0;
    clang_EvalResult_dispose(result);
    return is_real ? rounded(0, number, number) : (Value){0};
}

Value real_blend(Walker *walk, Value a, Value b)
{
    AgogeExpr first = get_real(walk, a).source;
    return (Value){.real.source = join_sources(walk, first, get_real(walk, b).source),
                   .real.is_scaled = a.real.is_scaled || b.real.is_scaled};
}

Value real_append(Walker *walk, Value head, unsigned n_lanes, Value next)
{
    Real last = get_real(walk, next);
    Value result = real_blend(walk, head, next);
    if (head.real.n_near != n_lanes || last.n_near == 0 || n_lanes + last.n_near > MAX_LANES)
        return result;
    memcpy(result.real.near, head.real.near, n_lanes * sizeof *last.near);
    memcpy(result.real.near + n_lanes, last.near, last.n_near * sizeof *last.near);
    result.real.n_near = n_lanes + last.n_near;
    return result;
}

static Value multiply(AgogeExpr source, Real a, double low, double high)
{
    double corners[] = {a.low * low, a.low * high, a.high * low, a.high * high};
    return rounded(source, fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                   fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])));
}

static Value bound(AgogeOp op, AgogeExpr source, Real a, Real b)
{
    if (op == AGOGE_OP_MIN)
        return between(source, fmin(get_low(a), get_low(b)), fmin(get_high(a), get_high(b)));
    if (op == AGOGE_OP_MAX)
        return between(source, fmax(get_low(a), get_low(b)), fmax(get_high(a), get_high(b)));
    if (op == AGOGE_OP_SELECT)
        return between(source, fmin(get_low(a), get_low(b)), fmax(get_high(a), get_high(b)));
    if (!a.has_low || !a.has_high || !b.has_low || !b.has_high)
        return (Value){.real.source = source};
    if (op == AGOGE_OP_ADD)
        return rounded(source, a.low + b.low, a.high + b.high);
    if (op == AGOGE_OP_SUBTRACT)
        return rounded(source, a.low - b.high, a.high - b.low);
    if (op == AGOGE_OP_MULTIPLY)
        return multiply(source, a, b.low, b.high);
    if (op == AGOGE_OP_DIVIDE && b.low * b.high > 0)
        return multiply(source, a, 1 / b.high, 1 / b.low);
    return (Value){.real.source = source};
}

/* Whether it may be any number, and does not come from an integer: a float argument, say. */
static bool is_free(Real real)
{
    return !real.source && !(real.has_low && real.has_high);
}

/* `x + 0.5f` is near x, and so is x plus a fraction that is worked out. */
static void keep_near(Walker *walk, Real *sum, AgogeOp op, Real a, Real b)
{
    bool is_small = get_low(b) >= -NEAR && get_high(b) <= NEAR;
    if (op == AGOGE_OP_ADD && a.n_near == 0 && b.n_near > 0)
        keep_near(walk, sum, op, b, a);
    if ((op != AGOGE_OP_ADD && op != AGOGE_OP_SUBTRACT) || (b.n_near != a.n_near && !is_small))
        return;
    for (; sum->n_near < a.n_near; sum->n_near++) {
        AgogeExpr lane = a.near[sum->n_near];
        sum->near[sum->n_near] =
            b.n_near == a.n_near ? graph_binary(&walk->graph, op, lane, b.near[sum->n_near]) : lane;
    }
}

Value real_apply(Walker *walk, AgogeOp op, Value first, Value second)
{
    Real a = get_real(walk, first), b = get_real(walk, second);
    Value result = bound(op, join_sources(walk, a.source, b.source), a, b);
    keep_near(walk, &result.real, op, a, b);
    bool scales = op == AGOGE_OP_MULTIPLY || op == AGOGE_OP_DIVIDE;
    /* The sum of two scaled coordinates turns or shears a picture, and keeps its size. */
    result.real.is_scaled =
        scales ? a.is_scaled || b.is_scaled || (a.source && is_free(b)) || (b.source && is_free(a))
               : (a.is_scaled || b.is_scaled) && !(a.source && b.source);
    return result;
}

Value real_round(Value value, double (*round_to_whole)(double))
{
    Real real = value.real;
    return between(real.source, round_to_whole(get_low(real)), round_to_whole(get_high(real)));
}

Value real_convert(Walker *walk, Value value, CXType type)
{
    if (syntax_real_kind(type)) {
        Real real = get_real(walk, value);
        Real bounds = rounded(0, get_low(real), get_high(real)).real;
        real.low = bounds.low;
        real.high = bounds.high;
        real.has_low = bounds.has_low;
        real.has_high = bounds.has_high;
        return (Value){.real = real};
    }
    Value result = walk_unknown(walk, type);
    Real real = real_round(value, trunc).real;
    bool is_bounded = real.has_low && real.has_high && type.kind != CXType_Bool;
    for (unsigned i = 0; i < result.n_lanes && is_bounded; i++)
        result.lanes[i] = graph_confine(&walk->graph, result.lanes[i],
                                        (AgogeInterval){(int64_t)real.low, (int64_t)real.high});
    return result;
}
