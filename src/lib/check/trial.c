#include "lib/check/trial.h"

#include <string.h>

#include "lib/plan/plan.h"
#include "model/array.h"

static GPtrArray *new_slots(const AgogeKernel *kernel, GDestroyNotify release)
{
    GPtrArray *slots = g_ptr_array_new_with_free_func(release);
    g_ptr_array_set_size(slots, (gint)kernel->n_params);
    return slots;
}

static AgogeTrial *trial_new(AgogePlan *plan)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    AgogeTrial *trial = g_new(AgogeTrial, 1);

    *trial = (AgogeTrial){.plan = agoge_plan_ref(plan),
                          .kernel = kernel,
                          .grid = *agoge_plan_get_grid(plan),
                          .values = new_slots(kernel, (GDestroyNotify)agoge_array_unref)};
    return trial;
}

void agoge_trial_free(AgogeTrial *trial)
{
    agoge_plan_unref(trial->plan);
    g_ptr_array_unref(trial->values);
    agoge_array_unref(trial->pending);
    g_clear_pointer(&trial->outcome, g_ptr_array_unref);
    g_clear_pointer(&trial->simulated, g_ptr_array_unref);
    g_free(trial);
}

static bool has_memory(const AgogeTrial *trial, size_t index)
{
    return agoge_argument_has_memory(agoge_plan_get_argument(trial->plan, index));
}

/* Takes `array`. An image's elements become its pixels, so that an index names one. */
static AgogeArray *as_elements(const AgogeArgument *argument, AgogeArray *array)
{
    AgogeImageFormat format = argument->device_format;
    if (!array || argument->param->kind != AGOGE_KIND_IMAGE)
        return array;

    g_autoptr(AgogeArray) samples = array;
    return agoge_array_view(samples, agoge_type_number(format.depth, format.channels),
                            &argument->shape, 0);
}

/* Whatever flags the user chose, the checks work on plain memory of the array's own size. */
static AgogeMemory *place(AgogeRunner *runner, const AgogeTrial *trial, size_t index,
                          AgogeArray *array, GError **error)
{
    AgogeArgument argument = *agoge_plan_get_argument(trial->plan, index);

    argument.memory = AGOGE_MEMORY_READ_WRITE;
    argument.shape = *agoge_array_get_shape(array);
    return agoge_memory_new_for_argument(runner, &argument, array, error);
}

static AgogeArray *capture_memory(AgogeRunner *runner, const AgogeTrial *trial,
                                  const AgogeLaunch *launch, size_t index, GError **error)
{
    const AgogeMemory *memory = agoge_launch_get_memory(launch, index);
    for (size_t i = 0; i < index; i++) {
        if (agoge_launch_get_memory(launch, i) == memory)
            return agoge_array_ref(trial->values->pdata[i]);
    }

    const AgogeArray *held = agoge_memory_get_array(memory);
    g_autoptr(AgogeArray) array = as_elements(
        agoge_plan_get_argument(trial->plan, index),
        agoge_array_new(agoge_array_get_type(held), agoge_array_get_shape(held), error));
    g_autoptr(AgogeMemory) copy = array ? place(runner, trial, index, array, error) : NULL;
    if (!copy)
        return NULL;
    agoge_memory_copy(copy, 0, memory, 0, AGOGE_TO_END);
    agoge_memory_download(copy, 0, AGOGE_TO_END);
    return g_steal_pointer(&array);
}

static AgogeArray *capture_scalar(const AgogeLaunch *launch, const AgogeParam *param)
{
    AgogeArray *value = agoge_array_new_private(param->type, &(AgogeShape){0});

    memcpy(agoge_array_get_data(value), agoge_launch_get_scalar(launch, param->index),
           param->type->size);
    return value;
}

static bool queue_receipt(AgogeRunner *runner, AgogeTrial *trial, GError **error)
{
    trial->pending = agoge_array_new(agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){0}, error);
    if (!trial->pending)
        return false;
    *(uint8_t *)agoge_array_get_data(trial->pending) = 1;

    g_autoptr(AgogeMemory) receipt =
        agoge_memory_new(runner, "", trial->pending, AGOGE_MEMORY_READ_WRITE, NULL, error);
    if (!receipt)
        return false;
    agoge_memory_clear(receipt, 0, AGOGE_TO_END);
    agoge_memory_download(receipt, 0, AGOGE_TO_END);
    return true;
}

AgogeTrial *agoge_trial_capture(AgogeRunner *runner, const AgogeLaunch *launch, uint64_t iteration,
                                GError **error)
{
    g_autoptr(AgogeTrial) trial = trial_new(agoge_launch_get_plan(launch));

    agoge_launch_get_grid(launch, &trial->grid);
    trial->iteration = iteration;
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        const AgogeParam *param = trial->kernel->params[i];
        if (param->kind == AGOGE_KIND_SCALAR)
            trial->values->pdata[i] = capture_scalar(launch, param);
        else if (has_memory(trial, i) &&
                 !(trial->values->pdata[i] = capture_memory(runner, trial, launch, i, error)))
            return NULL;
    }
    return queue_receipt(runner, trial, error) ? g_steal_pointer(&trial) : NULL;
}

