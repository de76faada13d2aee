/* What a batch goes through, and the values that each item starts from. */
#include "draft/images.h"
#include "model/each.h"
#include "model/error.h"
#include "model/settings.h"
#include "report/array-text.h"
#include "tools/batch/batch.h"
#include "value/value.h"

static bool is_source(const AgogeBatch *batch, const char *name)
{
    for_each_in (const AgogeBatchSource, source, batch->sources) {
        if (g_str_equal(*source->words, name))
            return true;
    }
    return false;
}

/* `text` is a name with its axes, such as "image:z". */
static bool add_source(AgogeBatch *batch, const AgogeSchedule *schedule, const char *text,
                       GError **error)
{
    AgogeBatchSource source = {g_strsplit(text, ":", -1)};
    const char *name = *source.words;
    bool is_repeated = is_source(batch, name);

    source.param = agoge_schedule_find_param(schedule, name);
    g_array_append_val(batch->sources, source);
    if (is_repeated)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it is named twice; for two axes, write %s:z:t",
                          name);
    if (!schedule->pipeline->has_steps &&
        !agoge_kernel_find_param(schedule->tasks->kernel, name, error))
        return false;
    return agoge_batch_open_source(batch, agoge_batch_get_source(batch, batch->sources->len - 1),
                                   error);
}

/* A file that cannot be opened takes its count from any of its partners, so they are paired twice.
 */
static bool pair_sources(const AgogeBatch *batch, GError **error)
{
    for (guint i = 0; i < 2 * batch->sources->len; i++) {
        if (!agoge_batch_pair_sources(agoge_batch_get_source(batch, 0),
                                      agoge_batch_get_source(batch, i % batch->sources->len),
                                      error))
            return agoge_blame(error, "--each %s: ", batch->names);
    }
    return true;
}

static bool find_sources(AgogeBatch *batch, const AgogeSchedule *schedule, GError **error)
{
    g_auto(GStrv) texts = g_strsplit_set(agoge_job_get_options(batch->job)->each, ",;", -1);
    g_autoptr(GString) names = g_string_new(NULL);

    for (char **text = texts; *text; text++) {
        if (!add_source(batch, schedule, g_strstrip(*text), error))
            return agoge_blame(error, "--each %s: ", *text);
        g_string_append_printf(names, "%s%s", names->len ? "," : "",
                               *agoge_batch_get_source(batch, batch->sources->len - 1)->words);
    }
    batch->names = g_strdup(names->str);
    if (batch->sources->len > 1 && !pair_sources(batch, error))
        return false;

    const AgogeBatchSource *first = agoge_batch_get_source(batch, 0);
    batch->unit = first->list ? "value" : first->is_sliced ? "slice" : "file";
    batch->count = first->count;
    return true;
}

/* The array has been selected from already. */
static void give_array(AgogeSettings *settings, const char *name, AgogeArray *array)
{
    agoge_settings_set_array(settings, name, array);
    agoge_settings_set_named(settings, "select", name, NULL, NULL);
}

/* Reads an input's file once for all items. Any other value, or a wrong one, is left to them. */
static bool read_once(AgogeBatch *batch, const AgogeParam *param, const char *name, GError **error)
{
    const char *text = agoge_settings_get_value(batch->settings, name);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_auto(AgogeValue) value = {0};

    if (!param || !text ||
        !agoge_value_read(text, agoge_batch_get_written_type(param), name, param->is_symbol, &value,
                          NULL) ||
        !value.path)
        return true;

    AgogeReadRequest request = agoge_make_read_request(batch->settings, name, param, value.path);
    request.notes = batch->result->diagnostics;
    request.other_files = files;
    g_ptr_array_add(files, g_strdup(value.path));

    /* One that no device could hold is left for each item to stream. */
    const AgogeDevice *device = agoge_job_get_device(batch->job);
    g_autoptr(AgogeBandFile) large =
        device && param->kind == AGOGE_KIND_BUFFER ? agoge_band_file_open(&request, device) : NULL;
    bool is_streamed = large && agoge_shape_get_length(&large->form.shape) >
                                    device->max_buffer_size / param->type->size;
    g_autoptr(AgogeArray) array = is_streamed ? NULL : agoge_value_load(&request, error);
    for (guint i = 0; i < files->len; i++)
        agoge_result_add_file(batch->result, files->pdata[i]);
    if (array)
        give_array(batch->settings, name, array);
    return array || is_streamed || agoge_blame(error, "%s: ", name);
}

