#include "protocol/helper.h"

#include <agoge/unstable/support.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"
#include "protocol/spawn.h"

#define STDERR_KEPT 4096
#define PIPE_CAPACITY 65536
#define STOP_CHECK_MS 100
#define LOADER_FAILED 127

struct AgogeHelper {
    char *program;
    AgogeChild child; /* its pid is 0 once it has ended */
    pid_t parent;     /* a forked copy of the host must leave our child alone */
    bool is_busy;
    GString *said;
    gint64 next_stop_check;
    const AgogeWait *wait; /* of the call in progress */
    gint64 deadline;       /* likewise */
};

AgogeHelper *agoge_helper_start(const char *program, const char *const *environment, GError **error)
{
    g_autofree char *path = agoge_find_program(program);
    if (!path) {
        agoge_fail(error, AGOGE_ERROR_MISSING,
                   "%s is missing from this installation; build or install Agoge again", program);
        return NULL;
    }

    AgogeChild child;
    if (!agoge_spawn(path, environment, &child, error))
        return NULL;
    AgogeHelper *helper = g_new(AgogeHelper, 1);
    *helper = (AgogeHelper){.program = g_strdup(program),
                            .child = child,
                            .parent = getpid(),
                            .said = g_string_new(NULL)};
    return helper;
}

/* One read takes all that a pipe holds. */
static void read_pipe(AgogeHelper *helper, int *fd)
{
    char text[PIPE_CAPACITY];
    ssize_t length = *fd < 0 ? -1 : read(*fd, text, sizeof text);

    if (length == 0) {
        close(*fd);
        *fd = -1;
    } else if (length > 0 && fd == &helper->child.err) {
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
    pid_t pid = helper->child.pid;
    int status = 0;

    if (pid && helper->parent == getpid()) {
        kill(-pid, SIGKILL);
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
            continue;
        read_pipe(helper, &helper->child.out);
        read_pipe(helper, &helper->child.err);
    }
    helper->child.pid = 0;
    return status;
}

void agoge_helper_free(AgogeHelper *helper)
{
    if (!helper)
        return;
    stop(helper);
    const int fds[] = {helper->child.socket, helper->child.out, helper->child.err};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    g_string_free(helper->said, TRUE);
    g_free(helper->program);
    g_free(helper);
}

bool agoge_helper_is_alive(AgogeHelper *helper)
{
    /* An idle helper says nothing, so anything on its socket is its end. */
    struct pollfd socket = {.fd = helper->child.socket, .events = POLLIN};
    if (helper->child.pid &&
        (helper->parent != getpid() || (!helper->is_busy && poll(&socket, 1, 0) > 0)))
        stop(helper);
    return helper->child.pid != 0;
}

void agoge_helper_mark_busy(AgogeHelper *helper)
{
    helper->is_busy = true;
}

static int milliseconds_left(gint64 deadline)
{
    if (!deadline)
        return -1;
    return (int)CLAMP((deadline - g_get_monotonic_time() + 999) / 1000, 0, G_MAXINT);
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
        struct pollfd fds[] = {{.fd = helper->child.socket, .events = events},
                               {.fd = helper->child.out, .events = POLLIN},
                               {.fd = helper->child.err, .events = POLLIN},
                               {.fd = cancel_fd, .events = POLLIN}};
        int left = milliseconds_left(helper->deadline);
        bool must_look_up = helper->wait->should_stop && (left < 0 || left > STOP_CHECK_MS);
        int n_ready = poll(fds, G_N_ELEMENTS(fds), must_look_up ? STOP_CHECK_MS : left);

        if (n_ready < 0 && errno != EINTR)
            return agoge_fail_errno(error, "cannot wait for %s", helper->program);
        if (fds[1].revents)
            read_pipe(helper, &helper->child.out);
        if (fds[2].revents)
            read_pipe(helper, &helper->child.err);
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

static bool wait_for_socket(int socket, short events, void *user_data, GError **error)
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

static bool has_hung_up(const AgogeHelper *helper)
{
    return poll(&(struct pollfd){.fd = helper->child.socket, .events = POLLRDHUP}, 1, 0) != 0;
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

/* Takes `cause`. After one, the channel is in an unknown state, so the process has to go. */
static bool end_call(AgogeHelper *helper, GError *cause, GError **error)
{
    bool has_failed = cause != NULL;

    if (cause && g_error_matches(cause, AGOGE_ERROR, AGOGE_ERROR_CRASHED)) {
        if (has_hung_up(helper))
            explain_death(helper, stop(helper), error);
        else
            fail_garbled(helper, error);
        g_error_free(cause);
    } else if (cause) {
        stop(helper);
        g_propagate_error(error, cause);
    }
    helper->wait = NULL;
    return !has_failed;
}

bool agoge_helper_send(AgogeHelper *helper, const AgogeMessage *request, const AgogeWait *wait,
                       GError **error)
{
    GError *cause = NULL;

    if (!helper->child.pid)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "%s has ended", helper->program);
    if (wait && g_cancellable_is_cancelled(wait->cancellable))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    begin_call(helper, wait);
    g_string_truncate(helper->said, 0);
    helper->is_busy = true;
    agoge_channel_send(helper->child.socket, request, wait_for_socket, helper, &cause);
    return end_call(helper, cause, error);
}

bool agoge_helper_receive(AgogeHelper *helper, AgogeMessage *reply, const AgogeWait *wait,
                          GError **error)
{
    GError *cause = NULL;

    begin_call(helper, wait);
    agoge_channel_receive(helper->child.socket, reply, wait_for_socket, helper, &cause);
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

const char *agoge_helper_get_stderr(const AgogeHelper *helper)
{
    return helper->said->str;
}
