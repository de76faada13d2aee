/* Where NaN and infinity come from. Each floating-point variable has a tag with the site that made
 * its value not finite, and a store into memory notes the tag of what it stores. Only whole
 * expressions are looked at, since a look at a * b inside a * b + c would change its rounding. */
#include "analyzer/rewrite/rewriter.h"

static bool is_real(CXType type)
{
    AgogeScalar scalar;
    return type_scalar(type, &scalar) && agoge_scalar_is_float(scalar);
}

static size_t get_lane_size(const Syntax *value)
{
    AgogeScalar scalar = AGOGE_FLOAT;

    type_scalar(value->type, &scalar);
    return agoge_scalar_get_size(scalar);
}

/* Variables with an address share the first tag with all private memory. */
static unsigned get_tag(Rewriter *self, Declared *variable)
{
    if (!variable || !variable->node || variable->is_addressed || !is_real(variable->node->type) ||
        agoge_clang_space(variable->node->type) != AGOGE_SPACE_PRIVATE)
        return 0;
    if (!variable->tag)
        variable->tag = ++self->n_tags;
    return variable->tag - 1;
}

static unsigned get_result_tag(Rewriter *self, Routine *routine)
{
    if (!routine->tag)
        routine->tag = ++self->n_tags;
    return routine->tag - 1;
}

/* INFINITY, as a minimum starts from, is no fault of arithmetic. */
static bool is_computed(const Rewriter *self, const Syntax *node)
{
    for_each_child (child, node) {
        if (is_computed(self, child))
            return true;
    }
    return node->declared || node->callee;
}

/* `tag` is that of where the value goes; -1 for memory that other work-items see. */
static void note_maker(Rewriter *self, Syntax *value, const Syntax *place, int tag)
{
    const Syntax *made = node_is_assignment(value) ? value->last_child : value;

    if (!is_real(value->type) || value->kind == CXCursor_InitListExpr)
        return;
    /* The text alone has the type from before a conversion. */
    if (node_is_implicit_cast(value))
        edit_wrap(value, LAYER_OUTER, "))", "(%s)((", type_name(value->type));
    edit_wrap(value, LAYER_OUTER, "))", "AGOGE_MADE(%u, %d, %d, %zu, %u, (",
              table_add_place(self, place, NULL), is_computed(self, made), tag,
              get_lane_size(value), type_count_lanes(value->type));
}

static void note_use(Syntax *value, int tag)
{
    if (is_real(value->type))
        edit_wrap(value, LAYER_OUTER, "))", "AGOGE_USED(%d, %zu, %u, (", tag, get_lane_size(value),
                  type_count_lanes(value->type));
}

static int get_place_tag(Rewriter *self, const Syntax *lvalue)
{
    return agoge_clang_space(lvalue->type) == AGOGE_SPACE_PRIVATE
               ? (int)get_tag(self, node_variable(self, lvalue))
               : -1;
}

static void follow_call(Rewriter *self, Syntax *call)
{
    const char *name = node_built_in(call) ?: "";
    Syntax *argument = call->child->next;

    if (g_str_has_prefix(name, "vload") || g_str_has_prefix(name, "read_image"))
        note_use(call, -1);
    if (g_str_has_prefix(name, "vstore") || g_str_has_prefix(name, "write_image"))
        note_maker(self, *name == 'v' ? argument : call->last_child, call, -1);
    if (!call->callee)
        return;
    for_each_pointer (Declared, param, call->callee->params) {
        note_maker(self, argument, argument, (int)get_tag(self, param));
        argument = argument->next;
    }
    if (is_real(call->type))
        note_use(call, (int)get_result_tag(self, call->callee));
}

/* In `x += y` the old x counts too. Memory is not read again for that, as its index may have
 * effects, so there the sum is blamed. */
static void follow_assignment(Rewriter *self, Syntax *node, const Syntax *target)
{
    int tag = get_place_tag(self, target);

    if (!node_is_assignment(node) && tag > 0 && is_real(node->type))
        edit_wrap(node, LAYER_OUTER, ")", "(AGOGE_KEPT(%d), ", tag);
    note_maker(self, node, node, tag);
}

void pass_origins(Rewriter *self)
{
    self->n_tags = 1;
    for_each_syntax (node, self) {
        if (node_use(self, node) == AGOGE_SITE_READS)
            note_use(node, get_place_tag(self, node));
        else if (node_target(node))
            follow_assignment(self, node, node_target(node));
        else if (node->kind == CXCursor_VarDecl && node->declared->initializer &&
                 node->declared->initializer->is_evaluated)
            note_maker(self, node->declared->initializer, node->declared->initializer,
                       (int)get_tag(self, node->declared));
        else if (node->kind == CXCursor_ReturnStmt && node->child && is_real(node->child->type))
            note_maker(self, node->child, node->child, (int)get_result_tag(self, node->routine));
        else if (node->kind == CXCursor_CallExpr)
            follow_call(self, node);
    }
}
