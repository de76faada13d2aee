/* How many iterations fill a span of time, and how often a run can afford a frame. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros. Times are in milliseconds. */
typedef struct {
    double iteration_ms; /* by the wall clock, in the last batch */
    uint64_t largest_batch;

    /* What a frame costs the run, as running means. */
    double fetch_ms, drawing_ms;
    gint64 frame_time;    /* when the last one was made */
    double others_cpu_ms; /* that this process's other threads had used by then */
} AgogeFramePace;

uint64_t agoge_pace_choose_batch(const AgogeFramePace *pace, double ms);

/* These two are called at the end of what began at `start`, on the monotonic clock. */
void agoge_pace_count_batch(AgogeFramePace *pace, uint64_t count, gint64 start);
void agoge_pace_count_frame(AgogeFramePace *pace, gint64 start);

/* `n_cores` are those that the device shares with this process, or 0. */
bool agoge_pace_is_frame_due(const AgogeFramePace *pace, unsigned n_cores);
