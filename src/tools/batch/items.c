/* What a batch goes through, and the values that each item starts from. */
#include <glob.h>
#include <string.h>

#include "draft/images.h"
#include "formats/format.h"
#include "model/error.h"
#include "model/settings.h"
#include "report/array-text.h"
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

static void add_unless_folder(GPtrArray *paths, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, g_strdup(path));
}

static bool add_folder(GPtrArray *paths, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return agoge_fail_errno(error, "cannot list '%s'", folder);

    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && agoge_path_is_readable(name))
            add_unless_folder(paths, path);
    }
    return paths->len > 0 || agoge_fail(error, AGOGE_ERROR_INPUT,
                                        "the folder '%s' has no data files or pictures", folder);
}

static bool add_matches(GPtrArray *paths, const char *pattern, GError **error)
{
    glob_t found = {0};

    if (glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_unless_folder(paths, found.gl_pathv[i]);
    }
    globfree(&found);
    return paths->len > 0 || agoge_fail(error, AGOGE_ERROR_INPUT, "no file matches '%s'", pattern);
}

/* The files that a pattern matches, or those in a folder that have a readable extension,
 * in natural order: 2.tif comes before 10.tif. Fails if there are none. */
static GPtrArray *list_files(const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (g_file_test(pattern, G_FILE_TEST_IS_DIR) ? !add_folder(paths, pattern, error)
                                                 : !add_matches(paths, pattern, error))
        return NULL;
    g_ptr_array_sort(paths, compare_naturally);
    return g_steal_pointer(&paths);
}

typedef struct {
    AgogeBatch *batch;
    const AgogeSchedule *schedule; /* tells which parameter, if any, takes a value */
    GPtrArray *other_files;        /* that the named ones lead to */
} Opening;

/* The type for numbers that are written out or generated, as in gain=1,2,3. */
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
        opening->batch->settings, name, agoge_schedule_find_param(opening->schedule, name), path);

    request.notes = opening->batch->result->diagnostics;
    request.other_files = opening->other_files;
    agoge_result_add_file(opening->batch->result, path);
    return request;
}

static AgogeStack *open_stack(const Opening *opening, const char *text, GError **error)
{
    AgogeBatch *batch = opening->batch;
    const AgogeParam *param = agoge_schedule_find_param(opening->schedule, batch->name);
    g_auto(AgogeValue) value = {0};

    if (!read_value(param, batch->name, text, &value, error))
        return NULL;
    if (value.data && agoge_array_get_shape(value.data)->rank == 1 &&
        agoge_array_get_type(value.data)->kind == AGOGE_TYPE_NUMBER)
        batch->list = agoge_array_ref(value.data);
    if (value.data)
        return agoge_stack_new_for_array(value.data);
    if (value.path) {
        batch->stack_path = g_strdup(value.path);
        AgogeReadRequest request = start_reading(opening, batch->name, value.path);
        AgogeStack *stack = agoge_stack_open(&request, error);
        agoge_settings_set_named(batch->settings, "select", batch->name, NULL, NULL);
        return stack;
    }
    if (value.shape.rank == 0)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' has no slices; give it a shape, as in random:64x64x10", text);
    g_autoptr(AgogeArray) made =
        agoge_generator_make(&value.generator, get_written_type(param), &value.shape, error);
    return made ? agoge_stack_new_for_array(made) : NULL;
}

static bool find_items(const Opening *opening, GError **error)
{
    AgogeBatch *batch = opening->batch;
    const char *name = batch->name;
    const char *text = agoge_settings_get_value(batch->settings, name);
    AgogeArray *array = agoge_settings_get_array(batch->settings, name);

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
    if (pattern) {
        batch->files = list_files(pattern, error);
        batch->unit = "file";
        batch->count = batch->files ? batch->files->len : 0;
        for (size_t i = 0; i < batch->count; i++)
            agoge_result_add_file(batch->result, batch->files->pdata[i]);
        return batch->files != NULL;
    }
    batch->stack = array ? agoge_stack_new_for_array(array) : open_stack(opening, text, error);
    if (!batch->stack)
        return false;
    batch->unit = batch->list ? "value" : "slice";
    batch->count = agoge_stack_get_count(batch->stack);
    return batch->count > 0 || agoge_fail(error, AGOGE_ERROR_INPUT, "the stack is empty");
}

