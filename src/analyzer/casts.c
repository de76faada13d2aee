#include "analyzer/kernels.h"

typedef struct {
    GArray *visited; /* functions */
    long long alignment;
} Search;

static void search_function(Search *search, CXCursor function);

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
    enum CXCursorKind kind = clang_getCursorKind(cursor);

    /* A union's member turns a pointer into another with no cast. */
    if (kind == CXCursor_MemberRefExpr)
        return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Pointer;
    if (kind != CXCursor_CStyleCastExpr && kind != CXCursor_UnexposedExpr)
        return false;
    CXCursor operand = agoge_clang_last_child(cursor);
    return !clang_Cursor_isNull(operand) && get_target_alignment(operand) < alignment;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Search *search = data;
    long long alignment = get_target_alignment(cursor);

    if (alignment > search->alignment && is_upward_cast(cursor, alignment))
        search->alignment = alignment;
    if (clang_getCursorKind(cursor) == CXCursor_CallExpr)
        search_function(search, clang_getCursorDefinition(clang_getCursorReferenced(cursor)));
    return CXChildVisit_Recurse;
}

static void search_function(Search *search, CXCursor function)
{
    if (clang_Cursor_isNull(function))
        return;
    for (guint i = 0; i < search->visited->len; i++) {
        if (clang_equalCursors(g_array_index(search->visited, CXCursor, i), function))
            return;
    }
    g_array_append_val(search->visited, function);
    clang_visitChildren(function, visit, search);
}

size_t agoge_find_cast_alignment(CXCursor function)
{
    g_autoptr(GArray) visited = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Search search = {visited, 0};

    search_function(&search, function);
    return (size_t)search.alignment;
}
