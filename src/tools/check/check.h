/* What the files of this folder share. */
#pragma once

#include "tools/check/trial.h"

/* In the order of the report. */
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
    GPtrArray *trials;
    GPtrArray *devices; /* to compare with; not owned */
    bool has_run;       /* to its end */
    AgogeTrial *ahead;  /* what was simulated ahead of the run, or NULL */
    bool is_halted;     /* the run was ended before a divergent barrier */
    GError *missing;    /* why there is no simulator, or NULL */
    AgogeTopicState topics[AGOGE_N_TOPICS];
    GHashTable *seen; /* the keys of the findings */
    JsonArray *findings;
} AgogeCheck;

typedef struct {
    AgogeTopic topic;
    bool is_doubtful; /* correct kernels do this too, so it is a warning, and no finding */
    const AgogeKernel *kernel;
    AgogePlace place;
    const char *argument; /* or NULL */
    bool has_index;
    int64_t index;
    unsigned rank; /* of the work-item; 0 if that is unknown */
    size_t work_item[3];
} AgogeFinding;

/* Adds a finding, unless its line has one of this topic about this argument. */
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

/* "; work-item (6, 1) writes it" for such a finding, or "" if that is unknown. */
char *agoge_finding_name_writer(const AgogeFinding *finding);

/* A trial on a real device, within --timeout. */
bool agoge_check_replay(AgogeCheck *check, AgogeTrial *trial, const AgogeDevice *device,
                        const AgogeGrid *grid, GPtrArray *values, GError **error);

/* The checks. What keeps one from running becomes its remark. */
void agoge_check_unwritten(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_non_finite(AgogeCheck *check);
void agoge_check_runs(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_devices(AgogeCheck *check, AgogeTrial *trial);
void agoge_check_simulate(AgogeCheck *check, AgogeTrial *trial);
