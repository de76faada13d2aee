#include "protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model/error.h"
#include "model/linger.h"

#define MAGIC 0x41474f31u
#define SHORT_PAYLOAD 2048
#define FIRST_ROOM ((size_t)1 << 20)

typedef struct {
    uint32_t magic;
    uint32_t kind;
    uint32_t size;
    uint32_t n_fds;
} FrameHeader;

typedef union {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(AGOGE_MESSAGE_MAX_FDS * sizeof(int))];
} Control;

void agoge_message_clear(AgogeMessage *message)
{
    for (unsigned i = 0; i < message->n_fds; i++)
        close(message->fds[i]);
    g_free(message->fds);
    g_clear_pointer(&message->payload, g_bytes_unref);
    *message = (AgogeMessage){0};
}

AgogeMessage agoge_message_from_variant(uint32_t kind, GVariant *value)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(value));
    return (AgogeMessage){.kind = kind, .payload = g_variant_get_data_as_bytes(boxed)};
}

GVariant *agoge_message_to_variant(const AgogeMessage *message, const char *type)
{
    if (!message->payload)
        return NULL;
    g_autoptr(GVariant) boxed = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, message->payload, FALSE));
    g_autoptr(GVariant) value = g_variant_get_variant(boxed);
    /* Bytes that make no sense read as an empty tuple. */
    if (g_variant_is_of_type(value, G_VARIANT_TYPE_UNIT) && !g_variant_is_normal_form(boxed))
        return NULL;
    return g_variant_is_of_type(value, G_VARIANT_TYPE(type)) ? g_steal_pointer(&value) : NULL;
}

AgogeMessage agoge_message_from_error(const GError *error)
{
    int code = error->domain == AGOGE_ERROR ? error->code : AGOGE_ERROR_INPUT;
    return agoge_message_from_variant(
        AGOGE_MESSAGE_ERROR,
        g_variant_new("(ii^ay)", code, agoge_error_get_cl_status(error), error->message));
}

void agoge_message_to_error(const AgogeMessage *message, GError **error)
{
    g_autoptr(GVariant) value = agoge_message_to_variant(message, "(iiay)");
    int code = AGOGE_ERROR_CRASHED;
    int cl_status = 0;
    const char *text = "a helper process sent a garbled error";

    if (value)
        g_variant_get(value, "(ii^&ay)", &code, &cl_status, &text);
    agoge_fail(error, (AgogeErrorCode)code, "%s", text);
    agoge_error_set_cl_status(error, cl_status);
}

static bool fail_closed(GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_CRASHED, "the other process closed the connection");
}

static void skip_sent(struct msghdr *outgoing, size_t sent)
{
    while (outgoing->msg_iovlen > 0 && sent >= outgoing->msg_iov->iov_len) {
        sent -= outgoing->msg_iov->iov_len;
        outgoing->msg_iov++;
        outgoing->msg_iovlen--;
    }
    if (outgoing->msg_iovlen > 0) {
        outgoing->msg_iov->iov_base = (char *)outgoing->msg_iov->iov_base + sent;
        outgoing->msg_iov->iov_len -= sent;
    }
    outgoing->msg_control = NULL;
    outgoing->msg_controllen = 0;
}

static void attach_fds(struct msghdr *outgoing, Control *control, const AgogeMessage *message)
{
    size_t size = message->n_fds * sizeof(int);

    outgoing->msg_control = memset(control, 0, CMSG_SPACE(size));
    outgoing->msg_controllen = CMSG_SPACE(size);
    control->alignment = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control->alignment), message->fds, size);
}

