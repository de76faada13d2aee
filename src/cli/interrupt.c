#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "cli.h"

/* Work that cannot be cancelled, such as reading a huge file, gets this long. */
static const struct timespec grace = {.tv_sec = 1};

static sigset_t interrupts;
static int caught;

bool cli_is_interrupted(void)
{
    return g_atomic_int_get(&caught) != 0;
}

void cli_pass_on_interrupt(void)
{
    if (!cli_is_interrupted())
        return;
    pthread_sigmask(SIG_UNBLOCK, &interrupts, NULL);
    raise(caught);
}

static gpointer await_interrupt(gpointer cancellable)
{
    int number;

    sigwait(&interrupts, &number);
    g_atomic_int_set(&caught, number);
    g_cancellable_cancel(cancellable);
    sigtimedwait(&interrupts, NULL, &grace);
    cli_pass_on_interrupt();
    return NULL;
}

void cli_catch_interrupts(GCancellable *cancellable)
{
    struct sigaction hangup;

    /* A script's background job starts with SIGINT ignored, and would leave its kernel running. */
    signal(SIGINT, SIG_DFL);
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    /* Under nohup, SIGHUP stays ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, NULL);
    g_thread_unref(g_thread_new("interrupts", await_interrupt, g_object_ref(cancellable)));
}
