/* One launch of a trial in Oclgrind, in a worker of its own. */
#pragma once

#include "tools/check/check.h"

/* Some of a grid's work-groups, as the simulator is too slow for all of them. They run as a small
 * grid, in which a prelude makes the work-item functions answer as in the whole one, so the data
 * and the scalars stay as they are. */
typedef struct {
    AgogeGrid grid;   /* the whole one, with a local size */
    size_t groups[3]; /* of that */
    size_t taken[3];  /* along each axis: the first half from its start, the rest from its end */
} AgogeSample;

/* One group. */
AgogeSample agoge_sample_new(const AgogeGrid *grid);

/* Takes more groups, up to `count` in all. False if it stays as it is. */
bool agoge_sample_grow(AgogeSample *sample, size_t count);

size_t agoge_sample_count_taken(const AgogeSample *sample);
size_t agoge_sample_count_all(const AgogeSample *sample);

/* What to launch, and the text to put before the source. */
AgogeGrid agoge_sample_get_small_grid(const AgogeSample *sample);
char *agoge_sample_write_prelude(const AgogeSample *sample);

/* The messages of an Oclgrind log, in its own terms. */

/* An instruction that a message is about. Unknown parts are NULL or 0. */
typedef struct {
    char *instruction;
    char *file;
    unsigned line;
} AgogeLogSite;

typedef struct {
    char *headline;
    char *remark;          /* the first line that is nothing else, or NULL */
    AgogeLogSite sites[2]; /* a race and a divergence have two */
} AgogeLogEntry;

/* An array of AgogeLogEntry. */
GArray *agoge_oclgrind_log_parse(const char *text);

typedef struct {
    const char *library;
    AgogeTrial *trial;
    AgogeSample sample;
    bool finds_races;
    double most_seconds;
} AgogeOclgrindRun;

typedef struct {
    GArray *entries;   /* of AgogeLogEntry */
    GPtrArray *values; /* by parameter, after the launch */
    double seconds;
} AgogeSimulated;

void agoge_simulated_clear(AgogeSimulated *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSimulated, agoge_simulated_clear)

/* The path of Oclgrind's OpenCL driver, or NULL. */
char *agoge_oclgrind_find(void);

bool agoge_oclgrind_run(AgogeJob *job, const AgogeOclgrindRun *simulation, AgogeSimulated *outcome,
                        GError **error);
