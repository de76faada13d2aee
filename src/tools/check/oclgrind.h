/* One launch of a trial in Oclgrind, in a worker of its own. */
#pragma once

#include "tools/check/check.h"
#include "tools/check/sample.h"

/* An address is a buffer's number, and then this many bits of offset. */
#define AGOGE_OCLGRIND_OFFSET_BITS 48

/* A division by zero shows as a write to this address, which no buffer has. */
#define AGOGE_OCLGRIND_DIVISION_ADDRESS 0xd17000000d17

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
