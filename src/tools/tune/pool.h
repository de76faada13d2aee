/* Sessions that build and first launch variants side by side, each in a thread. Between two calls
 * nothing of theirs runs, so that is when to take times. */
#pragma once

#include "tools/bench/stopwatch.h"

typedef struct AgogePool AgogePool;

/* A variant in the making. */
typedef struct {
    AgogeTiming *timing;
    AgogeStopwatch *stopwatch; /* on the session of the lane that has this attempt's index */
    bool only_builds;
    double seconds; /* that it took */
    GError *error;
} AgogeAttempt;

/* Cancelling `owner` cancels the pool. */
AgogePool *agoge_pool_new(AgogeSession *owner, unsigned n_lanes);
void agoge_pool_free(AgogePool *pool);
AgogeSession *agoge_pool_get_session(const AgogePool *pool, unsigned lane);

/* Starts and tries each attempt. What is unfinished at `deadline` (0 for none) is cancelled. `tick`
 * is called about ten times a second, in the caller's thread. */
void agoge_pool_try(AgogePool *pool, AgogeAttempt *attempts, unsigned count, gint64 deadline,
                    void (*tick)(void *user_data), void *user_data);

bool agoge_pool_is_cancelled(const AgogePool *pool);
