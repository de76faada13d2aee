#include <string.h>

#include "device/host.h"
#include "exec/runner/runner-private.h"
#include "model/array.h"
#include "model/each.h"
#include "model/error.h"
#include "protocol/worker.h"

#define TIDY_SECONDS 10

static void copy_back_clear(gpointer data)
{
    AgogeCopyBack *copy = data;
    agoge_array_unref(copy->from);
    agoge_array_unref(copy->to);
}

AgogeRunner *agoge_runner_new(const AgogeDevice *device, const AgogeRoute *route)
{
    AgogeRunner *runner = g_new(AgogeRunner, 1);

    *runner = (AgogeRunner){
        .device = device,
        .route = *route,
        .commands = g_byte_array_new(),
        .fds = g_array_new(FALSE, FALSE, sizeof(int)),
        .held = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref),
        .copies = g_array_new(FALSE, FALSE, sizeof(AgogeCopyBack)),
        .times = g_array_new(FALSE, FALSE, sizeof(double)),
        .memories = g_hash_table_new(NULL, NULL),
        .legends = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_legend_unref),
        .posted = agoge_posted_new(),
        .posted_printf = g_string_new(NULL),
    };
    runner->notes = &runner->own_notes;
    g_array_set_clear_func(runner->copies, copy_back_clear);
    return runner;
}

void agoge_runner_free(AgogeRunner *runner)
{
    /* A worker is killed with whatever it runs, but a kernel in this process has to end. */
    if (agoge_runner_is_in_process(runner))
        agoge_runner_await_posted(runner);
    agoge_runner_notice_loss(runner);
    agoge_runner_drop_builds(runner);
    g_hash_table_unref(runner->posted);
    g_clear_error(&runner->posted_failure);
    g_string_free(runner->posted_printf, TRUE);
    agoge_helper_free(runner->route.worker);
    agoge_context_free(runner->context);
    g_byte_array_unref(runner->commands);
    g_array_unref(runner->fds);
    g_ptr_array_unref(runner->held);
    g_array_unref(runner->copies);
    g_array_unref(runner->times);
    agoge_array_unref(runner->mailbox);
    g_hash_table_unref(runner->memories);
    g_hash_table_unref(runner->legends);
    g_free(runner);
}

const AgogeDevice *agoge_runner_get_device(const AgogeRunner *runner)
{
    return runner->device;
}

static void forget_commands(AgogeRunner *runner)
{
    g_byte_array_set_size(runner->commands, 0);
    g_array_set_size(runner->fds, 0);
    g_ptr_array_set_size(runner->held, 0);
}

static void lose_worker(AgogeRunner *runner)
{
    g_clear_pointer(&runner->route.worker, agoge_helper_free);
    runner->is_open = false;
    runner->is_submitted = false;
    runner->last_lost_handle = runner->last_handle;
    agoge_runner_drop_builds(runner);
    forget_commands(runner);
    g_array_set_size(runner->copies, 0);
}

void agoge_runner_notice_loss(AgogeRunner *runner)
{
    if (runner->route.worker && !agoge_helper_is_alive(runner->route.worker))
        lose_worker(runner);
    /* Any call into the driver, a release too, could wait for a thread that is not here. */
    if (runner->context && agoge_host_is_forked()) {
        runner->context = NULL;
        lose_worker(runner);
    }
}

bool agoge_runner_is_in_process(const AgogeRunner *runner)
{
    return runner->route.driver != NULL;
}

AgogeContext *agoge_runner_get_context(const AgogeRunner *runner)
{
    return runner->context;
}

static bool open_in_worker(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    AgogeRoute *route = &runner->route;

    if (!route->worker &&
        !(route->worker = agoge_helper_start("agoge-worker", route->environment, error)))
        return false;
    AgogeArray *mailbox = agoge_array_new(agoge_type_number(AGOGE_UCHAR, 1),
                                          &(AgogeShape){1, {sizeof(AgogeMailbox)}}, error);
    if (!mailbox)
        return false;
    agoge_array_unref(runner->mailbox);
    runner->mailbox = mailbox;
    runner->notes = &((AgogeMailbox *)agoge_array_get_data(mailbox))->notes;

    AgogeSharing sharing;
    agoge_array_get_sharing(mailbox, &sharing);
    g_assert(sharing.offset == 0);
    g_auto(AgogeMessage) which = agoge_message_from_variant(
        AGOGE_WORKER_OPEN, g_variant_new("(uu)", route->platform, route->index));
    AgogeMessage request = {which.kind, which.payload, 1, &sharing.fd};
    g_autoptr(GVariant) reply = NULL;
    if (agoge_helper_send(route->worker, &request, wait, error))
        reply = agoge_helper_receive_variant(route->worker, "()", wait, error);
    return reply != NULL;
}

