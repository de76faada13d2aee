#include "analyzer/body/walk.h"

/* Lane by lane; a scalar counts for every lane. */
Value walk_lanes(Walker *walk, AgogeOp op, Value a, Value b)
{
    if (op == AGOGE_OP_MIN || op == AGOGE_OP_MAX) {
        walk_weigh(walk, a);
        walk_weigh(walk, b);
    }
    if (a.kind != VALUE_INTEGERS || b.kind != VALUE_INTEGERS)
        return real_apply(walk, op, a, b);
    Value result = {VALUE_INTEGERS, .n_lanes = MAX(a.n_lanes, b.n_lanes)};
    for (unsigned i = 0; i < result.n_lanes; i++)
        result.lanes[i] =
            graph_binary(&walk->graph, op, a.lanes[i % a.n_lanes], b.lanes[i % b.n_lanes]);
    return result;
}

static Value number_like(Walker *walk, Value model, int64_t number)
{
    return value_scalar(
        graph_constant(&walk->graph, graph_type(&walk->graph, model.lanes[0]), number));
}

static Value move_pointer(Walker *walk, AgogeOp op, Value pointer, Value count, CXCursor typed)
{
    Graph *graph = &walk->graph;
    AgogeExpr steps = walk_integer(walk, count, AGOGE_LONG);
    if (op == AGOGE_OP_SUBTRACT)
        steps = graph_binary(graph, op, graph_constant(graph, AGOGE_LONG, 0), steps);
    return walk_advance(walk, pointer, steps, syntax_pointee_size(syntax_type(typed)));
}

static Value arithmetic(Walker *walk, AgogeOp op, Value a, Value b, CXCursor cursor)
{
    CXType type = syntax_type(cursor);
    if (type.kind != CXType_Pointer && !syntax_is_array(type))
        return walk_convert(walk, walk_lanes(walk, op, a, b), type, cursor);
    return b.kind == VALUE_POINTER ? move_pointer(walk, op, b, a, cursor)
                                   : move_pointer(walk, op, a, b, cursor);
}

static Value step(Walker *walk, CXCursor operand, AgogeOp op, bool gives_old)
{
    Lvalue target = walk_lvalue(walk, operand);
    Value before = walk_read(walk, target, operand);
    Value after = arithmetic(walk, op, before, value_scalar(AGOGE_EXPR_ONE), operand);
    walk_write(walk, target, after, operand);
    return gives_old ? before : after;
}

static Value address_of(Walker *walk, CXCursor operand)
{
    Lvalue target = walk_lvalue(walk, operand);
    if (target.kind == LVALUE_VARIABLE || target.kind == LVALUE_PART)
        walk_expose(walk, target.variable, operand);
    return target.kind == LVALUE_MEMORY ? target.value : (Value){0};
}

static Value unary_value(Walker *walk, enum CXUnaryOperatorKind kind, CXCursor operand)
{
    switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PreInc:
        return step(walk, operand, AGOGE_OP_ADD, kind == CXUnaryOperator_PostInc);
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreDec:
        return step(walk, operand, AGOGE_OP_SUBTRACT, kind == CXUnaryOperator_PostDec);
    case CXUnaryOperator_AddrOf:
        return address_of(walk, operand);
    case CXUnaryOperator_LNot: {
        Value value = value_scalar(graph_not(&walk->graph, walk_condition(walk, operand)));
        return syntax_is_vector(syntax_type(operand)) ? (Value){0} : value;
    }
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not: {
        Value value = walk_value(walk, operand);
        Value from = number_like(walk, value, kind == CXUnaryOperator_Minus ? 0 : -1);
        return walk_lanes(walk, AGOGE_OP_SUBTRACT, from, value);
    }
    default:
        return walk_value(walk, operand);
    }
}

