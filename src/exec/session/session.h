/* What the library needs of a session, besides <agoge/session.h>. */
#pragma once

#include <agoge/session.h>

#include "exec/runner/runner.h"
#include "source/analyzer.h"
#include "value/value.h"

/* An isolated session whose workers get these "NAME=VALUE" entries, and so the driver that they
 * name. */
AgogeSession *agoge_session_new_in_environment(const char *const *environment);

/* Does nothing once the devices are known. */
bool agoge_session_list_devices(AgogeSession *session, const AgogeWait *wait, GError **error);

/* For kernels: both of the session's ways to stop them. */
AgogeWait agoge_session_get_wait(const AgogeSession *session);

GCancellable *agoge_session_get_cancellable(const AgogeSession *session);
AgogeAnalyzer *agoge_session_get_analyzer(const AgogeSession *session);

/* Where exec/hot/heat.c keeps a table, which ends before the devices do. */
GHashTable **agoge_session_get_heats(AgogeSession *session);

/* For a source that is about to be built: see agoge_driver_macros_trust_options(). */
void agoge_session_trust_options(AgogeSession *session, const AgogeSource *source);

/* NULL unless the session keeps pictures. */
AgogePictureCache *agoge_session_get_pictures(const AgogeSession *session);

/* Belongs to the session. NULL for another session's device. */
AgogeRunner *agoge_session_get_runner(AgogeSession *session, const AgogeDevice *device);

/* Its programs will not be wanted again, so their binaries are not worth fetching for the cache. */
void agoge_session_skip_saving(AgogeSession *session);

/* The devices that `choice` names, as --device does, out of a list that ends with NULL and is not
 * empty. A NULL choice is the strongest one. The array does not own them, and is never empty. */
GPtrArray *agoge_devices_choose(const AgogeDevice *const *devices, const char *choice,
                                GError **error);
