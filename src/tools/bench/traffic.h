/* The bytes that a run moves, and how fast its device can move as many. */
#pragma once

#include "tools/bench/stopwatch.h"

/* agoge_stopwatch_try(), which also counts the bytes of each launch into `timing`. */
bool agoge_stopwatch_try_counting(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error);

/* Bytes a second of a copy that reads and writes about `bytes` in all. It is kept for a day. */
bool agoge_measure_copy_rate(AgogeSession *session, const AgogeDevice *device, uint64_t bytes,
                             double *rate, GError **error);
