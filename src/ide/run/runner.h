/* Runs one activity at a time on a lane, and brings what it finds to the setup. */
#pragma once

#include "run/activity.h"
#include "run/lane.h"
#include "run/setup.h"

/* All are called in the main thread. */
typedef struct {
    void (*started)(void *owner);
    void (*progressed)(void *owner, const char *text); /* NULL until the job reports any */
    void (*printed)(void *owner, const char *text);
    void (*switched)(void *owner, const AgogeLoopNews *news);
    void (*has_frame)(void *owner); /* for agoge_activity_runner_take_frame() */
    void (*finished)(void *owner, const AgogeActivity *activity, const AgogeLaneOutcome *outcome);
} AgogeActivityListener;

typedef struct {
    const AgogeActivityListener *listener;
    void *owner;
    AgogeLane *lane;
    AgogeInbox inbox;

    /* What is running, or NULLs. Until it ends, the lane's thread has the last three to itself. */
    const AgogeActivity *activity;
    AgogeSetup *setup;
    GTask *task;
    AgogeSettings *settings;
    AgogeSimulation *running_simulation;
    AgogeLaneOutcome *outcome;

    unsigned revision; /* of the setup, when the running job was made */
    bool has_shown_frame, is_frozen;
    unsigned kill_timer;
    gint64 stop_time;

    /* A loop is one activity for each job, and one simulation, which only the lane's thread uses.
     */
    AgogeSimulation *simulation; /* NULL once the loop is ended */
    unsigned n_loop_jobs;        /* the activities that have begun with it */
    unsigned loop_revision;      /* of the last job that it took */
    bool is_behind;              /* it has refused a later one */
    bool is_paused;
    bool is_steered; /* a plain run of as many iterations may differ */

    /* What waits to replace it, if `next_setup` is not NULL. */
    const AgogeActivity *next_activity;
    AgogeSetup *next_setup;
} AgogeActivityRunner;

AgogeActivityRunner *agoge_activity_runner_new(const AgogeActivityListener *listener, void *owner);
void agoge_activity_runner_free(AgogeActivityRunner *self);

/* Starts at once, or in place of what is running. That gets a moment to end by itself, because
 * killing a kernel costs the driver's warm state. */
void agoge_activity_runner_start(AgogeActivityRunner *self, AgogeSetup *setup,
                                 const AgogeActivity *activity);
void agoge_activity_runner_stop(AgogeActivityRunner *self);

/* Goes on with the loop from its present state, with the setup as it is now. */
void agoge_activity_runner_renew_loop(AgogeActivityRunner *self, AgogeSetup *setup);

/* Lets a loop that is being stopped show no further frame. */
void agoge_activity_runner_freeze(AgogeActivityRunner *self);

/* When the build ended and the kernels began, on the monotonic clock; 0 before that. */
gint64 agoge_activity_runner_get_launch_time(AgogeActivityRunner *self);

/* For the next frame of the running loop. */
void agoge_activity_runner_post_value(AgogeActivityRunner *self, const char *name,
                                      const char *text);
void agoge_activity_runner_post_mouse(AgogeActivityRunner *self, AgogeMouse mouse);

/* A paused loop does `n_steps` more iterations. This also holds for a loop that is yet to start. */
void agoge_activity_runner_pause(AgogeActivityRunner *self, bool is_paused, unsigned n_steps);

/* Makes a loop's next frame the setup's result. False if none is ready. `is_still` tells whether
 * the loop is paused at it. */
bool agoge_activity_runner_take_frame(AgogeActivityRunner *self, bool *is_still);
