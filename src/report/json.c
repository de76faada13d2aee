#include "report/json.h"

#include <math.h>
#include <string.h>

#include "model/number.h"
#include "model/text.h"

/* json-glib has no unsigned 64-bit numbers and prints 0.1 with 17 digits. So numbers pass through
 * it as strings between two of this byte, which no UTF-8 text has, and lose their quotes after. */
#define NUMBER_MARK '\xff'

static void add_key(JsonBuilder *json, const char *key)
{
    if (!key)
        return;
    g_autofree char *valid = agoge_to_utf8(key, -1);
    json_builder_set_member_name(json, valid);
}

void agoge_json_begin_object(JsonBuilder *json, const char *key)
{
    add_key(json, key);
    json_builder_begin_object(json);
}

void agoge_json_begin_array(JsonBuilder *json, const char *key)
{
    add_key(json, key);
    json_builder_begin_array(json);
}

void agoge_json_add_bytes(JsonBuilder *json, const char *key, const char *bytes, size_t length)
{
    g_autofree char *valid = agoge_to_utf8(bytes, (gssize)length);

    add_key(json, key);
    json_builder_add_string_value(json, valid);
}

void agoge_json_add_text(JsonBuilder *json, const char *key, const char *text)
{
    if (text) {
        agoge_json_add_bytes(json, key, text, strlen(text));
        return;
    }
    add_key(json, key);
    json_builder_add_null_value(json);
}

static char *mark_number(AgogeScalar scalar, const void *data)
{
    GString *text = g_string_new(NULL);

    agoge_number_append(text, scalar, data);
    if (isfinite(agoge_scalar_read(scalar, data)))
        g_string_append_c(g_string_prepend_c(text, NUMBER_MARK), NUMBER_MARK);
    return g_string_free(text, FALSE);
}

static void add_number(JsonBuilder *json, const char *key, AgogeScalar scalar, const void *data)
{
    g_autofree char *text = mark_number(scalar, data);

    add_key(json, key);
    json_builder_add_string_value(json, text);
}

void agoge_json_add_count(JsonBuilder *json, const char *key, uint64_t count)
{
    if (count > G_MAXINT64) {
        add_number(json, key, AGOGE_ULONG, &count);
        return;
    }
    add_key(json, key);
    json_builder_add_int_value(json, (gint64)count);
}

void agoge_json_add_real(JsonBuilder *json, const char *key, double value)
{
    add_key(json, key);
    json_builder_add_double_value(json, value);
}

void agoge_json_add_flag(JsonBuilder *json, const char *key, bool value)
{
    add_key(json, key);
    json_builder_add_boolean_value(json, value);
}

void agoge_json_add_sizes(JsonBuilder *json, const char *key, const size_t *sizes, size_t count)
{
    agoge_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        agoge_json_add_count(json, NULL, sizes[i]);
    json_builder_end_array(json);
}

static void add_node(JsonBuilder *json, const char *key, JsonNode *node);

static void copy_member(JsonObject *object, const char *key, JsonNode *node, gpointer json)
{
    add_node(json, key, node);
}

void agoge_json_add_members(JsonBuilder *json, JsonObject *object)
{
    json_object_foreach_member(object, copy_member, json);
}

static void copy_item(JsonArray *array, guint index, JsonNode *node, gpointer json)
{
    add_node(json, NULL, node);
}

static void add_node(JsonBuilder *json, const char *key, JsonNode *node)
{
    if (JSON_NODE_HOLDS_OBJECT(node)) {
        agoge_json_begin_object(json, key);
        agoge_json_add_members(json, json_node_get_object(node));
        json_builder_end_object(json);
    } else if (JSON_NODE_HOLDS_ARRAY(node)) {
        agoge_json_begin_array(json, key);
        json_array_foreach_element(json_node_get_array(node), copy_item, json);
        json_builder_end_array(json);
    } else if (json_node_get_value_type(node) == G_TYPE_STRING) {
        agoge_json_add_text(json, key, json_node_get_string(node));
    } else {
        add_key(json, key);
        json_builder_add_value(json, json_node_copy(node));
    }
}

static void add_element(JsonBuilder *json, const char *key, const AgogeType *type,
                        const char *data);

static void add_nested(JsonBuilder *json, const char *key, const AgogeType *type, const char *data,
                       AgogeShape shape)
{
    if (shape.rank == 0) {
        add_element(json, key, type, data);
        return;
    }
    size_t count = shape.size[--shape.rank];
    size_t stride = agoge_shape_get_length(&shape) * type->size;

    agoge_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        add_nested(json, NULL, type, data + i * stride, shape);
    json_builder_end_array(json);
}

static void add_element(JsonBuilder *json, const char *key, const AgogeType *type, const char *data)
{
    const char *enumerator = agoge_number_get_enumerator(type, data);

    if (enumerator) {
        agoge_json_add_text(json, key, enumerator);
    } else if (type->kind == AGOGE_TYPE_STRUCT) {
        agoge_json_begin_object(json, key);
        for (const AgogeField *field = type->fields; field < type->fields + type->n_fields; field++)
            add_element(json, field->name, field->type, data + field->offset);
        json_builder_end_object(json);
    } else if (type->kind == AGOGE_TYPE_ARRAY) {
        add_nested(json, key, type->element, data, (AgogeShape){1, {type->length}});
    } else if (type->width > 1) {
        add_nested(json, key, agoge_type_number(type->scalar, 1), data,
                   (AgogeShape){1, {type->width}});
    } else {
        add_number(json, key, type->scalar, data);
    }
}

void agoge_json_add_array(JsonBuilder *json, const char *key, const AgogeArray *array)
{
    add_nested(json, key, agoge_array_get_type(array), agoge_array_get_data(array),
               *agoge_array_get_shape(array));
}

static void mark_reals(gpointer data, gpointer unused)
{
    JsonNode *node = data;
    g_autoptr(GList) children = NULL;

    if (JSON_NODE_HOLDS_OBJECT(node)) {
        children = json_object_get_values(json_node_get_object(node));
    } else if (JSON_NODE_HOLDS_ARRAY(node)) {
        children = json_array_get_elements(json_node_get_array(node));
    } else if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        g_autofree char *text = mark_number(AGOGE_DOUBLE, &(double){json_node_get_double(node)});
        json_node_set_string(node, text);
    }
    g_list_foreach(children, mark_reals, NULL);
}

char *agoge_json_finish(JsonBuilder *json)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json);
    mark_reals(root, NULL);

    g_autofree char *marked = json_to_string(root, FALSE);
    GString *text = g_string_new(NULL);

    for (const char *at = marked; *at; at++) {
        if ((at[0] == '"' && at[1] == NUMBER_MARK) || at[0] == NUMBER_MARK)
            at++;
        else if (g_ascii_iscntrl(*at)) /* json-glib 1.6 leaves 0x1f unescaped */
            g_string_append_printf(text, "\\u%04x", *at);
        else
            g_string_append_c(text, *at);
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
