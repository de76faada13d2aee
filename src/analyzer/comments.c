/* A parameter may be written in several places at once: in a macro that makes the kernel, in that
 * macro's arguments, or in a macro of its own. Each place is searched from a token of the parameter
 * outwards, as far as the commas or brackets around it. */
#include "analyzer/comments.h"

#include "analyzer/tokens.h"

struct AgogeComments {
    AgogeUnit *unit;
    GHashTable *files; /* CXFile to AgogeTokens */
};

typedef struct {
    CXFile file;
    unsigned offset;
} Anchor;

AgogeComments *agoge_comments_new(AgogeUnit *unit)
{
    AgogeComments *comments = g_new(AgogeComments, 1);
    comments->unit = unit;
    comments->files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_tokens_free);
    return comments;
}

void agoge_comments_free(AgogeComments *comments)
{
    g_hash_table_unref(comments->files);
    g_free(comments);
}

/* Where the token is written. clang_getSpellingLocation() only tells from version 19 on. */
static Anchor written_at(AgogeUnit *unit, CXSourceLocation location)
{
    Anchor anchor = {0};
    CXToken *tokens = NULL;
    unsigned count = 0;

    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    if (count > 0)
        clang_getFileLocation(clang_getTokenLocation(unit, tokens[0]), &anchor.file, NULL, NULL,
                              &anchor.offset);
    clang_disposeTokens(unit, tokens, count);
    return anchor;
}

/* Where the outermost macro that makes the declaration's name is used. */
static Anchor expanded_at(CXCursor cursor)
{
    Anchor anchor = {0};
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &anchor.file, NULL, NULL,
                               &anchor.offset);
    return anchor;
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

static void add_comment(GArray *found, AgogeUnit *unit, const AgogeTokens *tokens, size_t index)
{
    AgogeComment comment = {
        .location = clang_getLocationForOffset(unit, tokens->file, tokens->items[index].start)};

    for (guint i = 0; i < found->len; i++) {
        if (clang_equalLocations(g_array_index(found, AgogeComment, i).location, comment.location))
            return;
    }
    comment.text = agoge_tokens_copy_text(tokens, index);
    g_array_append_val(found, comment);
}

static const AgogeTokens *tokens_of(AgogeComments *comments, CXFile file)
{
    AgogeTokens *tokens = g_hash_table_lookup(comments->files, file);
    if (!tokens) {
        tokens = agoge_tokens_new(comments->unit, file);
        g_hash_table_insert(comments->files, file, tokens);
    }
    return tokens;
}

/* The parameter's item in the list that is written before the body, if that has one item for each.
 * This finds `T N` in a macro, where both words come from its arguments. */
static Anchor listed_at(AgogeComments *comments, CXCursor function, unsigned index)
{
    CXCursor body = agoge_clang_last_child(function);
    Anchor brace = written_at(comments->unit, clang_getCursorLocation(body));
    const AgogeTokens *tokens = tokens_of(comments, brace.file);
    Anchor found = {0};

    size_t at = agoge_tokens_find(tokens, brace.offset) - 1;
    while (at < tokens->count && tokens->items[at].kind == AGOGE_TOKEN_COMMENT)
        at--;
    char delimiter = ')';
    for (int i = clang_Cursor_getNumArguments(function) - 1; i >= 0; i--) {
        if (at >= tokens->count || tokens->items[at].kind != delimiter)
            return (Anchor){0};
        at = item_edge(tokens, at, -1);
        if (i == (int)index)
            found = (Anchor){brace.file, tokens->items[at].start};
        at--;
        delimiter = ',';
    }
    return at < tokens->count && tokens->items[at].kind == '(' ? found : (Anchor){0};
}

static void search(AgogeComments *comments, Anchor anchor, GArray *found)
{
    const AgogeTokens *tokens = tokens_of(comments, anchor.file);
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
            add_comment(found, comments->unit, tokens, i);
    }
}

static void comment_clear(gpointer comment)
{
    g_free(((AgogeComment *)comment)->text);
}

GArray *agoge_comments_of_param(AgogeComments *comments, CXCursor function, unsigned index)
{
    CXCursor param = clang_Cursor_getArgument(function, index);
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(param));
    GArray *found = g_array_new(FALSE, FALSE, sizeof(AgogeComment));

    g_array_set_clear_func(found, comment_clear);
    search(comments, written_at(comments->unit, start), found);
    search(comments, written_at(comments->unit, clang_getCursorLocation(param)), found);
    search(comments, listed_at(comments, function, index), found);

    /* A comment before a macro belongs to the first thing that the macro makes. */
    Anchor own = expanded_at(param);
    Anchor before = expanded_at(index ? clang_Cursor_getArgument(function, index - 1) : function);
    if (own.file != before.file || own.offset != before.offset)
        search(comments, own, found);
    return found;
}
