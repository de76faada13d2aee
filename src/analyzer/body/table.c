/* An array of integers that is initialised and never written, such as the offsets of neighbours,
 * gives nothing outside the range of its initialiser. */
#include "analyzer/body/walk.h"

#define MAX_NESTING 8

static bool widen(AgogeInterval *range, CXCursor initializer, int depth)
{
    int64_t number;
    if (initializer.kind != CXCursor_InitListExpr &&
        initializer.kind != CXCursor_CompoundLiteralExpr) {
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

/* False unless it is an array of integers whose initialiser is known. */
static bool read_table(CXCursor declaration, AgogeScalar *scalar, AgogeInterval *range)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    CXType type = syntax_type(declaration);
    while (syntax_is_array(type))
        type = clang_getCanonicalType(clang_getArrayElementType(type));

    /* Elements that are left out are 0. A global variable is open to other kernels. */
    *range = agoge_interval_point(0);
    return !clang_Cursor_isNull(initializer) && syntax_integer_lanes(type, scalar) &&
           !syntax_lies_in(syntax_type(declaration), "__global ") && widen(range, initializer, 0);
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
    Graph *graph = &walk->graph;
    for (unsigned i = 0; i < walk->variables->len; i++) {
        const Variable *array = &g_array_index(walk->variables, Variable, i);
        AgogeScalar type;
        AgogeInterval range;
        if (!array->memory || !read_table(array->declaration, &type, &range) ||
            is_written(walk, array->memory - 1))
            continue;
        for (unsigned j = 0; j < walk->table_loads->len; j++) {
            TableLoad load = g_array_index(walk->table_loads, TableLoad, j);
            if (load.memory == array->memory - 1 && graph_type(graph, load.unknown) == type)
                walk_define(walk, load.unknown,
                            graph_confine(graph, graph_unknown(graph, type), range));
        }
    }
}
