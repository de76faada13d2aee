/* What a variable holds in each round of a loop, from what one round does to it. */
#include "analyzer/body/walk.h"

#define MAX_EFFORT 2000
#define MAX_SLOPE (1 << 20)

static bool is_invariant(Loop *loop, AgogeExpr expr)
{
    AgogeNode node = graph_get(loop->graph, expr);
    if (expr < loop->trip || agoge_node_tests_pointer(&node))
        return true;
    if (node.op == AGOGE_OP_UNKNOWN || node.op == AGOGE_OP_TRIP || ++loop->effort > MAX_EFFORT)
        return false;
    return is_invariant(loop, node.a) && is_invariant(loop, node.b) && is_invariant(loop, node.c);
}

/* Finds what was added to `before` to give `after`. */
static bool find_step(Loop *loop, AgogeExpr before, AgogeExpr after, AgogeExpr *step)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, after);
    AgogeExpr other;
    if (after == before) {
        *step = graph_constant(graph, node.type, 0);
        return true;
    }
    if (after < before || ++loop->effort > MAX_EFFORT)
        return false;
    bool is_sum = node.op == AGOGE_OP_ADD;
    if ((is_sum || node.op == AGOGE_OP_SUBTRACT) && find_step(loop, before, node.a, step))
        *step = graph_binary(graph, node.op, *step, node.b);
    else if (is_sum && find_step(loop, before, node.b, step))
        *step = graph_binary(graph, node.op, *step, node.a);
    else if (node.op == AGOGE_OP_SELECT && find_step(loop, before, node.a, step) &&
             find_step(loop, before, node.b, &other))
        *step = graph_select(graph, node.c, *step, other);
    else
        return false;
    return true;
}

/* A step that is one of several constants, such as that of a count of matches. */
static bool bound_step(Loop *loop, AgogeExpr step, int64_t *least, int64_t *most)
{
    AgogeNode node = graph_get(loop->graph, step);
    if (node.op == AGOGE_OP_SELECT && ++loop->effort <= MAX_EFFORT)
        return bound_step(loop, node.a, least, most) && bound_step(loop, node.b, least, most);
    if (node.op == AGOGE_OP_CAST && graph_get(loop->graph, node.a).op >= AGOGE_OP_LESS)
        node = graph_get(loop->graph, node.a);
    if (node.op >= AGOGE_OP_LESS)
        node = graph_get(loop->graph, AGOGE_EXPR_ONE);
    *least = MIN(*least, node.value);
    *most = MAX(*most, node.value);
    return node.op == AGOGE_OP_CONSTANT && node.value > -1024 && node.value < 1024;
}

static AgogeExpr times_trip(Loop *loop, int64_t factor)
{
    return graph_binary(loop->graph, AGOGE_OP_MULTIPLY, loop->trip,
                        graph_constant(loop->graph, AGOGE_LONG, factor));
}

/* The value at which the loop ends because the counter is equal to it, if there is one. */
static bool find_end(Loop *loop, AgogeExpr counter, AgogeExpr again, AgogeExpr *end)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, again), negated = graph_get(graph, node.a);
    if (again < loop->trip || ++loop->effort > MAX_EFFORT)
        return false;
    if (node.op == AGOGE_OP_BOTH)
        return find_end(loop, counter, node.a, end) || find_end(loop, counter, node.b, end);
    if (node.op == AGOGE_OP_NOT && negated.op == AGOGE_OP_EQUAL &&
        (negated.a == counter || negated.b == counter)) {
        *end = negated.a == counter ? negated.b : negated.a;
        return is_invariant(loop, *end);
    }
    AgogeScalar type = graph_type(graph, counter);
    *end = graph_constant(graph, type, 0);
    return again == graph_truth(graph, counter) ||
           (node.op == AGOGE_OP_LESS && node.b == counter && !agoge_scalar_is_signed(type));
}

/* In `for (i = 0; i != n; i++)`, i never gets past n. Without this it would seem to, since the test
 * holds again beyond n. */
