/* What would let a compiler round differently once it knows more. There are two ways.
 *
 * It may fuse a product with a sum in another statement, if both end up in one block. On NVIDIA,
 * `t = a[i] * b[i]; s += t;` in a loop is fused, until `restrict` lets the product move out of the
 * loop. Such a product is "loose". One within the sum's own expression is always fused.
 *
 * And it works out `exp(2.0f)` or `x / 25.0f` in another way than the device does `exp(y)` or
 * `x / y`. So no float may learn that an integer has become a constant. */
#include "analyzer/rewrite/rewriter.h"

/* Their result is one of their operands, but for its sign. */
static const char *const choosing[] = {"fabs",  "fmin",   "fmax",     "min", "max",
                                       "clamp", "select", "copysign", NULL};

static bool has_op(const Syntax *node, enum CXBinaryOperatorKind plain,
                   enum CXBinaryOperatorKind assigning)
{
    return (node->kind == CXCursor_BinaryOperator && node->op == (int)plain) ||
           (node->kind == CXCursor_CompoundAssignOperator && node->op == (int)assigning);
}

static bool multiplies(const Syntax *node)
{
    return has_op(node, CXBinaryOperator_Mul, CXBinaryOperator_MulAssign);
}

static bool divides(const Syntax *node)
{
    return has_op(node, CXBinaryOperator_Div, CXBinaryOperator_DivAssign);
}

/* A function such as exp() ends in a product, and so does a division on NVIDIA. */
static bool is_product(const Rewriter *self, const Syntax *node)
{
    static const char *const exact[] = {"vload*", "read_image*", "convert_*", "fma",  "mad",
                                        "floor",  "ceil",        "trunc",     "rint", NULL};

    return type_is_real(node->type) &&
           (multiplies(node) || divides(node) ||
            (node_built_in(node) && !node_calls(node, choosing) && !node_calls(node, exact)));
}

static bool stays_product(const Rewriter *self, const Syntax *node, const Syntax *child)
{
    if (node_is_assignment(node))
        return child == node->last_child;
    return node->kind != CXCursor_CompoundAssignOperator && clang_isExpression(child->kind) &&
           (node->kind != CXCursor_BinaryOperator || node->op == CXBinaryOperator_Comma) &&
           node->kind != CXCursor_CallExpr;
}

bool rounding_has_loose_products(Rewriter *self, bool follows_memory)
{
    spread_taint(self, &(Spread){TAINT_PRODUCT, is_product, stays_product, follows_memory});
    for_each_syntax (node, self) {
        if (!type_is_real(node->type) ||
            (!has_op(node, CXBinaryOperator_Add, CXBinaryOperator_AddAssign) &&
             !has_op(node, CXBinaryOperator_Sub, CXBinaryOperator_SubAssign)))
            continue;
        if (!multiplies(node_unwrap(node->child)) && !multiplies(node_unwrap(node->last_child)) &&
            (node->child->taints | node->last_child->taints) & TAINT_PRODUCT)
            return true;
    }
    return false;
}

static bool becomes_constant(const Rewriter *self, const Syntax *node)
{
    const Declared *variable = node->kind == CXCursor_DeclRefExpr ? node->declared : NULL;

    return node_calls(node, (const char *[]){"get_*", NULL}) ||
           (variable && constants_may_fix(self, variable));
}

/* Whether a constant in `child` would change how `node` is rounded. */
static bool is_sensitive(const Syntax *node, const Syntax *child)
{
    if (!type_is_real(node->type) || !type_name(child->type))
        return false;
    if (node_built_in(node))
        return !node_calls(node, choosing) &&
               !node_calls(node, (const char *[]){"vload*", "read_image*", NULL});
    return child == node->last_child &&
           (divides(node) || (node_is_cast(node) && !type_is_real(child->type)));
}

static bool stays_constant(const Rewriter *self, const Syntax *node, const Syntax *child)
{
    return !is_sensitive(node, child) &&
           !(node_is_in_memory(self, node) && agoge_clang_space(node->type) == AGOGE_SPACE_GLOBAL);
}

void pass_hidden_constants(Rewriter *self)
{
    spread_taint(
        self, &(Spread){TAINT_SETTLED, becomes_constant, stays_constant, .follows_branches = true});
    for_each_syntax (node, self) {
        if (!(node->taints & TAINT_SETTLED) || !node->parent || !is_sensitive(node->parent, node))
            continue;

        edit_wrap(node, LAYER_OUTER, "))", "AGOGE_HIDE(%s, %s, %s, (", type_name(node->type),
                  type_name_bits(node->type, type_count_lanes(node->type)),
                  type_name_bits(node->type, 1));
    }
}
