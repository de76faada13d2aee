#include "analyzer/kernels.h"

#include "analyzer/diagnostics.h"

typedef struct {
    AgogeUnit *unit;
    AgogeDiagnostics *list;
    GHashTable *settled; /* names: variables that are defined or reported, functions looked into */
} Search;

static bool is_extern_variable(CXCursor cursor)
{
    return clang_getCursorKind(cursor) == CXCursor_VarDecl &&
           clang_Cursor_getStorageClass(cursor) == CX_SC_Extern &&
           !clang_isCursorDefinition(cursor);
}

static enum CXChildVisitResult note_definition(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Search *search = data;

    if (clang_getCursorKind(cursor) == CXCursor_VarDecl && !is_extern_variable(cursor))
        g_hash_table_add(search->settled, agoge_clang_name(cursor));
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult follow_uses(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Search *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);

    /* sizeof and its like need no definition. */
    if (kind != CXCursor_DeclRefExpr)
        return kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;

    CXCursor used = clang_getCursorReferenced(cursor);
    bool is_function = clang_getCursorKind(used) == CXCursor_FunctionDecl;
    if ((!is_function && !is_extern_variable(used)) ||
        !g_hash_table_add(search->settled, agoge_clang_name(used)))
        return CXChildVisit_Continue;

    if (is_function) {
        clang_visitChildren(clang_getCursorDefinition(used), follow_uses, search);
    } else {
        g_autofree char *name = agoge_clang_name(used);
        g_autofree char *message = g_strdup_printf("'%s' is used but never defined", name);
        agoge_report(search->unit, search->list, AGOGE_SEVERITY_ERROR,
                     clang_getCursorLocation(cursor), message);
    }
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult search_kernel(CXCursor cursor, CXCursor parent, CXClientData search)
{
    if (clang_isCursorDefinition(cursor) && agoge_clang_is_kernel(cursor))
        clang_visitChildren(cursor, follow_uses, search);
    return CXChildVisit_Continue;
}

void agoge_report_undefined_externs(AgogeUnit *unit, AgogeDiagnostics *list)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {unit, list, settled};

    clang_visitChildren(clang_getTranslationUnitCursor(unit), note_definition, &search);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), search_kernel, &search);
}