static AgogeExpr stop_at_end(Loop *loop, AgogeExpr start, AgogeExpr counter, AgogeExpr step,
                             AgogeExpr unstopped)
{
    Graph *graph = loop->graph;
    AgogeScalar type = graph_type(graph, counter);
    bool rises = step == graph_constant(graph, type, 1);
    AgogeExpr end, again = walk_resolve(loop->walk, loop->walk->state.path, loop->resolved);
    if ((!rises && step != graph_constant(graph, type, -1)) ||
        !find_end(loop, counter, again, &end))
        return unstopped;
    AgogeExpr first = graph_cast(graph, AGOGE_LONG, start),
              last = graph_cast(graph, AGOGE_LONG, end);
    AgogeExpr moved =
        graph_binary(graph, rises ? AGOGE_OP_ADD : AGOGE_OP_SUBTRACT, first, loop->trip);
    AgogeExpr is_past =
        graph_binary(graph, AGOGE_OP_LESS, rises ? last : first, rises ? first : last);
    return graph_select(graph, is_past, unstopped,
                        graph_binary(graph, rises ? AGOGE_OP_MIN : AGOGE_OP_MAX, moved, last));
}

static bool find_sum(Loop *loop, AgogeExpr start, AgogeExpr before, AgogeExpr after,
                     AgogeExpr *meaning)
{
    Graph *graph = loop->graph;
    AgogeExpr step, total;
    int64_t least = 0, most = 0;
    if (!find_step(loop, before, after, &step))
        return false;
    if (is_invariant(loop, step)) {
        total = graph_binary(graph, AGOGE_OP_MULTIPLY, step, loop->trip);
    } else if (bound_step(loop, step, &least, &most)) {
        total = graph_binary(graph, AGOGE_OP_MAX, graph_unknown(graph, AGOGE_LONG),
                             times_trip(loop, least));
        total = graph_binary(graph, AGOGE_OP_MIN, total, times_trip(loop, most));
    } else {
        return false;
    }
    *meaning =
        stop_at_end(loop, start, before, step, graph_binary(graph, AGOGE_OP_ADD, start, total));
    return true;
}

/* Doubling and halving, by any power of two. */
static bool find_scaling(Loop *loop, AgogeExpr start, AgogeExpr before, AgogeExpr after,
                         AgogeExpr *meaning)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, after);
    int64_t bits;
    bool is_product = node.op == AGOGE_OP_MULTIPLY;
    if (node.op == AGOGE_OP_ADD && node.a == before && node.b == before) {
        bits = 2;
        is_product = true;
    } else if (!(node.a == before && graph_is_constant(graph, node.b, &bits)) &&
               !(is_product && node.b == before && graph_is_constant(graph, node.a, &bits))) {
        return false;
    }
    if (is_product || node.op == AGOGE_OP_DIVIDE)
        bits = bits > 0 && (bits & (bits - 1)) == 0 ? __builtin_ctzll(bits) : 0;
    else if (node.op != AGOGE_OP_SHIFT_LEFT && node.op != AGOGE_OP_SHIFT_RIGHT)
        return false;
    if (bits < 1 || bits > 31)
        return false;

    /* In 64 bits and in two halves, since a shift takes its count modulo the width. */
    AgogeScalar wide = agoge_scalar_is_signed(node.type) ? AGOGE_LONG : AGOGE_ULONG;
    AgogeExpr limit = graph_constant(graph, AGOGE_LONG, 32), count = times_trip(loop, bits);
    AgogeExpr value = graph_cast(graph, wide, start);
    for (size_t half = 0; half < agoge_scalar_get_size(node.type); half += 4) {
        AgogeExpr shift = graph_binary(graph, AGOGE_OP_MIN, count, limit);
        count = graph_binary(graph, AGOGE_OP_MAX, count, limit);
        count = graph_binary(graph, AGOGE_OP_SUBTRACT, count, limit);
        if (node.op == AGOGE_OP_DIVIDE)
            shift = graph_binary(graph, AGOGE_OP_SHIFT_LEFT, graph_constant(graph, wide, 1), shift);
        value = graph_binary(graph, is_product ? AGOGE_OP_SHIFT_LEFT : node.op, value, shift);
    }
    *meaning = graph_cast(graph, node.type, value);
    return true;
}

