/* An inspection is the job's own run, from its start, with a rewritten kernel in each launch. */
#pragma once

#include "tools/check/check.h"
#include "tools/check/shadows.h"

/* A task's rewritten kernel, for as long as its plan holds. */
typedef struct {
    const AgogeTask *task;
    AgogeShadowLayout layout; /* without objects, if the origins of NaN are all that it is for */
    AgogeLaunch *launch;
    size_t first_shadow; /* among the launch's arguments */
    AgogeMemory *log;
    uint64_t round, ordinal; /* of its latest launch */
} AgogeProbe;

/* A read of an output that had not been written. Only the run's end tells how bad that is. */
typedef struct {
    AgogeFinding finding;
    const AgogeVariable *variable;
    size_t offset;
    char *text;
    AgogeLegend *legend; /* keeps the texts of the finding */
} AgogeEarlyRead;

/* A finding at a note's site and work-item, in the probe's latest launch. */
AgogeFinding agoge_probe_start_finding(const AgogeProbe *probe, const AgogeNote *note,
                                       AgogeTopic topic);

/* Reports the notes of one launch, one for each subject. `early_reads` gets its AgogeEarlyRead. */
void agoge_probe_report(AgogeCheck *check, const AgogeProbe *probe, GArray *notes,
                        GArray *early_reads);

/* Names what the probe cannot see. */
void agoge_probe_report_gaps(AgogeCheck *check, const AgogeProbe *probe);
