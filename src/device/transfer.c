/* Moving bytes: between host memory and the device's copy, and within the device. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/private.h"

/* From this size on, an upload or a download is worth staging. */
#define SMALLEST_STAGED ((size_t)32 << 20)
#define SLOT_SIZE ((size_t)1 << 20)
#define SMALLEST_PREFAULTED ((size_t)1 << 20)

/* Below this, waiting would cost more than the transfer. Above, the host's clock tells its time
 * better than the device's, which leaves out a driver's own copying. */
#define SMALLEST_AWAITED ((size_t)1 << 20)

/* Large transfers go through pinned memory, which a GPU reads and writes several times faster than
 * ordinary memory. One core cannot fill it fast enough, so each of several threads has a lane: two
 * slots, of which it fills one while the other is on the bus. */
typedef struct {
    AgogeContext *context;
    const AgogeDeviceMemory *memory;
    bool is_upload;
    size_t start;
    size_t end;
    uint8_t *slots;
    cl_event events[2];
    cl_int status;
} Lane;

/* NVIDIA's driver pins the host memory of a use-host buffer as it makes one, and takes no device
 * memory until that is used. Pinning costs more than one staged transfer. A caller's own memory is
 * left alone, since it may be unmapped at any time. True once the memory needs no staging. */
static bool pin_if_reused(AgogeContext *context, const AgogeRangeCommand *range,
                          AgogeDeviceMemory *memory)
{
    if (!memory->pin && context->is_nvidia && memory->mapper && range->is_reused)
        memory->pin = clCreateBuffer(context->context, CL_MEM_USE_HOST_PTR, memory->about.size,
                                     memory->host, NULL);
    return memory->pin != NULL;
}

