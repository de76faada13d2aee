#include "analyzer/body/walk.h"

#define MAX_DEPTH 300
#define MAX_STEPS 100000
#define MAX_ACCESSES 4000

void walk_give_up(Walker *walk, CXCursor where)
{
    if (!walk->outline.gave_up.line) {
        walk->outline.gave_up = walk_spot(walk, where);
        walk->outline.gave_up.line = MAX(walk->outline.gave_up.line, 1);
    }
}

bool walk_descend(Walker *walk, CXCursor cursor)
{
    if (walk->depth >= MAX_DEPTH || ++walk->steps > MAX_STEPS ||
        walk->accesses->len > MAX_ACCESSES || walk->graph.nodes->len > 10 * AGOGE_MAX_NODES) {
        walk_give_up(walk, cursor);
        return false;
    }
    walk->depth++;
    return true;
}

static void declare(Walker *walk, CXCursor declaration)
{
    CXType type = syntax_type(declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    Value value =
        clang_Cursor_isNull(initializer) ? walk_unknown(walk, type) : walk_value(walk, initializer);
    if (syntax_is_array(type))
        return;
    unsigned variable = walk_find_variable(walk, declaration);
    if (agoge_clang_space(type) == AGOGE_SPACE_LOCAL)
        walk_expose(walk, variable, declaration);
    walk_write(walk, (Lvalue){LVALUE_VARIABLE, .variable = variable}, value, declaration);
}

/* Clears a variable that goes out of scope, also in the states that left by a jump. */
static void forget(Walker *walk, unsigned variable)
{
    state_set(&walk->state, variable, (Value){0});
    GArray *const lists[] = {walk->exits.breaks, walk->exits.continues, walk->exits.returns};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (unsigned j = 0; lists[i] && j < lists[i]->len; j++)
            state_set(&g_array_index(lists[i], State, j), variable, (Value){0});
}

void walk_end_scope(Walker *walk, const CXCursor *statements, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (statements[i].kind != CXCursor_DeclStmt)
            continue;
        g_autoptr(GArray) declarations = agoge_clang_children(statements[i]);
        for_each_in (CXCursor, declaration, declarations)
            forget(walk, walk_find_variable(walk, *declaration));
    }
}

/* break, continue or return: the state waits in `exits` until the walk gets to where it leads. */
static void jump(Walker *walk, GArray *exits)
{
    if (exits && walk->state.path != AGOGE_EXPR_ZERO) {
        State state = state_copy(&walk->state);
        g_array_append_val(exits, state);
    }
    walk->state.path = AGOGE_EXPR_ZERO;
}

static void branch(Walker *walk, CXCursor cursor, const GArray *children)
{
    State other = walk_fork(walk, walk_condition(walk, CHILD(children, 0)));
    walk_statement(walk, CHILD(children, 1));
    walk_swap(walk, &other);
    if (children->len > 2)
        walk_statement(walk, CHILD(children, 2));
    walk_merge(walk, &other, cursor);
}

void walk_resume(Walker *walk, AgogeExpr entry, unsigned n_returns_before)
{
    if (walk->state.path == AGOGE_EXPR_ZERO)
        return;
    walk->state.path = entry;
    if (walk->exits.returns->len > n_returns_before)
        walk->state.path = graph_extend_path(&walk->graph, entry, graph_maybe(&walk->graph));
}

/* Enters the switch here if `condition` holds, besides falling through from above. */
static void enter_switch(Walker *walk, AgogeExpr condition, CXCursor where)
{
    State entry = state_copy(walk->exits.switch_entry);
    entry.path = graph_extend_path(&walk->graph, entry.path, condition);
    walk_merge(walk, &entry, where);
}

static void label(Walker *walk, CXCursor cursor, const GArray *children)
{
    if (!walk->exits.switch_entry) {
        walk_give_up(walk, cursor);
        return;
    }
    AgogeExpr condition = graph_maybe(&walk->graph);
    int64_t number;
    if (children->len == 2 && syntax_evaluate(CHILD(children, 0), &number))
        condition = graph_binary(&walk->graph, AGOGE_OP_EQUAL, walk->exits.switch_value,
                                 graph_constant(&walk->graph, AGOGE_LONG, number));
    enter_switch(walk, condition, cursor);
    walk_statement(walk, agoge_clang_last_child(cursor));
}

