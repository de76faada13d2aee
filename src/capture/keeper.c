/* One launch that is being kept. Its memory is read before and after it, each command waiting for
 * the one before, so that the queue's order does not matter. */
#include <string.h>

#include "capture/layer.h"
#include "model/error.h"
#include "model/text.h"

struct Keeper {
    AgogeBoardEntry *entry;
    GVariant *build;
    cl_command_queue queue;
    AgogeLaunchRecord *record;
    AgogeGivenArgument *arguments; /* which follow that */
    void *(*data)[3];              /* by argument: its bytes, and its memory before and after */
    cl_event last;                 /* of our own commands, or NULL */
    bool was_refused;
    int n_given_up; /* of the waits for rest, before this launch */
    GError *failure;
};

enum {
    DATA_BYTES,
    DATA_BEFORE,
    DATA_AFTER,
};

static size_t measure_record(const AgogeLaunchRecord *record)
{
    return sizeof *record + record->n_arguments * sizeof(AgogeGivenArgument);
}

Keeper *keeper_new(AgogeBoardEntry *entry, GVariant *build, const AgogeLaunchRecord *record,
                   const SetArgument *arguments, cl_command_queue queue)
{
    Keeper *self = g_new(Keeper, 1);
    cl_device_id device = NULL;

    *self = (Keeper){entry, g_variant_ref(build), queue, g_malloc0(measure_record(record)),
                     .data = g_malloc0_n(record->n_arguments, sizeof *self->data)};
    self->n_given_up = queues_count_given_up();
    *self->record = *record;
    self->arguments = (AgogeGivenArgument *)(self->record + 1);
    if (driver->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                                      NULL) == CL_SUCCESS)
        driver->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof record->device, self->record->device,
                                NULL);
    for (unsigned i = 0; i < record->n_arguments; i++) {
        self->arguments[i] = (AgogeGivenArgument){arguments[i].kind, arguments[i].size};
        if (arguments[i].kind == AGOGE_GIVEN_BYTES)
            self->data[i][DATA_BYTES] = g_memdup2(arguments[i].bytes, arguments[i].size);
        object_describe(arguments[i].bytes, &self->arguments[i]);
    }
    return self;
}

/* Makes a command that was queued the one to wait for. */
static bool go_on(Keeper *self, WaitList *waits, cl_int status, const cl_event *event)
{
    if (status != CL_SUCCESS)
        return agoge_fail(&self->failure, AGOGE_ERROR_DEVICE,
                          "its memory cannot be read (OpenCL's error %d)", status);
    if (self->last)
        driver->clReleaseEvent(self->last);
    self->last = *event;
    *waits = (WaitList){1, &self->last};
    return true;
}

/* The host may not read such memory, but it may read a copy. */
static bool read_copy(Keeper *self, const AgogeGivenArgument *argument, void *bytes,
                      WaitList *waits)
{
    cl_mem memory = GSIZE_TO_POINTER(argument->handle);
    cl_context context = NULL;
    cl_event event;

    driver->clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem copy = driver->clCreateBuffer(context, CL_MEM_READ_WRITE, argument->length, NULL, NULL);
    if (!copy)
        return agoge_fail(&self->failure, AGOGE_ERROR_DEVICE,
                          "the device has no room for a copy of its data");

    cl_int status =
        argument->kind == AGOGE_GIVEN_IMAGE
            ? driver->clEnqueueCopyImageToBuffer(self->queue, memory, copy, (size_t[3]){0},
                                                 argument->extent, 0, waits->count, waits->events,
                                                 &event)
            : driver->clEnqueueCopyBuffer(self->queue, memory, copy, 0, 0, argument->length,
                                          waits->count, waits->events, &event);
    bool is_queued =
        go_on(self, waits, status, &event) &&
        go_on(self, waits,
              driver->clEnqueueReadBuffer(self->queue, copy, CL_FALSE, 0, argument->length, bytes,
                                          waits->count, waits->events, &event),
              &event);
    driver->clReleaseMemObject(copy);
    return is_queued;
}

