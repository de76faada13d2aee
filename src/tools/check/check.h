/* What the files of this folder share. */
#pragma once

#include "api/job/job.h"
#include "exec/snapshot.h"
#include "exec/variant.h"

/* A trial is one launch with the values that it started from, so that it can be repeated on any
 * device. A run of one kernel has one, and a project has one for each step. Its lists are by
 * parameter, and hold an array or NULL. */
typedef struct {
    AgogePlan *plan;
    const AgogeKernel *kernel;
    const AgogeModule *module;   /* the job's */
    const AgogeRewrite *rewrite; /* the module's, with no checks; NULL until the run has ended */
    AgogeGrid grid;
    const char *step; /* or NULL */
    uint64_t iteration, launch;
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

void agoge_trial_free(AgogeTrial *trial);

/* Whether a parameter is a buffer or an image, and the first that has its memory. */
bool agoge_trial_owns_memory(const AgogeTrial *trial, size_t index);

/* For a run that was this launch alone, once its results are fetched. */
void agoge_trial_take_outcome(AgogeTrial *trial, const AgogeExecutor *executor);

/* Whether a parameter owns memory that the kernel may change. */
bool agoge_trial_owns_result(const AgogeTrial *trial, size_t index);

/* False also if the trial has no outcome. */
bool agoge_trial_has_outcome(const AgogeTrial *trial, const GPtrArray *values);

/* Fresh values for a replay. */
GPtrArray *agoge_trial_copy_values(const AgogeTrial *trial, GError **error);

/* Launches on `grid`, and leaves the outcome in `values`. */
bool agoge_trial_replay(const AgogeTrial *trial, const AgogeModule *module, const AgogeGrid *grid,
                        GPtrArray *values, const AgogeWait *wait, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTrial, agoge_trial_free)

#define AGOGE_POISON 0x5b

/* In the order of the report. Those from RACE to UNDEFINED are the inspection's. */
typedef enum {
    AGOGE_TOPIC_RUN,
    AGOGE_TOPIC_EXPECT,
    AGOGE_TOPIC_UNWRITTEN,
    AGOGE_TOPIC_NON_FINITE,
    AGOGE_TOPIC_RUNS,
    AGOGE_TOPIC_DEVICES,
    AGOGE_TOPIC_RACE,
    AGOGE_TOPIC_BARRIER,
    AGOGE_TOPIC_ACCESS,
    AGOGE_TOPIC_UNINITIALISED,
    AGOGE_TOPIC_DIVISION,
    AGOGE_TOPIC_UNDEFINED,
    AGOGE_TOPIC_SIMULATOR,
    AGOGE_N_TOPICS,
} AgogeTopic;

typedef struct {
    bool has_run;
    bool has_gap; /* something that it should cover has escaped it, and the remark says what */
    size_t n_findings;
    char *remark; /* how far it went, or why it was skipped; may be NULL */
} AgogeTopicState;

typedef struct {
    AgogeJob *job;
    AgogeResult *result; /* the job's */
    GPtrArray *trials;
    GPtrArray *devices; /* to compare with; not owned */
    bool has_run;       /* to its end */
    bool has_strayed;   /* a plain run could crash or hang */
    AgogeTopicState topics[AGOGE_N_TOPICS];
    GHashTable *seen; /* the keys of the findings */
    JsonArray *findings;
} AgogeCheck;

typedef struct {
    AgogeTopic topic;
    const AgogeKernel *kernel;
    AgogeDiagnostic facts; /* its place, argument and index */
    unsigned rank;         /* of the work-item; 0 if that is unknown */
    size_t work_item[3];
    const char
        *excuse; /* why correct kernels do this too, which makes it a mere warning; or NULL */
    const char *advice; /* or NULL */
    unsigned variety;   /* tells apart those of one topic that may share a line */

    AgogePlace other_place; /* of the other party to a race or a barrier; else no line */
    size_t other_item[3];

    bool is_in_launch; /* and not just in the results; the message then names its work-items */
    const char *step;  /* or NULL */
    uint64_t iteration;
    uint64_t launch; /* which of the step's, from 0 */
} AgogeFinding;

/* Adds a finding, unless its line has one of this topic about this argument. The message goes on
 * with the excuse, or else with the work-item that writes an output, and the advice. */
void agoge_check_report(AgogeCheck *check, const AgogeFinding *finding, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A topic's first remark stays. */
void agoge_check_remark(AgogeCheck *check, AgogeTopic topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Such a remark about what a topic has not covered. A check with a gap is not a clean one. */
void agoge_check_note_gap(AgogeCheck *check, AgogeTopic topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Fails with the first gap, if there is one. */
bool agoge_check_is_whole(const AgogeCheck *check, GError **error);

/* Puts the findings and the state of each topic into the result. Returns the number of findings. */
size_t agoge_check_publish(AgogeCheck *check);

/* "out[70]", and for several dimensions "out[70] (6, 1)". */
char *agoge_check_name_element(const char *name, const AgogeShape *shape, size_t index,
                               const char *field);

/* A finding about one element of a kernel's output, with its line and work-item if known. */
AgogeFinding agoge_check_blame_output(const AgogeCheck *check, AgogeTopic topic,
                                      const AgogeTrial *trial, const AgogeParam *param,
                                      size_t index);

/* The same grid, with a local size that any device takes if it had none. */
AgogeGrid agoge_grid_with_local_size(const AgogeGrid *grid);

/* The outcome of a trial on a real device, within --timeout. `is_poisoned` (may be NULL) says by
 * parameter which arrays start with AGOGE_POISON in every byte. */
GPtrArray *agoge_check_replay(AgogeCheck *check, AgogeTrial *trial, const AgogeDevice *device,
                              const AgogeGrid *grid, const bool *is_poisoned, GError **error);

/* Runs the job with the checks from AGOGE_TOPIC_RACE on, and takes it back to its start. A launch
 * that has strayed ends it with AGOGE_ERROR_CHECK. */
bool agoge_check_inspect(AgogeCheck *check, GError **error);

typedef struct {
    AgogeFinding finding;
    bool is_nan;
    int weight; /* 0 if none was found */
} AgogeOriginOfValue;

/* Runs it once more, to find what made the first NaN or infinity. */
bool agoge_check_find_origin(AgogeCheck *check, AgogeOriginOfValue *origin, GError **error);

/* After a finding of the inspection, results may well vary. That would be one fault told twice. */
bool agoge_check_skip_if_undefined(AgogeCheck *check, AgogeTopic topic);

/* The other checks. What keeps one from running becomes its remark. */
void agoge_check_unwritten(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_non_finite(AgogeCheck *check);
void agoge_check_runs(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_devices(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_simulate(AgogeCheck *check, AgogeTrial *trial);
