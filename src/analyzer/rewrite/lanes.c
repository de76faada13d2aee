/* One work-item does the work of a whole tile of them, its "lanes". The body is run for each lane
 * in turn, but a loop that all lanes go round alike is fused: it runs once, with a turn for each
 * lane in every round. With two lanes,
 *
 *     float s = 0; for (k = 0; k < n; k++) s += a[k] * b[k * n + x];
 *
 * keeps two sums, and loads each a[k] once. Each lane does its own operations in their own order.
 * A branch around such a loop switches lanes off and on. */
#include "analyzer/rewrite/rewriter.h"

/* Each lane gets its own arrays and structs. Larger ones fit no registers, and take minutes to
 * compile. */
#define MOST_KEPT_ARRAY_BYTES 128

static bool is_set_within(const Rewriter *self, const Declared *variable, const Syntax *scope)
{
    for_each_pointer (Syntax, node, scope->routine->nodes) {
        if (node_target(node) && node_set_variable(self, node) == variable &&
            node_holds(scope, node))
            return true;
    }
    return false;
}

static bool is_fixed(const Rewriter *self, const Declared *variable)
{
    CXType type = variable->node->type;

    while (type.kind == CXType_ConstantArray && !clang_isConstQualifiedType(type))
        type = clang_getArrayElementType(type);
    return (clang_isConstQualifiedType(type) || !variable->is_addressed) &&
           !is_set_within(self, variable, variable->node->routine->body);
}

/* Whether all lanes would get the same value from it. */
static bool is_in_step(const Rewriter *self, const Syntax *node)
{
    static const char *const own[] = {"get_*_id", "vload*", "read_image*", "atom*", NULL};
    const Declared *variable = node->kind == CXCursor_DeclRefExpr ? node->declared : NULL;

    if (!node->is_evaluated)
        return true;
    if (node->callee || node_calls(node, own) || node->kind == CXCursor_StmtExpr ||
        (variable && !variable->is_in_step && variable->node && variable->node->routine) ||
        (node_is_in_memory(self, node) && !clang_isConstQualifiedType(node->type) &&
         agoge_clang_space(node->type) != AGOGE_SPACE_CONSTANT))
        return false;
    for_each_child (child, node) {
        if (!is_in_step(self, child))
            return false;
    }
    return true;
}

static bool names(const Syntax *node, const Declared *variable)
{
    for_each_child (child, node) {
        if (names(child, variable))
            return true;
    }
    return node->kind == CXCursor_DeclRefExpr && node->declared == variable;
}

static bool gives_start(const Syntax *start, const Declared *variable)
{
    if (start->kind == CXCursor_BinaryOperator && start->op == CXBinaryOperator_Comma)
        return gives_start(start->child, variable) ||
               (!names(start->child, variable) && gives_start(start->last_child, variable));
    return node_is_assignment(start) && node_target(start)->declared == variable &&
           !names(start->last_child, variable);
}

/* Whether a for loop declares the variable, or sets it before anything else. */
static bool starts(const Rewriter *self, const Syntax *loop, const Declared *variable)
{
    return loop->kind == CXCursor_ForStmt && !node_text_is(self, loop->first + 2, ";") &&
           (node_holds(loop->child, variable->node) || gives_start(loop->child, variable));
}

/* A counter means nothing outside the loops that start it, so the lanes can share it. */
static bool is_counter(const Rewriter *self, const Declared *variable)
{
    if (variable->is_addressed || variable->node->kind != CXCursor_VarDecl ||
        !variable->node->routine)
        return false;
    for_each_pointer (Syntax, node, variable->node->routine->nodes) {
        const Syntax *loop = node;
        if (node->kind != CXCursor_DeclRefExpr || node->declared != variable)
            continue;
        while (loop && !starts(self, loop, variable))
            loop = loop->parent;
        if (!loop)
            return false;
    }
    return true;
}

/* What a break or a continue leaves. */
static const Syntax *find_left(const Syntax *jump)
{
    const Syntax *outer = jump;

    while (outer && !node_is_loop(outer) &&
           !(outer->kind == CXCursor_SwitchStmt && jump->kind == CXCursor_BreakStmt))
        outer = outer->parent;
    return outer;
}

/* Lists the variables that a loop's head sets. False if the lanes could not all stay in the loop
 * for as long as its head says. */
static bool list_counters(const Rewriter *self, const Syntax *loop, GPtrArray *counters)
{
    const Syntax *body = loop->last_child;

    for_each_pointer (Syntax, node, loop->routine->nodes) {
        if (!node_holds(loop, node))
            continue;
        if (node->kind == CXCursor_ReturnStmt ||
            (node->kind == CXCursor_BreakStmt && find_left(node) == loop))
            return false;
        if (node_holds(body, node) || (!node_target(node) && node->kind != CXCursor_VarDecl))
            continue;

        Declared *counter = node_set_variable(self, node);
        if (!counter || !counter->node || !starts(self, loop, counter) ||
            !is_counter(self, counter) || is_set_within(self, counter, body))
            return false;
        g_ptr_array_add(counters, counter);
    }
    return node_condition(self, loop) != NULL;
}

