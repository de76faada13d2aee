/* When the layer must not wait, and the events that it hands out then. */
#include "capture/layer.h"

#define POLL_US 200
#define LONGEST_CALLBACK_US G_USEC_PER_SEC

typedef void(CL_CALLBACK *EventCallback)(cl_event, cl_int, void *);

typedef struct {
    EventCallback then;
    void *data;
} ProgramCallback;

static int n_unset_events;
static _Thread_local int callback_depth;
static int n_running_callbacks;
static _Atomic gint64 last_callback_start;

/* From a stand-in to its launch. There are few, and both are kept, so no handle is used again. */
static GHashTable *originals;

static cl_event create_event(cl_context context, cl_int *status)
{
    cl_event event = driver->clCreateUserEvent(context, status);

    g_atomic_int_add(&n_unset_events, event != NULL);
    return event;
}

static cl_int set_event(cl_event event, cl_int value)
{
    cl_int status = driver->clSetUserEventStatus(event, value);

    g_atomic_int_add(&n_unset_events, -(status == CL_SUCCESS));
    return status;
}

static void CL_CALLBACK call_program(cl_event event, cl_int state, void *data)
{
    g_autofree ProgramCallback *callback = data;

    callback_depth++;
    last_callback_start = g_get_monotonic_time();
    g_atomic_int_inc(&n_running_callbacks);
    callback->then(event, state, callback->data);
    g_atomic_int_add(&n_running_callbacks, -1);
    callback_depth--;
}

static cl_int set_callback(cl_event event, cl_int state, EventCallback then, void *data)
{
    ProgramCallback *callback = g_memdup2(&(ProgramCallback){then, data}, sizeof *callback);
    cl_int status = driver->clSetEventCallback(event, state, then ? call_program : NULL, callback);

    if (status != CL_SUCCESS)
        g_free(callback);
    return status;
}

cl_int events_get_state(cl_event event)
{
    cl_int state = CL_INVALID_EVENT;

    driver->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}

/* It holds up the driver, and may itself wait for a lock that the launching thread has. */
static bool is_callback_stuck(void)
{
    return g_atomic_int_get(&n_running_callbacks) > 0 &&
           g_get_monotonic_time() - last_callback_start > LONGEST_CALLBACK_US;
}

bool events_await(cl_event event, gint64 deadline)
{
    while (events_get_state(event) > CL_COMPLETE) {
        if (is_callback_stuck() || g_get_monotonic_time() >= deadline)
            return false;
        g_usleep(POLL_US);
    }
    return true;
}

bool events_are_in_callback(void)
{
    return callback_depth > 0;
}

bool events_allow_waiting(void)
{
    return !events_are_in_callback() && g_atomic_int_get(&n_unset_events) == 0;
}

void events_add_stand_in(cl_event own, cl_event launch)
{
    driver->clRetainEvent(own);
    driver->clRetainEvent(own);
    driver->clRetainEvent(launch);
    layer_lock();
    g_hash_table_insert(originals, own, launch);
    layer_unlock();
}

cl_event events_find_original(cl_event event)
{
    layer_lock();
    cl_event original = g_hash_table_lookup(originals, event);
    layer_unlock();
    return original ?: event;
}

static cl_int get_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *used)
{
    return driver->clGetEventInfo(name == CL_EVENT_COMMAND_TYPE ? events_find_original(event)
                                                                : event,
                                  name, size, value, used);
}

void events_take_calls(cl_icd_dispatch *calls)
{
    originals = g_hash_table_new(NULL, NULL);
    calls->clCreateUserEvent = create_event;
    calls->clSetUserEventStatus = set_event;
    calls->clSetEventCallback = set_callback;
    calls->clGetEventInfo = get_info;
}
