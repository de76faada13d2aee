/* The steps of a trace: functions, statements and tests. Text that goes before a statement is
 * `if (…, 0) {} else`, which stands wherever the statement can and needs nothing after it. */
#include "analyzer/rewrite/rewriter.h"

static bool is_statement(const Syntax *node)
{
    const Syntax *parent = node->parent;

    switch (parent ? parent->kind : CXCursor_FunctionDecl) {
    case CXCursor_CompoundStmt:
        return true;
    case CXCursor_IfStmt:
        return node != parent->child;
    case CXCursor_DoStmt:
        return node == parent->child;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
    case CXCursor_UnexposedStmt:
        return node == parent->last_child;
    default:
        return false;
    }
}

static void put_before(Syntax *statement, const char *events, const char *skips)
{
    edit_wrap(statement, LAYER_STATEMENT, "", "if (%s%s) {} else ", events, skips);
}

/* A traced loop is many times as long, and some that are unrolled take minutes to compile. */
static void drop_hints(Rewriter *self, const Syntax *loop)
{
    for (const Syntax *hinted = loop; hinted->parent->kind == CXCursor_UnexposedStmt;
         hinted = hinted->parent) {
        for (unsigned i = hinted->parent->first; i < hinted->first; i++)
            edit_replace(self, i, "%s", "");
    }
}

static unsigned add_statement(Rewriter *self, Syntax *node)
{
    return symbols_add_step(self, node, AGOGE_ROLE_STATEMENT, node->first, node->last);
}

static void trace_expression(Rewriter *self, Syntax *node)
{
    const Syntax *block = node->parent;
    bool gives_value = block->kind == CXCursor_CompoundStmt && node == block->last_child &&
                       block->parent->kind == CXCursor_StmtExpr;
    unsigned step = add_statement(self, node);
    g_autofree char *after =
        gives_value ? g_strdup(")") : g_strdup_printf(", AGOGE_DONE(%u))", step);

    edit_wrap(node, LAYER_STATEMENT, after, "(AGOGE_STEP(%u), ", step);
}

static bool calls_routine(const Syntax *node)
{
    for_each_child (child, node) {
        if (calls_routine(child))
            return true;
    }
    return node->callee != NULL;
}

static bool is_started(const Syntax *node)
{
    return node->kind == CXCursor_VarDecl && node->declared->initializer &&
           node->declared->initializer->is_evaluated;
}

/* The events that go before a declaration, each with a comma after it. */
static char *begin_declaration(Rewriter *self, Syntax *declaration)
{
    GString *events = g_string_new(NULL);

    for_each_child (node, declaration) {
        if (is_started(node) && !declaration->step)
            g_string_printf(events, "AGOGE_STEP(%u), ", add_statement(self, declaration));
    }
    for_each_child (node, declaration) {
        if (symbols_find_variable(self, node->declared) &&
            (!is_started(node) || calls_routine(node)))
            g_string_append_printf(events, "AGOGE_EVENT(%u, %u), ",
                                   symbols_add_site(self, node, AGOGE_ROLE_FORGET, (CXType){0}),
                                   node->declared->object);
    }
    return g_string_free(events, FALSE);
}

static void trace_declaration(Rewriter *self, Syntax *node)
{
    g_autofree char *events = begin_declaration(self, node);
    g_autofree char *after =
        node->step ? g_strdup_printf(" AGOGE_DONE(%u);", node->step - 1) : NULL;

    if (*events)
        edit_wrap(node, LAYER_STATEMENT, after, "%s0; ", events);
}

static void trace_jump(Rewriter *self, Syntax *node)
{
    unsigned step = add_statement(self, node);
    g_autofree char *events = g_strdup_printf("AGOGE_STEP(%u), AGOGE_DONE(%u), ", step, step);
    bool goes_back = node->kind == CXCursor_GotoStmt &&
                     node_name_lexeme(self, clang_getCursorReferenced(node->cursor)) < node->first;

    put_before(node, events,
               !goes_back             ? "0"
               : node->routine->meets ? "!AGOGE_HAS_ROUND(1)"
                                      : "!AGOGE_HAS_ROUND(0)");
}

/* `more` is a further condition. */
static unsigned trace_test(Rewriter *self, const Syntax *branch, Syntax *condition,
                           const char *more)
{
    bool is_switch = branch->kind == CXCursor_SwitchStmt;
    unsigned first = branch->kind == CXCursor_IfStmt ? branch->first : condition->first;
    unsigned step = symbols_add_step(self, condition, AGOGE_ROLE_TEST, first, condition->last);
    unsigned outcome = symbols_add_site(self, condition, AGOGE_ROLE_OUTCOME,
                                        is_switch ? condition->type : (CXType){0});
    g_autofree char *after = g_strdup_printf(
        "); AGOGE_VALUE(%u, 0, 0, 0, agoge_t); AGOGE_DONE(%u); agoge_t%s; })", outcome, step, more);

    if (!is_switch)
        agoge_symbol_of_site(self->symbols, outcome)->size = 1;
    edit_wrap(condition, LAYER_OUTER, after, "({ AGOGE_STEP(%u); %s agoge_t = (", step,
              is_switch ? type_name(condition->type) ?: "int" : "bool");
    return step;
}