AgogeTrial *agoge_trial_new_from_plan(AgogePlan *plan, GError **error)
{
    g_autoptr(AgogeTrial) trial = trial_new(plan);

    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        if (has_memory(trial, i) &&
            !(trial->values->pdata[i] = as_elements(agoge_plan_get_argument(plan, i),
                                                    agoge_plan_make_value(plan, i, error))))
            return NULL;
    }
    return g_steal_pointer(&trial);
}

bool agoge_trial_was_reached(const AgogeTrial *trial)
{
    return !trial->pending || *(const uint8_t *)agoge_array_get_data(trial->pending) == 0;
}

static size_t find_owner(const AgogeTrial *trial, size_t index)
{
    guint owner = 0;
    g_ptr_array_find(trial->values, trial->values->pdata[index], &owner);
    return owner;
}

bool agoge_trial_owns_memory(const AgogeTrial *trial, size_t index)
{
    return has_memory(trial, index) && find_owner(trial, index) == index;
}

bool agoge_trial_owns_result(const AgogeTrial *trial, size_t index)
{
    return agoge_trial_owns_memory(trial, index) &&
           agoge_plan_get_argument(trial->plan, index)->is_result;
}

void agoge_trial_take_outcome(AgogeTrial *trial, const GPtrArray *memories)
{
    trial->outcome = new_slots(trial->kernel, (GDestroyNotify)agoge_array_unref);
    for (size_t i = 0; i < memories->len; i++) {
        if (agoge_trial_owns_result(trial, i))
            trial->outcome->pdata[i] =
                as_elements(agoge_plan_get_argument(trial->plan, i),
                            agoge_array_ref(agoge_memory_get_array(memories->pdata[i])));
    }
}

bool agoge_trial_has_outcome(const AgogeTrial *trial, const GPtrArray *values)
{
    for (size_t i = 0; trial->outcome && i < values->len; i++) {
        const AgogeArray *own = trial->outcome->pdata[i];
        if (own && memcmp(agoge_array_get_data(own), agoge_array_get_data(values->pdata[i]),
                          agoge_array_get_size(own)) != 0)
            return false;
    }
    return trial->outcome != NULL;
}

/* Whole rows or layers, so that an image stays one. */
static AgogeArray *copy_start(AgogeArray *array, size_t most_bytes, GError **error)
{
    AgogeShape shape = *agoge_array_get_shape(array);
    size_t size = agoge_array_get_size(array);

    for (unsigned axis = shape.rank; axis-- > 0 && size > most_bytes;) {
        size_t slice = size / shape.size[axis];
        shape.size[axis] = MAX(most_bytes / slice, 1);
        size = slice * shape.size[axis];
    }
    g_autoptr(AgogeArray) start = agoge_array_view(array, agoge_array_get_type(array), &shape, 0);
    return agoge_array_copy(start, error);
}

GPtrArray *agoge_trial_copy_values(const AgogeTrial *trial, size_t most_bytes, GError **error)
{
    g_autoptr(GPtrArray) copies = new_slots(trial->kernel, (GDestroyNotify)agoge_array_unref);

    for (size_t i = 0; i < copies->len; i++) {
        if (agoge_trial_owns_memory(trial, i) &&
            !(copies->pdata[i] = copy_start(trial->values->pdata[i], most_bytes, error)))
            return NULL;
    }
    return g_steal_pointer(&copies);
}

bool agoge_trial_replay(const AgogeTrial *trial, AgogeBuild *build, const AgogeGrid *grid,
                        GPtrArray *values, const AgogeWait *wait, GError **error)
{
    AgogeRunner *runner = agoge_build_get_runner(build);
    g_autoptr(GPtrArray) memories = new_slots(trial->kernel, (GDestroyNotify)agoge_memory_free);
    g_autoptr(AgogeLaunch) launch = agoge_launch_new(build, trial->plan, error);
    if (!launch)
        return false;

    for (size_t i = 0; i < memories->len; i++) {
        if (agoge_trial_owns_memory(trial, i)) {
            memories->pdata[i] = place(runner, trial, i, values->pdata[i], error);
            if (!memories->pdata[i])
                return false;
            agoge_memory_upload(memories->pdata[i], 0, AGOGE_TO_END);
        }
        if (has_memory(trial, i))
            agoge_launch_bind(launch, i, memories->pdata[find_owner(trial, i)]);
        else if (trial->values->pdata[i])
            agoge_launch_set_scalar(launch, i, agoge_array_get_data(trial->values->pdata[i]));
    }
    agoge_launch_set_grid(launch, grid);
    agoge_launch_queue(launch, trial->iteration, false);
    for (size_t i = 0; i < memories->len; i++) {
        if (agoge_trial_owns_result(trial, i))
            agoge_memory_download(memories->pdata[i], 0, AGOGE_TO_END);
    }
    return agoge_runner_flush(runner, wait, NULL, error);
}
