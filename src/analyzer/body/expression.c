#include "analyzer/body/walk.h"

static Lvalue just(Value value)
{
    return (Lvalue){LVALUE_NONE, value};
}

static Lvalue constant(Walker *walk, CXCursor cursor)
{
    int64_t number;
    AgogeScalar scalar;
    if (syntax_integer_lanes(syntax_type(cursor), &scalar) != 1 ||
        !syntax_evaluate(cursor, &number))
        return just((Value){0});
    return just(value_scalar(graph_constant(&walk->graph, scalar, number)));
}

/* Walks the operands of something that is not understood. */
static Lvalue opaque(Walker *walk, const GArray *children)
{
    Value result = {0};
    for_each_in (CXCursor, child, children) {
        Value value = walk_value(walk, *child);
        walk_escape(walk, value, *child);
        result = real_blend(walk, result, value);
    }
    return just(result);
}

static Lvalue reference(Walker *walk, CXCursor cursor)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_VarDecl && syntax_is_array(syntax_type(declaration)))
        return (Lvalue){LVALUE_MEMORY, walk_fixed_array(walk, declaration)};
    if (declaration.kind != CXCursor_ParmDecl &&
        (declaration.kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(declaration)))
        return constant(walk, cursor);

    unsigned variable = walk_find_variable(walk, declaration);
    g_array_index(walk->variables, Variable, variable).n_whole_uses++;
    return (Lvalue){LVALUE_VARIABLE, state_get(&walk->state, variable), variable};
}

/* What lies `count` times `size` bytes into a struct or an array within one. */
static Lvalue part(Walker *walk, Lvalue whole, AgogeExpr count, int64_t size, CXType type)
{
    Value address = walk_advance(walk, whole.value, count, size);
    if (whole.kind == LVALUE_MEMORY)
        return (Lvalue){LVALUE_MEMORY, address};
    Value value = address;
    if (address.kind == VALUE_COPY && !syntax_is_array(type))
        value = walk_load(walk, address, type);
    return (Lvalue){whole.kind == LVALUE_NONE ? LVALUE_NONE : LVALUE_PART, value, whole.variable,
                    -1};
}

static Lvalue member(Walker *walk, CXCursor cursor, CXCursor base)
{
    CXType type = syntax_type(base);
    Lvalue whole = type.kind == CXType_Record ? walk_lvalue(walk, base)
                                              : (Lvalue){LVALUE_MEMORY, walk_value(walk, base)};
    /* Asking the record by name also finds the fields of its unnamed members. */
    if (type.kind != CXType_Record)
        type = syntax_is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    long long bits = clang_Type_getOffsetOf(type, agoge_clang_name(cursor));
    AgogeExpr offset = bits < 0 ? graph_unknown(&walk->graph, AGOGE_LONG)
                                : graph_constant(&walk->graph, AGOGE_LONG, bits / 8);
    return part(walk, whole, offset, 1, syntax_type(cursor));
}

/* reference() has counted the v of `v.xy` as a use of all of it. Only these lanes are used. */
static void use_lanes(Variable *variable, const unsigned *lanes, unsigned count)
{
    variable->n_whole_uses -= count > 0;
    for (unsigned i = 0; i < count; i++)
        variable->used_lanes |= 1U << lanes[i];
}

