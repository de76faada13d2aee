#include "exec/runner/launch.h"

#include <inttypes.h>
#include <string.h>

#include "draft/plan.h"
#include "exec/runner/runner-private.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"

static void *append_zeros(GByteArray *bytes, size_t size)
{
    g_byte_array_set_size(bytes, bytes->len + size);
    return memset(bytes->data + bytes->len - size, 0, size);
}

static size_t append(AgogeLaunch *launch, AgogeLaunchArgument argument)
{
    size_t start = launch->bytes->len;

    g_array_append_val(launch->starts, start);
    *(AgogeLaunchArgument *)append_zeros(launch->bytes, agoge_launch_argument_get_span(&argument)) =
        argument;
    agoge_launch_get_command(launch)->head.size = launch->bytes->len;
    return agoge_launch_get_command(launch)->n_arguments++;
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
    append(launch, argument);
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

bool agoge_plan_exceeds_memory(const AgogePlan *plan, const AgogeDevice *device)
{
    uint64_t room = device->global_memory;

    for (size_t i = 0; i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        size_t size =
            agoge_shape_get_length(&argument->shape) * agoge_argument_get_element_size(argument);
        if (!agoge_argument_has_memory(argument))
            continue;
        if (size > MIN(room, device->max_buffer_size))
            return true;
        room -= size;
    }
    return false;
}

void agoge_launch_set_grid(AgogeLaunch *launch, const AgogeGrid *grid)
{
    AgogeLaunchCommand *command = agoge_launch_get_command(launch);

    command->rank = grid->rank;
    memcpy(command->global, grid->global, sizeof command->global);
    memcpy(command->local, grid->local, sizeof command->local);
    memcpy(command->offset, grid->offset, sizeof command->offset);
}

AgogeLaunch *agoge_launch_new(AgogeBuild *build, AgogePlan *plan, const AgogeGrid *grid,
                              GError **error)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    g_autoptr(AgogeLaunch) launch = g_new(AgogeLaunch, 1);
    *launch = (AgogeLaunch){agoge_build_ref(build), agoge_plan_ref(plan), g_byte_array_new(),
                            g_array_new(FALSE, FALSE, sizeof(size_t))};

    append_zeros(launch->bytes, sizeof(AgogeLaunchCommand));
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (!append_argument(launch, i, error))
            return NULL;
    }

    AgogeLaunchCommand *command = agoge_launch_get_command(launch);
    command->head = (AgogeCommand){AGOGE_OP_LAUNCH, launch->bytes->len, build->handle};
    agoge_launch_set_grid(launch, grid);
    if (!agoge_build_find_kernel(build, kernel->name, &command->kernel, error))
        return NULL;
    agoge_build_note_use(build, kernel->name);
    return g_steal_pointer(&launch);
}

void agoge_launch_free(AgogeLaunch *launch)
{
    if (!launch)
        return;
    agoge_build_unref(launch->build);
    agoge_plan_unref(launch->plan);
    g_byte_array_unref(launch->bytes);
    g_array_unref(launch->starts);
    agoge_legend_unref(launch->legend);
    g_free(launch->sizes);
    g_free(launch->shifts);
    g_free(launch);
}

AgogeBuild *agoge_launch_get_build(const AgogeLaunch *launch)
{
    return launch->build;
}

static size_t append_number(AgogeLaunch *launch, uint64_t number, size_t size)
{
    size_t index = append(launch, (AgogeLaunchArgument){AGOGE_KIND_SCALAR, .size = size});

    agoge_launch_set_scalar(launch, index, &number);
    return index;
}

void agoge_launch_add_shifts(AgogeLaunch *launch)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(launch->plan);

    launch->shifts = g_new0(size_t, kernel->n_params + 1);
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (kernel->params[i]->kind == AGOGE_KIND_BUFFER)
            launch->shifts[i] = append_number(launch, 0, sizeof(int64_t));
    }
}

/* What a rewritten kernel is told about a parameter. */
static uint64_t describe(const AgogeArgument *argument, const AgogeNamedArgument *named)
{
    AgogeSampler sampler = argument->sampler;
    AgogeImageFormat format = argument->format;

    if (argument->param->kind == AGOGE_KIND_SAMPLER)
        return (sampler.normalized ? AGOGE_SAMPLER_NORMALIZED : 0) | 2 * sampler.addressing |
               (sampler.linear ? AGOGE_SAMPLER_LINEAR : 0);
    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return format.channels | 8 * agoge_scalar_get_size(format.depth) << 8 |
               (agoge_scalar_is_signed(format.depth) ? AGOGE_DEPTH_IS_SIGNED : 0) |
               (agoge_scalar_is_float(format.depth) ? AGOGE_DEPTH_IS_FLOAT : 0);
    return named->size;
}

