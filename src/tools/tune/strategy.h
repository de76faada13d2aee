/* Which variant to try next. It starts with a few that lie far apart, and then takes the one with
 * the greatest expected improvement under a model of those so far. */
#pragma once

#include "tools/tune/space.h"

typedef struct {
    AgogePoint point;
    double cost; /* the logarithm of a time */
} AgogeObservation;

typedef struct {
    const AgogeSearchSpace *space;
    GArray *left;     /* of AgogePoint, shuffled */
    GArray *reported; /* of AgogeObservation, the best first */
    GArray *pending;  /* of AgogeObservation, with guessed costs */
    bool is_exhaustive;
    size_t n_scattered;
    size_t patience;
    size_t n_without_gain;
    GRand *random;
} AgogeStrategy;

/* The space outlives the strategy. */
AgogeStrategy agoge_strategy_new(const AgogeSearchSpace *space, GArray *points, bool is_exhaustive);
void agoge_strategy_clear(AgogeStrategy *strategy);

/* False when all are taken, or the rest are not worth their time. Several may be taken before the
 * first is reported. */
bool agoge_strategy_take(AgogeStrategy *strategy, AgogePoint *point);

/* `ms` is infinite for a variant that failed. The point need not have been taken. */
void agoge_strategy_report(AgogeStrategy *strategy, AgogePoint point, double ms);

/* model.c: of some points, the one whose cost is expected to be furthest below `best`, with its
 * likeliest cost. Neither array is empty. */
AgogeObservation agoge_model_choose(const AgogeSearchSpace *space, const GArray *observations,
                                    const GArray *points, double best);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeStrategy, agoge_strategy_clear)
