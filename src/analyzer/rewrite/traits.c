/* What a kernel has in it, for the other passes and for the library. */
#include "analyzer/rewrite/rewriter.h"

static const struct {
    const char *pattern;
    unsigned traits;
} by_name[] = {
    {"atom_*", AGOGE_TRAIT_ATOMICS},
    {"atomic_*", AGOGE_TRAIT_ATOMICS},
    {"*fence", AGOGE_TRAIT_FENCES},
    {"get_*local*", AGOGE_TRAIT_GROUPS},
    {"*group*", AGOGE_TRAIT_GROUPS},
    {"get_global_size", AGOGE_TRAIT_WHOLE_GRID},
    {"get_global_offset", AGOGE_TRAIT_WHOLE_GRID},
    {"get_global_linear_id", AGOGE_TRAIT_WHOLE_GRID},
    {"get_num_groups", AGOGE_TRAIT_WHOLE_GRID},
    {"get_group_id", AGOGE_TRAIT_WHOLE_GRID},
    {"printf", AGOGE_TRAIT_PRINTS},
    {"sub_group_barrier", AGOGE_TRAIT_SUB_GROUP_BARRIERS},
};

/* Those of C11 order other accesses too, unless they are told not to. */
static bool orders_memory(const Rewriter *self, const Syntax *call)
{
    bool is_relaxed = false;

    for (unsigned i = call->first; i <= call->last; i++)
        is_relaxed |= node_text_is(self, i, "memory_order_relaxed");
    return call->child->next && node_is_pointer(call->child->next) &&
           node_pointee(call->child->next).kind == CXType_Atomic && !is_relaxed;
}

static bool is_untame(const Rewriter *self, const Syntax *node)
{
    AgogeScalar scalar;

    if (node_is_cast(node) && node_is_pointer(node) && type_scalar(node->last_child->type, &scalar))
        return node_strip(node->last_child)->kind != CXCursor_IntegerLiteral;
    return node->kind == CXCursor_GCCAsmStmt ||
           (node_is_in_memory(self, node) && agoge_clang_space(node->type) != AGOGE_SPACE_LOCAL &&
            (clang_isVolatileQualifiedType(node->type) ||
             (node_is_pointer(node) && !node_variable(self, node))));
}

static bool names_global_variable(const Syntax *node)
{
    return node->kind == CXCursor_DeclRefExpr && !type_is_handle(node->type) &&
           agoge_clang_space(node->type) == AGOGE_SPACE_GLOBAL &&
           !clang_isConstQualifiedType(node->type);
}

static unsigned find_traits(const Rewriter *self, const Syntax *node)
{
    const char *name = node_built_in(node);
    unsigned traits = is_untame(self, node) ? AGOGE_TRAIT_UNTAME : 0;

    for (size_t i = 0; name && i < G_N_ELEMENTS(by_name); i++)
        traits |= g_pattern_match_simple(by_name[i].pattern, name) ? by_name[i].traits : 0;
    if (name && orders_memory(self, node))
        traits |= AGOGE_TRAIT_FENCES;
    if (names_global_variable(node))
        traits |= AGOGE_TRAIT_STATE;
    if (type_is_real(node->type))
        traits |= AGOGE_TRAIT_FLOATS;
    if (type_is_handle(node->type))
        traits |= AGOGE_TRAIT_IMAGES;
    if (node_meets(node))
        traits |= AGOGE_TRAIT_BARRIERS | AGOGE_TRAIT_GROUPS;
    return traits;
}

void pass_traits(Rewriter *self)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for_each_syntax (node, self) {
            has_grown |= node_meets(node) && !node->routine->meets;
            node->routine->meets |= node_meets(node);
        }
    }
    for_each_syntax (node, self)
        self->traits |= find_traits(self, node);
    if (rounding_has_loose_products(self, false))
        self->traits |= AGOGE_TRAIT_LOOSE_PRODUCTS;
    else if (rounding_has_loose_products(self, true))
        self->traits |= AGOGE_TRAIT_STORED_PRODUCTS;
}
