#include "report/json.h"

#include <math.h>
#include <string.h>

#include "formats/json.h"
#include "model/number.h"
#include "model/text.h"

/* Names the next value, unless `key` is NULL. */
static JsonBuilder *with_key(JsonBuilder *json, const char *key)
{
    return key ? json_builder_set_member_name(json, key) : json;
}

void agoge_json_begin_object(JsonBuilder *json, const char *key)
{
    json_builder_begin_object(with_key(json, key));
}

void agoge_json_begin_array(JsonBuilder *json, const char *key)
{
    json_builder_begin_array(with_key(json, key));
}

void agoge_json_add_bytes(JsonBuilder *json, const char *key, const char *bytes, size_t length)
{
    g_autofree char *valid = agoge_to_utf8(bytes, (gssize)length);

    json_builder_add_string_value(with_key(json, key), valid);
}

void agoge_json_add_text(JsonBuilder *json, const char *key, const char *text)
{
    if (text)
        agoge_json_add_bytes(json, key, text, strlen(text));
    else
        json_builder_add_null_value(with_key(json, key));
}

/* json-glib has no node for raw text, so this is a string that is sealed. append_node() prints a
 * sealed string without quotes. */
void agoge_json_add_verbatim(JsonBuilder *json, const char *key, const char *text)
{
    JsonNode *node = json_node_init_string(json_node_alloc(), text);

    json_node_seal(node);
    json_builder_add_value(with_key(json, key), node);
}

void agoge_json_add_count(JsonBuilder *json, const char *key, uint64_t count)
{
    if (count > G_MAXINT64) {
        g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, count);
        agoge_json_add_verbatim(json, key, digits);
        return;
    }
    json_builder_add_int_value(with_key(json, key), (gint64)count);
}

void agoge_json_add_real(JsonBuilder *json, const char *key, double value)
{
    json_builder_add_double_value(with_key(json, key), value);
}

void agoge_json_add_flag(JsonBuilder *json, const char *key, bool value)
{
    json_builder_add_boolean_value(with_key(json, key), value);
}

void agoge_json_add_sizes(JsonBuilder *json, const char *key, const size_t *sizes, size_t count)
{
    agoge_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        agoge_json_add_count(json, NULL, sizes[i]);
    json_builder_end_array(json);
}

static void copy_member(JsonObject *object, const char *key, JsonNode *node, gpointer json)
{
    json_builder_add_value(with_key(json, key), json_node_copy(node));
}

void agoge_json_add_members(JsonBuilder *json, JsonObject *object)
{
    json_object_foreach_member(object, copy_member, json);
}

void agoge_json_append_number(GString *text, const AgogeType *type, const void *number)
{
    const char *enumerator = agoge_number_get_enumerator(type, number);
    const char *quote = isfinite(agoge_scalar_read(type->scalar, number)) ? "" : "\"";

    if (enumerator) {
        agoge_json_append_string(text, enumerator);
    } else {
        agoge_number_append(g_string_append(text, quote), type->scalar, number);
        g_string_append(text, quote);
    }
}

static void append_nested(GString *text, const AgogeType *type, const char *data, AgogeShape shape)
{
    static const AgogeNotation notation = {agoge_json_append_number, agoge_json_append_key, ",",
                                           "[]"};
    if (shape.rank == 0) {
        agoge_notation_append(&notation, text, type, data);
        return;
    }
    size_t count = shape.size[--shape.rank];
    size_t stride = agoge_shape_get_length(&shape) * type->size;

    g_string_append_c(text, '[');
    for (size_t i = 0; i < count; i++)
        append_nested(g_string_append(text, i ? "," : ""), type, data + i * stride, shape);
    g_string_append_c(text, ']');
}

void agoge_json_add_array(JsonBuilder *json, const char *key, const AgogeArray *array)
{
    g_autoptr(GString) text = g_string_new(NULL);

    append_nested(text, agoge_array_get_type(array), agoge_array_get_data(array),
                  *agoge_array_get_shape(array));
    agoge_json_add_verbatim(json, key, text->str);
}

/* json-glib's own generator prints 0.1 with 17 digits, and lets bytes through that JSON forbids. */
static void append_node(GString *text, JsonNode *node)
{
    if (JSON_NODE_HOLDS_OBJECT(node)) {
        JsonObject *object = json_node_get_object(node);
        g_autoptr(GList) keys = json_object_get_members(object);
        g_string_append_c(text, '{');
        for (GList *key = keys; key; key = key->next) {
            agoge_json_append_key(g_string_append(text, key->prev ? "," : ""), key->data);
            append_node(text, json_object_get_member(object, key->data));
        }
        g_string_append_c(text, '}');
    } else if (JSON_NODE_HOLDS_ARRAY(node)) {
        JsonArray *array = json_node_get_array(node);
        g_string_append_c(text, '[');
        for (guint i = 0; i < json_array_get_length(array); i++)
            append_node(g_string_append(text, i ? "," : ""), json_array_get_element(array, i));
        g_string_append_c(text, ']');
    } else if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        agoge_json_append_number(text, agoge_type_number(AGOGE_DOUBLE, 1),
                                 &(double){json_node_get_double(node)});
    } else if (json_node_get_value_type(node) != G_TYPE_STRING) {
        g_autofree char *plain = json_to_string(node, FALSE);
        g_string_append(text, plain);
    } else if (json_node_is_immutable(node)) {
        g_string_append(text, json_node_get_string(node));
    } else {
        agoge_json_append_string(text, json_node_get_string(node));
    }
}

char *agoge_json_finish(JsonBuilder *json)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json);
    GString *text = g_string_new(NULL);

    append_node(text, root);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
