/* What builds, memory and launches need of their runner. */
#pragma once

#include "lib/run/build.h"
#include "lib/run/launch.h"
#include "lib/run/memory.h"
#include "lib/run/runner.h"

/* From a worker's shared memory to the caller's own, once the batch has run. */
typedef struct {
    AgogeArray *from;
    AgogeArray *to;
    size_t offset;
    size_t size;
} AgogeCopyBack;

struct AgogeRunner {
    const AgogeDevice *device;
    AgogeRoute route;
    AgogeContext *context; /* in-process only */
    bool is_open;
    uint64_t last_handle;
    uint64_t last_lost_handle;

    GByteArray *commands;
    GArray *fds;
    GPtrArray *held; /* the arrays of those descriptors */
    GArray *copies;  /* of AgogeCopyBack */
    bool is_submitted;
    GArray *launch_ms;
    AgogeLaunchWatcher watcher;
    void *watcher_data;

    GHashTable *memories; /* handle -> AgogeMemory, not owned */
    GQueue builds;        /* the most recently used first */
    AgogeBuild *building; /* its reply has not been read yet */
};

void agoge_runner_queue(AgogeRunner *runner, const AgogeCommand *command);
void agoge_runner_queue_release(AgogeRunner *runner, AgogeCommandOp op, uint64_t handle);

/* Reads the reply to the build in progress, if any, so that the worker can take a request. */
bool agoge_runner_await_build(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Stores binaries for later runs if the device is still open, and forgets all builds. */
void agoge_runner_drop_builds(AgogeRunner *runner);

uint64_t agoge_memory_get_handle(const AgogeMemory *memory);
bool agoge_memory_fail_overrun(const AgogeMemory *memory, const AgogeOverrun *overrun,
                               GError **error);

/* For a launch: the program's handle, and the kernel's number in it. */
bool agoge_build_use_kernel(AgogeBuild *build, const char *name, uint64_t *program,
                            uint32_t *kernel, GError **error);
