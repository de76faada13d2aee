/* Barriers that only a part of a group may reach, which can hang a device. In a function that has
 * one, every work-item goes from its barrier, or from its return, to one place at the end. There
 * they vote, at a barrier that all of them do reach, and if they agree, each jumps back.
 *
 * A jump into a loop would give that a second entrance, which crashes PoCL's compiler. So the
 * function starts from that place too, and pauses there in each round of such a loop. */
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

/* A vote of 0 is for the function's end, and one of -1 is only a pause. */
static void meet_before(Syntax *statement, int vote, GString *ways_back)
{
    unsigned way = (unsigned)ways_back->len + 1;

    edit_wrap(statement, LAYER_STATEMENT, "", "AGOGE_MEET(%u, %d) %s", way, vote,
              statement->kind == CXCursor_DeclStmt ? "; " : "");
    g_string_append_printf(ways_back, " AGOGE_GO_BACK(%u)", way);
}

static bool has_jump(const Syntax *node)
{
    for_each_child (child, node) {
        if (has_jump(child))
            return true;
    }
    return node->kind == CXCursor_ContinueStmt || node->kind == CXCursor_GotoStmt;
}

static bool always_votes(const Rewriter *self, const Syntax *body)
{
    for_each_pointer (Syntax, call, body->routine->nodes) {
        const Syntax *statement = node_meets(call) ? find_statement(self, call) : NULL;
        if (statement == body || (statement && statement->parent == body &&
                                  body->kind == CXCursor_CompoundStmt && !has_jump(body)))
            return true;
    }
    return false;
}

/* The statement before which a loop, or one that is made with a label, has to pause; or NULL. */
static Syntax *find_pause(const Rewriter *self, const Syntax *node)
{
    Syntax *body = node->kind == CXCursor_DoStmt ? node->child : node->last_child;
    bool is_entered = node_is_loop(node) && node_meets_within(body) && !always_votes(self, body);

    return is_entered || node->kind == CXCursor_LabelStmt ? find_statement(self, body) : NULL;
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
            meet_before(statement, (int)site + 1, ways_back);
        else if (node_meets(node) && uniformity_is_partial(node))
            g_array_index(self->sites, AgogeSite, site).kind = AGOGE_SITE_HIDDEN_BARRIER;
        if (votes && find_pause(self, node))
            meet_before(find_pause(self, node), -1, ways_back);
    }
    if (!votes)
        return;
    self->traits |= AGOGE_TRAIT_VOTES;
    routine->votes = true;
    g_string_append(routine->opening, " AGOGE_FIRST_ROUND");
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
