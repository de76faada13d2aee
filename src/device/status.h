#pragma once

#include <agoge/base.h>

/* True for CL_SUCCESS. Otherwise fails with "cannot <action>: CL_NAME: the cause in plain words".
 */
bool agoge_cl_check(int status, const char *action, GError **error);

/* The same for the last state of a command's event. `subject` is such as "a transfer". */
bool agoge_cl_check_outcome(int state, const char *subject, GError **error);
