/* For a profile: the arithmetic of a kernel as it is written, and the blocks that it is counted by.
 */
#include <math.h>

#include "analyzer/rewrite/rewriter.h"

/* `count` is for each lane, and `cost` is against others of its kind. */
static const struct {
    const char *names;
    AgogeOperationKind kind;
    unsigned count;
    float cost;
} functions[] = {
    {"mad fma mad24 mad_hi mad_sat dot clamp", AGOGE_OPERATION_PLAIN, 2, 1},
    {"mix cross smoothstep", AGOGE_OPERATION_PLAIN, 3, 1},
    {"min max fmin fmax mul24 mul_hi abs_diff add_sat sub_sat hadd rhadd rotate popcount clz floor "
     "ceil round rint trunc fract step sign",
     AGOGE_OPERATION_PLAIN, 1, 1},
    {"sqrt rsqrt fmod remainder length distance normalize hypot", AGOGE_OPERATION_DIVISION, 1, 1},
    {"native_sqrt native_rsqrt native_recip native_divide half_sqrt half_rsqrt half_recip "
     "half_divide fast_length fast_distance fast_normalize",
     AGOGE_OPERATION_DIVISION, 1, 0.25f},
    {"pow pown powr rootn sincos tgamma lgamma lgamma_r erf erfc", AGOGE_OPERATION_TRANSCENDENTAL,
     1, 3},
    {"exp* log log2 log10 log1p sin sinh sinpi cos cosh cospi tan* asin* acos* atan* cbrt",
     AGOGE_OPERATION_TRANSCENDENTAL, 1, 1},
    {"native_* half_*", AGOGE_OPERATION_TRANSCENDENTAL, 1, 0.2f},
};

static unsigned find_block(const Syntax *node)
{
    while (!node->block)
        node = node->parent;
    return node->block - 1;
}

static bool is_constant(const Syntax *node)
{
    for_each_child (child, node) {
        if (!is_constant(child))
            return false;
    }
    return !node->declared && !node->callee && !node_calls(node, (const char *[]){"get_*", NULL});
}

static bool evaluate(const Syntax *node, double *value)
{
    CXEvalResult result = is_constant(node) ? clang_Cursor_Evaluate(node->cursor) : NULL;
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;

    if (result)
        *value = kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                    : clang_EvalResult_getAsDouble(result);
    g_clear_pointer(&result, clang_EvalResult_dispose);
    return kind == CXEval_Int || kind == CXEval_Float;
}

static bool is_double(const Syntax *node)
{
    AgogeScalar scalar;
    return type_scalar(node->type, &scalar) && scalar == AGOGE_DOUBLE;
}

/* False if a variable, a load, a cast or a helper gives it a double on purpose. */
static bool find_literal(const Rewriter *self, const Syntax *node, const char **literal)
{
    if (!is_double(node))
        return true;
    if (node->kind == CXCursor_FloatingLiteral && !*literal)
        *literal = node_text(self, node->first);
    if (node->declared || node->callee || node_use(self, node) ||
        node->kind == CXCursor_CStyleCastExpr)
        return false;
    for_each_child (child, node) {
        if (!find_literal(self, child, literal))
            return false;
    }
    return true;
}

/* `x *= 0.5` is done in the type of its right side. */
static bool describe_operator(const Syntax *node, AgogeOperationSymbol *operation,
                              const Syntax **typed)
{
    int op = node->op;
    double divisor;

    if (node->kind == CXCursor_UnaryOperator)
        return node_target(node) != NULL;
    if (node->kind == CXCursor_CompoundAssignOperator)
        *typed = type_is_real(node->last_child->type) ? node->last_child : node;
    else if (node->kind != CXCursor_BinaryOperator || op < CXBinaryOperator_Mul ||
             op > CXBinaryOperator_Or || node_is_comparison(node))
        return false;

    bool divides = op == CXBinaryOperator_Div || op == CXBinaryOperator_Rem ||
                   op == CXBinaryOperator_DivAssign || op == CXBinaryOperator_RemAssign;
    /* A compiler multiplies where that gives the same. */
    if (divides && !(evaluate(node_strip(node->last_child), &divisor) &&
                     (!type_is_real((*typed)->type) || fabs(frexp(divisor, &(int){0})) == 0.5)))
        operation->kind = AGOGE_OPERATION_DIVISION;
    return true;
}

static bool describe_call(const Syntax *call, AgogeOperationSymbol *operation, const Syntax **typed)
{
    double exponent;

    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_auto(GStrv) names = g_strsplit(functions[i].names, " ", -1);
        if (!call->child->next || !node_calls(call, (const char *const *)names))
            continue;

        *typed = call->child->next;
        *operation = (AgogeOperationSymbol){
            .kind = functions[i].kind, .count = functions[i].count, .cost = functions[i].cost};
        if (g_str_has_prefix(node_built_in(call), "pow") &&
            evaluate(node_strip(call->last_child), &exponent) &&
            (exponent == 0.5 || (exponent == floor(exponent) && exponent >= 2 && exponent <= 16)))
            operation->exponent = (float)exponent;
        return true;
    }
    return false;
}