static void plan(Rewriter *self, Syntax *statement);

static void plan_loop(Rewriter *self, Syntax *loop)
{
    g_autoptr(GPtrArray) counters = g_ptr_array_new();

    if (!list_counters(self, loop, counters))
        return;
    for_each_pointer (Declared, counter, counters)
        counter->is_in_step = true;
    loop->is_fused = true;
    for_each_child (part, loop)
        loop->is_fused &= part == loop->last_child || is_in_step(self, part);
    if (loop->is_fused)
        plan(self, loop->last_child);
    for_each_pointer (Declared, counter, counters)
        counter->is_in_step = false;
}

/* Sets `is_fused`, and finds the variables that are in step from their declaration on. */
static void plan(Rewriter *self, Syntax *statement)
{
    if (statement->kind == CXCursor_ForStmt)
        plan_loop(self, statement);
    for_each_child (child, statement) {
        Declared *variable = child->kind == CXCursor_VarDecl ? child->declared : NULL;

        if (statement->kind == CXCursor_DeclStmt && variable)
            variable->is_in_step = variable->initializer && is_fixed(self, variable) &&
                                   is_in_step(self, variable->initializer) &&
                                   !node_has_effects(variable->initializer);
        if (statement->kind != CXCursor_CompoundStmt && statement->kind != CXCursor_IfStmt &&
            statement->kind != CXCursor_UnexposedStmt)
            continue;
        plan(self, child);
        statement->is_fused |= child->is_fused;
    }
}

static void leave_lane_at_jumps(Rewriter *self, const Syntax *turn)
{
    for_each_pointer (Syntax, node, turn->routine->nodes) {
        if (node_holds(turn, node) &&
            (node->kind == CXCursor_ReturnStmt ||
             (node->kind == CXCursor_ContinueStmt && !node_holds(turn, find_left(node)))))
            edit_replace(self, node->first, "AGOGE_LEAVE_LANE(%u)", turn->first);
    }
}

/* `ending` is run by each lane after the statement. */
static void give_turns(Rewriter *self, Syntax *statement, const char *ending)
{
    leave_lane_at_jumps(self, statement);
    edit_wrap(statement, LAYER_STATEMENT, "", "AGOGE_EACH_LANE ");
    edit_append(self, node_end(statement), "%s AGOGE_LANE_END(%u)", ending, statement->first);
}

/* Declares the room in which a variable outlasts a lane's turn, and adds the code that puts it
 * there to `saving`. From then on, its name stands for that room. */
static void keep(Rewriter *self, const Declared *variable, bool is_shared, GString *room,
                 GString *saving)
{
    const Syntax *node = variable->node;
    CXType type = clang_getCursorType(node->cursor);
    g_autoptr(GString) sizes = g_string_new(NULL);
    g_autofree char *kept = g_strdup_printf(
        "agoge_kept_%u[%s]", node_name_lexeme(self, node->cursor), is_shared ? "0" : "agoge_lane");

    for (CXType array; !node_is_pointer(node) &&
                       (array = clang_getCanonicalType(type)).kind == CXType_ConstantArray;
         type = clang_getArrayElementType(array))
        g_string_append_printf(sizes, "[%lld]", clang_getArraySize(array));

    const char *number = type_name(clang_getCanonicalType(type));
    g_autofree char *spelling =
        node->kind == CXCursor_ParmDecl && node_is_pointer(node)
            ? g_strconcat(variable->name, " + 0", NULL)
        : number && clang_getCanonicalType(type).kind != CXType_Bool
            ? g_strdup(number)
            : agoge_clang_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    g_string_append_printf(room, " __typeof__(%s) agoge_kept_%u[%s]%s;", spelling,
                           node_name_lexeme(self, node->cursor), is_shared ? "1" : "AGOGE_LANES",
                           sizes->str);
    if (sizes->len > 0 && variable->initializer)
        g_string_append_printf(saving, " AGOGE_KEEP_ALL(__typeof__(%s), %s, %s)", spelling, kept,
                               variable->name);
    else if (variable->initializer || node->kind == CXCursor_ParmDecl)
        g_string_append_printf(saving, " %s = %s;", kept, variable->name);

    for_each_pointer (Syntax, use, self->nodes) {
        if (use->kind == CXCursor_DeclRefExpr && use->declared == variable &&
            (node->kind == CXCursor_ParmDecl || !node_holds(node->parent, use)))
            edit_replace(self, use->first, "%s", kept);
    }
}

static bool is_table(const Syntax *declaration)
{
    return !declaration->declared || !declaration->is_evaluated ||
           type_is_handle(declaration->type) ||
           agoge_clang_space(declaration->type) == AGOGE_SPACE_CONSTANT;
}

