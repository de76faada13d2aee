/* Values that nobody has set. Correct kernels do load them, as in the spare rows of a tile, so such
 * a value only gets a tag, which follows it through expressions, variables and memory. It is a
 * finding once it is stored in global memory, tested, or used as an index. */
#include "analyzer/rewrite/rewriter.h"

static bool is_private_data(const Declared *declared)
{
    const Syntax *node = declared ? declared->node : NULL;

    return node && node->is_evaluated && agoge_clang_space(node->type) == AGOGE_SPACE_PRIVATE &&
           !node_is_pointer(node) &&
           (type_name(node->type) || node->type.kind == CXType_Record ||
            node->type.kind == CXType_Enum || node->type.kind == CXType_ConstantArray);
}

static bool starts_unset(const Declared *declared)
{
    return is_private_data(declared) && declared->node->kind == CXCursor_VarDecl &&
           !declared->initializer;
}

bool unset_has_shadow(const Rewriter *self, const Declared *declared)
{
    if (!(self->passes & AGOGE_PASS_INSPECTION) || !starts_unset(declared))
        return false;

    const Syntax *node = declared->node;
    bool is_scalar = type_name(node->type) && type_count_lanes(node->type) == 1;
    return (declared->is_addressed || !is_scalar) &&
           node->parent->parent->kind == CXCursor_CompoundStmt;
}

/* Such a variable has one tag for all of it. */
static bool can_be_tagged(const Rewriter *self, const Declared *declared)
{
    return declared && is_private_data(declared) && !declared->is_addressed &&
           !unset_has_shadow(self, declared);
}

/* Whether an operand is evaluated, though its value may not count. */
static bool may_drop(const Syntax *node, const Syntax *operand)
{
    static const char *const names[] = {"select", "bitselect", "shuffle", "shuffle2", NULL};

    switch (node->kind) {
    case CXCursor_InitListExpr:
        return node->child != node->last_child;
    case CXCursor_ConditionalOperator:
        return operand != node->child && type_count_lanes(node->child->type) > 1;
    case CXCursor_BinaryOperator:
        return operand == node->child && node->op == CXBinaryOperator_Comma;
    case CXCursor_CStyleCastExpr:
        return node->type.kind == CXType_Void;
    default:
        return node_built_in(node) && g_strv_contains(names, node_built_in(node));
    }
}

static bool reads_tags(const Rewriter *self, const Syntax *node)
{
    const Declared *variable = node_variable(self, node);
    AgogeSpace space = agoge_clang_space(node->type);

    if (node_built_in(node))
        return g_str_has_prefix(node_built_in(node), "vload");
    if (node->kind == CXCursor_CallExpr)
        return node->callee->tag;
    if (!(node_use(self, node) & AGOGE_SITE_READS) || space == AGOGE_SPACE_GLOBAL ||
        space == AGOGE_SPACE_CONSTANT)
        return false;
    return !variable || space == AGOGE_SPACE_LOCAL || variable->tag ||
           unset_has_shadow(self, variable);
}

static bool may_be_unset(const Rewriter *self, const Syntax *node)
{
    if (!node->is_evaluated)
        return false;
    for_each_child (child, node) {
        if (may_be_unset(self, child))
            return true;
    }
    return reads_tags(self, node);
}

static bool give_tag(Rewriter *self, unsigned *tag, bool is_due)
{
    if (*tag || !is_due)
        return false;
    *tag = ++self->n_tags;
    return true;
}

static bool spread(Rewriter *self, const Syntax *node)
{
    Declared *variable = node_set_variable(self, node);
    bool is_new = false;

    if (can_be_tagged(self, variable))
        is_new = give_tag(self, &variable->tag, starts_unset(variable) || may_be_unset(self, node));
    if (node->kind == CXCursor_ReturnStmt && node->child && !node_is_pointer(node->child) &&
        node->child->type.kind != CXType_Void)
        is_new = give_tag(self, &node->routine->tag, may_be_unset(self, node));
    if (node->kind != CXCursor_CallExpr || !node->callee)
        return is_new;

    const Syntax *argument = node->child->next;
    for_each_pointer (Declared, param, node->callee->params) {
        is_new |=
            give_tag(self, &param->tag, can_be_tagged(self, param) && may_be_unset(self, argument));
        argument = argument->next;
    }
    return is_new;
}

static void set_apart(Syntax *node)
{
    edit_wrap(node, LAYER_OUTER, "))", "AGOGE_APART((");
}

/* Where there is no tag to take the value's, the expression around it must not get that either. */
static void tag_with(const Rewriter *self, Syntax *value, unsigned tag)
{
    if (value->kind == CXCursor_InitListExpr)
        return;
    if (tag)
        edit_wrap(value, LAYER_OUTER, "))", "AGOGE_TAG_INTO(%u, (", tag - 1);
    else if (may_be_unset(self, value))
        set_apart(value);
}