static unsigned trace_loop_test(Rewriter *self, Syntax *loop)
{
    Syntax *condition = node_condition(self, loop);
    const char *has_round = node_meets_within(loop) ? "AGOGE_HAS_ROUND(1)" : "AGOGE_HAS_ROUND(0)";
    unsigned semicolons[2];

    if (condition) {
        g_autofree char *more = g_strconcat(" && ", has_round, NULL);
        return trace_test(self, loop, condition, more);
    }
    node_split_for(self, loop, semicolons);

    unsigned step = symbols_add_step(self, loop, AGOGE_ROLE_TEST, loop->first, semicolons[1]);
    agoge_symbol_of_site(self->symbols, step)->loop = loop->loop - 1;
    /* The pass for loops puts its own condition after this. */
    edit_append(self, semicolons[0], "(AGOGE_STEP(%u), AGOGE_DONE(%u), %s) &&", step, step,
                has_round);
    edit_replace(self, semicolons[1], "1;");
    return step;
}

static void trace_for_head(Rewriter *self, Syntax *loop, GString *events)
{
    unsigned semicolons[2];

    node_split_for(self, loop, semicolons);
    for_each_child (part, loop) {
        if (part->kind == CXCursor_DeclStmt && part->first < semicolons[0]) {
            g_autofree char *own = begin_declaration(self, part);
            g_string_append(events, own);
        } else if (part != loop->last_child &&
                   (part->first < semicolons[0] || part->first > semicolons[1])) {
            trace_expression(self, part);
        }
    }
}

static void trace_loop(Rewriter *self, Syntax *loop)
{
    unsigned start = symbols_add_site(self, loop, AGOGE_ROLE_LOOP_START, (CXType){0});
    AgogeLoopSymbol symbol = {start, .outer = agoge_symbol_of_site(self->symbols, start)->loop,
                              .tests_last = loop->kind == CXCursor_DoStmt};
    g_autoptr(GString) events = g_string_new(NULL);

    loop->loop = self->symbols->loops->len + 1;
    agoge_symbol_of_site(self->symbols, start)->loop = loop->loop - 1;
    if (loop->kind == CXCursor_ForStmt)
        trace_for_head(self, loop, events);
    symbol.test = trace_loop_test(self, loop);
    g_array_append_val(self->symbols->loops, symbol);
    g_string_append_printf(events, "AGOGE_EVENT(%u, 0), ", start);
    drop_hints(self, loop);
    put_before(loop, events->str, "0");
}

static void trace_statement(Rewriter *self, Syntax *node)
{
    switch (node->kind) {
    case CXCursor_DeclStmt:
        trace_declaration(self, node);
        break;
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
        trace_test(self, node, node->child, "");
        break;
    case CXCursor_ReturnStmt:
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_GotoStmt:
    case CXCursor_GCCAsmStmt:
        trace_jump(self, node);
        break;
    default:
        if (node_is_loop(node) && !loop_runs_once(self, node))
            trace_loop(self, node);
        else if (clang_isExpression(node->kind))
            trace_expression(self, node);
    }
}

/* From the outside in, since a site looks up its loop. */
static void trace_statements(Rewriter *self, Syntax *node)
{
    if (!node->is_evaluated)
        return;
    if (is_statement(node))
        trace_statement(self, node);
    for_each_child (child, node)
        trace_statements(self, child);
}

static unsigned get_line(const Rewriter *self, unsigned lexeme)
{
    return g_array_index(self->lexemes, Lexeme, lexeme).line;
}

void pass_steps(Rewriter *self)
{
    self->symbols = agoge_symbols_new();
    symbols_list_variables(self);
    for_each_pointer (Routine, routine, self->routines) {
        unsigned name = node_name_lexeme(self, routine->definition->cursor);
        AgogeFunctionSymbol function = {
            table_name(self, agoge_clang_name(routine->definition->cursor)),
            symbols_add_step(self, routine->definition, AGOGE_ROLE_ENTRY, name,
                             routine->body->first),
            MAX(get_line(self, routine->body->last), get_line(self, name)) - get_line(self, name)};

        g_array_append_val(self->symbols->functions, function);
        trace_statements(self, routine->body);
    }
}

/* By now the bounds of the parameters are set. */
void pass_entries(Rewriter *self)
{
    for_each_pointer (Routine, routine, self->routines) {
        unsigned step = routine->definition->step - 1;

        g_string_append_printf(routine->opening, " AGOGE_STEP(%u);", step);
        for_each_pointer (Declared, param, routine->params) {
            g_autofree char *setting = values_spell_setting(self, param->node, param);
            if (setting)
                g_string_append_printf(routine->opening, " %s;", setting);
        }
        g_string_append_printf(routine->opening, " AGOGE_DONE(%u);", step);
    }
}
