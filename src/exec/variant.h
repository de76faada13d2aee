/* Which form of a kernel a launch runs. It is the text as written if every access is proven to stay
 * inside, the grid is not cut, and the driver has no fault that the kernel would meet. Otherwise it
 * is a "variant" from the rewriter, with a build of its own. */
#pragma once

#include "exec/executor.h"
#include "exec/runner/launch.h"
#include "source/runtime.h"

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

/* For one part's launch of a task. Its build is the caller's. */
bool agoge_executor_start_variant(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                                  AgogeVariant *variant, GError **error);

/* Waits for a variant's build, and makes a launch on `grid`. One with a log gets the arguments for
 * that: `log` if it is not NULL, or else the device's own. */
AgogeLaunch *agoge_executor_launch_variant(AgogeExecutor *executor, const AgogeTask *task,
                                           unsigned part, const AgogeVariant *variant,
                                           const AgogeGrid *grid, const AgogeMemory *log,
                                           GError **error);

/* For an observer on one device: queues such a launch with the task's present values. */
void agoge_executor_queue_launch(AgogeExecutor *executor, const AgogeTask *task, AgogeLaunch *launch,
                                 uint64_t round);

/* Gives a binary a variant of each kernel that may need one. */
bool agoge_module_add_variants_to(const AgogeModule *module, AgogeBinary *binary,
                                  const AgogeWait *wait, GError **error);
