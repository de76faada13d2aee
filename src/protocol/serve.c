#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/channel.h"

/* Drivers' exit handlers can hang or crash, and a helper has nothing to save. */
static G_NORETURN void end_process(void)
{
    /* A driver may be running a linker of its own in our process group. */
    if (getpgrp() == getpid())
        kill(0, SIGKILL);
    _exit(0);
}

/* PR_SET_PDEATHSIG would fire when the parent's starting thread ends, so we watch the socket. */
static gpointer watch_parent(gpointer unused)
{
    struct pollfd parent = {.fd = AGOGE_HELPER_SOCKET, .events = POLLRDHUP};

    while (poll(&parent, 1, -1) < 0 && errno == EINTR)
        continue;
    end_process();
}

int agoge_serve(AgogeServeFunc handle, void (*idle)(void *user_data), void *user_data)
{
    struct stat status;
    if (fstat(AGOGE_HELPER_SOCKET, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        fputs("This program is started by Agoge itself. Try: agoge --help\n", stderr);
        return 2;
    }
    fcntl(AGOGE_HELPER_SOCKET, F_SETFD, FD_CLOEXEC);
    /* A crashed kernel is an everyday event, not worth a core file. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    g_thread_unref(g_thread_new("watch-parent", watch_parent, NULL));

    const AgogeChannel parent = {AGOGE_HELPER_SOCKET};
    for (;;) {
        g_auto(AgogeMessage) request = {0};
        g_auto(AgogeMessage) reply = {.kind = AGOGE_MESSAGE_REPLY};
        g_autoptr(GError) error = NULL;

        if (idle)
            idle(user_data);
        if (!agoge_channel_receive(&parent, &request, NULL))
            end_process();
        if (!handle(&request, &reply, user_data, &error)) {
            agoge_message_clear(&reply);
            reply = agoge_message_from_error(error);
        }
        fflush(stdout);
        if (reply.kind != AGOGE_NO_REPLY && !agoge_channel_send(&parent, &reply, NULL))
            end_process();
    }
}
