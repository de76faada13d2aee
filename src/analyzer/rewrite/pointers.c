/* Where pointers come from. Beside each pointer variable and parameter travel the bounds of the
 * object that it was made from. A pointer that comes out of memory or out of an integer is lost,
 * and the work-item looks it up among the objects that it knows. */
#include "analyzer/body/walk.h"
#include "analyzer/rewrite/rewriter.h"

static bool has_own_bounds(const Declared *declared)
{
    const Syntax *node = declared ? declared->node : NULL;
    return node && node->is_evaluated &&
           (type_is_handle(node->type) ||
            (node_is_pointer(node) && !declared->is_addressed &&
             (node->kind == CXCursor_ParmDecl || !declared->initializer ||
              declared->initializer->is_evaluated) &&
             (node->type.kind != CXType_Pointer ||
              agoge_clang_space(node->type) == AGOGE_SPACE_PRIVATE)));
}

unsigned pointer_get_bounds(Rewriter *self, Declared *declared)
{
    if (!has_own_bounds(declared))
        return 0;
    if (!declared->bounds) {
        bool is_unset = declared->node->kind == CXCursor_VarDecl && !declared->initializer;
        declared->bounds =
            table_add_bounds(self, declared->node->routine, is_unset ? AGOGE_OBJECT_NOTHING : -1);
    }
    return declared->bounds;
}

static Provenance stray(Provenance provenance)
{
    return (Provenance){provenance.bounds, true};
}

static Provenance look_up(Rewriter *self, Syntax *pointer)
{
    unsigned bounds = table_add_bounds(self, pointer->routine, -1);
    AgogeSpace space = node_pointee_space(pointer);

    g_hash_table_insert(self->sought, GUINT_TO_POINTER(bounds), GUINT_TO_POINTER(space + 1));
    edit_wrap(pointer, LAYER_OUTER, "))", "AGOGE_LOOK_UP(%d, agoge_bounds_%u, (", space, bounds);
    return (Provenance){bounds, true};
}

/* A null pointer must stay a constant. It needs no bounds, since it lies in none. */
static void hand_on(Rewriter *self, Syntax *pointer, unsigned to)
{
    if (pointer->kind == CXCursor_InitListExpr && pointer->child)
        pointer = pointer->child;
    if (pointer->kind == CXCursor_InitListExpr || syntax_is_null(pointer->cursor)) {
        table_add_source(self, to, AGOGE_OBJECT_NOTHING);
        return;
    }

    Provenance from = pointer_trace(self, pointer);
    table_add_flow(self, from, to);
    if (from.bounds != to)
        edit_wrap(pointer, LAYER_OUTER, "))", "AGOGE_HAND_ON(agoge_bounds_%u, agoge_bounds_%u, (",
                  to, from.bounds);
}

static unsigned get_object(Rewriter *self, const Syntax *root)
{
    Declared *declared = root->declared;
    unsigned object = declared ? declared->object : 0;
    CXType type =
        declared && declared->node && !node_is_pointer(root) ? declared->node->type : root->type;

    if (!object)
        object = table_add_object(
            self, declared && node_is_array(root) ? AGOGE_OBJECT_ARRAY : AGOGE_OBJECT_VARIABLE,
            declared ? declared->name : "a literal", type);
    if (declared)
        declared->object = object;
    return object;
}

static Provenance bind(Rewriter *self, Syntax *root)
{
    Declared *declared = root->declared;
    unsigned object = get_object(self, root);
    AgogeObject own = g_array_index(self->objects, AgogeObject, object);
    gpointer key = declared ? (gpointer)declared : root;
    unsigned bounds = GPOINTER_TO_UINT(g_hash_table_lookup(root->routine->bound, key))
                          ?: table_add_bounds(self, root->routine, (int)object);
    g_hash_table_insert(root->routine->bound, key, GUINT_TO_POINTER(bounds));

    g_autofree char *shadow = declared && unset_has_shadow(self, declared)
                                  ? g_strdup_printf("agoge_unset_%u", object)
                                  : g_strdup("0");
    edit_wrap(root, LAYER_INNER, "))", "AGOGE_BIND(%u, %u, agoge_bounds_%u, %zuUL, %s, (", object,
              own.space, bounds, (size_t)own.size, shadow);
    return (Provenance){bounds};
}

static bool is_constant_inside(const Syntax *subscript)
{
    const Syntax *base = node_strip(node_subscripted(subscript));
    long long length = node_is_array(base) ? clang_getArraySize(base->type) : 1;
    int64_t index;

    return syntax_evaluate(node_index(subscript)->cursor, &index) && index >= 0 && index < length;
}

