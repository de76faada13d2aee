/* The devices that share a job: those of one session, or one on each rank of a cluster. Each is a
 * part. Every process knows all parts, and drives those that are its own. */
#pragma once

#include <agoge/unstable/cluster.h>

#include "lib/plan/plan.h"
#include "lib/run/launch.h"

typedef struct {
    AgogeRunner *runner; /* NULL for another rank's */
    double speed;        /* against the other parts */
    double kernel_ms;    /* of all its launches */
} AgogePart;

typedef struct {
    AgogeJob *job;
    const AgogeCluster *cluster; /* or NULL */
    unsigned n_parts;
    AgogePart *parts;
    AgogeDevice device; /* what plans are made for: the first part, within the limits of all */
    struct AgogePartKernel *kernels; /* by part, then by kernel; NULL for one part or no build */
    uint64_t bytes_moved;

    /* The launches that are queued. */
    uint64_t n_queued;
    const AgogeKernel *suspect; /* whom to blame for a failure; NULL if it could be several */
} AgogeTeam;

/* From the job's devices and cluster. NULL on a failure. */
AgogeTeam *agoge_team_new(AgogeJob *job, GError **error);
void agoge_team_free(AgogeTeam *team);

/* Builds the source on every part, to fill in `kernels`. */
bool agoge_team_examine_kernels(AgogeTeam *team, GError **error);

/* As agoge_job_add_limits(), for the first part alone or for all. Fails if two of those would lay
 * out the kernel's arguments differently. */
bool agoge_team_add_limits(const AgogeTeam *team, bool of_all_parts, AgogePlanRequest *request,
                           GError **error);

/* Whether this process has the first part, which gathers the results. */
bool agoge_team_leads(const AgogeTeam *team);

/* Runs what is queued on all own parts side by side, and waits for it. */
bool agoge_team_sync(AgogeTeam *team, GError **error);

/* The same, but only once enough is queued to be worth the wait. */
bool agoge_team_pace(AgogeTeam *team, GError **error);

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

/* True only if every process passes true. One that passed true but gets false is cancelled. */
bool agoge_team_agree(AgogeTeam *team, bool is_fine, GError **error);

/* How fast a device is, in no unit. Measured once, and then kept in the cache. */
bool agoge_measure_speed(AgogeSession *session, const AgogeDevice *device, double *speed,
                         GError **error);
