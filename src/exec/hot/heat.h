/* How long a kernel has run on one grid, which of its integers have stayed as they were, and which
 * forms have been chosen for it. A session keeps this across jobs, and the cache across processes.
 */
#pragma once

#include "exec/executor.h"
#include "exec/runner/builder.h"
#include "speed/form.h"

/* What has come of one trial. */
typedef struct {
    AgogeConstants constants;
    AgogeParamSet overlaps;
    AgogeForm form;
    uint32_t keeps_first; /* no form was faster than the first, and gave its bytes */
    double gain;
} AgogeSettlement;

#define AGOGE_MOST_SETTLEMENTS 8

/* Times are in ms of the device. These bytes go into the cache. */
typedef struct {
    double total, last_launch;
    double tried_at; /* the total at the last trial */
    AgogeConstants latest;
    double changed_at[AGOGE_MOST_SPEED_PARAMS];
    uint32_t n_trials, n_settlements;
    AgogeSettlement settlements[AGOGE_MOST_SETTLEMENTS]; /* the latest first */
} AgogeHeatRecord;

typedef struct {
    char *key;
    AgogeHeatRecord record;
    double inherited; /* the total that earlier processes have left */

    /* A trial whose forms are being built. */
    AgogeBuilder *builder; /* or NULL */
    bool is_awaited;
    AgogeSettlement pending;
    GArray *forms;
} AgogeHeat;

/* A new reference. */
AgogeHeat *agoge_heat_find(AgogeSession *session, const AgogeModule *module, const AgogeTask *task,
                           const AgogeDevice *device);
void agoge_heat_unref(AgogeHeat *heat);

/* Takes note of a launch's integers, and returns those that differ from the launch before. */
AgogeParamSet agoge_heat_note(AgogeHeat *heat, const AgogeConstants *present);

/* Those of `present` that have not changed for so long. */
AgogeParamSet agoge_heat_find_steady(const AgogeHeat *heat, const AgogeConstants *present,
                                     double ms);

bool agoge_settlement_holds(const AgogeSettlement *settlement, const AgogeConstants *present,
                            AgogeParamSet overlaps);

/* Of those that hold, the one with the most constants; or NULL. */
const AgogeSettlement *agoge_heat_find_settlement(const AgogeHeat *heat,
                                                  const AgogeConstants *present,
                                                  AgogeParamSet overlaps);

/* It replaces one for the same launches, and is saved at once. */
void agoge_heat_settle(AgogeHeat *heat, const AgogeSettlement *settlement);

/* That is noted at once, so that the next process does not wait too if this one is stopped. */
void agoge_heat_await_builds(AgogeHeat *heat);
void agoge_heat_drop_trial(AgogeHeat *heat);
