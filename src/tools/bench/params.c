/* Reads --param. One that changes nothing is refused, as it would time one variant many times. */
#include <string.h>

#include "model/each.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "source/source-file.h"
#include "tools/bench/bench.h"

/* In text that only a compiler parses. */
static bool mentions(const char *text, const char *name)
{
    return text && agoge_text_mentions(text, name, strlen(name));
}

static bool is_used(const AgogeJob *job, const char *name)
{
    const AgogeOptions *options = agoge_job_get_options(job);
    const AgogePipeline *pipeline = agoge_settings_get_pipeline(agoge_job_get_settings(job));
    const AgogeSource *source;
    bool is_found = agoge_expression_mentions(options->global.formula, name) ||
                    agoge_expression_mentions(options->local.formula, name) ||
                    mentions(options->build_options, name) ||
                    g_ptr_array_find_with_equal_func(pipeline->used_names, name, g_str_equal, NULL);

    for (unsigned i = 0; (source = agoge_job_get_source(job, i)); i++) {
        for (size_t file = 0; source->paths[file]; file++)
            is_found |= mentions(source->texts[file], name);
    }
    for (const char *const *define = options->defines; *define; define++)
        is_found |= mentions(strchr(*define, '='), name);
    return is_found;
}

/* A #define that is under no condition beats -D. */
static bool check_is_not_fixed(const AgogeSource *source, const char *name, GError **error)
{
    g_autoptr(AgogeSourceFile) file = agoge_source_file_new("", g_strdup(source->text));

    for_each_in (const AgogeDirective, directive, file->directives) {
        AgogePlace place = {source->path, directive->line, 1};
        if (directive->depth == 0 && agoge_directive_is(directive, "define") &&
            g_str_has_prefix(directive->rest, name) &&
            agoge_identifier_length(directive->rest) == strlen(name))
            return agoge_fail_at(error, AGOGE_ERROR_INPUT, &place,
                                 "this #define overrides %s %s; put it between #ifndef %s and "
                                 "#endif",
                                 agoge_word_setter("param"), name, name);
    }
    return true;
}

static bool read_sizes(const AgogeSettings *settings, AgogeVariation *variation, bool is_search,
                       GError **error)
{
    const AgogePipeline *pipeline = agoge_settings_get_pipeline(settings);
    const char *param = agoge_word_setter("param");
    const char *name = variation->step;
    const AgogeStep *step = name ? agoge_pipeline_find_step(pipeline, name) : NULL;

    if (name && !step)
        return agoge_pipeline_fail_no_step(pipeline, name, error);
    if (step && !step->kernel)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s: '%s' launches no kernel", param, name);
    if (agoge_sizes_are_set(agoge_settings_get_local(settings, name)))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either %s or %s %s",
                          agoge_word_setter(name ? "step-local" : "local"), param, variation->name);
    if (is_search && step && step->local)
        return agoge_key_fail(step->local, error,
                              "a winner never replaces this; remove it, or compare with bench");

    variation->sizes = g_new0(AgogeShape, g_strv_length(variation->texts));
    for (unsigned i = 0; variation->texts[i]; i++) {
        const char *text = variation->texts[i];
        AgogeShape *size = &variation->sizes[i];
        if (!g_str_equal(text, "auto") && (!agoge_shape_parse(text, size, NULL) || size->rank > 3 ||
                                           !agoge_shape_get_length(size)))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "%s %s: '%s' is neither auto nor a size like 16x16", param,
                              variation->name, text);
    }
    return true;
}

/* The source's errors are passed over, since it may lack the very constants that are to vary. */
static void find_parameter(AgogeJob *job, const AgogeSource *source, AgogeVariation *variation,
                           bool *holds_data)
{
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(job));
    g_autoptr(AgogeSignature) signature =
        agoge_analyzer_read(agoge_session_get_analyzer(agoge_job_get_session(job)), source,
                            agoge_job_get_device(job), &wait, NULL);

    for (size_t i = 0; signature && i < agoge_signature_get_n_kernels(signature); i++) {
        const AgogeParam *param = agoge_kernel_find_param(agoge_signature_get_kernel(signature, i),
                                                          variation->name, NULL);
        variation->is_value |= param != NULL;
        *holds_data |=
            param && (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE);
    }
}

/* A name that is no value and no parameter is a constant. `job` is only for reading. */
static bool read_name(AgogeJob *job, AgogeVariation *variation, bool is_search, GError **error)
{
    const char *param = agoge_word_setter("param");
    const char *name = variation->name;
    const AgogeSettings *settings = agoge_job_get_settings(job);
    const AgogeSource *source;
    bool holds_data = false;

    variation->is_value =
        g_strv_contains(agoge_settings_get_value_names(settings), name) ||
        agoge_pipeline_get_value(agoge_settings_get_pipeline(settings), name)->formula;
    if (variation->is_value && !is_search)
        return true;
    if (!agoge_job_need_source(job, param, error))
        return false;

    for (unsigned i = 0; (source = agoge_job_get_source(job, i)); i++)
        find_parameter(job, source, variation, &holds_data);
    if (variation->is_value)
        return !is_search || !holds_data ||
               agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s: '%s' is a value that holds data, which only bench compares", param,
                          name);

    for (unsigned i = 0; (source = agoge_job_get_source(job, i)); i++) {
        if (!check_is_not_fixed(source, name, error))
            return false;
    }
    return is_used(job, name) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s %s: neither the source nor the grid uses that name", param, name);
}

/* A project's constants are worked out once for all rows, so none may follow from one that varies.
 */
static bool check_constants(const AgogeSettings *settings, const char *name, GError **error)
{
    const GPtrArray *constants = agoge_settings_get_pipeline(settings)->constants;

    for (guint i = 0; i < constants->len; i++) {
        const AgogeKey *key = constants->pdata[i];
        if (agoge_expression_mentions(key->expression, name) &&
            !agoge_settings_get_options_of(settings, key->name)->param &&
            !agoge_look_up_define(agoge_settings_get_options(settings)->defines, key->name,
                                  &(AgogeOperand){0}))
            return agoge_key_fail(
                key, error,
                "this would not follow %s %s; give it a value, or #define it in the source",
                agoge_word_setter("param"), name);
    }
    return true;
}

static void variation_free(gpointer data)
{
    AgogeVariation *variation = data;

    g_free(variation->name);
    g_strfreev(variation->texts);
    g_free(variation->sizes);
    g_free(variation->step);
    g_free(variation);
}

GPtrArray *agoge_job_read_params(AgogeJob *job, bool is_search, GError **error)
{
    const AgogeSettings *settings = agoge_job_get_settings(job);
    g_autoptr(GPtrArray) variations = g_ptr_array_new_with_free_func(variation_free);
    g_autoptr(AgogeJob) reading = agoge_job_new(agoge_job_get_session(job), settings);

    for (const char *const *name = agoge_settings_get_options(settings)->params; *name; name++) {
        AgogeVariation *variation = g_new0(AgogeVariation, 1);

        g_ptr_array_add(variations, variation);
        variation->name = g_strdup(*name);
        variation->texts = agoge_split_list(agoge_settings_get_options_of(settings, *name)->param);
        if (g_str_has_suffix(*name, AGOGE_STEP_LOCAL))
            variation->step = g_strndup(*name, strlen(*name) - strlen(AGOGE_STEP_LOCAL));
        if (variation->step || g_str_equal(*name, "local")
                ? !read_sizes(settings, variation, is_search, error)
                : !read_name(reading, variation, is_search, error) ||
                      !check_constants(settings, *name, error))
            return NULL;
    }
    return g_steal_pointer(&variations);
}
