/* Tells the kinds of value apart by their spelling. */
#include <math.h>
#include <string.h>

#include "formats/format.h"
#include "model/error.h"
#include "model/number.h"
#include "model/text.h"
#include "value/literal.h"
#include "value/value.h"

/* `rest` is what follows the keyword and its colon. */
typedef bool (*ReadFunction)(const char *rest, AgogeValue *value, GError **error);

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
    AgogeArray *element = agoge_literal_parse(text, value->type, error);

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

static bool read_text(const char *rest, AgogeValue *value, GError **error)
{
    value->data = agoge_literal_from_characters(rest, value->type, error);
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
    ReadFunction read;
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
    return g_regex_match_simple("^\\.{0,2}/|[^.]\\.[A-Za-z][A-Za-z0-9]{1,4}$", text, G_REGEX_RAW,
                                0) &&
           !agoge_is_number(text);
}

/* Text such as "example.com" ends like a file's name too. */
static bool has_known_extension(const char *text)
{
    g_autofree char *extension = agoge_path_get_extension(text);
    return g_strv_contains(agoge_get_readable_extensions(), extension);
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

    if (is_symbol)
        return has_known_extension(text) || (looks_like_path(text) && is_file(text))
                   ? read_path(text, value, error)
                   : read_text(text, value, error);

    bool is_literal = agoge_is_literal(text, value->type);
    if (looks_like_path(text) || (!is_literal && is_file(text)))
        return read_path(text, value, error);
    if (is_literal || value->type->n_enumerators > 0) {
        value->data = agoge_literal_parse(text, value->type, error);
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
