/* Walks a kernel, and then keeps of the graph only what its accesses and loops need. */
#include "analyzer/body/walk.h"
#include "analyzer/kernels.h"

typedef struct {
    Walker *walk;
    Graph graph;
    GHashTable *resolved, *copied;
} BodyExport;

static guint hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean cursors_equal(const void *a, const void *b)
{
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

/* An expression's cursor also tells by which way it was reached, which must not count. */
static gboolean expressions_equal(const void *first, const void *second)
{
    const CXCursor *a = first, *b = second;
    return a->kind == b->kind && hash_cursor(a) == hash_cursor(b) &&
           clang_equalRanges(clang_getCursorExtent(*a), clang_getCursorExtent(*b));
}

static bool can_change(const Walker *walk, unsigned param)
{
    return walk->params[param]->kind == AGOGE_KIND_LOCAL ||
           (walk->usages[param].use & (AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED));
}

static AgogeExpr copy(BodyExport *export, AgogeExpr expr)
{
    void *found;
    if (expr <= AGOGE_EXPR_ONE)
        return expr;
    if (g_hash_table_lookup_extended(export->copied, GUINT_TO_POINTER(expr), NULL, &found))
        return GPOINTER_TO_UINT(found);
    AgogeNode node = graph_get(&export->walk->graph, expr);
    AgogeExpr result;
    if ((node.op == AGOGE_OP_UNKNOWN && !agoge_node_tests_pointer(&node)) ||
        (node.op == AGOGE_OP_LOAD && can_change(export->walk, node.value))) {
        result = graph_unknown(&export->graph, node.type);
    } else {
        node.a = copy(export, node.a);
        node.b = node.op == AGOGE_OP_LOAD ? 0 : copy(export, node.b);
        node.c = copy(export, node.c);
        result = graph_add(&export->graph, node);
    }
    g_hash_table_insert(export->copied, GUINT_TO_POINTER(expr), GUINT_TO_POINTER(result));
    return result;
}

static void export_expr(BodyExport *export, AgogeExpr *expr)
{
    *expr = copy(export, walk_resolve(export->walk, *expr, export->resolved));
}

/* What a node is made from, and what it goes into. */
enum {
    HAS_ID = 1,
    HAS_ARGUMENT = 2,
    IS_REAL = 4,  /* a float */
    MEETS_ID = 8, /* a float that an id goes into too */
};

static bool is_argument(const Walker *walk, AgogeNode node)
{
    return node.op == AGOGE_OP_LOAD && walk->params[node.value]->kind == AGOGE_KIND_SCALAR &&
           graph_get(&walk->graph, node.a).op == AGOGE_OP_CONSTANT;
}

static uint8_t *mark_inputs(const Walker *walk)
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

static void add_hint(BodyExport *export, AgogeExpr expr, AgogeHint kind)
{
    export_expr(export, &expr);
    AgogeExpr number = graph_constant(&export->graph, AGOGE_INT, kind);
    graph_add(&export->graph, (AgogeNode){AGOGE_OP_UNKNOWN, AGOGE_INT, expr, number});
}

/* `i % w` beside `i / w` shows the rows of a flat grid. */
static void hint_at_rows(BodyExport *export, const uint8_t *marks, AgogeExpr count)
{
    Walker *walk = export->walk;
    for (AgogeExpr expr = 0; expr < count; expr++) {
        AgogeNode node = graph_get(&walk->graph, expr);
        if (node.op != AGOGE_OP_REMAINDER || marks[node.a] != HAS_ID ||
            marks[node.b] != HAS_ARGUMENT)
            continue;
        AgogeExpr quotient = graph_binary(&walk->graph, AGOGE_OP_DIVIDE, node.a, node.b);
        if (quotient < count) {
            add_hint(export, expr, AGOGE_HINT_DIGIT);
            add_hint(export, quotient, AGOGE_HINT_DIGIT);
        }
    }
}

static void hint_at_unused_lanes(BodyExport *export)
{
    Walker *walk = export->walk;
    for (unsigned i = 0; i < MIN(walk->outline.n_params, walk->variables->len); i++) {
        const Variable *variable = &g_array_index(walk->variables, Variable, i);
        if (walk->params[i]->kind != AGOGE_KIND_SCALAR || variable->n_whole_uses > 0 ||
            !variable->used_lanes)
            continue;
        Value whole = walk_load(walk, value_pointer(i, graph_constant(&walk->graph, AGOGE_LONG, 0)),
                                syntax_type(variable->declaration));
        for (unsigned lane = 0; lane < whole.n_lanes; lane++)
            if (!(variable->used_lanes >> lane & 1))
                add_hint(export, whole.lanes[lane], AGOGE_HINT_UNUSED);
    }
}

/* Hints tell what an argument is for where no access depends on it, as the h of `y / (float)h`. */
static void add_hints(BodyExport *export)
{
    Walker *walk = export->walk;
    for_each_in (AgogeExpr, source, walk->sources)
        *source = walk_resolve(walk, *source, export->resolved);

    AgogeExpr count = walk->graph.nodes->len;
    g_autofree uint8_t *marks = mark_inputs(walk);
    hint_at_rows(export, marks, count);
    for_each_in (AgogeExpr, source, walk->sources)
        marks[*source] |= marks[*source] & HAS_ID ? IS_REAL | MEETS_ID : IS_REAL;
    for (AgogeExpr expr = count; expr-- > 0;) {
        AgogeNode node = graph_get(&walk->graph, expr);
        uint8_t uses = marks[expr] & (IS_REAL | MEETS_ID);
        if (uses && is_argument(walk, node))
            add_hint(export, expr, uses & MEETS_ID ? AGOGE_HINT_MEETS_ID : AGOGE_HINT_REAL);
        if (node.op > AGOGE_OP_LOAD) {
            marks[node.a] |= uses;
            marks[node.b] |= uses;
        }
    }
    hint_at_unused_lanes(export);
    for (unsigned i = 0; i < walk->outline.n_params; i++) {
        unsigned kinds = walk->usages[i].hints;
        if (!(walk->usages[i].use & ~AGOGE_USE_READ))
            kinds &= ~(1U << AGOGE_HINT_WEIGHED);
        for (; kinds; kinds &= kinds - 1)
            add_hint(export, graph_constant(&walk->graph, AGOGE_LONG, i), __builtin_ctz(kinds));
    }
}

static void export_graph(Walker *walk, AgogeBody *body)
{
    g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    BodyExport export = {walk, .resolved = resolved, .copied = copied};
    graph_init(&export.graph);
    for_each_in (AgogeLoop, loop, walk->loops) {
        export_expr(&export, &loop->trip);
        export_expr(&export, &loop->again);
    }
    for_each_in (AgogeBodyAccess, access, walk->accesses) {
        export_expr(&export, &access->offset);
        export_expr(&export, &access->guard);
    }
    for (guint i = 0; walk->sightings && i < walk->sightings->len; i++) {
        export_expr(&export, &g_array_index(walk->sightings, AgogeSighting, i).value);
        export_expr(&export, &g_array_index(walk->sightings, AgogeSighting, i).guard);
    }
    export_expr(&export, &walk->outline.barrier_guard);
    if (!walk->outline.gave_up.line)
        add_hints(&export);
    g_free(body->nodes);
    body->nodes = g_array_steal(export.graph.nodes, &body->n_nodes);
    graph_clear(&export.graph);
}

static void escape_all(Walker *walk, CXCursor kernel)
{
    unsigned first = walk->accesses->len;
    for (unsigned i = 0; i < walk->outline.n_params; i++) {
        if (walk->params[i]->space == AGOGE_SPACE_PRIVATE)
            walk->usages[i].use = AGOGE_USE_READ;
        else
            walk_escape(walk, value_pointer(i, AGOGE_EXPR_ZERO), kernel);
    }
    for (unsigned i = first; i < walk->accesses->len; i++)
        g_array_index(walk->accesses, AgogeBodyAccess, i).spot = walk->outline.gave_up;
}

static void walk_kernel(Walker *walk, CXCursor kernel)
{
    unsigned count = walk->outline.n_params;
    g_autofree Value *arguments = g_new(Value, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = value_pointer(i, graph_constant(&walk->graph, AGOGE_LONG, 0));
        if (walk->params[i]->space == AGOGE_SPACE_PRIVATE)
            arguments[i] =
                walk_load(walk, arguments[i], syntax_type(clang_Cursor_getArgument(kernel, i)));
    }
    walk_function(walk, kernel, arguments, count);
    for (unsigned i = 0; i < MIN(count, walk->variables->len); i++) {
        const Variable *variable = &g_array_index(walk->variables, Variable, i);
        if (walk->params[i]->space == AGOGE_SPACE_PRIVATE &&
            (variable->n_whole_uses || variable->used_lanes))
            walk->usages[i].use = AGOGE_USE_READ;
    }
    if (walk->outline.gave_up.line)
        escape_all(walk, kernel);
    else
        walk_bound_table_loads(walk);
}

static AgogeBody *finish(Walker *walk, CXCursor kernel)
{
    AgogeBody *body = g_new0(AgogeBody, 1);
    export_graph(walk, body);
    if (MAX(body->n_nodes, MAX(walk->accesses->len, walk->arrays->len)) > AGOGE_MAX_NODES) {
        g_array_set_size(walk->accesses, 0);
        g_array_set_size(walk->loops, 0);
        g_array_set_size(walk->arrays, 0);
        walk->outline.barrier_guard = AGOGE_EXPR_ONE;
        walk->sightings = NULL;
        walk_give_up(walk, kernel);
        escape_all(walk, kernel);
        export_graph(walk, body);
    }
    body->outline = walk->outline;
    body->accesses = g_array_steal(walk->accesses, &body->n_accesses);
    body->loops = g_array_steal(walk->loops, &body->n_loops);
    body->arrays = g_array_steal(walk->arrays, &body->n_arrays);
    body->n_names = walk->names->len;
    g_ptr_array_add(walk->names, NULL);
    body->names = (char **)g_ptr_array_steal(walk->names, NULL);
    return body;
}

/* Sets `is_unchanged` for the buffers that a loop loads from and that nothing writes. */
static AgogeBody *read_once(CXCursor function, const AgogeKernel *kernel, Usage *usages,
                            GHashTable *sought, GArray *sightings)
{
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(AgogeBodyAccess));
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(AgogeLoop));
    g_autoptr(GArray) arrays = g_array_new(FALSE, FALSE, sizeof(AgogeFixedArray));
    g_autoptr(GArray) table_loads = g_array_new(FALSE, FALSE, sizeof(TableLoad));
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) meanings = g_hash_table_new(NULL, NULL);
    Walker walk = {
        .unit = clang_Cursor_getTranslationUnit(function),
        .state = {AGOGE_EXPR_ONE, g_array_new(FALSE, TRUE, sizeof(Value))},
        .variables = variables,
        .variable_map = g_hash_table_new_full(hash_cursor, cursors_equal, g_free, NULL),
        .meanings = meanings,
        .accesses = accesses,
        .loops = loops,
        .arrays = arrays,
        .table_loads = table_loads,
        .sources = sources,
        .sought = sought,
        .sightings = sightings,
        .names = names,
        .outline = {kernel->n_params, .barrier_guard = AGOGE_EXPR_ONE},
        .params = kernel->params,
        .usages = usages,
        .loop = AGOGE_NO_LOOP,
    };
    for (size_t i = 0; i < kernel->n_params; i++)
        usages[i] = (Usage){.is_unchanged = usages[i].is_unchanged};
    graph_init(&walk.graph);
    walk_kernel(&walk, function);
    AgogeBody *body = finish(&walk, function);
    for (size_t i = 0; i < kernel->n_params; i++)
        usages[i].is_unchanged |= usages[i].is_reloaded && !can_change(&walk, i);

    graph_clear(&walk.graph);
    state_clear(&walk.state);
    g_hash_table_unref(walk.variable_map);
    return body;
}

