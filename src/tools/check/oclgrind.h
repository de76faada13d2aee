/* One launch of a trial in Oclgrind, in a worker of its own. */
#pragma once

#include "tools/check/check.h"

/* An address is a buffer's number, and then this many bits of offset. */
#define AGOGE_OCLGRIND_OFFSET_BITS 48

/* A division by zero shows as a write to this address, which no buffer has. */
#define AGOGE_OCLGRIND_DIVISION_ADDRESS 0xd17000000d17

/* Some of a grid's work-groups, as the simulator is too slow for all of them. They run as a small
 * grid, in which a prelude makes the work-item functions answer as in the whole one, so the data
 * and the scalars stay as they are. */
typedef struct {
    AgogeGrid grid;   /* the whole one, with a local size */
    size_t groups[3]; /* of that */
    size_t taken[3];  /* along each axis: the first half from its start, the rest from its end */
    bool is_start_only;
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

/* The global id that the kernel sees in the small grid's group `number`. */
void agoge_sample_locate(const AgogeSample *sample, size_t number, const size_t local_id[3],
                         size_t global_id[3]);

/* The messages of an Oclgrind log, in its own terms. */

/* An instruction that a message is about. Unknown parts are NULL or 0. */
typedef struct {
    bool has_work_item;
    size_t local_id[3];
    size_t group[3];
    char *instruction;
    char *file;
    unsigned line;
    unsigned column;
} AgogeLogSite;

typedef struct {
    char *headline;
    bool has_address; /* in the headline */
    uint64_t address;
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
    bool finds_uninitialised;
    bool wraps_images; /* floods the log, so such a launch is for uninitialised values alone */
    size_t most_bytes; /* of each value; the simulator gets only its start */
    double most_seconds;
} AgogeSimulation;

typedef struct {
    GArray *entries;       /* of AgogeLogEntry; NULL if nothing was launched */
    uint64_t first_buffer; /* the number of the trial's first memory; the others follow it */
    GPtrArray *values;     /* by parameter, after the launch */
    double seconds;
} AgogeSimulated;

void agoge_simulated_clear(AgogeSimulated *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSimulated, agoge_simulated_clear)

/* The path of Oclgrind's OpenCL driver. */
char *agoge_oclgrind_find(GError **error);

/* After a failure, `outcome` has what was logged until then. */
bool agoge_oclgrind_run(AgogeJob *job, const AgogeSimulation *simulation, AgogeSimulated *outcome,
                        GError **error);

/* Turns the log into findings. */
void agoge_check_translate(AgogeCheck *check, const AgogeSimulation *simulation,
                           const AgogeSimulated *outcome);
