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
    void (*finished)(void *owner, const AgogeActivity *activity, const AgogeLaneOutcome *outcome);
} AgogeActivityListener;

typedef struct {
    const AgogeActivityListener *listener;
    void *owner;
    AgogeLane *lane;
    AgogeInbox inbox;

    /* What is running, or NULLs. Until it ends, the lane's thread has the last two to itself. */
    const AgogeActivity *activity;
    AgogeSetup *setup;
    GTask *task;
    AgogeSettings *settings;
    AgogeLaneOutcome *outcome;

    unsigned revision; /* of the setup, at the start */
    bool has_shown_frame, is_frozen;
    unsigned kill_timer;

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

/* Lets a loop that is being stopped show no further frame. */
void agoge_activity_runner_freeze(AgogeActivityRunner *self);

/* When the build ended and the kernels began, on the monotonic clock; 0 before that. */
gint64 agoge_activity_runner_get_launch_time(AgogeActivityRunner *self);

/* For the next frame of the running loop. */
void agoge_activity_runner_post_value(AgogeActivityRunner *self, const char *name,
                                      const char *text);

/* Makes a loop's next frame the setup's result, and lets it make another. False if none is ready.
 */
bool agoge_activity_runner_take_frame(AgogeActivityRunner *self);
