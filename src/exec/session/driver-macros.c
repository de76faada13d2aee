#include "exec/session/driver-macros.h"

#include <string.h>

#include "cache/cache.h"
#include "exec/runner/device-record.h"
#include "exec/session/macro-probe.h"
#include "model/error.h"
#include "source/conditions.h"

#define CACHE_KIND "macros"

/* An entry is read whole, and each half-typed name of a live edit adds to it. */
#define MOST_ANSWERS_KEPT 4096

struct AgogeDriverMacros {
    GHashTable *known;   /* by key, a table from questions to answers */
    GHashTable *trusted; /* a set of driver options */
};

AgogeDriverMacros *agoge_driver_macros_new(void)
{
    AgogeDriverMacros *macros = g_new(AgogeDriverMacros, 1);
    macros->known =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    macros->trusted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return macros;
}

void agoge_driver_macros_free(AgogeDriverMacros *macros)
{
    g_hash_table_unref(macros->known);
    g_hash_table_unref(macros->trusted);
    g_free(macros);
}

void agoge_driver_macros_trust_options(AgogeDriverMacros *macros, const AgogeSource *source)
{
    g_hash_table_add(macros->trusted, g_strdup(source->driver_options));
}

/* Some drivers take their extensions from the environment, under one name and version. */
static char *make_key(const AgogeDevice *device, const char *const *options)
{
    g_autofree char *given = agoge_build_options_for_driver(options);
    g_autofree char *extensions = g_strjoinv(" ", (char **)device->extensions);
    g_autofree char *added = agoge_driver_options_from_environment();

    return agoge_cache_key(device->name, device->driver_version, extensions, given, added,
                           agoge_device_get_text(device, "platform_version"), NULL);
}

static GHashTable *get_known(AgogeDriverMacros *macros, const char *key)
{
    GHashTable *known = g_hash_table_lookup(macros->known, key);

    if (!known) {
        known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(macros->known, g_strdup(key), known);
    }
    return known;
}

static void remember(GHashTable *known, const char *const *answers)
{
    for (; *answers; answers++)
        g_hash_table_insert(known, g_strndup(*answers, strcspn(*answers, "=")), g_strdup(*answers));
}

static void load(GHashTable *known, const char *key)
{
    g_autoptr(GVariant) stored = agoge_cache_load(CACHE_KIND, key);

    if (stored && g_variant_is_of_type(stored, G_VARIANT_TYPE_BYTESTRING_ARRAY)) {
        g_autofree const char **answers = g_variant_get_bytestring_array(stored, NULL);
        remember(known, answers);
    }
}

static void store(GHashTable *known, const char *key)
{
    GVariantBuilder answers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);
    g_autoptr(GList) all = g_hash_table_get_values(known);

    for (const GList *link = all; link; link = link->next)
        g_variant_builder_add(&answers, "^ay", link->data);
    agoge_cache_store(CACHE_KIND, key, g_variant_builder_end(&answers));
}

/* It borrows the questions. */
static GPtrArray *list_open(GHashTable *known, const GPtrArray *questions)
{
    GPtrArray *open = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (guint i = 0; i < questions->len; i++) {
        if (!g_hash_table_contains(known, questions->pdata[i]))
            g_ptr_array_add(open, questions->pdata[i]);
    }
    return open;
}

static bool knows_all(GHashTable *known, const GPtrArray *questions)
{
    g_autoptr(GPtrArray) open = list_open(known, questions);
    return open->len == 0;
}

static bool ask(GHashTable *known, AgogeRunner *runner, const char **options,
                const GPtrArray *questions, const AgogeWait *wait, GError **error)
{
    if (g_hash_table_size(known) > MOST_ANSWERS_KEPT + questions->len)
        g_hash_table_remove_all(known);

    g_autoptr(GPtrArray) open = list_open(known, questions);
    g_auto(GStrv) answers = agoge_probe_macros(runner, options, open, wait, error);
    if (answers)
        remember(known, (const char *const *)answers);
    return answers != NULL;
}

static char **explain(const AgogeSource *source, GError **error)
{
    if (error && (*error)->code != AGOGE_ERROR_CANCELLED)
        g_prefix_error(error, "cannot ask the driver about the macros in the conditions of %s: ",
                       source->path);
    return NULL;
}

static char **list_answers(GHashTable *known, const GPtrArray *questions)
{
    char **answers = g_new0(char *, questions->len + 1);
    bool is_answered = knows_all(known, questions);

    for (guint i = 0; is_answered && i < questions->len; i++)
        answers[i] = g_strdup(g_hash_table_lookup(known, questions->pdata[i]));
    return answers;
}

char **agoge_driver_macros_get(AgogeDriverMacros *macros, AgogeRunner *runner,
                               const AgogeSource *source, const AgogeWait *wait, GError **error)
{
    g_autoptr(GPtrArray) questions = agoge_source_list_questions(source);
    if (questions->len == 0)
        return g_new0(char *, 1);

    g_autofree const char **standard = agoge_build_options_list_standard(source->options);
    const char **options =
        g_hash_table_contains(macros->trusted, source->driver_options) ? source->options : standard;
    g_autofree char *key = make_key(agoge_runner_get_device(runner), options);
    GHashTable *known = get_known(macros, key);

    if (!knows_all(known, questions))
        load(known, key);
    if (!knows_all(known, questions)) {
        if (!ask(known, runner, options, questions, wait, error))
            return explain(source, error);
        store(known, key);
    }
    return list_answers(known, questions);
}
