/* What the files of this folder share. */
#pragma once

#include "tools/check/trial.h"

#define AGOGE_POISON 0x5b

/* In the order of the report. Those from RACE on are the simulator's. */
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
    AGOGE_N_TOPICS,
} AgogeTopic;

typedef struct {
    bool has_run;
    size_t n_findings;
    char *remark; /* how far it went, or why it was skipped; may be NULL */
} AgogeTopicState;

typedef struct {
    AgogeJob *job;
    AgogeResult *result; /* the job's */
    GPtrArray *trials;
    GPtrArray *devices; /* to compare with; not owned */
    bool has_run;       /* to its end */
    AgogeTrial *ahead;  /* what was simulated ahead of the run, or NULL */
    GError *missing;    /* why there is no simulator, or NULL */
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
} AgogeFinding;

/* Adds a finding, unless its line has one of this topic about this argument. The message goes on
 * with the excuse, or else with the work-item that writes an output, and the advice. */
void agoge_check_report(AgogeCheck *check, const AgogeFinding *finding, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A topic's first remark stays. */
void agoge_check_remark(AgogeCheck *check, AgogeTopic topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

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

/* The checks. What keeps one from running becomes its remark. */
void agoge_check_unwritten(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_non_finite(AgogeCheck *check);
void agoge_check_runs(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_devices(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_simulate(AgogeCheck *check, AgogeTrial *trial);
