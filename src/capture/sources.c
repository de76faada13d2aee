/* A program's text, headers and options as a build that can be moved. */
#include <string.h>

#include "capture/layer.h"
#include "model/text.h"
#include "source/source-file.h"
#include "source/source.h"

#define NAMED_FOLDER "named-headers"

BuildParts parts_new(void)
{
    return (BuildParts){g_ptr_array_new_null_terminated(0, g_free, TRUE),
                        g_ptr_array_new_null_terminated(0, g_free, TRUE),
                        g_ptr_array_new_null_terminated(0, g_free, TRUE)};
}

void parts_clear(BuildParts *parts)
{
    g_ptr_array_unref(parts->paths);
    g_ptr_array_unref(parts->texts);
    g_ptr_array_unref(parts->options);
}

void parts_add_file(BuildParts *parts, char *path, char *text)
{
    g_ptr_array_add(parts->paths, path);
    g_ptr_array_add(parts->texts, text);
}

GVariant *parts_finish(const BuildParts *parts, const char *problem)
{
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));

    for (guint i = 0; i < parts->paths->len; i++)
        g_variant_builder_add(&files, "(^ay^ay)", parts->paths->pdata[i], parts->texts->pdata[i]);
    return g_variant_ref_sink(
        g_variant_new("(a(ayay)@aay^ay)", &files,
                      g_variant_new_bytestring_array((const char *const *)parts->options->pdata,
                                                     parts->options->len),
                      problem));
}

GVariant *build_from_problem(const char *problem)
{
    g_auto(BuildParts) parts = parts_new();

    return parts_finish(&parts, problem);
}

const char *build_get_problem(GVariant *build)
{
    const char *problem;

    g_variant_get_child(build, 2, "^&ay", &problem);
    return problem;
}

/* Drivers are no shells: only double quotes count, and -DC='a' keeps its own. */
static char *quote_options(const char *options)
{
    g_autoptr(GRegex) words =
        g_regex_new("(?:\\\\\"|[^\\s\"]|\"(?:\\\\\"|[^\"])*\")+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) quotes = g_regex_new("\\\\(\")|\"", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *line = g_string_new(NULL);

    for (g_regex_match(words, options ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        g_autofree char *word = g_regex_replace(quotes, text, -1, 0, "\\1", 0, NULL);
        agoge_append_shell_word(line, word);
    }
    return g_string_free(line, FALSE);
}

static char *mirror(const char *prefix, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);

    return g_strconcat(prefix, AGOGE_HEADERS_FOLDER, absolute, NULL);
}

/* For headers that are included by their whole path, also through a macro from the options. */
static char *redirect(const char *text, const AgogeSource *source, bool is_option)
{
    GString *result = g_string_new(text);

    for (const char **path = source->paths + 1; *path; path++) {
        g_autofree char *folder = g_path_get_dirname(*path);
        g_autofree char *own =
            is_option ? g_strconcat("=", folder, NULL) : g_strconcat("\"", *path, NULL);
        g_autofree char *moved = is_option ? mirror("=", folder) : mirror("\"", *path);
        if (g_path_is_absolute(*path))
            g_string_replace(result, own, moved, 0);
    }
    return g_string_free(result, FALSE);
}

/* Drivers look in the working folder too. */
static void add_options(BuildParts *parts, const AgogeSource *source)
{
    for (const char **path = source->paths + 1; *path; path++) {
        if (!g_path_is_absolute(*path)) {
            g_ptr_array_add(parts->options, mirror("-I", "."));
            break;
        }
    }
    for (const char **option = source->options; *option; option++) {
        if (!g_str_has_prefix(*option, "-I"))
            g_ptr_array_add(parts->options, redirect(*option, source, true));
        else if (source->paths[1])
            g_ptr_array_add(parts->options, mirror("-I", *option + 2));
    }
}

GVariant *build_from_source(const char *text, const char *options, const char *const *names,
                            const char *const *texts)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autofree char *words = quote_options(options);
    g_autoptr(GError) error = NULL;

    agoge_settings_set_source(settings, MAIN_NAME, text);
    g_autoptr(AgogeSource) source = agoge_settings_set(settings, "options", words, &error)
                                        ? agoge_source_load(settings, &error)
                                        : NULL;
    if (!source)
        return build_from_problem(error->message);

    g_auto(BuildParts) parts = parts_new();
    for (guint i = 0; i < source->files->len; i++) {
        const AgogeSourceFile *file = source->files->pdata[i];
        parts_add_file(&parts, i == 0 ? g_strdup(MAIN_NAME) : mirror("", file->path),
                       redirect(file->text, source, false));
    }
    if (names && *names)
        g_ptr_array_add(parts.options, g_strdup("-I" NAMED_FOLDER));
    for (; names && *names; names++, texts++) {
        if (g_path_is_absolute(*names) || strstr(*names, ".."))
            return build_from_problem("it was compiled with a header whose name leaves its folder");
        parts_add_file(&parts, g_build_filename(NAMED_FOLDER, *names, NULL), g_strdup(*texts));
    }
    add_options(&parts, source);
    return parts_finish(&parts, "");
}
