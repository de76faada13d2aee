#include "tools/batch/items.h"

#include <string.h>

#include "api/job/job.h"
#include "draft/images.h"
#include "model/error.h"
#include "model/settings.h"
#include "report/element-text.h"
#include "tools/batch/listing.h"
#include "value/value.h"

typedef struct {
    AgogeJob *job;
    AgogeItems *items;
    const AgogeSchedule *schedule; /* tells which parameter, if any, takes a value */
    GPtrArray *other_files;        /* that the named ones lead to */
} Opening;

/* What numbers that are written out or generated become. */
static const AgogeType *get_written_type(const AgogeParam *param)
{
    if (!param)
        return agoge_type_number(AGOGE_DOUBLE, 1);
    return param->type ? param->type : agoge_type_number(AGOGE_FLOAT, 1);
}

static bool read_value(const AgogeParam *param, const char *name, const char *text,
                       AgogeValue *value, GError **error)
{
    return agoge_value_read(text, get_written_type(param), name, param && param->is_symbol, value,
                            error);
}

/* The folder or the pattern that a value names, or NULL. */
static char *find_pattern(const char *text, const AgogeType *type)
{
    const char *path = g_str_has_prefix(text, "file:") ? text + strlen("file:") : text;
    g_autofree char *full = g_str_has_prefix(path, "~/")
                                ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                : g_strdup(path);
    g_auto(AgogeValue) value = {0};
    bool is_literal = agoge_value_read(text, type, "", false, &value, NULL) && !value.path;
    bool has_wildcards =
        !is_literal && strpbrk(path, "*?[{") && !g_file_test(full, G_FILE_TEST_EXISTS);

    return has_wildcards || g_file_test(full, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&full) : NULL;
}

static AgogeReadRequest start_reading(const Opening *opening, const char *name, const char *path)
{
    AgogeReadRequest request = agoge_make_read_request(
        opening->items->settings, name, agoge_schedule_find_param(opening->schedule, name), path);

    request.notes = agoge_job_get_result(opening->job)->diagnostics;
    request.other_files = opening->other_files;
    agoge_result_add_file(agoge_job_get_result(opening->job), path);
    return request;
}

static AgogeStack *open_stack(const Opening *opening, const char *text, GError **error)
{
    AgogeItems *items = opening->items;
    const AgogeParam *param = agoge_schedule_find_param(opening->schedule, items->name);
    g_auto(AgogeValue) value = {0};

    if (!read_value(param, items->name, text, &value, error))
        return NULL;
    if (value.data && agoge_array_get_shape(value.data)->rank == 1 &&
        agoge_array_get_type(value.data)->kind == AGOGE_TYPE_NUMBER)
        items->list = agoge_array_ref(value.data);
    if (value.data)
        return agoge_stack_new_for_array(value.data);
    if (value.path) {
        items->stack_path = g_strdup(value.path);
        AgogeReadRequest request = start_reading(opening, items->name, value.path);
        return agoge_stack_open(&request, error);
    }
    if (value.shape.rank == 0)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' has no slices; give it a shape, as in random:64x64x10", text);
    g_autoptr(AgogeArray) made =
        agoge_generator_make(&value.generator, get_written_type(param), &value.shape, error);
    return made ? agoge_stack_new_for_array(made) : NULL;
}

static bool list_files(const Opening *opening, const char *pattern, GError **error)
{
    AgogeItems *items = opening->items;

    items->files = agoge_list_files(pattern, error);
    if (!items->files)
        return false;
    items->unit = "file";
    items->count = items->files->len;
    for (size_t i = 0; i < items->count; i++)
        agoge_result_add_file(agoge_job_get_result(opening->job), items->files->pdata[i]);
    return true;
}

static bool find_items(const Opening *opening, GError **error)
{
    AgogeItems *items = opening->items;
    const char *name = items->name;
    const char *text = agoge_settings_get_value(items->settings, name);
    AgogeArray *array = agoge_settings_get_array(items->settings, name);

    if (!opening->schedule->pipeline->has_steps &&
        !agoge_kernel_find_param(opening->schedule->tasks->kernel, name, error))
        return false;
    if (!text && !array)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "it has no value; write %s=stack.tif or %s='shots/*.tif'", name, name);

    g_autofree char *pattern =
        text ? find_pattern(text,
                            get_written_type(agoge_schedule_find_param(opening->schedule, name)))
             : NULL;
    if (pattern)
        return list_files(opening, pattern, error);
    items->stack = array ? agoge_stack_new_for_array(array) : open_stack(opening, text, error);
    if (!items->stack)
        return false;
    items->unit = items->list ? "value" : "slice";
    items->count = agoge_stack_get_count(items->stack);
    return items->count > 0 || agoge_fail(error, AGOGE_ERROR_INPUT, "the stack is empty");
}

