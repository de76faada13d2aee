/* Framed messages, with file descriptors, over a local socket. */
#pragma once

#include <agoge/base.h>

/* Requests number their own kinds from AGOGE_MESSAGE_FIRST_REQUEST on. */
enum {
    AGOGE_MESSAGE_REPLY,
    AGOGE_MESSAGE_ERROR,
    AGOGE_MESSAGE_FIRST_REQUEST,
};

/* Where a helper finds its socket. Not stdout, because kernels print. */
#define AGOGE_HELPER_SOCKET 3

#define AGOGE_MESSAGE_MAX_SIZE (1u << 30)
#define AGOGE_MESSAGE_MAX_FDS 250

typedef struct {
    uint32_t kind;
    GBytes *payload;
    unsigned n_fds;
    int *fds; /* a received message owns them */
} AgogeMessage;

void agoge_message_clear(AgogeMessage *message);

/* A message of any variant, which it sinks, and the way back. NULL if it is not of `type`. */
AgogeMessage agoge_message_from_variant(uint32_t kind, GVariant *value);
GVariant *agoge_message_to_variant(const AgogeMessage *message, const char *type);

AgogeMessage agoge_message_from_error(const GError *error);
void agoge_message_to_error(const AgogeMessage *message, GError **error);

typedef struct {
    int socket;
    /* Returns once the socket is ready for `events`, so that the caller can keep a deadline even
     * when the other side stops in mid-message. If it is NULL, sending and receiving block. */
    bool (*wait)(short events, void *user_data, GError **error);
    void *user_data;
} AgogeChannel;

/* A closed or garbled channel is AGOGE_ERROR_CRASHED. */
bool agoge_channel_send(const AgogeChannel *to, const AgogeMessage *message, GError **error);
bool agoge_channel_receive(const AgogeChannel *from, AgogeMessage *message, GError **error);

/* As the kind of a reply: none is sent. */
#define AGOGE_NO_REPLY UINT32_MAX

/* Fills `reply`, which comes with the kind AGOGE_MESSAGE_REPLY, or fails. */
typedef bool (*AgogeServeFunc)(const AgogeMessage *request, AgogeMessage *reply, void *user_data,
                               GError **error);

/* A helper's main loop. It ends the process when the parent closes the socket or dies, even in the
 * middle of a request. Returns an exit status only if the process was not started by libagoge.
 * `idle` (may be NULL) is called before each wait for a request. */
int agoge_serve(AgogeServeFunc handle, void (*idle)(void *user_data), void *user_data);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeMessage, agoge_message_clear)
