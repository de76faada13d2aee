/* A session owns the helper processes, and keeps built programs for later jobs.
 * Use a session, and what is made from it, in one thread at a time. Different sessions share
 * nothing, so give each thread its own. */
#pragma once

#include <agoge/device.h>

#include <gio/gio.h>

G_BEGIN_DECLS

typedef unsigned AgogeSessionFlags;
enum {
    /* Kernels run in a worker process. A crash or a timeout is an error, and the session works
     * again afterwards. */
    AGOGE_SESSION_ISOLATED = 0,
    /* Kernels run in the caller's process: nothing can stop them, and a crash is the caller's. */
    AGOGE_SESSION_IN_PROCESS = 1 << 0,
    /* The last four pictures that jobs have read stay decoded, for as long as their files last. */
    AGOGE_SESSION_KEEP_PICTURES = 1 << 1,
};

typedef struct AgogeSession AgogeSession;

/* Helpers start when they are first needed, and end with the last reference. */
AGOGE_API AgogeSession *agoge_session_new(AgogeSessionFlags flags);
AGOGE_API AgogeSession *agoge_session_ref(AgogeSession *session);
AGOGE_API void agoge_session_unref(AgogeSession *session);

/* Cancelling it, from any thread, ends the session's current call with AGOGE_ERROR_CANCELLED and
 * kills a running kernel. Reset or replace it before the next call. The session takes a reference.
 * May be NULL. */
AGOGE_API void agoge_session_set_cancellable(AgogeSession *session, GCancellable *cancellable);

/* The same for a host that has to be asked, such as an interpreter. While kernels run in a worker,
 * and between a job's launches, the session's own thread calls this ten times a second, and after a
 * signal. Returning true cancels. It must not use the session. `user_data` must last until the
 * function is replaced. May be NULL. */
typedef bool (*AgogeStopFunc)(void *user_data);

AGOGE_API void agoge_session_set_stop_func(AgogeSession *session, AgogeStopFunc func,
                                           void *user_data);

/* Every device of every platform. The list belongs to the session, and ends with NULL. */
AGOGE_API const AgogeDevice *const *agoge_session_get_devices(AgogeSession *session,
                                                              GError **error);

/* The device that `choice` names, as --device does. NULL is the strongest one. */
AGOGE_API const AgogeDevice *agoge_session_find_device(AgogeSession *session, const char *choice,
                                                       GError **error);

/* All that it names, where it may be "all" or a list. Release the array with g_ptr_array_unref();
 * its devices stay the session's. */
AGOGE_API GPtrArray *agoge_session_find_devices(AgogeSession *session, const char *choice,
                                                GError **error);

/* What `agoge devices` prints, and with --json. */
AGOGE_API char *agoge_session_describe_devices(AgogeSession *session, GError **error);
AGOGE_API char *agoge_session_devices_to_json(AgogeSession *session, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSession, agoge_session_unref)

G_END_DECLS
