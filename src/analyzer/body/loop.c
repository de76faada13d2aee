/* A loop's body is walked once, with a placeholder in every variable. What the variable holds at
 * the end then shows what the placeholder means, in terms of the number of rounds so far. */
#include "analyzer/body/walk.h"

AgogeExpr walk_resolve(Walk *walk, AgogeExpr expr, GHashTable *done)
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

void walk_define(Walk *walk, AgogeExpr placeholder, AgogeExpr meaning)
{
    g_hash_table_insert(walk->meanings, GUINT_TO_POINTER(placeholder), GUINT_TO_POINTER(meaning));
}

/* A variable that ends a round as another kind of thing, such as a pointer into another buffer,
 * keeps its unknown placeholder. What was done through it is no longer certain. */
static bool keeps_its_kind(Walk *walk, unsigned variable, Value before, Value after, CXCursor where)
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

static void explain_all(Loop *loop, const State *start, const State *before, CXCursor where)
{
    Walk *walk = loop->walk;
    const State *after = walk->state.path == AGOGE_EXPR_ZERO ? before : &walk->state;
    for (LoopPass pass = LOOP_UNCHANGED; pass <= LOOP_OTHERS; pass++) {
        g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);
        g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(AgogeExpr[2]));
        loop->resolved = resolved;
        for (unsigned i = 0; i < MAX(before->values->len, after->values->len); i++) {
            Value old = state_get(before, i), new = state_get(after, i);
            if (!keeps_its_kind(walk, i, old, new, where))
                continue;
            for (unsigned lane = 0; lane < old.n_lanes; lane++) {
                AgogeExpr pair[] = {old.lanes[lane], 0};
                if (!g_hash_table_contains(walk->meanings, GUINT_TO_POINTER(pair[0])) &&
                    loop_explain(loop, pass, state_get(start, i).lanes[lane], pair[0],
                                 new.lanes[lane], &pair[1]))
                    g_array_append_vals(meanings, pair, 1);
            }
        }
        const AgogeExpr *pairs = (const AgogeExpr *)meanings->data;
        for (unsigned i = 0; i < meanings->len; i++)
            walk_define(walk, pairs[2 * i], pairs[2 * i + 1]);
    }
}

static void place_holders(Walk *walk)
{
    for (unsigned i = 0; i < walk->state.values->len; i++) {
        Value *value = &g_array_index(walk->state.values, Value, i);
        value->real.has_low = value->real.has_high = false;
        value->real.low = value->real.high = 0;
        for (unsigned lane = 0; lane < value->n_lanes; lane++)
            value->lanes[lane] =
                graph_unknown(&walk->graph, graph_type(&walk->graph, value->lanes[lane]));
    }
}

static void leave_unless(Walk *walk, CXCursor condition)
{
    if (clang_Cursor_isNull(condition))
        return;
    State left = walk_fork(walk, walk_condition(walk, condition));
    g_array_append_val(walk->exits.breaks, left);
}

/* `parts` are those of a for loop. */
static void walk_round(Walk *walk, const CXCursor parts[4], bool tests_last)
{
    if (!tests_last)
        leave_unless(walk, parts[1]);
    walk_statement(walk, parts[3]);
    walk_merge_all(walk, walk->exits.continues, parts[3]);
    walk_statement(walk, parts[2]);
    if (tests_last)
        leave_unless(walk, parts[1]);
}

static void walk_rounds(Walk *walk, CXCursor cursor, const CXCursor parts[4])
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
    walk_round(walk, parts, cursor.kind == CXCursor_DoStmt);
    g_array_index(walk->loops, AgogeLoop, index).again = walk->state.path;
    Loop loop = {walk, &walk->graph, record.trip};
    explain_all(&loop, &start, &before, cursor);
    if (breaks->len == 1)
        loop_settle_exit(&loop, &g_array_index(breaks, State, 0), start.path);

    walk->loop = record.parent;
    walk->exits = outer;
    walk->state.path = AGOGE_EXPR_ZERO;
    walk_merge_all(walk, breaks, cursor);
    walk_resume(walk, start.path, n_returns);
    state_clear(&start);
    state_clear(&before);
}

void walk_loop(Walk *walk, CXCursor cursor)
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
