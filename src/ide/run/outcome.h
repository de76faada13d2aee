/* What a job's thread tells the window. An outcome shares nothing that the job still changes. */
#pragma once

#include <agoge/unstable.h>

/* A diagnostic or an error, as the window keeps it. */
typedef struct {
    AgogeSeverity severity;
    char *file; /* absolute, or NULL */
    unsigned line;
    unsigned column;
    char *message;
    bool is_other_party; /* a note that belongs to the finding before it */
    const char *value;   /* interned: the result's array with the element that it names; or NULL */
    size_t element;
    bool has_item; /* a finding that names a work-item */
    AgogeWorkItem item;
    bool has_culprit; /* an overrun or a timeout, whose work-item the debugger finds */
} AgogeRemark;

GPtrArray *agoge_remarks_new(void);
AgogeRemark *agoge_remarks_add(GPtrArray *remarks, AgogeSeverity severity, const AgogePlace *place,
                               const char *message);

/* Such as "add.cl:7:5", or NULL. */
char *agoge_remark_describe_place(const AgogeRemark *remark);

typedef struct {
    unsigned revision;     /* of the setup, when the job was made */
    AgogeResult *result;   /* a snapshot, or that of a job that is gone */
    bool has_plan;         /* of the kernel, or of every step */
    bool has_values;       /* to be shown */
    bool has_findings;     /* of a check, if only warnings */
    bool is_partial;       /* a check with no findings that has not covered everything */
    bool has_state;        /* of a loop: another job could go on from where it was */
    uint64_t n_iterations; /* of a loop, with those in which it has failed */
    char *report;          /* what `agoge run` prints, after a Run of steps; or NULL */
    GPtrArray *remarks;    /* of AgogeRemark, the error among them */
    GError *error;
} AgogeLaneOutcome;

/* Whether a job that ended with `error`, which may be NULL, has left values to show. */
bool agoge_has_run_to_end(const AgogeResult *result, const GError *error);

/* Takes a reference to the result. `error` may be NULL. */
AgogeLaneOutcome *agoge_lane_outcome_new(AgogeResult *result, const GError *error);
void agoge_lane_outcome_free(AgogeLaneOutcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLaneOutcome, agoge_lane_outcome_free)
