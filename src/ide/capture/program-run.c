#include "capture/program-run.h"

#include <signal.h>

struct AgogeProgramRun {
    AgogeCapture *capture;
    AgogeProgramRunListener listener;
    GThread *thread;
    AgogeCaptureSummary *summary;
};

static gboolean tell_of_end(void *data)
{
    AgogeProgramRun *self = data;

    self->listener.on_program_ended(self->listener.owner);
    return G_SOURCE_REMOVE;
}

/* The listener may free the run. */
static gboolean tell_of_summary(void *data)
{
    AgogeProgramRun *self = data;
    g_autoptr(AgogeCaptureSummary) summary = g_steal_pointer(&self->summary);

    self->listener.on_finished(self->listener.owner, summary);
    return G_SOURCE_REMOVE;
}

static void *await_and_write(void *data)
{
    AgogeProgramRun *self = data;

    agoge_capture_wait(self->capture);
    g_idle_add_full(G_PRIORITY_DEFAULT, tell_of_end, self, NULL);

    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    self->summary = agoge_capture_finish(self->capture, session);
    g_clear_pointer(&session, agoge_session_unref);
    g_idle_add_full(G_PRIORITY_DEFAULT, tell_of_summary, self, NULL);
    return NULL;
}

AgogeProgramRun *agoge_program_run_new(AgogeCapture *capture, AgogeProgramRunListener listener)
{
    AgogeProgramRun *self = g_new(AgogeProgramRun, 1);

    *self = (AgogeProgramRun){capture, listener};
    self->thread = g_thread_new("capture", await_and_write, self);
    return self;
}

void agoge_program_run_send_signal(AgogeProgramRun *run, int number)
{
    agoge_capture_send_signal(run->capture, number);
}

void agoge_program_run_free(AgogeProgramRun *run)
{
    agoge_program_run_send_signal(run, SIGKILL);
    g_thread_join(run->thread);
    while (g_idle_remove_by_data(run))
        continue;
    agoge_capture_summary_free(run->summary);
    agoge_capture_free(run->capture);
    g_free(run);
}
