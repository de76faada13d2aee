/* What builds, memory and launches need of their runner. */
#pragma once

#include "exec/runner/build.h"
#include "exec/runner/launch.h"
#include "exec/runner/memory.h"
#include "exec/runner/posted.h"
#include "exec/runner/runner.h"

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
    AgogeContext *context;     /* in-process only */
    AgogeFaultNotes own_notes; /* likewise */
    AgogeArray *mailbox;       /* an AgogeMailbox; a new one for each worker */
    AgogeFaultNotes *notes;    /* in one of those two */
    bool is_open;
    uint64_t last_handle;
    uint64_t last_lost_handle;

    GByteArray *commands;
    GArray *fds;
    GPtrArray *held; /* the arrays of those descriptors */
    GArray *copies;  /* of AgogeCopyBack */
    bool is_submitted;
    GArray *times; /* of the last batch, as agoge_context_execute() gives them */

    GHashTable *memories; /* handle -> AgogeMemory, not owned */
    GQueue builds;        /* the most recently used first */
    AgogeBuild *building; /* its reply has not been read yet */

    GHashTable *posted;     /* what the posted launches use; empty once they are awaited */
    GError *posted_failure; /* not reported yet */
    GString *posted_printf; /* likewise */
};

void agoge_runner_queue(AgogeRunner *runner, const AgogeCommand *command);
void agoge_runner_queue_release(AgogeRunner *runner, AgogeCommandOp op, uint64_t handle);

/* Hands the queued commands to the device, which answers with the next batch. */
bool agoge_runner_start_commands(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Gets that answer with an empty batch. */
bool agoge_runner_await_started(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Ends a batch: reports an overrun, or else `failure` (may be NULL), which it takes. */
bool agoge_runner_conclude(AgogeRunner *runner, GError *failure, GError **error);

GHashTable *agoge_posted_new(void);

/* Remembers what a launch uses, until it is awaited. `is_in_bounds` is as in its command. */
void agoge_runner_note_posted(AgogeRunner *runner, const AgogeLaunch *launch, bool is_in_bounds);

/* Like agoge_launch_queue(), untimed. Iteration 0 notes what the launch uses. */
void agoge_launch_queue_posted(AgogeLaunch *launch, uint64_t iteration);

/* Reads the reply to the build in progress, if any, so that the worker can take a request. */
bool agoge_runner_await_build(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Stores binaries for later runs if the device is still open, and forgets all builds. */
void agoge_runner_drop_builds(AgogeRunner *runner);

/* One more agoge_memory_free() is then needed to free it. */
AgogeMemory *agoge_memory_hold(AgogeMemory *memory);

uint64_t agoge_memory_get_handle(const AgogeMemory *memory);
bool agoge_memory_fail_overrun(const AgogeMemory *memory, const AgogeOverrun *overrun,
                               GError **error);

/* For a launch: the program's handle, and the kernel's number in it. */
bool agoge_build_use_kernel(AgogeBuild *build, const char *name, uint64_t *program,
                            uint32_t *kernel, GError **error);
