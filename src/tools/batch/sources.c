/* A value that changes from item to item: which files it has, and how they fall into slices. */
#include "draft/images.h"
#include "model/diagnostic.h"
#include "model/each.h"
#include "model/error.h"
#include "model/settings.h"
#include "tools/batch/batch.h"
#include "value/value.h"

/* In place of an axis, it asks for the slices that a lone stack has by default. */
#define USUAL_SLICES "slice"

static void stack_clear(gpointer data)
{
    AgogeStack *stack = data;

    g_free(stack->path);
    g_clear_error(&stack->failure);
}

void agoge_batch_source_clear(gpointer data)
{
    AgogeBatchSource *source = data;

    g_strfreev(source->words);
    g_clear_pointer(&source->stacks, g_array_unref);
    agoge_array_unref(source->list);
    agoge_reader_free(source->reader);
}

const AgogeType *agoge_batch_get_written_type(const AgogeParam *param)
{
    if (!param)
        return agoge_type_number(AGOGE_DOUBLE, 1);
    return param->type ? param->type : agoge_type_number(AGOGE_FLOAT, 1);
}

/* As bits: the pages of a picture, or else the last axis. */
static unsigned find_usual_axes(const AgogeArrayForm *form)
{
    unsigned rank = form->shape.rank, picture_rank = form->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2;
    unsigned first = form->flags & AGOGE_ARRAY_PICTURE ? MIN(picture_rank, rank) : MAX(rank, 1) - 1;

    return (1U << rank) - (1U << first);
}

static bool choose_axes(const AgogeBatchSource *source, const AgogeArrayForm *form,
                        AgogeStack *stack, GError **error)
{
    unsigned chosen = source->words[1] ? 0 : find_usual_axes(form), axis;

    for (char **word = source->words + 1; *word; word++) {
        if (g_str_equal(*word, USUAL_SLICES) && !agoge_form_find_axis(form, *word, &axis, NULL))
            chosen |= find_usual_axes(form);
        else if (agoge_form_find_axis(form, *word, &axis, error))
            chosen |= 1U << axis;
        else
            return false;
    }
    for (axis = 0; axis < form->shape.rank; axis++) {
        if (!(chosen >> axis & 1))
            continue;
        stack->axes[stack->n_axes].index = axis;
        stack->axes[stack->n_axes].size = form->shape.size[axis];
        stack->axes[stack->n_axes].name = agoge_form_get_axis_name(form, axis);
        stack->axes[stack->n_axes++].scale = form->calibration.axes[axis];
        stack->count *= form->shape.size[axis];
    }
    return true;
}

static AgogeReadRequest make_request(const AgogeBatch *batch, const AgogeBatchSource *source,
                                     const char *path, AgogeDiagnostics *notes, GPtrArray *files)
{
    AgogeReadRequest request = agoge_make_read_request(agoge_job_get_settings(batch->job),
                                                       *source->words, source->param, path);

    request.notes = notes;
    request.other_files = files;
    return request;
}

/* The batch's result gets the names of all files that this one leads to. */
static AgogeReader *open_file(const AgogeBatch *batch, const AgogeBatchSource *source,
                              const char *path, AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    AgogeReadRequest request = make_request(batch, source, path, notes, others);
    AgogeReader *reader = agoge_reader_open(&request, error);

    for (guint i = 0; i < others->len; i++)
        agoge_result_add_file(batch->result, others->pdata[i]);
    return reader;
}

static AgogeStack *add_stack(const AgogeBatch *batch, AgogeBatchSource *source, const char *path)
{
    AgogeStack stack = {g_strdup(path), .count = 1};

    if (path)
        agoge_result_add_file(batch->result, path);
    g_array_append_val(source->stacks, stack);
    return &g_array_index(source->stacks, AgogeStack, source->stacks->len - 1);
}

/* One that cannot be sliced costs only its own items. */
static bool add_files(const AgogeBatch *batch, AgogeBatchSource *source, const char *pattern,
                      GError **error)
{
    g_autoptr(GPtrArray) paths = agoge_list_files(pattern, error);

    for (guint i = 0; paths && i < paths->len; i++) {
        AgogeStack *stack = add_stack(batch, source, paths->pdata[i]);
        g_autoptr(AgogeReader) reader =
            source->is_sliced ? open_file(batch, source, stack->path, NULL, &stack->failure) : NULL;
        if (reader)
            choose_axes(source, agoge_reader_get_form(reader), stack, &stack->failure);
        if (!agoge_run_check_not_stopped(agoge_job_get_context(batch->job), error))
            return false;
    }
    return paths != NULL;
}

static AgogeArray *make_array(AgogeBatchSource *source, const AgogeValue *value, const char *text,
                              GError **error)
{
    if (value->data && agoge_array_get_shape(value->data)->rank == 1 &&
        agoge_array_get_type(value->data)->kind == AGOGE_TYPE_NUMBER)
        source->list = agoge_array_ref(value->data);
    if (value->data)
        return agoge_array_ref(value->data);
    if (value->shape.rank == 0)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' has no slices; give it a shape, as in random:64x64x10", text);
    return agoge_generator_make(&value->generator, value->type, &value->shape, error);
}

