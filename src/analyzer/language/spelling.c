
#include <string.h>

#include "analyzer/language/language.h"

#define LONGEST_MACRO 240

/* Clang's "const __global unsigned int *__private p" as "const global uint *p". */
static char *tidy_spelling(const char *text)
{
    static struct {
        const char *pattern, *replacement;
        GRegex *regex;
    } rules[] = {
        {"\\b__(private|generic)\\b ?", ""},
        {"\\b__(global|local|constant|read_only|write_only|read_write)\\b", "\\1"},
        {"\\bunsigned (char|short|int|long)\\b", "u\\1"},
        {" __attribute__\\(\\(ext_vector_type\\((\\d+)\\)\\)\\)", "\\1"},
        {"\\* (?=\\w)", "*"},
        {" ?\\((unnamed|anonymous)[^)]*\\)", ""},
    };
    char *tidy = g_strdup(text);

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!rules[i].regex)
            rules[i].regex = g_regex_new(rules[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *before = tidy;
        tidy = g_regex_replace(rules[i].regex, before, -1, 0, rules[i].replacement, 0, NULL);
    }
    return g_strstrip(tidy);
}

static char *join_declaration(const char *type, const char *name)
{
    int base = (int)strcspn(type, "[");
    g_autofree char *text = g_strdup_printf("%.*s %s%s", base, type, name, type + base);
    return tidy_spelling(text);
}

static char *spell_typed(CXType type, const char *name)
{
    g_autofree char *spelling = agoge_clang_take(clang_getTypeSpelling(type));
    return join_declaration(spelling, name);
}

/* "RESULT NAME(A, B)". The parameters of a built-in get names where the glossary has them. */
static char *spell_function(const char *result, const char *name, char **params, bool is_built_in,
                            AgogeCallHint *hint)
{
    g_auto(GStrv) names =
        is_built_in ? agoge_glossary_get_params(name, g_strv_length(params)) : NULL;
    GString *label = g_string_new(NULL);
    g_autofree char *head = join_declaration(result, name);

    g_string_printf(label, "%s(", head);
    for (guint i = 0; params[i]; i++) {
        g_autofree char *tidy = tidy_spelling(params[i]);
        g_autofree char *param = names ? join_declaration(tidy, names[i]) : g_strdup(tidy);
        bool takes_rest = g_str_has_suffix(param, "...");

        g_string_append(label, i ? ", " : "");
        if (hint && (hint->active_param == i || (hint->active_param > i && takes_rest))) {
            hint->active_start = label->len;
            hint->active_end = label->len + strlen(param);
        }
        g_string_append(label, param);
    }
    g_string_append_c(label, ')');
    return g_string_free(label, FALSE);
}

static char *spell_function_cursor(CXCursor function, const char *name, AgogeCallHint *hint)
{
    g_autoptr(GPtrArray) params = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    bool is_built_in = agoge_cursor_is_built_in(function);

    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, i);
        g_ptr_array_add(params, spell_typed(clang_getCursorType(param),
                                            is_built_in ? "" : agoge_clang_name(param)));
    }
    if (clang_Cursor_isVariadic(function))
        g_ptr_array_add(params, g_strdup("..."));

    g_autofree char *result = agoge_clang_is_kernel(function)
                                  ? g_strdup("kernel void")
                                  : spell_typed(clang_getCursorResultType(function), "");
    return spell_function(result, name, (char **)params->pdata, is_built_in, hint);
}

/* The name and what follows it, on one line. */
static char *macro_text(CXCursor macro)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(macro);
    GString *text = g_string_new(NULL);
    CXToken *tokens = NULL;
    unsigned count = 0;
    CXSourceLocation end = clang_getNullLocation();

    clang_tokenize(unit, clang_getCursorExtent(macro), &tokens, &count);
    for (unsigned i = 0; i < count && text->len < LONGEST_MACRO; i++) {
        CXSourceRange extent = clang_getTokenExtent(unit, tokens[i]);
        g_autofree char *word = agoge_clang_take(clang_getTokenSpelling(unit, tokens[i]));
        if (i > 0 && !clang_equalLocations(end, clang_getRangeStart(extent)))
            g_string_append_c(text, ' ');
        g_string_append(text, g_str_has_prefix(word, "\\\n") ? word + 2 : word);
        if (text->len >= LONGEST_MACRO && i + 1 < count)
            g_string_append(text, " …");
        end = clang_getRangeEnd(extent);
    }
    clang_disposeTokens(unit, tokens, count);
    return g_string_free(text, FALSE);
}

static char *spell_macro(CXCursor macro, const char *name, AgogeCallHint *hint)
{
    g_autofree char *text = macro_text(macro);
    if (!hint || !g_str_has_prefix(text, name) || text[strlen(name)] != '(')
        return g_strconcat("#define ", text, NULL);

    const char *inside = text + strlen(name) + 1;
    g_autofree char *list = g_strndup(inside, strcspn(inside, ")"));
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return spell_function("", name, names, false, hint);
}

