#include <string.h>

#include "analyzer/kernels.h"
#include "analyzer/language/language.h"

/* The order of the list. */
typedef enum {
    RANK_COMPONENT, /* these keep the order in which they come */
    RANK_VARIABLE,
    RANK_OWN,
    RANK_COMMON,
    RANK_RARE,
} Rank;

typedef struct {
    Rank rank;
    char *name;
    GVariant *symbol;
} Item;

typedef struct {
    const char *prefix;
    GArray *items;
    GHashTable *names; /* of the items */
    GHashTable *catalogue;
} List;

static void item_clear(gpointer data)
{
    Item *item = data;
    g_free(item->name);
    g_variant_unref(item->symbol);
}

static int compare_items(gconstpointer left, gconstpointer right)
{
    const Item *a = left;
    const Item *b = right;

    if (a->rank != b->rank || a->rank == RANK_COMPONENT)
        return (int)a->rank - (int)b->rank;
    return g_ascii_strcasecmp(a->name, b->name);
}

static bool wants(const List *list, const char *name)
{
    return *name && g_ascii_strncasecmp(name, list->prefix, strlen(list->prefix)) == 0 &&
           !g_hash_table_contains(list->names, name);
}

static void add(List *list, Rank rank, const AgogeSymbol *symbol)
{
    Item item = {rank, g_strdup(symbol->name), g_variant_ref_sink(agoge_symbol_to_variant(symbol))};
    g_array_append_val(list->items, item);
    g_hash_table_add(list->names, item.name);
}

/* Clang drops a statement with an unfinished component, so it gets a copy with a valid one. */
static const AgogeType *type_before(const AgogeOpenSource *document, const AgogeToken *dot,
                                    unsigned end)
{
    AgogeAnalysisInput input = document->input;
    size_t count = g_strv_length((char **)input.texts) + 1;
    g_autofree const char **texts = g_memdup2(input.texts, count * sizeof *texts);
    g_autofree char *text =
        g_strdup_printf("%.*ss0 %s", (int)dot->end, document->text, document->text + end);

    texts[0] = text;
    input.texts = texts;
    g_autoptr(AgogeUnit) unit = agoge_unit_parse(&input, 0, NULL);
    if (!unit)
        return NULL;

    CXSourceLocation last =
        clang_getLocationForOffset(unit, agoge_unit_get_file(unit, input.paths[0]), dot[-1].start);
    CXCursor cursor = clang_getCursor(unit, last);
    return clang_isExpression(cursor.kind) ? agoge_type_from_clang(clang_getCursorType(cursor))
                                           : NULL;
}

/* The word after `dot` ends at `end`. */
static const AgogeType *find_vector(const AgogeOpenSource *document, const AgogeToken *dot,
                                    unsigned end)
{
    if (dot == document->tokens->items)
        return NULL;

    const AgogeType *type = type_before(document, dot, end);
    if (!type && dot[-1].kind == AGOGE_TOKEN_WORD) {
        g_autofree char *name = agoge_tokens_copy_text(document->tokens, dot - 1);
        type = agoge_type_from_clang(
            clang_getCursorType(agoge_open_source_find_name(document, name, dot->start)));
    }
    return type && type->kind == AGOGE_TYPE_NUMBER && type->width > 1 ? type : NULL;
}

static void add_component(List *list, const char *name, AgogeScalar scalar, unsigned width)
{
    g_autofree char *detail = g_strconcat(agoge_type_number(scalar, width)->name, " ", name, NULL);

    if (wants(list, name))
        add(list, RANK_COMPONENT,
            &(AgogeSymbol){
                .name = name, .kind = AGOGE_SYMBOL_FIELD, .is_built_in = true, .detail = detail});
}

/* Clang does not complete these. */
static void add_components(List *list, const AgogeType *vector)
{
    static const struct {
        const char *name;
        unsigned needs, gives;
    } lettered[] = {{"x", 2, 1}, {"y", 2, 1},  {"z", 3, 1},
                    {"w", 4, 1}, {"xy", 3, 2}, {"xyz", 4, 3}};
    static const char *const halves[] = {"lo", "hi", "even", "odd"};

    for (size_t i = 0; vector->width <= 4 && i < G_N_ELEMENTS(lettered); i++) {
        if (vector->width >= lettered[i].needs)
            add_component(list, lettered[i].name, vector->scalar, lettered[i].gives);
    }
    for (unsigned i = 0; i < vector->width; i++)
        add_component(list, (char[]){'s', "0123456789abcdef"[i], '\0'}, vector->scalar, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++)
        add_component(list, halves[i], vector->scalar, (vector->width + 1) / 2);
}

