/* The program's queues. All of them time their commands, and all rest while a launch is kept, since
 * what another command wrote meanwhile would pass for that launch's result. */
#include <pthread.h>
#include <stdlib.h>

#include "capture/layer.h"

/* A kernel may run until another one tells it to stop, so no wait is for ever. */
#define PATIENCE_SECONDS 10

typedef struct {
    bool is_timed;    /* for the program too; otherwise it must see no times */
    int n_references; /* of the program's own */
} KnownQueue;

/* An entry lasts until the driver uses its handle again, since events outlive their queue. */
static GHashTable *queues;

/* Threads share it to queue commands, and one has it alone to keep a launch. That one goes first,
 * or it would never get in between the blocking transfers of several others. */
#define NEW_TURN PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t turn = NEW_TURN;

/* Not NULL while markers are being queued: the queues that the program has released meanwhile. */
static GPtrArray *put_off;

static int n_given_up;

int queues_count_given_up(void)
{
    return g_atomic_int_get(&n_given_up);
}

static bool note_wait(bool has_ended)
{
    g_atomic_int_add(&n_given_up, !has_ended);
    return has_ended;
}

static struct timespec find_deadline(void)
{
    return (struct timespec){g_get_real_time() / G_USEC_PER_SEC + PATIENCE_SECONDS};
}

/* A kept launch may wait for the thread that a callback is on. */
bool queues_enter(void)
{
    if (events_are_in_callback())
        return false;
    if (pthread_rwlock_tryrdlock(&turn) == 0)
        return true;

    struct timespec deadline = find_deadline();
    return note_wait(pthread_rwlock_timedrdlock(&turn, &deadline) == 0);
}

void queues_leave(bool has_entered)
{
    if (has_entered)
        pthread_rwlock_unlock(&turn);
}

/* None is released until return_queues(). */
static GPtrArray *borrow_queues(void)
{
    GPtrArray *live = g_ptr_array_new();
    GHashTableIter iter;
    gpointer queue, known;

    layer_lock();
    put_off = g_ptr_array_new();
    g_hash_table_iter_init(&iter, queues);
    while (g_hash_table_iter_next(&iter, &queue, &known)) {
        if (((KnownQueue *)known)->n_references > 0)
            g_ptr_array_add(live, queue);
    }
    layer_unlock();
    return live;
}

static void return_queues(void)
{
    layer_lock();
    g_autoptr(GPtrArray) released = g_steal_pointer(&put_off);
    layer_unlock();

    for (guint i = 0; i < released->len; i++)
        driver->clReleaseCommandQueue(released->pdata[i]);
}

static bool is_in_order(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;

    driver->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* All are flushed before any is awaited, since one may wait for another. */
static GPtrArray *mark_queues(cl_command_queue own)
{
    g_autoptr(GPtrArray) live = borrow_queues();
    GPtrArray *markers = g_ptr_array_new();

    if (is_in_order(own))
        g_ptr_array_remove(live, own);
    for (guint i = 0; driver->clEnqueueMarkerWithWaitList && i < live->len; i++) {
        cl_event marker;
        if (driver->clEnqueueMarkerWithWaitList(live->pdata[i], 0, NULL, &marker) == CL_SUCCESS)
            g_ptr_array_add(markers, marker);
        driver->clFlush(live->pdata[i]);
    }
    return_queues();
    return markers;
}

bool queues_enter_alone(cl_command_queue own)
{
    struct timespec deadline = find_deadline();
    if (!events_allow_waiting() || !note_wait(pthread_rwlock_timedwrlock(&turn, &deadline) == 0))
        return false;

    g_autoptr(GPtrArray) markers = mark_queues(own);
    gint64 end = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    for (guint i = 0; i < markers->len; i++) {
        events_await(markers->pdata[i], end);
        driver->clReleaseEvent(markers->pdata[i]);
    }
    note_wait(g_get_monotonic_time() < end);
    return true;
}

void queues_forget(void)
{
    turn = (pthread_rwlock_t)NEW_TURN;
    g_clear_pointer(&put_off, g_ptr_array_unref);
    g_hash_table_remove_all(queues);
}

/* By now the driver has set up its own end, and so that comes after the last look at the events. */
static cl_command_queue add(cl_command_queue queue, cl_command_queue_properties asked)
{
    static bool collects_at_exit;
    KnownQueue known = {asked & CL_QUEUE_PROFILING_ENABLE, queue != NULL};

    layer_lock();
    collects_at_exit = collects_at_exit || atexit(timing_collect) == 0;
    g_hash_table_insert(queues, queue, g_memdup2(&known, sizeof known));
    layer_unlock();
    return queue;
}

static bool is_untimed(cl_command_queue queue)
{
    layer_lock();
    const KnownQueue *known = g_hash_table_lookup(queues, queue);
    bool hides_times = known && !known->is_timed;
    layer_unlock();
    return hides_times;
}

/* True if it is a release that return_queues() will see to. */
static bool count_references(cl_command_queue queue, int change)
{
    layer_lock();
    KnownQueue *known = g_hash_table_lookup(queues, queue);
    bool is_put_off = put_off && change < 0 && known && known->n_references > 0;
    if (known)
        known->n_references += change;
    if (is_put_off)
        g_ptr_array_add(put_off, queue);
    layer_unlock();
    return is_put_off;
}

static cl_int retain_queue(cl_command_queue queue)
{
    cl_int status = driver->clRetainCommandQueue(queue);

    count_references(queue, status == CL_SUCCESS);
    return status;
}

static cl_int release_queue(cl_command_queue queue)
{
    timing_collect();
    return count_references(queue, -1) ? CL_SUCCESS : driver->clReleaseCommandQueue(queue);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties asked, cl_int *status)
{
    return add(
        driver->clCreateCommandQueue(context, device, asked | CL_QUEUE_PROFILING_ENABLE, status),
        asked);
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *given, cl_int *status)
{
    g_autoptr(GArray) list = g_array_new(TRUE, FALSE, sizeof *given);
    cl_queue_properties asked = 0;

    for (; given && *given; given += 2) {
        if (*given == CL_QUEUE_PROPERTIES)
            asked = given[1];
        else
            g_array_append_vals(list, given, 2);
    }
    g_array_append_vals(
        list, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, asked | CL_QUEUE_PROFILING_ENABLE}, 2);
    return add(driver->clCreateCommandQueueWithProperties(
                   context, device, (cl_queue_properties *)list->data, status),
               asked);
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *used)
{
    cl_int status = driver->clGetCommandQueueInfo(queue, name, size, value, used);

    if (status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value && is_untimed(queue))
        *(cl_command_queue_properties *)value &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_times(cl_event event, cl_profiling_info name, size_t size, void *value,
                        size_t *used)
{
    cl_command_queue queue = NULL;

    driver->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    return queue && is_untimed(queue) ? CL_PROFILING_INFO_NOT_AVAILABLE
                                      : driver->clGetEventProfilingInfo(events_find_original(event),
                                                                        name, size, value, used);
}

void queues_take_calls(cl_icd_dispatch *calls)
{
    queues = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    calls->clCreateCommandQueue = create_queue;
    calls->clCreateCommandQueueWithProperties = create_queue_with;
    calls->clRetainCommandQueue = retain_queue;
    calls->clReleaseCommandQueue = release_queue;
    calls->clGetCommandQueueInfo = get_queue_info;
    calls->clGetEventProfilingInfo = get_times;
}
