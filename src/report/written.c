#include <agoge/export.h>

#include "model/text.h"
#include "report/result.h"

#define MEMBER "written"

void agoge_result_add_written(AgogeResult *result, const char *path)
{
    g_autofree char *text = agoge_to_utf8(path, -1);

    if (!json_object_has_member(result->details, MEMBER))
        json_object_set_array_member(result->details, MEMBER, json_array_new());
    json_array_add_string_element(json_object_get_array_member(result->details, MEMBER), text);
}

char *agoge_result_describe_written(const AgogeResult *result)
{
    JsonNode *node = json_object_get_member(result->details, MEMBER);
    JsonArray *paths = node ? json_node_get_array(node) : NULL;
    GString *text = g_string_new(NULL);

    for (guint i = 0; paths && i < json_array_get_length(paths); i++)
        g_string_append_printf(text, "wrote %s\n", json_array_get_string_element(paths, i));
    return g_string_free(text, FALSE);
}
