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

/* All that passes between the window and a job's thread while the job runs, under the mutex. It
 * holds one frame at most, so a loop goes no faster than the screen and its memory stays flat. */
typedef struct {
    GSourceOnceFunc on_mail; /* called in the main thread after anything but a frame was posted */
    void *reader;
    unsigned bell; /* that call, while it is due */
    GMutex mutex;
    GCond has_room;

    /* From the thread; NULL until there is something. */
    AgogeResult *frame;
    char *progress;
    GString *printed;
    gint64 launch_time; /* when the build ended and the kernels began; 0 before that */

    /* To the thread. */
    AgogeSettings *values;
    bool should_stop;
} AgogeInbox;

/* The whole of the thread's work for one activity. */
AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeInbox *inbox);