/* Reads an input's file once for all items. Any other value, or a wrong one, is left to them. */
static bool read_once(const Opening *opening, const AgogeParam *param, const char *name,
                      GError **error)
{
    AgogeSettings *settings = opening->batch->settings;
    const char *text = agoge_settings_get_value(settings, name);
    g_auto(AgogeValue) value = {0};

    if (!param || !text || !read_value(param, name, text, &value, NULL) || !value.path)
        return true;
    AgogeReadRequest request = start_reading(opening, name, value.path);
    g_autoptr(AgogeArray) array = agoge_value_load(&request, error);
    if (!array)
        return agoge_blame(error, "%s: ", name);
    agoge_settings_set_array(settings, name, array);
    return agoge_settings_set_named(settings, "select", name, NULL, error);
}

static bool read_others(const Opening *opening, GError **error)
{
    AgogeBatch *batch = opening->batch;
    const AgogeSettings *given = agoge_job_get_settings(batch->job);

    for (const char *const *name = agoge_settings_get_value_names(given); *name; name++) {
        const AgogeParam *param = agoge_schedule_find_param(opening->schedule, *name);
        if (g_str_equal(*name, batch->name))
            continue;
        if (!read_once(opening, param, *name, error))
            return false;

        /* In a project, another step may write what this parameter only reads. */
        bool is_constant = !opening->schedule->pipeline->has_steps && param &&
                           param->access == AGOGE_ACCESS_READ_ONLY;
        if (!is_constant && agoge_settings_get_array(batch->settings, *name))
            g_ptr_array_add(batch->changeable, g_strdup(*name));
    }
    return true;
}

bool agoge_batch_find_items(AgogeBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) other_files = g_ptr_array_new_with_free_func(g_free);

    batch->name = agoge_settings_get_options(agoge_job_get_settings(batch->job))->each;
    batch->changeable = g_ptr_array_new_with_free_func(g_free);
    batch->settings = agoge_settings_copy(agoge_job_get_settings(batch->job));
    agoge_settings_set(batch->settings, "each", NULL, NULL);

    g_autoptr(AgogeExecutor) executor = agoge_job_bind(batch->job, error);
    if (!executor)
        return false;

    Opening opening = {batch, agoge_executor_get_schedule(executor), other_files};
    bool is_found = find_items(&opening, error);
    if (!is_found)
        g_prefix_error(error, "--each %s: ", batch->name);
    bool is_read = is_found && read_others(&opening, error);
    for (unsigned i = 0; i < other_files->len; i++)
        agoge_result_add_file(batch->result, other_files->pdata[i]);
    return is_read;
}

char *agoge_batch_get_label(const AgogeBatch *batch)
{
    if (batch->files)
        return g_strdup(batch->files->pdata[batch->index]);
    if (!batch->list)
        return g_strdup_printf("slice %zu", batch->index);

    const AgogeType *type = agoge_array_get_type(batch->list);
    g_autofree char *value = agoge_element_to_text(
        type, (const char *)agoge_array_get_data(batch->list) + batch->index * type->size, false);
    return g_strconcat(batch->name, "=", value, NULL);
}

/* Takes `array`, which is NULL after a failure. */
static bool give_array(AgogeSettings *settings, const char *name, AgogeArray *array)
{
    if (!array)
        return false;
    agoge_settings_set_array(settings, name, array);
    agoge_array_unref(array);
    return true;
}

AgogeSettings *agoge_batch_make_settings(AgogeBatch *batch, AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(batch->settings);

    for (guint i = 0; i < batch->changeable->len; i++) {
        const char *name = batch->changeable->pdata[i];
        if (!give_array(settings, name,
                        agoge_array_copy(agoge_settings_get_array(settings, name), error)))
            return NULL;
    }
    if (batch->files) {
        g_autofree char *value = g_strconcat("file:", batch->files->pdata[batch->index], NULL);
        agoge_settings_set_value(settings, batch->name, value);
    } else if (!give_array(settings, batch->name,
                           agoge_stack_read(batch->stack, batch->index, notes, error))) {
        return NULL;
    }
    return g_steal_pointer(&settings);
}
