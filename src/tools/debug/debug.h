/* What the files of this folder share.
 *
 * A debugger runs its job once, plainly. To look into a launch, it runs the job again and "halts"
 * it just before that launch, which a recorder can then repeat any number of times. */
#pragma once

#include <agoge/unstable/debugger.h>

#include "api/job/job.h"
#include "exec/snapshot.h"
#include "exec/variant.h"

/* recorder.c: the traced form of one task's kernel, with its memory. */

/* Where everything is in a recording. */
typedef struct {
    AgogeRecording head;
    AgogeSiteLayout *sites;
    AgogeObjectLayout *objects;
    size_t state_size, reads_size, size;
} AgogeRecordingLayout;

AgogeRecordingLayout agoge_recording_lay_out(const AgogeLegend *legend);
void agoge_recording_layout_clear(AgogeRecordingLayout *layout);

typedef struct {
    AgogeExecutor *executor;
    const AgogeTask *task;
    AgogeLaunch *launch;
    AgogeMemory *notes, *memory;
    AgogeRecordingLayout layout; /* zeros unless it records steps */
} AgogeRecorder;

/* The module's. */
AgogeRewrite *agoge_rewrite_for_trace(AgogeJob *job, const AgogeTask *task, GError **error);

typedef enum {
    AGOGE_RECORDS_STEPS,
    AGOGE_RECORDS_LIMITED_STEPS, /* its loops obey the order's `most_rounds` */
    AGOGE_RECORDS_PROBES,
    AGOGE_RECORDS_PROFILE,
} AgogeRecorderKind;

typedef struct {
    AgogeRecorderKind kind;
    const AgogeGrid *grid; /* NULL for the task's */

    /* The last two kinds fill so many bytes, as their definitions say. */
    const char *defines;
    size_t size;
} AgogeRecorderRequest;

AgogeRecorder *agoge_recorder_new(AgogeJob *job, const AgogeTask *task,
                                  const AgogeRecorderRequest *request, GError **error);
void agoge_recorder_free(AgogeRecorder *recorder);

/* Loads a job that is to have its launches recorded, for one device. `purpose` is a word like
 * "debug". */
bool agoge_job_prepare_to_record(AgogeJob *job, const char *purpose, GError **error);

/* What has ended in time is not stopped for being recorded, which takes many times as long. */
double agoge_timeout_for_recording(double timeout);

/* An order that records no work-item and seeks nothing. */
AgogeRecordingOrder agoge_order_new(void);

/* Launches, and waits. Writes are sought in the objects that `sought` (may be NULL) lists as
 * uint32_t. `order` is NULL unless it records steps. */
bool agoge_recorder_launch(AgogeRecorder *recorder, const AgogeRecordingOrder *order,
                           const GArray *sought, uint64_t round, GError **error);

/* These tell of the latest launch. */
const AgogeRecordingOutcome *agoge_recorder_get_outcome(const AgogeRecorder *recorder);
void *agoge_recorder_copy(const AgogeRecorder *recorder, size_t offset, size_t size,
                          GError **error);

/* The bad access of the lowest work-item. Its `rank` is UINT_MAX if there was none. */
bool agoge_recorder_find_stray(const AgogeRecorder *recorder, AgogeNote *note, GError **error);

/* debugger.c */

typedef struct {
    uint64_t number;  /* among all launches, from 1 */
    unsigned step;    /* the task's position */
    uint64_t ordinal; /* among that step's, from 0 */
    uint64_t round;
} AgogeLaunchName;

/* Of the launch that observers are being told of. */
AgogeLaunchName agoge_executor_name_launch(const AgogeExecutor *executor, const AgogeTask *task,
                                           uint64_t round);

typedef struct AgogeHalt AgogeHalt;

struct AgogeDebugger {
    AgogeJob *job;
    AgogeJob *second_try;    /* if `job` failed in a batch: one that ended with the very launch */
    AgogeSettings *settings; /* with the caller's arrays as they were at the start */
    GError *failure;
    bool has_finished;
    uint64_t *n_launches;   /* by task */
    uint64_t *in_iteration; /* likewise: its last ordinal with the round of --iteration, plus one */
    AgogeLaunchName last;
    uint64_t iteration_end; /* the number of the last launch with that round */
    bool is_repeated;
    char *unsteadiness; /* how a second plain run differs, or NULL */
    AgogeHalt *halt;    /* the latest, or NULL */
};

/* agoge_debugger_new(), without the comparison with --expect. `saver` may be NULL. */
AgogeDebugger *agoge_debugger_run(AgogeJob *job, AgogeSaver *saver, GError **error);
bool agoge_debugger_compare(AgogeDebugger *debugger, GError **error);

/* It has the histories of the values as the plain run left them. */
AgogeExecutor *agoge_debugger_get_plain_executor(const AgogeDebugger *debugger);

/* Whether the plain run ended in this launch, with an error of this code. */
bool agoge_debugger_failed_in(const AgogeDebugger *debugger, uint64_t number, AgogeErrorCode code);

