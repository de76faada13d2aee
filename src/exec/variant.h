/* Launches of a kernel as it is written, or of a "variant" from the rewriter. */
#pragma once

#include "exec/runner/launch.h"
#include "exec/variant-builds.h"

/* Whether so many more bytes fit into local memory, beside what the kernel takes as written. */
bool agoge_variant_fits_beside(const AgogeTask *task, const AgogeBuild *plain, size_t bytes);

/* By memory of the kernel's body: whether the task's launches stay inside it. */
bool *agoge_executor_prove(const AgogeExecutor *executor, const AgogeTask *task);

/* By site, whether it needs a check; NULL if none does. `rehearsed` is NULL, or the integers that
 * are as they were in a launch that has passed its checks. */
bool *agoge_executor_choose_checks(const AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeRewrite *rewrite, const AgogeDevice *device,
                                   const AgogeDeciders *rehearsed);

/* Waits for a variant's build, and makes a launch on `grid`. One with a log gets the arguments for
 * that: `log` if it is not NULL, or else the device's own. */
AgogeLaunch *agoge_executor_launch_variant(AgogeExecutor *executor, const AgogeTask *task,
                                           unsigned part, const AgogeVariant *variant,
                                           const AgogeGrid *grid, const AgogeMemory *log,
                                           GError **error);

/* On one device: the build of the task's own launch. */
AgogeBuild *agoge_executor_get_build(const AgogeExecutor *executor, const AgogeTask *task);

/* For an observer on one device: queues such a launch, or with NULL the executor's own, with the
 * task's present values. */
void agoge_executor_queue_launch(AgogeExecutor *executor, const AgogeTask *task,
                                 AgogeLaunch *launch, uint64_t round);
