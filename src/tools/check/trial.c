#include "tools/check/check.h"

#include <string.h>

static GPtrArray *new_slots(const AgogeKernel *kernel)
{
    GPtrArray *slots = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);
    g_ptr_array_set_size(slots, (gint)kernel->n_params);
    return slots;
}

void agoge_trial_free(AgogeTrial *trial)
{
    agoge_plan_unref(trial->plan);
    g_ptr_array_unref(trial->values);
    agoge_snapshot_free(trial->snapshot);
    g_clear_pointer(&trial->outcome, g_ptr_array_unref);
    g_clear_pointer(&trial->simulated, g_ptr_array_unref);
    g_free(trial);
}

static bool has_memory(const AgogeTrial *trial, size_t index)
{
    return agoge_argument_has_memory(agoge_plan_get_argument(trial->plan, index));
}

AgogeTrial *agoge_trial_capture(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                                GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    g_autoptr(AgogeTrial) trial = g_new(AgogeTrial, 1);

    *trial = (AgogeTrial){.plan = agoge_plan_ref(task->plan),
                          .kernel = task->kernel,
                          .module = module,
                          .grid = *agoge_plan_get_grid(task->plan),
                          .step = task->step->name,
                          .iteration = round,
                          .launch = agoge_executor_count_launches(executor, task) - 1,
                          .values = new_slots(task->kernel)};
    trial->snapshot = agoge_snapshot_take(executor, task->variables, task->kernel->n_params, error);
    if (!trial->snapshot || !agoge_snapshot_send_home(trial->snapshot, error))
        return NULL;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeArray *value = task->variables[i]
                                ? agoge_snapshot_get(trial->snapshot, task->variables[i])
                                : task->bindings[i].scalar;
        trial->values->pdata[i] = value ? agoge_array_ref(value) : NULL;
    }
    return g_steal_pointer(&trial);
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

void agoge_trial_take_outcome(AgogeTrial *trial, const AgogeExecutor *executor)
{
    const AgogeTask *task = agoge_executor_get_schedule(executor)->tasks;

    trial->outcome = new_slots(trial->kernel);
    for (size_t i = 0; i < trial->outcome->len; i++) {
        if (agoge_trial_owns_result(trial, i))
            trial->outcome->pdata[i] = agoge_array_as_elements(
                agoge_plan_get_argument(trial->plan, i),
                agoge_array_ref(agoge_executor_get_fetched(executor, task->variables[i])));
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

GPtrArray *agoge_trial_copy_values(const AgogeTrial *trial, GError **error)
{
    g_autoptr(GPtrArray) copies = new_slots(trial->kernel);

    for (size_t i = 0; i < copies->len; i++) {
        if (agoge_trial_owns_memory(trial, i) &&
            !(copies->pdata[i] = agoge_array_copy(trial->values->pdata[i], error)))
            return NULL;
    }
    return g_steal_pointer(&copies);
}

bool agoge_trial_replay(const AgogeTrial *trial, const AgogeModule *module, const AgogeGrid *grid,
                        GPtrArray *values, const AgogeWait *wait, GError **error)
{
    g_autofree AgogeArray **all = g_new(AgogeArray *, values->len + 1);

    for (size_t i = 0; i < values->len; i++)
        all[i] =
            has_memory(trial, i) ? values->pdata[find_owner(trial, i)] : trial->values->pdata[i];
    return agoge_replay(module, trial->plan, grid, all, trial->iteration, wait, error);
}
