/* Timings while they are being filled in. */
#pragma once

#include <agoge/bench.h>
#include <agoge/unstable/support.h>

#include "report/json.h"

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
