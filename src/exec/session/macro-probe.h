/* Puts the questions of source/conditions.h to a driver, with one small program for them all. */
#pragma once

#include "exec/runner/runner.h"
#include "source/source.h"

/* An answer to each question, for the driver options of `source`. */
char **agoge_probe_macros(AgogeRunner *runner, const AgogeSource *source,
                          const GPtrArray *questions, const AgogeWait *wait, GError **error);