/* `side = 1 - side` and `side ^= 1` go back and forth between two values. */
static bool find_toggle(Loop *loop, AgogeExpr start, AgogeExpr before, AgogeExpr after,
                        AgogeExpr *meaning)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, after);
    if (node.op == AGOGE_OP_SUBTRACT && node.b == before && is_invariant(loop, node.a))
        node.b = start;
    else if (node.op == AGOGE_OP_XOR && node.a == before && is_invariant(loop, node.b))
        node.a = start;
    else
        return false;
    AgogeExpr parity =
        graph_binary(graph, AGOGE_OP_REMAINDER, loop->trip, graph_constant(graph, AGOGE_LONG, 2));
    *meaning = graph_select(graph, graph_not(graph, parity), start, graph_add(graph, node));
    return true;
}

/* By how much `expr` grows in each round, if that is a small constant. */
static bool find_slope(Loop *loop, AgogeExpr expr, int64_t *slope)
{
    AgogeNode node = graph_get(loop->graph, expr);
    int64_t other;
    *slope = expr == loop->trip;
    if (*slope || is_invariant(loop, expr))
        return true;
    if (node.op == AGOGE_OP_CAST)
        return node.type >= AGOGE_INT && find_slope(loop, node.a, slope);
    if (node.op == AGOGE_OP_MULTIPLY && graph_is_constant(loop->graph, node.a, &other) &&
        other > -MAX_SLOPE && other < MAX_SLOPE && find_slope(loop, node.b, slope))
        *slope *= other;
    else if ((node.op == AGOGE_OP_ADD || node.op == AGOGE_OP_SUBTRACT) &&
             find_slope(loop, node.a, slope) && find_slope(loop, node.b, &other))
        *slope += node.op == AGOGE_OP_ADD ? other : -other;
    else
        return false;
    return ABS(*slope) < MAX_SLOPE;
}

static AgogeExpr in_round(Loop *loop, AgogeExpr expr, AgogeExpr round)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(done, GUINT_TO_POINTER(loop->trip), GUINT_TO_POINTER(round));
    return walk_resolve(loop->walk, expr, done);
}

/* Whether the number of the round is all that changes in it. */
static bool follows_from_round(Loop *loop, AgogeExpr expr)
{
    AgogeNode node = graph_get(loop->graph, expr);
    if (expr <= loop->trip)
        return true;
    if (node.op == AGOGE_OP_UNKNOWN || node.op == AGOGE_OP_TRIP || ++loop->effort > MAX_EFFORT)
        return false;
    return follows_from_round(loop, node.a) && follows_from_round(loop, node.b) &&
           follows_from_round(loop, node.c);
}

/* What the round before has left, as far as that is known. */
static AgogeExpr recall(Loop *loop, AgogeExpr start, AgogeExpr after)
{
    Graph *graph = loop->graph;
    AgogeExpr previous = graph_binary(graph, AGOGE_OP_SUBTRACT, loop->trip, AGOGE_EXPR_ONE);
    AgogeExpr later = follows_from_round(loop, after)
                          ? in_round(loop, after, previous)
                          : graph_unknown(graph, graph_type(graph, start));
    return graph_select(graph, graph_not(graph, loop->trip), start, later);
}

bool loop_explain(Loop *loop, LoopPass pass, AgogeExpr start, AgogeExpr before, AgogeExpr after,
                  AgogeExpr *meaning)
{
    loop->effort = 0;
    after = walk_resolve(loop->walk, after, loop->resolved);
    if (pass == LOOP_COUNTERS)
        return find_sum(loop, start, before, after, meaning) ||
               find_scaling(loop, start, before, after, meaning) ||
               find_toggle(loop, start, before, after, meaning);
    *meaning = pass == LOOP_UNCHANGED ? start : recall(loop, start, after);
    return pass == LOOP_OTHERS || after == before;
}

