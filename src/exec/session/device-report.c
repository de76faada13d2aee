/* What `agoge devices` prints. */
#include <agoge/session.h>

#include <string.h>

#include "exec/runner/device-record.h"

#define LABEL_WIDTH 28
#define VALUE_COLUMN (4 + LABEL_WIDTH)
#define PAGE_WIDTH 100

static void append_wrapped(GString *text, const char *value)
{
    g_auto(GStrv) words = g_strsplit(value, " ", -1);
    size_t column = VALUE_COLUMN;

    for (char **word = words; *word; word++) {
        if (word > words && column + 1 + strlen(*word) > PAGE_WIDTH) {
            g_string_append_printf(text, "\n%*s", VALUE_COLUMN, "");
            column = VALUE_COLUMN;
        } else if (word > words) {
            g_string_append_c(text, ' ');
            column++;
        }
        g_string_append(text, *word);
        column += strlen(*word);
    }
    g_string_append_c(text, '\n');
}

static void append_heading(GString *text, const AgogeDevice *device, bool is_default)
{
    g_string_append_printf(text, "%u:%u  %s  (%s, %s)%s\n", device->platform_index, device->index,
                           device->name, agoge_device_type_get_name(device->type),
                           device->platform_name, is_default ? "  [default]" : "");
}

static void append_properties(GString *text, const AgogeDevice *device)
{
    for (size_t i = 0; i < device->n_properties; i++) {
        const AgogeProperty *property = &device->properties[i];
        if (i == 0 || !g_str_equal(property->group, property[-1].group))
            g_string_append_printf(text, "  %s\n", property->group);
        g_string_append_printf(text, "    %-*s", LABEL_WIDTH, property->label);
        append_wrapped(text, property->text);
    }
}

char *agoge_session_describe_devices(AgogeSession *session, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(session, error);
    if (!devices)
        return NULL;

    const AgogeDevice *best = agoge_session_find_device(session, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; devices[1] && devices[i]; i++)
        append_heading(text, devices[i], devices[i] == best);
    for (; *devices; devices++) {
        g_string_append(text, text->len ? "\n" : "");
        append_heading(text, *devices, *devices == best);
        append_properties(text, *devices);
    }
    return g_string_free(text, FALSE);
}

char *agoge_session_devices_to_json(AgogeSession *session, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(session, error);
    if (!devices)
        return NULL;

    const AgogeDevice *best = agoge_session_find_device(session, NULL, NULL);
    JsonArray *list = json_array_new();
    for (; *devices; devices++) {
        JsonObject *device = agoge_device_to_json(*devices);
        json_object_set_boolean_member(device, "default", *devices == best);
        json_array_add_object_element(list, device);
    }

    JsonObject *report = json_object_new();
    json_object_set_string_member(report, "status", "ok");
    json_object_set_array_member(report, "devices", list);
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, report);
    return json_to_string(root, TRUE);
}
