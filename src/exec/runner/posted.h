/* Posted launches: those that go to the device without being waited for. They run in order, and any
 * other use of the runner waits for them first. Their failure is kept until someone asks for it. */
#pragma once

#include "exec/runner/launch.h"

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
