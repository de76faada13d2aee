#include "protocol/helper.h"

#include <agoge/unstable/support.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"

#define STDERR_KEPT 4096
#define PIPE_CAPACITY 65536
#define STOP_CHECK_MS 100
#define LOADER_FAILED 127

struct AgogeHelper {
    char *program;
    pid_t pid;            /* 0 once it has ended */
    pid_t parent;         /* a forked copy of the host must leave our child alone */
    int socket, out, err; /* the parent's ends; the two pipes do not block */
    bool is_busy;
    GString *said; /* the end of its stderr since the last send */
    gint64 next_stop_check;
    const AgogeWait *wait; /* of the call in progress */
    gint64 deadline;       /* likewise */
};

/* Each channel is a pair of descriptors: the parent's end, then the child's. */
enum {
    SOCKET,
    OUT,
    ERR,
    N_CHANNELS,
};

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool open_channels(int ends[N_CHANNELS][2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends[SOCKET]) != 0 ||
        pipe2(ends[OUT], O_CLOEXEC) != 0 || pipe2(ends[ERR], O_CLOEXEC) != 0)
        return false;

    /* A host with closed standard streams gets low numbers, which the child's would overwrite. */
    for (int channel = 0; channel < N_CHANNELS; channel++) {
        int moved = fcntl(ends[channel][1], F_DUPFD_CLOEXEC, AGOGE_HELPER_SOCKET + 1);
        close(ends[channel][1]);
        ends[channel][1] = moved;
        if (moved < 0)
            return false;
    }
    return fcntl(ends[OUT][0], F_SETFL, O_NONBLOCK) == 0 &&
           fcntl(ends[ERR][0], F_SETFL, O_NONBLOCK) == 0;
}

static char **make_environment(const char *const *additions)
{
    /* PoCL runs the system's linker, and a host such as a service may have no PATH. */
    char **environment = g_environ_setenv(g_get_environ(), "PATH", "/usr/bin:/bin", FALSE);

    for (; additions && *additions; additions++) {
        g_auto(GStrv) parts = g_strsplit(*additions, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ? parts[1] : "", TRUE);
    }
    return environment;
}

/* Returns an errno value. The child leads a process group of its own, so that Ctrl-C reaches only
 * the parent. */