static void add_built_in(List *list, const char *name, AgogeBuiltIn *built_in)
{
    /* Such names are clang's own, and other compilers lack them. */
    if (!wants(list, name) || (*name == '_' && !g_str_has_prefix(name, "__OPENCL_")))
        return;

    if (!built_in->detail)
        built_in->detail = agoge_spell_declaration(built_in->cursor, NULL);
    AgogeSymbol symbol = {.name = name,
                          .kind = agoge_symbol_kind_from_clang(built_in->cursor.kind),
                          .is_built_in = true,
                          .detail = built_in->detail,
                          .documentation = agoge_glossary_get_sentence(name),
                          .n_overloads = built_in->n_overloads};
    bool is_common = symbol.documentation ? !g_str_has_prefix(name, "convert_")
                                          : agoge_type_from_name(name) != NULL;
    add(list, is_common ? RANK_COMMON : RANK_RARE, &symbol);
}

/* Clang offers the keywords of C, with some that OpenCL C lacks, and none of OpenCL's own. */
static void add_keywords(List *list)
{
    static const char keywords[] =
        "break case const constant continue default do else enum extern false for global goto if "
        "inline kernel local private read_only read_write restrict return signed sizeof static "
        "struct switch true typedef union unsigned vec_step volatile while write_only "
        "__attribute__ "
        "__constant __global __kernel __local __private __read_only __write_only";
    static const char types[] =
        "bool char double event_t float half image1d_array_t image1d_t image2d_array_t image2d_t "
        "image3d_t int long sampler_t short void";

    for (int is_type = 0; is_type <= 1; is_type++) {
        g_auto(GStrv) words = g_strsplit(is_type ? types : keywords, " ", -1);
        for (char **word = words; *word; word++) {
            AgogeSymbol symbol = {.name = *word,
                                  .kind = is_type ? AGOGE_SYMBOL_TYPE : AGOGE_SYMBOL_KEYWORD,
                                  .is_built_in = true,
                                  .detail = *word,
                                  .documentation = agoge_glossary_get_sentence(*word)};
            if (wants(list, *word))
                add(list, **word == '_' ? RANK_RARE : RANK_COMMON, &symbol);
        }
    }
}

/* What clang finds in scope, less the built-ins. */
static void add_own(List *list, const CXCompletionResult *result)
{
    CXCompletionString completion = result->CompletionString;
    AgogeSymbolKind kind = agoge_symbol_kind_from_clang(result->CursorKind);
    g_autofree char *name = agoge_completion_get_chunk(completion, CXCompletionChunk_TypedText);
    bool is_data = kind == AGOGE_SYMBOL_VARIABLE || kind == AGOGE_SYMBOL_PARAMETER ||
                   kind == AGOGE_SYMBOL_FIELD;

    if (kind == AGOGE_SYMBOL_KEYWORD || !wants(list, name) ||
        (!is_data && (g_str_has_prefix(name, "__") ||
                      (list->catalogue && g_hash_table_contains(list->catalogue, name)))))
        return;

    g_autofree char *detail = agoge_spell_completion(completion, false, NULL);
    g_autofree char *comment = agoge_clang_take(clang_getCompletionBriefComment(completion));
    add(list, is_data ? RANK_VARIABLE : RANK_OWN,
        &(AgogeSymbol){.name = name, .kind = kind, .detail = detail, .documentation = comment});
}

static void add_members(List *list, const AgogeOpenSource *document, unsigned start,
                        const AgogeToken *sign, unsigned end)
{
    g_autoptr(CXCodeCompleteResults) results = agoge_open_source_complete(document, start);

    for (unsigned i = 0; results && i < results->NumResults; i++) {
        if (results->Results[i].CursorKind == CXCursor_FieldDecl)
            add_own(list, &results->Results[i]);
    }
    const AgogeType *vector =
        list->items->len == 0 && sign->kind == '.' ? find_vector(document, sign, end) : NULL;
    if (vector)
        add_components(list, vector);
}

