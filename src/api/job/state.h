/* The state of a started job, copied to the host, so that a job of an edited source can go on from
 * it: the buffers and images that kernels have changed, and the counts of iterations and rounds. */
#pragma once

#include "api/job/job.h"

typedef struct AgogeJobState AgogeJobState;

/* `given` has the values that the user has set for the job. */
AgogeJobState *agoge_job_save_state(AgogeJob *job, const AgogeSettings *given, GError **error);
void agoge_job_state_free(AgogeJobState *state);

uint64_t agoge_job_state_count_iterations(const AgogeJobState *state);

/* Why a prepared job cannot go on from the state, as a clause; or NULL if it can. */
char *agoge_job_state_find_misfit(const AgogeJobState *state, const AgogeJob *job);

/* For a job that fits, and has not advanced. `fresh` gets the names of the buffers that only the
 * job has, and that it carries from one iteration to the next. They keep their first values. */
bool agoge_job_restore_state(AgogeJob *job, const AgogeJobState *state, GPtrArray *fresh,
                             GError **error);

/* Whether an iteration of a prepared job may see what the one before it wrote. */
bool agoge_job_carries_state(const AgogeJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeJobState, agoge_job_state_free)
