/* What the files of this folder share, and what a search uses of them. */
#pragma once

#include "api/job/job.h"
#include "report/table.h"
#include "tools/bench/timing.h"

/* A stopwatch runs the same settings again and again, each time from the same inputs. */

typedef struct {
    AgogeJob *job;
    double limit; /* for each run, in seconds; 0 is the settings' own timeout */
    GHashTable *constants;
    AgogeObserver observer;
    AgogeStepTiming *steps; /* of the latest run, as the pipeline counts them */
} AgogeStopwatch;

/* `settings` have their project's variants applied already. The caller's arrays in them stay as
 * they are. `constants` (may be NULL) maps names to further arrays, which no kernel writes. */
AgogeStopwatch *agoge_stopwatch_new(AgogeSession *session, const AgogeSettings *settings,
                                    GHashTable *constants);
void agoge_stopwatch_free(AgogeStopwatch *stopwatch);

/* Builds, and puts the values on the device. */
bool agoge_stopwatch_start(AgogeStopwatch *stopwatch, GError **error);

/* The first run, which is not a sample, since drivers may still compile in it. It fetches the
 * results, compares them with --expect, and gives `timing` all but its samples. */
bool agoge_stopwatch_try(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error);

typedef struct {
    size_t fewest; /* in any case */
    size_t most;
    double seconds; /* between those two, it goes on until this long or until the time is stable */
} AgogeEffort;

/* Further runs. `timing` is NULL for those that only warm the device up. */
bool agoge_stopwatch_sample(AgogeStopwatch *stopwatch, AgogeEffort effort, AgogeTiming *timing,
                            GError **error);

/* After the samples: fetches the results, saves those that -o names, and makes the run's times
 * those of `timing`. */
bool agoge_stopwatch_finish(AgogeStopwatch *stopwatch, const AgogeTiming *timing, GError **error);

/* Moves the run's plan, values and files to another result. Only freeing may follow. */
void agoge_stopwatch_hand_over(AgogeStopwatch *stopwatch, AgogeResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeStopwatch, agoge_stopwatch_free)

/* params.c: an array of AgogeVariation. Fails if a --param could have no effect. */
GPtrArray *agoge_job_read_params(AgogeJob *job, bool is_search, GError **error);

/* traffic.c: agoge_stopwatch_try(), which also counts the bytes of each launch into `timing`. */
bool agoge_stopwatch_try_counting(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error);

/* Then sets its `copy_rate`, or gives the job a warning. */
void agoge_timing_add_copy_rate(AgogeTiming *timing, AgogeJob *job, const AgogeDevice *device);

/* describe.c: "status: the reason", cut to one line that is safe for a terminal. */
char *agoge_timing_describe_failure(const AgogeTiming *timing);

/* With `heads`, which end with NULL, as its first row. */
AgogeTextTable *agoge_text_table_new_headed(const char *const *heads);
