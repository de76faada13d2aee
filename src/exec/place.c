/* Puts a variable's value on the devices, each of which gets its window of it: the first value, or
 * a new one in the middle of a run. */
#include <string.h>

#include "draft/draft.h"
#include "exec/private.h"
#include "model/error.h"
#include "model/pixels.h"

static const AgogeGenerator *get_generator(const AgogeVariable *variable)
{
    return &agoge_plan_get_drafted(variable->plan, variable->index)->generator;
}

bool agoge_variable_starts_as_zeros(const AgogeVariable *variable)
{
    /* Under its other name, the memory may be an input. */
    return !variable->file && !variable->array && !variable->is_shared &&
           agoge_plan_starts_as_zeros(variable->plan, variable->index);
}

/* A rank or a stream makes only windows of what is generated. A file read in bands is planned as
 * zeros. */
static bool needs_whole(const AgogeTeam *team, const AgogeVariable *variable)
{
    bool is_in_windows = team->cluster || variable->is_streamed || variable->file;

    return !is_in_windows || variable->array || variable->param->kind == AGOGE_KIND_IMAGE ||
           agoge_plan_get_drafted(variable->plan, variable->index)->data ||
           get_generator(variable)->kind == AGOGE_GENERATE_NOTHING;
}

/* `part` is a new array, for the elements from `first` on. */
static bool fill_window(const AgogeVariable *variable, const AgogeArray *whole, size_t first,
                        AgogeArray *part, GError **error)
{
    if (!whole && variable->file)
        return agoge_band_file_read(variable->file, first, part, error);
    if (!whole)
        agoge_generator_fill(get_generator(variable),
                             agoge_shape_get_length(&agoge_variable_get_argument(variable)->shape),
                             first, part);
    else if (!agoge_variable_starts_as_zeros(variable))
        memcpy(agoge_array_get_data(part),
               (const uint8_t *)agoge_array_get_data(whole) + first * variable->param->type->size,
               agoge_array_get_size(part));
    return true;
}

static AgogeArray *make_window(const AgogeVariable *variable, const AgogeStorage *storage,
                               unsigned part, GError **error)
{
    AgogeByteRange window = storage->shares[part].window;
    size_t size = agoge_range_get_size(window);
    AgogeArray *whole = storage->whole;

    /* Parts that work in place must not see each other's writes. */
    if (whole && size == storage->size && (!variable->is_written || storage->team->n_parts == 1))
        return agoge_array_ref(whole);
    if (variable->param->kind == AGOGE_KIND_IMAGE)
        return agoge_array_copy(whole, error);

    const AgogeType *type = variable->param->type;
    AgogeShape shape = {1, {size / type->size}};
    if (whole && !variable->is_written)
        return agoge_array_view(whole, type, &shape, window.start);

    g_autoptr(AgogeArray) array = agoge_array_new(type, &shape, error);
    if (!array || !fill_window(variable, whole, window.start / type->size, array, error))
        return NULL;
    return g_steal_pointer(&array);
}

static bool place_share(const AgogeVariable *variable, AgogeStorage *storage, unsigned part,
                        GError **error)
{
    AgogeShare *share = &storage->shares[part];
    g_autoptr(AgogeArray) array = make_window(variable, storage, part, error);
    if (!array)
        return false;

    /* Messages then name the value, and tell an index in a band from one in the whole. */
    g_autofree char *name = agoge_range_get_size(share->window) == storage->size
                                ? g_strdup(variable->name)
                                : g_strdup_printf("(band %u of %s)", part, variable->name);
    AgogeParam param = *variable->param;
    AgogeArgument argument = *agoge_variable_get_argument(variable);
    param.name = name;
    argument.param = &param;
    argument.memory = variable->memory;
    if (variable->array)
        argument.shape = *agoge_array_get_shape(variable->array);

    share->memory =
        agoge_memory_new_for_argument(storage->team->parts[part].runner, &argument, array, error);
    if (!share->memory)
        return false;
    if (agoge_variable_starts_as_zeros(variable))
        agoge_memory_clear(share->memory, 0, AGOGE_TO_END);
    else
        agoge_memory_upload(share->memory, 0, AGOGE_TO_END);
    return true;
}

