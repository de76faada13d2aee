/* The files that a value names, when it is a folder or a pattern. */
#include <glob.h>
#include <string.h>

#include "model/error.h"
#include "tools/batch/batch.h"
#include "value/value.h"

/* Compares the numbers at the start of both, of any length, and moves past them. */
static int compare_numbers(const char **a, const char **b)
{
    const char *left = *a + strspn(*a, "0"), *right = *b + strspn(*b, "0");
    size_t left_length = strspn(left, G_CSET_DIGITS), right_length = strspn(right, G_CSET_DIGITS);

    *a = left + left_length;
    *b = right + right_length;
    if (left_length != right_length)
        return left_length < right_length ? -1 : 1;
    return memcmp(left, right, left_length);
}

static int compare_naturally(gconstpointer first, gconstpointer second)
{
    const char *left = *(const char *const *)first, *right = *(const char *const *)second;
    const char *a = left, *b = right;
    int order = 0;

    while (order == 0 && *a && *b) {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b))
            order = compare_numbers(&a, &b);
        else
            order = (guchar)*a++ - (guchar)*b++;
    }
    if (order == 0)
        order = (guchar)*a - (guchar)*b;
    return order != 0 ? order : strcmp(left, right);
}

static void add_unless_folder(GPtrArray *paths, const char *path, const char *member)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, g_strconcat(path, member, NULL));
}

static bool add_folder(GPtrArray *paths, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return agoge_fail_errno(error, "cannot list '%s'", folder);

    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && agoge_path_is_readable(name))
            add_unless_folder(paths, path, "");
    }
    return paths->len > 0 || agoge_fail(error, AGOGE_ERROR_INPUT,
                                        "the folder '%s' has no data files or pictures", folder);
}

/* Each match gets the pattern's member, if it names one in a container. */
static bool add_matches(GPtrArray *paths, const char *pattern, GError **error)
{
    g_autofree char *files = agoge_path_get_file(pattern);
    glob_t found = {0};

    if (glob(files, GLOB_NOSORT | GLOB_BRACE, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_unless_folder(paths, found.gl_pathv[i], pattern + strlen(files));
    }
    globfree(&found);
    return paths->len > 0 || agoge_fail(error, AGOGE_ERROR_INPUT, "no file matches '%s'", pattern);
}

GPtrArray *agoge_list_files(const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (g_file_test(pattern, G_FILE_TEST_IS_DIR) ? !add_folder(paths, pattern, error)
                                                 : !add_matches(paths, pattern, error))
        return NULL;
    g_ptr_array_sort(paths, compare_naturally);
    return g_steal_pointer(&paths);
}

char *agoge_find_pattern(const char *text, const AgogeType *type)
{
    const char *path = g_str_has_prefix(text, "file:") ? text + strlen("file:") : text;
    g_autofree char *full = g_str_has_prefix(path, "~/")
                                ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                : g_strdup(path);
    g_autofree char *file = agoge_path_get_file(full);
    g_auto(AgogeValue) value = {0};
    bool is_literal = agoge_value_read(text, type, "", false, &value, NULL) && !value.path;
    bool has_wildcards =
        !is_literal && strpbrk(file, "*?[{") && !g_file_test(file, G_FILE_TEST_EXISTS);

    return has_wildcards || g_file_test(full, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&full) : NULL;
}

char *agoge_path_get_stem(const char *path)
{
    g_autofree char *file = agoge_path_get_file(path);
    char *stem = g_path_get_basename(file);
    char *dot = strrchr(stem, '.');

    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}
