/* A planned launch, ready to be queued any number of times. */
#pragma once

#include "exec/runner/build.h"
#include "exec/runner/memory.h"
#include "exec/runner/stray.h"
#include "model/ranges.h"

typedef struct AgogeLaunch AgogeLaunch;

/* Whether a plan's groups and local memory are within the limits of a kernel on a device. */
bool agoge_plan_fits(const AgogePlan *plan, const AgogeKernelLimits *limits,
                     const AgogeDevice *device);

/* Whether a device cannot hold its buffers and images all at once. */
bool agoge_plan_exceeds_memory(const AgogePlan *plan, const AgogeDevice *device);

/* With the plan's scalars, samplers and local memory. Bind each buffer and image. */
AgogeLaunch *agoge_launch_new(AgogeBuild *build, AgogePlan *plan, const AgogeGrid *grid,
                              GError **error);
void agoge_launch_free(AgogeLaunch *launch);
AgogeBuild *agoge_launch_get_build(const AgogeLaunch *launch);

/* Adds the arguments of AGOGE_PASS_BANDS, for windows that start at 0. */
void agoge_launch_add_shifts(AgogeLaunch *launch);

/* Then adds the arguments of AGOGE_PASSES_WITH_LOG, and takes `legend`. Without a `log` it gets the
 * device's own, and a note in that is the failure of its batch. */
void agoge_launch_add_log(AgogeLaunch *launch, AgogeLegend *legend, const AgogeMemory *log);
const AgogeLegend *agoge_launch_get_legend(const AgogeLaunch *launch);

/* More arguments after those. The first returns the index to bind. */
size_t agoge_launch_add_buffer(AgogeLaunch *launch);
void agoge_launch_add_local(AgogeLaunch *launch, size_t size);

void agoge_launch_bind(AgogeLaunch *launch, size_t index, const AgogeMemory *memory);

/* With shifts: a buffer's memory starts with these bytes of the whole, and the kernel may use no
 * more of it. To bind other memory undoes that limit. */
void agoge_launch_set_window(AgogeLaunch *launch, size_t index, AgogeByteRange window);

/* Another grid of the same rank. */
void agoge_launch_set_grid(AgogeLaunch *launch, const AgogeGrid *grid);

/* `value` is one element of the parameter's type. */
void agoge_launch_set_scalar(AgogeLaunch *launch, size_t index, const void *value);

/* `iteration` is added to the parameters with that mark. It is timed unless it is posted. */
void agoge_launch_queue(AgogeLaunch *launch, uint64_t iteration, bool is_posted);

/* Turns the error of a batch into a sentence about a kernel, at its place. `kernel` is NULL if the
 * batch had several. An error that has a place says all that already. */
void agoge_explain_launch_failure(const AgogeKernel *kernel, double timeout_seconds,
                                  GError **error);

/* Posted launches: those that go to the device without being waited for. They run in order, and any
 * other use of the runner waits for them first. Their failure is kept until someone asks for it. */

/* Posts the iterations from 0 to `count`, on a connected runner that keeps no failure and has no
 * transfers or other launches queued. The launch's plan and memory last until they are awaited.
 * `timeout` is in seconds from their start, or 0, and needs a worker. False only if they were
 * cancelled. */
bool agoge_launch_post(AgogeLaunch *launch, uint64_t count, double timeout, GError **error);

/* Whether any have not been awaited. The runner is then connected. */
bool agoge_runner_has_posted(AgogeRunner *runner);

/* Waits for them. A failure is kept, and spoils all memory that they were to write. */
void agoge_runner_await_posted(AgogeRunner *runner);

bool agoge_runner_keeps_failure(const AgogeRunner *runner);

/* Waits for them, and hands over the failure that is kept, which names its kernel. */
bool agoge_runner_check_posted(AgogeRunner *runner, GError **error);

/* Moves what the awaited ones have printed to the end of `*text`, which may be NULL. */
void agoge_runner_take_printf(AgogeRunner *runner, char **text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLaunch, agoge_launch_free)