Lvalue walk_unary(Walker *walk, CXCursor cursor, CXCursor operand)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    if (kind == CXUnaryOperator_Deref)
        return (Lvalue){LVALUE_MEMORY, walk_value(walk, operand)};
    return (Lvalue){LVALUE_NONE, unary_value(walk, kind, operand)};
}

static Value short_circuit(Walker *walk, AgogeOp op, CXCursor left, CXCursor right)
{
    Graph *graph = &walk->graph;
    AgogeExpr first = walk_condition(walk, left);
    State skipped = walk_fork(walk, op == AGOGE_OP_BOTH ? first : graph_not(graph, first));
    AgogeExpr second = walk_condition(walk, right);
    walk_merge(walk, &skipped, right);
    return value_scalar(graph_binary(graph, op, first, second));
}

static Value compare(Walker *walk, enum CXBinaryOperatorKind kind, Value a, Value b)
{
    if (kind < CXBinaryOperator_EQ) {
        walk_weigh(walk, a);
        walk_weigh(walk, b);
    }
    if (a.kind == VALUE_UNKNOWN)
        real_blend(walk, a, b);
    if (a.kind != b.kind || a.n_lanes != 1 || b.n_lanes != 1 || a.memory != b.memory)
        return value_scalar(graph_maybe(&walk->graph));
    bool swaps = kind == CXBinaryOperator_GT || kind == CXBinaryOperator_LE;
    bool negates =
        kind == CXBinaryOperator_LE || kind == CXBinaryOperator_GE || kind == CXBinaryOperator_NE;
    AgogeOp op = kind >= CXBinaryOperator_EQ ? AGOGE_OP_EQUAL : AGOGE_OP_LESS;
    AgogeExpr result =
        graph_binary(&walk->graph, op, (swaps ? b : a).lanes[0], (swaps ? a : b).lanes[0]);
    return value_scalar(negates ? graph_not(&walk->graph, result) : result);
}

AgogeExpr walk_lane_is_set(Walker *walk, AgogeExpr lane)
{
    Graph *graph = &walk->graph;
    AgogeNode node = graph_get(graph, lane);
    if (node.op == AGOGE_OP_SELECT && graph_get_range(graph, node.a).high < 0 &&
        graph_get_range(graph, node.b).low >= 0)
        return node.c;
    if (node.op == AGOGE_OP_SELECT && graph_get_range(graph, node.b).high < 0 &&
        graph_get_range(graph, node.a).low >= 0)
        return graph_not(graph, node.c);
    return graph_binary(graph, AGOGE_OP_LESS, lane, graph_constant(graph, node.type, 0));
}

/* Between vectors, a comparison gives -1 in each lane where it holds. */
static Value compare_lanes(Walker *walk, enum CXBinaryOperatorKind kind, Value a, Value b,
                           CXType type)
{
    Graph *graph = &walk->graph;
    AgogeScalar scalar;
    Value result = {VALUE_INTEGERS, .n_lanes = syntax_integer_lanes(type, &scalar)};
    if (result.n_lanes == 0 || a.n_lanes != result.n_lanes || b.n_lanes != result.n_lanes ||
        kind < CXBinaryOperator_LT || kind > CXBinaryOperator_NE)
        return (Value){0};
    for (unsigned i = 0; i < result.n_lanes; i++) {
        Value holds = compare(walk, kind, value_scalar(a.lanes[i]), value_scalar(b.lanes[i]));
        result.lanes[i] = graph_select(graph, holds.lanes[0], graph_constant(graph, scalar, -1),
                                       graph_constant(graph, scalar, 0));
    }
    return result;
}