/* It stays open, since a pipe can be read only once. `text` is NULL for a caller's array. */
static bool add_lone_stack(const AgogeBatch *batch, AgogeBatchSource *source, const char *text,
                           GError **error)
{
    const AgogeSettings *settings = agoge_job_get_settings(batch->job);
    const char *name = *source->words;
    const char *selection = agoge_settings_get_options_of(settings, name)->select;
    g_auto(AgogeValue) value = {0};

    if (text && !agoge_value_read(text, agoge_batch_get_written_type(source->param), name,
                                  source->param && source->param->is_symbol, &value, error))
        return false;
    if (value.path) {
        source->reader = open_file(batch, source, value.path, batch->result->diagnostics, error);
    } else {
        g_autoptr(AgogeArray) array =
            text ? make_array(source, &value, text, error)
                 : agoge_array_ref(agoge_settings_get_array(settings, name));
        source->reader = array ? agoge_reader_new_for_array(array, selection, error) : NULL;
    }
    if (selection)
        g_clear_pointer(&source->list, agoge_array_unref);

    AgogeStack *stack = add_stack(batch, source, value.path);
    source->open = stack;
    return source->reader &&
           choose_axes(source, agoge_reader_get_form(source->reader), stack, error);
}

void agoge_batch_number_items(AgogeBatchSource *source)
{
    source->count = 0;
    for_each_in (AgogeStack, stack, source->stacks) {
        stack->first = source->count;
        source->count += stack->count;
    }
}

bool agoge_batch_open_source(const AgogeBatch *batch, AgogeBatchSource *source, GError **error)
{
    const AgogeSettings *settings = agoge_job_get_settings(batch->job);
    const char *name = *source->words, *text = agoge_settings_get_value(settings, name);

    if (!text && !agoge_settings_get_array(settings, name))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "it has no value; write %s=stack.tif or %s='shots/*.tif'", name, name);

    g_autofree char *pattern =
        text ? agoge_find_pattern(text, agoge_batch_get_written_type(source->param)) : NULL;
    source->has_many = pattern != NULL;
    source->is_sliced = !pattern || source->words[1];
    source->stacks = g_array_new(FALSE, FALSE, sizeof(AgogeStack));
    g_array_set_clear_func(source->stacks, stack_clear);
    if (pattern ? !add_files(batch, source, pattern, error)
                : !add_lone_stack(batch, source, text, error))
        return false;
    agoge_batch_number_items(source);
    return source->count > 0 || agoge_fail(error, AGOGE_ERROR_INPUT, "the stack is empty");
}

static int compare_to_stack(const void *index, const void *element)
{
    const AgogeStack *stack = element;
    size_t sought = *(const size_t *)index;

    return sought < stack->first ? -1 : sought - stack->first >= stack->count;
}

const AgogeStack *agoge_batch_source_find_stack(const AgogeBatchSource *source, size_t index)
{
    return bsearch(&index, source->stacks->data, source->stacks->len, sizeof(AgogeStack),
                   compare_to_stack);
}

size_t agoge_stack_get_position(const AgogeStack *stack, size_t index, unsigned axis)
{
    size_t rest = index - stack->first;

    for (unsigned faster = 0; faster < axis; faster++)
        rest /= stack->axes[faster].size;
    return rest % stack->axes[axis].size;
}

static AgogeArray *read_slice(AgogeReader *reader, const AgogeStack *stack, size_t index,
                              GError **error)
{
    AgogeArrayRegion region = {agoge_reader_get_form(reader)->shape};
    unsigned dropped = 0;

    for (unsigned i = 0; i < stack->n_axes; i++) {
        unsigned axis = stack->axes[i].index;
        if (axis >= region.shape.rank || region.shape.size[axis] != stack->axes[i].size)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "it has changed since the batch began");
        region.first[axis] = agoge_stack_get_position(stack, index, i);
        region.shape.size[axis] = 1;
        dropped |= 1U << axis;
    }
    g_autoptr(AgogeArray) slice = agoge_reader_read_region(reader, &region, dropped, error);
    return slice && agoge_array_get_shape(slice)->rank == 0
               ? agoge_array_view(slice, agoge_array_get_type(slice), &(AgogeShape){1, {1}}, 0)
               : g_steal_pointer(&slice);
}

/* A job may stream a large file, and only it can tell how an expression takes one. */
static bool is_left_to_job(const AgogeBatch *batch, const AgogeBatchSource *source,
                           const char *path)
{
    const AgogeDevice *device = agoge_job_get_device(batch->job);
    AgogeReadRequest request = make_request(batch, source, path, NULL, NULL);

    if (!source->param || !device)
        return true;
    g_autoptr(AgogeBandFile) file =
        source->param->kind == AGOGE_KIND_BUFFER ? agoge_band_file_open(&request, device) : NULL;
    return file != NULL;
}

bool agoge_batch_source_read(AgogeBatchSource *source, AgogeBatchItem *item, GError **error)
{
    const AgogeStack *stack = agoge_batch_source_find_stack(source, item->index);
    AgogeReadRequest request =
        make_request(item->batch, source, stack->path, item->notes, item->files);

    if (stack->failure)
        return agoge_fail_as(error, stack->failure);
    if (!source->is_sliced && is_left_to_job(item->batch, source, stack->path)) {
        g_ptr_array_add(item->arrays, NULL);
        return true;
    }
    if (source->is_sliced && source->open != stack) {
        agoge_reader_free(source->reader);
        source->reader = agoge_reader_open(&request, error);
        source->open = source->reader ? stack : NULL;
        if (!source->reader)
            return false;
    }

    AgogeArray *array = source->is_sliced ? read_slice(source->reader, stack, item->index, error)
                                          : agoge_value_load(&request, error);
    g_ptr_array_add(item->arrays, array);
    return array != NULL;
}
