/* Finds the comments that belong to a parameter, which are not part of the syntax tree.
 * A parameter may be written in several places at once: in a macro that makes the kernel, in that
 * macro's arguments, or in a macro of its own. Each place is searched from a token of the parameter
 * outwards, as far as the commas or brackets around it. */
#include "analyzer/kernels.h"
#include "analyzer/tokens.h"

typedef struct {
    AgogeUnit *unit;
    GHashTable *files;
    GPtrArray *seen; /* of AgogeToken */
    AgogeParam *param;
    AgogeDiagnostics *list;
} Search;

/* Where the token is written. clang_getSpellingLocation() only tells from version 19 on. */
static AgogeFileOffset written_at(AgogeUnit *unit, CXSourceLocation location)
{
    return agoge_clang_seen_at(clang_getRangeStart(agoge_clang_token_extent(unit, location)));
}

/* The last token of the list item around `index`, in the direction of `step`. */
static size_t item_edge(const AgogeTokens *tokens, size_t index, int step)
{
    const AgogeToken *items = tokens->items;
    char enters = step > 0 ? '(' : ')';
    char leaves = step > 0 ? ')' : '(';
    unsigned depth = 0;

    for (size_t next = index + step; next < tokens->count; index = next, next += step) {
        char kind = items[next].kind;
        if (items[next].directive != items[index].directive || kind == ';' || kind == '{' ||
            (depth == 0 && (kind == ',' || kind == leaves)))
            break;
        depth += kind == enters;
        depth -= kind == leaves;
    }
    return index;
}

/* How many comments follow the comma or the closing bracket at `index` and end its line. */
static size_t count_trailing(const AgogeTokens *tokens, size_t index)
{
    const AgogeToken *items = tokens->items;
    if (index >= tokens->count || (items[index].kind != ',' && items[index].kind != ')'))
        return 0;

    size_t next = index + 1;
    while (next < tokens->count && items[next].kind == AGOGE_TOKEN_COMMENT &&
           !items[next].starts_line)
        next++;
    bool ends_line = next == tokens->count || items[next].starts_line || items[next].kind == '{';
    return ends_line ? next - index - 1 : 0;
}

static void apply_comment(Search *search, const AgogeTokens *tokens, AgogeToken *comment)
{
    if (g_ptr_array_find(search->seen, comment, NULL))
        return;
    g_ptr_array_add(search->seen, comment);

    g_autofree char *text = agoge_tokens_copy_text(tokens, comment);
    g_autofree char *fault = agoge_apply_mark(search->param, text);
    if (fault)
        agoge_report(search->unit, search->list, AGOGE_SEVERITY_WARNING,
                     clang_getLocationForOffset(search->unit, tokens->file, comment->start), fault);
}

static const AgogeTokens *tokens_of(Search *search, CXFile file)
{
    AgogeTokens *tokens = g_hash_table_lookup(search->files, file);
    if (!tokens) {
        tokens = agoge_tokens_new(search->unit, file);
        g_hash_table_insert(search->files, file, tokens);
    }
    return tokens;
}

/* The parameter's item in the list that is written before the body, if that has one item for each.
 * This finds `T N` in a macro, where both words come from its arguments. */
static AgogeFileOffset listed_at(Search *search, CXCursor function, unsigned index)
{
    CXCursor body = agoge_clang_last_child(function);
    AgogeFileOffset brace = written_at(search->unit, clang_getCursorLocation(body));
    const AgogeTokens *tokens = tokens_of(search, brace.file);
    AgogeFileOffset found = {0};

    size_t at = agoge_tokens_find(tokens, brace.offset) - 1;
    while (at < tokens->count && tokens->items[at].kind == AGOGE_TOKEN_COMMENT)
        at--;
    char delimiter = ')';
    for (int i = clang_Cursor_getNumArguments(function) - 1; i >= 0; i--) {
        if (at >= tokens->count || tokens->items[at].kind != delimiter)
            return (AgogeFileOffset){0};
        at = item_edge(tokens, at, -1);
        if (i == (int)index)
            found = (AgogeFileOffset){brace.file, tokens->items[at].start};
        at--;
        delimiter = ',';
    }
    return at < tokens->count && tokens->items[at].kind == '(' ? found : (AgogeFileOffset){0};
}

static void search_around(Search *search, AgogeFileOffset anchor)
{
    const AgogeTokens *tokens = tokens_of(search, anchor.file);
    size_t index = agoge_tokens_find(tokens, anchor.offset);
    if (index == tokens->count)
        return;

    size_t first = item_edge(tokens, index, -1);
    size_t last = item_edge(tokens, index, +1);
    first += first > 0 ? count_trailing(tokens, first - 1) : 0;
    size_t trailing = count_trailing(tokens, last + 1);
    last += trailing ? trailing + 1 : 0;
    for (size_t i = first; i <= last; i++) {
        if (tokens->items[i].kind == AGOGE_TOKEN_COMMENT)
            apply_comment(search, tokens, &tokens->items[i]);
    }
}

void agoge_read_marks(CXCursor function, unsigned index, GHashTable *files, AgogeParam *param,
                      AgogeDiagnostics *list)
{
    AgogeUnit *unit = clang_Cursor_getTranslationUnit(function);
    CXCursor cursor = clang_Cursor_getArgument(function, index);
    CXCursor previous = index ? clang_Cursor_getArgument(function, index - 1) : function;
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    Search search = {unit, files, seen, param, list};

    search_around(&search, written_at(unit, clang_getRangeStart(clang_getCursorExtent(cursor))));
    search_around(&search, written_at(unit, clang_getCursorLocation(cursor)));
    search_around(&search, listed_at(&search, function, index));

    /* A comment before a macro belongs to the first thing that the macro makes. */
    AgogeFileOffset own = agoge_clang_expanded_at(clang_getCursorLocation(cursor));
    AgogeFileOffset before = agoge_clang_expanded_at(clang_getCursorLocation(previous));
    if (own.file != before.file || own.offset != before.offset)
        search_around(&search, own);
}
