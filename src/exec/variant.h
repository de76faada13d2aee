/* Which form of a kernel a launch runs. It is the text as written if every access is proven to stay
 * inside, the grid is not cut, and the driver has no fault that the kernel would meet. Otherwise it
 * is a "variant" from the rewriter, with a build of its own. */
#pragma once

#include "exec/runner/launch.h"
#include "exec/variant-builds.h"

/* Whether so many more bytes fit into local memory, beside what the kernel takes as written. */
bool agoge_variant_fits_beside(const AgogeTask *task, const AgogeBuild *plain, size_t bytes);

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
void agoge_executor_queue_launch(AgogeExecutor *executor, const AgogeTask *task,
                                 AgogeLaunch *launch, uint64_t round);
