#include <agoge/file.h>
#include <string.h>

#include "project/file.h"

char *agoge_path_from_project(const char *path, const char *project)
{
    g_autofree char *folder = g_path_get_dirname(project);

    if (g_path_is_absolute(path) || g_str_equal(folder, "."))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

char *agoge_path_into_project(const char *path, const char *project)
{
    g_autofree char *folder = g_path_get_dirname(project);
    g_autofree char *full_folder = g_canonicalize_filename(folder, NULL);
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) from = g_strsplit(full_folder + 1, "/", -1);
    g_auto(GStrv) to = g_strsplit(full_path + 1, "/", -1);

    size_t shared = 0;
    while (from[shared] && g_strcmp0(from[shared], to[shared]) == 0)
        shared++;
    /* Two paths that share only the root do not move together. */
    if (shared == 0 && from[0])
        return g_steal_pointer(&full_path);

    GString *relative = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    g_string_append(relative, *rest ? rest : ".");
    return g_string_free(relative, FALSE);
}

/* Without the argument's type, only the extension tells a path from a word. */
static bool is_plain_path(const char *value)
{
    const char *dot = strrchr(value, '.');
    if (!dot || g_str_has_prefix(value, "text:"))
        return false;

    g_autofree char *extension = g_ascii_strdown(dot + 1, -1);
    return g_strv_contains(agoge_get_readable_extensions(), extension);
}

static char *move_value(const char *value, AgogePathMove move, const char *project)
{
    bool has_prefix = g_str_has_prefix(value, "file:");
    if (!has_prefix && !is_plain_path(value))
        return g_strdup(value);

    g_autofree char *path = move(has_prefix ? value + strlen("file:") : value, project);
    return g_strconcat(has_prefix || strchr(path, ':') ? "file:" : "", path, NULL);
}

char *agoge_move_paths(const char *option, const char *text, AgogePathMove move,
                       const char *project)
{
    if (!option || g_str_equal(option, "expect"))
        return move_value(text, move, project);
    if (*text && (g_str_equal(option, "include") || g_str_equal(option, "output")))
        return move(text, project);
    return g_strdup(text);
}