static AgogeOp find_op(enum CXBinaryOperatorKind kind)
{
    static const struct {
        enum CXBinaryOperatorKind plain, assigning;
        AgogeOp op;
    } operators[] = {
        {CXBinaryOperator_Add, CXBinaryOperator_AddAssign, AGOGE_OP_ADD},
        {CXBinaryOperator_Sub, CXBinaryOperator_SubAssign, AGOGE_OP_SUBTRACT},
        {CXBinaryOperator_Mul, CXBinaryOperator_MulAssign, AGOGE_OP_MULTIPLY},
        {CXBinaryOperator_Div, CXBinaryOperator_DivAssign, AGOGE_OP_DIVIDE},
        {CXBinaryOperator_Rem, CXBinaryOperator_RemAssign, AGOGE_OP_REMAINDER},
        {CXBinaryOperator_Shl, CXBinaryOperator_ShlAssign, AGOGE_OP_SHIFT_LEFT},
        {CXBinaryOperator_Shr, CXBinaryOperator_ShrAssign, AGOGE_OP_SHIFT_RIGHT},
        {CXBinaryOperator_And, CXBinaryOperator_AndAssign, AGOGE_OP_AND},
        {CXBinaryOperator_Or, CXBinaryOperator_OrAssign, AGOGE_OP_OR},
        {CXBinaryOperator_Xor, CXBinaryOperator_XorAssign, AGOGE_OP_XOR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (kind == operators[i].plain || kind == operators[i].assigning)
            return operators[i].op;
    return AGOGE_OP_UNKNOWN;
}

/* In `a /= b`, b already has the type in which the two are combined. A shift only promotes a. */
static Value promote(Walker *walk, AgogeOp op, Value a, Value b)
{
    if (a.kind != VALUE_INTEGERS || b.kind != VALUE_INTEGERS || a.n_lanes != 1)
        return a;
    bool is_shift = op == AGOGE_OP_SHIFT_LEFT || op == AGOGE_OP_SHIFT_RIGHT;
    AgogeScalar type = graph_type(&walk->graph, (is_shift ? a : b).lanes[0]);
    return value_scalar(walk_integer(walk, a, MAX(type, AGOGE_INT)));
}

static Value assign(Walker *walk, AgogeOp op, CXCursor left, CXCursor right)
{
    Value value = walk_value(walk, right);
    Lvalue target = walk_lvalue(walk, left);
    if (op != AGOGE_OP_UNKNOWN) {
        Value before = walk_read(walk, target, left);
        if (op == AGOGE_OP_MULTIPLY || op == AGOGE_OP_DIVIDE || op == AGOGE_OP_AND)
            walk_weigh(walk, before);
        value = arithmetic(walk, op, promote(walk, op, before, value), value, left);
    }
    walk_write(walk, target, value, left);
    return value;
}

static Value compare_with_null(Walker *walk, enum CXBinaryOperatorKind kind, Value pointer)
{
    AgogeExpr is_set = walk_test_pointer(walk, pointer);
    return value_scalar(kind == CXBinaryOperator_NE ? is_set : graph_not(&walk->graph, is_set));
}

Value walk_binary(Walker *walk, CXCursor cursor, CXCursor left, CXCursor right)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    AgogeOp op = find_op(kind);
    bool is_vector = syntax_is_vector(syntax_type(cursor));
    if (kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign)
        return assign(walk, op, left, right);
    if (!is_vector && (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr))
        return short_circuit(walk, kind == CXBinaryOperator_LAnd ? AGOGE_OP_BOTH : AGOGE_OP_EITHER,
                             left, right);
    Value a = walk_value(walk, left);
    Value b = walk_value(walk, right);
    if (kind == CXBinaryOperator_Comma)
        return b;
    if (op != AGOGE_OP_UNKNOWN)
        return arithmetic(walk, op, a, b, cursor);
    if (kind == CXBinaryOperator_EQ || kind == CXBinaryOperator_NE) {
        if (a.kind == VALUE_POINTER && syntax_is_null(right))
            return compare_with_null(walk, kind, a);
        if (b.kind == VALUE_POINTER && syntax_is_null(left))
            return compare_with_null(walk, kind, b);
    }
    return is_vector ? compare_lanes(walk, kind, a, b, syntax_type(cursor))
                     : compare(walk, kind, a, b);
}