static void declare(Rewriter *self, Syntax *node)
{
    Declared *variable = node->declared;

    if (variable->initializer)
        tag_with(self, variable->initializer, variable->tag);
    if (!starts_unset(variable) || !(variable->tag || variable->object))
        return;

    unsigned site = table_add_place(self, node, variable->name);
    const Lexeme *name =
        &g_array_index(self->lexemes, Lexeme, node_name_lexeme(self, node->cursor));
    unsigned end = node->last;

    g_array_index(self->sites, AgogeSite, site).spot = (AgogeSpot){0, name->line, name->column};
    while (node_text_is(self, end + 1, "__attribute__"))
        end = node_closing(self, end + 2);
    /* That comes first, since `float c, s = sincos(x, &c);` sets c at once. */
    if (unset_has_shadow(self, variable))
        edit_wrap(node->parent, LAYER_STATEMENT, "", "AGOGE_FORGET(agoge_unset_%u, %u); ",
                  variable->object, site);
    else if (variable->tag && node->type.kind != CXType_Record &&
             node->type.kind != CXType_ConstantArray)
        edit_append(self, end, "= AGOGE_UNSET(%u, %u)", variable->tag - 1, site);
}

static void test(Rewriter *self, Syntax *value, AgogeNoteKind kind)
{
    if (value && may_be_unset(self, value))
        edit_wrap(value, LAYER_OUTER, "))", "AGOGE_TAG_TEST(%u, %d, (",
                  table_add_place(self, value, NULL), kind);
}

static bool calls_helper(const Syntax *node)
{
    for_each_child (child, node) {
        if (calls_helper(child))
            return true;
    }
    return node->callee && node->is_evaluated;
}

/* In f(a, f(b, c)) the inner call sets the same tags. */
static void tag_argument(const Rewriter *self, const Syntax *call, Syntax *argument, unsigned tag)
{
    tag_with(self, argument, tag);
    for (Syntax *other = call->child->next; tag && other; other = other->next) {
        if (other != argument && calls_helper(other))
            edit_wrap(other, LAYER_OUTER, "))", "AGOGE_TAG_KEEP(%u, (", tag - 1);
    }
}

static void follow_call(Rewriter *self, Syntax *call)
{
    Syntax *argument = call->child->next;
    const char *name = node_built_in(call);

    if (name) {
        bool has_pointer = false;
        for (; argument; argument = argument->next) {
            /* An atomic's place is inspected before its operands are worked out. */
            if (has_pointer && !node_is_pointer(argument) && g_str_has_prefix(name, "atom"))
                test(self, argument, AGOGE_NOTE_UNSET_OPERAND);
            has_pointer |= node_is_pointer(argument) || type_is_handle(argument->type);
        }
        /* So that what it stores gets the tags of its arguments alone. */
        if (has_pointer && !g_str_has_prefix(name, "vload"))
            set_apart(call);
        return;
    }
    for_each_pointer (Declared, param, call->callee->params) {
        tag_argument(self, call, argument, param->tag);
        argument = argument->next;
    }
    if (call->callee->tag)
        edit_wrap(call, LAYER_OUTER, "))", "AGOGE_TAG_FROM(%u, (", call->callee->tag - 1);
}

/* A variable that has been changed in part is no longer wholly unset. */
static void follow_change(const Rewriter *self, Syntax *node, unsigned tag)
{
    if (!node_is_assignment(node))
        edit_wrap(node, LAYER_OUTER, ")", "(AGOGE_TAG_USE(%u), ", tag - 1);
    if (!node_target(node)->declared)
        set_apart(node);
    tag_with(self, node, tag);
    if (!clang_isStatement(node->parent->kind))
        edit_wrap(node, LAYER_OUTER, "))", "AGOGE_TAG_FROM(%u, (", tag - 1);
}

static void follow(Rewriter *self, Syntax *node)
{
    const Syntax *target = node_target(node);
    const Declared *variable = node_variable(self, target ?: node);
    unsigned tag = variable ? variable->tag : 0;

    if (!target && tag && node_use(self, node) == AGOGE_SITE_READS)
        edit_wrap(node, LAYER_OUTER, ")", "(AGOGE_TAG_USE(%u), ", tag - 1);
    if (target && tag)
        follow_change(self, node, tag);
    else if (target && (!variable || variable->object))
        set_apart(node);

    if (node->kind == CXCursor_VarDecl)
        declare(self, node);
    else if (node->kind == CXCursor_CallExpr)
        follow_call(self, node);
    else if (node->kind == CXCursor_ReturnStmt && node->child)
        tag_with(self, node->child, node->routine->tag);
    else if (node->kind == CXCursor_ArraySubscriptExpr)
        test(self, node_index(node), AGOGE_NOTE_UNSET_INDEX);
    test(self, node_condition(self, node), AGOGE_NOTE_UNSET_TESTED);

    for_each_child (child, node) {
        if (may_drop(node, child) && child->kind != CXCursor_InitListExpr &&
            may_be_unset(self, child) &&
            (child->kind != CXCursor_UnexposedExpr || child->type.kind != CXType_Void))
            set_apart(child);
    }
}

void pass_unset(Rewriter *self)
{
    for (bool is_new = true; is_new;) {
        is_new = false;
        for_each_syntax (node, self)
            is_new |= spread(self, node);
    }
    for_each_syntax (node, self)
        follow(self, node);
}

void pass_unset_shadows(Rewriter *self)
{
    for_each_syntax (node, self) {
        if (node->kind != CXCursor_VarDecl || !node->declared->object ||
            !unset_has_shadow(self, node->declared))
            continue;

        const AgogeObject *object =
            &g_array_index(self->objects, AgogeObject, node->declared->object);
        g_string_append_printf(node->routine->locals, " ushort agoge_unset_%u[%zu];",
                               node->declared->object, (size_t)object->size / object->granule + 1);
    }
}
