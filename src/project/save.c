#include <string.h>

#include "formats/output.h"
#include "model/error.h"
#include "model/settings.h"
#include "project/file.h"
#include "project/project.h"

typedef struct {
    const AgogeSettings *settings;
    const char *path;
    GKeyFile *keys;
    GHashTable *written; /* "group\nkey" */
} ProjectWriter;

static void mark_written(ProjectWriter *writer, const char *group, const char *key)
{
    g_hash_table_add(writer->written, g_strconcat(group, "\n", key, NULL));
}

/* GKeyFile's own writer leaves a last space bare, and lines and items are stripped when read. */
static void append_escaped(GString *out, const char *text, bool is_item)
{
    for (const char *at = text; *at; at++) {
        static const char special[] = "\\\n\r\t ;";
        const char *found = strchr(special, *at);
        bool is_bare = (*at == ' ' && at != text && at[1]) || (*at == ';' && !is_item);

        if (found && !is_bare)
            g_string_append_printf(out, "\\%c", "\\nrts;"[found - special]);
        else
            g_string_append_c(out, *at);
    }
}

/* `option` is as for agoge_move_paths(). Unless `is_list`, there is one item. */
static void write_items(ProjectWriter *writer, const char *group, const char *key,
                        const char *option, const char *const *items, bool is_list)
{
    g_autoptr(GString) escaped = g_string_new(NULL);

    for (; *items; items++) {
        g_autofree char *moved =
            agoge_move_paths(option, *items, agoge_path_into_project, writer->path);
        append_escaped(escaped, moved, is_list);
        g_string_append(escaped, is_list ? ";" : "");
    }
    g_key_file_set_value(writer->keys, group, key, escaped->str);
    mark_written(writer, group, key);
}

static void write_text(ProjectWriter *writer, const char *group, const char *key,
                       const char *option, const char *text)
{
    write_items(writer, group, key, option, (const char *[]){text, NULL}, false);
}

static void write_option(ProjectWriter *writer, const AgogeOption *option)
{
    const char *const *items = agoge_settings_get_list(writer->settings, option->name);

    if (!*items || !agoge_option_is_stored(option))
        return;
    if (option->kind != AGOGE_OPTION_NAMED)
        write_items(writer, "project", option->name, option->name, items,
                    option->kind == AGOGE_OPTION_LIST);
    for (; option->kind == AGOGE_OPTION_NAMED && *items; items++) {
        g_autofree char *key = g_strconcat(option->name, ".", *items, NULL);
        write_text(writer, "project", key, option->name,
                   agoge_settings_get_named(writer->settings, option->name, *items));
    }
}

/* Keys are changed in place, so that comments stay. This removes those that are no longer set. */
static void remove_others(ProjectWriter *writer, const char *group)
{
    g_auto(GStrv) keys = g_key_file_get_keys(writer->keys, group, NULL, NULL);

    for (char **key = keys; key && *key; key++) {
        g_autofree char *name = g_strconcat(group, "\n", *key, NULL);
        if (!strchr(*key, '[') && !g_hash_table_contains(writer->written, name))
            g_key_file_remove_key(writer->keys, group, *key, NULL);
    }
}

/* A step that names the project's own source follows that to its new place. */
static void move_source(ProjectWriter *writer, const AgogeProjectFile *file, const char *group,
                        const char *key, const char *text)
{
    g_autofree char *own = agoge_project_file_get(file, "project", "source");
    g_autofree char *path = agoge_paths_are_equal(text, own)
                                ? g_strdup(agoge_settings_get_source_path(writer->settings))
                                : agoge_path_from_project(text, file->pipeline->path);
    g_autofree char *moved = agoge_path_into_project(path, writer->path);

    write_text(writer, group, key, "source", moved);
}

/* Steps' sources and the variants for types of device are in the file alone, not in the settings.
 * Their paths have to hold from the new folder too. */
static void move_key(ProjectWriter *writer, const AgogeProjectFile *file, const char *group,
                     const char *key)
{
    g_autofree char *name = g_strndup(key, strcspn(key, ".["));
    g_autofree char *text = agoge_project_file_get(file, group, key);
    bool is_variant = strchr(key, '[') != NULL;
    bool is_option = is_variant && g_str_equal(group, "project");

    if (g_str_equal(name, "source") && (is_option || g_str_has_prefix(group, "step "))) {
        move_source(writer, file, group, key, text);
    } else if (is_option && g_str_equal(name, "include")) {
        g_auto(GStrv) folders = agoge_project_file_get_list(file, group, key);
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *written = *folder;
            *folder = agoge_path_from_project(written, file->pipeline->path);
        }
        write_items(writer, group, key, name, (const char *const *)folders, true);
    } else if ((is_option && strchr(key, '.')) || (is_variant && g_str_equal(group, "values"))) {
        const char *option = is_option ? name : NULL;
        g_autofree char *found =
            agoge_move_paths(option, text, agoge_path_from_project, file->pipeline->path);
        write_text(writer, group, key, option, found);
    }
}

static void move_keys(ProjectWriter *writer, const AgogeProjectFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);

    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file->keys, *group, NULL, NULL);
        for (char **key = keys; *key; key++)
            move_key(writer, file, *group, *key);
    }
}

static void write_settings(ProjectWriter *writer)
{
    const AgogeSettings *settings = writer->settings;
    g_autofree char *source =
        agoge_path_into_project(agoge_settings_get_source_path(settings), writer->path);

    write_text(writer, "project", "format", "format", G_STRINGIFY(AGOGE_PROJECT_FORMAT));
    write_text(writer, "project", "source", "source", source);
    mark_written(writer, "project", "results");
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        write_option(writer, agoge_get_option(i));
    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++) {
        if (agoge_settings_get_value(settings, *name))
            write_text(writer, "values", *name, NULL, agoge_settings_get_value(settings, *name));
    }
    remove_others(writer, "project");
    remove_others(writer, "values");
}

bool agoge_project_save(const AgogeSettings *settings, const char *path, GError **error)
{
    const char *source = agoge_settings_get_source_path(settings);
    if (!source)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a project needs a saved source file");

    g_autoptr(AgogeSettings) opened = NULL;
    if (agoge_is_project_path(source) && !(settings = opened = agoge_project_open(settings, error)))
        return false;
    const AgogePipeline *pipeline = agoge_settings_get_pipeline(settings);
    g_autoptr(AgogeProjectFile) file =
        agoge_project_file_new(pipeline->path, pipeline->text ? pipeline->text : "", NULL, error);
    if (!file)
        return false;

    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ProjectWriter writer = {settings, path, file->keys, written};
    move_keys(&writer, file);
    write_settings(&writer);

    gsize size;
    g_autofree char *text = g_key_file_to_data(file->keys, &size, NULL);
    if (!g_utf8_validate_len(text, size, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a project is UTF-8, but one of its paths or values is not");
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(text, size, path, error);
    return output && agoge_output_commit(output, error);
}
