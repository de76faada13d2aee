/* Puts headers in place of their #include lines. Conditions are left to the compiler, which alone
 * knows the device's macros, so a header is put in whichever branch it stands in. */
#pragma once

#include "source/flat-text.h"
#include "source/source-file.h"

/* `files` holds the main file, and receives the headers. */
bool agoge_flatten(GPtrArray *files, const char *const *options, AgogeFlatText *flat,
                   GError **error);