bool agoge_runner_connect(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    AgogeRoute *route = &runner->route;

    agoge_runner_await_posted(runner);
    /* A batch that nobody collected may be an endless kernel. */
    if (route->worker && runner->is_submitted)
        lose_worker(runner);
    agoge_runner_notice_loss(runner);
    if (runner->is_open)
        return true;

    if (route->driver && agoge_host_is_forked())
        return agoge_fail(error, AGOGE_ERROR_MISSING,
                          "an OpenCL driver does not work after a fork; use an isolated session in "
                          "the child, or fork before the first in-process one");
    if (route->driver)
        runner->context = agoge_context_new(route->driver, route->platform, route->index, NULL,
                                            runner->notes, error);
    runner->is_open = route->driver ? runner->context != NULL : open_in_worker(runner, wait, error);
    return runner->is_open;
}

bool agoge_runner_holds(const AgogeRunner *runner, uint64_t handle)
{
    return runner->is_open && handle > runner->last_lost_handle;
}

void agoge_runner_queue(AgogeRunner *runner, const AgogeCommand *command)
{
    g_byte_array_append(runner->commands, (const guint8 *)command, command->size);
}

void agoge_runner_queue_release(AgogeRunner *runner, AgogeCommandOp op, uint64_t handle)
{
    if (agoge_runner_holds(runner, handle))
        agoge_runner_queue(runner, &(AgogeCommand){op, sizeof(AgogeCommand), handle});
}

static bool send_commands(AgogeRunner *runner, uint32_t kind, const AgogeWait *wait, GError **error)
{
    if (!agoge_runner_await_build(runner, wait, error))
        return false;

    g_autoptr(GBytes) payload = g_bytes_new_static(runner->commands->data, runner->commands->len);
    AgogeMessage request = {kind, payload, runner->fds->len, (int *)runner->fds->data};
    return agoge_helper_send(runner->route.worker, &request, wait, error);
}

bool agoge_runner_submit(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    agoge_runner_await_posted(runner);
    if (!runner->is_open) {
        forget_commands(runner);
        g_array_set_size(runner->copies, 0);
        return agoge_fail(error, AGOGE_ERROR_CRASHED,
                          "what was on the device was lost when its worker ended");
    }
    if (runner->context)
        return true;

    if (!send_commands(runner, AGOGE_WORKER_EXECUTE, wait, error)) {
        lose_worker(runner);
        return false;
    }
    forget_commands(runner);
    runner->is_submitted = true;
    return true;
}

static bool receive_times(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    g_auto(AgogeMessage) reply = {0};
    bool has_reply = agoge_helper_receive(runner->route.worker, &reply, wait, error);
    runner->is_submitted = false;
    if (!has_reply)
        return false;

    size_t size;
    const void *times = g_bytes_get_data(reply.payload, &size);
    if (size == 0 || size % sizeof(double) != 0)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "agoge-worker sent a garbled reply");
    g_array_set_size(runner->times, size / sizeof(double));
    memcpy(runner->times->data, times, size);
    return true;
}

static bool execute_here(AgogeRunner *runner, const void *batch, size_t size, GError **error)
{
    agoge_host_enter_kernels();
    bool has_run = agoge_context_execute(runner->context, batch, size, runner->times, error);
    agoge_host_leave_kernels();
    return has_run;
}

static bool fits_mailbox(const AgogeRunner *runner)
{
    const AgogeMailbox *mailbox = agoge_array_get_data(runner->mailbox);

    return mailbox->size <= sizeof mailbox->commands &&
           runner->commands->len <= sizeof mailbox->commands - mailbox->size &&
           runner->fds->len == 0 && !runner->building;
}

