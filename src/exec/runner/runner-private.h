/* What builds, memory and launches need of their runner. */
#pragma once

#include "exec/runner/launch.h"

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

    GHashTable
        *legends; /* launch's number -> AgogeLegend, of the checked launches not yet awaited */
    uint32_t last_number;

    GHashTable *posted;     /* what the posted launches use; empty once they are awaited */
    GError *posted_failure; /* not reported yet */
    GString *posted_printf; /* likewise */
};

struct AgogeLaunch {
    AgogeBuild *build;
    AgogePlan *plan;
    GByteArray *bytes;   /* the command and its arguments */
    GArray *starts;      /* of each argument in those */
    AgogeLegend *legend; /* or NULL */
    uint32_t number;     /* that it notes in the device's log, or 0 */
    size_t *sizes;       /* by parameter: the argument that tells its buffer's size, or 0 */
    size_t *shifts;      /* likewise, where its window starts */
};

static inline AgogeLaunchCommand *agoge_launch_get_command(const AgogeLaunch *launch)
{
    return (AgogeLaunchCommand *)launch->bytes->data;
}

static inline AgogeLaunchArgument *agoge_launch_get_argument(const AgogeLaunch *launch,
                                                             size_t index)
{
    return (AgogeLaunchArgument *)(launch->bytes->data +
                                   g_array_index(launch->starts, size_t, index));
}

/* Whether the program or memory with this handle is still on the device. */
bool agoge_runner_holds(const AgogeRunner *runner, uint64_t handle);

void agoge_runner_queue(AgogeRunner *runner, const AgogeCommand *command);
void agoge_runner_queue_release(AgogeRunner *runner, AgogeCommandOp op, uint64_t handle);

/* Hands the queued commands to the device, which answers with the next batch. */
bool agoge_runner_start_commands(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Gets that answer with an empty batch. */
bool agoge_runner_await_started(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Ends a batch: reports an overrun, or else `failure` (may be NULL), which it takes. */
bool agoge_runner_conclude(AgogeRunner *runner, GError *failure, GError **error);

GHashTable *agoge_posted_new(void);

/* Reads the reply to the build in progress, if any, so that the worker can take a request. */
bool agoge_runner_await_build(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Builds a source, and stores its binary at once. False if it does not compile. */
bool agoge_build_into_cache(AgogeRunner *runner, const AgogeSource *source, const AgogeWait *wait);

/* Stores binaries for later runs if the device is still open, and forgets all builds. */
void agoge_runner_drop_builds(AgogeRunner *runner);

bool agoge_memory_fail_overrun(const AgogeMemory *memory, const AgogeOverrun *overrun,
                               GError **error);

/* Gives the kernel's number in the program. */
bool agoge_build_find_kernel(const AgogeBuild *build, const char *name, uint32_t *kernel,
                             GError **error);
