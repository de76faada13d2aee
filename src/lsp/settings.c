/* How a document is read: by its project, and then by the client's initializationOptions. */
#include "server.h"

static const char *const option_names[] = {"define", "include", "options", "device", NULL};

static bool read_option(LspServer *server, const char *name, JsonNode *value, const char *root,
                        GError **error)
{
    JsonArray *list = lsp_json_get_array(value, "");

    if (!g_strv_contains(option_names, name)) {
        g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                            "the options are define, include, options and device");
        return false;
    }
    for (guint i = 0; i < (list ? json_array_get_length(list) : 1); i++) {
        const char *text = lsp_json_get_string(list ? json_array_get_element(list, i) : value, "");
        if (!text) {
            g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                                "give a string or a list of strings");
            return false;
        }
        g_autofree char *anchored =
            g_str_equal(name, "include") ? g_canonicalize_filename(text, root) : g_strdup(text);
        if (!agoge_settings_set(server->options, name, anchored, error))
            return false;
    }
    return true;
}

void lsp_read_options(LspServer *server, JsonNode *initialize_params)
{
    JsonNode *options = lsp_json_find(initialize_params, "initializationOptions");
    const char *root_uri = lsp_json_get_string(initialize_params, "rootUri");
    g_autofree char *root = root_uri ? g_filename_from_uri(root_uri, NULL, NULL) : NULL;
    JsonObjectIter members;
    const char *name;
    JsonNode *value;

    if (!options || !JSON_NODE_HOLDS_OBJECT(options))
        return;
    json_object_iter_init(&members, json_node_get_object(options));
    while (json_object_iter_next(&members, &name, &value)) {
        g_autoptr(GError) error = NULL;
        if (read_option(server, name, value, root, &error))
            continue;
        g_prefix_error(&error, "Agoge's initialization option '%s': ", name);
        lsp_wire_warn(&server->wire, error->message);
    }
}

AgogeSettings *lsp_prepare_settings(LspServer *server, const LspDocument *document,
                                    GError **warning)
{
    g_autoptr(AgogeSettings) own = agoge_settings_copy(server->options);

    agoge_settings_set_source(own, document->path, document->text->str);
    AgogeSettings *settings = agoge_project_find_for_source(own, warning);
    if (!settings)
        settings = g_steal_pointer(&own);

    const char *choice = agoge_settings_get(settings, "device");
    if (g_strcmp0(server->device_choice, choice ?: "") != 0) {
        g_free(server->device_choice);
        server->device_choice = g_strdup(choice ?: "");
        agoge_language_set_device(server->language,
                                  agoge_session_find_device(server->session, choice, NULL));
    }
    return settings;
}
