/* Guard zones: known bytes on both sides of a buffer, which only an overrun changes. They lie in
 * device memory around a copy, and in the margins of shared memory that is used in place. */
#include <string.h>

#include "device/private.h"

#define BOTH_SIZE (2 * (size_t)AGOGE_GUARD_SIZE)

/* Pinned memory halves the time of a fetch, but making it costs as much as this many fetches. */
#define FETCHES_BEFORE_PINNING 32
#define MOST_PINNED 16

typedef struct {
    uint8_t *before;
    size_t before_size;
    uint8_t *after;
    size_t after_size;
} Zones;

static bool has_host_zones(const AgogeDeviceMemory *memory)
{
    return memory->about.has_margins && !memory->padded;
}

static Zones host_zones(const AgogeDeviceMemory *memory)
{
    const AgogeCreateCommand *about = &memory->about;
    return (Zones){memory->host - about->offset, about->offset, memory->host + about->size,
                   about->file_size - about->offset - about->size};
}

/* Between `both`, which holds the two zones, and the device. A read does not block. */
static bool move_zones(AgogeContext *context, const AgogeDeviceMemory *memory, uint8_t *both,
                       bool to_device, GError **error)
{
    cl_int status = CL_SUCCESS;

    for (size_t side = 0; side < 2 && status == CL_SUCCESS; side++) {
        size_t offset = side * (AGOGE_GUARD_SIZE + memory->about.size);
        uint8_t *host = both + side * AGOGE_GUARD_SIZE;
        status = to_device ? clEnqueueWriteBuffer(context->queue, memory->padded, CL_TRUE, offset,
                                                  AGOGE_GUARD_SIZE, host, 0, NULL, NULL)
                           : clEnqueueReadBuffer(context->queue, memory->padded, CL_FALSE, offset,
                                                 AGOGE_GUARD_SIZE, host, 0, NULL, NULL);
    }
    return agoge_cl_check(status, to_device ? "create a buffer" : "read a buffer", error);
}

bool agoge_guard_arm(AgogeContext *context, AgogeDeviceMemory *memory, GError **error)
{
    if (has_host_zones(memory)) {
        Zones zones = host_zones(memory);
        memset(zones.before, memory->about.guard_byte, zones.before_size);
        memset(zones.after, memory->about.guard_byte, zones.after_size);
    }
    if (!memory->padded)
        return true;

    uint8_t both[BOTH_SIZE];
    memset(both, memory->about.guard_byte, sizeof both);
    return move_zones(context, memory, both, true, error);
}

void agoge_guard_schedule(AgogeContext *context, AgogeDeviceMemory *memory)
{
    memory->is_unchecked = false;
    if (!g_ptr_array_find(context->written, memory, NULL))
        g_ptr_array_add(context->written, memory);
}

bool agoge_guard_fetch(AgogeContext *context, AgogeDeviceMemory *memory, unsigned position,
                       GError **error)
{
    if (!memory->padded)
        return true;

    bool is_pinned = !context->is_cpu && position < MOST_PINNED &&
                     context->n_zone_fetches++ >= FETCHES_BEFORE_PINNING &&
                     agoge_pinned_open(context, &context->zones, MOST_PINNED * BOTH_SIZE);
    if (!is_pinned && !memory->own_zones)
        memory->own_zones = g_malloc(BOTH_SIZE);
    memory->zones = is_pinned ? context->zones.bytes + position * BOTH_SIZE : memory->own_zones;
    context->is_busy = true;
    return move_zones(context, memory, memory->zones, false, error);
}

static bool is_intact(const uint8_t *zone, size_t size, uint8_t byte)
{
    return size == 0 || (zone[0] == byte && memcmp(zone, zone + 1, size - 1) == 0);
}

/* Finds the changed byte that is nearest to the data. */
static bool find_damage(Zones zones, const AgogeCreateCommand *about, int64_t *offset)
{
    size_t distance = 0;

    if (!is_intact(zones.after, zones.after_size, about->guard_byte)) {
        while (zones.after[distance] == about->guard_byte)
            distance++;
        *offset = (int64_t)(about->size + distance);
        return true;
    }
    if (is_intact(zones.before, zones.before_size, about->guard_byte))
        return false;
    while (zones.before[zones.before_size - 1 - distance] == about->guard_byte)
        distance++;
    *offset = -1 - (int64_t)distance;
    return true;
}

bool agoge_guard_inspect(AgogeContext *context, AgogeDeviceMemory *memory, GError **error)
{
    AgogeOverrun *overrun = &context->notes->overrun;

    if (!memory->padded && !has_host_zones(memory))
        return true;

    Zones zones = memory->padded ? (Zones){memory->zones, AGOGE_GUARD_SIZE,
                                           memory->zones + AGOGE_GUARD_SIZE, AGOGE_GUARD_SIZE}
                                 : host_zones(memory);
    int64_t offset;
    if (!find_damage(zones, &memory->about, &offset))
        return true;
    if (!overrun->memory)
        *overrun = (AgogeOverrun){memory->about.head.handle, offset, .is_write = true};
    return agoge_guard_arm(context, memory, error);
}
