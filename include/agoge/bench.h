/* Timing kernels, and searching for their fastest variant.
 * Both take a job that has not started, and leave timings in its result. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

/* A record: one step's part in an iteration. */
typedef struct {
    const char *name; /* the kernel's, unless this is a step of a project */
    const char *kernel;
    uint64_t n_launches;
    double kernel_ms; /* of all those launches; the steps' add up to the median */
    double share;     /* of the median, from 0 to 1 */
} AgogeStepTiming;

/* A record: one row of a comparison, or one variant of a search. It never changes once it is handed
 * out, and is reference-counted; any thread may read it. Times are of one iteration. */
struct AgogeTiming {
    const char *label;          /* what sets it apart from the others */
    const char *status;         /* "ok", or as agoge_error_get_status_name() */
    const char *failure;        /* the reason, or NULL */
    const char *kernel;         /* NULL for a project with steps */
    const char *device;         /* or NULL */
    const char *const *defines; /* its --param constants as "NAME=V"; ends with NULL */
    const char *local;          /* the local size that the search chose, or NULL */

    size_t n_samples;
    const double *samples_ms; /* in the order of the runs */
    double median_ms;
    double lower_ms, upper_ms; /* the quartiles */
    double minimum_ms, maximum_ms;
    bool is_stable; /* the median is within 2%, at 95% confidence */
    double build_ms, upload_ms, download_ms;

    uint64_t bytes_read, bytes_written; /* each element counts once; zeros in a search */
    bool are_bytes_a_bound;             /* since an index comes from data */
    double copy_rate; /* bytes a second, read plus written, of a copy of about that size; or 0 */

    bool is_default; /* the settings as they were given */
    bool is_resumed; /* from the journal of an earlier search */
    bool is_winner;

    size_t n_steps;               /* 0 if there are no samples */
    const AgogeStepTiming *steps; /* those with kernels, as a run first gets to them */
    const AgogeSettings *variant; /* only the constants, values and local sizes that it sets */

    double as_written_ms; /* the median with "as-written"; 0 if nothing was changed for speed */
};

AGOGE_API const AgogeTiming *agoge_timing_ref(const AgogeTiming *timing);
AGOGE_API void agoge_timing_unref(const AgogeTiming *timing);

/* Bytes a second; 0 if that is unknown. */
AGOGE_API double agoge_timing_get_rate(const AgogeTiming *timing);

/* Sets its constants, its values and its local sizes. */
AGOGE_API void agoge_timing_apply(const AgogeTiming *timing, AgogeSettings *settings);

/* Times each combination of the kernels, devices, --param values and --versus options. A row that
 * fails does not stop the others, and gives the error. */
AGOGE_API bool agoge_job_bench(AgogeJob *job, GError **error);

/* Searches local sizes and --param values, and saves the winner for later jobs. A search that is
 * cancelled or runs out of time goes on from there the next time. */
AGOGE_API bool agoge_job_tune(AgogeJob *job, GError **error);

/* In the order of measuring; NULL past the last. */
AGOGE_API const AgogeTiming *agoge_result_get_timing(const AgogeResult *result, size_t index);

/* What `agoge bench` and `agoge tune` print. Empty if nothing was timed. */
AGOGE_API char *agoge_result_describe_bench(const AgogeResult *result);
AGOGE_API char *agoge_result_describe_tuning(const AgogeResult *result);

G_END_DECLS
