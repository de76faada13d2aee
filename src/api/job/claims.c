#include "api/job/claims.h"

#include <sys/stat.h>

#include "api/job/private.h"
#include "formats/format.h"
#include "formats/output.h"
#include "model/error.h"

/* The same for every path of one file, whether it exists yet or not. Two names of one stream, such
 * as /dev/stdout and /dev/stderr on a terminal, stay apart: neither replaces the other. */
static char *identify_file(const char *path)
{
    g_autofree char *target = agoge_follow_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *base = g_path_get_basename(target);
    struct stat file;
    bool exists = stat(path, &file) == 0;

    if (exists && S_ISREG(file.st_mode))
        return g_strdup_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    if (!exists && stat(folder, &file) == 0)
        return g_strdup_printf("%ju:%ju/%s", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino, base);
    return g_canonicalize_filename(path, NULL);
}

/* Each array in a container counts as a file of its own. */
static char *identify(const char *path)
{
    const AgogeFormat *format = agoge_format_find_reader(path, NULL);
    g_autofree char *file = agoge_path_get_file(path);
    g_autofree char *identity = identify_file(file);
    g_autofree char *member =
        format && format->merge && (agoge_path_get_member(path) || agoge_container_exists(path))
            ? format->identify_member(path)
            : NULL;

    return g_strconcat(identity, member ? ":" : NULL, member, NULL);
}

/* `path` may be NULL. */
static void set_role(AgogeClaims *claims, const char *path, AgogeFileRole role)
{
    g_autofree char *file = path ? agoge_path_get_file(path) : NULL;

    if (path && (role == AGOGE_FILE_OUTPUT || g_file_test(file, G_FILE_TEST_IS_REGULAR)))
        g_hash_table_insert(claims, identify(path), GINT_TO_POINTER(role));
}

static char *get_path_of_value(const char *text)
{
    g_auto(AgogeValue) value = {0};

    if (text)
        agoge_value_read(text, agoge_type_number(AGOGE_DOUBLE, 1), "", false, &value, NULL);
    return g_steal_pointer(&value.path);
}

static void add_value(AgogeClaims *claims, const char *text)
{
    g_autofree char *path = get_path_of_value(text);
    set_role(claims, path, AGOGE_FILE_INPUT);
}

AgogeClaims *agoge_claims_new(const AgogeJob *job)
{
    const AgogeSettings *settings = job->settings;
    AgogeClaims *claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (const char *const *path = agoge_result_get_files(job->context.result); *path; path++)
        set_role(claims, *path, AGOGE_FILE_INPUT);
    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++)
        add_value(claims, agoge_settings_get_value(settings, *name));
    for (const char *const *name = agoge_settings_get_options(settings)->expected; *name; name++)
        add_value(claims, agoge_settings_get_options_of(settings, *name)->expect);

    set_role(claims, agoge_settings_get_pipeline(settings)->path, AGOGE_FILE_PROGRAM);
    set_role(claims, agoge_settings_get_source_path(settings), AGOGE_FILE_PROGRAM);
    for (unsigned i = 0; i < job->n_modules; i++) {
        const AgogeSource *source = job->modules[i].source;
        for (size_t j = 0; source && source->paths[j]; j++)
            set_role(claims, source->paths[j], AGOGE_FILE_PROGRAM);
    }
    return claims;
}

AgogeFileRole agoge_claims_get_role(AgogeClaims *claims, const char *path)
{
    g_autofree char *identity = identify(path);
    return (AgogeFileRole)GPOINTER_TO_INT(g_hash_table_lookup(claims, identity));
}

AgogeFileRole agoge_claims_take(AgogeClaims *claims, const char *path)
{
    AgogeFileRole role = agoge_claims_get_role(claims, path);

    set_role(claims, path, AGOGE_FILE_OUTPUT);
    return role;
}

bool agoge_value_names_file(const char *text, const char *path)
{
    g_autofree char *named = get_path_of_value(text);
    g_autofree char *first = named ? identify(named) : NULL;
    g_autofree char *second = identify(path);

    return g_strcmp0(first, second) == 0;
}

bool agoge_fail_over_program(const char *path, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is this run's source, header or project, and would be lost; save "
                      "under another name",
                      path);
}
