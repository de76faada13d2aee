/* Barriers that only a part of a group may reach, which can hang a device. In a function that has
 * one, every work-item goes from its barrier, or from its return, to one place at the end. There
 * they vote, at a barrier that all of them do reach, and if they agree, each jumps back.
 *
 * A jump into a loop would give that a second entrance, which crashes PoCL's compiler. So the
 * function starts from that place too, and pauses there in each round of such a loop. */
#include "analyzer/rewrite/rewriter.h"

#define PAUSE (-1) /* as a vote */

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

/* Text that goes before a statement. A vote of 0 is for the function's end. */
static char *write_meeting(int vote, GString *ways_back)
{
    unsigned way = (unsigned)ways_back->len + 1;

    g_string_append_printf(ways_back, " AGOGE_GO_BACK(%u)", way);
    return g_strdup_printf("AGOGE_MEET(%u, %d)", way, vote);
}

static void meet_before(Syntax *statement, int vote, GString *ways_back)
{
    g_autofree char *meeting = write_meeting(vote, ways_back);

    edit_wrap(statement, LAYER_STATEMENT, "", "%s %s", meeting,
              statement->kind == CXCursor_DeclStmt ? "; " : "");
}

/* From a helper's barrier only one way may lead to the vote. PoCL would give each way a vote of its
 * own, and send all work-items where the first has gone. */
static void pause_after(Rewriter *self, Syntax *statement, GString *ways_back)
{
    g_autofree char *pause = write_meeting(PAUSE, ways_back);
    g_autoptr(GString) after = g_string_new(NULL);
    Syntax *condition = clang_isStatement(statement->kind) ? node_condition(self, statement) : NULL;

    if (statement->kind == CXCursor_IfStmt)
        g_string_printf(after, ") != 0, 0) {} else %s if (agoge_test", pause);
    else if (condition)
        g_string_printf(after, "), 0) {} else %s switch ((%s)agoge_test", pause,
                        type_name(condition->type) ?: "int");
    else
        g_string_printf(after, clang_isStatement(statement->kind) ? " %s;" : "), 0) {} else %s",
                        pause);
    if (statement->kind == CXCursor_SwitchStmt)
        edit_replace(self, statement->first, "if");
    edit_wrap(condition ?: statement, LAYER_STATEMENT, after->str, "%s",
              condition                            ? "agoge_test = ("
              : clang_isStatement(statement->kind) ? ""
                                                   : "if ((");
}

/* The vote can stand in for a barrier unless something else comes between them. */
static bool is_replaced(const Syntax *call, const Syntax *statement)
{
    return statement && is_barrier(call) && node_unwrap(statement) == call;
}

static void add_pauses_after_calls(Rewriter *self, const Routine *routine, GString *ways_back)
{
    const Syntax *last = NULL;

    for_each_pointer (Syntax, node, routine->nodes) {
        Syntax *statement = node_meets(node) ? find_statement(self, node) : NULL;
        if (!statement || statement == last || is_replaced(node, statement) ||
            statement->kind == CXCursor_ReturnStmt)
            continue;
        pause_after(self, statement, ways_back);
        last = statement;
    }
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

/* Whether a goto leads back to the label from behind a meeting. */
static bool starts_loop(const Rewriter *self, const Syntax *label)
{
    bool has_met = false;

    for_each_pointer (Syntax, node, label->routine->nodes) {
        has_met |= node_meets(node) && node->first > label->first;
        if (has_met && node->kind == CXCursor_GotoStmt &&
            node_name_lexeme(self, clang_getCursorReferenced(node->cursor)) == label->first)
            return true;
    }
    return false;
}

/* The statement before which a loop, or one that is made with a label, has to pause; or NULL. */
static Syntax *find_pause(const Rewriter *self, const Syntax *node)
{
    Syntax *body = node->kind == CXCursor_DoStmt ? node->child : node->last_child;
    bool is_entered = node_is_loop(node)
                          ? node_meets_within(body) && !always_votes(self, body)
                          : node->kind == CXCursor_LabelStmt && starts_loop(self, node);

    return is_entered ? find_statement(self, body) : NULL;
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

    if (votes)
        add_pauses_after_calls(self, routine, ways_back);
    for_each_pointer (Syntax, node, routine->nodes) {
        Syntax *statement = votes && node_meets(node) ? find_statement(self, node) : NULL;
        unsigned site =
            node_meets(node) ? table_add_place(self, node, agoge_clang_name(node->cursor)) : 0;
        bool has_met = is_replaced(node, statement);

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
            meet_before(find_pause(self, node), PAUSE, ways_back);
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
