/* The thread's side of Loop: it advances a simulation, and takes the window's orders in between. */
#pragma once

#include "run/activity.h"

/* Goes on with `job`, which it takes. If that is broken, as `failure` (may be NULL) says or as it
 * turns out, the simulation's earlier job runs on. An outcome with no error, when nobody has asked
 * to stop, means that a new value needs a new job. */
AgogeLaneOutcome *agoge_loop_perform(AgogeSimulation *simulation, AgogeJob *job,
                                     const GError *failure, AgogeInbox *inbox);
