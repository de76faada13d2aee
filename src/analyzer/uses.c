/* Searches through a kernel and the functions that it calls. */
#include "analyzer/kernels.h"

/* False if the cursor is among them already. That ends recursion and repeated work. */
static bool add_new(GArray *cursors, CXCursor cursor)
{
    for_each_in (CXCursor, other, cursors)
        if (clang_equalCursors(*other, cursor))
            return false;
    g_array_append_val(cursors, cursor);
    return true;
}

/* Of what a pointer or an array leads to. Negative for any other type, and for void. */
static long long get_target_alignment(CXCursor expression)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(expression));
    CXType target =
        type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
    return target.kind == CXType_Invalid ? -1 : clang_Type_getAlignOf(target);
}

static bool is_upward_cast(CXCursor cursor, long long alignment)
{
    /* A union's member turns a pointer into another with no cast. */
    if (cursor.kind == CXCursor_MemberRefExpr)
        return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Pointer;
    if (cursor.kind != CXCursor_CStyleCastExpr && cursor.kind != CXCursor_UnexposedExpr)
        return false;
    CXCursor operand = agoge_clang_last_child(cursor);
    return !clang_Cursor_isNull(operand) && get_target_alignment(operand) < alignment;
}

size_t agoge_find_cast_alignment(CXCursor function)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    long long strictest = 0;

    add_new(functions, function);
    for (guint i = 0; i < functions->len; i++) {
        g_autoptr(GArray) parts = agoge_clang_descendants(CHILD(functions, i));
        for_each_in (CXCursor, part, parts) {
            long long alignment = get_target_alignment(*part);
            if (alignment > strictest && is_upward_cast(*part, alignment))
                strictest = alignment;
            if (part->kind == CXCursor_CallExpr)
                add_new(functions, clang_getCursorDefinition(clang_getCursorReferenced(*part)));
        }
    }
    return (size_t)strictest;
}

/* Only a kernel can declare one. */
CXCursor agoge_find_called_local(CXCursor function)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    add_new(functions, function);
    for (guint i = 0; i < functions->len; i++) {
        g_autoptr(GArray) parts = agoge_clang_descendants(CHILD(functions, i));
        for_each_in (CXCursor, part, parts) {
            if (i > 0 && part->kind == CXCursor_VarDecl &&
                agoge_clang_space(clang_getCanonicalType(clang_getCursorType(*part))) ==
                    AGOGE_SPACE_LOCAL)
                return *part;
            if (part->kind == CXCursor_CallExpr)
                add_new(functions, clang_getCursorDefinition(clang_getCursorReferenced(*part)));
        }
    }
    return clang_getNullCursor();
}

static AgogePixelAccess pixel_access_of(CXCursor call)
{
    const char *name = agoge_clang_name(call);

    if (!g_str_has_prefix(name, "read_image") && !g_str_has_prefix(name, "write_image"))
        return AGOGE_PIXELS_UNKNOWN;
    if (g_str_has_suffix(name, "_imagef") || g_str_has_suffix(name, "_imageh"))
        return AGOGE_PIXELS_FLOAT;
    if (g_str_has_suffix(name, "_imagei"))
        return AGOGE_PIXELS_INT;
    return g_str_has_suffix(name, "_imageui") ? AGOGE_PIXELS_UINT : AGOGE_PIXELS_UNKNOWN;
}

/* An image can only be named, in parentheses at most. */
static bool names(CXCursor expression, CXCursor image)
{
    if (expression.kind == CXCursor_DeclRefExpr)
        return clang_equalCursors(clang_getCursorReferenced(expression), image);
    if (expression.kind != CXCursor_ParenExpr && expression.kind != CXCursor_UnexposedExpr)
        return false;

    g_autoptr(GArray) inner = agoge_clang_children(expression);
    return inner->len == 1 && names(CHILD(inner, 0), image);
}

static AgogePixelAccess follow_image(CXCursor function, unsigned index, GArray *visited)
{
    CXCursor image = clang_Cursor_getArgument(function, index);
    if (!add_new(visited, image))
        return AGOGE_PIXELS_UNKNOWN;

    g_autoptr(GArray) parts = agoge_clang_descendants(function);
    AgogePixelAccess found = AGOGE_PIXELS_UNKNOWN;
    for (guint i = 0; i < parts->len && !found; i++) {
        CXCursor call = CHILD(parts, i);
        if (call.kind != CXCursor_CallExpr)
            continue;
        CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(call));
        for (int j = 0; j < clang_Cursor_getNumArguments(call) && !found; j++) {
            if (names(clang_Cursor_getArgument(call, j), image))
                found = clang_Cursor_isNull(callee) ? pixel_access_of(call)
                                                    : follow_image(callee, j, visited);
        }
    }
    return found;
}

AgogePixelAccess agoge_find_pixel_access(CXCursor function, unsigned index)
{
    g_autoptr(GArray) visited = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    return follow_image(function, index, visited);
}

typedef struct {
    AgogeUnit *unit;
    AgogeDiagnostics *list;
    GHashTable *seen; /* names: variables that are defined or reported, functions looked into */
} ExternSearch;

static bool is_extern_variable(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl &&
           clang_Cursor_getStorageClass(cursor) == CX_SC_Extern &&
           !clang_isCursorDefinition(cursor);
}

static enum CXChildVisitResult follow_uses(CXCursor cursor, CXCursor parent, CXClientData data)
{
    ExternSearch *search = data;

    /* sizeof and its like need no definition. */
    if (cursor.kind != CXCursor_DeclRefExpr)
        return cursor.kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;

    CXCursor used = clang_getCursorReferenced(cursor);
    bool is_function = used.kind == CXCursor_FunctionDecl;
    if ((!is_function && !is_extern_variable(used)) ||
        !g_hash_table_add(search->seen, (char *)agoge_clang_name(used)))
        return CXChildVisit_Continue;

    if (is_function) {
        clang_visitChildren(clang_getCursorDefinition(used), follow_uses, search);
    } else {
        g_autofree char *message =
            g_strdup_printf("'%s' is used but never defined", agoge_clang_name(used));
        agoge_report(search->unit, search->list, AGOGE_SEVERITY_ERROR,
                     clang_getCursorLocation(cursor), message);
    }
    return CXChildVisit_Continue;
}

void agoge_report_undefined_externs(AgogeUnit *unit, AgogeDiagnostics *list)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cursors = agoge_clang_children(clang_getTranslationUnitCursor(unit));

    for_each_in (CXCursor, cursor, cursors)
        if (cursor->kind == CXCursor_VarDecl && !is_extern_variable(*cursor))
            g_hash_table_add(seen, (char *)agoge_clang_name(*cursor));
    for_each_in (CXCursor, cursor, cursors)
        if (agoge_clang_is_kernel(*cursor) && clang_isCursorDefinition(*cursor))
            clang_visitChildren(*cursor, follow_uses, &(ExternSearch){unit, list, seen});
}
