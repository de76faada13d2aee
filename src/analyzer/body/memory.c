#include "analyzer/body/walk.h"

#define MAX_NESTING 8

static uint32_t add_name(Walker *walk, const char *name)
{
    unsigned index;
    if (g_ptr_array_find_with_equal_func(walk->names, name, g_str_equal, &index))
        return index;
    g_ptr_array_add(walk->names, g_strdup(name));
    return walk->names->len - 1;
}

AgogeSpot walk_spot(Walker *walk, CXCursor cursor)
{
    AgogePlace place = agoge_clang_cursor_place(cursor);
    return (AgogeSpot){add_name(walk, place.file ? place.file : ""), place.line, place.column};
}

Value walk_advance(Walker *walk, Value pointer, AgogeExpr count, int64_t size)
{
    Graph *graph = &walk->graph;
    if (pointer.kind != VALUE_POINTER && pointer.kind != VALUE_COPY)
        return (Value){0};
    AgogeExpr bytes =
        size > 0 ? graph_constant(graph, AGOGE_LONG, size) : graph_unknown(graph, AGOGE_LONG);
    AgogeExpr step =
        graph_binary(graph, AGOGE_OP_MULTIPLY, graph_cast(graph, AGOGE_LONG, count), bytes);
    pointer.lanes[0] = graph_binary(graph, AGOGE_OP_ADD, pointer.lanes[0], step);
    return pointer;
}

static bool describe_array(CXType type, AgogeFixedArray *array)
{
    long long bytes = clang_Type_getSizeOf(type);
    uint32_t sizes[G_N_ELEMENTS(array->size)];
    array->space =
        agoge_clang_space(type) == AGOGE_SPACE_LOCAL ? AGOGE_SPACE_LOCAL : AGOGE_SPACE_PRIVATE;
    while (type.kind == CXType_ConstantArray && array->rank < G_N_ELEMENTS(sizes)) {
        sizes[array->rank++] = clang_getArraySize(type);
        type = clang_getCanonicalType(clang_getArrayElementType(type));
    }
    for (unsigned axis = 0; axis < array->rank; axis++)
        array->size[axis] = sizes[array->rank - 1 - axis];
    array->element_size = clang_Type_getSizeOf(type);
    return bytes > 0 && bytes <= UINT32_MAX;
}

Value walk_fixed_array(Walker *walk, CXCursor declaration)
{
    unsigned index = walk_find_variable(walk, declaration);
    Variable *variable = &g_array_index(walk->variables, Variable, index);
    if (!variable->memory) {
        AgogeFixedArray array = {0};
        if (!describe_array(syntax_type(declaration), &array))
            return (Value){0};
        array.name = add_name(walk, agoge_clang_name(declaration));
        g_array_append_val(walk->arrays, array);
        variable->memory = walk->outline.n_params + walk->arrays->len;
    }
    return value_pointer(variable->memory - 1, graph_constant(&walk->graph, AGOGE_LONG, 0));
}

static bool is_read_only(const Walker *walk, unsigned memory)
{
    if (memory >= walk->outline.n_params)
        return false;
    const AgogeParam *param = walk->params[memory];
    return param->kind == AGOGE_KIND_SCALAR || param->access == AGOGE_ACCESS_READ_ONLY;
}

/* Whether a buffer is written shows only at the end. Until then, operand b keeps each load from it
 * apart from the others. */
Value walk_load(Walker *walk, Value pointer, CXType type)
{
    Graph *graph = &walk->graph;
    if (pointer.kind == VALUE_UNKNOWN)
        return walk_unknown(walk, type);
    if (pointer.memory >= walk->outline.n_params) {
        Value value = walk_unknown(walk, type);
        for (unsigned i = 0; i < value.n_lanes; i++)
            g_array_append_val(walk->table_loads, ((TableLoad){pointer.memory, value.lanes[i]}));
        return value;
    }
    if (type.kind == CXType_Record)
        return (Value){VALUE_COPY, pointer.memory, 1, {pointer.lanes[0]}};
    AgogeScalar scalar;
    Value value = {.n_lanes = syntax_integer_lanes(type, &scalar)};
    for (unsigned i = 0; i < value.n_lanes; i++) {
        Value lane = walk_advance(walk, pointer, graph_constant(graph, AGOGE_LONG, i),
                                  (int64_t)agoge_scalar_get_size(scalar));
        bool is_steady =
            is_read_only(walk, pointer.memory) || walk->usages[pointer.memory].is_unchanged;
        AgogeExpr moment = is_steady ? 0 : graph_unknown(graph, scalar);
        walk->usages[pointer.memory].is_reloaded |= !is_steady && walk->loop != AGOGE_NO_LOOP;
        value.kind = VALUE_INTEGERS;
        value.lanes[i] = graph_add(graph, (AgogeNode){AGOGE_OP_LOAD, scalar, lane.lanes[0], moment,
                                                      .value = pointer.memory});
    }
    return value;
}

static void record(Walker *walk, AgogeBodyAccess access, CXCursor where)
{
    if (access.memory < walk->outline.n_params)
        walk->usages[access.memory].use |= access.use;
    access.spot = walk_spot(walk, where);
    g_array_append_val(walk->accesses, access);
}

void walk_access(Walker *walk, Value pointer, AgogeBodyAccess access, CXCursor where)
{
    if (pointer.kind != VALUE_POINTER || walk->state.path == AGOGE_EXPR_ZERO)
        return;
    access.memory = pointer.memory;
    access.offset = pointer.lanes[0];
    access.guard = walk->state.path;
    access.loop = walk->loop;
    record(walk, access, where);
}

