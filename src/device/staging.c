/* Large transfers go through pinned memory, which a GPU reads and writes several times faster than
 * ordinary memory. One core cannot fill it fast enough, so each of several threads has a lane: two
 * slots, of which it fills one while the other is on the bus. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/private.h"

#define SLOT_SIZE ((size_t)1 << 20)
#define MOST_LANES 16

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

bool agoge_pinned_open(AgogeContext *context, AgogePinned *pinned, size_t size)
{
    if (!pinned->mem)
        pinned->mem = clCreateBuffer(context->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    if (pinned->mem && !pinned->bytes)
        pinned->bytes =
            clEnqueueMapBuffer(context->queue, pinned->mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               size, 0, NULL, NULL, NULL);
    return pinned->bytes != NULL;
}

void agoge_pinned_close(AgogeContext *context, AgogePinned *pinned)
{
    if (pinned->bytes) {
        clEnqueueUnmapMemObject(context->queue, pinned->mem, pinned->bytes, 0, NULL, NULL);
        clFinish(context->queue);
    }
    g_clear_pointer(&pinned->mem, clReleaseMemObject);
}

bool agoge_staging_open(AgogeContext *context)
{
    if (!context->n_lanes)
        context->n_lanes = MIN(g_get_num_processors(), MOST_LANES);
    return agoge_pinned_open(context, &context->slots, context->n_lanes * 2 * SLOT_SIZE);
}

/* NVIDIA's driver pins the host memory of a use-host buffer as it makes one, and takes no device
 * memory until that is used. Pinning costs more than one staged transfer. A caller's own memory is
 * left alone, since it may be unmapped at any time. */
bool agoge_pin_if_reused(AgogeContext *context, const AgogeRangeCommand *range,
                         AgogeDeviceMemory *memory)
{
    if (!memory->pin && context->is_nvidia && memory->mapper && range->is_reused)
        memory->pin = clCreateBuffer(context->context, CL_MEM_USE_HOST_PTR, memory->about.size,
                                     memory->host, NULL);
    return memory->pin != NULL;
}

void agoge_prefault(uint8_t *host, size_t size, bool will_write)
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
            agoge_prefault(host, size, !lane->is_upload);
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

cl_int agoge_staging_transfer(AgogeContext *context, const AgogeRangeCommand *range,
                              AgogeDeviceMemory *memory)
{
    size_t share = (range->size / context->n_lanes / SLOT_SIZE + 1) * SLOT_SIZE;
    size_t end = range->offset + range->size;
    Lane lanes[MOST_LANES];
    GThread *threads[MOST_LANES];
    unsigned count = 0;

    for (size_t start = range->offset; start < end; start += share, count++) {
        lanes[count] = (Lane){context,
                              memory,
                              range->head.op == AGOGE_OP_UPLOAD,
                              start,
                              MIN(start + share, end),
                              context->slots.bytes + count * 2 * SLOT_SIZE};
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
