#include "source/analyzer.h"

#include <agoge/unstable/support.h>
#include <sys/stat.h>

#include "cache/cache.h"
#include "model/diagnostic.h"
#include "model/signature.h"
#include "source/client.h"

#define CACHE_KIND "signatures"
#define MOST_REMEMBERED 64

struct AgogeAnalyzer {
    AgogeHelper *helper;
    GHashTable *signatures; /* by key */
};

AgogeAnalyzer *agoge_analyzer_new(void)
{
    AgogeAnalyzer *analyzer = g_new0(AgogeAnalyzer, 1);
    analyzer->signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                 (GDestroyNotify)agoge_signature_unref);
    return analyzer;
}

void agoge_analyzer_free(AgogeAnalyzer *analyzer)
{
    if (!analyzer)
        return;
    g_clear_pointer(&analyzer->helper, agoge_helper_free);
    g_hash_table_unref(analyzer->signatures);
    g_free(analyzer);
}

/* The analyzer is a program of its own, which can change while the library stays the same. */
static char *make_key(const AgogeSource *source, GVariant *dialect)
{
    g_autofree char *program = agoge_find_program(AGOGE_ANALYZER_PROGRAM);
    struct stat file;
    bool exists = program && stat(program, &file) == 0;
    g_autofree char *stamp = g_strdup_printf("%jd", exists ? (intmax_t)file.st_mtime : 0);
    g_autofree char *device = g_variant_print(dialect, FALSE);

    return agoge_cache_key(agoge_source_get_key(source), device, stamp, NULL);
}

static AgogeSignature *load(const char *key)
{
    g_autoptr(GVariant) stored = agoge_cache_load(CACHE_KIND, key);
    return stored ? agoge_signature_from_variant(stored, NULL) : NULL;
}

/* An error may be about a file that the key does not cover, such as a header that is missing. */
static bool is_worth_keeping(const AgogeSignature *signature)
{
    return !agoge_diagnostics_get_first_error(agoge_signature_get_diagnostics(signature));
}

static AgogeSignature *analyze(AgogeAnalyzer *analyzer, const AgogeSource *source,
                               GVariant *dialect, const char *key, const AgogeWait *wait,
                               GError **error)
{
    GVariant *input = agoge_source_to_input(source, dialect);
    g_autoptr(GVariant) reply =
        agoge_analyzer_call(&analyzer->helper, AGOGE_ANALYZE_SIGNATURE, input, "v", wait, error);
    if (!reply)
        return NULL;

    g_autoptr(GVariant) variant = g_variant_get_variant(reply);
    AgogeSignature *signature = agoge_signature_from_variant(variant, error);
    if (signature && is_worth_keeping(signature))
        agoge_cache_store(CACHE_KIND, key, variant);
    return signature;
}

AgogeSignature *agoge_analyzer_read(AgogeAnalyzer *analyzer, const AgogeSource *source,
                                    const AgogeDevice *device, const AgogeWait *wait,
                                    GError **error)
{
    g_autoptr(GVariant) dialect = g_variant_ref_sink(agoge_dialect_to_variant(device));
    g_autofree char *key = make_key(source, dialect);

    AgogeSignature *signature = g_hash_table_lookup(analyzer->signatures, key);
    if (signature)
        return agoge_signature_ref(signature);
    signature = load(key);
    if (!signature)
        signature = analyze(analyzer, source, dialect, key, wait, error);
    if (!signature || !is_worth_keeping(signature))
        return signature;

    /* Every edit makes a new key, and what is dropped here is still on disk. */
    if (g_hash_table_size(analyzer->signatures) >= MOST_REMEMBERED)
        g_hash_table_remove_all(analyzer->signatures);
    g_hash_table_insert(analyzer->signatures, g_steal_pointer(&key),
                        agoge_signature_ref(signature));
    return signature;
}
