/* From a project's file to settings, and from a source to the project that names it. */
#include <agoge/unstable/support.h>
#include <math.h>
#include <string.h>

#include "model/error.h"
#include "model/options.h"
#include "model/settings.h"
#include "model/text.h"
#include "project/file.h"
#include "project/project.h"
#include "source/source-file.h"

bool agoge_is_project_path(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && g_ascii_strcasecmp(dot, ".agoge") == 0;
}

bool agoge_option_is_stored(const AgogeOption *option)
{
    return option->kind != AGOGE_OPTION_SWITCH && !g_str_equal(option->name, "destination");
}

static bool check_format(const AgogeProjectFile *file, GError **error)
{
    const AgogeKey *key = agoge_key_read(file, "project", "format");
    guint64 format;

    if (!key)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, &(AgogePlace){file->pipeline->path, 1, 1},
                             "this is not a project: it lacks format=%d under [project]",
                             AGOGE_PROJECT_FORMAT);
    if (!g_ascii_string_to_unsigned(key->text, 10, 1, G_MAXUINT64, &format, NULL))
        return agoge_key_fail(key, error, "write format=%d", AGOGE_PROJECT_FORMAT);
    return format <= AGOGE_PROJECT_FORMAT ||
           agoge_key_fail(key, error, "format %s needs a newer Agoge; this one reads format %d",
                          key->text, AGOGE_PROJECT_FORMAT);
}

static const AgogeOption *find_stored_option(const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, "source", "results", NULL);
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        if (agoge_option_is_stored(option) && g_str_equal(option->name, name))
            return option;
        if (agoge_option_is_stored(option))
            g_strv_builder_add(builder, option->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = agoge_hint(name, (const char *const *)names, "it can have");
    agoge_fail(error, AGOGE_ERROR_INPUT, "there is no such key%s", hint);
    return NULL;
}

static bool read_option(const AgogeProjectFile *file, AgogeSettings *settings, const char *key,
                        GError **error)
{
    g_auto(GStrv) parts = g_strsplit(key, ".", 2);
    const AgogeOption *option = find_stored_option(parts[0], error);
    if (!option)
        return false;
    if (option->kind == AGOGE_OPTION_NAMED && !parts[1])
        return agoge_fail(error, AGOGE_ERROR_INPUT, "write %s.NAME=, with a value's name", key);

    g_autofree char *text = agoge_project_file_get(file, "project", key);
    g_auto(GStrv) items = option->kind == AGOGE_OPTION_LIST
                              ? agoge_project_file_get_list(file, "project", key)
                              : g_strdupv((char *[]){text, NULL});
    for (char **item = items; *item; item++) {
        g_autofree char *moved =
            agoge_move_paths(option->name, *item, agoge_path_from_project, file->pipeline->path);
        if (parts[1] ? !agoge_settings_set_named(settings, option->name, parts[1], moved, error)
                     : !agoge_settings_set(settings, option->name, moved, error))
            return false;
    }
    return true;
}

static bool read_options(const AgogeProjectFile *file, AgogeSettings *settings, GError **error)
{
    static const char *const own_keys[] = {"format", "source", "results", NULL};
    g_autofree char *source = agoge_project_file_get(file, "project", "source");
    g_auto(GStrv) keys = agoge_project_file_get_keys(file, "project");

    for (char **key = keys; *key; key++) {
        if (!g_strv_contains(own_keys, *key) && !read_option(file, settings, *key, error))
            return agoge_key_blame(agoge_key_read(file, "project", *key), error);
    }
    if (!source || !*source || agoge_is_project_path(source))
        return agoge_key_fail(agoge_key_read(file, "project", source ? "source" : NULL), error,
                              "name the kernels' file: source=NAME.cl");
    g_autofree char *path = agoge_path_from_project(source, file->pipeline->path);
    agoge_settings_set_source(settings, path, NULL);
    return true;
}

static AgogeSettings *read_project(const char *path, const char *text, const char *variant,
                                   GError **error)
{
    g_autoptr(AgogeProjectFile) file = agoge_project_file_new(path, text, variant, error);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    if (!file || !check_format(file, error) || !read_options(file, settings, error) ||
        !agoge_project_file_read_pipeline(file, error))
        return NULL;

    const AgogePipeline *pipeline = file->pipeline;
    for (guint i = 0; i < pipeline->values->len; i++) {
        const AgogePipelineValue *value = pipeline->values->pdata[i];
        if (value->value)
            agoge_settings_set_value(settings, value->name, value->value->text);
    }
    agoge_settings_set_pipeline(settings, pipeline);
    return g_steal_pointer(&settings);
}

AgogeSettings *agoge_project_load(const char *path, GError **error)
{
    g_autofree char *text = agoge_source_text_read(path, error);
    return text ? read_project(path, text, NULL, error) : NULL;
}

AgogeSettings *agoge_project_open(const AgogeSettings *settings, GError **error)
{
    const char *path = agoge_settings_get_source_path(settings);
    const char *text = agoge_settings_get_source_text(settings);
    AgogeSettings *project =
        text ? read_project(path, text, NULL, error) : agoge_project_load(path, error);

    if (project)
        agoge_settings_override(project, settings, NULL);
    return project;
}

