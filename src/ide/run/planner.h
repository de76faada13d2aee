/* Keeps a setup's plan up to date, on a lane of its own so that no running kernel delays it. It
 * launches nothing. */
#pragma once

#include "run/lane.h"
#include "run/setup.h"

/* The devices last as long as the planner. They are NULL until a plan has been tried, and if there
 * is none. */
typedef struct {
    const AgogeDevice *const *devices; /* all of them; ends with NULL */
    const AgogeDevice *device;         /* the first of those that the settings choose */
    unsigned n_chosen;                 /* with several, the grid is split */
} AgogeDeviceChoice;

typedef struct {
    void (*on_device_changed)(void *owner);
    void *owner;
    AgogeLane *lane;
    GCancellable *cancellable; /* only for the end: cancelling costs a restart of the helpers */

    AgogeDeviceChoice choice; /* of the latest plan */
    AgogeSetup *waiting;
    unsigned timer;

    /* The plan in the making, if any. The lane's thread has the last two to itself. */
    AgogeSetup *planning;
    unsigned revision;
    bool is_outdated; /* it is no longer wanted */
    AgogeSettings *settings;
    AgogeDeviceChoice found;
} AgogePlanner;

AgogePlanner *agoge_planner_new(void (*on_device_changed)(void *owner), void *owner);
void agoge_planner_free(AgogePlanner *self);

/* Updates the setup after a pause, unless a newer request comes first. */
void agoge_planner_request(AgogePlanner *self, AgogeSetup *setup, unsigned pause_ms);

/* Drops the requests so far, when a run has brought the plan. */
void agoge_planner_forget(AgogePlanner *self);
