/* Parts that a program has compiled one by one, as one build. */
#include <string.h>

#include "capture/layer.h"
#include "source/source-file.h"
#include "source/source.h"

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
    parts_add_file(parts, g_strdup_printf("unit-%u.cl", number), g_strdup(own));
    include_unit(text, parts->paths->pdata[parts->paths->len - 1], own, options);
    while (g_variant_iter_next(files, "(^&ay^&ay)", &path, &own)) {
        if (!g_ptr_array_find_with_equal_func(parts->paths, path, g_str_equal, &known))
            parts_add_file(parts, g_strdup(path), g_strdup(own));
        else if (!g_str_equal(parts->texts->pdata[known], own))
            return false;
    }
    for (const char **option = options; *option; option++) {
        if (!g_str_has_prefix(*option, "-D") && !g_str_has_prefix(*option, "-U"))
            add_once(parts->options, *option);
    }
    return true;
}

static const char *get_text(GVariant *files, size_t index)
{
    const char *text;

    g_variant_get_child(files, index, "(^&ay^&ay)", NULL, &text);
    return text;
}

/* Whether `reader` names a macro that `definer` defines, and `other` does not define alike. */
static bool sees_macro(const char *reader, const char *definer, const char *other)
{
    g_autoptr(AgogeSourceFile) file = agoge_source_file_new("", g_strdup(definer));

    for (guint i = 0; i < file->directives->len; i++) {
        const AgogeDirective *directive = &g_array_index(file->directives, AgogeDirective, i);
        g_autofree char *line =
            g_strndup(definer + directive->start, directive->end - directive->start);
        if (agoge_directive_is(directive, "define") && !strstr(other, line) &&
            agoge_text_mentions(reader, directive->rest, agoge_identifier_length(directive->rest)))
            return true;
    }
    return false;
}

/* With the macros of its options, and with or without its headers. */
static char *join_texts(GVariant *unit, bool takes_headers)
{
    g_autoptr(GVariant) files = NULL;
    g_autofree const char **options = NULL;

    g_variant_get(unit, "(@a(ayay)^a&ay^&ay)", &files, &options, NULL);
    g_autofree char *given = agoge_build_options_to_directives(options);
    GString *text = g_string_new(given);
    for (size_t i = 0; i < (takes_headers ? g_variant_n_children(files) : 1); i++)
        g_string_append_printf(text, "%s\n", get_text(files, i));
    return g_string_free(text, FALSE);
}

/* A header's macros stay for later units, and a header with a guard is read only by the first. */
static bool leaks_into(GVariant *earlier, GVariant *later)
{
    g_autoptr(GVariant) files = g_variant_get_child_value(earlier, 0);
    g_autofree char *first = join_texts(earlier, false), *second = join_texts(later, false);
    g_autofree char *whole = join_texts(later, true);

    for (size_t i = 1; i < g_variant_n_children(files); i++) {
        const char *header = get_text(files, i);
        if (strstr(whole, header)
                ? sees_macro(header, first, second) || sees_macro(header, second, first)
                : sees_macro(whole, header, ""))
            return true;
    }
    return false;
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
    parts_add_file(&parts, g_strdup(MAIN_NAME), NULL);
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *options = spell_driver_options(units->pdata[i]);
        if (*build_get_problem(units->pdata[i]))
            return g_variant_ref(units->pdata[i]);
        if (!g_str_equal(options, first_options))
            return build_from_problem("it was linked from parts with different compiler options");
        for (guint earlier = 0; earlier < i; earlier++) {
            if (leaks_into(units->pdata[earlier], units->pdata[i]))
                return build_from_problem(
                    "it was linked from parts whose headers' macros would clash in one text");
        }
        if (!add_unit(&parts, text, units->pdata[i], i + 1))
            return build_from_problem(
                "it was linked from parts with different headers of one name");
    }
    parts.texts->pdata[0] = g_strdup(text->str);
    return parts_finish(&parts, "");
}
