#include "model/diagnostic.h"

#include <string.h>

#include "model/text.h"

struct AgogeDiagnostics {
    GPtrArray *items;
    GHashTable *seen; /* the same items, as a set */
};

AgogeDiagnostic agoge_diagnostic_copy(const AgogeDiagnostic *diagnostic)
{
    AgogeDiagnostic copy = *diagnostic;

    copy.place.file = g_strdup(copy.place.file);
    copy.message = copy.message ? agoge_to_utf8(copy.message, -1) : NULL;
    copy.source_line = copy.source_line ? agoge_to_utf8(copy.source_line, -1) : NULL;
    copy.argument = g_strdup(copy.argument);
    copy.code = g_intern_string(copy.code);
    copy.remedy = g_intern_string(copy.remedy);
    return copy;
}

void agoge_diagnostic_clear(AgogeDiagnostic *copy)
{
    g_free((char *)copy->place.file);
    g_free((char *)copy->message);
    g_free((char *)copy->source_line);
    g_free((char *)copy->argument);
}

static void diagnostic_free(gpointer data)
{
    agoge_diagnostic_clear(data);
    g_free(data);
}

static guint diagnostic_hash(gconstpointer data)
{
    const AgogeDiagnostic *diagnostic = data;
    return g_str_hash(diagnostic->message) + diagnostic->place.line;
}

static gboolean diagnostic_equal(gconstpointer left, gconstpointer right)
{
    const AgogeDiagnostic *a = left;
    const AgogeDiagnostic *b = right;
    return a->severity == b->severity && a->place.line == b->place.line &&
           a->place.column == b->place.column && g_strcmp0(a->place.file, b->place.file) == 0 &&
           g_str_equal(a->message, b->message);
}

AgogeDiagnostics *agoge_diagnostics_new(void)
{
    AgogeDiagnostics *list = g_new(AgogeDiagnostics, 1);
    list->items = g_ptr_array_new_with_free_func(diagnostic_free);
    list->seen = g_hash_table_new(diagnostic_hash, diagnostic_equal);
    return list;
}

void agoge_diagnostics_free(AgogeDiagnostics *list)
{
    if (!list)
        return;
    g_hash_table_unref(list->seen);
    g_ptr_array_unref(list->items);
    g_free(list);
}

size_t agoge_diagnostics_get_count(const AgogeDiagnostics *list)
{
    return list ? list->items->len : 0;
}

const AgogeDiagnostic *agoge_diagnostics_get(const AgogeDiagnostics *list, size_t index)
{
    return index < agoge_diagnostics_get_count(list) ? list->items->pdata[index] : NULL;
}

const AgogeDiagnostic *agoge_diagnostics_get_first_error(const AgogeDiagnostics *list)
{
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        const AgogeDiagnostic *diagnostic = list->items->pdata[i];
        if (diagnostic->severity == AGOGE_SEVERITY_ERROR)
            return diagnostic;
    }
    return NULL;
}

void agoge_diagnostics_add_copy(AgogeDiagnostics *list, const AgogeDiagnostic *diagnostic)
{
    if (!list)
        return;
    AgogeDiagnostic *copy = g_new(AgogeDiagnostic, 1);

    g_assert(diagnostic->message);
    *copy = agoge_diagnostic_copy(diagnostic);
    if (g_hash_table_contains(list->seen, copy)) {
        diagnostic_free(copy);
        return;
    }
    g_hash_table_add(list->seen, copy);
    g_ptr_array_add(list->items, copy);
}

G_GNUC_PRINTF(3, 0)
static void add_va(AgogeDiagnostics *list, AgogeDiagnostic facts, const char *format, va_list args)
{
    g_autofree char *message = agoge_format_va(format, args);

    facts.message = message;
    agoge_diagnostics_add_copy(list, &facts);
}

void agoge_diagnostics_add(AgogeDiagnostics *list, AgogeSeverity severity, const AgogePlace *place,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_va(list, (AgogeDiagnostic){place ? *place : (AgogePlace){0}, severity}, format, args);
    va_end(args);
}

void agoge_diagnostics_add_with(AgogeDiagnostics *list, const AgogeDiagnostic *facts,
                                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_va(list, *facts, format, args);
    va_end(args);
}

void agoge_diagnostics_add_all(AgogeDiagnostics *list, const AgogeDiagnostics *others)
{
    for (size_t i = 0; i < agoge_diagnostics_get_count(others); i++)
        agoge_diagnostics_add_copy(list, others->items->pdata[i]);
}

GVariant *agoge_diagnostics_to_variant(const AgogeDiagnostics *list)
{
    GVariantBuilder builder;

    g_variant_builder_init(&builder, G_VARIANT_TYPE(AGOGE_DIAGNOSTICS_VARIANT));
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        const AgogeDiagnostic *item = list->items->pdata[i];
        g_variant_builder_add(&builder, "(^ayuuusms)", item->place.file ? item->place.file : "",
                              item->place.line, item->place.column, item->severity, item->message,
                              item->source_line);
    }
    return g_variant_builder_end(&builder);
}

void agoge_diagnostics_add_variant(AgogeDiagnostics *list, GVariant *variant)
{
    GVariantIter iter;
    AgogeDiagnostic item = {0};
    guint32 severity;

    g_variant_iter_init(&iter, variant);
    while (g_variant_iter_next(&iter, "(^&ayuuu&sm&s)", &item.place.file, &item.place.line,
                               &item.place.column, &severity, &item.message, &item.source_line)) {
        item.severity = MIN(severity, AGOGE_SEVERITY_ERROR);
        if (!*item.place.file)
            item.place.file = NULL;
        agoge_diagnostics_add_copy(list, &item);
    }
}

const char *agoge_severity_get_name(AgogeSeverity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

/* Tabs are repeated, so that the caret lines up at any tab width. */
static void append_caret(GString *text, const char *line, unsigned column)
{
    const char *end = line + MIN(column - 1, strlen(line));

    g_string_append(text, "      | ");
    for (const char *at = line; at < end; at = g_utf8_next_char(at))
        g_string_append_c(text, *at == '\t' ? '\t' : ' ');
    g_string_append(text, "^\n");
}

char *agoge_diagnostic_to_text(const AgogeDiagnostic *diagnostic)
{
    const AgogePlace *place = &diagnostic->place;
    GString *text = g_string_new(place->file ? place->file : "agoge");

    if (place->file && place->line)
        g_string_append_printf(text, ":%u", place->line);
    if (place->file && place->line && place->column)
        g_string_append_printf(text, ":%u", place->column);
    g_string_append_printf(text, ": %s: %s\n", agoge_severity_get_name(diagnostic->severity),
                           diagnostic->message);
    if (diagnostic->source_line) {
        g_string_append_printf(text, "%5u | %s\n", place->line, diagnostic->source_line);
        if (place->column)
            append_caret(text, diagnostic->source_line, place->column);
    }
    return g_string_free(text, FALSE);
}