static bool read_others(AgogeBatch *batch, const AgogeSchedule *schedule, GError **error)
{
    const AgogeSettings *given = agoge_job_get_settings(batch->job);

    for (const char *const *name = agoge_settings_get_value_names(given); *name; name++) {
        const AgogeParam *param = agoge_schedule_find_param(schedule, *name);
        if (is_source(batch, *name))
            continue;
        if (!read_once(batch, param, *name, error))
            return false;

        const AgogeVariable *variable = agoge_schedule_find_variable(schedule, *name);
        if (variable && variable->owner->is_written &&
            agoge_settings_get_array(batch->settings, *name))
            g_ptr_array_add(batch->changeable, g_strdup(*name));
    }
    return true;
}

bool agoge_batch_find_items(AgogeBatch *batch, GError **error)
{
    batch->changeable = g_ptr_array_new_with_free_func(g_free);
    batch->settings = agoge_settings_copy(agoge_job_get_settings(batch->job));
    agoge_settings_set(batch->settings, "each", NULL, NULL);

    g_autoptr(AgogeExecutor) executor = agoge_job_bind(batch->job, error);
    const AgogeSchedule *schedule = executor ? agoge_executor_get_schedule(executor) : NULL;
    return schedule && find_sources(batch, schedule, error) && read_others(batch, schedule, error);
}

char *agoge_batch_spell_number(const AgogeBatch *batch, size_t index)
{
    const AgogeArray *list = agoge_batch_get_source(batch, 0)->list;
    const AgogeType *type = agoge_array_get_type(list);

    return agoge_element_to_text(
        type, (const char *)agoge_array_get_data(list) + index * type->size, false);
}

char *agoge_batch_get_label(const AgogeBatch *batch, size_t index)
{
    const AgogeBatchSource *source = agoge_batch_get_source(batch, 0);
    const AgogeStack *stack = agoge_batch_source_find_stack(source, index);
    g_autofree char *number = source->list ? agoge_batch_spell_number(batch, index) : NULL;

    if (number)
        return g_strconcat(*source->words, "=", number, NULL);
    if (!source->has_many)
        return g_strdup_printf("slice %zu", index);
    return source->is_sliced && !stack->failure
               ? g_strdup_printf("%s, slice %zu", stack->path, index - stack->first)
               : g_strdup(stack->path);
}

AgogeSettings *agoge_batch_make_settings(const AgogeBatchItem *item, GError **error)
{
    const AgogeBatch *batch = item->batch;
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(batch->settings);

    for (guint i = 0; i < batch->changeable->len; i++) {
        const char *name = batch->changeable->pdata[i];
        g_autoptr(AgogeArray) copy =
            agoge_array_copy(agoge_settings_get_array(settings, name), error);
        if (!copy)
            return NULL;
        agoge_settings_set_array(settings, name, copy);
    }
    for (guint i = 0; i < batch->sources->len; i++) {
        const AgogeBatchSource *source = agoge_batch_get_source(batch, i);
        g_autofree char *value =
            g_strconcat("file:", agoge_batch_source_find_stack(source, item->index)->path, NULL);
        if (item->arrays->pdata[i])
            give_array(settings, *source->words, item->arrays->pdata[i]);
        else
            agoge_settings_set_value(settings, *source->words, value);
    }

    /* A job that streams writes the item's own files as it goes. */
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        g_autofree char *path = agoge_batch_get_path(batch, target, item->index);
        agoge_settings_set_named(settings, "output", target->name, path, NULL);
    }
    return g_steal_pointer(&settings);
}