static void add_names(List *list, const AgogeOpenSource *document, unsigned start)
{
    g_autoptr(CXCodeCompleteResults) results = agoge_open_source_complete(document, start);
    GHashTableIter iter;
    gpointer name, built_in;

    list->catalogue = agoge_catalogue_get(document);
    for (unsigned i = 0; results && i < results->NumResults; i++)
        add_own(list, &results->Results[i]);
    add_keywords(list);
    g_hash_table_iter_init(&iter, list->catalogue);
    while (g_hash_table_iter_next(&iter, &name, &built_in))
        add_built_in(list, name, built_in);
}

/* Within a comment, a string or a number, where no name belongs. */
static bool is_in_literal(const AgogeOpenSource *document, const AgogeToken *token, unsigned offset)
{
    const char *text = document->text + token->start;

    if (token->kind == AGOGE_TOKEN_COMMENT)
        return offset < token->end || text[1] == '/';
    return token->kind == AGOGE_TOKEN_OTHER &&
           (strchr("\"'", *text) || g_ascii_isdigit(*text) || *text == '.');
}

static bool is_in_parameters(const AgogeOpenSource *document, unsigned offset)
{
    const AgogeTokens *tokens = document->tokens;
    int parentheses = 0, braces = 0;

    for (size_t i = 0; i < tokens->count && tokens->items[i].end <= offset; i++) {
        char kind = tokens->items[i].kind;
        parentheses += (kind == '(') - (kind == ')');
        braces += (kind == '{') - (kind == '}');
    }
    return parentheses > 0 && braces <= 0;
}

/* The first word of a comment among parameters may be a mark. That comment may have no end yet,
 * and so be no token. */
static bool answer_marks(const AgogeOpenSource *document, unsigned offset, GVariantBuilder *records)
{
    const char *text = document->text;
    unsigned start = offset;

    while (start > 0 && g_ascii_isalpha(text[start - 1]))
        start--;
    unsigned opened = start;
    while (opened > 0 && text[opened - 1] == ' ')
        opened--;
    if (opened < 2 || strncmp(text + opened - 2, "/*", 2) != 0)
        return false;

    const AgogeToken *token = agoge_open_source_get_token(document, opened - 2);
    const AgogeMarkEntry *mark;
    if ((token && token->start != opened - 2) || !is_in_parameters(document, opened - 2))
        return true;
    for (size_t i = 0; (mark = agoge_get_mark(i)); i++) {
        AgogeSymbol symbol = {.name = mark->name,
                              .kind = AGOGE_SYMBOL_KEYWORD,
                              .is_built_in = true,
                              .detail = mark->form,
                              .documentation = mark->sentence};
        if (g_ascii_strncasecmp(mark->name, text + start, offset - start) == 0)
            g_variant_builder_add_value(records, agoge_symbol_to_variant(&symbol));
    }
    return true;
}

void agoge_answer_completions(const AgogeOpenSource *document, unsigned offset,
                              GVariantBuilder *records)
{
    const AgogeToken *before = offset ? agoge_open_source_get_token(document, offset - 1) : NULL;
    if (answer_marks(document, offset, records) ||
        (before && is_in_literal(document, before, offset)))
        return;

    unsigned start = before && before->kind == AGOGE_TOKEN_WORD ? before->start : offset;
    const AgogeToken *word = agoge_open_source_get_token(document, start);
    unsigned end = word && word->kind == AGOGE_TOKEN_WORD ? word->end : start;
    const AgogeToken *sign = agoge_open_source_get_member_sign(document, start);
    g_autofree char *prefix = g_strndup(document->text + start, offset - start);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    List list = {.prefix = prefix, .items = items, .names = names};

    g_array_set_clear_func(items, item_clear);
    if (sign)
        add_members(&list, document, start, sign, end);
    else
        add_names(&list, document, start);
    g_array_sort(items, compare_items);
    for_each_in (Item, item, items)
        g_variant_builder_add_value(records, item->symbol);
}
