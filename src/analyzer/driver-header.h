/* A driver's answers about its macros (source/conditions.h), as a system header. It is read after
 * clang's own OpenCL header, which needs clang's own macros, and before the source. */
#pragma once

#include "protocol/analysis.h"

#define AGOGE_DRIVER_HEADER_PATH "/agoge-driver-macros.h"

/* NULL if it would be empty. `headers` is the folder of clang's own. */
char *agoge_driver_header_write(const AgogeAnalysisInput *input, const char *headers);
