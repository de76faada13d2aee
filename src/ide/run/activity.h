/* The things that the runner's thread can do with a job. To add one, write its record
 * in activity.c, and an action in window-run.c. */
#pragma once

#include "run/inbox.h"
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
    agoge_activity_live, agoge_activity_loop;

/* The whole of the thread's work for one activity. */
AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeInbox *inbox);
