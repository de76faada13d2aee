/* Which values and branches may differ between the work-items of a group. It errs towards "may". */
#include "analyzer/rewrite/rewriter.h"

static bool mark(bool *flag, bool is_due)
{
    bool is_new = is_due && !*flag;

    *flag |= is_due;
    return is_new;
}

static const char *const own_results[] = {"get_global_id", "get_local_id", "get_*_linear_id",
                                          "*sub_group*",   "atom*",        "work_group_scan*",
                                          "vload*",        "read_image*",  NULL};

/* What the kernel cannot change is the same for all who look at one place. */
static bool reads_shared_state(const Rewriter *self, const Syntax *node)
{
    const Declared *variable = node_variable(self, node);
    AgogeSpace space = agoge_clang_space(node->type);

    if (!(node_use(self, node) & AGOGE_SITE_READS) || space == AGOGE_SPACE_CONSTANT)
        return false;
    if (variable && (space == AGOGE_SPACE_PRIVATE || node_is_pointer(node)))
        return variable->is_addressed || space == AGOGE_SPACE_LOCAL;
    return space != AGOGE_SPACE_GLOBAL || !clang_isConstQualifiedType(node->type);
}

bool uniformity_varies(const Rewriter *self, const Syntax *node)
{
    if (!node->is_evaluated)
        return false;
    if ((node->declared && node->declared->varies) || reads_shared_state(self, node) ||
        node_calls(node, own_results) || (node->callee && node->callee->varies))
        return true;
    for_each_child (child, node) {
        if (uniformity_varies(self, child))
            return true;
    }
    return false;
}

/* Whether a branch around `node`, but inside `scope`, may lead only some work-items there. */
static bool is_under_branch(const Syntax *node, const Syntax *scope)
{
    for (; node->parent && node != scope; node = node->parent) {
        bool is_first = node == node->parent->child && node->parent->kind != CXCursor_WhileStmt &&
                        node->parent->kind != CXCursor_DoStmt &&
                        (node->parent->kind != CXCursor_ForStmt || node->kind == CXCursor_DeclStmt);
        if (node->parent->varies && !is_first)
            return true;
    }
    return false;
}

static bool mark_variable(const Rewriter *self, const Syntax *node)
{
    const Syntax *target = node_target(node);
    Declared *variable = node_set_variable(self, node);
    const Syntax *statement = variable && variable->node ? variable->node->parent : NULL;

    return statement &&
           mark(&variable->varies, uniformity_varies(self, node) ||
                                       (target && is_under_branch(node, statement->parent)));
}

static bool mark_params(const Rewriter *self, const Syntax *call)
{
    const Syntax *argument = call->child->next;
    bool is_new = false;

    for_each_pointer (Declared, param, call->callee->params) {
        is_new |= mark(&param->varies, uniformity_varies(self, argument));
        argument = argument->next;
    }
    return is_new;
}

/* Work-items that jump leave the others behind, in all that they jump out of. */
static bool mark_jump(const Rewriter *self, Syntax *jump)
{
    bool is_new = false;

    if (jump->kind == CXCursor_GotoStmt)
        return mark(&jump->routine->body->varies, true) | mark(&jump->routine->varies, true);
    if (jump->kind == CXCursor_ReturnStmt)
        is_new = mark(&jump->routine->varies,
                      uniformity_varies(self, jump) || is_under_branch(jump, NULL));
    for (Syntax *outer = jump->parent; outer; outer = outer->parent) {
        bool is_left = jump->kind == CXCursor_ReturnStmt
                           ? outer == jump->routine->body
                           : node_is_loop(outer) || (outer->kind == CXCursor_SwitchStmt &&
                                                     jump->kind == CXCursor_BreakStmt);
        if (is_left)
            return is_new | mark(&jump->varies, is_under_branch(jump, outer)) |
                   (outer != jump->routine->body && mark(&outer->varies, jump->varies));
    }
    return is_new;
}

void uniformity_find(Rewriter *self)
{
    for (bool is_new = true; is_new;) {
        is_new = false;
        for_each_syntax (node, self) {
            const Syntax *condition = node_condition(self, node);

            is_new |= mark_variable(self, node);
            is_new |= condition && mark(&node->varies, uniformity_varies(self, condition));
            is_new |= node->kind == CXCursor_CallExpr && node->callee && mark_params(self, node);
            is_new |= node->kind >= CXCursor_GotoStmt && node->kind <= CXCursor_ReturnStmt &&
                      mark_jump(self, node);
        }
    }
}

static bool shares_loop(const Syntax *first, const Syntax *second)
{
    for (; first; first = first->parent) {
        if (node_is_loop(first) && node_holds(first, second))
            return true;
    }
    return false;
}

bool uniformity_is_partial(const Syntax *node)
{
    for_each_pointer (Syntax, other, node->routine->nodes) {
        if (other->kind == CXCursor_ReturnStmt && other->varies &&
            (other->first < node->first || shares_loop(other, node)))
            return true;
    }
    return node->routine->body->varies || is_under_branch(node, NULL);
}
