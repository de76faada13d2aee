/* Makes the variants of a module's kernels: rewrites and builds them, once each. */
#pragma once

#include "exec/executor.h"
#include "source/runtime.h"

/* The passes that avoid the faults of its driver. */
AgogePasses agoge_find_workarounds(const AgogeDevice *device);

/* Says in an error of a missing feature what these passes were to do. Returns false. */
bool agoge_explain_refusal(const AgogeKernel *kernel, AgogePasses passes, GError **error);

/* Lets a module make variants. Without this its kernels always run as written. */
void agoge_module_allow_variants(AgogeModule *module, AgogeSession *session,
                                 const AgogeSettings *settings);
void agoge_module_drop_variants(AgogeModule *module);

/* With the workarounds for the device as well. The module keeps it. */
AgogeRewrite *agoge_module_rewrite(const AgogeModule *module, const AgogeDevice *device,
                                   const AgogeKernel *kernel, AgogePasses passes,
                                   const AgogeWait *wait, GError **error);

/* Starts its build, unless the module has one. */
AgogeBuild *agoge_module_build_rewrite(const AgogeModule *module, AgogeRunner *runner,
                                       const AgogeRewrite *rewrite, const AgogeRuntimeSetup *setup,
                                       const AgogeWait *wait, GError **error);

typedef struct {
    AgogeBuild *build;     /* may not have finished */
    AgogeRewrite *rewrite; /* the module's; NULL for the text as written */
} AgogeVariant;

/* Waits for its build. */
bool agoge_variant_finish(const AgogeKernel *kernel, const AgogeVariant *variant,
                          const AgogeWait *wait, GError **error);

/* Gives a binary a variant of each kernel that may need one. */
bool agoge_module_add_variants_to(const AgogeModule *module, AgogeBinary *binary,
                                  const AgogeWait *wait, GError **error);