/* It is the same in every round of the innermost loop, and with none, for every work-item. */
static bool is_steady(const Rewriter *self, const Syntax *divisor)
{
    const Declared *variable = node_strip(divisor)->declared;
    const Syntax *scope = divisor;

    while (scope->parent && !scope->loop)
        scope = scope->parent;
    if (!variable || (!scope->loop && variable->node->kind != CXCursor_ParmDecl))
        return is_constant(divisor);
    for_each_pointer (Syntax, node, divisor->routine->nodes) {
        if (node_set_variable(self, node) == variable && node_holds(scope, node))
            return false;
    }
    return true;
}

static void add_operation(Rewriter *self, const Syntax *node)
{
    AgogeOperationSymbol operation = {.kind = AGOGE_OPERATION_PLAIN, .count = 1, .cost = 1};
    const Syntax *typed = node;
    const char *literal = NULL, *function = node_built_in(node);
    AgogeScalar scalar;

    if (!(function ? describe_call : describe_operator)(node, &operation, &typed) ||
        !type_scalar(typed->type, &scalar) || is_constant(node))
        return;

    operation.block = find_block(node);
    operation.line = (int32_t)g_array_index(self->lexemes, Lexeme, node->first).line -
                     (int32_t)g_array_index(self->sites, AgogeSite, operation.block).spot.line;
    operation.type = scalar == AGOGE_DOUBLE          ? AGOGE_ARITHMETIC_DOUBLE
                     : agoge_scalar_is_float(scalar) ? AGOGE_ARITHMETIC_FLOAT
                                                     : AGOGE_ARITHMETIC_INT;
    operation.count *= type_count_lanes(typed->type);
    operation.name = table_name(self, function
                                          ?: node->kind == CXCursor_UnaryOperator
                                             ? ""
                                             : node_text(self, node->child->last + 1));
    operation.literal =
        table_name(self, find_literal(self, function ? node : typed, &literal) ? literal : NULL);
    operation.has_steady_divisor = !function && operation.kind == AGOGE_OPERATION_DIVISION &&
                                   is_steady(self, node->last_child);
    /* A sum of squares, and one root. */
    if (function && (strstr(function, "length") || strstr(function, "distance") ||
                     strstr(function, "normalize"))) {
        AgogeOperationSymbol squares = operation;
        squares.kind = AGOGE_OPERATION_PLAIN;
        squares.count *= 2;
        squares.cost = 1;
        operation.count = 1;
        g_array_append_val(self->symbols->operations, squares);
    }
    g_array_append_val(self->symbols->operations, operation);
}

/* An operand of ?:, && or || that is not always evaluated. */
static bool is_arm(const Rewriter *self, const Syntax *node)
{
    const Syntax *condition =
        clang_isExpression(node->parent->kind) ? node_condition(self, node->parent) : NULL;

    return condition && node != condition && type_count_lanes(condition->type) == 1;
}

static bool does_work(const Rewriter *self, const Syntax *node)
{
    for_each_child (child, node) {
        if (does_work(self, child))
            return true;
    }
    return !is_constant(node) &&
           (node->kind == CXCursor_CallExpr || node_target(node) || node_is_in_memory(self, node) ||
            (node->kind == CXCursor_BinaryOperator && node->op <= CXBinaryOperator_Shr));
}

/* A block is statements that follow one another with no branch between. Its first one counts. */
static void join_block(Syntax *node, const Syntax *before)
{
    Syntax *counted =
        node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt ? node->child : node;

    if (before && before->block && counted->step && !node_is_loop(node))
        counted->block = before->block;
}

static bool runs_straight(const Syntax *node)
{
    for_each_child (child, node) {
        if (!runs_straight(child))
            return false;
    }
    return node->kind != CXCursor_StmtExpr;
}

static void find_blocks(Rewriter *self, Syntax *node)
{
    const Syntax *before = node == node->routine->body ? node->parent : NULL;

    if (!node->block)
        node->block = node->step;
    if (!node->block && is_arm(self, node) && does_work(self, node)) {
        node->block = symbols_add_site(self, node, AGOGE_ROLE_ARM, (CXType){0}) + 1;
        edit_wrap(node, LAYER_STATEMENT, ")", "(AGOGE_ARM(%u), ", node->block - 1);
    }
    for_each_child (child, node) {
        if (!child->is_evaluated)
            continue;
        if (node->kind == CXCursor_CompoundStmt)
            join_block(child, before);
        find_blocks(self, child);

        bool is_plain = (child->kind == CXCursor_DeclStmt || clang_isExpression(child->kind)) &&
                        runs_straight(child);
        before = !is_plain ? NULL : child->step ? child : before;
    }
}

void pass_operations(Rewriter *self)
{
    for_each_pointer (Routine, routine, self->routines)
        find_blocks(self, routine->definition);
    for_each_syntax (node, self)
        add_operation(self, node);
    for (guint site = 0; site < self->symbols->sites->len; site++)
        agoge_symbol_of_site(self->symbols, site)->block =
            find_block(self->site_nodes->pdata[site]);
}