void agoge_launch_add_log(AgogeLaunch *launch, AgogeLegend *legend, const AgogeMemory *log)
{
    AgogeRunner *runner = launch->build->runner;
    size_t n_params = agoge_plan_get_kernel(launch->plan)->n_params;

    launch->legend = legend;
    launch->sizes = g_new0(size_t, n_params + 1);
    if (!log) {
        runner->last_number = MAX(runner->last_number + 1, 1);
        launch->number = runner->last_number;
        agoge_launch_get_command(launch)->log_room = agoge_rewrite_get_room(legend->rewrite);
    }
    append(launch, (AgogeLaunchArgument){AGOGE_KIND_BUFFER, .is_log = !log,
                                         .memory = log ? log->handle : 0});
    append_number(launch, MAX(launch->number, 1), sizeof launch->number);
    for (size_t i = 0; i < n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(launch->plan, i);
        if (argument->param->kind == AGOGE_KIND_SCALAR)
            continue;

        size_t index =
            append_number(launch, describe(argument, &legend->arguments[i]), sizeof(uint64_t));
        /* An empty buffer has memory too, which is not for the kernel to use. */
        if (argument->param->kind == AGOGE_KIND_BUFFER && legend->arguments[i].size > 0)
            launch->sizes[i] = index;
    }
}

const AgogeLegend *agoge_launch_get_legend(const AgogeLaunch *launch)
{
    return launch->legend;
}

size_t agoge_launch_add_buffer(AgogeLaunch *launch)
{
    return append(launch, (AgogeLaunchArgument){AGOGE_KIND_BUFFER});
}

void agoge_launch_add_local(AgogeLaunch *launch, size_t size)
{
    append(launch, (AgogeLaunchArgument){AGOGE_KIND_LOCAL, .size = size});
}

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory)
{
    bool is_param = index < agoge_plan_get_kernel(launch->plan)->n_params;

    agoge_launch_get_argument(launch, index)->memory = memory->handle;
    if (launch->sizes && is_param && launch->sizes[index])
        agoge_launch_set_scalar(launch, launch->sizes[index],
                                &(uint64_t){agoge_array_get_size(memory->array)});
}

void agoge_launch_set_window(AgogeLaunch *launch, size_t index, AgogeByteRange window)
{
    size_t element = agoge_plan_get_kernel(launch->plan)->params[index]->type->size;

    agoge_launch_set_scalar(launch, launch->shifts[index], &(uint64_t){window.start / element});
    if (launch->legend)
        launch->legend->arguments[index].window_start = window.start;
    if (launch->sizes && launch->sizes[index])
        agoge_launch_set_scalar(launch, launch->sizes[index],
                                &(uint64_t){agoge_range_get_size(window)});
}

void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value)
{
    AgogeLaunchArgument *argument = agoge_launch_get_argument(launch, index);
    memcpy(argument + 1, value, argument->size);
}

/* An integer of any size, on a little-endian machine. */
static void add_to_integer(void *value, size_t size, uint64_t amount)
{
    uint64_t sum = 0;

    memcpy(&sum, value, MIN(size, sizeof sum));
    sum += amount;
    memcpy(value, &sum, MIN(size, sizeof sum));
}

void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_posted)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(launch->plan);
    AgogeRunner *runner = launch->build->runner;
    AgogeLaunchCommand *command = agoge_launch_get_command(launch);

    size_t start = runner->commands->len;
    if (agoge_is_debugging())
        g_debug("command: launch %s, %zux%zux%zu work-items, round %" PRIu64, kernel->name,
                command->global[0], command->global[1], command->global[2], iteration);
    command->is_timed = !is_posted;
    command->tag = is_posted ? (uintptr_t)kernel : 0;
    agoge_runner_queue(runner, &command->head);
    if (launch->number && !g_hash_table_contains(runner->legends, GUINT_TO_POINTER(launch->number)))
        g_hash_table_insert(runner->legends, GUINT_TO_POINTER(launch->number),
                            agoge_legend_ref(launch->legend));
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (kernel->params[i]->is_iteration)
            add_to_integer(runner->commands->data + start +
                               g_array_index(launch->starts, size_t, i) +
                               sizeof(AgogeLaunchArgument),
                           agoge_launch_get_argument(launch, i)->size, iteration);
    }
}

void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds, GError **error)
{
    if (!error || !*error || (*error)->code == AGOGE_ERROR_CANCELLED ||
        agoge_error_to_diagnostic(*error).place.line)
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
