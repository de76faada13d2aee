/* The things that the runner's thread can do with a job. To add one, write its function and its
 * record in activity.c, and an action in window-run.c. */
#pragma once

#include "run/inbox.h"
#include "run/outcome.h"

typedef struct {
    const char *name; /* for the log: "Run" */
    const char *busy; /* for the status bar: "Running" */

    /* Called in the runner's thread, once the source is built. */
    bool (*perform)(AgogeJob *job, const AgogeSettings *settings, AgogeInbox *inbox,
                    GError **error);

    bool has_result;
    bool saves_files; /* those of a project's outputs */
} AgogeActivity;

extern const AgogeActivity agoge_activity_build;
extern const AgogeActivity agoge_activity_run;
extern const AgogeActivity agoge_activity_check;
extern const AgogeActivity agoge_activity_live;
extern const AgogeActivity agoge_activity_loop;

/* The whole of the thread's work for one activity. */
AgogeLaneOutcome *agoge_activity_perform(const AgogeActivity *activity, AgogeSession *session,
                                         AgogeSettings *settings, AgogeInbox *inbox);
