/* Puts the questions of source/conditions.h to a driver, with one small program for them all. */
#pragma once

#include "exec/runner/runner.h"

/* An answer to each question, under these build options. There are none if the driver builds
 * nothing at all with them, which the source's own build will tell. */
char **agoge_probe_macros(AgogeRunner *runner, const char **options, const GPtrArray *questions,
                          const AgogeWait *wait, GError **error);
