/* A saved winner in later jobs. It is used whole or not at all, since only the whole was checked.
 */
#pragma once

#include "api/job/job.h"

typedef bool (*AgogeStage)(AgogeJob *job, GError **error);

/* Does a stage of a job that has loaded its source: with the winner if there is one and the user
 * has set nothing that it would, and again without it if it turns out not to fit. */
bool agoge_job_do_tuned(AgogeJob *job, AgogeStage stage, GError **error);

/* Fails if the job has a winner that is not shown to visit the same elements as the default does,
 * for a planned `schedule` of the job's present settings. */
bool agoge_job_check_winner(const AgogeJob *job, const AgogeSchedule *schedule, GError **error);