/* Maps the pages of a range in one call, in place of one fault each. */
static void prefault(uint8_t *host, size_t size, bool will_write)
{
    size_t before = (uintptr_t)host % (size_t)getpagesize();
    madvise(host - before, size + before, will_write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

static void await_slot(Lane *lane, unsigned slot)
{
    if (!lane->events[slot])
        return;
    cl_int status = clWaitForEvents(1, &lane->events[slot]);
    g_clear_pointer(&lane->events[slot], clReleaseEvent);
    lane->status = lane->status == CL_SUCCESS ? status : lane->status;
}

static void send_slot(Lane *lane, unsigned slot, size_t offset)
{
    cl_command_queue queue = lane->context->queue;
    cl_mem mem = lane->memory->mem;
    size_t size = MIN(SLOT_SIZE, lane->end - offset);
    uint8_t *bytes = lane->slots + slot * SLOT_SIZE;
    cl_event *event = &lane->events[slot];

    if (lane->status != CL_SUCCESS)
        return;
    lane->status =
        lane->is_upload
            ? clEnqueueWriteBuffer(queue, mem, CL_FALSE, offset, size, bytes, 0, NULL, event)
            : clEnqueueReadBuffer(queue, mem, CL_FALSE, offset, size, bytes, 0, NULL, event);
    clFlush(queue);
}

static gpointer run_lane(gpointer data)
{
    Lane *lane = data;
    unsigned slot = 0;

    if (!lane->is_upload)
        send_slot(lane, slot, lane->start);
    for (size_t offset = lane->start; offset < lane->end; offset += SLOT_SIZE, slot ^= 1) {
        size_t size = MIN(SLOT_SIZE, lane->end - offset);
        uint8_t *host = lane->memory->host + offset;
        uint8_t *pinned = lane->slots + slot * SLOT_SIZE;

        if (!lane->is_upload && offset + size < lane->end)
            send_slot(lane, slot ^ 1, offset + size);
        if (lane->memory->is_untouched)
            prefault(host, size, !lane->is_upload);
        await_slot(lane, slot);
        if (lane->status != CL_SUCCESS)
            break;
        memcpy(lane->is_upload ? pinned : host, lane->is_upload ? host : pinned, size);
        if (lane->is_upload)
            send_slot(lane, slot, offset);
    }
    await_slot(lane, 0);
    await_slot(lane, 1);
    return NULL;
}

static cl_int transfer_staged(AgogeContext *context, const AgogeRangeCommand *range,
                              AgogeDeviceMemory *memory)
{
    size_t share = (range->size / context->n_lanes / SLOT_SIZE + 1) * SLOT_SIZE;
    size_t end = range->offset + range->size;
    bool is_upload = range->head.op == AGOGE_OP_UPLOAD;
    Lane lanes[AGOGE_MOST_LANES];
    GThread *threads[AGOGE_MOST_LANES];
    unsigned count = 0;

    for (size_t start = range->offset; start < end; start += share, count++) {
        uint8_t *slots = context->slots.bytes + count * 2 * SLOT_SIZE;
        lanes[count] = (Lane){context, memory, is_upload, start, MIN(start + share, end), slots};
        threads[count] = g_thread_try_new("transfer", run_lane, &lanes[count], NULL);
    }

    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < count; i++) {
        if (threads[i])
            g_thread_join(threads[i]);
        else
            run_lane(&lanes[i]);
        status = status == CL_SUCCESS ? lanes[i].status : status;
    }
    memory->is_untouched = false;
    return status;
}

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

/* An upload or a download blocks if `event` is NULL. */
static cl_int transfer_buffer(AgogeContext *context, const AgogeRangeCommand *range,
                              AgogeDeviceMemory *memory, const AgogeDeviceMemory *source,
                              cl_event *event)
{
    uint8_t *host = memory->host + range->offset;
    bool is_with_host = range->head.op == AGOGE_OP_UPLOAD || range->head.op == AGOGE_OP_DOWNLOAD;

    if (is_with_host && range->size >= SMALLEST_STAGED &&
        !(memory->about.flags & (AGOGE_MEMORY_USE_HOST | AGOGE_MEMORY_ALLOC_HOST)) &&
        !pin_if_reused(context, range, memory) &&
        agoge_pinned_open(context, &context->slots, context->n_lanes * 2 * SLOT_SIZE))
        return transfer_staged(context, range, memory);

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

/* Unless `is_awaited`, this only enqueues the transfer, and its event will tell its time. */
static bool transfer(AgogeContext *context, const AgogeRangeCommand *command,
                     AgogeDeviceMemory *memory, const AgogeDeviceMemory *source, bool is_awaited,
                     GError **error)
{
    AgogeCommandOp op = command->head.op;
    cl_event event = NULL;
    /* An awaited upload or download blocks, and so tells of a failure with no event. */
    cl_event *wanted = !is_awaited || op == AGOGE_OP_COPY || op == AGOGE_OP_CLEAR ? &event : NULL;
    cl_int status = memory->about.is_image
                        ? transfer_image(context, command, memory, source, wanted)
                        : transfer_buffer(context, command, memory, source, wanted);

    if (status == CL_SUCCESS && event)
        agoge_context_track(context, (AgogePending){event, .is_timed = !is_awaited});
    /* A kernel that has failed is the cause of whatever failed after it. */
    if ((is_awaited || status != CL_SUCCESS) && !agoge_context_finish(context, error))
        return false;
    return agoge_cl_check(status,
                          op == AGOGE_OP_DOWNLOAD ? "read an array from the device"
                                                  : "fill an array on the device",
                          error);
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
        return transfer(context, command, memory, source, false, error);
    if (!agoge_context_finish(context, error))
        return false;

    gint64 start = g_get_monotonic_time();
    if (prefaults) {
        prefault(memory->host + command->offset, command->size,
                 op != AGOGE_OP_UPLOAD || !(memory->about.flags & AGOGE_MEMORY_READ_ONLY));
        memory->is_untouched = false;
    }
    bool has_moved = is_needless || transfer(context, command, memory, source, true, error);
    context->transfer_ms += (double)(g_get_monotonic_time() - start) / 1000;
    return has_moved;
}