Provenance pointer_trace_place(Rewriter *self, Syntax *lvalue)
{
    Syntax *node = node_unwrap(lvalue);

    if (node->kind == CXCursor_ArraySubscriptExpr && node_is_pointer(node_subscripted(node))) {
        Provenance base = pointer_trace(self, node_subscripted(node));
        return is_constant_inside(node) ? base : stray(base);
    }
    if (node_whole(self, node))
        return pointer_trace_place(self, node_whole(self, node));
    if (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_StringLiteral ||
        node->kind == CXCursor_CompoundLiteralExpr)
        return node->provenance.bounds ? node->provenance : (node->provenance = bind(self, node));
    return pointer_trace(self, node->child);
}

static enum CXVisitorResult keep_field(CXCursor field, CXClientData last)
{
    *(CXCursor *)last = field;
    return CXVisit_Continue;
}

/* A struct that ends in `data[1]` is longer than it says. */
static bool is_open_ended(const Syntax *member)
{
    CXCursor field = clang_getCursorReferenced(member->cursor), last = clang_getNullCursor();

    clang_Type_visitFields(clang_getCursorType(clang_getCursorSemanticParent(field)), keep_field,
                           &last);
    return clang_getArraySize(member->type) <= 1 && clang_equalCursors(field, last);
}

static const char *name_part(const Rewriter *self, const Syntax *array)
{
    if (array->kind == CXCursor_MemberRefExpr)
        return agoge_clang_name(array->cursor);
    return ""; /* a row */
}

/* An array in a struct has bounds of its own. Rows have them only for `check`, since working code
 * does index t[0][k] beyond the first row. */
static Provenance trace_array(Rewriter *self, Syntax *array)
{
    Provenance whole = pointer_trace_place(self, array);
    bool is_member = array->kind == CXCursor_MemberRefExpr && !is_open_ended(array);

    if (!is_member && !array->is_row_of_access)
        return whole;

    unsigned part = table_add_object(self, AGOGE_OBJECT_PART, name_part(self, array), array->type);
    unsigned bounds = table_add_bounds(self, array->routine, (int)part);
    table_add_flow(self, whole, bounds);
    edit_wrap(array, LAYER_INNER, "))",
              "AGOGE_NARROW(%u, %d, agoge_bounds_%u, agoge_bounds_%u, %zuUL, (", part,
              agoge_clang_space(array->type), bounds, whole.bounds, type_size(array->type));
    return (Provenance){bounds, whole.may_stray};
}

static Provenance trace_cast(Rewriter *self, Syntax *cast)
{
    Syntax *operand = node_unwrap(cast->last_child);

    if (node_is_array(operand))
        return node_is_lvalue(self, operand) ? trace_array(self, operand) : look_up(self, cast);
    if (syntax_is_null(cast->cursor))
        return (Provenance){table_add_bounds(self, cast->routine, AGOGE_OBJECT_NOTHING)};
    if (!node_is_pointer(operand))
        return look_up(self, cast);

    Provenance provenance = pointer_trace(self, operand);
    return type_size(node_pointee(cast)) > type_size(node_pointee(operand)) ? stray(provenance)
                                                                            : provenance;
}

static Provenance trace_operator(Rewriter *self, Syntax *node)
{
    Syntax *target = node_target(node);
    unsigned own = target ? pointer_get_bounds(self, target->declared) : 0;

    if (own)
        return (Provenance){own};
    if (node_is_unary(node, CXUnaryOperator_AddrOf))
        return pointer_trace_place(self, node->child);
    if (node_is_unary(node, CXUnaryOperator_Extension))
        return pointer_trace(self, node->child);
    if (node->kind != CXCursor_BinaryOperator)
        return look_up(self, node);
    if (node->op == CXBinaryOperator_Comma || node->op == CXBinaryOperator_Assign)
        return pointer_trace(self, node->last_child);
    return stray(
        pointer_trace(self, node_is_pointer(node->child) ? node->child : node->last_child));
}

static unsigned get_returned(Rewriter *self, Routine *routine)
{
    if (!routine->returned)
        routine->returned = table_add_bounds(self, routine, -1);
    return routine->returned;
}

static Provenance trace(Rewriter *self, Syntax *node)
{
    unsigned bounds;

    switch (node->kind) {
    case CXCursor_ParenExpr:
        return pointer_trace(self, node->child);
    case CXCursor_CStyleCastExpr:
        return trace_cast(self, node);
    case CXCursor_UnexposedExpr:
        return node_is_implicit_cast(node) ? trace_cast(self, node) : look_up(self, node);
    case CXCursor_DeclRefExpr:
        bounds = pointer_get_bounds(self, node->declared);
        return bounds ? (Provenance){bounds} : look_up(self, node);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return trace_operator(self, node);
    case CXCursor_ConditionalOperator:
        bounds = table_add_bounds(self, node->routine, -1);
        hand_on(self, node_child(node, 1), bounds);
        hand_on(self, node_child(node, 2), bounds);
        return (Provenance){bounds};
    case CXCursor_CallExpr:
        if (!node->callee)
            return look_up(self, node);
        bounds = table_add_bounds(self, node->routine, -1);
        table_add_flow(self, (Provenance){get_returned(self, node->callee)}, bounds);
        return (Provenance){bounds};
    default:
        return look_up(self, node);
    }
}

