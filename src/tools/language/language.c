#include "protocol/language.h"

#include "project/project.h"
#include "source/client.h"
#include "source/source-text.h"

struct AgogeLanguage {
    AgogeHelper *helper;
    GVariant *dialect;
    AgogeDeviceType device_type;
    size_t max_group_size;
};

AgogeLanguage *agoge_language_new(void)
{
    AgogeLanguage *language = g_new0(AgogeLanguage, 1);
    agoge_language_set_device(language, NULL);
    return language;
}

void agoge_language_free(AgogeLanguage *language)
{
    if (!language)
        return;
    g_clear_pointer(&language->helper, agoge_helper_free);
    g_variant_unref(language->dialect);
    g_free(language);
}

void agoge_language_set_device(AgogeLanguage *language, const AgogeDevice *device)
{
    g_clear_pointer(&language->dialect, g_variant_unref);
    language->dialect = g_variant_ref_sink(agoge_dialect_to_variant(device));
    language->device_type = device ? device->type : AGOGE_DEVICE_OTHER;
    language->max_group_size = device ? device->max_group_size : 0;
}

/* A project may define constants for each type of device. */
static AgogeSource *load_source(const AgogeLanguage *language, const AgogeSettings *settings,
                                GError **error)
{
    const char *variant = agoge_device_type_get_name(language->device_type);
    g_autoptr(AgogeSettings) special = agoge_project_specialize(settings, variant, error);

    if (!special || !agoge_project_define_constants(special, language->max_group_size, error))
        return NULL;
    agoge_settings_set_source(special, agoge_settings_get_source_path(settings),
                              agoge_settings_get_source_text(settings));
    return agoge_source_load(special, error);
}

static GPtrArray *ask(AgogeLanguage *language, uint32_t kind, const AgogeSettings *settings,
                      unsigned line, unsigned column, GCancellable *cancellable, GError **error)
{
    g_autoptr(AgogeSource) source = load_source(language, settings, error);
    if (!source)
        return NULL;

    GVariant *query = g_variant_new("(@" AGOGE_INPUT_VARIANT "uu)",
                                    agoge_source_to_input(source, language->dialect), line, column);
    g_autoptr(GVariant) reply =
        agoge_analyzer_call(&language->helper, kind, query, agoge_query_get_reply_type(kind),
                            &(AgogeWait){.cancellable = cancellable}, error);
    return reply ? agoge_records_from_variant(reply) : NULL;
}

GPtrArray *agoge_language_diagnose(AgogeLanguage *language, const AgogeSettings *settings,
                                   GCancellable *cancellable, GError **error)
{
    return ask(language, AGOGE_ANALYZE_PROBLEMS, settings, 1, 1, cancellable, error);
}

GPtrArray *agoge_language_complete(AgogeLanguage *language, const AgogeSettings *settings,
                                   unsigned line, unsigned column, GCancellable *cancellable,
                                   GError **error)
{
    return ask(language, AGOGE_ANALYZE_COMPLETIONS, settings, line, column, cancellable, error);
}

GPtrArray *agoge_language_hint_call(AgogeLanguage *language, const AgogeSettings *settings,
                                    unsigned line, unsigned column, GCancellable *cancellable,
                                    GError **error)
{
    return ask(language, AGOGE_ANALYZE_CALL, settings, line, column, cancellable, error);
}

GPtrArray *agoge_language_describe(AgogeLanguage *language, const AgogeSettings *settings,
                                   unsigned line, unsigned column, GCancellable *cancellable,
                                   GError **error)
{
    return ask(language, AGOGE_ANALYZE_MEANING, settings, line, column, cancellable, error);
}

GPtrArray *agoge_language_find_definition(AgogeLanguage *language, const AgogeSettings *settings,
                                          unsigned line, unsigned column, GCancellable *cancellable,
                                          GError **error)
{
    return ask(language, AGOGE_ANALYZE_DEFINITION, settings, line, column, cancellable, error);
}

GPtrArray *agoge_language_list_symbols(AgogeLanguage *language, const AgogeSettings *settings,
                                       GCancellable *cancellable, GError **error)
{
    return ask(language, AGOGE_ANALYZE_SYMBOLS, settings, 1, 1, cancellable, error);
}

char *agoge_language_read_file(const char *path, GError **error)
{
    return agoge_source_text_read(path, error);
}

const char *agoge_symbol_kind_get_name(AgogeSymbolKind kind)
{
    static const char *const names[] = {"kernel",   "function", "variable", "parameter", "field",
                                        "constant", "type",     "macro",    "keyword"};
    return names[kind];
}