static bool overlap(const AgogeArray *a, const AgogeArray *b)
{
    uintptr_t first = a ? (uintptr_t)agoge_array_get_data(a) : 0;
    uintptr_t second = (uintptr_t)agoge_array_get_data(b);

    return a && first < second + agoge_array_get_size(b) &&
           second < first + agoge_array_get_size(a);
}

/* Two variables that are given the same memory, but cannot be one, as when they are swapped. */
static bool collides(const AgogeExecutor *executor, const AgogeVariable *variable,
                     const AgogeArray *array)
{
    const GPtrArray *variables = executor->schedule->variables;

    for (guint i = 0; i < variables->len; i++) {
        const AgogeVariable *other = variables->pdata[i];
        const AgogePlacement *placement = &executor->placements[i];
        if (placement->storage && (variable->is_written || other->is_written) &&
            overlap(placement->home ?: placement->storage->whole, array))
            return true;
    }
    return false;
}

static AgogeArray *make_whole(const AgogeExecutor *executor, const AgogeVariable *variable,
                              AgogePlacement *placement, GError **error)
{
    g_autoptr(AgogeArray) value =
        variable->array ? agoge_array_ref(variable->array)
                        : agoge_plan_make_value(variable->plan, variable->index, error);

    if (!value || collides(executor, variable, value))
        return value ? agoge_array_copy(value, error) : NULL;
    if (!variable->is_swapped || variable->array ||
        !overlap(agoge_settings_get_array(executor->schedule->request.settings, variable->name),
                 value))
        return g_steal_pointer(&value);
    placement->home = g_steal_pointer(&value);
    return agoge_array_copy(placement->home, error);
}

static bool fill_storage(const AgogeExecutor *executor, AgogeVariable *variable,
                         AgogePlacement *placement, GError **error)
{
    AgogeStorage *storage = placement->storage;

    if (needs_whole(storage->team, variable) &&
        !(storage->whole = make_whole(executor, variable, placement, error)))
        return false;
    if (variable->is_streamed) {
        storage->store = agoge_store_new(variable, storage->whole);
        return storage->whole || !variable->is_written ||
               agoge_executor_give_store_file(executor, variable, storage->store, error);
    }
    for (unsigned part = 0; part < storage->team->n_parts; part++) {
        if (storage->team->parts[part].runner && !place_share(variable, storage, part, error))
            return false;
    }
    return true;
}

AgogeStorage *agoge_executor_place(AgogeExecutor *executor, AgogeVariable *variable, GError **error)
{
    AgogePlacement *placement = agoge_executor_get_placement(executor, variable);

    variable = variable->owner;
    if (placement->storage && placement->n_plans == variable->n_plans)
        return placement->storage;

    agoge_storage_free(placement->storage);
    agoge_array_unref(placement->home);
    *placement = (AgogePlacement){
        agoge_storage_new(executor->team, agoge_variable_get_size(variable),
                          agoge_variable_get_windows(executor->schedule, variable)),
        variable->n_plans};
    if (!fill_storage(executor, variable, placement, error))
        g_clear_pointer(&placement->storage, agoge_storage_free);
    return placement->storage;
}

AgogeStorage *agoge_executor_find_storage(AgogeExecutor *executor, AgogeVariable *variable,
                                          GError **error)
{
    bool is_placed = agoge_executor_get_placement(executor, variable)->storage != NULL;

    return is_placed || agoge_variable_plan(executor->schedule, variable, error)
               ? agoge_executor_place(executor, variable, error)
               : NULL;
}

/* By way of the image's own format, as its first pixels went. */
static AgogeArray *convert_pixels(AgogeArray *array, const AgogeArgument *image, AgogeShape *shape,
                                  AgogeDiagnostics *notes, GError **error)
{
    AgogeImageFormat own;
    if (!agoge_pixels_describe(array, agoge_param_get_image_rank(image->param), &own, shape, error))
        return NULL;

    g_autoptr(AgogeArray) pixels =
        agoge_pixels_convert_by_luma(array, shape, own, image->format, NULL, notes, error);
    return pixels ? agoge_pixels_convert(pixels, shape, image->format, image->device_format, NULL,
                                         error)
                  : NULL;
}