static int spawn(const char *path, const char *const *additions, int ends[N_CHANNELS][2],
                 pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[OUT][1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[ERR][1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[SOCKET][1], AGOGE_HELPER_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&actions, AGOGE_HELPER_SOCKET + 1);

    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    g_auto(GStrv) environment = make_environment(additions);
    char *const arguments[] = {(char *)path, NULL};
    int failure = posix_spawn(pid, path, &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

AgogeHelper *agoge_helper_start(const char *program, const char *const *environment, GError **error)
{
    g_autofree char *path = agoge_find_program(program);
    if (!path)
        return agoge_fail_null(error, AGOGE_ERROR_MISSING,
                               "%s is missing from this installation; build or install Agoge again",
                               program);

    int ends[N_CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    pid_t pid = 0;
    int failure = open_channels(ends) ? spawn(path, environment, ends, &pid) : errno;
    for (int channel = 0; channel < N_CHANNELS; channel++) {
        close_fd(&ends[channel][1]);
        if (failure)
            close_fd(&ends[channel][0]);
    }
    if (failure)
        return agoge_fail_null(error, AGOGE_ERROR_MISSING, "cannot start %s: %s", path,
                               g_strerror(failure));

    AgogeHelper *helper = g_new(AgogeHelper, 1);
    *helper = (AgogeHelper){g_strdup(program),         pid,          getpid(),
                            ends[SOCKET][0],           ends[OUT][0], ends[ERR][0],
                            .said = g_string_new(NULL)};
    return helper;
}

/* One read takes all that a pipe holds. */
static void read_pipe(AgogeHelper *helper, int *fd)
{
    char text[PIPE_CAPACITY];
    ssize_t length = *fd < 0 ? -1 : read(*fd, text, sizeof text);

    if (length == 0) {
        close_fd(fd);
    } else if (length > 0 && fd == &helper->err) {
        g_string_append_len(helper->said, text, length);
        if (helper->said->len > STDERR_KEPT)
            g_string_erase(helper->said, 0, (gssize)(helper->said->len - STDERR_KEPT));
    } else if (length > 0 && helper->wait && helper->wait->print) {
        helper->wait->print(text, (size_t)length, helper->wait->user_data);
    }
}

/* Returns the wait status. A process that is already dying keeps its own. */
static int stop(AgogeHelper *helper)
{
    pid_t pid = helper->pid;
    int status = 0;

    if (pid && helper->parent == getpid()) {
        kill(-pid, SIGKILL);
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
            continue;
        read_pipe(helper, &helper->out);
        read_pipe(helper, &helper->err);
    }
    helper->pid = 0;
    return status;
}

void agoge_helper_free(AgogeHelper *helper)
{
    if (!helper)
        return;
    stop(helper);
    close_fd(&helper->socket);
    close_fd(&helper->out);
    close_fd(&helper->err);
    g_string_free(helper->said, TRUE);
    g_free(helper->program);
    g_free(helper);
}

bool agoge_helper_is_alive(AgogeHelper *helper)
{
    /* An idle helper says nothing, so anything on its socket is its end. */
    struct pollfd socket = {.fd = helper->socket, .events = POLLIN};
    if (helper->pid &&
        (helper->parent != getpid() || (!helper->is_busy && poll(&socket, 1, 0) > 0)))
        stop(helper);
    return helper->pid != 0;
}

void agoge_helper_mark_busy(AgogeHelper *helper)
{
    helper->is_busy = true;
}

static bool is_asked_to_stop(AgogeHelper *helper, bool was_interrupted)
{
    const AgogeWait *wait = helper->wait;
    if (!wait->should_stop)
        return false;

    gint64 now = g_get_monotonic_time();
    if (!was_interrupted && now < helper->next_stop_check)
        return false;
    helper->next_stop_check = now + (gint64)STOP_CHECK_MS * 1000;
    return wait->should_stop(wait->stop_data);
}

static bool poll_until_ready(AgogeHelper *helper, short events, int cancel_fd, GError **error)
{
    for (;;) {
        struct pollfd fds[] = {{.fd = helper->socket, .events = events},
                               {.fd = helper->out, .events = POLLIN},
                               {.fd = helper->err, .events = POLLIN},
                               {.fd = cancel_fd, .events = POLLIN}};
        gint64 us_left = helper->deadline - g_get_monotonic_time();
        int left = helper->deadline ? (int)CLAMP((us_left + 999) / 1000, 0, G_MAXINT) : -1;
        bool wakes_early = helper->wait->should_stop && (left < 0 || left > STOP_CHECK_MS);
        int n_ready = poll(fds, G_N_ELEMENTS(fds), wakes_early ? STOP_CHECK_MS : left);

        if (n_ready < 0 && errno != EINTR)
            return agoge_fail_errno(error, "cannot wait for %s", helper->program);
        if (fds[1].revents)
            read_pipe(helper, &helper->out);
        if (fds[2].revents)
            read_pipe(helper, &helper->err);
        if (g_cancellable_is_cancelled(helper->wait->cancellable) ||
            is_asked_to_stop(helper, n_ready < 0))
            return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
        if (fds[0].revents)
            return true;
        if (left == 0)
            return agoge_fail(error, AGOGE_ERROR_TIMEOUT, "%s did not answer in time",
                              helper->program);
    }
}

static bool wait_for_socket(short events, void *user_data, GError **error)
{
    AgogeHelper *helper = user_data;
    int cancel_fd = g_cancellable_get_fd(helper->wait->cancellable);
    bool is_ready = poll_until_ready(helper, events, cancel_fd, error);

    if (cancel_fd >= 0)
        g_cancellable_release_fd(helper->wait->cancellable);
    return is_ready;
}

static const char *name_signal(int number)
{
    switch (number) {
    case SIGSEGV:
    case SIGBUS:
        return "an invalid memory access";
    case SIGFPE:
        return "an integer division by zero";
    case SIGILL:
    case SIGTRAP:
        return "an illegal instruction, which compilers put where behaviour is undefined";
    case SIGABRT:
        return "an abort";
    default:
        return g_strsignal(number);
    }
}

static bool fail_garbled(AgogeHelper *helper, GError **error)
{
    stop(helper);
    return agoge_fail(error, AGOGE_ERROR_CRASHED, "%s sent a garbled reply", helper->program);
}

static void explain_death(AgogeHelper *helper, int status, GError **error)
{
    g_autofree char *said = g_strstrip(g_strdup(helper->said->str));
    const char *last_line = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    g_autofree char *last_words = *last_line ? g_strdup_printf(" (%s)", last_line) : g_strdup("");

    if (WIFEXITED(status) && WEXITSTATUS(status) == LOADER_FAILED)
        agoge_fail_with(error, AGOGE_ERROR_MISSING, &(AgogeDiagnostic){.remedy = "installation"},
                        "%s cannot start%s", helper->program, last_words);
    else if (WIFEXITED(status))
        agoge_fail(error, AGOGE_ERROR_CRASHED, "%s ended with status %d%s", helper->program,
                   WEXITSTATUS(status), last_words);
    else if (WTERMSIG(status) == SIGALRM)
        agoge_fail(error, AGOGE_ERROR_TIMEOUT, "%s ran out of time", helper->program);
    else if (WTERMSIG(status) == SIGKILL)
        agoge_fail(error, AGOGE_ERROR_CRASHED, "%s was killed, perhaps for lack of memory%s",
                   helper->program, last_words);
    else
        agoge_fail(error, AGOGE_ERROR_CRASHED, "%s ended with %s%s", helper->program,
                   name_signal(WTERMSIG(status)), last_words);
}

static void begin_call(AgogeHelper *helper, const AgogeWait *wait)
{
    static const AgogeWait without_limit;

    helper->wait = wait ? wait : &without_limit;
    helper->deadline = helper->wait->patience ? g_get_monotonic_time() + helper->wait->patience
                                              : helper->wait->deadline;
}

/* Frees `cause` (may be NULL). After a failure the channel is in an unknown state, so the process
 * has to go. */
static bool end_call(AgogeHelper *helper, GError *cause, GError **error)
{
    g_autoptr(GError) failure = cause;
    struct pollfd hangup = {.fd = helper->socket, .events = POLLRDHUP};

    if (failure && failure->code != AGOGE_ERROR_CRASHED) {
        stop(helper);
        g_propagate_error(error, g_steal_pointer(&failure));
    } else if (failure && poll(&hangup, 1, 0) != 0) {
        explain_death(helper, stop(helper), error);
    } else if (failure) {
        fail_garbled(helper, error);
    }
    helper->wait = NULL;
    return !cause;
}

bool agoge_helper_send(AgogeHelper *helper, const AgogeMessage *request, const AgogeWait *wait,
                       GError **error)
{
    GError *cause = NULL;

    if (!helper->pid)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "%s has ended", helper->program);
    if (wait && g_cancellable_is_cancelled(wait->cancellable))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    begin_call(helper, wait);
    g_string_truncate(helper->said, 0);
    helper->is_busy = true;
    agoge_channel_send(&(AgogeChannel){helper->socket, wait_for_socket, helper}, request, &cause);
    return end_call(helper, cause, error);
}

bool agoge_helper_receive(AgogeHelper *helper, AgogeMessage *reply, const AgogeWait *wait,
                          GError **error)
{
    GError *cause = NULL;

    begin_call(helper, wait);
    agoge_channel_receive(&(AgogeChannel){helper->socket, wait_for_socket, helper}, reply, &cause);
    helper->is_busy = false;
    if (!end_call(helper, cause, error))
        return false;
    if (reply->kind == AGOGE_MESSAGE_REPLY)
        return true;
    agoge_message_to_error(reply, error);
    agoge_message_clear(reply);
    return false;
}

GVariant *agoge_helper_receive_variant(AgogeHelper *helper, const char *reply_type,
                                       const AgogeWait *wait, GError **error)
{
    g_auto(AgogeMessage) reply = {0};
    if (!agoge_helper_receive(helper, &reply, wait, error))
        return NULL;

    GVariant *value = agoge_message_to_variant(&reply, reply_type);
    if (!value)
        fail_garbled(helper, error);
    return value;
}

GVariant *agoge_helper_call(AgogeHelper *helper, uint32_t kind, GVariant *request,
                            const char *reply_type, const AgogeWait *wait, GError **error)
{
    g_auto(AgogeMessage) message = agoge_message_from_variant(kind, request);
    return agoge_helper_send(helper, &message, wait, error)
               ? agoge_helper_receive_variant(helper, reply_type, wait, error)
               : NULL;
}
