#include "source/analyzer.h"

#include <agoge/unstable/support.h>
#include <sys/stat.h>

#include "cache/cache.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/signature.h"
#include "protocol/analysis.h"

#define PROGRAM "agoge-analyzer"
#define CACHE_KIND "signatures"
#define REWRITES_KIND "rewrites"
#define MOST_REMEMBERED 64

struct AgogeAnalyzer {
    AgogeHelper *helper;
    GHashTable *signatures;         /* by key */
    AgogeAskDriverFunc *ask_driver; /* or NULL */
    void *ask_data;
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

void agoge_analyzer_follow_drivers(AgogeAnalyzer *analyzer, AgogeAskDriverFunc *ask, void *data)
{
    analyzer->ask_driver = ask;
    analyzer->ask_data = data;
}

static void explain(GError *cause, GError **error)
{
    AgogeDiagnostic facts = agoge_error_to_diagnostic(cause);

    /* Of the libraries that the analyzer could lack, this process has all but libclang. */
    if (g_strcmp0(facts.remedy, "installation") == 0)
        agoge_fail_with(error, AGOGE_ERROR_MISSING, &(AgogeDiagnostic){.remedy = facts.remedy},
                        "%s; kernels are read with libclang: install libclang1-19 and "
                        "libclang-common-19-dev (Debian, Ubuntu) or your system's clang package",
                        cause->message);
    else if (g_error_matches(cause, AGOGE_ERROR, AGOGE_ERROR_CRASHED))
        agoge_fail(error, AGOGE_ERROR_CRASHED, "the source could not be read: %s", cause->message);
    else
        agoge_fail_as(error, cause);
}

static GVariant *call_once(AgogeAnalyzer *analyzer, uint32_t kind, GVariant *request,
                           const AgogeWait *wait, GError **error)
{
    if (analyzer->helper && !agoge_helper_is_alive(analyzer->helper))
        g_clear_pointer(&analyzer->helper, agoge_helper_free);
    if (!analyzer->helper)
        analyzer->helper = agoge_helper_start(PROGRAM, NULL, error);
    if (!analyzer->helper)
        return NULL;
    return agoge_helper_call(analyzer->helper, kind, request, agoge_analysis_get_reply_type(kind),
                             wait, error);
}

/* Floating. */
static GVariant *make_query(const AgogeSource *source, GVariant *dialect, unsigned line,
                            unsigned column)
{
    return g_variant_new(
        "(*uu^ay)", agoge_input_to_variant(source->paths, source->texts, source->options, dialect),
        line, column, "");
}

/* Sinks `query`. */
static GVariant *call(AgogeAnalyzer *analyzer, uint32_t kind, GVariant *query,
                      const AgogeWait *wait, GError **error)
{
    g_autoptr(GVariant) request = g_variant_ref_sink(query);
    g_autoptr(GError) cause = NULL;
    bool was_running = analyzer->helper && agoge_helper_is_alive(analyzer->helper);

    if (wait && g_cancellable_is_cancelled(wait->cancellable))
        return agoge_fail_null(error, AGOGE_ERROR_CANCELLED, "stopped");
    GVariant *reply = call_once(analyzer, kind, request, wait, &cause);
    /* Reading has no effects, so a process that may have died while idle gets a second chance. */
    if (was_running && g_error_matches(cause, AGOGE_ERROR, AGOGE_ERROR_CRASHED)) {
        g_clear_error(&cause);
        reply = call_once(analyzer, kind, request, wait, &cause);
    }
    if (!reply)
        explain(cause, error);
    return reply;
}

GPtrArray *agoge_analyzer_ask(AgogeAnalyzer *analyzer, AgogeQuestion question,
                              const AgogeSource *source, GVariant *dialect, unsigned line,
                              unsigned column, const AgogeWait *wait, GError **error)
{
    g_autoptr(GVariant) reply = call(analyzer, AGOGE_ANALYZE_QUESTION + question,
                                     make_query(source, dialect, line, column), wait, error);
    return reply ? agoge_records_from_variant(reply) : NULL;
}

/* With the driver's answers for this source. Not floating. */
static GVariant *make_dialect(AgogeAnalyzer *analyzer, const AgogeSource *source,
                              const AgogeDevice *device, const AgogeWait *wait, GError **error)
{
    g_auto(GStrv) answers = NULL;

    if (device && analyzer->ask_driver &&
        !(answers = analyzer->ask_driver(analyzer->ask_data, source, device, wait, error)))
        return NULL;
    return g_variant_ref_sink(agoge_dialect_with_answers(device, (const char *const *)answers));
}

/* The analyzer is a program of its own, which can change while the library stays the same. */
static char *make_key(const AgogeSource *source, GVariant *dialect)
{
    g_autofree char *program = agoge_find_program(PROGRAM);
    struct stat file;
    bool exists = program && stat(program, &file) == 0;
    g_autofree char *stamp = g_strdup_printf("%jd", exists ? (intmax_t)file.st_mtime : 0);
    g_autofree char *device = g_variant_print(dialect, FALSE);

    return agoge_cache_key(source->key, device, stamp, NULL);
}

AgogeSignature *agoge_analyzer_read(AgogeAnalyzer *analyzer, const AgogeSource *source,
                                    const AgogeDevice *device, const AgogeWait *wait,
                                    GError **error)
{
    g_autoptr(GVariant) dialect = make_dialect(analyzer, source, device, wait, error);
    if (!dialect)
        return NULL;

    g_autofree char *key = make_key(source, dialect);
    AgogeSignature *signature = g_hash_table_lookup(analyzer->signatures, key);
    if (signature)
        return agoge_signature_ref(signature);
    g_autoptr(GVariant) stored = agoge_cache_load(CACHE_KIND, key);
    signature = stored ? agoge_signature_from_variant(stored, NULL) : NULL;
    if (!signature) {
        g_autoptr(GVariant) reply =
            call(analyzer, AGOGE_ANALYZE_SIGNATURE, make_query(source, dialect, 0, 0), wait, error);
        g_autoptr(GVariant) variant = reply ? g_variant_get_variant(reply) : NULL;
        signature = variant ? agoge_signature_from_variant(variant, error) : NULL;
        /* One with errors is not kept: they may be about a file that the key does not cover, such
         * as a header that is missing. */
        if (!signature ||
            agoge_diagnostics_get_first_error(agoge_signature_get_diagnostics(signature)))
            return signature;
        agoge_cache_store(CACHE_KIND, key, variant);
    }

    /* Every edit makes a new key, and what is dropped here is still on disk. */
    if (g_hash_table_size(analyzer->signatures) >= MOST_REMEMBERED)
        g_hash_table_remove_all(analyzer->signatures);
    g_hash_table_insert(analyzer->signatures, g_steal_pointer(&key),
                        agoge_signature_ref(signature));
    return signature;
}

/* The flat text has the -D constants in it, and needs no folders. */
static GVariant *make_rewrite_query(const AgogeSource *source, GVariant *dialect,
                                    const char *kernel, AgogePasses passes)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (const char *const *option = source->options; *option; option++) {
        if (!strchr("DUI", (*option)[0] == '-' && (*option)[1] ? (*option)[1] : ' '))
            g_ptr_array_add(options, (gpointer)*option);
    }
    GVariant *input = agoge_input_to_variant((const char *[]){"/flat.cl", NULL},
                                             (const char *[]){source->flat_text, NULL},
                                             (const char *const *)options->pdata, dialect);
    return g_variant_new("(*uu^ay)", input, passes, 0, kernel);
}

