/* One device, and the batches that it runs. */
#include <math.h>
#include <sys/time.h>

#include "device/private.h"

#define NVIDIA_VENDOR_ID 0x10de

/* Bounds what the driver holds for posted launches, however many there are. */
#define MOST_POSTED 1024

AgogeContext *agoge_context_new(AgogeDriver *driver, unsigned platform, unsigned index,
                                const AgogeMapper *mapper, AgogeFaultNotes *notes, GError **error)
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
        .notes = notes,
        .programs = g_hash_table_new_full(NULL, NULL, NULL, agoge_device_program_free),
        .memories = g_hash_table_new_full(NULL, NULL, NULL, agoge_device_memory_free),
        .pending = g_array_new(FALSE, FALSE, sizeof(AgogePending)),
        .n_lanes = MIN(g_get_num_processors(), AGOGE_MOST_LANES),
    };
    cl_device_type type = 0;
    cl_uint vendor = 0;
    size_t resolution = 0;
    clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    clGetDeviceInfo(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution, &resolution,
                    NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    context->has_clock = resolution > 0;
    context->is_nvidia = vendor == NVIDIA_VENDOR_ID;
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
    g_assert(context->pending->len == 0 && !context->failure);
    g_array_unref(context->pending);
    g_hash_table_unref(context->programs);
    g_hash_table_unref(context->memories);
    for (size_t i = 0; i < G_N_ELEMENTS(context->samplers); i++)
        g_clear_pointer(&context->samplers[i], clReleaseSampler);
    agoge_pinned_close(context, &context->slots);
    agoge_log_close(&context->log);
    clReleaseCommandQueue(context->queue);
    clReleaseContext(context->context);
    g_free(context);
}

/* Waits for the launches so far, and looks at their log. */
static bool settle(AgogeContext *context, GError **error)
{
    g_autoptr(GError) failure = NULL;

    /* Reading the log makes no event. It must not be flushed along with a CPU's launches, nor
     * add to a time that the host measures, so in both cases the launches are awaited first. */
    if (context->is_cpu || !context->has_clock)
        agoge_context_finish(context, &failure);
    if (!failure)
        agoge_log_fetch(context, &failure);

    /* A kernel that has failed is the cause of whatever failed after it. */
    bool is_fine = agoge_context_finish(context, error);
    if (is_fine && failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        is_fine = false;
    }
    is_fine = is_fine && agoge_log_inspect(context, error);
    context->log.is_due = false;
    context->n_launches = 0;
    return is_fine;
}

/* So that a failure can name its kernel, the notes hold the tag that all unfinished launches share,
 * or 0 if their tags differ. */
static bool launch(AgogeContext *context, const AgogeLaunchCommand *command, GError **error)
{
    AgogeFaultNotes *notes = context->notes;
    /* A crash ends a worker at once. To name the kernel, a CPU runs only one at a time. */
    bool waits_for_other = context->mapper && context->is_cpu && notes->tag != command->tag;
    bool needs_new_log = context->log.is_due && command->log_room > context->log.room;

    if ((needs_new_log ||
         (command->tag && (waits_for_other || context->n_launches >= MOST_POSTED))) &&
        !settle(context, error))
        return false;
    if (notes->strayed)
        return true;
    notes->tag = context->n_launches++ == 0 || notes->tag == command->tag ? command->tag : 0;

    g_autoptr(GError) refusal = NULL;
    if (agoge_context_launch(context, command, &refusal))
        return true;
    /* A kernel that has failed is the cause of whatever failed after it. */
    if (settle(context, error)) {
        notes->tag = command->tag;
        g_propagate_error(error, g_steal_pointer(&refusal));
    }
    return false;
}

static bool set_alarm(AgogeContext *context, const AgogeAlarmCommand *command, GError **error)
{
    gint64 us = (gint64)ceil(MIN(command->seconds, G_MAXINT) * G_USEC_PER_SEC);
    bool is_fine = settle(context, error);

    g_assert(context->mapper);
    context->notes->alarm_seconds = command->seconds;
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {us / G_USEC_PER_SEC, us % G_USEC_PER_SEC}}, NULL);
    return is_fine;
}

static bool execute_command(AgogeContext *context, const AgogeCommand *command, GError **error)
{
    switch (command->op) {
    case AGOGE_OP_LAUNCH:
        return launch(context, (const AgogeLaunchCommand *)command, error);
    case AGOGE_OP_ALARM:
        return set_alarm(context, (const AgogeAlarmCommand *)command, error);
    case AGOGE_OP_CREATE:
        return agoge_context_finish(context, error) &&
               agoge_context_create_memory(context, (const AgogeCreateCommand *)command, error);
    case AGOGE_OP_REHOUSE: {
        AgogeDeviceMemory *memory = agoge_context_find_memory(context, command->handle, error);
        if (memory)
            memory->host = ((const AgogeRehouseCommand *)command)->address;
        return memory != NULL;
    }
    case AGOGE_OP_RELEASE_MEMORY:
        if (!settle(context, error))
            return false;
        g_hash_table_remove(context->memories, GSIZE_TO_POINTER(command->handle));
        return true;
    case AGOGE_OP_RELEASE_PROGRAM:
        if (!agoge_context_finish(context, error))
            return false;
        g_hash_table_remove(context->programs, GSIZE_TO_POINTER(command->handle));
        return true;
    default:
        return agoge_context_transfer(context, (const AgogeRangeCommand *)command, error);
    }
}

static void execute_commands(AgogeContext *context, const uint8_t *batch, size_t size)
{
    context->is_busy |= context->is_lent;
    for (size_t done = 0; done < size;) {
        const AgogeCommand *command = (const AgogeCommand *)(batch + done);
        if (!context->failure)
            execute_command(context, command, &context->failure);
        else if (command->op == AGOGE_OP_RELEASE_MEMORY ||
                 command->op == AGOGE_OP_RELEASE_PROGRAM || command->op == AGOGE_OP_ALARM)
            execute_command(context, command, NULL);
        done += command->size;
    }
}

void agoge_context_start(AgogeContext *context, const void *batch, size_t size)
{
    execute_commands(context, batch, size);
    /* NVIDIA's driver starts a launch unasked, and a flush would add a third to its cost. */
    if (!context->is_nvidia)
        clFlush(context->queue);
}

bool agoge_context_execute(AgogeContext *context, const void *batch, size_t size, GArray *times,
                           GError **error)
{
    context->times = g_array_set_size(times, 1);
    execute_commands(context, batch, size);
    /* Even after a failure, nothing may go on running on the caller's memory. */
    settle(context, context->failure ? NULL : &context->failure);
    g_array_index(times, double, 0) = context->transfer_ms;
    context->transfer_ms = 0;
    context->times = NULL;
    if (!context->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&context->failure));
    return false;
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
