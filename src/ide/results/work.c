#include "work.h"

/* About a millisecond. */
#define MAIN_THREAD_COST 150000

struct AgogeWork {
    AgogeWorkQueue *queue;
    AgogeFocus focus;
    void *job;
    bool is_abandoned;
};

static void end(AgogeWork *work)
{
    AgogeWorkQueue *queue = work->queue;

    if (queue->kind->clear)
        queue->kind->clear(work->is_abandoned ? work->job : queue->done);
    if (!work->is_abandoned) {
        memcpy(queue->done, work->job, queue->kind->size);
        queue->kind->show(queue->owner);
    }
    g_free(work->job);
    agoge_focus_set(&work->focus, NULL);
    g_free(work);
    g_object_unref(queue->widget);
}

static void drop_waiting(AgogeWorkQueue *queue)
{
    if (queue->waiting) {
        queue->waiting->is_abandoned = true;
        end(g_steal_pointer(&queue->waiting));
    }
}

static void compute_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
    AgogeWork *work = data;
    work->queue->kind->compute(work->job, &work->focus);
    g_task_return_boolean(task, TRUE);
}

static void start_waiting(AgogeWorkQueue *queue);

static void on_computed(GObject *source, GAsyncResult *result, gpointer data)
{
    AgogeWorkQueue *queue = data;
    AgogeWork *work = g_steal_pointer(&queue->running);

    start_waiting(queue);
    end(work);
}

static void start_waiting(AgogeWorkQueue *queue)
{
    if (queue->running || !queue->waiting)
        return;

    /* The task owns nothing: its last reference may drop in the other thread. */
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_computed, queue);
    queue->running = g_steal_pointer(&queue->waiting);
    g_task_set_task_data(task, queue->running, NULL);
    g_task_run_in_thread(task, compute_in_thread);
}

void agoge_work_submit(AgogeWorkQueue *queue, const AgogeFocus *focus, const void *job, size_t cost)
{
    size_t size = queue->kind->size;
    AgogeWork *work = g_new(AgogeWork, 1);

    *work = (AgogeWork){queue, .job = job ? g_memdup2(job, size) : g_malloc0(size)};
    g_object_ref(queue->widget);
    agoge_focus_set(&work->focus, focus);
    if (cost <= MAIN_THREAD_COST) {
        agoge_work_abandon(queue);
        queue->kind->compute(work->job, &work->focus);
        end(work);
    } else {
        drop_waiting(queue);
        queue->waiting = work;
        start_waiting(queue);
    }
}

void agoge_work_abandon(AgogeWorkQueue *queue)
{
    drop_waiting(queue);
    if (queue->running)
        queue->running->is_abandoned = true;
    if (queue->kind->clear)
        queue->kind->clear(queue->done);
}
