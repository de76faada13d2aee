/* The source's own constants, for text that the preprocessor never sees. */
#include "analyzer/kernels.h"

/* Ends macros that are defined by themselves, or that grow without measure. */
#define MOST_REPLACEMENTS 200

typedef struct {
    CXCursor kernel;
    int replacements_left;
} MarkExpansion;

/* A later definition in the kernel's own file does not count. */
static bool comes_after(CXCursor cursor, CXCursor kernel)
{
    AgogePlace own = agoge_clang_cursor_place(cursor), other = agoge_clang_cursor_place(kernel);
    return own.file == other.file && own.line > other.line;
}

/* The last macro or enumerator of this name among the children of `scope`; or else `found`. */
static CXCursor find_definition(CXCursor scope, const char *name, CXCursor kernel, CXCursor found)
{
    g_autoptr(GArray) cursors = agoge_clang_children(scope);

    for_each_in (CXCursor, cursor, cursors) {
        CXSourceLocation location = clang_getCursorLocation(*cursor);
        if (cursor->kind == CXCursor_EnumDecl)
            found = find_definition(*cursor, name, kernel, found);
        if ((cursor->kind == CXCursor_MacroDefinition ||
             cursor->kind == CXCursor_EnumConstantDecl) &&
            g_str_equal(agoge_clang_name(*cursor), name) && agoge_clang_seen_at(location).file &&
            !clang_Location_isInSystemHeader(location) &&
            !clang_Cursor_isMacroFunctionLike(*cursor) && !comes_after(*cursor, kernel))
            found = *cursor;
    }
    return found;
}

static char *read_definition(CXCursor cursor)
{
    if (cursor.kind == CXCursor_EnumConstantDecl)
        return g_strdup_printf("%lld", clang_getEnumConstantDeclValue(cursor));

    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    GString *text = g_string_new(NULL);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    for (unsigned i = 1; i < count; i++) {
        g_autofree char *word = agoge_clang_take(clang_getTokenSpelling(unit, tokens[i]));
        if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", word);
    }
    clang_disposeTokens(unit, tokens, count);
    return g_string_free(text, FALSE);
}

static bool is_parameter(CXCursor kernel, const char *name)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(kernel); i++)
        if (g_str_equal(agoge_clang_name(clang_Cursor_getArgument(kernel, i)), name))
            return true;
    return false;
}

static char *expand(MarkExpansion *expansion, const char *text);

static gboolean replace_name(const GMatchInfo *match, GString *result, void *data)
{
    MarkExpansion *expansion = data;
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(expansion->kernel);
    g_autofree char *name = g_match_info_fetch(match, 0);
    CXCursor found = clang_getNullCursor();

    if (!is_parameter(expansion->kernel, name) && expansion->replacements_left-- > 0)
        found =
            find_definition(clang_getTranslationUnitCursor(unit), name, expansion->kernel, found);
    g_autofree char *body = clang_Cursor_isNull(found) ? NULL : read_definition(found);
    g_autofree char *expanded = body ? expand(expansion, body) : NULL;
    g_string_append(result, expanded ? expanded : name);
    return FALSE;
}

static char *expand(MarkExpansion *expansion, const char *text)
{
    /* Neither members nor functions. */
    g_autoptr(GRegex) names =
        g_regex_new("(?<![.\\w])[A-Za-z_]\\w*+(?!\\s*\\()", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(names, text, -1, 0, 0, replace_name, expansion, NULL);
}

char *agoge_expand_constants(CXCursor kernel, const char *text)
{
    return expand(&(MarkExpansion){kernel, MOST_REPLACEMENTS}, text);
}
