/* The syntax of one kernel and of the functions that it needs, with each node's lexemes. */
#include "analyzer/rewrite/rewriter.h"
#include "model/text.h"

/* The last lexeme that starts at or before the offset. */
static unsigned find_lexeme(const Rewriter *self, unsigned offset)
{
    unsigned low = 0, high = self->lexemes->len;

    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        *(self->offsets[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

unsigned node_name_lexeme(const Rewriter *self, CXCursor cursor)
{
    return find_lexeme(self, agoge_clang_seen_at(clang_getCursorLocation(cursor)).offset);
}

/* Lexemes never touch, so an end at the start of one is that of a standard macro in the argument of
 * another, for which libclang gives the place of its name. */
static void find_extent(const Rewriter *self, Syntax *node)
{
    CXSourceRange extent = clang_getCursorExtent(node->cursor);
    unsigned end = agoge_clang_seen_at(clang_getRangeEnd(extent)).offset;

    node->first = find_lexeme(self, agoge_clang_seen_at(clang_getRangeStart(extent)).offset);
    node->last = find_lexeme(self, end);
    if (self->offsets[node->last] == end && node_text_is(self, node->last + 1, "("))
        node->last = node_closing(self, node->last + 1);
    node->last = MAX(node->first, node->last);
}

/* libclang ends `(float4)(x)` at the x, and with it whatever ends in that. */
static void mend_extent(const Rewriter *self, Syntax *node)
{
    if (!node->last_child)
        return;
    node->last = MAX(node->last, node->last_child->last);
    if (node->kind != CXCursor_CStyleCastExpr || !node_text_is(self, node->first, "("))
        return;

    unsigned operand = node_closing(self, node->first) + 1;
    if (node_text_is(self, operand, "("))
        node->last = MAX(node->last, node_closing(self, operand));
}

/* A pointer to a parameter that is declared as an array tells what that really is. */
static void mend_type(Syntax *node)
{
    Syntax *pointer = node->kind == CXCursor_ArraySubscriptExpr    ? node_subscripted(node)
                      : node_is_unary(node, CXUnaryOperator_Deref) ? node->child
                                                                   : NULL;

    if (pointer && node_is_pointer(pointer) && node_pointee(pointer).kind == CXType_Pointer)
        node->type = node_pointee(pointer);
    if (node->kind == CXCursor_ParenExpr)
        node->type = node->child->type;
    if (node_is_unary(node, CXUnaryOperator_AddrOf) && node_is_pointer(node->child))
        node_unwrap(node->child)->type = node_pointee(node);
}

static bool is_in_text(CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    AgogeFileOffset at = agoge_clang_expanded_at(location);

    return at.file && clang_Location_isFromMainFile(clang_getLocationForOffset(
                          clang_Cursor_getTranslationUnit(cursor), at.file, at.offset));
}

static Declared *find_declared(Rewriter *self, CXCursor cursor)
{
    CXCursor definition = clang_getCursorDefinition(cursor);
    CXCursor named = clang_Cursor_isNull(definition) ? cursor : definition;
    gpointer key = GUINT_TO_POINTER(node_name_lexeme(self, named));
    Declared *declared = g_hash_table_lookup(self->declared, key);

    if (!declared) {
        declared = g_new0(Declared, 1);
        declared->name = agoge_clang_name(named);
        g_hash_table_insert(self->declared, key, declared);
    }
    return declared;
}

static Syntax *read_node(Rewriter *self, CXCursor cursor, Syntax *parent, Routine *routine,
                         bool is_evaluated);

static Routine *find_routine(const Rewriter *self, CXCursor function)
{
    CXCursor definition = clang_getCursorDefinition(function);

    for_each_pointer (Routine, routine, self->routines) {
        if (clang_equalCursors(routine->definition->cursor, definition))
            return routine;
    }
    return NULL;
}

/* NULL for a built-in function. */
static Routine *read_routine(Rewriter *self, CXCursor function)
{
    CXCursor definition = clang_getCursorDefinition(function);
    Routine *routine = find_routine(self, function);
    if (routine || definition.kind != CXCursor_FunctionDecl || !is_in_text(definition))
        return routine;

    routine = g_new(Routine, 1);
    *routine = (Routine){.nodes = g_ptr_array_new(),
                         .params = g_ptr_array_new(),
                         .locals = g_string_new(NULL),
                         .opening = g_string_new(NULL),
                         .closing = g_string_new(NULL),
                         .bound = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(self->routines, routine);
    read_node(self, definition, NULL, routine, true);
    g_ptr_array_add(self->roots, routine->definition);
    routine->body = routine->definition->last_child;
    for_each_child (child, routine->definition) {
        if (child->kind == CXCursor_ParmDecl)
            g_ptr_array_add(routine->params, child->declared);
    }
    return routine;
}

static bool is_initialised_at_run(const Syntax *variable)
{
    return (agoge_clang_space(variable->type) == AGOGE_SPACE_PRIVATE ||
            (variable->type.kind != CXType_Pointer && node_is_pointer(variable))) &&
           !type_is_handle(variable->type) &&
           clang_Cursor_getStorageClass(variable->cursor) != CX_SC_Static;
}

/* Types have expressions in them too, in __typeof__ and in the sizes of arrays. */
static bool is_child_evaluated(const Syntax *node, CXCursor child, bool is_last)
{
    switch (node->kind) {
    case CXCursor_VarDecl:
        return is_initialised_at_run(node) &&
               clang_equalCursors(child, clang_Cursor_getVarDeclInitializer(node->cursor));
    case CXCursor_FunctionDecl:
        return !node->parent && (child.kind == CXCursor_ParmDecl || is_last);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_CaseStmt:
        return is_last;
    case CXCursor_UnaryExpr:
        return false;
    default:
        return !clang_isDeclaration(node->kind);
    }
}

/* libclang hides only the innermost of the nameless structs and unions around a member. */
static CXCursor skip_nameless(CXCursor cursor)
{
    while (cursor.kind == CXCursor_MemberRefExpr && !agoge_is_identifier(agoge_clang_name(cursor)))
        cursor = agoge_clang_last_child(cursor);
    return cursor;
}

static void read_children(Rewriter *self, Syntax *node)
{
    g_autoptr(GArray) children = agoge_clang_children(node->cursor);

    /* libclang shows the `a` of `a ?: b` three times. */
    if (node->kind == CXCursor_UnexposedExpr && children->len == 4 &&
        clang_equalRanges(clang_getCursorExtent(CHILD(children, 0)),
                          clang_getCursorExtent(CHILD(children, 1))))
        g_array_remove_range(children, 1, 2);
    for (guint i = 0; i < children->len; i++) {
        CXCursor cursor = skip_nameless(CHILD(children, i));
        Syntax *child = read_node(self, cursor, node, node->routine,
                                  node->is_evaluated &&
                                      is_child_evaluated(node, cursor, i + 1 == children->len));
        *(node->last_child ? &node->last_child->next : &node->child) = child;
        node->last_child = child;
    }
}

static void link_names(Rewriter *self, Syntax *node)
{
    bool declares = node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl;
    CXCursor named = clang_getCursorReferenced(node->cursor);

    if (node->kind == CXCursor_CallExpr)
        node->callee = read_routine(self, named);
    if ((declares || node->kind == CXCursor_DeclRefExpr) &&
        (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl) && is_in_text(named))
        node->declared = find_declared(self, named);
    if (!declares || !node->declared ||
        (node->declared->node && !clang_isCursorDefinition(node->cursor)))
        return;
    node->declared->node = node;
    if (node->kind == CXCursor_VarDecl &&
        !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node->cursor)))
        node->declared->initializer = node->last_child;
}

static Syntax *read_node(Rewriter *self, CXCursor cursor, Syntax *parent, Routine *routine,
                         bool is_evaluated)
{
    Syntax *node = g_new(Syntax, 1);

    *node = (Syntax){cursor,
                     cursor.kind,
                     clang_getCanonicalType(clang_getCursorType(cursor)),
                     cursor.kind == CXCursor_UnaryOperator
                         ? (int)clang_getCursorUnaryOperatorKind(cursor)
                         : (int)clang_getCursorBinaryOperatorKind(cursor),
                     parent,
                     .routine = routine,
                     .is_evaluated = is_evaluated};
    g_ptr_array_add(self->nodes, node);
    if (routine && !parent)
        routine->definition = node;
    find_extent(self, node);
    read_children(self, node);
    mend_extent(self, node);
    mend_type(node);
    link_names(self, node);
    if (is_evaluated)
        g_ptr_array_add(routine->nodes, node);
    return node;
}

static void note_addresses(Rewriter *self)
{
    for_each_syntax (node, self) {
        bool decays = node_is_array(node) && node->parent->kind != CXCursor_ParenExpr;
        Syntax *addressed = node_is_unary(node, CXUnaryOperator_AddrOf) ? node->child
                            : decays || node_is_assembly_output(node)   ? node
                                                                        : NULL;
        Declared *variable = addressed ? node_variable(self, addressed) : NULL;
        if (variable)
            variable->is_addressed = true;
    }
}

/* A prototype is left of a function that the kernel does not need, which the driver builds fast. */
static void drop_body(Rewriter *self, CXCursor function)
{
    Syntax body = {agoge_clang_last_child(function)};

    find_extent(self, &body);
    for (unsigned i = body.first; i <= body.last; i++) {
        const char *text = node_text(self, i);
        bool outlasts_body = *text == '#' && (!g_str_has_prefix(text, "#pragma") ||
                                              g_str_has_prefix(text, "#pragma OPENCL EXTENSION"));
        if (!outlasts_body)
            edit_replace(self, i, "%s", i == body.first ? ";" : "");
    }
}

bool tree_read(Rewriter *self, const char *kernel)
{
    g_autoptr(GArray) cursors = agoge_clang_children(clang_getTranslationUnitCursor(self->unit));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    for_each_in (CXCursor, cursor, cursors) {
        if (agoge_clang_is_kernel(*cursor) && g_str_equal(agoge_clang_name(*cursor), kernel))
            read_routine(self, *cursor);
    }
    if (self->routines->len == 0)
        return false;

    for_each_in (CXCursor, cursor, cursors) {
        if (!clang_isDeclaration(cursor->kind) || !is_in_text(*cursor))
            continue;
        if (cursor->kind == CXCursor_FunctionDecl && clang_isCursorDefinition(*cursor))
            g_array_append_val(functions, *cursor);
        else
            g_ptr_array_add(self->roots, read_node(self, *cursor, NULL, NULL, false));
    }
    for_each_in (CXCursor, function, functions) {
        if (!find_routine(self, *function))
            drop_body(self, *function);
    }
    for_each_pointer (Syntax, node, self->nodes) {
        if (node->kind == CXCursor_FunctionDecl)
            node->callee = find_routine(self, node->cursor);
    }
    note_addresses(self);
    return true;
}

void tree_free_node(gpointer data)
{
    Syntax *node = data;

    for (Layer layer = LAYER_INNER; layer < N_LAYERS; layer++) {
        g_free(node->before[layer]);
        g_free(node->after[layer]);
    }
    g_free(node);
}

void tree_free_routine(gpointer data)
{
    Routine *routine = data;

    g_ptr_array_unref(routine->nodes);
    g_ptr_array_unref(routine->params);
    g_string_free(routine->locals, TRUE);
    g_string_free(routine->opening, TRUE);
    g_string_free(routine->closing, TRUE);
    g_hash_table_unref(routine->bound);
    g_free(routine);
}
