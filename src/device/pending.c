/* Commands on their way: waiting for them, and what their events say afterwards. */
#include "device/private.h"
#include "model/linger.h"

void agoge_context_track(AgogeContext *context, AgogePending pending)
{
    context->is_busy = true;
    g_array_append_val(context->pending, pending);
}

static cl_int get_state(cl_event event)
{
    cl_int state = CL_COMPLETE;
    cl_int status =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);

    return status == CL_SUCCESS ? state : status;
}

static bool is_running(void *event)
{
    return get_state(event) > CL_COMPLETE;
}

/* Being woken takes longer than a short kernel on a CPU. */
static void linger_on_last_launch(AgogeContext *context)
{
    for (guint i = context->pending->len; i-- > 0;) {
        const AgogePending *pending = &g_array_index(context->pending, AgogePending, i);
        if (pending->is_launch) {
            clFlush(context->queue);
            agoge_linger(is_running, pending->event);
            return;
        }
    }
}

static bool read_time(cl_event event, double *ms, GError **error)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    cl_int status =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);

    if (status == CL_SUCCESS)
        status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    *ms = end > start ? (double)(end - start) / 1e6 : 0;
    return agoge_cl_check(status, "read the device's clock", error);
}

/* clFinish() may succeed after a command has failed, which then shows only in its event.
 * `ms` is its time by the host's clock. */
static bool conclude(AgogeContext *context, const AgogePending *pending, double ms, GError **error)
{
    if (!agoge_cl_check_outcome(get_state(pending->event),
                                pending->is_launch ? "its launch" : "a transfer", error))
        return false;
    if (!pending->is_timed)
        return true;
    if (context->has_clock && !read_time(pending->event, &ms, error))
        return false;

    if (pending->is_launch)
        g_array_append_val(context->times, ms);
    else
        context->transfer_ms += ms;
    return true;
}

bool agoge_context_finish(AgogeContext *context, GError **error)
{
    GArray *pending = context->pending;

    if (!context->is_busy)
        return true;
    if (context->is_cpu && !context->is_simulator)
        linger_on_last_launch(context);
    bool is_fine = agoge_cl_check(clFinish(context->queue), "finish the kernel", error);
    /* Mesa 22's clFinish() does not wait for what has been flushed already. */
    cl_event last =
        pending->len ? g_array_index(pending, AgogePending, pending->len - 1).event : NULL;
    if (is_fine && last && is_running(last))
        clWaitForEvents(1, &last);

    /* Without a clock only launches run unawaited, and those of one wait share its time. */
    gint64 waited_us = context->has_clock ? 0 : g_get_monotonic_time() - context->busy_since;
    double share_ms = (double)waited_us / 1000 / MAX(pending->len, 1);
    for (guint i = 0; i < pending->len; i++) {
        const AgogePending *command = &g_array_index(pending, AgogePending, i);
        is_fine = is_fine && conclude(context, command, share_ms, error);
        clReleaseEvent(command->event);
    }
    g_array_set_size(pending, 0);
    context->is_busy = false;
    return is_fine;
}
