/* A loop's body is walked once, with a placeholder in every variable. What the variable holds at
 * the end then shows what the placeholder means, in terms of the number of rounds so far. */
#include "analyzer/body/walk.h"

#define MAX_EFFORT 2000
#define MAX_SLOPE (1 << 20)

typedef struct {
    Walker *walk;
    Graph *graph;
    AgogeExpr trip; /* the number of the round; nodes after this one were made within the loop */
    GHashTable *resolved;
    unsigned effort;
} Loop;

/* Unchanged variables come first, since the steps of counters are made of them. Counters come next,
 * since what a round leaves in the other variables is made of both. */
typedef enum {
    LOOP_UNCHANGED,
    LOOP_COUNTERS,
    LOOP_OTHERS,
} LoopPass;

/* Whether nothing changes in `expr` from round to round, other than the nodes before `first`. */
static bool is_made_of(Loop *loop, AgogeExpr expr, AgogeExpr first)
{
    AgogeNode node = graph_get(loop->graph, expr);
    if (expr < first || agoge_node_tests_pointer(&node))
        return true;
    if (node.op == AGOGE_OP_UNKNOWN || node.op == AGOGE_OP_TRIP || ++loop->effort > MAX_EFFORT)
        return false;
    return is_made_of(loop, node.a, first) && is_made_of(loop, node.b, first) &&
           is_made_of(loop, node.c, first);
}

