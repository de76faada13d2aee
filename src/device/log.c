/* The log in which checked kernels note an access that has gone astray. A device has one for all
 * its launches, and looks at it whenever it has waited for one of them. */
#include "device/private.h"
#include "model/array.h"

void agoge_log_close(AgogeDeviceLog *log)
{
    g_clear_pointer(&log->mem, clReleaseMemObject);
    g_clear_pointer(&log->host, g_aligned_free);
}

bool agoge_log_open(AgogeContext *context, size_t room, GError **error)
{
    AgogeDeviceLog *log = &context->log;
    size_t size = sizeof(AgogeLog) + room;
    cl_int status;

    if (log->mem && log->room >= room)
        return true;
    agoge_log_close(log);
    log->room = room;
    log->host = g_aligned_alloc0(1, size, AGOGE_ARRAY_ALIGNMENT);
    log->is_in_place = agoge_context_shares_memory(context, true);
    log->mem = clCreateBuffer(context->context,
                              log->is_in_place ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, size,
                              log->host, &status);
    return agoge_cl_check(status, "create a buffer", error);
}

static bool read_start(AgogeContext *context, size_t size, bool waits, GError **error)
{
    AgogeDeviceLog *log = &context->log;

    return log->is_in_place ||
           agoge_cl_check(clEnqueueReadBuffer(context->queue, log->mem, waits, 0, size, log->host,
                                              0, NULL, NULL),
                          "read a buffer", error);
}

bool agoge_log_fetch(AgogeContext *context, GError **error)
{
    if (!context->log.is_due)
        return true;
    context->is_busy |= !context->log.is_in_place;
    return read_start(context, sizeof context->log.host->count, false, error);
}

bool agoge_log_inspect(AgogeContext *context, GError **error)
{
    AgogeLog *log = context->log.host;
    AgogeFaultNotes *notes = context->notes;

    if (!context->log.is_due || log->count == 0)
        return true;
    if (!read_start(context, sizeof *log, true, error))
        return false;

    const AgogeNote *lowest = log->notes;
    for (unsigned i = 1; i < MIN(log->count, AGOGE_MOST_NOTES); i++)
        lowest = log->notes[i].rank < lowest->rank ? &log->notes[i] : lowest;
    if (!notes->strayed) {
        notes->strayed = log->launch;
        notes->stray = *lowest;
    }
    agoge_log_close(&context->log);
    return true;
}
