/* Integer arithmetic that OpenCL leaves undefined: a division by zero, mul24 of wider numbers, and
 * a signed overflow on the way to an index. */
#include "analyzer/body/walk.h"
#include "analyzer/rewrite/rewriter.h"

static bool is_integer(CXType type, AgogeScalar *scalar)
{
    return type_scalar(type, scalar) && !agoge_scalar_is_float(*scalar);
}

static void check_lanes(Rewriter *self, const char *macro, const Syntax *place, Syntax *operand)
{
    AgogeScalar scalar;

    if (is_integer(operand->type, &scalar))
        edit_wrap(operand, LAYER_OUTER, "))", "%s(%u, %s, %s, %u, (", macro,
                  table_add_place(self, place, node_built_in(place)), type_name(operand->type),
                  agoge_type_number(scalar, 1)->name, type_count_lanes(operand->type));
}

static bool may_divide_by_zero(const Syntax *node)
{
    AgogeScalar scalar;
    int64_t divisor;

    return (node->kind == CXCursor_BinaryOperator ||
            node->kind == CXCursor_CompoundAssignOperator) &&
           (node->op == CXBinaryOperator_Div || node->op == CXBinaryOperator_Rem ||
            node->op == CXBinaryOperator_DivAssign || node->op == CXBinaryOperator_RemAssign) &&
           is_integer(node->type, &scalar) &&
           !(syntax_evaluate(node_strip(node->last_child)->cursor, &divisor) && divisor != 0);
}

static bool is_index(const Syntax *node)
{
    const Syntax *outer = node->parent;
    const char *name = node_built_in(outer);
    AgogeScalar scalar;

    if (!is_integer(node->type, &scalar))
        return false;
    if (name)
        return node->next == outer->last_child &&
               (g_str_has_prefix(name, "vload") || g_str_has_prefix(name, "vstore"));
    return outer->kind == CXCursor_ArraySubscriptExpr ||
           (node_is_pointer(outer) && outer->op != CXBinaryOperator_Comma &&
            (outer->kind == CXCursor_BinaryOperator ||
             outer->kind == CXCursor_CompoundAssignOperator));
}

/* Adds the operators that make up a value, and the variables that go into it. A mask or a remainder
 * ends the way, since hashes overflow on purpose. */
static void follow(GHashTable *found, const Syntax *node)
{
    bool carries = node->kind == CXCursor_BinaryOperator &&
                   (node->op == CXBinaryOperator_Add || node->op == CXBinaryOperator_Sub ||
                    node->op == CXBinaryOperator_Mul || node->op == CXBinaryOperator_Div);

    if (carries || node->declared)
        g_hash_table_add(found, node->declared ? (gpointer)node->declared : (gpointer)node);
    if (node->kind == CXCursor_CallExpr && node->callee)
        g_hash_table_add(found, node->callee);
    if (!carries && node_strip(node) == node && node->kind != CXCursor_CStyleCastExpr)
        return;
    for_each_child (child, node)
        follow(found, child);
}

static void follow_uses(GHashTable *found, const Syntax *node)
{
    const Syntax *target = node_target(node);
    const Syntax *argument =
        node->kind == CXCursor_CallExpr && node->callee ? node->child->next : NULL;

    if (node->parent && is_index(node))
        follow(found, node);
    if (node->child &&
        ((target && g_hash_table_contains(found, target->declared)) ||
         (node->kind == CXCursor_VarDecl && g_hash_table_contains(found, node->declared)) ||
         (node->kind == CXCursor_ReturnStmt && g_hash_table_contains(found, node->routine))))
        follow(found, node->last_child);
    for (guint i = 0; argument && i < node->callee->params->len; i++, argument = argument->next) {
        if (g_hash_table_contains(found, node->callee->params->pdata[i]))
            follow(found, argument);
    }
}

static void check_overflow(Rewriter *self, Syntax *node)
{
    unsigned sign = node->child->last + 1;
    int64_t value;

    if (node->type.kind != CXType_Int || node->op == CXBinaryOperator_Div || !node->is_evaluated ||
        node->last_child->first != sign + 1 || syntax_evaluate(node->cursor, &value))
        return;
    edit_wrap(node, LAYER_INNER, "))", "AGOGE_EXACT(%u, %s, (", table_add_place(self, node, NULL),
              node_text(self, sign));
    edit_replace(self, sign, "), (");
}

void pass_arithmetic(Rewriter *self)
{
    g_autoptr(GHashTable) in_index = g_hash_table_new(NULL, NULL);

    for (guint known = G_MAXUINT; known != g_hash_table_size(in_index);) {
        known = g_hash_table_size(in_index);
        for_each_syntax (node, self)
            follow_uses(in_index, node);
    }
    for_each_syntax (node, self) {
        const char *name = node_built_in(node) ?: "";

        if (g_hash_table_contains(in_index, node))
            check_overflow(self, node);
        if (may_divide_by_zero(node))
            check_lanes(self, "AGOGE_DIVISOR", node, node->last_child);
        for (unsigned i = 1; i <= 2 && (g_str_equal(name, "mul24") || g_str_equal(name, "mad24"));
             i++)
            check_lanes(self, "AGOGE_FACTOR", node, node_child(node, i));
    }
}