static bool start_in_worker(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    AgogeHelper *worker = runner->route.worker;
    AgogeMailbox *mailbox = agoge_array_get_data(runner->mailbox);
    size_t start = mailbox->size;
    size_t size = runner->commands->len;

    /* Waiting for the worker to empty a full box also keeps the caller from running far ahead. */
    if (!fits_mailbox(runner)) {
        g_auto(AgogeMessage) reply = {0};
        return send_commands(runner, AGOGE_WORKER_START, wait, error) &&
               agoge_helper_receive(worker, &reply, wait, error);
    }
    if (size > 0)
        memcpy(mailbox->commands + start, runner->commands->data, size);
    mailbox->size = start + size;
    return atomic_exchange(&mailbox->is_watched, true) ||
           agoge_helper_send(worker, &(AgogeMessage){AGOGE_WORKER_WAKE}, wait, error);
}

bool agoge_runner_start_commands(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    bool has_started = true;

    g_assert(runner->is_open && !runner->is_submitted && runner->copies->len == 0);
    if (runner->context) {
        agoge_host_enter_kernels();
        agoge_context_start(runner->context, runner->commands->data, runner->commands->len);
        agoge_host_leave_kernels();
    } else {
        has_started = start_in_worker(runner, wait, error);
        if (has_started)
            agoge_helper_mark_busy(runner->route.worker);
    }
    forget_commands(runner);
    return has_started;
}

void agoge_runner_hurry(AgogeRunner *runner)
{
    /* If the worker has died, the flush will say so. */
    if (runner->is_open && runner->route.worker && runner->copies->len == 0 && fits_mailbox(runner))
        agoge_runner_start_commands(runner, NULL, NULL);
}

bool agoge_runner_await_started(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    if (runner->context)
        return execute_here(runner, NULL, 0, error);
    return agoge_helper_send(runner->route.worker, &(AgogeMessage){AGOGE_WORKER_EXECUTE}, wait,
                             error) &&
           receive_times(runner, wait, error);
}

static void copy_back(AgogeRunner *runner)
{
    for_each_in (const AgogeCopyBack, copy, runner->copies)
        agoge_copy_bytes((uint8_t *)agoge_array_get_data(copy->to) + copy->offset,
                         (const uint8_t *)agoge_array_get_data(copy->from) + copy->offset,
                         copy->size);
}

bool agoge_runner_conclude(AgogeRunner *runner, GError *failure, GError **error)
{
    AgogeOverrun overrun = runner->notes->overrun;
    AgogeLegend *legend =
        g_hash_table_lookup(runner->legends, GUINT_TO_POINTER(runner->notes->strayed));

    if (overrun.memory) {
        g_clear_error(&failure);
        agoge_memory_fail_overrun(
            g_hash_table_lookup(runner->memories, GSIZE_TO_POINTER(overrun.memory)), &overrun,
            &failure);
    } else if (legend && !failure) {
        agoge_legend_fail(legend, &runner->notes->stray, &failure);
    }
    runner->notes->overrun = (AgogeOverrun){0};
    runner->notes->strayed = 0;
    if (runner->commands->len == 0 && g_hash_table_size(runner->legends) > 0)
        g_hash_table_remove_all(runner->legends);
    if (!failure)
        return true;

    /* A GPU's driver outlives a crashed kernel, but its context does not. */
    if (runner->route.worker && (failure->code == AGOGE_ERROR_CRASHED ||
                                 failure->code == AGOGE_ERROR_CANCELLED || overrun.memory))
        lose_worker(runner);
    agoge_runner_notice_loss(runner);
    g_propagate_error(error, failure);
    return false;
}

const GArray *agoge_runner_collect(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    GError *failure = NULL;

    if (runner->context) {
        execute_here(runner, runner->commands->data, runner->commands->len, &failure);
        forget_commands(runner);
    } else {
        receive_times(runner, wait, &failure);
    }

    bool has_run = agoge_runner_conclude(runner, failure, error);
    if (has_run)
        copy_back(runner);
    g_array_set_size(runner->copies, 0);
    return has_run ? runner->times : NULL;
}

bool agoge_runner_flush(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    return agoge_runner_submit(runner, wait, error) && agoge_runner_collect(runner, wait, error);
}

void agoge_runner_tidy(AgogeRunner *runner)
{
    if (agoge_runner_has_posted(runner))
        return;
    if (runner->route.worker && runner->is_submitted)
        lose_worker(runner);
    if (runner->commands->len == 0 && runner->held->len == 0)
        return;

    AgogeWait wait = {.deadline = g_get_monotonic_time() + TIDY_SECONDS * G_USEC_PER_SEC};
    agoge_runner_notice_loss(runner);
    if (!runner->building)
        agoge_runner_flush(runner, &wait, NULL);
}
