/* Values as people spell them: written out in full, as a keyword, or as a path. */
#include <agoge/value.h>
#include <math.h>
#include <string.h>

#include "formats/format.h"
#include "formats/json.h"
#include "model/array.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/text.h"
#include "value/value.h"

/* Items are separated by commas or, where there are none, by spaces. */
static char **split_items(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return strchr(text, ',') || !*trimmed
               ? agoge_split_list(trimmed)
               : g_regex_split_simple("[ \\t-\\r]+", trimmed, G_REGEX_RAW, 0);
}

/* Whether `text` is JSON, or starts as a list of numbers or of the type's enumerators does. */
static bool looks_like_literal(const char *text, const AgogeType *type)
{
    text += strspn(text, " \t\r\n");
    g_autofree char *first = g_strndup(text, strcspn(text, ", \t\r\n"));
    return *text == '{' || *text == '[' || agoge_is_number_word(first, type);
}

/* Numbers fill the places of elements in order, and a single one fills a whole vector. Returns how
 * many places that is, or 0. */
static size_t count_places(size_t n_numbers, const AgogeType *type, const GArray *leaves,
                           GError **error)
{
    size_t count = n_numbers == 1 && type->kind == AGOGE_TYPE_NUMBER ? leaves->len : n_numbers;

    if (count > 0 && leaves->len > 0 && count % leaves->len == 0)
        return count;
    return agoge_fail(
        error, AGOGE_ERROR_INPUT, "each %s takes %u number%s, but %zu %s given%s", type->name,
        leaves->len, leaves->len == 1 ? "" : "s", count, count == 1 ? "was" : "were",
        type->kind == AGOGE_TYPE_STRUCT ? "; or name the fields, as {\"field\":1}" : "");
}

AgogeArray *agoge_element_from_numbers(const double *numbers, size_t n_numbers,
                                       const AgogeType *type, GError **error)
{
    g_autoptr(GArray) leaves = agoge_type_list_places(type, error);
    size_t count = leaves ? count_places(n_numbers, type, leaves, error) : 0;

    if (count > 0 && count != leaves->len)
        count = agoge_fail(error, AGOGE_ERROR_INPUT, "it takes one %s, but %zu were given",
                           type->name, count / leaves->len);
    if (count == 0)
        return NULL;

    g_autoptr(AgogeArray) element = agoge_array_new_private(type, &(AgogeShape){0});
    for (size_t i = 0; i < count; i++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, i);
        if (!agoge_number_convert(AGOGE_DOUBLE, &numbers[i % n_numbers], leaf->scalar,
                                  (uint8_t *)agoge_array_get_data(element) + leaf->offset, error))
            return NULL;
    }
    return g_steal_pointer(&element);
}

/* JSON, or a list of numbers. A single element has rank 0. */
static AgogeArray *parse_literal(const char *text, const AgogeType *type, GError **error)
{
    char first = text[strspn(text, " \t\r\n")];
    if (first == '{' || first == '[')
        return agoge_json_parse_array(text, type, error);

    g_autoptr(GArray) leaves = agoge_type_list_places(type, error);
    if (!leaves)
        return NULL;

    g_auto(GStrv) items = split_items(text);
    size_t n_items = g_strv_length(items);
    size_t count = count_places(n_items, type, leaves, error);
    if (count == 0)
        return NULL;

    g_assert(leaves->len > 0);
    AgogeShape shape = {.rank = count > leaves->len, .size = {count / leaves->len}};
    g_autoptr(AgogeArray) array = agoge_array_new_private(type, &shape);
    uint8_t *data = agoge_array_get_data(array);
    for (size_t i = 0; i < count; i++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, i % leaves->len);
        uint8_t *out = data + i / leaves->len * type->size + leaf->offset;
        if (!agoge_number_parse_word(items[i % n_items], leaf->type, out, error)) {
            if (n_items > 1)
                g_prefix_error(error, "at index %zu%s: ", i / leaves->len, leaf->path);
            return NULL;
        }
    }
    return g_steal_pointer(&array);
}

char *agoge_value_to_text(const AgogeType *type, const void *element)
{
    const char *enumerator = agoge_number_get_enumerator(type, element);
    GString *text = g_string_new(enumerator);
    if (type->kind != AGOGE_TYPE_NUMBER)
        agoge_json_append_element(text, type, element);
    for (size_t i = 0; type->kind == AGOGE_TYPE_NUMBER && !enumerator && i < type->width; i++)
        agoge_number_append(g_string_append(text, i ? "," : ""), type->scalar,
                            (const uint8_t *)element + i * agoge_scalar_get_size(type->scalar));
    return g_string_free(text, FALSE);
}

static bool read_shape(const char *rest, AgogeValue *value, GError **error)
{
    return !rest || agoge_shape_parse(rest, &value->shape, error);
}

static bool read_fill(const char *rest, AgogeValue *value, GError **error)
{
    /* A colon inside JSON belongs to the element. */
    const char *colon = strrchr(rest, ':');
    if (colon && strpbrk(colon, "}]"))
        colon = NULL;
    g_autofree char *text = colon ? g_strndup(rest, colon - rest) : g_strdup(rest);
    AgogeArray *element = parse_literal(text, value->type, error);

    value->generator.element = element;
    if (!element)
        return false;
    if (agoge_array_get_length(element) != 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "fill takes one %s, not %zu", value->type->name,
                          agoge_array_get_length(element));
    return read_shape(colon ? colon + 1 : NULL, value, error);
}