static bool read_memory(Keeper *self, const AgogeGivenArgument *argument, void **bytes,
                        WaitList *waits)
{
    cl_mem memory = GSIZE_TO_POINTER(argument->handle);
    cl_mem_flags flags = 0;
    cl_event event;

    if (argument->length > board->budget)
        return board_fail_budget(&self->failure);
    if (!(*bytes = g_try_malloc(argument->length)))
        return agoge_fail(&self->failure, AGOGE_ERROR_INPUT,
                          "there is no memory for a copy of its data");
    driver->clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        return read_copy(self, argument, *bytes, waits);
    return go_on(self, waits,
                 argument->kind == AGOGE_GIVEN_IMAGE
                     ? driver->clEnqueueReadImage(self->queue, memory, CL_FALSE, (size_t[3]){0},
                                                  argument->extent, 0, 0, *bytes, waits->count,
                                                  waits->events, &event)
                     : driver->clEnqueueReadBuffer(self->queue, memory, CL_FALSE, 0,
                                                   argument->length, *bytes, waits->count,
                                                   waits->events, &event),
                 &event);
}

WaitList keeper_read(Keeper *self, WaitList waits, bool is_after)
{
    for (unsigned i = 0; !self->failure && i < self->record->n_arguments; i++) {
        if (self->arguments[i].handle)
            read_memory(self, &self->arguments[i],
                        &self->data[i][is_after ? DATA_AFTER : DATA_BEFORE], &waits);
    }
    return waits;
}

static bool store_argument(AgogeGivenArgument *argument, void *const *data, GError **error)
{
    if (data[DATA_BYTES] &&
        !board_store_blob(data[DATA_BYTES], argument->size, &argument->bytes, error))
        return false;
    if (!argument->handle)
        return true;
    if (!board_store_blob(data[DATA_BEFORE], argument->length, &argument->before, error))
        return false;
    argument->after = argument->before;
    return memcmp(data[DATA_BEFORE], data[DATA_AFTER], argument->length) == 0 ||
           board_store_blob(data[DATA_AFTER], argument->length, &argument->after, error);
}

static bool store(Keeper *self, GError **error)
{
    for (unsigned i = 0; i < self->record->n_arguments; i++) {
        if (!store_argument(&self->arguments[i], self->data[i], error))
            return false;
    }
    return board_store_blob(g_variant_get_data(self->build), g_variant_get_size(self->build),
                            &self->record->build, error) &&
           board_store_record(self->record, measure_record(self->record), error);
}

/* A launch that the driver has refused is none, so the next one is kept. */
static void end(cl_event event, bool has_completed, void *data)
{
    Keeper *self = data;

    if (!self->failure && !has_completed)
        agoge_fail(&self->failure, AGOGE_ERROR_DEVICE, "that launch failed in the program too");
    if (!self->failure && queues_count_given_up() != self->n_given_up)
        agoge_fail(&self->failure, AGOGE_ERROR_DEVICE,
                   "another queue or thread did not rest, and may have written its buffers");
    if (!self->failure && !self->was_refused)
        store(self, &self->failure);
    board_report(self->entry, self->failure && !self->was_refused ? self->failure->message : "");
    for (unsigned i = 0; i < self->record->n_arguments; i++) {
        for (unsigned part = DATA_BYTES; part <= DATA_AFTER; part++)
            g_free(self->data[i][part]);
    }
    g_clear_error(&self->failure);
    g_variant_unref(self->build);
    g_free(self->record);
    g_free(self->data);
    g_free(self);
}

static bool await_last(const Keeper *self)
{
    return events_allow_waiting() && driver->clFlush(self->queue) == CL_SUCCESS &&
           events_await(self->last, G_MAXINT64);
}

/* Where nobody may wait, the program waits for the last read in place of the launch. */
cl_event keeper_finish(Keeper *self, cl_event launch)
{
    self->was_refused = !launch;
    if (launch) {
        WaitList waits;
        driver->clRetainEvent(launch);
        go_on(self, &waits, CL_SUCCESS, &launch);
        keeper_read(self, waits, true);
    } else {
        g_atomic_int_set(&self->entry->is_taken, false);
    }

    cl_event last = self->last;
    if (last && !await_last(self)) {
        if (launch)
            events_add_stand_in(last, launch);
        timing_await(last, end, self);
        return launch ? last : NULL;
    }
    end(last, last && driver->clWaitForEvents(1, &last) == CL_SUCCESS, self);
    if (last)
        driver->clReleaseEvent(last);
    return NULL;
}
