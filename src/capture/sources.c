/* A program's text, headers and options as a build that can be moved. */
#include <string.h>

#include "capture/layer.h"
#include "source/source-file.h"
#include "source/source.h"

#define MAIN_NAME "kernel.cl"
#define NAMED_FOLDER "named-headers"

typedef struct {
    GPtrArray *paths, *texts, *options;
} BuildParts;

static BuildParts parts_new(void)
{
    return (BuildParts){g_ptr_array_new_null_terminated(0, g_free, TRUE),
                        g_ptr_array_new_null_terminated(0, g_free, TRUE),
                        g_ptr_array_new_null_terminated(0, g_free, TRUE)};
}

static void parts_clear(BuildParts *parts)
{
    g_ptr_array_unref(parts->paths);
    g_ptr_array_unref(parts->texts);
    g_ptr_array_unref(parts->options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildParts, parts_clear)

/* Takes both. */
static void add_file(BuildParts *parts, char *path, char *text)
{
    g_ptr_array_add(parts->paths, path);
    g_ptr_array_add(parts->texts, text);
}

static GVariant *finish(const BuildParts *parts, const char *problem)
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

    return finish(&parts, problem);
}

const char *build_get_problem(GVariant *build)
{
    const char *problem;

    g_variant_get_child(build, 2, "^&ay", &problem);
    return problem;
}

/* Drivers are no shells: quotes only keep spaces together, and -DC='a' keeps its own. */
static char *quote_options(const char *options)
{
    g_autoptr(GRegex) words = g_regex_new("(?:[^\\s\"]|\"[^\"]*\")+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *line = g_string_new(NULL);

    for (g_regex_match(words, options ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        g_autoptr(GString) word = g_string_new(text);
        if (strchr(text, ' ') || *text == '"' || g_str_has_prefix(text, "-I"))
            g_string_replace(word, "\"", "", 0);

        g_autofree char *quoted = g_shell_quote(word->str);
        g_string_append_printf(line, "%s ", quoted);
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
        add_file(&parts, i == 0 ? g_strdup(MAIN_NAME) : mirror("", file->path),
                 redirect(file->text, source, false));
    }
    if (names && *names)
        g_ptr_array_add(parts.options, g_strdup("-I" NAMED_FOLDER));
    for (; names && *names; names++, texts++) {
        if (g_path_is_absolute(*names) || strstr(*names, ".."))
            return build_from_problem("it was compiled with a header whose name leaves its folder");
        add_file(&parts, g_build_filename(NAMED_FOLDER, *names, NULL), g_strdup(*texts));
    }
    add_options(&parts, source);
    return finish(&parts, "");
}

static void add_once(GPtrArray *words, const char *word)
{
    if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
        g_ptr_array_add(words, g_strdup(word));
}

/* Its own macros end with it. */
static void include_unit(GString *text, const char *name, const char *unit,
                         const char *const *options)
{
    g_autofree char *given = agoge_build_options_to_directives(options);
    g_autoptr(AgogeSourceFile) whole = agoge_source_file_new("", g_strconcat(given, unit, NULL));

    g_string_append_printf(text, "\n%s#include \"%s\"\n", given, name);
    for (guint i = 0; i < whole->directives->len; i++) {
        const AgogeDirective *directive = &g_array_index(whole->directives, AgogeDirective, i);
        if (agoge_directive_is(directive, "define"))
            g_string_append_printf(text, "#undef %.*s\n",
                                   (int)agoge_identifier_length(directive->rest), directive->rest);
    }
}

/* False if it has a header of the same path as another unit, but with another text. */
static bool add_unit(BuildParts *parts, GString *text, GVariant *unit, unsigned number)
{
    g_autoptr(GVariantIter) files = NULL;
    g_autofree const char **options = NULL;
    const char *path, *own;
    guint known;

    g_variant_get(unit, "(a(ayay)^a&ay^&ay)", &files, &options, NULL);
    g_variant_iter_next(files, "(^&ay^&ay)", &path, &own);
    add_file(parts, g_strdup_printf("unit-%u.cl", number), g_strdup(own));
    include_unit(text, parts->paths->pdata[parts->paths->len - 1], own, options);
    while (g_variant_iter_next(files, "(^&ay^&ay)", &path, &own)) {
        if (!g_ptr_array_find_with_equal_func(parts->paths, path, g_str_equal, &known))
            add_file(parts, g_strdup(path), g_strdup(own));
        else if (!g_str_equal(parts->texts->pdata[known], own))
            return false;
    }
    for (const char **option = options; *option; option++) {
        if (!g_str_has_prefix(*option, "-D") && !g_str_has_prefix(*option, "-U"))
            add_once(parts->options, *option);
    }
    return true;
}

static char *spell_driver_options(GVariant *unit)
{
    g_autofree const char **options = NULL;

    g_variant_get_child(unit, 1, "^a&ay", &options);
    return agoge_build_options_for_driver(options);
}

/* Agoge builds one text, so that includes them all. A linker's options add nothing to that. */
GVariant *build_from_units(const GPtrArray *units)
{
    g_auto(BuildParts) parts = parts_new();
    g_autoptr(GString) text =
        g_string_new("/* The program compiled these one by one, and linked them. */\n");
    g_autofree char *first_options = spell_driver_options(units->pdata[0]);

    if (units->len == 1)
        return g_variant_ref(units->pdata[0]);
    add_file(&parts, g_strdup(MAIN_NAME), NULL);
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *options = spell_driver_options(units->pdata[i]);
        if (*build_get_problem(units->pdata[i]))
            return g_variant_ref(units->pdata[i]);
        if (!g_str_equal(options, first_options))
            return build_from_problem("it was linked from parts with different compiler options");
        if (!add_unit(&parts, text, units->pdata[i], i + 1))
            return build_from_problem(
                "it was linked from parts with different headers of one name");
    }
    parts.texts->pdata[0] = g_strdup(text->str);
    return finish(&parts, "");
}
