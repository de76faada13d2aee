#include "analyzer/clang.h"

char *agoge_clang_take(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");
    clang_disposeString(string);
    return copy;
}

const char *agoge_clang_name(CXCursor cursor)
{
    g_autofree char *name = agoge_clang_take(clang_getCursorSpelling(cursor));
    return g_intern_string(name);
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

AgogeFileOffset agoge_clang_seen_at(CXSourceLocation location)
{
    AgogeFileOffset at = {0};
    clang_getFileLocation(location, &at.file, NULL, NULL, &at.offset);
    return at;
}

AgogeFileOffset agoge_clang_expanded_at(CXSourceLocation location)
{
    AgogeFileOffset at = {0};
    clang_getExpansionLocation(location, &at.file, NULL, NULL, &at.offset);
    return at;
}

CXSourceRange agoge_clang_token_extent(CXTranslationUnit unit, CXSourceLocation location)
{
    CXToken *tokens = NULL;
    unsigned count = 0;

    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    CXSourceRange extent = count ? clang_getTokenExtent(unit, tokens[0]) : clang_getNullRange();
    clang_disposeTokens(unit, tokens, count);
    return extent;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData children)
{
    if (!clang_isReference(cursor.kind) && !clang_isAttribute(cursor.kind))
        g_array_append_val((GArray *)children, cursor);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult add_descendant(CXCursor cursor, CXCursor parent, CXClientData all)
{
    add_child(cursor, parent, all);
    return CXChildVisit_Recurse;
}

GArray *agoge_clang_children(CXCursor parent)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(parent, add_child, children);
    return children;
}

GArray *agoge_clang_descendants(CXCursor parent)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(parent, add_descendant, all);
    return all;
}

CXCursor agoge_clang_last_child(CXCursor parent)
{
    g_autoptr(GArray) children = agoge_clang_children(parent);
    return children->len ? CHILD(children, children->len - 1) : clang_getNullCursor();
}

AgogeSpace agoge_clang_space(CXType type)
{
    /* By clang's own numbers for them. */
    static const AgogeSpace spaces[] = {
        [1] = AGOGE_SPACE_GLOBAL, [2] = AGOGE_SPACE_LOCAL, [3] = AGOGE_SPACE_CONSTANT};
    unsigned number = type.kind == CXType_Invalid ? 0 : clang_getAddressSpace(type);
    return number < G_N_ELEMENTS(spaces) ? spaces[number] : AGOGE_SPACE_PRIVATE;
}

/* On the x86-64 target, only kernels have a calling convention that libclang has no name for. */
bool agoge_clang_is_kernel(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl &&
           clang_getFunctionTypeCallingConv(clang_getCursorType(cursor)) == CXCallingConv_Unexposed;
}

bool agoge_scalar_from_clang(enum CXTypeKind kind, AgogeScalar *scalar)
{
    static const struct {
        enum CXTypeKind kind;
        AgogeScalar scalar;
    } numbers[] = {
        {CXType_Int, AGOGE_INT},     {CXType_UInt, AGOGE_UINT},     {CXType_Float, AGOGE_FLOAT},
        {CXType_Long, AGOGE_LONG},   {CXType_ULong, AGOGE_ULONG},   {CXType_Double, AGOGE_DOUBLE},
        {CXType_Short, AGOGE_SHORT}, {CXType_UShort, AGOGE_USHORT}, {CXType_Half, AGOGE_HALF},
        {CXType_SChar, AGOGE_CHAR},  {CXType_UChar, AGOGE_UCHAR},   {CXType_Float16, AGOGE_HALF},
        {CXType_Char_S, AGOGE_CHAR}, {CXType_Char_U, AGOGE_UCHAR},  {CXType_Bool, AGOGE_UCHAR},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i].kind == kind) {
            *scalar = numbers[i].scalar;
            return true;
        }
    }
    return false;
}

static AgogeToken read_token(AgogeUnit *unit, CXToken token, const char *text)
{
    CXSourceRange extent = clang_getTokenExtent(unit, token);
    CXTokenKind kind = clang_getTokenKind(token);
    AgogeToken read = {.kind = AGOGE_TOKEN_OTHER,
                       .start = agoge_clang_seen_at(clang_getRangeStart(extent)).offset,
                       .end = agoge_clang_seen_at(clang_getRangeEnd(extent)).offset};

    /* Clang counts a continued line's end as part of the token that follows it directly. */
    if (text[read.start] == '\\') {
        while (read.start + 1 < read.end &&
               (text[read.start] == '\\' || g_ascii_isspace(text[read.start])))
            read.start++;
    }
    if (kind == CXToken_Comment)
        read.kind = AGOGE_TOKEN_COMMENT;
    else if (kind == CXToken_Identifier || kind == CXToken_Keyword)
        read.kind = AGOGE_TOKEN_WORD;
    else if (kind == CXToken_Punctuation && read.end - read.start == 1)
        read.kind = text[read.start];
    return read;
}

static void find_lines(AgogeTokens *tokens)
{
    unsigned directive = 0;
    unsigned at = 0;

    for (size_t i = 0; i < tokens->count; i++) {
        AgogeToken *token = &tokens->items[i];
        bool is_continued = false;
        for (; at < token->start; at++) {
            char c = tokens->text[at];
            bool ends_line = c == '\n' || (c == '\r' && tokens->text[at + 1] != '\n');
            token->starts_line |= ends_line;
            if (ends_line && !is_continued)
                directive = 0;
            is_continued = c == '\\' || (is_continued && !ends_line);
        }
        if (token->kind == '#' && !directive)
            directive = i + 1;
        token->directive = directive;
        at = token->end;
    }
}

AgogeTokens *agoge_tokens_new(AgogeUnit *unit, CXFile file)
{
    AgogeTokens *tokens = g_new0(AgogeTokens, 1);
    size_t size = 0;
    CXToken *raw = NULL;
    unsigned count = 0;

    tokens->file = file;
    tokens->text = file ? clang_getFileContents(unit, file, &size) : NULL;
    if (!tokens->text)
        return tokens;

    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, file, 0),
                                  clang_getLocationForOffset(unit, file, size)),
                   &raw, &count);
    tokens->count = count;
    tokens->items = g_new(AgogeToken, count);
    for (unsigned i = 0; i < count; i++)
        tokens->items[i] = read_token(unit, raw[i], tokens->text);
    clang_disposeTokens(unit, raw, count);
    find_lines(tokens);
    return tokens;
}

void agoge_tokens_free(AgogeTokens *tokens)
{
    g_free(tokens->items);
    g_free(tokens);
}

size_t agoge_tokens_find(const AgogeTokens *tokens, unsigned offset)
{
    size_t low = 0;
    size_t high = tokens->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tokens->items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char *agoge_tokens_copy_text(const AgogeTokens *tokens, const AgogeToken *token)
{
    return g_strndup(tokens->text + token->start, token->end - token->start);
}
