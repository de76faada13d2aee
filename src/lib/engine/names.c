/* Which names a project's expressions use, and which of them stand for real numbers. */
#include <string.h>

#include "lib/engine/private.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

static GHashTable *new_name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char **list_names(const char *text)
{
    g_autoptr(AgogeExpression) expression = agoge_expression_new(text);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (unsigned i = 0; i < expression->n_nodes; i++) {
        if (expression->nodes[i].name)
            g_strv_builder_add(names, expression->nodes[i].name);
    }
    return g_strv_builder_end(names);
}

static void add_names_in(GHashTable *set, const char *expression)
{
    g_auto(GStrv) names = list_names(expression);

    for (char **name = names; *name; name++)
        g_hash_table_add(set, g_strdup(*name));
}

static bool holds_expression(const char *group, const char *key)
{
    static const char *const stems[] = {"global", "local", "offset", "count", "require",
                                        "until",  "every", "leap",   "arg",   NULL};
    g_autofree char *stem = g_strndup(key, strcspn(key, ".["));

    if (g_str_equal(group, "formulas") || g_str_equal(group, "sizes"))
        return true;
    return strchr(group, ' ') && g_strv_contains(stems, stem);
}

/* Those in the variants for other devices too, so that a command line works on any machine. */
static GHashTable *collect_used_names(const AgogeDocument *document)
{
    GHashTable *used = new_name_set();
    g_auto(GStrv) groups = g_key_file_get_groups(document->keys, NULL);

    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(document->keys, *group, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_autofree char *text = g_key_file_get_value(document->keys, *group, *key, NULL);
            if (holds_expression(*group, *key))
                add_names_in(used, text);
            else if (g_str_has_prefix(*key, "split.") && strchr(text, ':'))
                add_names_in(used, strchr(text, ':') + 1);
        }
    }
    return used;
}

static bool is_parameter(const AgogeSignature *signature, const char *name)
{
    for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++) {
        if (agoge_kernel_find_param(agoge_signature_get_kernel(signature, i), name, NULL))
            return true;
    }
    return false;
}

static char **list_value_names(AgogeEngine *engine, GHashTable *used)
{
    g_autoptr(GHashTable) names = new_name_set();
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    g_ptr_array_add(sources, agoge_document_get_keys(engine->recipe->document, "values"));
    g_ptr_array_add(sources, agoge_document_get_keys(engine->recipe->document, "formulas"));
    guint n_declared = sources->len;
    for (guint i = 0; i < engine->recipe->steps->len; i++)
        g_ptr_array_add(sources, g_strdupv(engine->tasks[i].bindings));
    g_autofree char **mentioned = (char **)g_hash_table_get_keys_as_array(used, NULL);
    g_ptr_array_add(sources, g_strdupv(mentioned));

    for (guint i = 0; i < sources->len; i++) {
        for (char **name = sources->pdata[i]; name && *name; name++) {
            /* A value in place of a constant would reach the expressions, but not the kernels. */
            bool is_taken = i >= n_declared && agoge_engine_provides(engine, *name) &&
                            !is_parameter(engine->job->result->signature, *name);
            if (!is_taken && agoge_is_identifier(*name) && g_hash_table_add(names, g_strdup(*name)))
                g_strv_builder_add(list, *name);
        }
    }
    return g_strv_builder_end(list);
}

static void warn_of_unused(const AgogeEngine *engine, const char *group, GHashTable *used,
                           char **known)
{
    const AgogeDocument *document = engine->recipe->document;
    AgogeResult *result = engine->job->result;
    g_auto(GStrv) names = agoge_document_get_keys(document, group);
    g_autoptr(GPtrArray) others = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (; *known; known++) {
        if (!g_strv_contains((const char *const *)names, *known))
            g_ptr_array_add(others, *known);
    }
    for (char **name = names; *name; name++) {
        if (g_hash_table_contains(used, *name) || is_parameter(result->signature, *name))
            continue;
        AgogePlace place = agoge_document_locate(document, group, *name);
        g_autofree char *hint = agoge_hint(*name, (const char *const *)others->pdata, "they use");
        agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_WARNING, &place,
                              "[%s] %s: no step uses this value%s", group, *name, hint);
    }
}

bool agoge_engine_check_value_names(AgogeEngine *engine, GError **error)
{
    g_autoptr(GHashTable) used = collect_used_names(engine->recipe->document);
    g_auto(GStrv) known = list_value_names(engine, used);
    const char *const *given = agoge_settings_get_value_names(engine->job->settings);

    for (; *given; given++) {
        if (g_strv_contains((const char *const *)known, *given))
            continue;
        g_autofree char *hint = agoge_hint(*given, (const char *const *)known, "there are");
        return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no value '%s'%s", *given, hint);
    }
    warn_of_unused(engine, "values", used, known);
    warn_of_unused(engine, "formulas", used, known);
    return true;
}

static void add_real_formulas(AgogeEngine *engine, const char *expression, GHashTable *integers)
{
    g_auto(GStrv) names = list_names(expression);

    for (char **name = names; *name; name++) {
        g_autofree char *formula = agoge_document_get(engine->recipe->document, "formulas", *name);
        if (formula && !g_hash_table_contains(integers, *name) &&
            g_hash_table_add(engine->real_formulas, g_strdup(*name)))
            add_real_formulas(engine, formula, integers);
    }
}

void agoge_engine_find_reals(AgogeEngine *engine)
{
    g_autoptr(GHashTable) integers = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iter;
    gpointer binding;

    engine->real_bindings = g_hash_table_new(g_str_hash, g_str_equal);
    engine->real_formulas = new_name_set();
    for (guint i = 0; i < engine->recipe->steps->len; i++) {
        const AgogeTask *task = &engine->tasks[i];
        for (size_t j = 0; task->kernel && j < task->kernel->n_params; j++)
            g_hash_table_add(agoge_param_is_real(task->kernel->params[j]) ? engine->real_bindings
                                                                          : integers,
                             task->bindings[j]);
    }
    g_hash_table_iter_init(&iter, engine->real_bindings);
    while (g_hash_table_iter_next(&iter, &binding, NULL))
        add_real_formulas(engine, binding, integers);
}
