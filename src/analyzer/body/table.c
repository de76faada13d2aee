/* An array of integers that is initialised and never written, such as the offsets of neighbours,
 * gives nothing outside the range of its initialiser. */
#include "analyzer/body/walk.h"

#define MAX_NESTING 8

typedef struct {
    unsigned memory;
    AgogeScalar type;
    AgogeInterval range;
    GArray *loads; /* AgogeExpr, each an unknown of its own */
} Table;

static bool widen(AgogeInterval *range, CXCursor initializer, int depth)
{
    enum CXCursorKind kind = clang_getCursorKind(initializer);
    int64_t number;
    if (kind != CXCursor_InitListExpr && kind != CXCursor_CompoundLiteralExpr) {
        if (!syntax_evaluate(initializer, &number))
            return false;
        *range = agoge_interval_join(*range, agoge_interval_point(number));
        return true;
    }
    g_autoptr(GArray) children = agoge_clang_children(initializer);
    for (unsigned i = 0; i < children->len; i++)
        if (depth == MAX_NESTING || !widen(range, CHILD(children, i), depth + 1))
            return false;
    return true;
}

static void clear_table(void *table)
{
    g_array_unref(((Table *)table)->loads);
}

GArray *tables_new(void)
{
    GArray *tables = g_array_new(FALSE, FALSE, sizeof(Table));
    g_array_set_clear_func(tables, clear_table);
    return tables;
}

void tables_add(Walk *walk, unsigned memory, CXCursor declaration)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    CXType type = syntax_type(declaration);
    while (syntax_is_array(type))
        type = clang_getCanonicalType(clang_getArrayElementType(type));

    /* Elements that are left out are 0. A global variable is open to other kernels. */
    Table table = {memory, .range = {0, 0}};
    if (clang_Cursor_isNull(initializer) || !syntax_integer_lanes(type, &table.type) ||
        syntax_is_global(syntax_type(declaration)) || !widen(&table.range, initializer, 0))
        return;
    table.loads = g_array_new(FALSE, FALSE, sizeof(AgogeExpr));
    g_array_append_val(walk->tables, table);
}

Value tables_load(Walk *walk, unsigned memory, CXType type)
{
    Value value = walk_unknown(walk, type);
    for (unsigned i = 0; i < walk->tables->len && value.n_lanes > 0; i++) {
        Table *table = &g_array_index(walk->tables, Table, i);
        if (table->memory == memory && table->type == graph_type(&walk->graph, value.lanes[0]))
            g_array_append_vals(table->loads, value.lanes, value.n_lanes);
    }
    return value;
}

static bool is_written(const Walk *walk, unsigned memory)
{
    for (unsigned i = 0; i < walk->accesses->len; i++) {
        const AgogeBodyAccess *access = &g_array_index(walk->accesses, AgogeBodyAccess, i);
        if (access->memory == memory && access->use != AGOGE_USE_READ)
            return true;
    }
    return false;
}

void tables_bound_loads(Walk *walk)
{
    for (unsigned i = 0; i < walk->tables->len; i++) {
        const Table *table = &g_array_index(walk->tables, Table, i);
        if (is_written(walk, table->memory))
            continue;
        for (unsigned j = 0; j < table->loads->len; j++)
            walk_define(walk, g_array_index(table->loads, AgogeExpr, j),
                        graph_confine(&walk->graph, graph_unknown(&walk->graph, table->type),
                                      table->range));
    }
}
