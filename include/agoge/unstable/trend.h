/* A trend is the history of a buffer of one number, such as a residual, over a run. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

/* Before a run: has the job's result keep trends. agoge_job_run() samples its iterations, or if
 * there is only one, the rounds of its loops. Otherwise each fetch takes a sample. */
AGOGE_API void agoge_job_keep_trends(AgogeJob *job);

/* The names that have a trend of two samples or more, in order; NULL past the last. */
AGOGE_API const char *agoge_result_get_trend_name(const AgogeResult *result, size_t index);

/* A new array of structs of two doubles: the iterations or the rounds done, and the value then.
 * There are at most about a thousand, evenly spread. NULL if there is no such trend. */
AGOGE_API AgogeArray *agoge_result_copy_trend(const AgogeResult *result, const char *name);

G_END_DECLS
