#include "exec/runner/launch.h"

#include <inttypes.h>
#include <string.h>

#include "draft/plan.h"
#include "exec/runner/runner-private.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"

struct AgogeLaunch {
    AgogeBuild *build;
    AgogePlan *plan;
    GByteArray *bytes; /* the command and its arguments */
    size_t *starts;    /* of each argument in those */
};

static AgogeLaunchCommand *command_of(const AgogeLaunch *launch)
{
    return (AgogeLaunchCommand *)launch->bytes->data;
}

static AgogeLaunchArgument *argument_at(const AgogeLaunch *launch, size_t index)
{
    return (AgogeLaunchArgument *)(launch->bytes->data + launch->starts[index]);
}

static void *append_zeros(GByteArray *bytes, size_t size)
{
    g_byte_array_set_size(bytes, bytes->len + size);
    return memset(bytes->data + bytes->len - size, 0, size);
}

static bool append_argument(AgogeLaunch *launch, size_t index, GError **error)
{
    const AgogeArgument *planned = agoge_plan_get_argument(launch->plan, index);
    const AgogeParam *param = planned->param;
    AgogeLaunchArgument argument = {.kind = param->kind,
                                    .is_written = planned->is_result,
                                    .is_null = planned->is_null,
                                    .sampler = planned->sampler};

    if (param->kind == AGOGE_KIND_SCALAR || param->kind == AGOGE_KIND_LOCAL)
        argument.size = param->type->size * MAX(agoge_shape_get_length(&planned->shape), 1);
    launch->starts[index] = launch->bytes->len;
    append_zeros(launch->bytes, agoge_launch_argument_get_span(&argument));
    *argument_at(launch, index) = argument;
    if (param->kind != AGOGE_KIND_SCALAR)
        return true;

    g_autoptr(AgogeArray) value = agoge_plan_make_value(launch->plan, index, error);
    if (value)
        agoge_launch_set_scalar(launch, index, agoge_array_get_data(value));
    return value != NULL;
}

bool agoge_plan_fits(const AgogePlan *plan, const AgogeKernelLimits *limits,
                     const AgogeDevice *device)
{
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    size_t group_size = 1;
    uint64_t local_memory = limits->local_memory;

    for (unsigned axis = 0; axis < grid->rank; axis++)
        group_size *= grid->local[axis];
    for (size_t i = 0; i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        if (argument->param->kind == AGOGE_KIND_LOCAL)
            local_memory += argument->param->type->size * agoge_shape_get_length(&argument->shape);
    }
    return group_size <= limits->max_group_size && local_memory <= device->local_memory;
}

AgogeLaunch *agoge_launch_new(AgogeBuild *build, AgogePlan *plan, GError **error)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    g_autoptr(AgogeLaunch) launch = g_new(AgogeLaunch, 1);
    *launch = (AgogeLaunch){agoge_build_ref(build), agoge_plan_ref(plan), g_byte_array_new(),
                            g_new(size_t, kernel->n_params)};

    append_zeros(launch->bytes, sizeof(AgogeLaunchCommand));
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (!append_argument(launch, i, error))
            return NULL;
    }

    AgogeLaunchCommand *command = command_of(launch);
    command->head = (AgogeCommand){.op = AGOGE_OP_LAUNCH, .size = launch->bytes->len};
    command->n_arguments = kernel->n_params;
    agoge_launch_set_grid(launch, agoge_plan_get_grid(plan));
    if (!agoge_build_use_kernel(build, kernel->name, &command->head.handle, &command->kernel,
                                error))
        return NULL;
    return g_steal_pointer(&launch);
}

void agoge_launch_free(AgogeLaunch *launch)
{
    if (!launch)
        return;
    agoge_build_unref(launch->build);
    agoge_plan_unref(launch->plan);
    g_byte_array_unref(launch->bytes);
    g_free(launch->starts);
    g_free(launch);
}

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory)
{
    argument_at(launch, index)->memory = agoge_memory_get_handle(memory);
}

void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value)
{
    AgogeLaunchArgument *argument = argument_at(launch, index);
    memcpy(argument + 1, value, argument->size);
}

void agoge_launch_set_grid(AgogeLaunch *launch, const AgogeGrid *grid)
{
    AgogeLaunchCommand *command = command_of(launch);

    command->rank = grid->rank;
    memcpy(command->global, grid->global, sizeof command->global);
    memcpy(command->local, grid->local, sizeof command->local);
    memcpy(command->offset, grid->offset, sizeof command->offset);
}

void agoge_launch_set_in_bounds(AgogeLaunch *launch, bool is_in_bounds)
{
    command_of(launch)->is_in_bounds = is_in_bounds;
}

AgogeRunner *agoge_launch_get_runner(const AgogeLaunch *launch)
{
    return agoge_build_get_runner(launch->build);
}

AgogePlan *agoge_launch_get_plan(const AgogeLaunch *launch)
{
    return launch->plan;
}

const AgogeMemory *agoge_launch_get_memory(const AgogeLaunch *launch, size_t index)
{
    return g_hash_table_lookup(agoge_build_get_runner(launch->build)->memories,
                               GSIZE_TO_POINTER(argument_at(launch, index)->memory));
}

/* An integer of any size, on a little-endian machine. */
static void add_to_integer(void *value, size_t size, uint64_t amount)
{
    uint64_t sum = 0;

    memcpy(&sum, value, MIN(size, sizeof sum));
    sum += amount;
    memcpy(value, &sum, MIN(size, sizeof sum));
}

void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_timed)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(launch->plan);
    AgogeRunner *runner = agoge_build_get_runner(launch->build);
    AgogeLaunchCommand *command = command_of(launch);

    size_t start = runner->commands->len;
    if (agoge_is_debugging())
        g_debug("command: launch %s, %zux%zux%zu work-items, round %" PRIu64, kernel->name,
                command->global[0], command->global[1], command->global[2], iteration);
    command->is_timed = is_timed;
    agoge_runner_queue(runner, &command->head);
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (kernel->params[i]->is_iteration)
            add_to_integer(runner->commands->data + start + launch->starts[i] +
                               sizeof(AgogeLaunchArgument),
                           argument_at(launch, i)->size, iteration);
    }
}

void agoge_launch_queue_posted(AgogeLaunch *launch, uint64_t iteration)
{
    AgogeLaunchCommand *command = command_of(launch);

    if (iteration == 0)
        agoge_runner_note_posted(agoge_launch_get_runner(launch), launch, command->is_in_bounds);
    command->tag = (uintptr_t)agoge_plan_get_kernel(launch->plan);
    agoge_launch_queue(launch, iteration, false);
    command->tag = 0;
}

void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds, GError **error)
{
    if (!error || !*error || (*error)->code == AGOGE_ERROR_CANCELLED)
        return;

    if ((*error)->code == AGOGE_ERROR_TIMEOUT) {
        g_clear_error(error);
        agoge_fail(error, AGOGE_ERROR_TIMEOUT, "timed out: it was stopped after %g second%s%s",
                   timeout_seconds, timeout_seconds == 1 ? "" : "s",
                   agoge_word_advice(AGOGE_ADVICE_TIME_LIMIT, NULL));
    } else {
        g_prefix_error(error, "%s",
                       (*error)->code == AGOGE_ERROR_OVERRUN   ? ""
                       : (*error)->code == AGOGE_ERROR_CRASHED ? "crashed: "
                                                               : "did not run: ");
    }
    if (!kernel) {
        g_prefix_error(error, "a kernel of the project ");
        return;
    }
    g_prefix_error(error, "kernel '%s' ", kernel->name);
    agoge_error_set_place(error, &kernel->place);
}
