/* The parent's side of a helper process. */
#pragma once

#include <gio/gio.h>

#include "protocol/channel.h"

typedef struct AgogeHelper AgogeHelper;

typedef struct {
    gint64 deadline;           /* of g_get_monotonic_time(); 0 for none */
    gint64 patience;           /* if not 0, overrides it: microseconds for each send or receive */
    GCancellable *cancellable; /* or NULL */
    /* Gets what the helper writes to stdout. May be NULL. */
    void (*print)(const char *text, size_t length, void *user_data);
    void *user_data;
    /* Asked ten times a second and after a signal; true is a cancellation. May be NULL. */
    bool (*should_stop)(void *stop_data);
    void *stop_data;
} AgogeWait;

static inline bool agoge_wait_is_stopped(const AgogeWait *wait)
{
    return g_cancellable_is_cancelled(wait->cancellable) ||
           (wait->should_stop && wait->should_stop(wait->stop_data));
}

/* For a deadline or a patience; any length of time gives one that can be added to the clock. */
static inline gint64 agoge_seconds_to_us(double seconds)
{
    return (gint64)MIN(seconds * G_USEC_PER_SEC, 0x1p60);
}

/* Starts one of Agoge's programs. `environment` (may be NULL) adds "NAME=VALUE" entries. */
AgogeHelper *agoge_helper_start(const char *program, const char *const *environment,
                                GError **error);

/* Kills the process, and waits for its end. */
void agoge_helper_free(AgogeHelper *helper);

/* False after a crash, a timeout or a cancellation, which all end the process. */
bool agoge_helper_is_alive(AgogeHelper *helper);

/* Says that it has work from its mailbox. If it dies of that, it still counts as alive until the
 * next send or receive, which can then report the cause. */
void agoge_helper_mark_busy(AgogeHelper *helper);

/* A send is followed by its receive, unless the request has no reply. An error of the helper's
 * arrives as an error. If it dies, that is AGOGE_ERROR_CRASHED; but AGOGE_ERROR_MISSING if it lacks
 * a library, and AGOGE_ERROR_TIMEOUT if its own alarm ended it. */
bool agoge_helper_send(AgogeHelper *helper, const AgogeMessage *request, const AgogeWait *wait,
                       GError **error);
bool agoge_helper_receive(AgogeHelper *helper, AgogeMessage *reply, const AgogeWait *wait,
                          GError **error);

GVariant *agoge_helper_receive_variant(AgogeHelper *helper, const char *reply_type,
                                       const AgogeWait *wait, GError **error);

/* Both steps for variants. Sinks `request`; the reply is of `reply_type`. */
GVariant *agoge_helper_call(AgogeHelper *helper, uint32_t kind, GVariant *request,
                            const char *reply_type, const AgogeWait *wait, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeHelper, agoge_helper_free)
