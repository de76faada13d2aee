#include "tools/simulation/pace.h"

#include <math.h>
#include <time.h>

/* The first iterations may be unlike the rest, so batches grow only step by step. */
#define GROWTH 4

/* Of the run's time. The display server takes more for each frame, which cannot be seen here. */
#define SHARE_FOR_FRAMES 0.05

/* However dear frames are, the picture has to move. */
#define LONGEST_WAIT_FOR_DRAWING_MS 100
#define LONGEST_WAIT_MS 500

#define WEIGHT_OF_LAST 0.2

static double measure_ms_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1e3;
}

static double read_clock_ms(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

uint64_t agoge_pace_choose_batch(const AgogeFramePace *pace, double ms)
{
    if (pace->largest_batch == 0)
        return 1;
    return (uint64_t)CLAMP(round(ms / pace->iteration_ms), 1, (double)pace->largest_batch * GROWTH);
}

void agoge_pace_count_batch(AgogeFramePace *pace, uint64_t count, gint64 start)
{
    pace->iteration_ms = fmax(measure_ms_since(start), 1e-3) / (double)count;
    pace->largest_batch = MAX(pace->largest_batch, count);
}

void agoge_pace_count_frame(AgogeFramePace *pace, gint64 start)
{
    double others =
        read_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - read_clock_ms(CLOCK_THREAD_CPUTIME_ID);
    double drawing =
        pace->frame_time ? fmin(others - pace->others_cpu_ms, LONGEST_WAIT_FOR_DRAWING_MS) : 0;
    double fetch = measure_ms_since(start);

    /* On a busy machine a fetch often waits for its turn, which is no cost of the frame. */
    pace->fetch_ms = fmin(fetch, pace->fetch_ms + WEIGHT_OF_LAST * (fetch - pace->fetch_ms));
    pace->drawing_ms += WEIGHT_OF_LAST * (drawing - pace->drawing_ms);
    pace->others_cpu_ms = others;
    pace->frame_time = g_get_monotonic_time();
}

bool agoge_pace_is_frame_due(const AgogeFramePace *pace, unsigned n_cores)
{
    double for_drawing = n_cores ? pace->drawing_ms / n_cores / SHARE_FOR_FRAMES : 0;
    double wait =
        pace->fetch_ms / SHARE_FOR_FRAMES + fmin(for_drawing, LONGEST_WAIT_FOR_DRAWING_MS);

    return measure_ms_since(pace->frame_time) >= fmin(wait, LONGEST_WAIT_MS);
}
