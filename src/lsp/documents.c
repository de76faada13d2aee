/* The texts that the client has open. */

#include "server.h"

void lsp_document_free(LspDocument *document)
{
    g_free(document->uri);
    g_free(document->path);
    g_string_free(document->text, TRUE);
    g_free(document);
}

/* Clients differ in which characters they escape, and some differ from themselves. */
static bool is_same_uri(const char *a, const char *b)
{
    g_autofree char *plain_a = g_uri_unescape_string(a, NULL);
    g_autofree char *plain_b = g_uri_unescape_string(b, NULL);

    return g_str_equal(plain_a ? plain_a : a, plain_b ? plain_b : b);
}

LspDocument *lsp_find_document(const LspServer *server, JsonNode *params)
{
    const char *uri = lsp_json_get_string(params, "textDocument.uri");

    for (guint i = 0; uri && i < server->documents->len; i++) {
        LspDocument *document = server->documents->pdata[i];
        if (is_same_uri(document->uri, uri))
            return document;
    }
    return NULL;
}

static void open_document(LspServer *server, LspDocument *earlier, JsonNode *params)
{
    const char *uri = lsp_json_get_string(params, "textDocument.uri");
    const char *text = lsp_json_get_string(params, "textDocument.text");

    if (!uri || !text)
        return;
    g_ptr_array_remove(server->documents, earlier);

    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    LspDocument *document = g_new0(LspDocument, 1);
    document->uri = g_strdup(uri);
    document->path = g_canonicalize_filename(path ? path : "untitled.cl", NULL);
    document->text = g_string_new(text);
    document->is_stale = true;
    lsp_json_get_count(params, "textDocument.version", &document->version);
    g_ptr_array_add(server->documents, document);
}

static bool apply_change(GString *text, JsonNode *change)
{
    const char *inserted = lsp_json_get_string(change, "text");
    JsonNode *range = lsp_json_find(change, "range");
    const char *from = text->str, *to = text->str + text->len;

    if (range && !JSON_NODE_HOLDS_NULL(range)) {
        from = lsp_read_position(lsp_json_find(range, "start"), text->str, NULL);
        to = lsp_read_position(lsp_json_find(range, "end"), text->str, NULL);
    }
    if (!inserted || !from || !to || to < from)
        return false;
    gssize start = from - text->str;
    g_string_insert(g_string_erase(text, start, to - from), start, inserted);
    return true;
}

static void change_document(LspServer *server, LspDocument *document, JsonNode *params)
{
    JsonArray *changes = lsp_json_get_array(params, "contentChanges");

    if (!changes)
        return;
    for (guint i = 0; i < json_array_get_length(changes); i++) {
        if (!apply_change(document->text, json_array_get_element(changes, i)))
            lsp_wire_warn(&server->wire, "Agoge could not follow an edit; open the file again");
    }
    lsp_json_get_count(params, "textDocument.version", &document->version);
    document->is_stale = true;
}

void lsp_follow_documents(LspServer *server, const char *method, JsonNode *params)
{
    LspDocument *document = lsp_find_document(server, params);

    if (server->state != LSP_SERVING)
        return;
    if (g_str_equal(method, "textDocument/didOpen")) {
        open_document(server, document, params);
    } else if (document && g_str_equal(method, "textDocument/didChange")) {
        change_document(server, document, params);
    } else if (document && g_str_equal(method, "textDocument/didClose")) {
        lsp_send_diagnostics(server, document, g_variant_new("aa{sv}", NULL));
        g_ptr_array_remove(server->documents, document);
    } else if (g_str_equal(method, "textDocument/didSave") ||
               g_str_equal(method, "workspace/didChangeWatchedFiles")) {
        /* The file may be a header or the project of any of them. */
        for (guint i = 0; i < server->documents->len; i++)
            ((LspDocument *)server->documents->pdata[i])->is_stale = true;
    }
}

bool lsp_is_in_document(const LspDocument *document, const AgogePlace *place)
{
    g_autofree char *path = place->file ? g_canonicalize_filename(place->file, NULL) : NULL;
    return !path || g_str_equal(path, document->path);
}

GVariant *lsp_locate(const LspDocument *document, const AgogeRange *range)
{
    const char *format = "{'uri': <%s>, 'range': %v}";

    if (lsp_is_in_document(document, &range->start))
        return g_variant_new_parsed(format, document->uri,
                                    lsp_range_to_variant(document->text->str, range));

    g_autofree char *path = g_canonicalize_filename(range->start.file, NULL);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autofree char *text = agoge_language_read_file(path, NULL);
    return g_variant_new_parsed(format, uri, lsp_range_to_variant(text ? text : "", range));
}
