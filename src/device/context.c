/* One device, and the batches that it runs. */

#include "device/private.h"

AgogeContext *agoge_context_new(AgogeDriver *driver, unsigned platform, unsigned index,
                                const AgogeMapper *mapper, GError **error)
{
    cl_device_id device;
    cl_context opened = agoge_driver_open(driver, platform, index, &device, error);
    if (!opened)
        return NULL;

    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(opened, device, CL_QUEUE_PROFILING_ENABLE, &status);
    if (!agoge_cl_check(status, "open the device", error)) {
        clReleaseContext(opened);
        return NULL;
    }

    AgogeContext *context = g_new(AgogeContext, 1);
    *context = (AgogeContext){
        .device = device,
        .context = opened,
        .queue = queue,
        .mapper = mapper,
        .programs = g_hash_table_new_full(NULL, NULL, NULL, agoge_device_program_free),
        .memories = g_hash_table_new_full(NULL, NULL, NULL, agoge_device_memory_free),
        .pending = g_array_new(FALSE, FALSE, sizeof(AgogePending)),
        .written = g_ptr_array_new(),
    };
    cl_device_type type = 0;
    size_t resolution = 0;
    clGetDeviceInfo(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution, &resolution,
                    NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof context->max_buffer_size,
                    &context->max_buffer_size, NULL);
    context->has_clock = resolution > 0;
    context->is_cpu = type & CL_DEVICE_TYPE_CPU;
    context->is_simulator = context->is_cpu && type & CL_DEVICE_TYPE_GPU;
    return context;
}

void agoge_context_free(AgogeContext *context)
{
    if (!context)
        return;
    if (context->is_lent)
        clFinish(context->queue);
    g_array_unref(context->pending);
    g_ptr_array_unref(context->written);
    g_hash_table_unref(context->programs);
    g_hash_table_unref(context->memories);
    for (size_t i = 0; i < G_N_ELEMENTS(context->samplers); i++)
        g_clear_pointer(&context->samplers[i], clReleaseSampler);
    agoge_staging_close(context);
    clReleaseCommandQueue(context->queue);
    clReleaseContext(context->context);
    g_free(context);
}

/* Waits for the launches so far, and looks at the guard zones of what they wrote. */
static bool settle(AgogeContext *context, AgogeBatchReport *report, GError **error)
{
    g_autoptr(GError) failure = NULL;

    /* The reads of the zones have no events, so they must not be flushed with a CPU's launches, nor
     * count where the host times those. */
    if (context->is_cpu || !context->has_clock)
        agoge_context_finish(context, &failure);
    for (guint i = 0; !failure && i < context->written->len; i++)
        agoge_guard_fetch(context, context->written->pdata[i], &failure);

    /* A kernel that has failed is the cause of whatever failed after it. */
    bool is_fine = agoge_context_finish(context, error);
    if (is_fine && failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        is_fine = false;
    }
    for (guint i = 0; is_fine && i < context->written->len; i++)
        is_fine = agoge_guard_inspect(context, context->written->pdata[i], &report->overrun, error);
    g_ptr_array_set_size(context->written, 0);
    return is_fine;
}

static bool create_memory(AgogeContext *context, const AgogeCreateCommand *command, GError **error)
{
    AgogeDeviceMemory *memory = agoge_device_memory_new(context, command, error);
    if (memory)
        g_hash_table_insert(context->memories, GSIZE_TO_POINTER(command->head.handle), memory);
    return memory != NULL;
}

static bool rehouse_memory(AgogeContext *context, const AgogeRehouseCommand *command,
                           GError **error)
{
    AgogeDeviceMemory *memory = agoge_context_find_memory(context, command->head.handle, error);
    if (memory)
        memory->host = command->address;
    return memory != NULL;
}

static bool execute_command(AgogeContext *context, const AgogeCommand *command,
                            AgogeBatchReport *report, GError **error)
{
    switch (command->op) {
    case AGOGE_OP_LAUNCH:
        return agoge_context_launch(context, (const AgogeLaunchCommand *)command, error);
    case AGOGE_OP_CREATE:
        return agoge_context_finish(context, error) &&
               create_memory(context, (const AgogeCreateCommand *)command, error);
    case AGOGE_OP_REHOUSE:
        return rehouse_memory(context, (const AgogeRehouseCommand *)command, error);
    case AGOGE_OP_RELEASE_MEMORY:
        if (!settle(context, report, error))
            return false;
        g_hash_table_remove(context->memories, GSIZE_TO_POINTER(command->handle));
        return true;
    case AGOGE_OP_RELEASE_PROGRAM:
        if (!agoge_context_finish(context, error))
            return false;
        g_hash_table_remove(context->programs, GSIZE_TO_POINTER(command->handle));
        return true;
    default:
        return agoge_context_transfer(context, (const AgogeRangeCommand *)command,
                                      &report->transfer_ms, error);
    }
}

bool agoge_context_execute(AgogeContext *context, const void *batch, size_t size,
                           AgogeBatchReport *report, GArray *launch_ms, GError **error)
{
    bool is_fine = true;

    context->is_busy = context->is_lent;
    context->launch_ms = launch_ms;
    context->moves_ms = 0;
    for (size_t done = 0; done < size;) {
        const AgogeCommand *command = (const AgogeCommand *)((const uint8_t *)batch + done);
        if (is_fine)
            is_fine = execute_command(context, command, report, error);
        else if (command->op == AGOGE_OP_RELEASE_MEMORY || command->op == AGOGE_OP_RELEASE_PROGRAM)
            execute_command(context, command, report, NULL);
        done += command->size;
    }
    /* Even after a failure, nothing may go on running on the caller's memory. */
    is_fine = settle(context, report, is_fine ? error : NULL) && is_fine;
    report->transfer_ms += context->moves_ms;
    context->launch_ms = NULL;
    return is_fine;
}

void agoge_context_lend(AgogeContext *context, AgogeOpenCL *opencl)
{
    context->is_lent = true;
    *opencl = (AgogeOpenCL){context->device, context->context, context->queue};
}

cl_mem agoge_context_lend_memory(AgogeContext *context, uint64_t handle, GError **error)
{
    const AgogeDeviceMemory *memory = agoge_context_find_memory(context, handle, error);
    return memory ? memory->mem : NULL;
}
