/* The device's time for launches and transfers. Events are looked at when the program has waited
 * itself, or when many have piled up, so that the layer never makes it wait. */
#include "capture/layer.h"
#include "model/trace-terms.h"

#define FEWEST_TO_COLLECT 64

/* Timing a command takes 10 µs on a GPU, which is as long as a short one itself. */
#define ALWAYS_TIMED 100
#define NS_FOR_EACH_TIMING 1e6
#define MOST_WEIGHT 256

typedef struct {
    cl_event event;
    AfterEvent then;
    void *data;
} AwaitedEvent;

static GArray *awaited;
static guint next_collection = FEWEST_TO_COLLECT;

static bool settle(const AwaitedEvent *own)
{
    cl_int state = events_get_state(own->event);

    if (state > CL_COMPLETE)
        return false;
    own->then(own->event, state == CL_COMPLETE, own->data);
    driver->clReleaseEvent(own->event);
    return true;
}

void timing_collect(void)
{
    layer_lock();
    g_autoptr(GArray) taken = g_steal_pointer(&awaited);
    layer_unlock();

    if (!taken)
        return;

    guint n_left = 0;
    for (guint i = 0; i < taken->len; i++) {
        if (!settle(&g_array_index(taken, AwaitedEvent, i)))
            g_array_index(taken, AwaitedEvent, n_left++) = g_array_index(taken, AwaitedEvent, i);
    }
    layer_lock();
    next_collection = MAX(2 * n_left, FEWEST_TO_COLLECT);
    if (n_left > 0)
        awaited = g_array_prepend_vals(awaited ?: g_array_new(FALSE, FALSE, sizeof(AwaitedEvent)),
                                       taken->data, n_left);
    layer_unlock();
}

void timing_await(cl_event event, AfterEvent then, void *data)
{
    AwaitedEvent own = {event, then, data};

    layer_lock();
    awaited = g_array_append_vals(awaited ?: g_array_new(FALSE, FALSE, sizeof own), &own, 1);
    bool is_due = awaited->len >= next_collection;
    layer_unlock();
    if (is_due)
        timing_collect();
}

void timing_forget(void)
{
    g_clear_pointer(&awaited, g_array_unref);
}

static void take_time(cl_event event, bool has_completed, void *data)
{
    g_autofree TimedCommand *timing = data;
    AgogeBoardEntry *entry = timing->entry;
    cl_ulong start, end;

    if (driver->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                        NULL) != CL_SUCCESS ||
        driver->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) !=
            CL_SUCCESS)
        return;
    __sync_fetch_and_add(&entry->nanoseconds, timing->weight * (MAX(end, start) - start));
    __sync_fetch_and_add(&entry->n_items, timing->weight * timing->n_items);
    __sync_fetch_and_add(&entry->n_covered, timing->weight);
    __sync_fetch_and_add(&entry->n_timed, 1);
}

/* Which ones are timed follows no pattern that a program's loop could share. */
TimedCommand timing_begin(AgogeBoardEntry *entry, uint64_t n_items, cl_event *wanted)
{
    uint64_t ordinal = __sync_fetch_and_add(&entry->n_launches, 1);
    double expected_ns =
        (double)entry->nanoseconds * (double)n_items / (double)MAX(entry->n_items, 1);
    uint64_t weight =
        ordinal < ALWAYS_TIMED || entry->n_timed == 0
            ? 1
            : (uint64_t)CLAMP(NS_FOR_EACH_TIMING / MAX(expected_ns, 1), 1, MOST_WEIGHT);

    return (TimedCommand){entry,   ordinal,
                          n_items, agoge_mix((unsigned)ordinal) % weight == 0 ? weight : 0,
                          wanted,  .has_turn = queues_enter()};
}

cl_int timing_end(TimedCommand *timing, cl_int status)
{
    queues_leave(timing->has_turn);
    if (status != CL_SUCCESS) {
        __sync_fetch_and_sub(&timing->entry->n_launches, 1);
    } else if (timing->weight > 0) {
        if (timing->wanted)
            driver->clRetainEvent(*timing->wanted = timing->event);
        timing_await(timing->event, take_time, g_memdup2(timing, sizeof *timing));
    }
    return status;
}

static cl_int after_wait(cl_int status)
{
    timing_collect();
    return status;
}

static cl_int finish(cl_command_queue queue)
{
    return after_wait(driver->clFinish(queue));
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return after_wait(driver->clWaitForEvents(count, events));
}

static TimedCommand begin_transfer(const size_t *extent, cl_event *wanted)
{
    return timing_begin(&board->transfers, extent ? extent[0] * extent[1] * extent[2] : 0, wanted);
}

