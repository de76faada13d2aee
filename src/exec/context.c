#include "exec/context.h"

#include "model/error.h"
#include "model/wording.h"

/* A timeout is chosen for the kernel, and a healthy build or transfer may take far longer. */
#define GRACE_SECONDS 30

void agoge_run_print(AgogeRunContext *context, const char *text, size_t length)
{
    for (const GSList *link = context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->print)
            observer->print(text, length, observer->data);
    }
    agoge_result_add_printed(context->result, text, length);
    context->n_printed += length;
}

void agoge_run_report_progress(const AgogeRunContext *context, const char *unit, uint64_t done,
                               uint64_t total)
{
    for (const GSList *link = context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->progress)
            observer->progress(unit, done, total, observer->data);
    }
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
    wait.print = take_printed;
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
