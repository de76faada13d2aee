/* A module is a shared object around a heavy library. It is loaded on first use and stays loaded,
 * since such libraries keep threads and state. It calls nothing in libagoge, and never prints. */
#pragma once

#include <agoge/error.h>

typedef struct {
    const char *file;
    const char *symbol; /* a function that returns the module's table */
    const char *library;
    const char *package;
    const void *loaded;
} AgogeModuleSlot;

/* `kind` names the files that need it, as in "PNG". Safe in any thread. */
const void *agoge_module_slot_load(AgogeModuleSlot *slot, const char *kind, GError **error);

/* How a module fails: replaces `*message`, and returns false. */
G_GNUC_PRINTF(2, 3)
static inline bool agoge_module_fail(char **message, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_free(*message);
    *message = text;
    return false;
}
