/* A trial is one launch with the values that it started from, so that it can be repeated on any
 * device. A run of one kernel has one, and a project has one for each step. */
#pragma once

#include "api/job/job.h"
#include "exec/snapshot.h"

/* A record. Its lists are by parameter, and hold an array or NULL. */
typedef struct {
    AgogePlan *plan;
    const AgogeKernel *kernel;
    const AgogeSource *source; /* the job's */
    AgogeGrid grid;
    uint64_t iteration;
    bool is_simulated;
    GPtrArray *values;       /* those that share memory share an array */
    AgogeSnapshot *snapshot; /* that brings them, or NULL */

    GPtrArray *outcome;   /* of the run itself, if that was this launch alone; or NULL */
    bool is_reproduced;   /* a replay has given that outcome, bit for bit */
    GPtrArray *simulated; /* the simulator's outcome, or NULL */
    bool is_sampled;      /* only some of the work-groups made that */
} AgogeTrial;

/* Queues copies of the values of a launch that is about to be queued itself. */
AgogeTrial *agoge_trial_capture(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                                GError **error);

/* With the plan's first values; NULL if they cannot be made. */
AgogeTrial *agoge_trial_new_from_plan(AgogePlan *plan, const AgogeSource *source);
void agoge_trial_free(AgogeTrial *trial);

/* Whether a parameter is a buffer or an image, and the first that has its memory. */
bool agoge_trial_owns_memory(const AgogeTrial *trial, size_t index);

/* For a run that was this launch alone, once its results are fetched. */
void agoge_trial_take_outcome(AgogeTrial *trial, const AgogeExecutor *executor);

/* Whether a parameter owns memory that the kernel may change. */
bool agoge_trial_owns_result(const AgogeTrial *trial, size_t index);

/* False also if the trial has no outcome. */
bool agoge_trial_has_outcome(const AgogeTrial *trial, const GPtrArray *values);

/* Fresh values for a replay, each cut short after about `most_bytes`. */
GPtrArray *agoge_trial_copy_values(const AgogeTrial *trial, size_t most_bytes, GError **error);

/* Launches on `grid`, and leaves the outcome in `values`. Memory is made in the order of the
 * parameters that own it. */
bool agoge_trial_replay(const AgogeTrial *trial, AgogeBuild *build, const AgogeGrid *grid,
                        GPtrArray *values, const AgogeWait *wait, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTrial, agoge_trial_free)
