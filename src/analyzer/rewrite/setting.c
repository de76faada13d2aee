/* Whether a variable has been given a value on every way to a use of it. It errs towards "no". */
#include "analyzer/body/walk.h"
#include "analyzer/rewrite/rewriter.h"

static bool is_case(const Syntax *node)
{
    return node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

static bool is_in_expression(const Syntax *node)
{
    return node && (node->kind == CXCursor_StmtExpr || is_in_expression(node->parent));
}

bool setting_has_wild_jumps(const Routine *routine)
{
    for_each_pointer (Syntax, node, routine->nodes) {
        if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt ||
            (node_is_jump(node) && is_in_expression(node)) ||
            (is_case(node) && !is_case(node->parent) &&
             (node->parent->kind != CXCursor_CompoundStmt ||
              node->parent->parent->kind != CXCursor_SwitchStmt)))
            return true;
    }
    return false;
}

bool setting_always_returns(const Syntax *statement)
{
    if (statement->kind == CXCursor_IfStmt)
        return node_child(statement, 2) && setting_always_returns(node_child(statement, 1)) &&
               setting_always_returns(statement->last_child);
    if (statement->kind != CXCursor_CompoundStmt)
        return statement->kind == CXCursor_ReturnStmt;
    for_each_child (child, statement) {
        if (setting_always_returns(child))
            return true;
    }
    return false;
}

/* What is to be set: a whole variable, or with a `counter` the element at that. */
typedef struct {
    const Declared *variable, *counter;
} Wanted;

static bool sets(const Rewriter *self, const Syntax *node, Wanted wanted);

static bool is_wanted(const Rewriter *self, const Syntax *target, Wanted wanted)
{
    const Syntax *whole = node_whole(self, target);

    if (!wanted.counter)
        return target->declared == wanted.variable;
    return target->kind == CXCursor_ArraySubscriptExpr && whole &&
           whole->declared == wanted.variable &&
           node_strip(node_index(target))->declared == wanted.counter;
}

static bool may_skip_rounds(const Syntax *node, const Declared *counter, bool is_in_own_loop)
{
    for_each_child (child, node) {
        if (may_skip_rounds(child, counter, is_in_own_loop || node_is_loop(node)))
            return true;
    }
    return (node_target(node) && node_target(node)->declared == counter) ||
           (!is_in_own_loop &&
            (node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt));
}

/* As `for (int i = 0; i < 4; i++) a[i] = ...` does for an array of 4. */
static bool fills(const Rewriter *self, const Syntax *loop, const Declared *array)
{
    const Syntax *test = node_condition(self, loop), *step = test ? test->next : NULL;
    if (!step || step == loop->last_child || test->op != CXBinaryOperator_LT ||
        test->kind != CXCursor_BinaryOperator ||
        !(node_is_unary(step, CXUnaryOperator_PostInc) ||
          node_is_unary(step, CXUnaryOperator_PreInc)))
        return false;

    const Declared *counter = node_target(step)->declared;
    long long length = clang_getArraySize(array->node->type);
    int64_t first, end;
    return counter && counter->initializer && !counter->is_addressed &&
           counter->node->parent == loop->child && node_strip(test->child)->declared == counter &&
           syntax_evaluate(counter->initializer->cursor, &first) && first == 0 &&
           syntax_evaluate(test->last_child->cursor, &end) && length > 0 && end >= length &&
           !counter->node->next && !may_skip_rounds(loop->last_child, counter, false) &&
           sets(self, loop->last_child, (Wanted){array, counter});
}

/* By the time that it has run to its end. */
static bool sets(const Rewriter *self, const Syntax *node, Wanted wanted)
{
    if (!node->is_evaluated)
        return false;
    if (node_is_assignment(node) && is_wanted(self, node_target(node), wanted))
        return true;
    if (node->kind == CXCursor_ForStmt && !wanted.counter && fills(self, node, wanted.variable))
        return true;
    if (node->kind == CXCursor_IfStmt && node_child(node, 2) &&
        sets(self, node_child(node, 1), wanted) && sets(self, node->last_child, wanted))
        return true;

    bool branches = node_is_loop(node) || node_condition(self, node);
    for_each_child (child, node) {
        if ((!branches || node_comes_first(self, child)) && sets(self, child, wanted))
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
        is_set |= (is_in_turn || node_comes_first(self, sibling)) &&
                  sets(self, sibling, (Wanted){variable});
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
        if (is_set_by_sibling(self, node, variable))
            return false;
    }
    return true;
}
