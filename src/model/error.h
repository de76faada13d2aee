#pragma once

#include <agoge/error.h>

/* These set `error` in AGOGE_ERROR and return false, so that `return agoge_fail(...)` reads well.
 * A message starts in lower case, has no final full stop, and says what to do where it can.
 * `facts` (may be NULL) gives the error its place, argument, index and remedy. */
bool agoge_fail_with(GError **error, AgogeErrorCode code, const AgogeDiagnostic *facts,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);
bool agoge_fail_at(GError **error, AgogeErrorCode code, const AgogePlace *place, const char *format,
                   ...) G_GNUC_PRINTF(4, 5);
#define agoge_fail(error, code, ...) agoge_fail_with(error, code, NULL, __VA_ARGS__)

/* The same, but NULL, for a function that returns a pointer. */
#define agoge_fail_null(...) (agoge_fail(__VA_ARGS__), NULL)

/* Adds ": " and the text of the current errno. The code is AGOGE_ERROR_INPUT. */
bool agoge_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define agoge_fail_errno_null(...) (agoge_fail_errno(__VA_ARGS__), NULL)

/* With a copy of an earlier failure. */
bool agoge_fail_as(GError **error, const GError *failure);

/* These put what was at fault before an error's message, and return false. */
#define agoge_blame(error, ...) (g_prefix_error(error, __VA_ARGS__), false)
bool agoge_blame_argument(GError **error, const char *name);

/* Both do nothing without an error. */
void agoge_error_set_cl_status(GError **error, int status);
void agoge_error_set_place(GError **error, const AgogePlace *place);

/* The argument whose given value is at fault, or NULL. Setting it returns false. */
bool agoge_error_set_argument(GError **error, const char *name);
const char *agoge_error_get_argument(GError *const *error);
