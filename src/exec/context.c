#include "exec/context.h"

#include "model/error.h"
#include "model/wording.h"

/* A timeout is chosen for the kernel, and a healthy build or transfer may take far longer. */
#define GRACE_SECONDS 30

#define PROGRESS_INTERVAL_US 100000

void agoge_run_emit(const AgogeRunContext *context, AgogeEvent event)
{
    if (context->listener)
        context->listener(&event, context->user_data);
}

void agoge_run_print(AgogeRunContext *context, const char *text, size_t length)
{
    agoge_run_emit(context,
                   (AgogeEvent){.kind = AGOGE_EVENT_PRINTF, .text = text, .length = length});
    agoge_result_add_printed(context->result, text, length);
    context->n_printed += length;
}

void agoge_run_report_progress(AgogeRunContext *context, const char *unit, uint64_t done,
                               uint64_t total)
{
    if (!context->listener)
        return;

    gint64 now = g_get_monotonic_time();
    if (!context->last_progress)
        context->last_progress = now;
    if (now - context->last_progress < PROGRESS_INTERVAL_US)
        return;
    context->last_progress = now;
    agoge_run_emit(
        context,
        (AgogeEvent){.kind = AGOGE_EVENT_PROGRESS, .text = unit, .done = done, .total = total});
}

static void take_printed(const char *text, size_t length, void *context)
{
    agoge_run_print(context, text, length);
}

AgogeWait agoge_wait_for_build(const AgogeRunContext *context)
{
    double timeout = context->timeout;

    if (context->wait)
        return *context->wait;
    return (AgogeWait){.cancellable = agoge_session_get_cancellable(context->session),
                       .patience = timeout > 0 ? agoge_seconds_to_us(timeout + GRACE_SECONDS) : 0};
}

AgogeWait agoge_wait_for_transfers(AgogeRunContext *context)
{
    if (context->wait)
        return *context->wait;

    AgogeWait wait = agoge_session_get_wait(context->session);
    wait.patience = agoge_wait_for_build(context).patience;
    wait.print = context->drops_printed ? NULL : take_printed;
    wait.user_data = context;
    return wait;
}

AgogeWait agoge_wait_for_launches(AgogeRunContext *context)
{
    AgogeWait wait = agoge_wait_for_transfers(context);

    if (context->timeout > 0) {
        wait.patience = 0;
        wait.deadline =
            g_get_monotonic_time() - context->running_us + agoge_seconds_to_us(context->timeout);
    }
    return wait;
}

bool agoge_explain_hang(const char *subject, GError **error)
{
    if (!error || !g_error_matches(*error, AGOGE_ERROR, AGOGE_ERROR_TIMEOUT))
        return false;

    g_clear_error(error);
    return agoge_fail(error, AGOGE_ERROR_TIMEOUT,
                      "%s timed out: it was stopped %d seconds after the time limit%s", subject,
                      GRACE_SECONDS, agoge_word_advice(AGOGE_ADVICE_TIME_LIMIT, NULL));
}

/* A run in this process, or one that launches nothing, has no wait in which to ask the host. */
bool agoge_run_check_not_stopped(AgogeRunContext *context, GError **error)
{
    AgogeWait wait = context->wait ? *context->wait : agoge_session_get_wait(context->session);

    if (wait.should_stop && g_get_monotonic_time() >= context->next_stop_check)
        context->next_stop_check = g_get_monotonic_time() + G_USEC_PER_SEC / 10;
    else
        wait.should_stop = NULL;
    return !agoge_wait_is_stopped(&wait) || agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
}

void agoge_run_gather(const AgogeRunContext *context, void *all, size_t item_size)
{
    const AgogeCluster *cluster = &context->cluster;
    if (cluster->n_ranks <= 1 || item_size == 0)
        return;

    g_autofree void *own = g_memdup2((uint8_t *)all + cluster->rank * item_size, item_size);
    cluster->all_gather(own, all, item_size, cluster->user_data);
}

bool agoge_run_agree(const AgogeRunContext *context, bool is_fine, GError **error)
{
    const AgogeCluster *cluster = &context->cluster;
    if (cluster->n_ranks <= 1)
        return is_fine;

    g_autofree bool *all = g_new(bool, cluster->n_ranks);
    cluster->all_gather(&is_fine, all, sizeof is_fine, cluster->user_data);
    for (unsigned rank = 0; is_fine && rank < cluster->n_ranks; rank++) {
        if (!all[rank])
            return agoge_fail(error, AGOGE_ERROR_CANCELLED, "rank %u has failed", rank);
    }
    return is_fine;
}
