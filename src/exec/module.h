/* One of a pipeline's source files, on its way to the first device. */
#pragma once

#include "draft/plan.h"
#include "exec/binary/binary.h"
#include "exec/runner/build.h"

/* Each member is NULL until its stage has run. */
typedef struct {
    AgogeSource *source;
    AgogeBinary *binary; /* in place of the source, for a .clbin */
    AgogeSignature *signature;
    AgogeBuild *build;
    bool is_built;
} AgogeModule;

/* What the driver is given beside the text. */
const char *agoge_module_get_driver_options(const AgogeModule *module);

/* The -D constants, which a binary brings along. Ends with NULL. */
const char *const *agoge_module_get_defines(const AgogeModule *module,
                                            const AgogeSettings *settings);

/* Adds what the module means for a launch of the request's kernel: its options, and once it is
 * built, the kernel's limits. */
bool agoge_module_add_limits(const AgogeModule *module, AgogePlanRequest *request, GError **error);
