/* One device of a session, behind a worker or in this process.
 * Memory and launches queue commands on a runner; nothing happens until it submits them, or posts
 * them (see posted.h). */
#pragma once

#include <agoge/device.h>

#include "device/driver.h"
#include "protocol/helper.h"

/* The way to a device: through `driver` in this process, or else through a worker. */
typedef struct {
    AgogeDriver *driver;
    const char *const *environment; /* of its workers; outlives the runner */
    AgogeHelper *worker;            /* one that is already running, or NULL; the runner takes it */
    unsigned platform;              /* as that driver counts */
    unsigned index;
    const AgogeWait *stop; /* what may cut posted launches short; outlives the runner */
} AgogeRoute;

typedef struct AgogeRunner AgogeRunner;

AgogeRunner *agoge_runner_new(const AgogeDevice *device, const AgogeRoute *route);
void agoge_runner_free(AgogeRunner *runner);
const AgogeDevice *agoge_runner_get_device(const AgogeRunner *runner);

/* Waits for posted launches. Opens the device, or opens it again if its worker has died. What that
 * worker held is lost. */
bool agoge_runner_connect(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Looks whether the worker has ended. Call it after a failed exchange, which may have ended it. */
void agoge_runner_notice_loss(AgogeRunner *runner);

/* None of the programs that it has now will go into the cache of binaries. */
void agoge_runner_skip_saving(AgogeRunner *runner);

bool agoge_runner_is_in_process(const AgogeRunner *runner);

/* For a connected runner in this process. */
void agoge_runner_lend(AgogeRunner *runner, AgogeOpenCL *opencl);

/* Whether the program or memory with this handle is still on the device. */
bool agoge_runner_holds(const AgogeRunner *runner, uint64_t handle);

typedef struct {
    double transfer_ms;
    size_t n_launches;       /* the timed ones */
    const double *launch_ms; /* valid until the runner's next batch */
} AgogeOutcome;

/* Lets a worker begin with the queued commands, among which is no launch, ahead of their submit. */
void agoge_runner_hurry(AgogeRunner *runner);

/* Sends the queued commands. A worker runs them while the caller does other things, such as
 * submitting to other runners; each submit is followed by its collect. */
bool agoge_runner_submit(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* An overrun is AGOGE_ERROR_OVERRUN, with the memory's name and the index. `outcome` may be NULL.
 */
bool agoge_runner_collect(AgogeRunner *runner, const AgogeWait *wait, AgogeOutcome *outcome,
                          GError **error);

/* Both steps. */
bool agoge_runner_flush(AgogeRunner *runner, const AgogeWait *wait, AgogeOutcome *outcome,
                        GError **error);

/* Flushes what is left after memory has been freed, so that the device lets go of it now.
 * While launches are posted, this does nothing. */
void agoge_runner_tidy(AgogeRunner *runner);
