/* Questions about nodes and their types. */
#include <agoge/type.h>
#include <string.h>

#include "analyzer/rewrite/rewriter.h"

const char *node_text(const Rewriter *self, unsigned lexeme)
{
    return lexeme < self->lexemes->len ? g_array_index(self->lexemes, Lexeme, lexeme).text : "";
}

bool node_text_is(const Rewriter *self, unsigned lexeme, const char *text)
{
    return g_str_equal(node_text(self, lexeme), text);
}

unsigned node_closing(const Rewriter *self, unsigned opening)
{
    unsigned at = opening;

    for (int depth = 0; at + 1 < self->lexemes->len; at++) {
        depth += node_text_is(self, at, "(") - node_text_is(self, at, ")");
        if (depth == 0)
            break;
    }
    return at;
}

Syntax *node_child(const Syntax *node, unsigned index)
{
    Syntax *child = node->child;

    while (child && index-- > 0)
        child = child->next;
    return child;
}

bool node_holds(const Syntax *outer, const Syntax *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

static bool is_hidden_unary(const Syntax *node)
{
    return node->kind == CXCursor_UnexposedExpr && node->child && !node->child->next;
}

bool node_is_implicit_cast(const Syntax *node)
{
    return is_hidden_unary(node) && node->first == node->child->first &&
           node->last == node->child->last;
}

bool node_is_swizzle(const Rewriter *self, const Syntax *node)
{
    return is_hidden_unary(node) && node->first == node->child->first &&
           node->last == node->child->last + 2 &&
           (node_text_is(self, node->last - 1, ".") || node_text_is(self, node->last - 1, "->"));
}

bool node_is_unary(const Syntax *node, enum CXUnaryOperatorKind kind)
{
    return node->kind == CXCursor_UnaryOperator && node->op == (int)kind;
}

bool node_is_assignment(const Syntax *node)
{
    return node->kind == CXCursor_BinaryOperator && node->op == CXBinaryOperator_Assign;
}

/* An input is converted to its value first. */
bool node_is_assembly_output(const Syntax *node)
{
    return node->parent && node->parent->kind == CXCursor_GCCAsmStmt &&
           !node_is_implicit_cast(node);
}

Syntax *node_target(const Syntax *node)
{
    bool steps = node->kind == CXCursor_UnaryOperator && node->op >= CXUnaryOperator_PostInc &&
                 node->op <= CXUnaryOperator_PreDec;

    return steps || node_is_assignment(node) || node->kind == CXCursor_CompoundAssignOperator
               ? node_unwrap(node->child)
               : NULL;
}

Syntax *node_unwrap(const Syntax *node)
{
    while (node->kind == CXCursor_ParenExpr)
        node = node->child;
    return (Syntax *)node;
}

Syntax *node_strip(const Syntax *node)
{
    while (node->kind == CXCursor_ParenExpr || node_is_implicit_cast(node))
        node = node->child;
    return (Syntax *)node;
}

static bool has_array_type(const Syntax *node)
{
    return node->type.kind == CXType_ConstantArray || node->type.kind == CXType_IncompleteArray;
}

/* `__typeof__(a) p = a` has the type of the parameter `a`, but no array starts from a pointer. */
static bool declares_array(CXCursor declaration)
{
    CXCursor start = clang_Cursor_getVarDeclInitializer(declaration);

    while (start.kind == CXCursor_ParenExpr)
        start = agoge_clang_last_child(start);
    return declaration.kind == CXCursor_VarDecl &&
           (clang_Cursor_isNull(start) || start.kind == CXCursor_InitListExpr ||
            start.kind == CXCursor_StringLiteral || start.kind == CXCursor_CompoundLiteralExpr);
}

bool node_is_array(const Syntax *node)
{
    const Syntax *inner = node_unwrap(node);

    if (!has_array_type(node))
        return false;
    if (inner->kind == CXCursor_DeclRefExpr)
        return declares_array(clang_getCursorReferenced(inner->cursor));
    return inner->kind == CXCursor_MemberRefExpr || inner->kind == CXCursor_ArraySubscriptExpr ||
           inner->kind == CXCursor_StringLiteral || inner->kind == CXCursor_CompoundLiteralExpr ||
           node_is_unary(inner, CXUnaryOperator_Deref);
}

bool node_is_pointer(const Syntax *node)
{
    return node->type.kind == CXType_Pointer ||
           (has_array_type(node) && !node_is_array(node) && node->kind != CXCursor_InitListExpr &&
            !(node->kind == CXCursor_VarDecl && declares_array(node->cursor)));
}

CXType node_pointee(const Syntax *node)
{
    return clang_getCanonicalType(has_array_type(node) ? clang_getArrayElementType(node->type)
                                                       : clang_getPointeeType(node->type));
}

/* The qualifiers of an array's elements are the array's own. */
AgogeSpace node_pointee_space(const Syntax *node)
{
    return agoge_clang_space(has_array_type(node) ? node->type : node_pointee(node));
}

Syntax *node_subscripted(const Syntax *node)
{
    return node_is_pointer(node->last_child) ? node->last_child : node->child;
}

Syntax *node_index(const Syntax *node)
{
    return node_is_pointer(node->last_child) ? node->child : node->last_child;
}

Syntax *node_whole(const Rewriter *self, const Syntax *node)
{
    if (node->kind == CXCursor_ParenExpr)
        return node->child;
    if (node->child && (node->kind == CXCursor_MemberRefExpr || node_is_swizzle(self, node)))
        return node_is_pointer(node->child) ? NULL : node->child;
    if (node->kind != CXCursor_ArraySubscriptExpr)
        return NULL;

    Syntax *base = node_subscripted(node);
    if (!node_is_pointer(base))
        return base;
    return node_is_implicit_cast(base) && node_is_array(base->child) ? base->child : NULL;
}

Syntax *node_root(const Rewriter *self, const Syntax *node)
{
    for (const Syntax *whole; (whole = node_whole(self, node));)
        node = whole;
    return (Syntax *)node;
}

bool node_is_lvalue(const Rewriter *self, const Syntax *node)
{
    const Syntax *root = node_root(self, node);

    /* libclang shows a vector's literal as a compound one. */
    if (root->kind == CXCursor_CompoundLiteralExpr)
        return node_text_is(self, root->last, "}");
    return root->kind == CXCursor_DeclRefExpr
               ? root->declared != NULL
               : root->kind == CXCursor_MemberRefExpr || root->kind == CXCursor_StringLiteral ||
                     root->kind == CXCursor_ArraySubscriptExpr || node_is_swizzle(self, root) ||
                     node_is_unary(root, CXUnaryOperator_Deref);
}

Declared *node_variable(const Rewriter *self, const Syntax *node)
{
    const Syntax *root = node_root(self, node);
    return root->kind == CXCursor_DeclRefExpr ? root->declared : NULL;
}

Declared *node_set_variable(const Rewriter *self, const Syntax *node)
{
    const Syntax *target = node_target(node);

    if (target)
        return node_variable(self, target);
    return node->kind == CXCursor_VarDecl ? node->declared : NULL;
}

unsigned node_use(const Rewriter *self, const Syntax *node)
{
    const Syntax *outer = node;

    if (node->kind == CXCursor_ParenExpr || node_is_array(node) || !node_is_lvalue(self, node) ||
        type_size(node->type) == 0 || type_is_handle(node->type))
        return 0;
    while (outer->parent->kind == CXCursor_ParenExpr)
        outer = outer->parent;

    const Syntax *user = outer->parent;
    if (node_whole(self, user) == outer || node_is_unary(user, CXUnaryOperator_AddrOf))
        return 0;
    if (node_is_assembly_output(outer))
        return AGOGE_SITE_WRITES;
    if (node_target(user) != node)
        return AGOGE_SITE_READS;
    return AGOGE_SITE_WRITES | (node_is_assignment(user) ? 0 : AGOGE_SITE_READS);
}

bool node_is_loop(const Syntax *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
           node->kind == CXCursor_DoStmt;
}

bool node_is_jump(const Syntax *node)
{
    return node->kind >= CXCursor_ContinueStmt && node->kind <= CXCursor_ReturnStmt;
}

bool node_is_branch(const Syntax *node)
{
    return node && (node_is_loop(node) || node->kind == CXCursor_IfStmt ||
                    node->kind == CXCursor_SwitchStmt ||
                    node->kind == CXCursor_UnexposedStmt); /* such as a loop after #pragma unroll */
}

/* libclang leaves out the semicolon of most statements. */
unsigned node_end(const Syntax *statement)
{
    bool is_closed = statement->kind == CXCursor_CompoundStmt ||
                     statement->kind == CXCursor_DeclStmt || statement->kind == CXCursor_NullStmt;
    bool ends_in_statement = (node_is_branch(statement) && statement->kind != CXCursor_DoStmt) ||
                             statement->kind == CXCursor_CaseStmt ||
                             statement->kind == CXCursor_DefaultStmt ||
                             statement->kind == CXCursor_LabelStmt;

    return ends_in_statement && statement->last_child ? node_end(statement->last_child)
                                                      : statement->last + !is_closed;
}

unsigned node_param_list(const Rewriter *self, const Syntax *function)
{
    unsigned at = node_name_lexeme(self, function->cursor) + 1;

    while (node_text_is(self, at, ")"))
        at++;
    return at;
}

bool node_is_cast(const Syntax *node)
{
    return node->kind == CXCursor_CStyleCastExpr || node_is_implicit_cast(node);
}

bool node_is_comparison(const Syntax *node)
{
    return node->kind == CXCursor_BinaryOperator && node->op >= CXBinaryOperator_LT &&
           node->op <= CXBinaryOperator_NE;
}

bool node_has_effects(const Syntax *node)
{
    for_each_child (child, node) {
        if (node_has_effects(child) || (node->kind == CXCursor_CallExpr && child != node->child &&
                                        (node_is_pointer(child) || type_is_handle(child->type))))
            return true;
    }
    return node_target(node) || node->callee || node->kind == CXCursor_StmtExpr;
}

bool node_is_in_memory(const Rewriter *self, const Syntax *node)
{
    const Syntax *part = node;

    while (part->kind != CXCursor_ArraySubscriptExpr && node_whole(self, part))
        part = node_whole(self, part);
    return node_use(self, node) && part->kind != CXCursor_DeclRefExpr;
}

bool node_calls(const Syntax *node, const char *const *patterns)
{
    for (const char *name = node_built_in(node); name && *patterns; patterns++) {
        if (g_pattern_match_simple(*patterns, name))
            return true;
    }
    return false;
}

void node_split_for(const Rewriter *self, const Syntax *loop, unsigned semicolons[2])
{
    unsigned at = loop->first + 2;

    for (int found = 0, depth = 0; found < 2 && at < self->lexemes->len; at++) {
        depth += node_text_is(self, at, "{") - node_text_is(self, at, "}");
        if (node_text_is(self, at, "("))
            at = node_closing(self, at);
        else if (depth == 0 && node_text_is(self, at, ";"))
            semicolons[found++] = at;
    }
}

Syntax *node_condition(const Rewriter *self, const Syntax *node)
{
    unsigned semicolons[2] = {0};

    switch (node->kind) {
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_WhileStmt:
    case CXCursor_ConditionalOperator:
        return node->child;
    case CXCursor_DoStmt:
        return node->last_child;
    case CXCursor_BinaryOperator:
        return node->op == CXBinaryOperator_LAnd || node->op == CXBinaryOperator_LOr ? node->child
                                                                                     : NULL;
    case CXCursor_UnexposedExpr: /* a ?: b */
        return node->child && node->child->next && node_text_is(self, node->child->last + 1, "?")
                   ? node->child
                   : NULL;
    case CXCursor_ForStmt:
        node_split_for(self, node, semicolons);
        for_each_child (child, node) {
            if (child->first > semicolons[0] && child->first < semicolons[1])
                return child;
        }
        return NULL;
    default:
        return NULL;
    }
}

bool node_comes_first(const Rewriter *self, const Syntax *node)
{
    unsigned semicolons[2] = {0};

    if (node->parent->kind != CXCursor_ForStmt)
        return !node_is_loop(node->parent) && node == node_condition(self, node->parent);
    node_split_for(self, node->parent, semicolons);
    return node->first < semicolons[0];
}

const char *node_built_in(const Syntax *node)
{
    return node->kind == CXCursor_CallExpr && !node->callee ? agoge_clang_name(node->cursor) : NULL;
}

bool node_meets(const Syntax *node)
{
    const char *name = node_built_in(node);

    if (!name)
        return node->kind == CXCursor_CallExpr && node->callee->meets;
    return g_str_equal(name, "barrier") || g_str_equal(name, "wait_group_events") ||
           g_str_has_prefix(name, "work_group_") || g_str_has_prefix(name, "async_work_group_");
}

bool node_meets_within(const Syntax *node)
{
    for_each_child (child, node) {
        if (child->routine->meets && node_meets_within(child))
            return true;
    }
    return node_meets(node);
}

bool type_is_handle(CXType type)
{
    return type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLSampler;
}

bool type_is_real(CXType type)
{
    AgogeScalar scalar;
    return type_scalar(type, &scalar) && agoge_scalar_is_float(scalar);
}

unsigned type_count_lanes(CXType type)
{
    return type.kind == CXType_ExtVector || type.kind == CXType_Vector
               ? (unsigned)clang_getNumElements(type)
               : 1;
}

size_t type_size(CXType type)
{
    long long size = type.kind == CXType_FunctionProto ? 0 : clang_Type_getSizeOf(type);
    return (size_t)MAX(size, 0);
}

bool type_scalar(CXType type, AgogeScalar *scalar)
{
    if (type_count_lanes(type) > 1)
        type = clang_getCanonicalType(clang_getElementType(type));
    return agoge_scalar_from_clang(type.kind, scalar);
}

const char *type_name(CXType type)
{
    AgogeScalar scalar;
    const AgogeType *number =
        type_scalar(type, &scalar) ? agoge_type_number(scalar, type_count_lanes(type)) : NULL;

    return number ? number->name : NULL;
}

const char *type_name_bits(CXType type, unsigned lanes)
{
    static const AgogeScalar by_size[] = {
        [1] = AGOGE_UCHAR, [2] = AGOGE_USHORT, [4] = AGOGE_UINT, [8] = AGOGE_ULONG};
    AgogeScalar scalar = AGOGE_UCHAR;

    type_scalar(type, &scalar);
    return agoge_type_number(by_size[agoge_scalar_get_size(scalar)], lanes)->name;
}
