/* A --param that changes nothing would only time one variant many times. */
#include <string.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "model/wording.h"
#include "source/source-file.h"
#include "tools/bench/bench.h"

static bool mentions(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name);
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_used(const AgogeJob *job, const char *name)
{
    const char *const *paths = agoge_source_get_files(agoge_job_get_source(job, 0));
    const char *const *defines = agoge_settings_get_options(agoge_job_get_settings(job))->defines;
    bool is_found =
        mentions(agoge_settings_get(agoge_job_get_settings(job), "global"), name) ||
        mentions(agoge_settings_get(agoge_job_get_settings(job), "local"), name) ||
        mentions(agoge_settings_get_options(agoge_job_get_settings(job))->build_options, name) ||
        mentions(agoge_settings_get_pipeline(agoge_job_get_settings(job))->text, name);

    for (size_t i = 0; paths[i]; i++)
        is_found =
            is_found || mentions(agoge_source_get_file_text(agoge_job_get_source(job, 0), i), name);
    for (; *defines; defines++)
        is_found = is_found || mentions(strchr(*defines, '='), name);
    return is_found;
}

/* The line of a #define that is under no condition, and so beats -D; or 0. */
static unsigned find_fixed_definition(const AgogeJob *job, const char *name)
{
    g_autoptr(AgogeSourceFile) file =
        agoge_source_file_new("", g_strdup(agoge_source_get_text(agoge_job_get_source(job, 0))));

    for (guint i = 0; i < file->directives->len; i++) {
        const AgogeDirective *directive = &g_array_index(file->directives, AgogeDirective, i);
        if (directive->depth == 0 && agoge_directive_is(directive, "define") &&
            g_str_has_prefix(directive->rest, name) &&
            agoge_identifier_length(directive->rest) == strlen(name))
            return directive->line;
    }
    return 0;
}

static bool check_local_sizes(const AgogeSettings *settings, GError **error)
{
    g_auto(GStrv) values =
        agoge_split_list(agoge_settings_get_options_of(settings, "local")->param);

    if (agoge_settings_get(settings, "local"))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either %s or %s local",
                          agoge_word_setter("local"), agoge_word_setter("param"));
    for (char **value = values; *value; value++) {
        AgogeShape shape;
        if (!g_str_equal(*value, "auto") && (!agoge_shape_parse(*value, &shape, NULL) ||
                                             shape.rank > 3 || !agoge_shape_get_length(&shape)))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "%s local: '%s' is neither auto nor a size like 16x16",
                              agoge_word_setter("param"), *value);
    }
    return true;
}

static bool check_constant(AgogeJob *job, const char *name, GError **error)
{
    const char *param = agoge_word_setter("param");
    g_autoptr(AgogeJob) reading =
        agoge_job_new(agoge_job_get_session(job), agoge_job_get_settings(job));
    if (!agoge_job_need_source(reading, param, error))
        return false;

    AgogePlace place = {agoge_source_get_path(agoge_job_get_source(reading, 0)),
                        find_fixed_definition(reading, name), 1};
    if (place.line)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, &place,
                             "this #define overrides %s %s; put it between #ifndef %s and #endif",
                             param, name, name);
    if (agoge_settings_get_value(agoge_job_get_settings(job), name))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s sets preprocessor constants, but '%s' is a value", param, name);
    return is_used(reading, name) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s %s: neither the source nor the grid uses that name", param, name);
}

bool agoge_job_check_params(AgogeJob *job, GError **error)
{
    for (const char *const *name = agoge_settings_get_options(agoge_job_get_settings(job))->params;
         *name; name++) {
        if (g_str_equal(*name, "local") ? !check_local_sizes(agoge_job_get_settings(job), error)
                                        : !check_constant(job, *name, error))
            return false;
    }
    return true;
}
