/* Marks: the comments beside a parameter that tell Agoge about it, such as `size: n`. */
#include <math.h>
#include <string.h>

#include "analyzer/kernels.h"
#include "model/text.h"

/* Each of these returns what is wrong, or NULL. */
typedef const char *(*ApplyFunc)(AgogeParam *param, const char *value);

static bool holds(const AgogeParam *param, AgogeScalar one, AgogeScalar other)
{
    const AgogeType *type = param->type;
    return type && type->kind == AGOGE_TYPE_NUMBER &&
           (type->scalar == one || type->scalar == other);
}

static const char *apply_out(AgogeParam *param, const char *value)
{
    if (param->kind != AGOGE_KIND_BUFFER && param->kind != AGOGE_KIND_IMAGE)
        return "it is for global pointers and images";
    if (param->access == AGOGE_ACCESS_READ_ONLY)
        return "the parameter is declared read-only";
    param->access = AGOGE_ACCESS_WRITE_ONLY;
    return NULL;
}

static const char *apply_symbol(AgogeParam *param, const char *value)
{
    if (!holds(param, AGOGE_CHAR, AGOGE_UCHAR))
        return "it is for char and uchar";
    param->is_symbol = true;
    return NULL;
}

static const char *apply_iteration(AgogeParam *param, const char *value)
{
    if (param->kind != AGOGE_KIND_SCALAR || !holds(param, AGOGE_UINT, AGOGE_INT) ||
        param->type->width != 1)
        return "it is for a uint or an int that is passed by value";
    param->is_iteration = true;
    return NULL;
}

static const char *apply_mouse(AgogeParam *param, const char *value)
{
    if (!agoge_param_may_be_mouse(param))
        return "it is for a float4 that is passed by value";
    param->is_mouse = true;
    return NULL;
}

static const char *keep_once(const char **mark, const char *value)
{
    if (*mark)
        return "the parameter has one already";
    *mark = g_intern_string(value);
    return NULL;
}

static const char *apply_value(AgogeParam *param, const char *value)
{
    return keep_once(&param->value_mark, value);
}

static const char *apply_size(AgogeParam *param, const char *value)
{
    if (param->kind == AGOGE_KIND_SCALAR || param->kind == AGOGE_KIND_SAMPLER)
        return "it is for pointers and images";
    return keep_once(&param->size_mark, value);
}

static bool parse_bound(char *text, double *bound)
{
    char *end = NULL;
    *bound = g_ascii_strtod(g_strstrip(text), &end);
    return end != text && isfinite(*bound) && (!*end || g_str_equal(end, "f"));
}

static const char *apply_range(AgogeParam *param, const char *value)
{
    g_auto(GStrv) bounds = g_strsplit(value, "..", -1);
    double low, high;

    if (param->kind != AGOGE_KIND_SCALAR || param->type->kind != AGOGE_TYPE_NUMBER)
        return "it is for numbers that are passed by value";
    if (g_strv_length(bounds) != 2 || !parse_bound(bounds[0], &low) ||
        !parse_bound(bounds[1], &high))
        return "write two numbers, as in /*range: 0..10*/";
    if (low >= high)
        return "the first number must be the lower one";
    if (param->has_range)
        return "the parameter has one already";
    param->has_range = true;
    param->range[0] = low;
    param->range[1] = high;
    return NULL;
}

static const struct {
    AgogeMarkEntry entry;
    ApplyFunc apply;
} marks[] = {
    {{"out", "/*out*/", "A result: it starts as zeros, and needs no value."}, apply_out},
    {{"symbol", "/*symbol*/", "Characters, entered and shown as text."}, apply_symbol},
    {{"iteration", "/*iteration*/", "An int or a uint that counts a loop's passes, from 0."},
     apply_iteration},
    {{"mouse", "/*mouse*/", "A float4 with the pointer's x and y, and its two buttons."},
     apply_mouse},
    {{"value", "/*value: VALUE*/", "The default, spelled as on the command line."}, apply_value},
    {{"size", "/*size: EXPRESSION*/", "The length or the shape of a buffer or an image."},
     apply_size},
    {{"range", "/*range: LOW..HIGH*/", "The ends of a number's slider."}, apply_range},
};

