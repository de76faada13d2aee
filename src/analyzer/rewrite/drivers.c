/* Passes that work round faults of drivers. */
#include "analyzer/rewrite/rewriter.h"

/* PoCL tells an image or a sampler by the name of its type, so behind a typedef it takes one
 * for a number. Each such parameter is spelled out. */
void pass_plain_handles(Rewriter *self)
{
    const Routine *kernel = self->routines->pdata[0];

    for_each_pointer (Declared, param, kernel->params) {
        const Syntax *node = param->node;
        if (!type_is_handle(node->type))
            continue;

        g_autofree char *spelling =
            agoge_clang_take(clang_getTypeSpelling(clang_getUnqualifiedType(node->type)));
        const char *name = g_strrstr(spelling, " ") ? g_strrstr(spelling, " ") + 1 : spelling;
        bool is_plain = false;
        for (unsigned i = node->first; i <= node->last; i++)
            is_plain |= node_text_is(self, i, name);
        if (is_plain)
            continue;

        self->traits |= AGOGE_TRAIT_WORKAROUNDS;
        for (unsigned i = node->first; i < node->last; i++)
            edit_replace(self, i, "%s", "");
        edit_replace(self, node->last, "%s %s", spelling, param->name);
    }
}

static void mark_block(Rewriter *self, const Syntax *block)
{
    if (block == block->routine->body)
        g_string_append(block->routine->opening, " AGOGE_MARK;");
    else
        edit_append(self, block->first, "AGOGE_MARK;");
    for_each_child (statement, block) {
        if (node_is_branch(statement) || node_is_branch(statement->next))
            edit_append(self, node_end(statement), "AGOGE_MARK;");
    }
}

static void mark_arm(Rewriter *self, Syntax *arm, const char *label)
{
    edit_wrap(arm, LAYER_STATEMENT, "", "{ AGOGE_MARK; ");
    edit_append(self, node_end(arm), "%s AGOGE_MARK; }", label);
}

/* Those after the loop's last barrier must join before they meet any from before it. */
static void join_continues(Rewriter *self, const Syntax *loop, const Syntax *body)
{
    unsigned last_meeting = 0;

    for_each_pointer (Syntax, node, loop->routine->nodes) {
        if (node_meets(node) && node_holds(body, node))
            last_meeting = MAX(last_meeting, node->first);
    }
    for_each_pointer (Syntax, node, loop->routine->nodes) {
        const Syntax *own = node;
        while (node->kind == CXCursor_ContinueStmt && !node_is_loop(own))
            own = own->parent;
        if (node != loop && own == loop && node->first > last_meeting)
            edit_replace(self, node->first, "goto agoge_joined_%u", loop->first);
    }
}

static void mark_loop(Rewriter *self, Syntax *loop)
{
    Syntax *body = loop->kind == CXCursor_DoStmt ? loop->child : loop->last_child;
    g_autofree char *label = g_strdup_printf("agoge_joined_%u:", loop->first);
    unsigned semicolons[2];

    join_continues(self, loop, body);
    mark_arm(self, body, label);
    if (loop->kind != CXCursor_ForStmt)
        return;
    node_split_for(self, loop, semicolons);
    edit_append(self, semicolons[1], "AGOGE_MARK%s",
                node_text_is(self, semicolons[1] + 1, ")") ? "" : ",");
}

/* PoCL follows the first work-item through the branches between two barriers, and takes the others
 * the same way. That is right until its optimiser merges the blocks around a barrier in a loop or
 * under a condition, so that a branch which differs between work-items chooses the way to it. The
 * textbook sum of 64 ones then gives 1. Marks keep those blocks apart. */
void pass_marks(Rewriter *self)
{
    for_each_syntax (node, self) {
        const char *name = node_built_in(node);
        bool jumps = node->kind == CXCursor_GotoStmt ||
                     (node->kind == CXCursor_ReturnStmt && node->parent != node->routine->body);

        if ((jumps && node->routine->meets) || (node_is_branch(node) && node_meets_within(node)))
            self->traits |= AGOGE_TRAIT_WORKAROUNDS;
        if (!node_meets_within(node))
            continue;
        if (name && g_str_has_suffix(name, "barrier"))
            edit_wrap(node, LAYER_OUTER, ", AGOGE_MARK)", "(AGOGE_MARK, ");
        if (node->kind == CXCursor_CompoundStmt && node->parent->kind != CXCursor_StmtExpr)
            mark_block(self, node);
        if (node_is_loop(node))
            mark_loop(self, node);
        for_each_child (arm, node) {
            if (node->kind == CXCursor_IfStmt && arm != node->child)
                mark_arm(self, arm, "");
        }
    }
}
