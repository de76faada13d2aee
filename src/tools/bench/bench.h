/* What the files of this folder share, and what a search uses of them. */
#pragma once

#include <agoge/bench.h>
#include <agoge/unstable/support.h>

#include "api/job/job.h"
#include "report/json.h"
#include "report/table.h"

/* Timings while they are being filled in. */

/* The choices of one --param: for a constant, a value or a local size. */
typedef struct {
    char *name;
    char **texts;
    bool is_value;
    AgogeShape *sizes; /* NULL unless these are local sizes; rank 0 for "auto" */
    char *step;        /* that has them, or NULL */
} AgogeVariation;

/* All of its texts and samples are its own. Its label is empty until it is set, which takes it. */
AgogeTiming *agoge_timing_new(void);
void agoge_timing_set_label(AgogeTiming *timing, char *label);

/* Starts the label with the device, where several are compared. */
void agoge_timing_name_device(AgogeTiming *timing, const AgogeDevice *device);
bool agoge_timing_names_device(const AgogeTiming *timing);

/* With the label and the variant of `timing`, and nothing measured. */
AgogeTiming *agoge_timing_copy_variant(const AgogeTiming *timing);

/* Both change the variant. `step` is NULL for a lone kernel, and a size of rank 0 is "auto". */
void agoge_timing_vary(AgogeTiming *timing, const AgogeVariation *variation, unsigned choice);
void agoge_timing_set_local(AgogeTiming *timing, const char *step, const AgogeShape *size);

/* Whether agoge_timing_apply() would change one of the values. */
bool agoge_timing_changes_values(const AgogeTiming *timing, const AgogeSettings *settings);

/* "TILE=8 sweep.local=16x16"; empty if it sets nothing. */
char *agoge_timing_spell_variant(const AgogeTiming *timing);

/* Those that did not fail, the fastest first. The array does not own them. */
GPtrArray *agoge_timings_rank(const GPtrArray *timings);

/* One run's times, with interned names. Sets the statistics too. */
void agoge_timing_add_sample(AgogeTiming *timing, const AgogeStepTiming *steps, size_t n_steps);
void agoge_timing_set_failure(AgogeTiming *timing, const GError *error);
void agoge_timing_add_to_json(const AgogeTiming *timing, JsonBuilder *json, const char *key);

/* Adds a finished timing to the job's result, and tells the listener. Takes a reference. */
void agoge_job_add_timing(AgogeJob *job, const AgogeTiming *timing);

/* Puts the result's timings, if it has any, into its JSON report. */
void agoge_result_publish_timings(AgogeResult *result, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTiming, agoge_timing_unref)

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

/* After that: one more run, in which the kernels get their trials at this pace. No other run has
 * any. */
bool agoge_stopwatch_settle(AgogeStopwatch *stopwatch, AgogePace pace, GError **error);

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

/* In bytes a second, read plus written, of a copy that moves about so many. */
bool agoge_measure_copy_rate(AgogeSession *session, const AgogeDevice *device, uint64_t bytes,
                             double *rate, GError **error);

/* Then sets its `copy_rate`, or gives the job a warning. */
void agoge_timing_add_copy_rate(AgogeTiming *timing, AgogeJob *job, const AgogeDevice *device);

/* describe.c: "status: the reason", cut to one line that is safe for a terminal. */
char *agoge_timing_describe_failure(const AgogeTiming *timing);

/* With `heads`, which end with NULL, as its first row. */
AgogeTextTable *agoge_text_table_new_headed(const char *const *heads);
