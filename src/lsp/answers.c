/* The library's records in the protocol's words. All text is plain, never markup. */
#include "server.h"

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

GVariant *lsp_word_completion(const LspAnswer *answer)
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

GVariant *lsp_word_hover(const LspAnswer *answer)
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

/* A hint knows the extent of one parameter only, so that is the whole list. */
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

GVariant *lsp_word_signature(const LspAnswer *answer)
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

GVariant *lsp_word_definition(const LspAnswer *answer)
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

GVariant *lsp_word_symbols(const LspAnswer *answer)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

    for (guint i = 0; i < answer->records->len; i++)
        add_symbol(&list, answer, answer->records->pdata[i]);
    return g_variant_builder_end(&list);
}
