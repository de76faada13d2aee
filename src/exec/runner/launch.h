/* A planned launch, ready to be queued any number of times. */
#pragma once

#include "exec/runner/build.h"
#include "exec/runner/memory.h"

typedef struct AgogeLaunch AgogeLaunch;

/* Whether a plan's groups and local memory are within the limits of a kernel on a device. */
bool agoge_plan_fits(const AgogePlan *plan, const AgogeKernelLimits *limits,
                     const AgogeDevice *device);

/* With the plan's scalars, samplers and local memory. Bind each buffer and image. `is_in_bounds` is
 * for a launch that is proved to write only within its buffers. Their guard zones on a GPU are then
 * looked at when they are next downloaded, and not after each batch. */
AgogeLaunch *agoge_launch_new(AgogeBuild *build, AgogePlan *plan, const AgogeGrid *grid,
                              bool is_in_bounds, GError **error);
void agoge_launch_free(AgogeLaunch *launch);

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory);

/* `value` is one element of the parameter's type. */
void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value);

/* `iteration` is added to the parameters with that mark. It is timed unless it is posted. */
void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_posted);

/* Turns the error of a batch into a sentence about a kernel, at its place. `kernel` is NULL if the
 * batch had several. */
void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLaunch, agoge_launch_free)