/* Some lanes of a vector; `count` is 0 if it is not known which. */
static Lvalue pick_lanes(Walker *walk, CXCursor base, const unsigned *lanes, unsigned count,
                         CXCursor cursor)
{
    Graph *graph = &walk->graph;
    CXType type = syntax_type(base);
    bool is_vector = syntax_is_vector(type);
    Lvalue whole =
        is_vector ? walk_lvalue(walk, base) : (Lvalue){LVALUE_MEMORY, walk_value(walk, base)};
    if (whole.kind == LVALUE_MEMORY) {
        int64_t size = clang_Type_getSizeOf(syntax_type(cursor));
        if (count == 1)
            return part(walk, whole, graph_constant(graph, AGOGE_LONG, lanes[0]), size, type);
        int64_t room = (is_vector ? clang_Type_getSizeOf(type) : syntax_pointee_size(type)) - size;
        AgogeExpr anywhere = graph_binary(graph, AGOGE_OP_MIN, graph_unknown(graph, AGOGE_UINT),
                                          graph_constant(graph, AGOGE_UINT, MAX(room, 0)));
        whole = part(walk, whole, anywhere, 1, type);
        whole.is_scattered = true;
        return whole;
    }
    if (whole.kind == LVALUE_VARIABLE)
        use_lanes(&g_array_index(walk->variables, Variable, whole.variable), lanes, count);
    Value value = {VALUE_INTEGERS, .n_lanes = count}, real = {0};
    if (syntax_real_kind(type) == syntax_real_kind(syntax_type(cursor)))
        real.real = whole.value.real;
    real.real.n_near = 0;
    bool is_known = count > 0 && whole.value.kind == VALUE_INTEGERS;
    for (unsigned i = 0; i < count; i++) {
        is_known = is_known && lanes[i] < whole.value.n_lanes;
        value.lanes[i] = whole.value.lanes[lanes[i]];
    }
    return (Lvalue){whole.kind == LVALUE_NONE ? LVALUE_NONE : LVALUE_PART, is_known ? value : real,
                    whole.variable,
                    count == 1 && whole.kind == LVALUE_VARIABLE ? (int)lanes[0] : -1};
}

static Lvalue subscript(Walker *walk, CXCursor cursor, CXCursor base, CXCursor index)
{
    AgogeScalar scalar;
    if (syntax_is_vector(syntax_type(base))) {
        walk_value(walk, index);
        return pick_lanes(walk, base, NULL, 0, cursor);
    }
    if (syntax_integer_lanes(syntax_type(base), &scalar))
        return subscript(walk, cursor, index, base);
    Value pointer = walk_value(walk, base);
    AgogeExpr count = walk_integer(walk, walk_value(walk, index), AGOGE_LONG);
    return (Lvalue){LVALUE_MEMORY,
                    walk_advance(walk, pointer, count, syntax_pointee_size(syntax_type(base)))};
}

/* A cast to a vector makes -1 of true, and arithmetic with one makes 1. libclang shows both alike.
 */
static bool spreads_bool(CXCursor cursor, CXCursor operand)
{
    if (!syntax_is_vector(syntax_type(cursor)))
        return false;
    while (operand.kind == CXCursor_UnexposedExpr && syntax_type(operand).kind != CXType_Bool)
        operand = agoge_clang_last_child(operand);
    return syntax_type(operand).kind == CXType_Bool;
}

static Lvalue cast(Walker *walk, CXCursor cursor, CXCursor operand)
{
    Value value = walk_value(walk, operand);

    return just(spreads_bool(cursor, operand)
                    ? walk_unknown(walk, syntax_type(cursor))
                    : walk_convert(walk, value, syntax_type(cursor), cursor));
}

/* libclang has one kind for implicit conversions, swizzles and as_type. Only the first covers the
 * same text as its operand. */
static Lvalue unexposed(Walker *walk, CXCursor cursor, const GArray *children)
{
    if (children->len != 1)
        return opaque(walk, children);
    CXCursor operand = CHILD(children, 0);
    CXType from = syntax_type(operand), to = syntax_type(cursor);
    bool picks = syntax_is_vector(from) && clang_getNumElements(from) != clang_getNumElements(to);
    if (!picks && clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(operand)))
        return cast(walk, cursor, operand);
    if (!syntax_is_vector(from) && !syntax_is_vector(clang_getPointeeType(from)))
        return opaque(walk, children);
    unsigned lanes[MAX_LANES];
    return pick_lanes(walk, operand, lanes, syntax_swizzle(walk->unit, cursor, lanes), cursor);
}

static Lvalue real_vector(Walker *walk, const GArray *children)
{
    Value vector = {0};
    unsigned n_lanes = 0;
    for_each_in (CXCursor, child, children) {
        CXType type = syntax_type(*child);
        vector = real_append(walk, vector, n_lanes, walk_value(walk, *child));
        n_lanes += syntax_is_vector(type) ? (unsigned)clang_getNumElements(type) : 1;
    }
    return just(vector);
}

