#include "exec/private.h"
#include "model/error.h"

typedef struct {
    AgogeMemory *original;
    AgogeMemory *copy; /* NULL once it is on its way home */
    AgogeArray *array;
} SavedValue;

struct AgogeSnapshot {
    AgogeRunner *runner;
    AgogeArray *receipt; /* a byte that the device clears after it has sent the copies */
    size_t n_copies;
    SavedValue copies[]; /* by variable */
};

AgogeArray *agoge_array_as_elements(const AgogeArgument *argument, AgogeArray *array)
{
    AgogeImageFormat format = argument->device_format;
    if (!array || argument->param->kind != AGOGE_KIND_IMAGE)
        return array;

    g_autoptr(AgogeArray) samples = array;
    return agoge_array_view(samples, agoge_type_number(format.depth, format.channels),
                            &argument->shape, 0);
}

static bool take_copy(AgogeSnapshot *snapshot, const AgogeVariable *variable, AgogeMemory *original,
                      GError **error)
{
    SavedValue *copy = &snapshot->copies[variable->position];
    const AgogeArray *held = original->array;
    AgogeArgument argument = *agoge_variable_get_argument(variable);

    if (copy->array)
        return true;
    argument.memory = AGOGE_MEMORY_READ_WRITE;
    copy->original = original;
    copy->array = agoge_array_as_elements(
        &argument, agoge_array_new(agoge_array_get_type(held), agoge_array_get_shape(held), error));
    if (copy->array)
        copy->copy = agoge_memory_new_for_argument(snapshot->runner, &argument, copy->array, error);
    if (copy->copy)
        agoge_memory_copy(copy->copy, original);
    return copy->copy != NULL;
}

AgogeSnapshot *agoge_snapshot_take(AgogeExecutor *executor, AgogeVariable *const *variables,
                                   size_t count, GError **error)
{
    size_t n_copies = executor->schedule->variables->len;
    g_autoptr(AgogeSnapshot) snapshot = g_malloc0(sizeof *snapshot + n_copies * sizeof(SavedValue));

    snapshot->runner = executor->team->parts->runner;
    snapshot->n_copies = n_copies;
    if (executor->team->n_parts > 1)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "its values are spread over several devices");
    if (!agoge_executor_check_holds_all(executor, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (variables[i] &&
            !take_copy(
                snapshot, variables[i]->owner,
                agoge_executor_get_placement(executor, variables[i])->storage->shares->memory,
                error))
            return NULL;
    }
    return g_steal_pointer(&snapshot);
}

void agoge_snapshot_free(AgogeSnapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->n_copies; i++) {
        agoge_memory_free(snapshot->copies[i].copy);
        agoge_array_unref(snapshot->copies[i].array);
    }
    agoge_array_unref(snapshot->receipt);
    g_free(snapshot);
}

void agoge_snapshot_restore(const AgogeSnapshot *snapshot)
{
    for (const SavedValue *copy = snapshot->copies; copy < snapshot->copies + snapshot->n_copies;
         copy++) {
        if (copy->copy)
            agoge_memory_copy(copy->original, copy->copy);
    }
}

bool agoge_snapshot_send_home(AgogeSnapshot *snapshot, GError **error)
{
    for (SavedValue *copy = snapshot->copies; copy < snapshot->copies + snapshot->n_copies;
         copy++) {
        if (copy->copy)
            agoge_memory_download(copy->copy, 0, AGOGE_TO_END);
        g_clear_pointer(&copy->copy, agoge_memory_free);
    }

    snapshot->receipt = agoge_array_new(agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){0}, error);
    if (!snapshot->receipt)
        return false;
    *(uint8_t *)agoge_array_get_data(snapshot->receipt) = 1;

    g_autoptr(AgogeMemory) receipt = agoge_memory_new(snapshot->runner, "", snapshot->receipt,
                                                      AGOGE_MEMORY_READ_WRITE, NULL, error);
    if (!receipt)
        return false;
    agoge_memory_clear(receipt, 0, AGOGE_TO_END);
    agoge_memory_download(receipt, 0, AGOGE_TO_END);
    return true;
}

bool agoge_snapshot_has_arrived(const AgogeSnapshot *snapshot)
{
    return snapshot->receipt && *(const uint8_t *)agoge_array_get_data(snapshot->receipt) == 0;
}

AgogeArray *agoge_snapshot_get(const AgogeSnapshot *snapshot, const AgogeVariable *variable)
{
    return snapshot->copies[variable->owner->position].array;
}

/* What is never read cannot change the next run, and a late variable starts anew. */
static bool needs_rewinding(const AgogeExecutor *executor, const AgogeVariable *variable)
{
    return variable->owner == variable && variable->is_written && !variable->is_late &&
           (variable->is_read || variable->is_swapped || executor->rewinds_exactly);
}

bool agoge_executor_mark_start(AgogeExecutor *executor, bool is_exact, GError **error)
{
    const GPtrArray *variables = executor->schedule->variables;
    g_autoptr(GPtrArray) copied = g_ptr_array_new();

    g_assert(executor->schedule->is_started && executor->schedule->iteration == 0 &&
             !executor->start);
    executor->rewinds_exactly = is_exact;
    for (guint i = 0; i < variables->len; i++) {
        if (needs_rewinding(executor, variables->pdata[i]) &&
            !agoge_variable_starts_as_zeros(variables->pdata[i]))
            g_ptr_array_add(copied, variables->pdata[i]);
    }
    executor->unswapped = g_memdup2(executor->placements, variables->len * sizeof(AgogePlacement));
    executor->start =
        agoge_snapshot_take(executor, (AgogeVariable **)copied->pdata, copied->len, error);
    return executor->start != NULL;
}

void agoge_executor_rewind(AgogeExecutor *executor)
{
    AgogeSchedule *schedule = executor->schedule;

    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        AgogePlacement *placement = &executor->placements[i];

        if (variable->is_late)
            g_clear_pointer(&placement->storage, agoge_storage_free);
        else
            placement->storage = executor->unswapped[i].storage;
        if (!executor->start->copies[i].copy && needs_rewinding(executor, variable))
            agoge_storage_clear(placement->storage);
    }
    agoge_snapshot_restore(executor->start);
    agoge_executor_reset_counts(executor);
    if (!executor->context->drops_printed)
        g_string_truncate(executor->context->result->printed, 0);
}

bool agoge_replay(const AgogeModule *module, AgogePlan *plan, const AgogeGrid *grid,
                  AgogeArray *const *values, uint64_t round, const AgogeWait *wait, GError **error)
{
    g_autoptr(AgogeResult) unheard = agoge_result_new();
    AgogeRunContext context = {.result = unheard, .wait = wait};
    AgogeSchedule *schedule = agoge_schedule_new_for_plan(plan, grid, values);
    g_autoptr(AgogeExecutor) executor = agoge_executor_new_for_module(&context, schedule, module);

    if (!agoge_executor_start(executor, error) ||
        !agoge_executor_launch(executor, schedule->tasks, round, error))
        return false;
    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        if (variable->owner == variable && variable->is_written)
            agoge_storage_download_owned(executor->placements[i].storage);
    }
    return agoge_executor_sync(executor, error);
}
