#include "run/lane.h"

struct AgogeLane {
    GThreadPool *pool;
    AgogeSession *session;
    AgogeLaneFunc func;
};

static void do_work(void *task, void *user_data)
{
    AgogeLane *lane = user_data;

    agoge_session_set_cancellable(lane->session, g_task_get_cancellable(task));
    lane->func(task, lane->session);
    agoge_session_set_cancellable(lane->session, NULL);

    /* A task may hold the last reference to an object of the main thread. */
    g_idle_add_once(g_object_unref, task);
}

AgogeLane *agoge_lane_new(AgogeLaneFunc func)
{
    AgogeLane *lane = g_new0(AgogeLane, 1);

    lane->func = func;
    lane->session = agoge_session_new(AGOGE_SESSION_ISOLATED | AGOGE_SESSION_KEEP_PICTURES);
    lane->pool = g_thread_pool_new(do_work, lane, 1, true, NULL);
    return lane;
}

void agoge_lane_free(AgogeLane *lane)
{
    g_thread_pool_free(lane->pool, false, true);
    agoge_session_unref(lane->session);
    g_free(lane);
}

void agoge_lane_push(AgogeLane *lane, GTask *task)
{
    g_thread_pool_push(lane->pool, g_object_ref(task), NULL);
}