void walk_sight(Walker *walk, CXCursor cursor, Value value)
{
    void *site;
    if (!walk->sought || walk->state.path == AGOGE_EXPR_ZERO ||
        !g_hash_table_lookup_extended(walk->sought, &cursor, NULL, &site))
        return;

    AgogeSighting sighting = {GPOINTER_TO_UINT(site),
                              .memory =
                                  value.kind == VALUE_POINTER ? value.memory : AGOGE_NO_MEMORY,
                              .guard = walk->state.path, .loop = walk->loop};
    for (unsigned lane = 0; lane < MAX(value.n_lanes, 1); lane++) {
        sighting.value =
            value.n_lanes ? value.lanes[lane] : graph_unknown(&walk->graph, AGOGE_LONG);
        g_array_append_val(walk->sightings, sighting);
    }
}

void walk_escape(Walker *walk, Value value, CXCursor where)
{
    if (value.kind != VALUE_POINTER)
        return;
    AgogeBodyAccess access = {
        .memory = value.memory,
        .offset = graph_unknown(&walk->graph, AGOGE_LONG),
        .size = 1,
        .guard = AGOGE_EXPR_ONE,
        .loop = AGOGE_NO_LOOP,
        .use = AGOGE_USE_READ | (is_read_only(walk, value.memory) ? 0 : AGOGE_USE_WRITTEN),
    };
    record(walk, access, where);
}

void walk_expose(Walker *walk, unsigned variable, CXCursor where)
{
    g_array_index(walk->variables, Variable, variable).is_exposed = true;
    walk_escape(walk, state_get(&walk->state, variable), where);
}

static bool is_exposed(const Walker *walk, unsigned variable)
{
    return g_array_index(walk->variables, Variable, variable).is_exposed;
}

/* An access to a 3-vector leaves out its padding. */
static void access_value(Walker *walk, Value pointer, AgogeUse use, CXCursor cursor)
{
    CXType type = syntax_type(cursor);
    long long size = clang_Type_getSizeOf(type);
    if (syntax_is_vector(type) && clang_getNumElements(type) == 3)
        size = size / 4 * 3;
    walk_access(walk, pointer, (AgogeBodyAccess){.size = CLAMP(size, 1, UINT32_MAX), .use = use},
                cursor);
}

void walk_weigh(Walker *walk, Value value)
{
    walk->has_weighed = true;
    if (value.loaded_from)
        walk->usages[value.loaded_from - 1].hints |= 1U << AGOGE_HINT_WEIGHED;
}

Value walk_read(Walker *walk, Lvalue target, CXCursor cursor)
{
    CXType type = syntax_type(cursor);
    Value value = target.value;
    if (target.kind == LVALUE_MEMORY) {
        if (syntax_is_array(type))
            return value;
        access_value(walk, value, AGOGE_USE_READ, cursor);
        Value loaded =
            target.is_scattered ? walk_unknown(walk, type) : walk_load(walk, value, type);
        if (walk_points_into_param(walk, value) &&
            !(walk->usages[value.memory].use & AGOGE_USE_WRITTEN))
            loaded.loaded_from = value.memory + 1;
        return loaded;
    }
    if (target.kind == LVALUE_PART && syntax_is_array(type))
        walk_expose(walk, target.variable, cursor);
    if (target.kind != LVALUE_NONE && is_exposed(walk, target.variable)) {
        walk_escape(walk, value, cursor);
        return walk_unknown(walk, type);
    }
    return value.kind == VALUE_UNKNOWN && !syntax_real_kind(type) ? walk_unknown(walk, type)
                                                                  : value;
}

void walk_write(Walker *walk, Lvalue target, Value value, CXCursor cursor)
{
    if (target.kind == LVALUE_VARIABLE && !is_exposed(walk, target.variable)) {
        state_set(&walk->state, target.variable, value);
        return;
    }
    walk_escape(walk, value, cursor);
    if (target.kind == LVALUE_MEMORY)
        access_value(walk, target.value, AGOGE_USE_WRITTEN, cursor);
    if (target.kind != LVALUE_PART)
        return;
    Value whole = state_get(&walk->state, target.variable);
    if (whole.kind == VALUE_INTEGERS && (unsigned)target.lane < whole.n_lanes)
        whole.lanes[target.lane] =
            walk_integer(walk, value, graph_type(&walk->graph, whole.lanes[0]));
    else
        whole = (Value){0};
    state_set(&walk->state, target.variable, whole);
}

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
    for_each_in (CXCursor, child, children)
        if (depth == MAX_NESTING || !widen(range, *child, depth + 1))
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
           agoge_clang_space(syntax_type(declaration)) != AGOGE_SPACE_GLOBAL &&
           widen(range, initializer, 0);
}

static bool is_written(const Walker *walk, unsigned memory)
{
    for_each_in (AgogeBodyAccess, access, walk->accesses)
        if (access->memory == memory && access->use != AGOGE_USE_READ)
            return true;
    return false;
}

/* An array of integers that is initialised and never written, such as the offsets of neighbours,
 * gives nothing outside the range of its initialiser. */
void walk_bound_table_loads(Walker *walk)
{
    Graph *graph = &walk->graph;
    for_each_in (Variable, array, walk->variables) {
        AgogeScalar type;
        AgogeInterval range;
        if (!array->memory || !read_table(array->declaration, &type, &range) ||
            is_written(walk, array->memory - 1))
            continue;
        for_each_in (TableLoad, load, walk->table_loads)
            if (load->memory == array->memory - 1 && graph_type(graph, load->unknown) == type)
                walk_define(walk, load->unknown,
                            graph_confine(graph, graph_unknown(graph, type), range));
    }
}
