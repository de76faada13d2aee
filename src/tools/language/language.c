#include <agoge/unstable/language.h>

#include "project/project.h"
#include "protocol/analysis.h"
#include "source/analyzer.h"
#include "source/source-file.h"

struct AgogeLanguage {
    AgogeAnalyzer *analyzer;
    GVariant *dialect;
    AgogeDeviceType device_type;
    size_t max_group_size;
};

AgogeLanguage *agoge_language_new(void)
{
    AgogeLanguage *language = g_new0(AgogeLanguage, 1);
    language->analyzer = agoge_analyzer_new();
    agoge_language_set_device(language, NULL);
    return language;
}

void agoge_language_free(AgogeLanguage *language)
{
    if (!language)
        return;
    agoge_analyzer_free(language->analyzer);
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

GPtrArray *agoge_language_ask(AgogeLanguage *language, AgogeQuestion question,
                              const AgogeSettings *settings, unsigned line, unsigned column,
                              GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(question <= AGOGE_QUESTION_SYMBOLS, NULL);
    g_autoptr(AgogeSource) source = load_source(language, settings, error);
    if (!source)
        return NULL;
    return agoge_analyzer_ask(language->analyzer, question, source, language->dialect, line, column,
                              &(AgogeWait){.cancellable = cancellable}, error);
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