/* What is no file, or cannot be understood, is left for the items' plans. */
static bool read_once(const Opening *opening, const AgogeParam *param, const char *name,
                      GError **error)
{
    AgogeSettings *settings = opening->items->settings;
    const char *text = agoge_settings_get_value(settings, name);
    g_auto(AgogeValue) value = {0};

    if (!param || !text || !read_value(param, name, text, &value, NULL) || !value.path)
        return true;
    AgogeReadRequest request = start_reading(opening, name, value.path);
    g_autoptr(AgogeArray) array = agoge_value_load(&request, error);
    if (!array) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    agoge_settings_set_array(settings, name, array);
    return true;
}

static bool read_others(const Opening *opening, GError **error)
{
    AgogeItems *items = opening->items;

    for (const char *const *name =
             agoge_settings_get_value_names(agoge_job_get_settings(opening->job));
         *name; name++) {
        const AgogeParam *param = agoge_schedule_find_param(opening->schedule, *name);
        if (g_str_equal(*name, items->name))
            continue;
        if (!read_once(opening, param, *name, error))
            return false;

        /* In a project, another step may write what this parameter only reads. */
        bool is_constant = !opening->schedule->pipeline->has_steps && param &&
                           param->access == AGOGE_ACCESS_READ_ONLY;
        if (!is_constant && agoge_settings_get_array(items->settings, *name))
            g_ptr_array_add(items->changeable, g_strdup(*name));
    }
    return true;
}

static bool open_values(const Opening *opening, GError **error)
{
    if (find_items(opening, error))
        return read_others(opening, error);
    g_prefix_error(error, "--each %s: ", opening->items->name);
    return false;
}

AgogeItems *agoge_items_open(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeItems) items = g_new0(AgogeItems, 1);
    g_autoptr(GPtrArray) other_files = g_ptr_array_new_with_free_func(g_free);
    Opening opening = {job, items, .other_files = other_files};

    items->name = g_strdup(agoge_settings_get_options(agoge_job_get_settings(job))->each);
    items->changeable = g_ptr_array_new_with_free_func(g_free);
    items->settings = agoge_settings_copy(agoge_job_get_settings(job));
    agoge_settings_set(items->settings, "each", NULL, NULL);

    g_autoptr(AgogeExecutor) executor = agoge_job_bind(job, error);
    opening.schedule = executor ? agoge_executor_get_schedule(executor) : NULL;
    bool is_open = executor && open_values(&opening, error);
    for (unsigned i = 0; i < other_files->len; i++)
        agoge_result_add_file(agoge_job_get_result(job), other_files->pdata[i]);
    return is_open ? g_steal_pointer(&items) : NULL;
}

void agoge_items_free(AgogeItems *items)
{
    if (!items)
        return;
    g_clear_pointer(&items->files, g_ptr_array_unref);
    agoge_stack_free(items->stack);
    agoge_array_unref(items->list);
    agoge_settings_free(items->settings);
    g_ptr_array_unref(items->changeable);
    g_free(items->stack_path);
    g_free(items->name);
    g_free(items);
}

char *agoge_items_get_label(const AgogeItems *items, size_t index)
{
    if (items->files)
        return g_strdup(items->files->pdata[index]);
    if (!items->list)
        return g_strdup_printf("slice %zu", index);

    const AgogeType *type = agoge_array_get_type(items->list);
    g_autofree char *value = agoge_element_to_text(
        type, (const char *)agoge_array_get_data(items->list) + index * type->size, false);
    return g_strconcat(items->name, "=", value, NULL);
}

char *agoge_items_get_stem(const AgogeItems *items, size_t index)
{
    const char *path = items->files ? items->files->pdata[index] : items->stack_path;
    char *stem = g_path_get_basename(path ? path : items->name);
    char *dot = strrchr(stem, '.');

    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

static bool give_array(AgogeSettings *settings, const char *name, AgogeArray *array)
{
    if (!array)
        return false;
    agoge_settings_set_array(settings, name, array);
    agoge_array_unref(array);
    return true;
}

AgogeSettings *agoge_items_make_settings(AgogeItems *items, size_t index, AgogeDiagnostics *notes,
                                         GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(items->settings);

    for (guint i = 0; i < items->changeable->len; i++) {
        const char *name = items->changeable->pdata[i];
        if (!give_array(settings, name,
                        agoge_array_copy(agoge_settings_get_array(settings, name), error)))
            return NULL;
    }
    if (items->files) {
        g_autofree char *value = g_strconcat("file:", items->files->pdata[index], NULL);
        agoge_settings_set_value(settings, items->name, value);
    } else if (!give_array(settings, items->name,
                           agoge_stack_read(items->stack, index, notes, error))) {
        return NULL;
    }
    return g_steal_pointer(&settings);
}