static bool is_invariant(Loop *loop, AgogeExpr expr)
{
    return is_made_of(loop, expr, loop->trip);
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

/* For a variable such as `last` in `use(last); last = i;`: `start` in the first round, and later
 * what the round before has left, as far as that is known. */
static AgogeExpr recall(Loop *loop, AgogeExpr start, AgogeExpr after)
{
    Graph *graph = loop->graph;
    AgogeExpr previous = graph_binary(graph, AGOGE_OP_SUBTRACT, loop->trip, AGOGE_EXPR_ONE);
    bool follows_from_round = is_made_of(loop, after, loop->trip + 1);
    AgogeExpr later = follows_from_round ? in_round(loop, after, previous)
                                         : graph_unknown(graph, graph_type(graph, start));
    return graph_select(graph, graph_not(graph, loop->trip), start, later);
}

/* The meaning of the placeholder `before`, which a round turns into `after`, if this pass tells. */
static bool explain(Loop *loop, LoopPass pass, AgogeExpr start, AgogeExpr before, AgogeExpr after,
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

/* Takes a signed sum apart into longs: `a - b + c` puts a and c into `added`, and b into `others`.
 * A term that would be in both cancels. */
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

/* `high - low`, with equal terms cancelled: 2 * r from `x - r` to `x + r`, whatever x is. */
static AgogeExpr find_gap(Loop *loop, AgogeExpr low, AgogeExpr high)
{
    Graph *graph = loop->graph;
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    g_autoptr(GArray) subtracted = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    collect(loop, high, added, subtracted);
    collect(loop, low, subtracted, added);
    AgogeExpr gap = graph_constant(graph, AGOGE_LONG, 0);
    for_each_in (AgogeExpr, term, added)
        gap = graph_binary(graph, AGOGE_OP_ADD, gap, *term);
    for_each_in (AgogeExpr, term, subtracted)
        gap = graph_binary(graph, AGOGE_OP_SUBTRACT, gap, *term);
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
static void find_exit_values(Loop *loop, State *exit, AgogeExpr entry)
{
    AgogeNode left = graph_get(loop->graph, exit->path);
    AgogeExpr count;
    if (left.op != AGOGE_OP_BOTH || left.a != entry ||
        !count_rounds(loop, graph_not(loop->graph, left.b), &count))
        return;
    AgogeLoop *record = &g_array_index(loop->walk->loops, AgogeLoop, loop->walk->loop);
    record->again = graph_extend_path(loop->graph, record->again,
                                      graph_binary(loop->graph, AGOGE_OP_LESS, loop->trip, count));
    for_each_in (Value, value, exit->values)
        for (unsigned lane = 0; lane < value->n_lanes; lane++)
            value->lanes[lane] = in_round(loop, value->lanes[lane], count);
}

AgogeExpr walk_resolve(Walker *walk, AgogeExpr expr, GHashTable *done)
{
    AgogeNode node = graph_get(&walk->graph, expr);
    void *key = GUINT_TO_POINTER(expr), *found;
    if (node.op == AGOGE_OP_UNKNOWN &&
        g_hash_table_lookup_extended(walk->meanings, key, NULL, &found))
        return walk_resolve(walk, GPOINTER_TO_UINT(found), done);
    if (g_hash_table_lookup_extended(done, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    if (node.op < AGOGE_OP_LOAD)
        return expr;
    node.a = walk_resolve(walk, node.a, done);
    node.b = walk_resolve(walk, node.b, done);
    node.c = walk_resolve(walk, node.c, done);
    AgogeExpr result = graph_add(&walk->graph, node);
    g_hash_table_insert(done, key, GUINT_TO_POINTER(result));
    return result;
}

void walk_define(Walker *walk, AgogeExpr placeholder, AgogeExpr meaning)
{
    g_hash_table_insert(walk->meanings, GUINT_TO_POINTER(placeholder), GUINT_TO_POINTER(meaning));
}

/* A variable that ends a round as another kind of thing, such as a pointer into another buffer,
 * keeps its unknown placeholder. What was done through it is no longer certain. */
static bool keeps_its_kind(Walker *walk, unsigned variable, Value before, Value after,
                           CXCursor where)
{
    if (before.kind == after.kind && before.memory == after.memory &&
        before.n_lanes == after.n_lanes &&
        !g_array_index(walk->variables, Variable, variable).is_exposed)
        return true;
    if (before.kind == VALUE_COPY)
        walk_give_up(walk, where);
    walk_escape(walk, before, where);
    walk_escape(walk, after, where);
    return false;
}

typedef struct {
    AgogeExpr placeholder, expr;
} LoopMeaning;

static void explain_all(Loop *loop, const State *start, const State *before, CXCursor where)
{
    Walker *walk = loop->walk;
    const State *after = walk->state.path == AGOGE_EXPR_ZERO ? before : &walk->state;
    for (LoopPass pass = LOOP_UNCHANGED; pass <= LOOP_OTHERS; pass++) {
        g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);
        g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(LoopMeaning));
        loop->resolved = resolved;
        for (unsigned i = 0; i < MAX(before->values->len, after->values->len); i++) {
            Value old = state_get(before, i), new = state_get(after, i);
            if (!keeps_its_kind(walk, i, old, new, where))
                continue;
            for (unsigned lane = 0; lane < old.n_lanes; lane++) {
                LoopMeaning found = {old.lanes[lane]};
                if (!g_hash_table_contains(walk->meanings, GUINT_TO_POINTER(found.placeholder)) &&
                    explain(loop, pass, state_get(start, i).lanes[lane], found.placeholder,
                            new.lanes[lane], &found.expr))
                    g_array_append_val(meanings, found);
            }
        }
        for_each_in (LoopMeaning, found, meanings)
            walk_define(walk, found->placeholder, found->expr);
    }
}

static void place_holders(Walker *walk)
{
    for_each_in (Value, value, walk->state.values) {
        value->real.has_low = value->real.has_high = false;
        value->real.low = value->real.high = 0;
        for (unsigned lane = 0; lane < value->n_lanes; lane++)
            value->lanes[lane] =
                graph_unknown(&walk->graph, graph_type(&walk->graph, value->lanes[lane]));
    }
}

static void leave_unless(Walker *walk, CXCursor condition)
{
    if (clang_Cursor_isNull(condition))
        return;
    State left = walk_fork(walk, walk_condition(walk, condition));
    g_array_append_val(walk->exits.breaks, left);
}

/* `parts` are those of a for loop. */
static void walk_round(Walker *walk, const CXCursor parts[4], bool tests_last)
{
    if (!tests_last)
        leave_unless(walk, parts[1]);
    walk_statement(walk, parts[3]);
    walk_merge_all(walk, walk->exits.continues, parts[3]);
    walk_statement(walk, parts[2]);
    if (tests_last)
        leave_unless(walk, parts[1]);
}

static void walk_rounds(Walker *walk, CXCursor cursor, const CXCursor parts[4])
{
    uint32_t index = walk->loops->len;
    AgogeLoop record = {walk->loop, graph_add(&walk->graph, (AgogeNode){AGOGE_OP_TRIP, AGOGE_LONG,
                                                                        .value = index})};
    g_array_append_val(walk->loops, record);
    State start = state_copy(&walk->state);
    place_holders(walk);
    State before = state_copy(&walk->state);

    g_autoptr(GArray) breaks = g_array_new(FALSE, FALSE, sizeof(State));
    g_autoptr(GArray) continues = g_array_new(FALSE, FALSE, sizeof(State));
    Exits outer = walk->exits;
    unsigned n_returns = outer.returns->len;
    walk->exits = (Exits){breaks, continues, outer.returns, outer.result};
    walk->loop = index;
    walk->has_weighed = false;
    walk_sight(walk, cursor, value_scalar(record.trip));
    walk_round(walk, parts, cursor.kind == CXCursor_DoStmt);
    g_array_index(walk->loops, AgogeLoop, index).again = walk->state.path;
    Loop loop = {walk, &walk->graph, record.trip};
    explain_all(&loop, &start, &before, cursor);
    if (breaks->len == 1)
        find_exit_values(&loop, &g_array_index(breaks, State, 0), start.path);

    walk->loop = record.parent;
    walk->exits = outer;
    walk->state.path = AGOGE_EXPR_ZERO;
    walk_merge_all(walk, breaks, cursor);
    walk_resume(walk, start.path, n_returns);
    state_clear(&start);
    state_clear(&before);
}

void walk_loop(Walker *walk, CXCursor cursor)
{
    CXCursor parts[4];
    if (!syntax_split_loop(walk->unit, cursor, parts)) {
        walk_give_up(walk, cursor);
        return;
    }
    walk_statement(walk, parts[0]);
    walk_rounds(walk, cursor, parts);
    walk_end_scope(walk, parts, 1);
}
