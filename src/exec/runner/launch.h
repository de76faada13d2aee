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

/* False once the worker that held its program has ended. */
bool agoge_launch_is_live(const AgogeLaunch *launch);

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory);

/* `value` is one element of the parameter's type. */
void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value);
void agoge_launch_set_grid(AgogeLaunch *launch, const AgogeGrid *grid);

/* For a launch that is proved to write only within its buffers. Their guard zones on a GPU are then
 * looked at when they are next downloaded, and not after each batch. */
void agoge_launch_set_in_bounds(AgogeLaunch *launch, bool is_in_bounds);

/* `iteration` is added to the parameters with that mark. An empty grid queues nothing. */
void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_timed);

AgogeRunner *agoge_launch_get_runner(const AgogeLaunch *launch);
AgogePlan *agoge_launch_get_plan(const AgogeLaunch *launch);
const void *agoge_launch_get_scalar(const AgogeLaunch *launch, size_t index);

/* NULL for a parameter that has none. */
const AgogeMemory *agoge_launch_get_memory(const AgogeLaunch *launch, size_t index);

/* Sets the sizes of `grid`. */
void agoge_launch_get_grid(const AgogeLaunch *launch, AgogeGrid *grid);

/* `watcher` (may be NULL) is called before each launch is queued, and may queue transfers. If it
 * returns false, the launch is left out. */
typedef bool (*AgogeLaunchWatcher)(const AgogeLaunch *launch, uint64_t iteration, void *user_data);
void agoge_runner_watch_launches(AgogeRunner *runner, AgogeLaunchWatcher watcher, void *user_data);

/* Turns the error of a batch into a sentence about a kernel, at its place. `kernel` is NULL if the
 * batch had several. */
void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLaunch, agoge_launch_free)
