#include "analyzer/tokens.h"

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