bool agoge_channel_send(const AgogeChannel *to, const AgogeMessage *message, GError **error)
{
    size_t size = 0;
    const void *payload = message->payload ? g_bytes_get_data(message->payload, &size) : NULL;
    if (size > AGOGE_MESSAGE_MAX_SIZE || message->n_fds > AGOGE_MESSAGE_MAX_FDS)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a request of %zu bytes and %u arrays is too large for a helper process",
                          size, message->n_fds);

    FrameHeader header = {MAGIC, message->kind, (uint32_t)size, message->n_fds};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)payload, size}};
    struct msghdr outgoing = {.msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts)};
    Control control;
    if (message->n_fds > 0)
        attach_fds(&outgoing, &control, message);

    while (outgoing.msg_iovlen > 0) {
        ssize_t sent = sendmsg(to->socket, &outgoing, MSG_NOSIGNAL | (to->wait ? MSG_DONTWAIT : 0));
        if (sent >= 0)
            skip_sent(&outgoing, (size_t)sent);
        else if (errno != EAGAIN && errno != EINTR)
            return fail_closed(error);
        else if (to->wait && !to->wait(POLLOUT, to->user_data, error))
            return false;
    }
    return true;
}

static void collect_fds(struct msghdr *incoming, AgogeMessage *message)
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(incoming); part; part = CMSG_NXTHDR(incoming, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        size_t count = (part->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        message->fds = g_renew(int, message->fds, message->n_fds + count + 1);
        memcpy(message->fds + message->n_fds, CMSG_DATA(part), count * sizeof(int));
        message->n_fds += count;
    }
}

/* Fills `rest`. `is_due` says that the message has begun, so its next bytes are likely there.
 * Otherwise this waits first, which also collects what a helper has printed. */
static bool receive_into(const AgogeChannel *from, struct iovec rest, bool is_due,
                         AgogeMessage *message, GError **error)
{
    while (rest.iov_len > 0) {
        if (!is_due && from->wait && !from->wait(POLLIN, from->user_data, error))
            return false;

        Control control;
        struct msghdr incoming = {.msg_iov = &rest,
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = sizeof control};
        ssize_t got =
            recvmsg(from->socket, &incoming, MSG_CMSG_CLOEXEC | (from->wait ? MSG_DONTWAIT : 0));
        is_due = got > 0;
        if (got < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (got <= 0)
            return fail_closed(error);
        collect_fds(&incoming, message);
        rest = (struct iovec){(char *)rest.iov_base + got, rest.iov_len - (size_t)got};
    }
    return true;
}

static bool is_silent(void *socket)
{
    return poll(&(struct pollfd){.fd = *(int *)socket, .events = POLLIN}, 1, 0) == 0;
}

bool agoge_channel_receive(const AgogeChannel *from, AgogeMessage *message, GError **error)
{
    int socket = from->socket;
    g_auto(AgogeMessage) incoming = {0};
    char start[sizeof(FrameHeader) + SHORT_PAYLOAD];
    FrameHeader header = {0};

    /* Another message may follow, so no read goes past this one. A short one takes one read. */
    agoge_linger(is_silent, &socket);
    recv(socket, &header, sizeof header, MSG_PEEK | MSG_DONTWAIT);
    size_t early = header.magic == MAGIC ? MIN(header.size, SHORT_PAYLOAD) : 0;
    if (!receive_into(from, (struct iovec){start, sizeof header + early}, false, &incoming, error))
        return false;
    memcpy(&header, start, sizeof header);
    if (header.magic != MAGIC || header.size > AGOGE_MESSAGE_MAX_SIZE || header.size < early ||
        header.n_fds != incoming.n_fds)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "the other process sent a garbled message");

    /* Memory follows what has really come, so that a damaged size claims none. */
    g_autofree char *payload = memcpy(g_malloc(early + 1), start + sizeof header, early);
    for (size_t have = early; have < header.size;) {
        size_t room = MIN(header.size, MAX(2 * have, FIRST_ROOM));
        payload = g_realloc(payload, room);
        if (!receive_into(from, (struct iovec){payload + have, room - have}, true, &incoming,
                          error))
            return false;
        have = room;
    }

    *message = incoming;
    message->kind = header.kind;
    message->payload = g_bytes_new_take(g_steal_pointer(&payload), header.size);
    incoming = (AgogeMessage){0};
    return true;
}