static bool read_linspace(const char *rest, AgogeValue *value, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(rest, ":", 3);
    double *ends = value->generator.ends;

    if (g_strv_length(parts) < 2)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "linspace takes the first value, the last and a count: linspace:0:1:100");
    if (!agoge_number_parse(parts[0], AGOGE_DOUBLE, &ends[0], error) ||
        !agoge_number_parse(parts[1], AGOGE_DOUBLE, &ends[1], error))
        return false;
    if (!isfinite(ends[1] - ends[0]))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "linspace needs a finite range");
    return read_shape(parts[2], value, error);
}

static bool read_like(const char *rest, AgogeValue *value, GError **error)
{
    value->like = g_strdup(rest);
    return true;
}

/* The bytes of the text, with no NUL. */
static bool read_text(const char *rest, AgogeValue *value, GError **error)
{
    bool is_char = value->type->kind == AGOGE_TYPE_NUMBER && value->type->scalar == AGOGE_CHAR;
    AgogeShape shape = {.rank = 1, .size = {strlen(rest)}};
    g_autoptr(AgogeArray) characters =
        agoge_array_new_private(agoge_type_number(is_char ? AGOGE_CHAR : AGOGE_UCHAR, 1), &shape);

    memcpy(agoge_array_get_data(characters), rest, shape.size[0]);
    agoge_array_set_flags(characters, AGOGE_ARRAY_TEXT);
    value->data = agoge_array_convert(characters, value->type, error);
    return value->data != NULL;
}

/* Not every shell expands a tilde after an equals sign. */
static bool read_path(const char *rest, AgogeValue *value, GError **error)
{
    value->path = g_str_has_prefix(rest, "~/") ? g_build_filename(g_get_home_dir(), rest + 2, NULL)
                                               : g_strdup(rest);
    return true;
}

typedef struct {
    const char *word;
    /* `rest` is what follows the keyword and its colon. */
    bool (*read)(const char *rest, AgogeValue *value, GError **error);
    AgogeGeneratorKind generator;
    const char *example; /* NULL if the word can stand alone */
} Keyword;

static const Keyword keywords[] = {
    {"zeros", read_shape, AGOGE_GENERATE_ZEROS, NULL},
    {"ones", read_shape, AGOGE_GENERATE_ONES, NULL},
    {"iota", read_shape, AGOGE_GENERATE_IOTA, NULL},
    {"random", read_shape, AGOGE_GENERATE_RANDOM, NULL},
    {"fill", read_fill, AGOGE_GENERATE_FILL, "fill:3:1024"},
    {"linspace", read_linspace, AGOGE_GENERATE_LINSPACE, "linspace:0:1:100"},
    {"like", read_like, AGOGE_GENERATE_ZEROS, "like:input"},
    {"text", read_text, AGOGE_GENERATE_NOTHING, "text:Hello"},
    {"file", read_path, AGOGE_GENERATE_NOTHING, "file:data.csv"},
};

static const Keyword *find_keyword(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (g_str_equal(keywords[i].word, word))
            return &keywords[i];
    }
    return NULL;
}

static bool looks_like_path(const char *text)
{
    if (agoge_path_get_member(text) && !strchr("{[", *text))
        return true;
    return g_regex_match_simple("^\\.{0,2}/|[^.]\\.[A-Za-z][A-Za-z0-9]{1,4}$", text, G_REGEX_RAW,
                                0) &&
           !agoge_is_number(text);
}

static bool is_file(const char *text)
{
    return g_file_test(text, G_FILE_TEST_EXISTS) && !g_file_test(text, G_FILE_TEST_IS_DIR);
}

static bool fail_to_read(const char *text, const char *word, GError **error)
{
    const char *words[G_N_ELEMENTS(keywords) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        words[i] = keywords[i].word;
    const char *suggestion = agoge_suggest(word, words);
    AgogeShape shape;

    if (!*text)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the value is empty");
    if (agoge_shape_parse(text, &shape, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is a size, not a value; write zeros:%s or random:%s", text, text,
                          text);
    g_autofree char *hint =
        suggestion ? g_strdup_printf("did you mean '%s%s'?", suggestion, text + strlen(word))
                   : g_strdup("values look like 3.5, 1,2,3, random:64, text:Hello or data.csv");
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%.64s' is not a number, a generator or an existing file; %s", text, hint);
}

bool agoge_value_read(const char *text, const AgogeType *type, const char *name, bool is_symbol,
                      AgogeValue *value, GError **error)
{
    const char *colon = strchr(text, ':');
    g_autofree char *word = g_strndup(text, strcspn(text, ":"));
    const Keyword *keyword = find_keyword(word);

    *value =
        (AgogeValue){type, .generator = {.seed = g_str_hash(name), .makes_letters = is_symbol}};
    if (keyword && (colon || !keyword->example)) {
        value->generator.kind = keyword->generator;
        return keyword->read(colon ? colon + 1 : NULL, value, error);
    }

    /* Text such as "example.com" ends like a file's name too. */
    if (is_symbol)
        return agoge_path_is_readable(text) || (looks_like_path(text) && is_file(text))
                   ? read_path(text, value, error)
                   : read_text(text, value, error);

    bool is_literal = looks_like_literal(text, value->type);
    if (looks_like_path(text) || (!is_literal && is_file(text)))
        return read_path(text, value, error);
    if (is_literal || value->type->n_enumerators > 0) {
        value->data = parse_literal(text, value->type, error);
        return value->data != NULL;
    }
    if (keyword)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' needs more after it, as in %s", word,
                          keyword->example);
    return fail_to_read(text, word, error);
}

bool agoge_value_is_null(const char *text)
{
    return g_strcmp0(text, "null") == 0;
}

void agoge_value_clear(AgogeValue *value)
{
    g_clear_pointer(&value->data, agoge_array_unref);
    g_clear_pointer(&value->generator.element, agoge_array_unref);
    g_clear_pointer(&value->like, g_free);
    g_clear_pointer(&value->path, g_free);
}