/* The summands of a signed sum, as long; the others are those that it subtracts. */
static void collect(Loop *loop, AgogeExpr expr, GArray *added, GArray *others)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, expr);
    bool is_sum = node.op == AGOGE_OP_ADD;
    if ((is_sum || node.op == AGOGE_OP_SUBTRACT) && agoge_scalar_is_signed(node.type) &&
        ++loop->effort < MAX_EFFORT) {
        collect(loop, node.a, added, others);
        collect(loop, node.b, is_sum ? added : others, is_sum ? others : added);
        return;
    }
    expr = graph_cast(graph, AGOGE_LONG, expr);
    for (unsigned i = 0; i < others->len; i++)
        if (g_array_index(others, AgogeExpr, i) == expr) {
            g_array_remove_index(others, i);
            return;
        }
    g_array_append_val(added, expr);
}

/* From `x - r` to `x + r` is as far for every x, which ranges alone cannot see. */
static AgogeExpr find_gap(Loop *loop, AgogeExpr low, AgogeExpr high)
{
    Graph *graph = loop->graph;
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    g_autoptr(GArray) subtracted = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    collect(loop, high, added, subtracted);
    collect(loop, low, subtracted, added);
    AgogeExpr gap = graph_constant(graph, AGOGE_LONG, 0);
    for (unsigned i = 0; i < added->len; i++)
        gap = graph_binary(graph, AGOGE_OP_ADD, gap, g_array_index(added, AgogeExpr, i));
    for (unsigned i = 0; i < subtracted->len; i++)
        gap = graph_binary(graph, AGOGE_OP_SUBTRACT, gap, g_array_index(subtracted, AgogeExpr, i));
    return gap;
}

/* The number of rounds of a loop that goes on while `low < high`, or `low <= high`. */
static bool count_rounds(Loop *loop, AgogeExpr test, AgogeExpr *count)
{
    Graph *graph = loop->graph;
    AgogeNode node = graph_get(graph, in_round(loop, test, loop->trip));
    bool includes_end = node.op == AGOGE_OP_NOT;
    node = includes_end ? graph_get(graph, node.a) : node;
    AgogeExpr low = includes_end ? node.b : node.a, high = includes_end ? node.a : node.b;
    int64_t rise, fall;
    loop->effort = 0;
    if (node.op != AGOGE_OP_LESS || !find_slope(loop, low, &rise) ||
        !find_slope(loop, high, &fall) || rise <= fall ||
        (fall != 0 && !agoge_scalar_is_signed(graph_type(graph, low))))
        return false;

    AgogeExpr zero = graph_constant(graph, AGOGE_LONG, 0);
    AgogeExpr gap = find_gap(loop, in_round(loop, low, zero), in_round(loop, high, zero));
    gap = graph_binary(graph, AGOGE_OP_ADD, gap,
                       graph_constant(graph, AGOGE_LONG, rise - fall - !includes_end));
    *count = graph_binary(graph, AGOGE_OP_DIVIDE, graph_binary(graph, AGOGE_OP_MAX, gap, zero),
                          graph_constant(graph, AGOGE_LONG, rise - fall));
    return true;
}

/* After a loop that only its test ends, variables are as the last round left them. That makes a
 * counter which runs on through nested loops a plain function of their rounds. */
void loop_settle_exit(Loop *loop, State *exit, AgogeExpr entry)
{
    AgogeNode left = graph_get(loop->graph, exit->path);
    AgogeExpr count;
    if (left.op != AGOGE_OP_BOTH || left.a != entry ||
        !count_rounds(loop, graph_not(loop->graph, left.b), &count))
        return;
    AgogeLoop *record = &g_array_index(loop->walk->loops, AgogeLoop, loop->walk->loop);
    record->again = graph_extend_path(loop->graph, record->again,
                                      graph_binary(loop->graph, AGOGE_OP_LESS, loop->trip, count));
    for (unsigned i = 0; i < exit->values->len; i++) {
        Value *value = &g_array_index(exit->values, Value, i);
        for (unsigned lane = 0; lane < value->n_lanes; lane++)
            value->lanes[lane] = in_round(loop, value->lanes[lane], count);
    }
}