static char *spell_typedef(CXCursor cursor, const char *name)
{
    CXType type = clang_getTypedefDeclUnderlyingType(cursor);
    g_autofree char *declaration = spell_typed(type, name);
    g_autofree char *circular = join_declaration(name, name);

    /* A built-in vector type has no other spelling than its name. */
    return g_str_equal(declaration, circular) ? g_strdup(name)
                                              : g_strconcat("typedef ", declaration, NULL);
}

char *agoge_spell_declaration(CXCursor cursor, AgogeCallHint *hint)
{
    const char *name = agoge_clang_name(cursor);

    switch (cursor.kind) {
    case CXCursor_FunctionDecl:
        return spell_function_cursor(cursor, name, hint);
    case CXCursor_MacroDefinition:
        return spell_macro(cursor, name, hint);
    case CXCursor_TypedefDecl:
        return spell_typedef(cursor, name);
    case CXCursor_EnumConstantDecl:
        return g_strdup_printf("%s = %lld", name, clang_getEnumConstantDeclValue(cursor));
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
    case CXCursor_EnumDecl:
        return spell_typed(clang_getCursorType(cursor), "");
    default:
        return spell_typed(clang_getCursorType(cursor), name);
    }
}

char *agoge_completion_get_chunk(CXCompletionString completion, enum CXCompletionChunkKind kind)
{
    for (unsigned i = 0; i < clang_getNumCompletionChunks(completion); i++) {
        if (clang_getCompletionChunkKind(completion, i) == kind)
            return agoge_clang_take(clang_getCompletionChunkText(completion, i));
    }
    return g_strdup("");
}

char *agoge_spell_completion(CXCompletionString completion, bool is_built_in, AgogeCallHint *hint)
{
    g_autofree char *type = agoge_completion_get_chunk(completion, CXCompletionChunk_ResultType);
    g_autofree char *name = agoge_completion_get_chunk(
        completion, hint ? CXCompletionChunk_Text : CXCompletionChunk_TypedText);
    g_autoptr(GPtrArray) params = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    bool is_function = false;

    for (unsigned i = 0; i < clang_getNumCompletionChunks(completion); i++) {
        enum CXCompletionChunkKind kind = clang_getCompletionChunkKind(completion, i);
        is_function |= kind == CXCompletionChunk_LeftParen;
        if (kind == CXCompletionChunk_Placeholder || kind == CXCompletionChunk_CurrentParameter)
            g_ptr_array_add(params, agoge_clang_take(clang_getCompletionChunkText(completion, i)));
    }
    return is_function ? spell_function(type, name, (char **)params->pdata, is_built_in, hint)
                       : join_declaration(type, name);
}

char *agoge_spell_comment(CXCursor cursor)
{
    g_autofree char *raw = agoge_clang_take(clang_Cursor_getRawCommentText(cursor));
    g_autoptr(GRegex) delimiters =
        g_regex_new("^[ \\t]*(/[/*]+!?<?|\\*+)?[ \\t]*", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) closing = g_regex_new("\\*+/$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *open = g_regex_replace_literal(closing, raw, -1, 0, "", 0, NULL);
    return g_strstrip(g_regex_replace_literal(delimiters, open, -1, 0, "", 0, NULL));
}

bool agoge_cursor_is_built_in(CXCursor cursor)
{
    CXSourceLocation name = clang_getCursorLocation(cursor);

    /* Clang declares a built-in function at its first use, with nothing before the name. */
    if (cursor.kind == CXCursor_FunctionDecl &&
        clang_equalLocations(name, clang_getRangeStart(clang_getCursorExtent(cursor))))
        return true;
    return clang_Location_isInSystemHeader(name) || !agoge_clang_place(name).file;
}

AgogeSymbolKind agoge_symbol_kind_from_clang(enum CXCursorKind kind)
{
    switch (kind) {
    case CXCursor_FunctionDecl:
        return AGOGE_SYMBOL_FUNCTION;
    case CXCursor_VarDecl:
        return AGOGE_SYMBOL_VARIABLE;
    case CXCursor_ParmDecl:
        return AGOGE_SYMBOL_PARAMETER;
    case CXCursor_FieldDecl:
        return AGOGE_SYMBOL_FIELD;
    case CXCursor_EnumConstantDecl:
        return AGOGE_SYMBOL_CONSTANT;
    case CXCursor_MacroDefinition:
        return AGOGE_SYMBOL_MACRO;
    case CXCursor_TypedefDecl:
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
    case CXCursor_EnumDecl:
        return AGOGE_SYMBOL_TYPE;
    default:
        return AGOGE_SYMBOL_KEYWORD;
    }
}

AgogeRange agoge_range_from_clang(CXSourceRange range)
{
    AgogePlace start = agoge_clang_place(clang_getRangeStart(range));
    AgogePlace end = agoge_clang_place(clang_getRangeEnd(range));

    /* Macros can put the two ends anywhere. */
    if (end.file != start.file || end.line < start.line ||
        (end.line == start.line && end.column < start.column))
        end = start;
    return (AgogeRange){start, end.line, end.column};
}
