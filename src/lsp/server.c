/* The server's life, and which message goes where. */
#include "server.h"

#include <signal.h>

#include "lsp.h"

/* Diagnostics wait for this pause in the typing, so that they do not hold up completion. */
#define PAUSE_MS 100

static const char capabilities[] =
    "{'positionEncoding': <'utf-16'>,"
    " 'textDocumentSync': <{'openClose': <true>, 'change': <2>, 'save': <true>}>,"
    " 'completionProvider': <{'triggerCharacters': ['.']}>,"
    " 'signatureHelpProvider': <{'triggerCharacters': ['(', ',']}>,"
    " 'hoverProvider': <true>, 'definitionProvider': <true>, 'documentSymbolProvider': <true>}";

static void initialize(LspServer *server, JsonNode *id, JsonNode *params)
{
    JsonNode *abilities = lsp_json_find(params, "capabilities.textDocument");

    server->has_label_offsets = lsp_json_is_true(
        abilities, "signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport");
    server->has_nested_symbols =
        lsp_json_is_true(abilities, "documentSymbol.hierarchicalDocumentSymbolSupport");
    server->state = LSP_SERVING;
    lsp_read_options(server, params);
    lsp_wire_reply(&server->wire, id,
                   g_variant_new_parsed(
                       "{'capabilities': %v, 'serverInfo': <{'name': 'agoge', 'version': %s}>}",
                       g_variant_new_parsed(capabilities), agoge_get_version()));
}

static void handle_request(LspServer *server, const char *name, JsonNode *id, JsonNode *params)
{
    bool is_initialize = g_str_equal(name, "initialize");

    if (server->state == LSP_STARTING && is_initialize) {
        initialize(server, id, params);
    } else if (server->state == LSP_STARTING) {
        lsp_wire_refuse(&server->wire, id, LSP_NOT_INITIALIZED, "'initialize' comes first");
    } else if (server->state == LSP_SHUT_DOWN || is_initialize) {
        lsp_wire_refuse(&server->wire, id, LSP_INVALID_REQUEST,
                        is_initialize ? "'initialize' comes only once"
                                      : "the server has shut down");
    } else if (g_str_equal(name, "shutdown")) {
        server->state = LSP_SHUT_DOWN;
        g_ptr_array_set_size(server->documents, 0);
        lsp_wire_reply(&server->wire, id, NULL);
    } else {
        lsp_answer(server, name, id, params);
    }
}

static void handle_message(LspServer *server, GBytes *body)
{
    g_autoptr(JsonNode) message = lsp_json_parse(body);
    const char *name = lsp_json_get_string(message, "method");
    JsonNode *id = lsp_json_find(message, "id");
    JsonNode *params = lsp_json_find(message, "params");
    bool is_id_valid =
        id && (lsp_json_get_string(id, "") || json_node_get_value_type(id) == G_TYPE_INT64);
    bool is_response = lsp_json_find(message, "result") || lsp_json_find(message, "error");

    if (!message)
        lsp_wire_refuse(&server->wire, NULL, LSP_PARSE_ERROR, "the message is not JSON");
    else if (name && is_id_valid)
        handle_request(server, name, id, params);
    else if (name && !id && g_str_equal(name, "exit"))
        server->wire.is_closed = true;
    else if (name && !id)
        lsp_follow_documents(server, name, params);
    else if (!is_response)
        lsp_wire_refuse(&server->wire, is_id_valid ? id : NULL, LSP_INVALID_REQUEST,
                        "a request needs a method, and an integer or a string as its id");
}

static LspDocument *find_stale_document(const LspServer *server)
{
    for (guint i = 0; i < server->documents->len; i++) {
        LspDocument *document = server->documents->pdata[i];
        if (document->is_stale)
            return document;
    }
    return NULL;
}

static void take_turn(LspServer *server)
{
    g_autoptr(GBytes) body = NULL;
    LspFrame frame = lsp_framer_next(&server->wire.framer, &body);
    LspDocument *stale = find_stale_document(server);

    if (frame == LSP_FRAME_MESSAGE)
        handle_message(server, body);
    else if (frame == LSP_FRAME_MALFORMED)
        lsp_wire_refuse(&server->wire, NULL, LSP_PARSE_ERROR,
                        "a header needs a Content-Length of at most 64 MiB");
    else if (!lsp_wire_receive(&server->wire, stale ? PAUSE_MS : -1, server->cancellable) &&
             stale && !server->wire.is_closed)
        lsp_publish_diagnostics(server, stale);
}

int lsp_serve(AgogeSession *session, GCancellable *cancellable)
{
    LspServer server = {
        .wire = lsp_wire_open(),
        .session = session,
        .cancellable = cancellable,
        .language = agoge_language_new(),
        .options = agoge_settings_new(),
        .documents = g_ptr_array_new_with_free_func((GDestroyNotify)lsp_document_free),
    };

    signal(SIGPIPE, SIG_IGN);
    while (!server.wire.is_closed)
        take_turn(&server);

    g_ptr_array_unref(server.documents);
    g_free(server.device_choice);
    agoge_settings_free(server.options);
    agoge_language_free(server.language);
    lsp_wire_close(&server.wire);
    return server.state == LSP_SHUT_DOWN ? 0 : 1;
}