/* A step by its name, or with NULL the only one that launches. */
const AgogeTask *agoge_debugger_find_step(const AgogeDebugger *debugger, const char *name,
                                          GError **error);

/* A job like the debugger's, which has started. */
AgogeJob *agoge_debugger_start_again(const AgogeDebugger *debugger, GError **error);

/* Runs such a job until `observer` ends it with agoge_stop_here(). */
bool agoge_debugger_run_until_stop(AgogeJob *job, const AgogeObserver *observer, GError **error);
bool agoge_stop_here(AgogeExecutor *executor, GError **error);

/* halt.c. Halts are reference-counted. */

struct AgogeHalt {
    AgogeDebugger *debugger;
    AgogeLaunchName name;
    AgogeJob *job; /* this and the next three are made anew if the worker is lost */
    const AgogeTask *task;
    AgogeSnapshot *start;
    AgogeRecorder *recorder; /* NULL until it is needed */

    GPtrArray *outcome; /* of the plain launch, by parameter; NULL until it is needed */
    bool is_endless;    /* the plain launch timed out */
    double last_ms;     /* of the latest launch */
    AgogeObserver clock;
};

bool agoge_task_writes(const AgogeTask *task, size_t index);

AgogeHalt *agoge_halt_at_number(AgogeDebugger *debugger, uint64_t number, GError **error);
AgogeHalt *agoge_halt_at_step(AgogeDebugger *debugger, const char *step, uint64_t ordinal,
                              GError **error);
AgogeHalt *agoge_halt_ref(AgogeHalt *halt);
void agoge_halt_unref(AgogeHalt *halt);

/* Gives the values back what they had before the launch. `task` may be another afterwards. */
bool agoge_halt_reset(AgogeHalt *halt, GError **error);

/* That, and the recorder. */
AgogeRecorder *agoge_halt_get_recorder(AgogeHalt *halt, GError **error);

/* Both, and then agoge_recorder_launch(). */
AgogeRecorder *agoge_halt_record(AgogeHalt *halt, AgogeRecordingOrder order, const GArray *sought,
                                 GError **error);

/* For an endless launch: sets `most_rounds`, so that this order takes about so many seconds. */
bool agoge_halt_choose_rounds(AgogeHalt *halt, AgogeRecordingOrder *order, double seconds,
                              GError **error);

/* With the halt's step and launch, and the rank of its grid. */
AgogeWorkItem agoge_halt_make_item(const AgogeHalt *halt, const uint64_t id[3]);

/* ", step 'sweep', iteration 3"; empty for the only launch of a run. */
char *agoge_halt_describe(const AgogeHalt *halt);

/* writers.c */

/* A part of a buffer or an image: bytes, or pixels. */
typedef struct {
    const char *name;
    char *element; /* "out[5, 3]" */
    uint64_t offset, size;
} AgogeSought;

/* The shape in which a value is shown, where a pixel with its channels is one element. */
AgogeShape agoge_debugger_get_shown_shape(const AgogeDebugger *debugger,
                                          const AgogeVariable *variable);
AgogeVariable *agoge_debugger_find_value(const AgogeDebugger *debugger, const char *name,
                                         GError **error);

/* As of the end of the halt's launch, or with NULL of the whole run. */
AgogeWriters *agoge_debugger_seek(AgogeDebugger *debugger, AgogeHalt *halt,
                                  const AgogeSought *sought, GError **error);

/* `element` counts in `shape`, which may be the variable's own or the one that it is shown in. */
AgogeSought agoge_sought_new(const AgogeVariable *variable, const AgogeShape *shape,
                             size_t element);

/* exactness.c */

/* Call it before the launch that agoge_halt_compare() is to look at. */
bool agoge_halt_learn_outcome(AgogeHalt *halt, GError **error);

/* That, for a launch that is the last to write this, so that it must give what the user saw. */
bool agoge_halt_learn_element(AgogeHalt *halt, const AgogeSought *sought, GError **error);

/* `*difference` gets a sentence if the values are not those of the plain launch, or stays. */
bool agoge_halt_compare(AgogeHalt *halt, char **difference, GError **error);

/* probe.c */

typedef struct {
    const char *variable;
    AgogePlace line; /* its file may be NULL, or only the end of a path */

    AgogeArray *values; /* these are the answer */
    uint64_t n_reached;
} AgogeProbeRequest;

bool agoge_halt_probe(AgogeHalt *halt, AgogeProbeRequest *probes, size_t count, char **difference,
                      GError **error);

/* NULL if all work-items got there. */
char *agoge_probe_explain_gaps(const AgogeProbeRequest *probe, const AgogeGrid *grid);

static inline void agoge_sought_clear(AgogeSought *sought)
{
    g_free(sought->element);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSought, agoge_sought_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeRecorder, agoge_recorder_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeHalt, agoge_halt_unref)