/* Such as `const int radius = 3;`, which may size an array. */
static bool declares_only_constants(const Syntax *statement)
{
    for_each_child (child, statement) {
        const Syntax *initializer = child->kind == CXCursor_VarDecl && child->declared
                                        ? child->declared->initializer
                                        : NULL;
        CXEvalResult value =
            initializer && clang_isConstQualifiedType(child->type) && !node_has_effects(initializer)
                ? clang_Cursor_Evaluate(initializer->cursor)
                : NULL;
        bool is_integer = value && clang_EvalResult_getKind(value) == CXEval_Int;

        g_clear_pointer(&value, clang_EvalResult_dispose);
        if (!is_integer || !child->declared->is_in_step)
            return false;
    }
    return true;
}

static void weave_declarations(Rewriter *self, Syntax *statement)
{
    g_autoptr(GString) room = g_string_new(NULL);
    g_autoptr(GString) saving = g_string_new(NULL);

    if (declares_only_constants(statement))
        return;
    for_each_child (child, statement) {
        if (child->kind == CXCursor_VarDecl && !is_table(child))
            keep(self, child->declared,
                 child->declared->is_in_step || is_counter(self, child->declared), room, saving);
    }
    if (room->len == 0)
        return;
    give_turns(self, statement, saving->str);
    edit_wrap(statement, LAYER_STATEMENT, "", "%s ", room->str);
}

static void weave(Rewriter *self, Syntax *statement);

static void weave_branch(Rewriter *self, Syntax *branch)
{
    Syntax *first = branch->child->next;

    edit_replace(self, branch->first, "AGOGE_FORK if (!");
    edit_append(self, node_closing(self, branch->first + 1), ") AGOGE_FORKED");
    weave(self, first);
    if (first->next) {
        edit_replace(self, node_end(first) + 1, "AGOGE_OTHERWISE");
        weave(self, first->next);
    }
    edit_append(self, node_end(branch), "AGOGE_REJOIN");
}

static void weave_loop(Rewriter *self, Syntax *statement)
{
    Syntax *body =
        (statement->kind == CXCursor_ForStmt ? statement : statement->last_child)->last_child;

    weave(self, body);
    edit_wrap(body, LAYER_STATEMENT, "", "AGOGE_ROUND ");
    edit_wrap(statement, LAYER_STATEMENT, "", "AGOGE_FUSE ");
    edit_append(self, node_end(statement), "AGOGE_FUSED");
}

static void weave(Rewriter *self, Syntax *statement)
{
    if (statement->kind == CXCursor_DeclStmt) {
        weave_declarations(self, statement);
    } else if (!statement->is_fused) {
        give_turns(self, statement, "");
    } else if (statement->kind == CXCursor_CompoundStmt) {
        for_each_child (child, statement)
            weave(self, child);
    } else {
        (statement->kind == CXCursor_IfStmt ? weave_branch : weave_loop)(self, statement);
    }
}

/* A jump cannot go from one turn into another, and a literal ends with its turn. */
static bool is_tied_to_turn(const Syntax *node)
{
    return node->kind == CXCursor_GotoStmt ||
           (node->kind == CXCursor_CompoundLiteralExpr &&
            (type_count_lanes(node->type) == 1 || node->parent->kind == CXCursor_UnaryOperator));
}

/* While it is being declared, a variable is not yet in the room where it is kept. */
static bool is_used_too_early(const Syntax *node)
{
    const Declared *variable = node->kind == CXCursor_DeclRefExpr ? node->declared : NULL;

    return variable && (variable->is_addressed || !variable->initializer) && variable->node &&
           variable->node->kind == CXCursor_VarDecl && node_holds(variable->node->parent, node);
}

static bool may_fuse(const Routine *kernel)
{
    size_t array_bytes = 0;

    for_each_pointer (Syntax, node, kernel->nodes) {
        if (is_tied_to_turn(node) || is_used_too_early(node))
            return false;
        if (node->kind == CXCursor_VarDecl && !is_table(node) && !type_name(node->type) &&
            !node_is_pointer(node))
            array_bytes += type_size(node->type);
    }
    return array_bytes <= MOST_KEPT_ARRAY_BYTES;
}

void lanes_weave(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];
    g_autoptr(GString) saving = g_string_new(NULL);

    g_string_append(kernel->opening, " AGOGE_BEGIN_TILE");
    for_each_pointer (Declared, param, kernel->params) {
        param->is_in_step = is_fixed(self, param);
        if (!param->is_in_step)
            keep(self, param, false, kernel->opening, saving);
    }
    g_string_append_printf(kernel->opening, " AGOGE_EVERY_LANE {%s }", saving->str);
    if (may_fuse(kernel))
        plan(self, kernel->body);
    if (kernel->body->is_fused) {
        self->traits |= AGOGE_TRAIT_FUSED_LOOPS;
        weave(self, kernel->body);
    } else {
        leave_lane_at_jumps(self, kernel->body);
        g_string_append(kernel->opening, " AGOGE_EACH_LANE");
        g_string_append_printf(kernel->closing, " AGOGE_LANE_END(%u)", kernel->body->first);
    }
    g_string_append(kernel->closing, " AGOGE_END_TILE");
}
