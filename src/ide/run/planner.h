/* Keeps a setup's plan up to date, on a lane of its own so that no running kernel delays it. It
 * launches nothing. */
#pragma once

#include "run/setup.h"

/* Signal: "device-changed". */
#define AGOGE_TYPE_PLANNER (agoge_planner_get_type())
G_DECLARE_FINAL_TYPE(AgogePlanner, agoge_planner, AGOGE, PLANNER, GObject)

AgogePlanner *agoge_planner_new(void);

/* Updates the setup after a pause, unless a newer request comes first. */
void agoge_planner_request(AgogePlanner *self, AgogeSetup *setup, unsigned pause_ms);

/* Drops the requests so far, when a run has brought the plan. */
void agoge_planner_forget(AgogePlanner *self);

/* The devices last as long as the planner. They are NULL until a plan has been tried, and if there
 * is none. */
typedef struct {
    const AgogeDevice *const *devices; /* all of them; ends with NULL */
    const AgogeDevice *device;         /* the first of those that the settings choose */
    unsigned n_chosen;                 /* with several, the grid is split */
} AgogeDeviceChoice;

const AgogeDeviceChoice *agoge_planner_get_choice(AgogePlanner *self);
