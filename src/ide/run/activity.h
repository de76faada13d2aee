/* The things that the runner's thread can do with a job. To add one, write its record
 * in activity.c, and an action in window-run.c. */
#pragma once

#include "run/outcome.h"

typedef struct {
    const char *name; /* for the log: "Run" */
    const char *busy; /* for the status bar: "Running" */

    /* Called in the runner's thread, once the source is built. NULL for Loop. */
    bool (*perform)(AgogeJob *job, GError **error);

    bool has_result;
    bool saves_files; /* those of a project's outputs */
} AgogeActivity;

extern const AgogeActivity agoge_activity_build, agoge_activity_run, agoge_activity_check,
    agoge_activity_profile, agoge_activity_live, agoge_activity_loop;

/* What the user does to a loop. All but the first two are cleared once the thread has them. */
typedef struct {
    AgogeMouse mouse;
    bool is_paused;
    AgogeMouse click; /* the last with a button held, if a press is yet to reach an iteration */
    unsigned n_steps; /* iterations to do while it is paused */
    bool wants_frame; /* at once, to show what has changed */
} AgogeSteering;

/* How a loop has taken a new job: there is a text, or else a refusal. */
typedef struct {
    AgogeHandover handover;
    char *text;
    AgogeLaneOutcome *refusal; /* why the earlier job goes on */
} AgogeLoopNews;

/* All that passes between the window and a job's thread while the job runs, under the mutex. It
 * holds one frame at most, so a loop's memory stays flat. */
typedef struct {
    GSourceOnceFunc on_mail; /* called in the main thread after anything was posted */
    void *reader;
    unsigned bell; /* that call, while it is due */
    GMutex mutex;
    GCond has_news; /* for the thread */

    /* From the thread; NULL until there is something. */
    AgogeResult *frame;
    bool is_frame_still; /* the loop is paused at it */
    gint64 batch_us;     /* how long the loop last went without a look at its orders */
    AgogeLoopNews news;
    char *progress;
    GString *printed;
    gint64 launch_time; /* when the build ended and the kernels began; 0 before that */

    /* To the thread. */
    AgogeSettings *values;
    AgogeSteering steering;
    bool should_stop;
} AgogeInbox;

/* Has the reader called. The mutex is held. */
void agoge_inbox_ring_and_unlock(AgogeInbox *inbox);

/* The whole of the thread's work for one activity. Only Loop has a simulation. */
AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeSimulation *simulation,
                                         AgogeInbox *inbox);
