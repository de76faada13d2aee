/* The library's records in the protocol's words. All text is plain, never markup. */
#include "server.h"

/* What the library has answered to a request about a document. */
typedef struct {
    const LspServer *server;
    const LspDocument *document;
    const AgogeSettings *settings;
    const GPtrArray *records;
} LspAnswer;

/* The protocol's CompletionItemKind and SymbolKind. */
static const struct {
    int completion;
    int symbol;
} kinds[] = {
    [AGOGE_SYMBOL_KERNEL] = {3, 12},   [AGOGE_SYMBOL_FUNCTION] = {3, 12},
    [AGOGE_SYMBOL_VARIABLE] = {6, 13}, [AGOGE_SYMBOL_PARAMETER] = {6, 13},
    [AGOGE_SYMBOL_FIELD] = {5, 8},     [AGOGE_SYMBOL_CONSTANT] = {20, 22},
    [AGOGE_SYMBOL_TYPE] = {22, 23},    [AGOGE_SYMBOL_MACRO] = {21, 14},
    [AGOGE_SYMBOL_KEYWORD] = {14, 20},
};

static GVariant *word_completion(const LspAnswer *answer)
{
    GVariantBuilder items = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

    for (guint i = 0; i < answer->records->len; i++) {
        const AgogeSymbol *symbol = answer->records->pdata[i];
        g_autofree char *rank = g_strdup_printf("%06u", i);
        g_variant_builder_add_parsed(&items,
                                     "{'label': <%s>, 'kind': <%i>, 'detail': <%s>,"
                                     " 'documentation': <%s>, 'sortText': <%s>}",
                                     symbol->name, kinds[symbol->kind].completion, symbol->detail,
                                     symbol->documentation, rank);
    }
    /* The list holds only what starts with the typed letters, so a deletion must ask again. */
    return g_variant_new_parsed("{'isIncomplete': <true>, 'items': %v}",
                                g_variant_builder_end(&items));
}

static void add_paragraph(GString *text, const char *paragraph)
{
    if (paragraph && *paragraph)
        g_string_append_printf(text, "%s%s", text->len ? "\n\n" : "", paragraph);
}

static GVariant *word_hover(const LspAnswer *answer)
{
    const AgogeSymbol *symbol = answer->records->pdata[0];
    g_autoptr(GString) text = g_string_new(symbol->detail);
    g_autofree char *planned =
        agoge_language_explain_argument(answer->server->session, answer->settings, symbol);
    add_paragraph(text, planned);
    add_paragraph(text, symbol->documentation);
    return g_variant_new_parsed("{'contents': {'kind': <'plaintext'>, 'value': %v}}",
                                lsp_string(text->str));
}

/* A hint gives the place of the active parameter alone, so the list has only that one. */
static GVariant *list_parameters(const LspServer *server, const AgogeCallHint *hint)
{
    if (hint->active_start == hint->active_end)
        return g_variant_new("aa{sv}", NULL);
    if (server->has_label_offsets)
        return g_variant_new_parsed("[{'label': [%u, %u]}]",
                                    lsp_count_units(hint->label, hint->active_start),
                                    lsp_count_units(hint->label, hint->active_end));

    g_autofree char *label =
        g_strndup(hint->label + hint->active_start, hint->active_end - hint->active_start);
    return g_variant_new_parsed("[{'label': %s}]", label);
}

static GVariant *word_signature(const LspAnswer *answer)
{
    GVariantBuilder forms = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

    for (guint i = 0; i < answer->records->len; i++) {
        const AgogeCallHint *hint = answer->records->pdata[i];
        g_variant_builder_add_parsed(
            &forms, "{'label': <%s>, 'documentation': <%s>, 'parameters': %v}", hint->label,
            hint->documentation, list_parameters(answer->server, hint));
    }
    return g_variant_new_parsed(
        "{'signatures': %v, 'activeSignature': <0>, 'activeParameter': <0>}",
        g_variant_builder_end(&forms));
}

static GVariant *word_definition(const LspAnswer *answer)
{
    const AgogeSymbol *symbol = answer->records->pdata[0];
    return symbol->range.start.file ? lsp_locate(answer->document, &symbol->range) : NULL;
}

static void add_symbol(GVariantBuilder *list, const LspAnswer *answer, const AgogeSymbol *symbol)
{
    const char *text = answer->document->text->str;

    if (answer->server->has_nested_symbols)
        g_variant_builder_add_parsed(
            list, "{'name': <%s>, 'kind': <%i>, 'detail': <%s>, 'range': %v, 'selectionRange': %v}",
            symbol->name, kinds[symbol->kind].symbol, symbol->detail,
            lsp_range_to_variant(text, &symbol->extent),
            lsp_range_to_variant(text, &symbol->range));
    else
        g_variant_builder_add_parsed(list, "{'name': <%s>, 'kind': <%i>, 'location': %v}",
                                     symbol->name, kinds[symbol->kind].symbol,
                                     lsp_locate(answer->document, &symbol->extent));
}

static GVariant *word_symbols(const LspAnswer *answer)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

    for (guint i = 0; i < answer->records->len; i++)
        add_symbol(&list, answer, answer->records->pdata[i]);
    return g_variant_builder_end(&list);
}

typedef struct {
    const char *name;
    AgogeQuestion question;
    /* Floating, or NULL for no result. All but word_symbols() need a record. */
    GVariant *(*word)(const LspAnswer *answer);
} LspMethod;

static const LspMethod methods[] = {
    {"textDocument/completion", AGOGE_QUESTION_COMPLETIONS, word_completion},
    {"textDocument/hover", AGOGE_QUESTION_MEANING, word_hover},
    {"textDocument/signatureHelp", AGOGE_QUESTION_CALL, word_signature},
    {"textDocument/definition", AGOGE_QUESTION_DEFINITION, word_definition},
    {"textDocument/documentSymbol", AGOGE_QUESTION_SYMBOLS, word_symbols},
};

static void ask(LspServer *server, const LspMethod *method, JsonNode *id, JsonNode *params)
{
    const LspDocument *document = lsp_find_document(server, params);
    bool is_outline = method->question == AGOGE_QUESTION_SYMBOLS;
    AgogePlace place = {0};

    if (!document || (!is_outline && !lsp_read_position(lsp_json_find(params, "position"),
                                                        document->text->str, &place))) {
        lsp_wire_refuse(&server->wire, id, LSP_INVALID_PARAMS,
                        document ? "a position needs a line and a character"
                                 : "the document is not open");
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings = lsp_prepare_settings(server, document, NULL);
    g_autoptr(GPtrArray) records =
        agoge_language_ask(server->language, method->question, settings, place.line, place.column,
                           server->cancellable, &error);
    GVariant *result = records && (records->len > 0 || is_outline)
                           ? method->word(&(LspAnswer){server, document, settings, records})
                           : NULL;

    /* An error in the source shows among the diagnostics, and not again at each keystroke. */
    if (error && error->code != AGOGE_ERROR_INPUT && error->code != AGOGE_ERROR_BUILD)
        lsp_wire_refuse(&server->wire, id, LSP_REQUEST_FAILED, error->message);
    else
        lsp_wire_reply(&server->wire, id, result);
}

void lsp_answer(LspServer *server, const char *method, JsonNode *id, JsonNode *params)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (g_str_equal(methods[i].name, method)) {
            ask(server, &methods[i], id, params);
            return;
        }
    }
    lsp_wire_refuse(&server->wire, id, LSP_METHOD_NOT_FOUND, "there is no such request");
}
