#include "device/host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static struct sigaction hosts_fpe_action;
static struct sigaction drivers_fpe_action;
static atomic_int n_running;
static atomic_int n_in_background;
static _Atomic pthread_t foreground;
static bool is_forked;

/* PoCL's SIGFPE handler skips an integer division by zero, as OpenCL asks, but would skip one in
 * the host's code too. So it gets only the signals that may come from a kernel. */
static void route_fpe(int number, siginfo_t *fault, void *machine)
{
    bool may_be_kernel =
        n_running > 0 || (n_in_background > 0 && !pthread_equal(foreground, pthread_self()));
    const struct sigaction *action = may_be_kernel ? &drivers_fpe_action : &hosts_fpe_action;

    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, fault, machine);
    } else {
        action->sa_handler(number);
    }
}

static void restore_action(int number, struct sigaction before)
{
    struct sigaction now;
    if (sigaction(number, NULL, &now) != 0 || now.sa_handler == before.sa_handler)
        return;

    if (number == SIGFPE) {
        hosts_fpe_action = before;
        drivers_fpe_action = now;
        before = (struct sigaction){.sa_sigaction = route_fpe, .sa_flags = SA_SIGINFO};
    }
    sigaction(number, &before, NULL);
}

static void note_fork(void)
{
    is_forked = true;
}

static gpointer load_first(gpointer unused)
{
    /* The LLVM inside a driver takes SIGINT, SIGUSR1 and a dozen more. */
    struct sigaction before[NSIG] = {0};

    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    agoge_driver_free(agoge_driver_new());
    for (int number = 1; number < NSIG; number++)
        restore_action(number, before[number]);
    pthread_atfork(NULL, NULL, note_fork);
    return NULL;
}

AgogeDriver *agoge_host_load_driver(void)
{
    static GOnce once = G_ONCE_INIT;

    g_once(&once, load_first, NULL);
    return agoge_driver_new();
}

void agoge_host_enter_kernels(void)
{
    n_running++;
}

void agoge_host_leave_kernels(void)
{
    n_running--;
}

void agoge_host_enter_background(void)
{
    foreground = pthread_self();
    n_in_background++;
}

void agoge_host_leave_background(void)
{
    n_in_background--;
}

bool agoge_host_is_forked(void)
{
    return is_forked;
}
