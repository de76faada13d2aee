/* After a bad access a work-item goes on with a wrong value, and `while (a[i] != key) i++` would
 * never end. So it leaves every loop that does not plainly count. */
#include "analyzer/rewrite/rewriter.h"

static bool changes(const Rewriter *self, const Syntax *node, const Declared *variable)
{
    if (node_target(node) && node_variable(self, node_target(node)) == variable)
        return true;
    for_each_child (child, node) {
        if (changes(self, child, variable))
            return true;
    }
    return false;
}

static bool is_steady(const Rewriter *self, const Syntax *node, const Syntax *loop)
{
    const Declared *variable = node->kind == CXCursor_DeclRefExpr ? node->declared : NULL;

    if (variable && (changes(self, loop->last_child, variable) ||
                     changes(self, node_condition(self, loop)->next, variable)))
        return false;
    for_each_child (child, node) {
        if (!is_steady(self, child, loop))
            return false;
    }
    return true;
}

/* A step that comes from a bad access might be 0. */
static bool reads_memory(const Rewriter *self, const Syntax *node)
{
    const char *name = node_built_in(node);

    if ((node_use(self, node) && !node_variable(self, node)) ||
        (node->declared && (node->declared->is_loaded || node->declared->is_addressed)) ||
        (node->callee && node->callee->is_loaded) ||
        (name && (g_str_has_prefix(name, "vload") || g_str_has_prefix(name, "atom"))))
        return true;
    for_each_child (child, node) {
        if (reads_memory(self, child))
            return true;
    }
    return false;
}

static bool mark_loaded(const Rewriter *self, bool *is_loaded, const Syntax *value)
{
    return !*is_loaded && (*is_loaded = reads_memory(self, value));
}

static bool spread_loads(const Rewriter *self, const Syntax *node)
{
    Declared *variable = node_set_variable(self, node);
    bool is_new = variable && mark_loaded(self, &variable->is_loaded, node);

    if (node->kind == CXCursor_ReturnStmt)
        return mark_loaded(self, &node->routine->is_loaded, node);
    if (node->kind != CXCursor_CallExpr || !node->callee)
        return is_new;

    const Syntax *argument = node->child->next;
    for_each_pointer (Declared, param, node->callee->params) {
        is_new |= mark_loaded(self, &param->is_loaded, argument);
        argument = argument->next;
    }
    return is_new;
}

/* `i++` and `i += 4` get on from wherever the counter has started, unlike `i *= 2`. */
static bool may_stall(const Rewriter *self, const Syntax *step)
{
    if (step->kind == CXCursor_BinaryOperator && step->op == CXBinaryOperator_Comma)
        return may_stall(self, step->child) || may_stall(self, step->last_child);
    if (step->kind == CXCursor_CompoundAssignOperator &&
        (step->op == CXBinaryOperator_AddAssign || step->op == CXBinaryOperator_SubAssign))
        return reads_memory(self, step->last_child);
    return step->kind != CXCursor_UnaryOperator && reads_memory(self, step);
}

static bool counts_towards(const Rewriter *self, const Syntax *loop, const Syntax *counter,
                           const Syntax *limit)
{
    const Declared *variable = node_strip(counter)->declared;
    const Syntax *step = node_condition(self, loop)->next;

    return variable && !variable->is_addressed && step != loop->last_child &&
           changes(self, step, variable) && !may_stall(self, step) &&
           !changes(self, loop->last_child, variable) && is_steady(self, limit, loop);
}

static bool is_counted(const Rewriter *self, const Syntax *loop)
{
    const Syntax *condition = node_condition(self, loop);
    const Syntax *test = condition ? node_strip(condition) : NULL;

    if (loop->kind != CXCursor_ForStmt || !test || test->kind != CXCursor_BinaryOperator ||
        test->op < CXBinaryOperator_LT || test->op > CXBinaryOperator_GE)
        return false;
    return counts_towards(self, loop, test->child, test->last_child) ||
           counts_towards(self, loop, test->last_child, test->child);
}

bool loop_runs_once(const Rewriter *self, const Syntax *loop)
{
    const Syntax *condition = node_condition(self, loop);
    return condition && condition->first == condition->last &&
           (node_text_is(self, condition->first, "0") ||
            node_text_is(self, condition->first, "false"));
}

static void guard_loop(Rewriter *self, Syntax *loop)
{
    Syntax *condition = node_condition(self, loop);
    bool meets = node_meets_within(loop);
    unsigned semicolons[2];

    /* One with a barrier can be left only by the whole group, after a vote. */
    if (loop_runs_once(self, loop) || is_counted(self, loop) ||
        (meets && !(self->traits & AGOGE_TRAIT_VOTES)))
        return;

    const char *guard = meets ? "AGOGE_GROUP_GOES_ON" : "AGOGE_GOES_ON";
    self->traits |= AGOGE_TRAIT_OPEN_LOOPS;
    if (condition) {
        edit_wrap(condition, LAYER_OUTER, ") != 0", "%s && (", guard);
    } else {
        node_split_for(self, loop, semicolons);
        edit_replace(self, semicolons[1], "%s;", guard);
    }
}

void pass_loops(Rewriter *self)
{
    for (bool is_new = true; is_new;) {
        is_new = false;
        for_each_syntax (node, self)
            is_new |= spread_loads(self, node);
    }
    for_each_syntax (node, self) {
        if (node_is_loop(node))
            guard_loop(self, node);
        if (node->kind == CXCursor_GotoStmt && !node->routine->meets &&
            node_name_lexeme(self, clang_getCursorReferenced(node->cursor)) < node->first) {
            self->traits |= AGOGE_TRAIT_OPEN_LOOPS;
            edit_replace(self, node->first, "if (!AGOGE_GOES_ON) {} else goto");
        }
    }
}
