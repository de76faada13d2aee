/* Moving bytes: between host memory and the device's copy, and within the device. */
#include <string.h>

#include "device/private.h"

#define SMALLEST_PREFAULTED ((size_t)1 << 20)

/* Below this, waiting would cost more than the transfer. Above, the host's clock tells its time
 * better than the device's, which leaves out a driver's own copying. */
#define SMALLEST_AWAITED ((size_t)1 << 20)

static cl_int transfer_image(AgogeContext *context, const AgogeRangeCommand *command,
                             AgogeDeviceMemory *memory, const AgogeDeviceMemory *source,
                             cl_event *event)
{
    static const size_t origin[3];
    const size_t *region = memory->about.image.size;

    switch (command->head.op) {
    case AGOGE_OP_COPY:
        return clEnqueueCopyImage(context->queue, source->mem, memory->mem, origin, origin, region,
                                  0, NULL, event);
    case AGOGE_OP_DOWNLOAD:
        return clEnqueueReadImage(context->queue, memory->mem, CL_TRUE, origin, region, 0, 0,
                                  memory->host, 0, NULL, NULL);
    default:
        if (command->head.op == AGOGE_OP_CLEAR)
            memset(memory->host, 0, memory->about.size);
        return clEnqueueWriteImage(context->queue, memory->mem, CL_TRUE, origin, region, 0, 0,
                                   memory->host, 0, NULL, NULL);
    }
}

static cl_int clear_buffer(AgogeContext *context, const AgogeRangeCommand *range,
                           AgogeDeviceMemory *memory, cl_event *event)
{
    static const cl_uint16 zeros;
    size_t pattern = sizeof zeros;

    if (memory->is_in_place) {
        memset(memory->host + range->offset, 0, range->size);
        return CL_SUCCESS;
    }
    while ((range->offset | range->size) % pattern != 0)
        pattern /= 2;
    return clEnqueueFillBuffer(context->queue, memory->mem, &zeros, pattern, range->offset,
                               range->size, 0, NULL, event);
}

/* Blocks unless it is asked for an event. */
static cl_int transfer_buffer(AgogeContext *context, const AgogeRangeCommand *range,
                              AgogeDeviceMemory *memory, const AgogeDeviceMemory *source,
                              cl_event *event)
{
    uint8_t *host = memory->host + range->offset;
    bool is_with_host = range->head.op == AGOGE_OP_UPLOAD || range->head.op == AGOGE_OP_DOWNLOAD;

    if (is_with_host && range->size >= AGOGE_SMALLEST_STAGED &&
        !(memory->about.flags & (AGOGE_MEMORY_USE_HOST | AGOGE_MEMORY_ALLOC_HOST)) &&
        !agoge_pin_if_reused(context, range, memory) && agoge_staging_open(context))
        return agoge_staging_transfer(context, range, memory);

    switch (range->head.op) {
    case AGOGE_OP_COPY:
        return clEnqueueCopyBuffer(context->queue, source->mem, memory->mem, range->offset,
                                   range->offset, range->size, 0, NULL, event);
    case AGOGE_OP_CLEAR:
        return clear_buffer(context, range, memory, event);
    case AGOGE_OP_DOWNLOAD:
        return clEnqueueReadBuffer(context->queue, memory->mem, !event, range->offset, range->size,
                                   host, 0, NULL, event);
    default:
        return clEnqueueWriteBuffer(context->queue, memory->mem, !event, range->offset, range->size,
                                    host, 0, NULL, event);
    }
}

static bool check_transfer(cl_int status, AgogeCommandOp op, GError **error)
{
    return agoge_cl_check(status,
                          op == AGOGE_OP_DOWNLOAD ? "read an array from the device"
                                                  : "fill an array on the device",
                          error);
}

static bool enqueue(AgogeContext *context, const AgogeRangeCommand *command,
                    AgogeDeviceMemory *memory, const AgogeDeviceMemory *source, GError **error)
{
    cl_event event = NULL;
    cl_int status = transfer_buffer(context, command, memory, source, &event);

    /* A kernel that has failed is the cause of whatever failed after it. */
    if (status != CL_SUCCESS)
        return agoge_context_finish(context, error) &&
               check_transfer(status, command->head.op, error);
    agoge_context_track(context, event, AGOGE_PENDING_MOVE);
    return true;
}

static bool transfer_now(AgogeContext *context, const AgogeRangeCommand *command,
                         AgogeDeviceMemory *memory, const AgogeDeviceMemory *source, GError **error)
{
    AgogeCommandOp op = command->head.op;
    cl_event event = NULL;
    /* The others block, and so tell of a failure at once. */
    cl_event *wanted = op == AGOGE_OP_COPY || op == AGOGE_OP_CLEAR ? &event : NULL;
    cl_int status = memory->about.is_image
                        ? transfer_image(context, command, memory, source, wanted)
                        : transfer_buffer(context, command, memory, source, wanted);

    if (status == CL_SUCCESS && event)
        agoge_context_track(context, event, AGOGE_PENDING_AWAITED_MOVE);
    return check_transfer(status, op, error) && agoge_context_finish(context, error);
}

bool agoge_context_transfer(AgogeContext *context, const AgogeRangeCommand *command, GError **error)
{
    AgogeCommandOp op = command->head.op;
    AgogeDeviceMemory *memory = agoge_context_find_memory(context, command->head.handle, error);
    const AgogeDeviceMemory *source =
        memory && op == AGOGE_OP_COPY ? agoge_context_find_memory(context, command->source, error)
                                      : memory;
    if (!source)
        return false;
    if (op == AGOGE_OP_DOWNLOAD && memory->is_unchecked)
        agoge_guard_schedule(context, memory);

    /* A simulator takes memory for uninitialised until it has seen an upload. */
    bool is_needless = memory->is_in_place && !context->is_simulator &&
                       (op == AGOGE_OP_UPLOAD || op == AGOGE_OP_DOWNLOAD);
    /* Page faults would otherwise count as the first launch's time. */
    bool prefaults =
        memory->is_in_place && memory->is_untouched && command->size >= SMALLEST_PREFAULTED;
    if (command->size == 0 || (is_needless && !prefaults))
        return true;
    if (command->size < SMALLEST_AWAITED && context->has_clock && !memory->is_in_place &&
        !memory->about.is_image)
        return enqueue(context, command, memory, source, error);
    if (!agoge_context_finish(context, error))
        return false;

    gint64 start = g_get_monotonic_time();
    if (prefaults) {
        agoge_prefault(memory->host + command->offset, command->size,
                       op != AGOGE_OP_UPLOAD || !(memory->about.flags & AGOGE_MEMORY_READ_ONLY));
        memory->is_untouched = false;
    }
    bool has_moved = is_needless || transfer_now(context, command, memory, source, error);
    context->transfer_ms += (double)(g_get_monotonic_time() - start) / 1000;
    return has_moved;
}
