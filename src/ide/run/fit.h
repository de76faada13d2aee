/* The window keeps a value while its parameter is renamed, commented out or in another kernel. A
 * job takes only the settings that fit its kernel. Safe in any thread. */
#pragma once

#include <agoge/unstable.h>

/* The chosen kernel if the source still has it, or else the first. NULL if there is none, and for
 * steps, which name their own. */
const AgogeKernel *agoge_fit_kernel(const AgogeSettings *settings, const AgogeSignature *signature);

/* Names the kernel if need be, and drops what it has no parameter for. False if all was well. */
bool agoge_fit_settings(AgogeSettings *settings, const AgogeSignature *signature);

/* A job on the settings that fit the source as it now is. `read` is the stage that reads it:
 * analyzing, or building, which analyzes meanwhile. Never NULL; if that fails, `error` is set too.
 */
AgogeJob *agoge_fit_job(AgogeSession *session, const AgogeSettings *settings,
                        bool (*read)(AgogeJob *job, GError **error), GError **error);

/* Gives `name` the value and the options that it has in `defaults`; with NULL, none. False if it
 * had those already. */
bool agoge_reset_argument(AgogeSettings *settings, const AgogeSettings *defaults, const char *name);
void agoge_reset_arguments(AgogeSettings *settings, const AgogeSettings *defaults);
