/* A planned launch, ready to be queued any number of times. */
#pragma once

#include "exec/runner/build.h"
#include "exec/runner/memory.h"

typedef struct AgogeLaunch AgogeLaunch;

/* Whether a plan's groups and local memory are within the limits of a kernel on a device. */
bool agoge_plan_fits(const AgogePlan *plan, const AgogeKernelLimits *limits,
                     const AgogeDevice *device);

/* With the plan's grid, scalars, samplers and local memory. Bind each buffer and image. */
AgogeLaunch *agoge_launch_new(AgogeBuild *build, AgogePlan *plan, GError **error);
void agoge_launch_free(AgogeLaunch *launch);

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory);

/* `value` is one element of the parameter's type. */
void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value);
void agoge_launch_set_grid(AgogeLaunch *launch, const AgogeGrid *grid);

/* For a launch that is proved to write only within its buffers. Their guard zones on a GPU are then
 * looked at when they are next downloaded, and not after each batch. */
void agoge_launch_set_in_bounds(AgogeLaunch *launch, bool is_in_bounds);

/* `iteration` is added to the parameters with that mark. */
void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_timed);

AgogeRunner *agoge_launch_get_runner(const AgogeLaunch *launch);
AgogePlan *agoge_launch_get_plan(const AgogeLaunch *launch);

/* NULL for a parameter that has none. */
const AgogeMemory *agoge_launch_get_memory(const AgogeLaunch *launch, size_t index);

/* Turns the error of a batch into a sentence about a kernel, at its place. `kernel` is NULL if the
 * batch had several. */
void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLaunch, agoge_launch_free)
