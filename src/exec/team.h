/* The devices that share a job: those of one session, or one on each rank of a cluster. Each is a
 * part. Every process knows all parts, and drives those that are its own. */
#pragma once

#include "exec/executor.h"
#include "exec/runner/launch.h"

typedef struct {
    const AgogeTask *task;
    uint64_t iteration;
} AgogeQueued;

typedef struct {
    AgogeRunner *runner; /* NULL for another rank's */
    GArray *queued;      /* of AgogeQueued: the launches that it has not reported yet */
    double kernel_ms;    /* of all that it has */
    double last_ms;      /* of those in the iteration `last_iteration` */
    uint64_t last_iteration;
} AgogePart;

typedef struct {
    AgogeRunContext *context;
    const AgogeCluster *cluster; /* or NULL */
    unsigned n_parts;
    AgogePart *parts;
    double *speeds;     /* of the parts, against each other */
    AgogeDevice device; /* what plans are made for: the first part, within the limits of all */
    GPtrArray *kernels; /* what agoge_team_examine() has found, by module, part and kernel */
    uint64_t bytes_moved;
    uint64_t n_contents;        /* for AgogeHistory */
    AgogeObserver own_observer; /* the executor's, beside the context's */

    /* Launches are sent in batches that grow to about 50 ms. */
    uint64_t n_queued;
    uint64_t batch_size;
    uint64_t n_iterations;      /* that are queued in full, or done */
    uint64_t n_skipped;         /* of those, the ones that an earlier job did */
    const AgogeKernel *suspect; /* whom to blame for a failure; NULL if it could be several */
} AgogeTeam;

/* With no runners yet. On the context's cluster, if it has one, each rank has one device. */
AgogeTeam *agoge_team_new(AgogeRunContext *context, unsigned n_devices);
void agoge_team_free(AgogeTeam *team);

/* Makes parts of this process's `devices`. Their speeds are measured unless all parts are alike. */
bool agoge_team_take_devices(AgogeTeam *team, const GPtrArray *devices, AgogeSpeedFunc measure,
                             GError **error);

/* Builds the next module on every part, to learn its kernels' limits there. */
bool agoge_team_examine(AgogeTeam *team, const AgogeModule *module, GError **error);

/* Puts in those of the parts that may run the step, if its module has been examined. Fails if two
 * parts would lay out the kernel's arguments differently. */
bool agoge_team_add_limits(const AgogeTeam *team, const AgogeStep *step, AgogePlanRequest *request,
                           GError **error);

bool agoge_team_connect(AgogeTeam *team, GError **error);

/* Whether this process has the first part, which gathers the results. */
bool agoge_team_leads(const AgogeTeam *team);

/* Queues one launch of a task: `launches` has a band for each part, or NULL. */
void agoge_team_queue(AgogeTeam *team, const AgogeTask *task, AgogeLaunch *const *launches,
                      uint64_t round);

/* Runs what is queued on all own parts side by side, waits for it, and counts its times. */
bool agoge_team_sync(AgogeTeam *team, GError **error);
void agoge_team_reset_times(AgogeTeam *team);

/* Bytes on their way between two parts. A pointer is NULL if its part is another rank's. */
typedef struct {
    unsigned from;
    unsigned to;
    void *source;
    void *target;
    size_t size;
} AgogeShipment;

/* Every process passes the same list. */
void agoge_team_ship(AgogeTeam *team, const AgogeShipment *shipments, size_t count);

/* Gives every process the bytes that the owner of `part` has in `data`. */
void agoge_team_share(AgogeTeam *team, unsigned part, void *data, size_t size);
