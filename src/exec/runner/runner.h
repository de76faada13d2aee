/* One device of a session, behind a worker or in this process.
 * Memory and launches queue commands on a runner; nothing happens until it submits them, or posts
 * them (see launch.h). */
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

/* NULL unless it is in this process, and connected. */
AgogeContext *agoge_runner_get_context(const AgogeRunner *runner);

/* Lets a worker begin with the queued commands, among which is no launch, ahead of their submit. */
void agoge_runner_hurry(AgogeRunner *runner);

/* Sends the queued commands. A worker runs them while the caller does other things, such as
 * submitting to other runners; each submit is followed by its collect. */
bool agoge_runner_submit(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Returns the times as agoge_context_execute() gives them, valid until the next batch. An overrun
 * is AGOGE_ERROR_OVERRUN, with the memory's name and the index. */
const GArray *agoge_runner_collect(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Both steps. */
bool agoge_runner_flush(AgogeRunner *runner, const AgogeWait *wait, GError **error);

/* Flushes what is left after memory has been freed, so that the device lets go of it now.
 * While launches are posted, this does nothing. */
void agoge_runner_tidy(AgogeRunner *runner);