AgogeSettings *agoge_project_specialize(const AgogeSettings *settings, const char *variant,
                                        GError **error)
{
    const char *path = agoge_settings_get_pipeline(settings)->path;
    const char *text = agoge_settings_get_pipeline(settings)->text;
    g_autofree char *marker = g_strdup_printf("[%s]", variant);
    if (!text || !strstr(text, marker))
        return agoge_settings_copy(settings);

    g_autoptr(AgogeSettings) plain = read_project(path, text, NULL, error);
    AgogeSettings *special = plain ? read_project(path, text, variant, error) : NULL;
    if (!special)
        return NULL;
    agoge_settings_override(special, settings, plain);
    if (g_str_equal(agoge_settings_get_source_path(special), agoge_settings_get_source_path(plain)))
        agoge_settings_set_source(special, agoge_settings_get_source_path(settings),
                                  agoge_settings_get_source_text(settings));
    return special;
}

bool agoge_project_choose_steps(AgogeSettings *settings, const char *variant, GError **error)
{
    g_autoptr(AgogeSettings) special = agoge_project_specialize(settings, variant, error);
    if (special)
        agoge_settings_set_pipeline(settings, agoge_settings_get_pipeline(special));
    return special != NULL;
}

AgogeSettings *agoge_project_pick_own_outputs(const AgogeSettings *settings)
{
    const AgogePipeline *pipeline = agoge_settings_get_pipeline(settings);
    g_autoptr(AgogeSettings) project =
        pipeline->text && agoge_settings_saves_files(settings)
            ? read_project(pipeline->path, pipeline->text, NULL, NULL)
            : NULL;
    AgogeSettings *own = agoge_settings_new();

    for (const char *const *option = agoge_get_saving_options(); *option; option++) {
        for (const char *const *name = agoge_settings_get_list(settings, *option); *name; name++) {
            const char *path = agoge_settings_get_named(settings, *option, *name);
            if (!project || g_strcmp0(path, agoge_settings_get_named(project, *option, *name)) != 0)
                agoge_settings_set_named(own, *option, *name, path, NULL);
        }
    }
    return own;
}

bool agoge_settings_has_steps(const AgogeSettings *settings)
{
    return agoge_settings_get_pipeline(settings)->has_steps;
}

/* Steps cannot be spelled as flags, so their project stands for the source. */
char *agoge_settings_to_command_line(const AgogeSettings *settings, const char *command)
{
    return agoge_settings_spell(settings, command,
                                agoge_settings_has_steps(settings)
                                    ? agoge_settings_get_pipeline(settings)->path
                                    : agoge_settings_get_source_path(settings));
}

static AgogeSettings *load_if_about(const char *path, const char *source, GError **error)
{
    g_autoptr(AgogeSettings) project =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? agoge_project_load(path, error) : NULL;
    bool is_about =
        project && (agoge_paths_are_equal(agoge_settings_get_source_path(project), source) ||
                    agoge_settings_has_step_source(project, source));
    return is_about ? g_steal_pointer(&project) : NULL;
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

/* What the expressions in [constants] can use. */
#define GROUP_SIZE_WITHOUT_DEVICE 256

typedef struct {
    const AgogeSettings *settings;
    size_t max_group_size;
} ConstantScope;

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    const ConstantScope *scope = data;

    *operand = (AgogeOperand){(double)scope->max_group_size, true};
    if (!member &&
        (g_str_equal(name, "max_group_size") ||
         agoge_look_up_define(agoge_settings_get_options(scope->settings)->defines, name, operand)))
        return true;
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not known before the build; use max_group_size and the constants "
                      "above this one",
                      name);
}

static bool define_constant(AgogeSettings *settings, const AgogeKey *key, ConstantScope *scope,
                            GError **error)
{
    AgogeOperand operand;

    if (!agoge_expression_evaluate(key->expression, &(AgogeExpressionScope){look_up, scope},
                                   &operand, 1, error))
        return false;
    double value = operand.value;
    if (!isfinite(value) || value != floor(value))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this comes to %.15g, but has to be a whole number", value);

    g_autofree char *define = g_strdup_printf("%s=%.0f", key->name, value);
    agoge_settings_redefine(settings, (const char *const[]){define, NULL});
    return true;
}

bool agoge_project_define_constants(AgogeSettings *settings, size_t max_group_size, GError **error)
{
    const GPtrArray *constants = agoge_settings_get_pipeline(settings)->constants;
    ConstantScope scope = {settings, max_group_size ? max_group_size : GROUP_SIZE_WITHOUT_DEVICE};

    for (guint i = 0; i < constants->len; i++) {
        const AgogeKey *key = constants->pdata[i];
        if (!agoge_list_has_stem(agoge_settings_get_options(settings)->defines, key->name, "=") &&
            !define_constant(settings, key, &scope, error))
            return agoge_key_blame(key, error);
    }
    return true;
}