Provenance pointer_trace(Rewriter *self, Syntax *pointer)
{
    if (!pointer->provenance.bounds)
        pointer->provenance =
            node_is_array(pointer) ? trace_array(self, node_unwrap(pointer)) : trace(self, pointer);
    return pointer->provenance;
}

/* Neither kind can be assigned, so a variable is just another name for its initialiser. */
unsigned pointer_trace_handle(Rewriter *self, Syntax *handle)
{
    Syntax *node = node_strip(handle);
    int64_t bits = AGOGE_SAMPLER_ADDRESSING;

    while (node->declared && node->declared->initializer)
        node = node_strip(node->declared->initializer);
    if (node->declared && pointer_get_bounds(self, node->declared))
        return node->declared->bounds;

    syntax_evaluate(node->cursor, &bits);
    unsigned object = table_add_object(self, AGOGE_OBJECT_SAMPLER, NULL, node->type);
    unsigned bounds = table_add_bounds(self, handle->routine, (int)object);
    g_array_index(self->objects, AgogeObject, object).size = (uint64_t)bits;
    g_string_append_printf(handle->routine->opening, " agoge_bounds_%u.size = %u;", bounds,
                           (unsigned)bits);
    return bounds;
}

/* pass_functions() writes the arguments that are traced here. */
static void trace_arguments(Rewriter *self, Syntax *call)
{
    Syntax *argument = call->child->next;

    for_each_pointer (Declared, param, call->callee->params) {
        unsigned bounds = pointer_get_bounds(self, param);
        if (bounds && type_is_handle(param->node->type))
            argument->provenance.bounds = pointer_trace_handle(self, argument);
        if (bounds)
            table_add_flow(self, pointer_trace(self, argument), bounds);
        argument = argument->next;
    }
    if (node_is_pointer(call))
        pointer_trace(self, call);
}

static void follow(Rewriter *self, Syntax *node)
{
    Syntax *target = node_target(node);
    Declared *variable = target                           ? target->declared
                         : node->kind == CXCursor_VarDecl ? node->declared
                                                          : NULL;
    unsigned own = variable && !type_is_handle(node->type) ? pointer_get_bounds(self, variable) : 0;

    if (own && node_is_assignment(node))
        hand_on(self, node->last_child, own);
    else if (own && target)
        table_add_flow(self, (Provenance){own, true}, own);
    else if (own && variable->initializer)
        hand_on(self, variable->initializer, own);
    if (node->kind == CXCursor_CallExpr && node->callee)
        trace_arguments(self, node);
    if (node->kind != CXCursor_ReturnStmt || !node->child || !node_is_pointer(node->child))
        return;

    unsigned returned = get_returned(self, node->routine);
    hand_on(self, node->child, returned);
    if (!syntax_is_null(node->child->cursor))
        edit_wrap(node->child, LAYER_OUTER, "))",
                  "AGOGE_HAND_ON(*(__private agoge_bounds *)agoge_returned, agoge_bounds_%u, (",
                  returned);
}

static bool is_kept_by_callee(Rewriter *self, const Syntax *call, const Syntax *argument)
{
    const Syntax *own = call->child->next;

    if (!call->callee)
        return !node_is_pointer(call);
    for_each_pointer (Declared, param, call->callee->params) {
        if (own == argument)
            return pointer_get_bounds(self, param);
        own = own->next;
    }
    return true;
}

/* Whether a pointer's value goes where its bounds do not follow. */
static bool gets_lost(Rewriter *self, const Syntax *node)
{
    const Syntax *user = node->parent;

    if (!clang_isExpression(node->kind) || !node_is_pointer(node) || node_is_lvalue(self, node) ||
        node_pointee(node).kind == CXType_FunctionProto || syntax_is_null(node->cursor))
        return false;
    switch (user->kind) {
    case CXCursor_VarDecl:
        return !pointer_get_bounds(self, user->declared);
    case CXCursor_BinaryOperator:
        return node_is_assignment(user) && !pointer_get_bounds(self, node_target(user)->declared);
    case CXCursor_CallExpr:
        return !is_kept_by_callee(self, user, node);
    case CXCursor_CStyleCastExpr:
        return !node_is_pointer(user) && user->type.kind != CXType_Void;
    case CXCursor_UnexposedExpr:
        return !node_is_swizzle(self, user) && user->type.kind != CXType_Bool &&
               !(node_is_implicit_cast(user) && node_is_pointer(user));
    case CXCursor_CompoundStmt:
        return user->parent->kind == CXCursor_StmtExpr;
    default:
        return user->kind == CXCursor_InitListExpr || user->kind == CXCursor_GenericSelectionExpr ||
               user->kind == CXCursor_GCCAsmStmt;
    }
}