static cl_int end_transfer(TimedCommand *timing, bool has_waited, cl_int status)
{
    timing_end(timing, status);
    return has_waited ? after_wait(status) : status;
}

/* Reads and writes differ only in their names and a `const`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `Bytes` is a type. */
#define DEFINE_TRANSFERS(way, Way, Bytes)                                                          \
    static cl_int way##_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,              \
                               size_t offset, size_t size, Bytes *bytes, cl_uint count,            \
                               const cl_event *waits, cl_event *wanted)                            \
    {                                                                                              \
        TimedCommand timing = begin_transfer((size_t[]){size, 1, 1}, wanted);                      \
        return end_transfer(&timing, blocks,                                                       \
                            driver->clEnqueue##Way##Buffer(queue, memory, blocks, offset, size,    \
                                                           bytes, count, waits,                    \
                                                           timing_get_event(&timing)));            \
    }                                                                                              \
    static cl_int way##_block(cl_command_queue queue, cl_mem memory, cl_bool blocks,               \
                              const size_t *origin, const size_t *host_origin,                     \
                              const size_t *extent, size_t row, size_t slice, size_t host_row,     \
                              size_t host_slice, Bytes *bytes, cl_uint count,                      \
                              const cl_event *waits, cl_event *wanted)                             \
    {                                                                                              \
        TimedCommand timing = begin_transfer(extent, wanted);                                      \
        return end_transfer(&timing, blocks,                                                       \
                            driver->clEnqueue##Way##BufferRect(queue, memory, blocks, origin,      \
                                                               host_origin, extent, row, slice,    \
                                                               host_row, host_slice, bytes, count, \
                                                               waits, timing_get_event(&timing))); \
    }                                                                                              \
    static cl_int way##_image(cl_command_queue queue, cl_mem memory, cl_bool blocks,               \
                              const size_t *origin, const size_t *extent, size_t row,              \
                              size_t slice, Bytes *bytes, cl_uint count, const cl_event *waits,    \
                              cl_event *wanted)                                                    \
    {                                                                                              \
        TimedCommand timing = begin_transfer(extent, wanted);                                      \
        return end_transfer(&timing, blocks,                                                       \
                            driver->clEnqueue##Way##Image(queue, memory, blocks, origin, extent,   \
                                                          row, slice, bytes, count, waits,         \
                                                          timing_get_event(&timing)));             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TRANSFERS(read, Read, void)
DEFINE_TRANSFERS(write, Write, const void)

static void *map_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint count, const cl_event *waits,
                        cl_event *wanted, cl_int *status)
{
    TimedCommand timing = begin_transfer((size_t[]){size, 1, 1}, wanted);
    void *bytes = driver->clEnqueueMapBuffer(queue, memory, blocks, flags, offset, size, count,
                                             waits, timing_get_event(&timing), status);

    end_transfer(&timing, blocks, bytes ? CL_SUCCESS : CL_MAP_FAILURE);
    return bytes;
}

static void *map_image(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                       const size_t *origin, const size_t *extent, size_t *row, size_t *slice,
                       cl_uint count, const cl_event *waits, cl_event *wanted, cl_int *status)
{
    TimedCommand timing = begin_transfer(extent, wanted);
    void *bytes = driver->clEnqueueMapImage(queue, memory, blocks, flags, origin, extent, row,
                                            slice, count, waits, timing_get_event(&timing), status);

    end_transfer(&timing, blocks, bytes ? CL_SUCCESS : CL_MAP_FAILURE);
    return bytes;
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *bytes, cl_uint count,
                    const cl_event *waits, cl_event *wanted)
{
    TimedCommand timing = begin_transfer(NULL, wanted);

    return timing_end(&timing, driver->clEnqueueUnmapMemObject(queue, memory, bytes, count, waits,
                                                               timing_get_event(&timing)));
}

void timing_take_calls(cl_icd_dispatch *calls)
{
    calls->clFinish = finish;
    calls->clWaitForEvents = wait_for_events;
    calls->clEnqueueReadBuffer = read_buffer;
    calls->clEnqueueReadBufferRect = read_block;
    calls->clEnqueueReadImage = read_image;
    calls->clEnqueueWriteBuffer = write_buffer;
    calls->clEnqueueWriteBufferRect = write_block;
    calls->clEnqueueWriteImage = write_image;
    calls->clEnqueueMapBuffer = map_buffer;
    calls->clEnqueueMapImage = map_image;
    calls->clEnqueueUnmapMemObject = unmap;
}
