/* Hints tell what an argument is for where no access depends on it, as the h of `y / (float)h`. */
#include "analyzer/body/walk.h"

typedef enum {
    HAS_ID = 1,
    HAS_ARGUMENT = 2,
    IS_REAL = 4,
    MEETS_ID = 8,
} Marks;

static bool is_argument(const Walk *walk, AgogeNode node)
{
    return node.op == AGOGE_OP_LOAD && walk->params[node.value]->kind == AGOGE_KIND_SCALAR &&
           graph_get(&walk->graph, node.a).op == AGOGE_OP_CONSTANT;
}

static uint8_t *mark_inputs(const Walk *walk)
{
    uint8_t *marks = g_new0(uint8_t, walk->graph.nodes->len);
    for (AgogeExpr expr = 0; expr < walk->graph.nodes->len; expr++) {
        AgogeNode node = graph_get(&walk->graph, expr);
        if (node.op == AGOGE_OP_GLOBAL_ID || node.op == AGOGE_OP_GROUP_ID)
            marks[expr] = HAS_ID;
        else if (node.op == AGOGE_OP_LOAD)
            marks[expr] = is_argument(walk, node) ? HAS_ARGUMENT : 0;
        else
            marks[expr] = marks[node.a] | marks[node.b] | marks[node.c];
    }
    return marks;
}

static void add(GArray *hints, AgogeExpr expr, AgogeHint kind)
{
    g_array_append_val(hints, ((Hint){expr, kind}));
}

/* `i % w` beside `i / w` shows the rows of a flat grid. */
static void add_rows(Walk *walk, GArray *hints, const uint8_t *marks, AgogeExpr count)
{
    for (AgogeExpr expr = 0; expr < count; expr++) {
        AgogeNode node = graph_get(&walk->graph, expr);
        if (node.op != AGOGE_OP_REMAINDER || marks[node.a] != HAS_ID ||
            marks[node.b] != HAS_ARGUMENT)
            continue;
        AgogeExpr quotient = graph_binary(&walk->graph, AGOGE_OP_DIVIDE, node.a, node.b);
        if (quotient < count) {
            add(hints, expr, AGOGE_HINT_DIGIT);
            add(hints, quotient, AGOGE_HINT_DIGIT);
        }
    }
}

static void add_unused_lanes(Walk *walk, GArray *hints)
{
    for (unsigned i = 0; i < MIN(walk->outline.n_params, walk->variables->len); i++) {
        const Variable *variable = &g_array_index(walk->variables, Variable, i);
        if (walk->params[i]->kind != AGOGE_KIND_SCALAR || variable->n_whole_uses > 0 ||
            !variable->used_lanes)
            continue;
        Value whole = walk_load(walk, value_pointer(i, graph_constant(&walk->graph, AGOGE_LONG, 0)),
                                syntax_type(variable->declaration));
        for (unsigned lane = 0; lane < whole.n_lanes; lane++)
            if (!(variable->used_lanes >> lane & 1))
                add(hints, whole.lanes[lane], AGOGE_HINT_UNUSED);
    }
}

GArray *hints_find(Walk *walk, GHashTable *resolved)
{
    GArray *hints = g_array_new(FALSE, FALSE, sizeof(Hint));
    if (walk->outline.gave_up.line)
        return hints;
    AgogeExpr *sources = (AgogeExpr *)walk->sources->data;
    for (unsigned i = 0; i < walk->sources->len; i++)
        sources[i] = walk_resolve(walk, sources[i], resolved);

    AgogeExpr count = walk->graph.nodes->len;
    g_autofree uint8_t *marks = mark_inputs(walk);
    add_rows(walk, hints, marks, count);
    for (unsigned i = 0; i < walk->sources->len; i++)
        marks[sources[i]] |= marks[sources[i]] & HAS_ID ? IS_REAL | MEETS_ID : IS_REAL;
    for (AgogeExpr expr = count; expr-- > 0;) {
        AgogeNode node = graph_get(&walk->graph, expr);
        uint8_t uses = marks[expr] & (IS_REAL | MEETS_ID);
        if (uses && is_argument(walk, node))
            add(hints, expr, uses & MEETS_ID ? AGOGE_HINT_MEETS_ID : AGOGE_HINT_REAL);
        if (node.op > AGOGE_OP_LOAD) {
            marks[node.a] |= uses;
            marks[node.b] |= uses;
        }
    }
    add_unused_lanes(walk, hints);
    for (unsigned i = 0; i < walk->outline.n_params; i++) {
        unsigned kinds = walk->usages[i].hints;
        if (!(walk->usages[i].use & ~AGOGE_USE_READ))
            kinds &= ~(1U << AGOGE_HINT_WEIGHED);
        for (; kinds; kinds &= kinds - 1)
            add(hints, graph_constant(&walk->graph, AGOGE_LONG, i), __builtin_ctz(kinds));
    }
    return hints;
}