static void select_case(Walker *walk, CXCursor cursor, const GArray *children)
{
    AgogeExpr value = walk_integer(walk, walk_value(walk, CHILD(children, 0)), AGOGE_LONG);
    State entry = state_copy(&walk->state);
    g_autoptr(GArray) breaks = g_array_new(FALSE, FALSE, sizeof(State));
    Exits outer = walk->exits;
    unsigned n_returns = outer.returns->len;
    unsigned n_continues = outer.continues ? outer.continues->len : 0;
    walk->exits.breaks = breaks;
    walk->exits.switch_entry = &entry;
    walk->exits.switch_value = value;

    walk->state.path = AGOGE_EXPR_ZERO;
    walk_statement(walk, CHILD(children, 1));
    walk_merge_all(walk, breaks, cursor);
    enter_switch(walk, graph_maybe(&walk->graph), cursor);

    walk->exits = outer;
    if (!outer.continues || outer.continues->len == n_continues)
        walk_resume(walk, entry.path, n_returns);
    state_clear(&entry);
}

static void dispatch(Walker *walk, CXCursor cursor)
{
    g_autoptr(GArray) children = agoge_clang_children(cursor);
    enum CXCursorKind kind = cursor.kind;
    switch (kind) {
    case CXCursor_VarDecl:
        declare(walk, cursor);
        break;
    case CXCursor_IfStmt:
        branch(walk, cursor, children);
        break;
    case CXCursor_SwitchStmt:
        select_case(walk, cursor, children);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        label(walk, cursor, children);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        walk_loop(walk, cursor);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        jump(walk, kind == CXCursor_BreakStmt ? walk->exits.breaks : walk->exits.continues);
        break;
    case CXCursor_ReturnStmt:
        if (children->len) {
            Value result = walk_value(walk, CHILD(children, 0));
            state_set(&walk->state, walk->exits.result, result);
        }
        jump(walk, walk->exits.returns);
        break;
    case CXCursor_UnexposedStmt: /* a loop under a pragma or an attribute */
    case CXCursor_LabelStmt:
    case CXCursor_DeclStmt:
    case CXCursor_NullStmt:
    case CXCursor_CompoundStmt:
        for (unsigned i = 0; i < children->len; i++)
            walk_statement(walk, CHILD(children, i));
        walk_end_scope(walk, (const CXCursor *)children->data, children->len);
        break;
    default:
        walk->statement = cursor;
        if (clang_isExpression(kind))
            walk_value(walk, cursor);
        else if (!clang_isDeclaration(kind))
            walk_give_up(walk, cursor);
    }
}

void walk_statement(Walker *walk, CXCursor cursor)
{
    if (clang_Cursor_isNull(cursor) || !walk_descend(walk, cursor))
        return;
    dispatch(walk, cursor);
    walk->depth--;
}

Value walk_function(Walker *walk, CXCursor definition, const Value *arguments, unsigned count)
{
    count = CLAMP(clang_Cursor_getNumArguments(definition), 0, (int)count);
    g_autofree unsigned *variables = g_new(unsigned, count);
    for (unsigned i = 0; i < count; i++) {
        variables[i] = walk_find_variable(walk, clang_Cursor_getArgument(definition, i));
        walk_write(walk, (Lvalue){LVALUE_VARIABLE, .variable = variables[i]}, arguments[i],
                   definition);
    }
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(State));
    Exits outer = walk->exits;
    AgogeExpr entry = walk->state.path;
    unsigned result = walk_find_variable(walk, definition);
    walk->exits = (Exits){.returns = returns, .result = result};

    walk_statement(walk, agoge_clang_last_child(definition));
    for (unsigned i = 0; i < count; i++)
        forget(walk, variables[i]);
    walk_merge_all(walk, returns, definition);

    Value value = state_get(&walk->state, result);
    forget(walk, result);
    walk->exits = outer;
    walk->state.path = entry;
    return value;
}
