#include "analyzer/kernels.h"

typedef struct {
    CXCursor image;
    GArray *visited; /* parameters, which ends recursion and repeated work */
    AgogePixelAccess found;
} Search;

static AgogePixelAccess search_function(CXCursor function, unsigned index, GArray *visited);

static AgogePixelAccess family_of(const char *function)
{
    static const struct {
        const char *read, *write;
        AgogePixelAccess access;
    } families[] = {
        {"read_imagef", "write_imagef", AGOGE_PIXELS_FLOAT},
        {"read_imageh", "write_imageh", AGOGE_PIXELS_FLOAT},
        {"read_imagei", "write_imagei", AGOGE_PIXELS_INT},
        {"read_imageui", "write_imageui", AGOGE_PIXELS_UINT},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (g_str_equal(function, families[i].read) || g_str_equal(function, families[i].write))
            return families[i].access;
    }
    return AGOGE_PIXELS_UNKNOWN;
}

/* An image can only be named, in parentheses at most. */
static bool names(CXCursor expression, CXCursor image)
{
    enum CXCursorKind kind = clang_getCursorKind(expression);
    if (kind == CXCursor_DeclRefExpr)
        return clang_equalCursors(clang_getCursorReferenced(expression), image);
    if (kind != CXCursor_ParenExpr && kind != CXCursor_UnexposedExpr)
        return false;

    g_autoptr(GArray) inner = agoge_clang_children(expression);
    return inner->len == 1 && names(g_array_index(inner, CXCursor, 0), image);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Search *search = data;
    if (clang_getCursorKind(cursor) != CXCursor_CallExpr)
        return CXChildVisit_Recurse;

    for (int i = 0; i < clang_Cursor_getNumArguments(cursor) && !search->found; i++) {
        if (!names(clang_Cursor_getArgument(cursor, i), search->image))
            continue;
        CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(cursor));
        g_autofree char *name = agoge_clang_name(cursor);
        search->found = clang_Cursor_isNull(callee) ? family_of(name)
                                                    : search_function(callee, i, search->visited);
    }
    return search->found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static AgogePixelAccess search_function(CXCursor function, unsigned index, GArray *visited)
{
    Search search = {.image = clang_Cursor_getArgument(function, index), .visited = visited};

    for (guint i = 0; i < visited->len; i++) {
        if (clang_equalCursors(g_array_index(visited, CXCursor, i), search.image))
            return AGOGE_PIXELS_UNKNOWN;
    }
    g_array_append_val(visited, search.image);
    clang_visitChildren(function, visit, &search);
    return search.found;
}

AgogePixelAccess agoge_find_pixel_access(CXCursor function, unsigned index)
{
    g_autoptr(GArray) visited = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    return search_function(function, index, visited);
}
