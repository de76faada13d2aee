/* Barriers that only a part of a group may reach, which can hang a device. In a function that has
 * one, every work-item goes from its barrier, or from its return, to one place at the end. There
 * they vote, at a barrier that all of them do reach, and if they agree, each jumps back. */
#include "analyzer/rewrite/rewriter.h"

static bool is_barrier(const Syntax *node)
{
    const char *name = node_built_in(node);
    return name && (g_str_equal(name, "barrier") || g_str_equal(name, "work_group_barrier"));
}

/* The statement that makes a call exactly once, whenever it runs; or NULL. */
static Syntax *find_statement(const Rewriter *self, Syntax *node)
{
    for (Syntax *outer; (outer = node->parent); node = outer) {
        const Syntax *condition = node_condition(self, outer);
        bool is_body = node != condition && (outer->kind == CXCursor_DoStmt ||
                                             outer->kind == CXCursor_IfStmt || !node->next);

        if (outer->kind == CXCursor_CompoundStmt ||
            (is_body && clang_isStatement(outer->kind) && outer->kind != CXCursor_DeclStmt &&
             outer->kind != CXCursor_ReturnStmt))
            break;
        if (node_is_loop(outer) || (condition && node != condition))
            return NULL;
    }
    for (const Syntax *outer = node; outer; outer = outer->parent) {
        if (outer->kind == CXCursor_StmtExpr)
            return NULL;
    }
    return node;
}

/* A vote of 0 is for the function's end. */
static void meet_before(Syntax *statement, unsigned vote, GString *ways_back)
{
    unsigned way = (unsigned)ways_back->len + 1;

    edit_wrap(statement, LAYER_STATEMENT, "", "AGOGE_MEET(%u, %u) %s", way, vote,
              statement->kind == CXCursor_DeclStmt ? "; " : "");
    g_string_append_printf(ways_back, " AGOGE_GO_BACK(%u)", way);
}

/* Whoever has voted for the end is gone, so a return that has a vote of its own needs no other. */
static bool votes_for_end(const Rewriter *self, Syntax *node)
{
    if (node->kind != CXCursor_ReturnStmt || node->routine == self->routines->pdata[0])
        return false;
    for_each_pointer (Syntax, call, node->routine->nodes) {
        if (node_meets(call) && find_statement(self, call) == node)
            return false;
    }
    return find_statement(self, node) != NULL;
}

static bool needs_votes(const Routine *routine)
{
    for_each_pointer (Syntax, node, routine->nodes) {
        if (node_meets(node) && uniformity_is_partial(node))
            return true;
    }
    return false;
}

static void rewrite_routine(Rewriter *self, Routine *routine)
{
    g_autoptr(GString) ways_back = g_string_new(NULL);
    bool votes = needs_votes(routine);

    for_each_pointer (Syntax, node, routine->nodes) {
        Syntax *statement = votes && node_meets(node) ? find_statement(self, node) : NULL;
        unsigned site =
            node_meets(node) ? table_add_place(self, node, agoge_clang_name(node->cursor)) : 0;
        /* The vote can stand in for the barrier unless something else comes between them. */
        bool has_met = statement && node_unwrap(statement) == node;

        if (is_barrier(node))
            edit_call_into_macro(self, node, "AGOGE_%s(%u, %d",
                                 node->child->next->next ? "SCOPED_BARRIER" : "BARRIER", site,
                                 has_met);
        if (g_strcmp0(node_built_in(node), "wait_group_events") == 0)
            edit_wrap(node, LAYER_INNER, "))", "AGOGE_AWAIT(%u, %d, (", site, has_met);
        if (statement)
            meet_before(statement, site + 1, ways_back);
        else if (node_meets(node) && uniformity_is_partial(node))
            g_array_index(self->sites, AgogeSite, site).kind = AGOGE_SITE_HIDDEN_BARRIER;
        if (votes && votes_for_end(self, node))
            meet_before(node, 0, ways_back);
    }
    if (!votes)
        return;
    self->traits |= AGOGE_TRAIT_VOTES;
    g_string_append(routine->locals, " uint agoge_way_back = 0, agoge_vote = 0;");
    g_string_append_printf(routine->closing, " AGOGE_VOTE(%s)", ways_back->str);
}

void pass_barriers(Rewriter *self)
{
    if (!(self->traits & AGOGE_TRAIT_BARRIERS))
        return;
    uniformity_find(self);
    for_each_pointer (Routine, routine, self->routines)
        rewrite_routine(self, routine);
}
