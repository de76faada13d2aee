/* The texts that the client has open, and their diagnostics. */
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

static bool is_in_document(const LspDocument *document, const AgogePlace *place)
{
    g_autofree char *path = place->file ? g_canonicalize_filename(place->file, NULL) : NULL;
    return !path || g_str_equal(path, document->path);
}

GVariant *lsp_locate(const LspDocument *document, const AgogeRange *range)
{
    const char *format = "{'uri': <%s>, 'range': %v}";

    if (is_in_document(document, &range->start))
        return g_variant_new_parsed(format, document->uri,
                                    lsp_range_to_variant(document->text->str, range));

    g_autofree char *path = g_canonicalize_filename(range->start.file, NULL);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autofree char *text = agoge_language_read_file(path, NULL);
    return g_variant_new_parsed(format, uri, lsp_range_to_variant(text ? text : "", range));
}

static const int severities[] = {
    [AGOGE_SEVERITY_ERROR] = 1, [AGOGE_SEVERITY_WARNING] = 2, [AGOGE_SEVERITY_NOTE] = 3};

static void add_problem(GVariantBuilder *list, const LspDocument *document,
                        const AgogeProblem *problem, GVariant *related)
{
    g_variant_builder_add_parsed(
        list,
        "{'range': %v, 'severity': <%i>, 'source': <'agoge'>, 'message': %v,"
        " 'relatedInformation': %v}",
        lsp_range_to_variant(document->text->str, &problem->range), severities[problem->severity],
        lsp_string(problem->message), related);
}

/* A failure that lies in another file, or in none, shows on the first line. */
static void add_failure(GVariantBuilder *list, const LspDocument *document, const GError *error,
                        AgogeSeverity severity)
{
    const AgogePlace *place = agoge_error_get_place(error);
    AgogeProblem problem = {{{NULL, 1, 1}, 1, G_MAXINT}, severity, error->message};
    g_autofree char *with_place = g_strchomp(agoge_error_to_text(error));

    if (place && is_in_document(document, place))
        problem.range = (AgogeRange){*place, place->line, G_MAXINT};
    else if (place)
        problem.message = with_place;
    add_problem(list, document, &problem, g_variant_new("aa{sv}", NULL));
}

/* Those in headers are left out: the library repeats their errors at the #include. */
static void add_problems(GVariantBuilder *list, const LspDocument *document,
                         const GPtrArray *problems)
{
    for (guint i = 0; i < problems->len;) {
        const AgogeProblem *problem = problems->pdata[i++];
        g_auto(GVariantBuilder) related = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

        for (; i < problems->len; i++) {
            const AgogeProblem *note = problems->pdata[i];
            if (note->severity != AGOGE_SEVERITY_NOTE)
                break;
            g_variant_builder_add_parsed(&related, "{'location': %v, 'message': %v}",
                                         lsp_locate(document, &note->range),
                                         lsp_string(note->message));
        }
        if (is_in_document(document, &problem->range.start))
            add_problem(list, document, problem, g_variant_builder_end(&related));
    }
}

static void send_diagnostics(LspServer *server, const LspDocument *document, GVariant *list)
{
    lsp_wire_notify(&server->wire, "textDocument/publishDiagnostics",
                    g_variant_new_parsed("{'uri': <%s>, 'version': <%u>, 'diagnostics': %v}",
                                         document->uri, document->version, list));
}

void lsp_publish_diagnostics(LspServer *server, LspDocument *document)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    g_autoptr(GError) warning = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings = lsp_prepare_settings(server, document, &warning);
    g_autoptr(GPtrArray) problems = agoge_language_ask(server->language, AGOGE_QUESTION_PROBLEMS,
                                                       settings, 1, 1, server->cancellable, &error);

    if (warning)
        add_failure(&list, document, warning, AGOGE_SEVERITY_WARNING);
    if (problems)
        add_problems(&list, document, problems);
    else
        add_failure(&list, document, error, AGOGE_SEVERITY_ERROR);
    send_diagnostics(server, document, g_variant_builder_end(&list));
    document->is_stale = false;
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
        send_diagnostics(server, document, g_variant_new("aa{sv}", NULL));
        g_ptr_array_remove(server->documents, document);
    } else if (g_str_equal(method, "textDocument/didSave") ||
               g_str_equal(method, "workspace/didChangeWatchedFiles")) {
        /* The file may be a header or the project of any of them. */
        for (guint i = 0; i < server->documents->len; i++)
            ((LspDocument *)server->documents->pdata[i])->is_stale = true;
    }
}