const AgogeMarkEntry *agoge_get_mark(size_t index)
{
    return index < G_N_ELEMENTS(marks) ? &marks[index].entry : NULL;
}

/* The inside of a block comment, on one line. */
static char *inside_of(const char *comment)
{
    g_autofree char *text = agoge_to_utf8(comment + 2, (gssize)strlen(comment) - 4);
    g_autoptr(GRegex) line_end = g_regex_new("\\s*\\\\?[\r\n]\\s*", 0, 0, NULL);
    return g_strstrip(g_regex_replace_literal(line_end, text, -1, 0, " ", 0, NULL));
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Prose may start with the name of a mark too: "size of a row", "out of range". */
static const char *apply(size_t mark, AgogeParam *param, const char *rest)
{
    if (!strchr(marks[mark].entry.form, ':'))
        return *rest ? NULL : marks[mark].apply(param, NULL);
    if (*rest == ':' && *skip_spaces(rest + 1))
        return marks[mark].apply(param, skip_spaces(rest + 1));
    if (*rest != ':' && *rest != '=' && !g_ascii_isdigit(*rest))
        return NULL;

    g_autofree char *usage = g_strconcat("write it as ", marks[mark].entry.form, NULL);
    return g_intern_string(usage);
}

/* Applies the mark that a comment holds, if it holds one. The parameter's type must be filled in.
 * Its value and size marks are interned. Returns why a mark was ignored, or NULL. */
static char *apply_mark(AgogeParam *param, const char *comment)
{
    if (strlen(comment) < 4 || !g_str_has_prefix(comment, "/*"))
        return NULL;

    g_autofree char *text = inside_of(comment);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t length = strlen(marks[i].entry.name);
        if (!g_str_has_prefix(text, marks[i].entry.name) || g_ascii_isalnum(text[length]))
            continue;
        const char *fault = apply(i, param, skip_spaces(text + length));
        if (fault)
            return g_strdup_printf("the mark '%s' on '%s' is ignored: %s", marks[i].entry.name,
                                   param->name, fault);
    }
    return NULL;
}

/* Finds the comments that belong to a parameter, which are not part of the syntax tree.
 * A parameter may be written in several places at once: in a macro that makes the kernel, in that
 * macro's arguments, or in a macro of its own. Each place is searched from a token of the parameter
 * outwards, as far as the commas or brackets around it. */
typedef struct {
    AgogeUnit *unit;
    GHashTable *files;
    GPtrArray *seen; /* of AgogeToken */
    AgogeParam *param;
    AgogeDiagnostics *list;
} CommentSearch;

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

static void apply_comment(CommentSearch *search, const AgogeTokens *tokens, AgogeToken *comment)
{
    if (g_ptr_array_find(search->seen, comment, NULL))
        return;
    g_ptr_array_add(search->seen, comment);

    g_autofree char *text = agoge_tokens_copy_text(tokens, comment);
    g_autofree char *fault = apply_mark(search->param, text);
    if (fault)
        agoge_report(search->unit, search->list, AGOGE_SEVERITY_WARNING,
                     clang_getLocationForOffset(search->unit, tokens->file, comment->start), fault);
}

static const AgogeTokens *tokens_of(CommentSearch *search, CXFile file)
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
static AgogeFileOffset listed_at(CommentSearch *search, CXCursor function, unsigned index)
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

static void search_around(CommentSearch *search, AgogeFileOffset anchor)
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
    CommentSearch search = {unit, files, seen, param, list};

    search_around(&search, written_at(unit, clang_getRangeStart(clang_getCursorExtent(cursor))));
    search_around(&search, written_at(unit, clang_getCursorLocation(cursor)));
    search_around(&search, listed_at(&search, function, index));

    /* A comment before a macro belongs to the first thing that the macro makes. */
    AgogeFileOffset own = agoge_clang_expanded_at(clang_getCursorLocation(cursor));
    AgogeFileOffset before = agoge_clang_expanded_at(clang_getCursorLocation(previous));
    if (own.file != before.file || own.offset != before.offset)
        search_around(&search, own);
}
