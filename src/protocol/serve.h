/* The main loop of a helper process. */
#pragma once

#include "protocol/channel.h"

/* As the kind of a reply: none is sent. */
#define AGOGE_NO_REPLY UINT32_MAX

/* Fills `reply`, which comes with the kind AGOGE_MESSAGE_REPLY, or fails. */
typedef bool (*AgogeServeFunc)(const AgogeMessage *request, AgogeMessage *reply, void *user_data,
                               GError **error);

/* Answers requests until the parent closes the socket or dies, which ends the process even in the
 * middle of a request. Returns an exit status only if the process was not started by libagoge.
 * `idle` (may be NULL) is called before each wait for a request. */
int agoge_serve(AgogeServeFunc handle, void (*idle)(void *user_data), void *user_data);