/* The variable or the literal whose address, or that of a part, the node is; or NULL. */
static Syntax *find_exposed(const Rewriter *self, const Syntax *node)
{
    bool decays = node_is_implicit_cast(node) && node_is_array(node->child) &&
                  node->parent->kind != CXCursor_ArraySubscriptExpr;
    if (!node_is_pointer(node) || !(decays || node_is_unary(node, CXUnaryOperator_AddrOf)))
        return NULL;

    Syntax *root = node_root(self, node->child);
    return root->declared || root->kind == CXCursor_StringLiteral ? root : NULL;
}

/* Adds a statement for each address in an initialiser that is never run. A compiler makes one
 * string of equal literals. */
static void bind_again(Rewriter *self, const Syntax *node, GString *text)
{
    const Syntax *root = find_exposed(self, node);

    if (root && agoge_clang_space(root->type) != AGOGE_SPACE_PRIVATE) {
        unsigned object = get_object(self, root);
        const AgogeObject *own = &g_array_index(self->objects, AgogeObject, object);

        table_add_source(self, self->lost, object);
        g_string_append_printf(text,
                               " { agoge_bounds agoge_b = {0};"
                               " (void)&AGOGE_BIND(%u, %u, agoge_b, %zuUL, 0, (",
                               object, own->space, (size_t)own->size);
        for (unsigned i = root->first; i <= root->last; i++)
            g_string_append(text, node_text(self, i));
        g_string_append(text, ")); }");
    }
    for_each_child (child, node)
        bind_again(self, child, text);
}

/* A table in a function is bound where it is declared. Only at the end of the text are all the
 * names outside functions known, and none hidden. */
static void bind_tables(Rewriter *self, Routine *kernel)
{
    g_autoptr(GString) outside = g_string_new(NULL);

    for_each_pointer (Syntax, node, self->nodes) {
        const Syntax *start = node->kind == CXCursor_VarDecl ? node->declared->initializer : NULL;
        if (!start || start->parent != node || start->is_evaluated)
            continue;

        g_autoptr(GString) inside = g_string_new(NULL);
        if (!node->parent || node->is_evaluated)
            bind_again(self, start, node->parent ? inside : outside);
        if (inside->len > 0)
            edit_append(self, node->parent->last, "%s", inside->str);
    }
    if (outside->len == 0)
        return;
    g_string_append(kernel->opening,
                    " void agoge_bind_tables(AGOGE_SELF); agoge_bind_tables(agoge_self);");
    self->ending = g_strdup_printf("void agoge_bind_tables(AGOGE_SELF) {%s }\n", outside->str);
}

void pass_pointers(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];

    for (guint i = 0; i < kernel->params->len; i++) {
        unsigned bounds = pointer_get_bounds(self, kernel->params->pdata[i]);
        if (bounds)
            table_add_source(self, bounds, agoge_object_of_param(i));
    }
    for_each_syntax (node, self)
        follow(self, node);

    if (g_hash_table_size(self->sought) == 0)
        return;
    self->lost = table_add_bounds(self, NULL, -1);
    for (guint i = 0; i < kernel->params->len; i++) {
        if (((Declared *)kernel->params->pdata[i])->is_addressed)
            table_add_source(self, self->lost, agoge_object_of_param(i));
    }
    for_each_syntax (node, self) {
        if (gets_lost(self, node))
            table_add_flow(self, pointer_trace(self, node), self->lost);
    }
    bind_tables(self, kernel);
}

/* A compiler raises the alignment of a variable that it sees being used as vectors. Behind the
 * checks it may no longer see that. */
void pass_alignments(Rewriter *self)
{
    g_autofree unsigned *needed = g_new0(unsigned, self->objects->len);

    for_each_in (const AgogeSite, site, self->sites) {
        for (unsigned i = 0; i < site->n_targets; i++) {
            unsigned *own = &needed[g_array_index(self->targets, unsigned, site->first_target + i)];
            *own = MAX(*own, site->alignment);
        }
    }
    for_each_pointer (Syntax, node, self->nodes) {
        const Declared *declared = node->kind == CXCursor_VarDecl ? node->declared : NULL;
        if (!declared || !declared->object || declared->node != node ||
            needed[declared->object] <= clang_Type_getAlignOf(node->type))
            continue;

        unsigned end = declared->initializer ? declared->initializer->first - 2 : node->last;
        edit_append(self, end, "__attribute__((aligned(%u)))", needed[declared->object]);
    }
}
