#include "device/private.h"

static cl_sampler get_sampler(AgogeContext *context, AgogeSampler sampler, GError **error)
{
    static const cl_addressing_mode modes[] = {
        [AGOGE_ADDRESS_NONE] = CL_ADDRESS_NONE,
        [AGOGE_ADDRESS_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
        [AGOGE_ADDRESS_CLAMP] = CL_ADDRESS_CLAMP,
        [AGOGE_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
        [AGOGE_ADDRESS_MIRRORED_REPEAT] = CL_ADDRESS_MIRRORED_REPEAT,
    };
    cl_sampler *kept =
        &context->samplers[sampler.addressing * 4 + sampler.normalized * 2 + sampler.linear];
    cl_int status = CL_SUCCESS;

    if (!*kept)
        *kept = clCreateSampler(context->context, sampler.normalized, modes[sampler.addressing],
                                sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    return agoge_cl_check(status, "create a sampler", error) ? *kept : NULL;
}

static bool set_argument(AgogeContext *context, cl_kernel kernel, cl_uint index,
                         const AgogeLaunchArgument *argument, bool is_in_bounds, GError **error)
{
    size_t size = argument->size;
    const void *value = argument->kind == AGOGE_KIND_SCALAR ? argument + 1 : NULL;
    cl_sampler sampler;

    if (argument->kind == AGOGE_KIND_SAMPLER) {
        sampler = get_sampler(context, argument->sampler, error);
        if (!sampler)
            return false;
        size = sizeof sampler;
        value = &sampler;
    } else if (argument->is_null) {
        size = sizeof(cl_mem);
    } else if (argument->kind == AGOGE_KIND_BUFFER || argument->kind == AGOGE_KIND_IMAGE) {
        AgogeDeviceMemory *memory = agoge_context_find_memory(context, argument->memory, error);
        if (!memory)
            return false;
        /* Fetching the zones from a GPU takes several times as long as a small launch. */
        if (argument->is_written && is_in_bounds && memory->padded)
            memory->is_unchecked = true;
        else if (argument->is_written)
            agoge_guard_schedule(context, memory);
        size = sizeof memory->mem;
        value = &memory->mem;
    }

    cl_int status = clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS)
        return true;
    g_autofree char *action = g_strdup_printf("set argument %u", index + 1);
    return agoge_cl_check(status, action, error);
}

bool agoge_context_launch(AgogeContext *context, const AgogeLaunchCommand *command, GError **error)
{
    const AgogeDeviceProgram *program =
        g_hash_table_lookup(context->programs, GSIZE_TO_POINTER(command->head.handle));
    if (!program || command->kernel >= program->n_kernels)
        return agoge_cl_check(CL_INVALID_KERNEL, "launch the kernel", error);

    cl_kernel kernel = program->kernels[command->kernel];
    const uint8_t *next = (const uint8_t *)(command + 1);
    for (cl_uint i = 0; i < command->n_arguments; i++) {
        const AgogeLaunchArgument *argument = (const AgogeLaunchArgument *)next;
        if (!set_argument(context, kernel, i, argument, command->is_in_bounds, error))
            return false;
        next += agoge_launch_argument_get_span(argument);
    }

    bool has_offset = command->offset[0] || command->offset[1] || command->offset[2];
    if (!context->has_clock && context->pending->len == 0)
        context->busy_since = g_get_monotonic_time();
    /* On NVIDIA an event doubles the cost of a launch, and clFinish() tells of any failure. */
    bool needs_event = command->is_timed || !context->is_nvidia;
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(
        context->queue, kernel, command->rank, has_offset ? command->offset : NULL, command->global,
        command->local[0] ? command->local : NULL, 0, NULL, needs_event ? &event : NULL);
    context->is_busy = true;
    if (status == CL_SUCCESS && needs_event)
        agoge_context_track(context, event,
                            command->is_timed ? AGOGE_PENDING_TIMED_LAUNCH : AGOGE_PENDING_LAUNCH);
    return agoge_cl_check(status, "launch the kernel", error);
}