/* That a buffer without `const` is never written shows only at the end. A second walk can then take
 * what a loop loads from it to be the same in every round. */
void agoge_read_body(CXCursor function, AgogeKernel *kernel)
{
    g_autofree Usage *usages = g_new0(Usage, kernel->n_params);
    AgogeBody *body = read_once(function, kernel, usages, NULL, NULL);
    bool knows_more = false;

    for (size_t i = 0; i < kernel->n_params; i++)
        knows_more |= usages[i].is_unchanged;
    if (knows_more) {
        agoge_body_free(body);
        body = read_once(function, kernel, usages, NULL, NULL);
    }
    agoge_kernel_set_body(kernel, body, agoge_find_cast_alignment(function));
    for (size_t i = 0; i < kernel->n_params; i++)
        agoge_kernel_edit_param(kernel, i)->use = usages[i].use;
}

AgogeBody *agoge_read_sightings(CXCursor function, const AgogeKernel *kernel, const GArray *sought,
                                GArray *sightings)
{
    g_autofree Usage *usages = g_new0(Usage, kernel->n_params + 1);
    g_autoptr(GHashTable) sites = g_hash_table_new(hash_cursor, expressions_equal);

    for (guint i = 0; i < sought->len; i++) {
        if (!clang_Cursor_isNull(CHILD(sought, i)))
            g_hash_table_insert(sites, &CHILD(sought, i), GUINT_TO_POINTER(i));
    }
    for (size_t i = 0; i < kernel->n_params; i++)
        usages[i].is_unchanged = kernel->params[i]->kind == AGOGE_KIND_BUFFER &&
                                 kernel->params[i]->use == AGOGE_USE_READ;

    AgogeBody *body = read_once(function, kernel, usages, sites, sightings);
    if (body->outline.gave_up.line)
        g_array_set_size(sightings, 0);
    return body;
}