static bool check_shape(const AgogeVariable *variable, const AgogeShape *shape, GError **error)
{
    const AgogeShape *own = &variable->shape;

    /* A flat array fits any shape of its length, but rows of another length would be read askew. */
    bool is_flat =
        variable->param->kind == AGOGE_KIND_BUFFER && (shape->rank <= 1 || own->rank <= 1);
    if (!agoge_variable_is_empty(variable) &&
        (is_flat ? agoge_shape_get_length(shape) == agoge_shape_get_length(own)
                 : agoge_shape_equal(shape, own)))
        return true;

    g_autofree char *own_text = agoge_shape_to_text(own);
    g_autofree char *given = agoge_shape_to_text(shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "its size is %s, not %s; for another size, the run has to start again",
                      own_text, shape->rank ? given : "1");
}

AgogeArray *agoge_executor_fit(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *array,
                               bool gives, GError **error)
{
    if (!agoge_executor_find_storage(executor, variable, error))
        return NULL;

    const AgogeArgument *argument = agoge_variable_get_argument(variable);
    const AgogeType *type = variable->param->type;
    AgogeDiagnostics *notes = executor->context->result->diagnostics;
    AgogeShape shape;
    g_autoptr(AgogeArray) fitted = type ? agoge_value_fit(array, type, notes, error)
                                        : convert_pixels(array, argument, &shape, notes, error);
    if (!fitted || !check_shape(variable, type ? agoge_array_get_shape(fitted) : &shape, error))
        return NULL;

    g_autoptr(AgogeArray) copy =
        gives && type ? agoge_array_ref(fitted) : agoge_array_copy(fitted, error);
    if (!copy || !type)
        return agoge_array_as_elements(argument, g_steal_pointer(&copy));
    AgogeArray *shaped = agoge_array_view(copy, type, &argument->shape, 0);
    agoge_array_set_flags(shaped, agoge_plan_get_drafted(variable->plan, variable->index)->flags);
    return shaped;
}

/* New storage, since the old may be made of a caller's input. */
bool agoge_executor_write(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *value,
                          GError **error)
{
    AgogeVariable *owner = variable->owner;
    g_autoptr(AgogeArray) replaced = owner->array;

    g_assert(agoge_array_get_size(value) == agoge_variable_get_size(variable) && !executor->start);
    owner->array = agoge_array_ref(value);
    owner->n_plans++;
    return agoge_executor_place(executor, owner, error) && agoge_team_sync(executor->team, error);
}

/* Old pages are cleared much faster than new ones are had. But a result's are no longer ours, and a
 * swap may have given those to any name. */
static bool renew(AgogeExecutor *executor, AgogeVariable *variable, bool is_result, GError **error)
{
    AgogePlacement *placement = agoge_executor_get_placement(executor, variable);

    if (variable->is_late) {
        variable->is_sized_by_run = false;
        g_clear_pointer(&placement->storage, agoge_storage_free);
        return true;
    }
    if (variable->is_written && !is_result && !variable->is_swapped &&
        agoge_variable_starts_as_zeros(variable))
        agoge_storage_clear(placement->storage);
    else if (variable->is_written)
        variable->n_plans++;
    return agoge_executor_place(executor, variable, error) != NULL;
}

bool agoge_executor_restart(AgogeExecutor *executor, AgogeArray *const *values, GError **error)
{
    const GPtrArray *variables = executor->schedule->variables;
    g_autoptr(GPtrArray) results = agoge_schedule_list_results(executor->schedule);

    agoge_executor_reset_counts(executor);
    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        executor->placements[i].is_shown = false;
        if (values[i]
                ? !agoge_executor_write(executor, variable, values[i], error)
                : !renew(executor, variable, g_ptr_array_find(results, variable, NULL), error))
            return false;
    }
    return true;
}
