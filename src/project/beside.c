/* From a source to the project that names it. */
#include <agoge/unstable/support.h>
#include <string.h>

#include "model/settings.h"
#include "project/project.h"

static bool is_about(const AgogeSettings *project, const char *source)
{
    g_autofree char *own = g_canonicalize_filename(agoge_settings_get_source_path(project), NULL);
    return g_str_equal(own, source) || agoge_settings_has_step_source(project, source);
}

static AgogeSettings *load_if_about(const char *path, const char *source, GError **error)
{
    g_autoptr(AgogeSettings) project =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? agoge_project_load(path, error) : NULL;
    return project && is_about(project, source) ? g_steal_pointer(&project) : NULL;
}

/* Projects that do not load are passed over, since they may be about any source. */
static AgogeSettings *search_folder(const char *source)
{
    g_autofree char *folder = g_path_get_dirname(source);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    AgogeSettings *project = NULL;
    GSList *paths = NULL;

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (agoge_is_project_path(name))
            paths = g_slist_insert_sorted(paths, g_build_filename(folder, name, NULL),
                                          (GCompareFunc)strcmp);
    }
    for (const GSList *path = paths; path && !project; path = path->next)
        project = load_if_about(path->data, source, NULL);
    g_slist_free_full(paths, g_free);
    return project;
}

AgogeSettings *agoge_project_find_for_source(const AgogeSettings *settings, GError **error)
{
    const char *path = agoge_settings_get_source_path(settings);
    g_autofree char *source = g_canonicalize_filename(path, NULL);
    const char *dot = strrchr(strrchr(source, '/'), '.');
    g_autofree char *stem = g_strndup(source, dot ? (size_t)(dot - source) : strlen(source));
    g_autofree char *namesake = g_strconcat(stem, ".agoge", NULL);
    GError *failure = NULL;
    AgogeSettings *project = load_if_about(namesake, source, &failure);

    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    if (!project)
        project = search_folder(source);
    if (!project)
        return agoge_settings_copy(settings);
    agoge_settings_override(project, settings, NULL);
    agoge_settings_set_source(project, path, agoge_settings_get_source_text(settings));
    return project;
}
