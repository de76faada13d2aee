/* What a search shares with a comparison. */
#pragma once

#include "tools/bench/stopwatch.h"

/* Fails if a --param could have no effect, or is not what it seems. */
bool agoge_job_check_params(AgogeJob *job, GError **error);

/* After the samples: fetches the results, saves those that -o names, and makes the run's times
 * those of `timing`. */
bool agoge_stopwatch_finish(AgogeStopwatch *stopwatch, const AgogeTiming *timing, GError **error);

/* "status: the reason", cut to one line that is safe for a terminal. */
char *agoge_timing_describe_failure(const AgogeTiming *timing);
