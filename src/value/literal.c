#include "value/literal.h"

#include <agoge/value.h>
#include <string.h>

#include "formats/json.h"
#include "model/array.h"
#include "model/error.h"
#include "model/members.h"
#include "model/number.h"
#include "model/text.h"

static bool is_json(const char *text)
{
    return *text == '{' || *text == '[';
}

/* Items are separated by commas or, where there are none, by spaces. */
static char **split_items(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return strchr(text, ',') || !*trimmed
               ? agoge_split_list(trimmed)
               : g_regex_split_simple("[ \\t-\\r]+", trimmed, G_REGEX_RAW, 0);
}

bool agoge_is_literal(const char *text, const AgogeType *type)
{
    text += strspn(text, " \t\r\n");
    g_autofree char *first = g_strndup(text, strcspn(text, ", \t\r\n"));
    return is_json(text) || agoge_is_number_word(first, type);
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

static AgogeArray *parse_list(const char *text, const AgogeType *type, GError **error)
{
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

AgogeArray *agoge_literal_parse(const char *text, const AgogeType *type, GError **error)
{
    return is_json(text + strspn(text, " \t\r\n")) ? agoge_json_parse_array(text, type, error)
                                                   : parse_list(text, type, error);
}

AgogeArray *agoge_literal_from_characters(const char *text, const AgogeType *type, GError **error)
{
    bool is_char = type->kind == AGOGE_TYPE_NUMBER && type->scalar == AGOGE_CHAR;
    AgogeShape shape = {.rank = 1, .size = {strlen(text)}};
    g_autoptr(AgogeArray) characters =
        agoge_array_new_private(agoge_type_number(is_char ? AGOGE_CHAR : AGOGE_UCHAR, 1), &shape);

    memcpy(agoge_array_get_data(characters), text, shape.size[0]);
    agoge_array_set_flags(characters, AGOGE_ARRAY_TEXT);
    return agoge_array_convert(characters, type, error);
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
