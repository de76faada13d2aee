/* Whether a variable has been given a value on every way to a use of it. It errs towards "no". */
#include "analyzer/rewrite/rewriter.h"

static bool is_case(const Syntax *node)
{
    return node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

bool setting_has_wild_jumps(const Routine *routine)
{
    for_each_pointer (Syntax, node, routine->nodes) {
        if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt ||
            (is_case(node) && !is_case(node->parent) &&
             (node->parent->kind != CXCursor_CompoundStmt ||
              node->parent->parent->kind != CXCursor_SwitchStmt)))
            return true;
    }
    return false;
}

/* By the time that it has run to its end. */
static bool sets(const Rewriter *self, const Syntax *node, const Declared *variable)
{
    if (!node->is_evaluated)
        return false;
    if (node_is_assignment(node) && node_target(node)->declared == variable)
        return true;
    if (node->kind == CXCursor_IfStmt && node_child(node, 2) &&
        sets(self, node_child(node, 1), variable) && sets(self, node->last_child, variable))
        return true;

    bool branches = node_is_loop(node) || node_condition(self, node);
    for_each_child (child, node) {
        if ((!branches || node_comes_first(self, child)) && sets(self, child, variable))
            return true;
    }
    return false;
}

static bool is_set_by_sibling(const Rewriter *self, const Syntax *node, const Declared *variable)
{
    const Syntax *parent = node->parent;
    bool is_in_turn =
        parent->kind == CXCursor_CompoundStmt || parent->kind == CXCursor_DeclStmt ||
        (parent->kind == CXCursor_BinaryOperator && parent->op == CXBinaryOperator_Comma);
    bool is_set = false;

    for (const Syntax *sibling = parent->child; sibling != node; sibling = sibling->next) {
        is_set |= (is_in_turn || node_comes_first(self, sibling)) && sets(self, sibling, variable);
        is_set &= !is_case(sibling->next);
    }
    return is_set;
}

bool setting_may_be_missed(const Rewriter *self, const Syntax *use)
{
    const Declared *variable = use->declared;
    const Syntax *declaration = variable->node;
    if (declaration->kind == CXCursor_ParmDecl)
        return false;

    /* A case may lie between a declaration and its use. */
    const Syntax *around = declaration->parent ? declaration->parent->parent : NULL;
    if (variable->initializer)
        return node_holds(declaration, use) ||
               (around && around->parent && around->parent->kind == CXCursor_SwitchStmt);
    for (const Syntax *node = use; node->parent; node = node->parent) {
        if (is_set_by_sibling(self, node, variable) ||
            (node_is_assignment(node->parent) && node_target(node->parent) == use))
            return false;
    }
    return true;
}
