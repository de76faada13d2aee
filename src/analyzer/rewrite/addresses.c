/* The addresses that depend on a work-item's ids. If each moves by fixed steps from one work-item
 * to the next, and the ids go into nothing else, a tile can work out all its indices for one model
 * work-item, and move the pointers instead. The indices are then constants, from which any compiler
 * sees which loads are the same. */
#include "analyzer/rewrite/rewriter.h"

static bool is_dropped(const Rewriter *self, const Syntax *node)
{
    const Syntax *parent = node->parent;
    return clang_isStatement(parent->kind) && node_condition(self, parent) != node &&
           !(parent->parent && parent->parent->kind == CXCursor_StmtExpr);
}

/* Whether all that becomes of the ids in a node is followed. */
static bool is_followed(const Rewriter *self, const Syntax *node)
{
    const Syntax *parent = node->parent;
    const Declared *variable = node_set_variable(self, node);

    if (variable ? variable->is_addressed ||
                       !(node_is_pointer(variable->node) || type_name(variable->node->type))
                 : node_target(node) != NULL)
        return false;
    return edges_pass_ids(self, parent, node) || node_is_in_memory(self, parent) ||
           is_dropped(self, node) || (parent->kind == CXCursor_CallExpr && parent->callee) ||
           (node_is_comparison(parent) && type_count_lanes(parent->type) == 1);
}

static bool is_element(const Rewriter *self, const Syntax *node)
{
    return node->kind == CXCursor_ArraySubscriptExpr && node_root(self, node) == node &&
           node_subscripted(node) == node->child && type_name(node->type) &&
           node->type.kind != CXType_Bool && node->type.kind != CXType_Half &&
           node_pointee_space(node->child) == AGOGE_SPACE_GLOBAL;
}

static void add_element(Rewriter *self, Syntax *node)
{
    AgogeSite about = {AGOGE_SITE_ELEMENT, .use = node_use(self, node), .space = AGOGE_SPACE_GLOBAL,
                       .size = (uint32_t)type_size(node->type)};
    unsigned site = table_add_site(self, node, about, type_name(node->type));

    table_add_site(self, node->child, (AgogeSite){AGOGE_SITE_ROW}, NULL);
    edit_wrap(node, LAYER_INNER, "", "AGOGE_ELEMENT(%u, %s, (", site, type_name(node->type));
    edit_replace(self, node->child->last + 1, "), (");
    edit_replace(self, node->last, "))");
}

/* An address in any other memory than global or constant cannot move. */
static void add_address(Rewriter *self, Syntax *node)
{
    const Syntax *root = node_root(self, node);
    Syntax *pointer =
        root->kind == CXCursor_ArraySubscriptExpr ? node_subscripted(root) : root->child;
    AgogeSpace space =
        pointer && node_is_pointer(pointer) ? node_pointee_space(pointer) : AGOGE_SPACE_PRIVATE;

    while (node != root && node->kind != CXCursor_ArraySubscriptExpr)
        node = node_whole(self, node);

    unsigned site =
        table_add_site(self, node, (AgogeSite){AGOGE_SITE_ADDRESS, .space = space}, NULL);
    if (space == AGOGE_SPACE_GLOBAL || space == AGOGE_SPACE_CONSTANT)
        edit_wrap(pointer, LAYER_OUTER, "))", "AGOGE_MOVE(%u, __%s, (", site,
                  agoge_space_get_name(space));
}

void pass_addresses(Rewriter *self)
{
    for_each_syntax (node, self) {
        bool has_ids = false;

        if (node->taints & TAINT_IDS && !is_followed(self, node))
            self->traits |= AGOGE_TRAIT_IDS_ARE_VALUES;
        for_each_child (child, node)
            has_ids |= (child->taints & TAINT_IDS) != 0;
        if (has_ids && node_is_in_memory(self, node))
            (is_element(self, node) ? add_element : add_address)(self, node);
    }
}
