/* Takes the samples of a result's trends, if it keeps any. */
#pragma once

#include "exec/executor.h"
#include "report/trends.h"

/* The run has come to a `moment`, after `place` rounds of `loop`, or with NULL, iterations. A value
 * is read only if it has changed, and its sample is due or `is_last`. */
bool agoge_executor_sample(AgogeExecutor *executor, AgogeTrendMoment moment, const char *loop,
                           uint64_t place, bool is_last, GError **error);