/* The analyzer knows only the lines of the flat text. */
static void locate_sites(AgogeRewrite *rewrite, const AgogeSource *source)
{
    size_t first_path = rewrite->n_names;

    rewrite->n_names += source->files->len;
    rewrite->names = g_renew(char *, rewrite->names, rewrite->n_names + 1);
    for (size_t i = 0; i <= source->files->len; i++)
        rewrite->names[first_path + i] = g_strdup(source->paths[i]);
    for (AgogeSite *site = rewrite->sites; site < rewrite->sites + rewrite->n_sites; site++) {
        AgogePlace place = {source->path};
        size_t file = 0;

        agoge_source_locate(source, site->spot.line, &place);
        while (source->paths[file + 1] && !g_str_equal(source->paths[file], place.file))
            file++;
        site->spot = (AgogeSpot){(uint32_t)(first_path + file), place.line, site->spot.column};
    }
}

AgogeRewrite *agoge_analyzer_rewrite(AgogeAnalyzer *analyzer, const AgogeSource *source,
                                     const AgogeDevice *device, const char *kernel,
                                     AgogePasses passes, const AgogeWait *wait, GError **error)
{
    g_autoptr(GVariant) dialect = make_dialect(analyzer, source, device, wait, error);
    if (!dialect)
        return NULL;

    g_autofree char *source_key = make_key(source, dialect);
    g_autofree char *wanted = g_strdup_printf("%u %s", passes, kernel);
    g_autofree char *key = agoge_cache_key(source_key, wanted, NULL);
    g_autoptr(GVariant) variant = agoge_cache_load(REWRITES_KIND, key);
    AgogeRewrite *rewrite = variant ? agoge_rewrite_from_variant(variant) : NULL;

    if (!rewrite) {
        g_autoptr(GVariant) reply =
            call(analyzer, AGOGE_ANALYZE_REWRITE,
                 make_rewrite_query(source, dialect, kernel, passes), wait, error);
        if (!reply)
            return NULL;
        if (!(rewrite = agoge_rewrite_from_variant(reply)))
            return agoge_fail_null(error, AGOGE_ERROR_CRASHED, PROGRAM " sent a garbled reply");
        agoge_cache_store(REWRITES_KIND, key, reply);
    }
    locate_sites(rewrite, source);
    return rewrite;
}
