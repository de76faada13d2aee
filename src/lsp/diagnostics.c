#include "server.h"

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

    if (place && lsp_is_in_document(document, place))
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
        if (lsp_is_in_document(document, &problem->range.start))
            add_problem(list, document, problem, g_variant_builder_end(&related));
    }
}

void lsp_send_diagnostics(LspServer *server, const LspDocument *document, GVariant *list)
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
    lsp_send_diagnostics(server, document, g_variant_builder_end(&list));
    document->is_stale = false;
}
