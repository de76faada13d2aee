#include "json.h"

#include <string.h>

#define DEEPEST 64
#define ESCAPE_SIZE 6

/* The UTF-16 unit that a \uXXXX at `text` spells, or -1. */
static int read_escape(const char *text)
{
    int unit = 0;

    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    for (size_t i = 2; i < ESCAPE_SIZE; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

/* Returns the escape's size, or 0 if it is wrong. Half a surrogate pair and NUL, which an editor's
 * buffer may hold but a C string cannot, become a replacement of the same width. */
static size_t mend_escape(char *text)
{
    int unit = read_escape(text);

    if (unit < 0)
        return text[1] && text[1] != 'u' ? 2 : 0;
    if ((unit & 0xfc00) == 0xd800 && (read_escape(text + ESCAPE_SIZE) & 0xfc00) == 0xdc00)
        return (size_t)2 * ESCAPE_SIZE;
    if (unit == 0 || (unit & 0xf800) == 0xd800) {
        for (size_t i = 2; i < ESCAPE_SIZE; i++)
            text[i] = "\\ufffd"[i];
    }
    return ESCAPE_SIZE;
}

/* json-glib aborts on half a surrogate pair, overflows its stack on deep nesting, and has quotes
 * and comments of its own, which could hide either. */
static bool make_safe(char *text)
{
    bool is_in_string = false;
    int depth = 0;

    for (size_t size = 1; *text; text += size) {
        size = is_in_string && *text == '\\' ? mend_escape(text) : 1;
        is_in_string ^= *text == '"';
        if (!is_in_string)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (size == 0 || depth < 0 || depth > DEEPEST ||
            (!is_in_string && !strchr("{}[]:,\" \t\r\n+-.0123456789Eaeflnrstu", *text)))
            return false;
    }
    return true;
}

JsonNode *lsp_json_parse(GBytes *body)
{
    size_t size;
    const char *bytes = g_bytes_get_data(body, &size);
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);

    if (!make_safe(text))
        return NULL;

    /* json-glib accepts several values in a row, and leaks all but one. A list shows how many. */
    g_autofree char *list = g_strconcat("[", text, "]", NULL);
    g_autoptr(JsonNode) root = json_from_string(list, NULL);
    JsonArray *values = root ? json_node_get_array(root) : NULL;
    return values && json_array_get_length(values) == 1 ? json_array_dup_element(values, 0) : NULL;
}

JsonNode *lsp_json_find(JsonNode *node, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);

    for (char **name = names; node && *name; name++)
        node = JSON_NODE_HOLDS_OBJECT(node)
                   ? json_object_get_member(json_node_get_object(node), *name)
                   : NULL;
    return node;
}

static JsonNode *find_typed(JsonNode *node, const char *path, GType type)
{
    node = lsp_json_find(node, path);
    return node && json_node_get_value_type(node) == type ? node : NULL;
}

const char *lsp_json_get_string(JsonNode *node, const char *path)
{
    node = find_typed(node, path, G_TYPE_STRING);
    return node ? json_node_get_string(node) : NULL;
}

JsonArray *lsp_json_get_array(JsonNode *node, const char *path)
{
    node = find_typed(node, path, JSON_TYPE_ARRAY);
    return node ? json_node_get_array(node) : NULL;
}

bool lsp_json_get_count(JsonNode *node, const char *path, unsigned *count)
{
    node = find_typed(node, path, G_TYPE_INT64);
    if (!node || json_node_get_int(node) < 0)
        return false;
    *count = (unsigned)MIN(json_node_get_int(node), G_MAXINT);
    return true;
}

bool lsp_json_is_true(JsonNode *node, const char *path)
{
    node = find_typed(node, path, G_TYPE_BOOLEAN);
    return node && json_node_get_boolean(node);
}
