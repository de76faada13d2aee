#include "analyzer/clang.h"

char *agoge_clang_take(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");
    clang_disposeString(string);
    return copy;
}

char *agoge_clang_name(CXCursor cursor)
{
    return agoge_clang_take(clang_getCursorSpelling(cursor));
}

char *agoge_clang_path(const char *path)
{
    return g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
}

AgogePlace agoge_clang_place(CXSourceLocation location)
{
    AgogePlace place = {0};
    CXFile file = NULL;

    clang_getFileLocation(location, &file, &place.line, &place.column, NULL);
    if (!file)
        return (AgogePlace){0};
    g_autofree char *name = agoge_clang_take(clang_getFileName(file));
    place.file = g_intern_string(g_str_has_prefix(name, "./") ? name + 2 : name);
    return place;
}

AgogePlace agoge_clang_cursor_place(CXCursor cursor)
{
    return agoge_clang_place(clang_getCursorLocation(cursor));
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData children)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (!clang_isReference(kind) && !clang_isAttribute(kind))
        g_array_append_val((GArray *)children, cursor);
    return CXChildVisit_Continue;
}

GArray *agoge_clang_children(CXCursor parent)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(parent, collect, children);
    return children;
}

CXCursor agoge_clang_last_child(CXCursor parent)
{
    g_autoptr(GArray) children = agoge_clang_children(parent);
    return children->len ? g_array_index(children, CXCursor, children->len - 1)
                         : clang_getNullCursor();
}

char *agoge_clang_print(CXCursor declaration)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    char *text = agoge_clang_take(clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

/* On the x86-64 target, only kernels have a calling convention that libclang has no name for. */
bool agoge_clang_is_kernel(CXCursor cursor)
{
    return clang_getCursorKind(cursor) == CXCursor_FunctionDecl &&
           clang_getFunctionTypeCallingConv(clang_getCursorType(cursor)) == CXCallingConv_Unexposed;
}
