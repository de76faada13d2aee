#include "tools/tune/pool.h"

#define TICK_US 100000

typedef struct {
    AgogeSession *session;
    GCancellable *cancellable;
    GAsyncQueue *finished;
    AgogeAttempt *attempt;
} Lane;

struct AgogePool {
    GCancellable *cancellable; /* the owner's; may be NULL */
    gulong handler;
    GAsyncQueue *finished;
    unsigned n_lanes;
    Lane lanes[];
};

static void cancel_lanes(GCancellable *cancellable, gpointer user_data)
{
    const AgogePool *pool = user_data;

    for (unsigned i = 0; i < pool->n_lanes; i++)
        g_cancellable_cancel(pool->lanes[i].cancellable);
}

AgogePool *agoge_pool_new(AgogeSession *owner, unsigned n_lanes)
{
    AgogePool *pool = g_malloc0(sizeof *pool + n_lanes * sizeof(Lane));

    pool->finished = g_async_queue_new();
    pool->n_lanes = n_lanes;
    for (Lane *lane = pool->lanes; lane < pool->lanes + n_lanes; lane++) {
        *lane =
            (Lane){agoge_session_new(AGOGE_SESSION_ISOLATED), g_cancellable_new(), pool->finished};
        agoge_session_set_cancellable(lane->session, lane->cancellable);
    }
    if (g_set_object(&pool->cancellable, agoge_session_get_cancellable(owner)))
        pool->handler =
            g_cancellable_connect(pool->cancellable, G_CALLBACK(cancel_lanes), pool, NULL);
    return pool;
}

void agoge_pool_free(AgogePool *pool)
{
    if (!pool)
        return;
    g_cancellable_disconnect(pool->cancellable, pool->handler);
    g_clear_object(&pool->cancellable);
    for (Lane *lane = pool->lanes; lane < pool->lanes + pool->n_lanes; lane++) {
        agoge_session_skip_saving(lane->session);
        agoge_session_unref(lane->session);
        g_object_unref(lane->cancellable);
    }
    g_async_queue_unref(pool->finished);
    g_free(pool);
}

AgogeSession *agoge_pool_get_session(const AgogePool *pool, unsigned lane)
{
    return pool->lanes[lane].session;
}

bool agoge_pool_is_cancelled(const AgogePool *pool)
{
    return g_cancellable_is_cancelled(pool->cancellable);
}

static gpointer work(gpointer data)
{
    Lane *lane = data;
    AgogeAttempt *attempt = lane->attempt;
    gint64 start = g_get_monotonic_time();

    if (attempt->only_builds)
        agoge_job_build(agoge_stopwatch_get_job(attempt->stopwatch), &attempt->error);
    else if (agoge_stopwatch_start(attempt->stopwatch, &attempt->error))
        agoge_stopwatch_try(attempt->stopwatch, attempt->timing, &attempt->error);
    attempt->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    g_async_queue_push(lane->finished, lane);
    return NULL;
}

void agoge_pool_try(AgogePool *pool, AgogeAttempt *attempts, unsigned count, gint64 deadline,
                    void (*tick)(void *user_data), void *user_data)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (unsigned i = 0; i < count; i++) {
        pool->lanes[i].attempt = &attempts[i];
        g_ptr_array_add(threads, g_thread_new("tune", work, &pool->lanes[i]));
    }
    for (unsigned done = 0; done < count;) {
        done += g_async_queue_timeout_pop(pool->finished, TICK_US) != NULL;
        if (deadline && g_get_monotonic_time() > deadline)
            cancel_lanes(NULL, pool);
        tick(user_data);
    }
    for (unsigned i = 0; i < count; i++)
        g_thread_join(threads->pdata[i]);

    for (unsigned i = 0; i < pool->n_lanes; i++)
        g_cancellable_reset(pool->lanes[i].cancellable);
    if (agoge_pool_is_cancelled(pool))
        cancel_lanes(NULL, pool);
}
