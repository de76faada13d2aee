/* The tests and limits that depend on a work-item's ids, such as `x > 0` and `min(x + 1, w - 1)`.
 * Most of them come out alike for all but the work-items at the edges of the grid. */
#include "analyzer/rewrite/rewriter.h"

static const char *const limits[] = {"min", "max", "clamp", NULL};

static bool gives_id(const Rewriter *self, const Syntax *node)
{
    return node_calls(node, (const char *[]){"get_*_id", NULL});
}

static bool is_integer(CXType type)
{
    return type_name(type) && !type_is_real(type) && type.kind != CXType_Bool;
}

static bool is_arithmetic(const Rewriter *self, const Syntax *node, const Syntax *child)
{
    if (node_built_in(node))
        return node_calls(node, limits) ||
               node_calls(node, (const char *[]){"mad24", "mul24", "abs", "convert_*", NULL});
    return !node_is_comparison(node) && !node_is_unary(node, CXUnaryOperator_LNot) &&
           node_condition(self, node) != child &&
           (node->kind != CXCursor_BinaryOperator ||
            (node->op != CXBinaryOperator_LAnd && node->op != CXBinaryOperator_LOr));
}

bool edges_pass_ids(const Rewriter *self, const Syntax *node, const Syntax *child)
{
    bool is_place = node_is_lvalue(self, node) && !node_use(self, node);

    if (node->kind == CXCursor_ParenExpr || is_place)
        return true;
    if ((!clang_isExpression(node->kind) && node->kind != CXCursor_VarDecl) ||
        node_is_in_memory(self, node) || !is_arithmetic(self, node, child))
        return false;
    return node_is_pointer(node) || (is_integer(node->type) && !node_is_pointer(child));
}

/* Where just one operand differs between work-items, the analysis can tell when that one wins. */
static void add_limit(Rewriter *self, const Syntax *call)
{
    unsigned site = table_add_site(self, call, (AgogeSite){AGOGE_SITE_LIMIT}, NULL);
    unsigned n_varying = 0, position = 0, count = 0;

    for (const Syntax *argument = call->child->next; argument; argument = argument->next, count++) {
        if (argument->taints & TAINT_IDS || uniformity_varies(self, argument)) {
            n_varying++;
            position = count;
        }
    }
    if (n_varying == 1 && (count == 2 || position == 0) &&
        type_size(call->type) >= sizeof(int32_t) && !node_has_effects(call) &&
        !(self->traits & AGOGE_TRAIT_GROUPS))
        edit_call_into_macro(self, call, "AGOGE_LIMIT_%u_OF_%u(%u, %s", position + 1, count, site,
                             type_name(call->type));
}

void pass_edges(Rewriter *self)
{
    uniformity_find(self);
    spread_taint(self, &(Spread){TAINT_IDS, gives_id, edges_pass_ids});
    for_each_syntax (node, self) {
        bool has_ids = node->taints & TAINT_IDS;

        if (node_is_comparison(node) && type_count_lanes(node->type) == 1 &&
            (node->child->taints | node->last_child->taints) & TAINT_IDS)
            edit_wrap(node, LAYER_OUTER, "))", "AGOGE_TEST(%u, (",
                      table_add_site(self, node, (AgogeSite){AGOGE_SITE_TEST}, NULL));
        else if (has_ids && node_calls(node, limits))
            add_limit(self, node);
        else if (has_ids && node->kind == CXCursor_BinaryOperator &&
                 node->op == CXBinaryOperator_Rem)
            table_add_site(self, node, (AgogeSite){AGOGE_SITE_LIMIT}, NULL);
    }
}