static Lvalue initializer_list(Walker *walk, CXCursor cursor, const GArray *children)
{
    AgogeScalar scalar;
    unsigned n_lanes = syntax_integer_lanes(syntax_type(cursor), &scalar);
    if (n_lanes == 0)
        return syntax_real_kind(syntax_type(cursor)) ? real_vector(walk, children)
                                                     : opaque(walk, children);
    Value vector = {VALUE_INTEGERS};
    for (unsigned i = 0; i < children->len; i++) {
        Value value = walk_value(walk, CHILD(children, i));
        for (unsigned j = 0; j < value.n_lanes && vector.n_lanes < n_lanes; j++)
            vector.lanes[vector.n_lanes++] = graph_cast(&walk->graph, scalar, value.lanes[j]);
    }
    return just(vector.n_lanes == n_lanes ? vector : (Value){0});
}

static Lvalue conditional(Walker *walk, CXCursor cursor, const GArray *children)
{
    if (syntax_is_vector(syntax_type(CHILD(children, 0))))
        return opaque(walk, children);
    AgogeExpr condition = walk_condition(walk, CHILD(children, 0));
    State other = walk_fork(walk, condition);
    Value first = walk_value(walk, CHILD(children, 1));
    walk_swap(walk, &other);
    Value second = walk_value(walk, CHILD(children, 2));
    walk_merge(walk, &other, cursor);
    return just(walk_choose(walk, condition, first, second, cursor));
}

static Lvalue dispatch(Walker *walk, CXCursor cursor)
{
    g_autoptr(GArray) children = agoge_clang_children(cursor);
    unsigned count = children->len;
    CXCursor first = count ? CHILD(children, 0) : clang_getNullCursor();
    CXCursor last = count ? CHILD(children, count - 1) : first;
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_UnaryExpr:
        return constant(walk, cursor);
    case CXCursor_DeclRefExpr:
        return reference(walk, cursor);
    case CXCursor_ParenExpr:
        return walk_lvalue(walk, last);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return cast(walk, cursor, last);
    case CXCursor_UnexposedExpr:
        return unexposed(walk, cursor, children);
    case CXCursor_MemberRefExpr:
        return member(walk, cursor, last);
    case CXCursor_ArraySubscriptExpr:
        return subscript(walk, cursor, first, last);
    case CXCursor_InitListExpr:
        return initializer_list(walk, cursor, children);
    case CXCursor_ConditionalOperator:
        return count == 3 ? conditional(walk, cursor, children) : opaque(walk, children);
    case CXCursor_UnaryOperator:
        return walk_unary(walk, cursor, last);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return just(walk_binary(walk, cursor, first, last));
    case CXCursor_CallExpr:
        return just(walk_call(walk, cursor));
    case CXCursor_FloatingLiteral:
        return just(real_literal(cursor));
    case CXCursor_StringLiteral:
        return just((Value){0});
    default:
        walk_give_up(walk, cursor);
        return just((Value){0});
    }
}

Lvalue walk_lvalue(Walker *walk, CXCursor cursor)
{
    if (!walk_descend(walk, cursor))
        return just((Value){0});
    Lvalue target = dispatch(walk, cursor);
    walk_sight(walk, cursor, target.value);
    walk->depth--;
    return target;
}

Value walk_value(Walker *walk, CXCursor cursor)
{
    return walk_read(walk, walk_lvalue(walk, cursor), cursor);
}

AgogeExpr walk_condition(Walker *walk, CXCursor cursor)
{
    Value value = walk_value(walk, cursor);
    if (value.kind == VALUE_POINTER)
        return walk_test_pointer(walk, value);
    if (value.kind != VALUE_INTEGERS || value.n_lanes != 1)
        return graph_maybe(&walk->graph);
    /* A condition kept in a bool is the same condition. */
    AgogeExpr expr = value.lanes[0];
    AgogeNode node = graph_get(&walk->graph, expr);
    if (node.op == AGOGE_OP_CAST && graph_get(&walk->graph, node.a).op >= AGOGE_OP_LESS)
        expr = node.a;
    return graph_truth(&walk->graph, expr);
}
