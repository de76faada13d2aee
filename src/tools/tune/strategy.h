/* Which variant to try next. It starts with a few that lie far apart, and then takes the one with
 * the greatest expected improvement under a model of those so far. */
#pragma once

#include "tools/tune/space.h"

typedef struct AgogeStrategy AgogeStrategy;

/* Takes `points`. The space outlives the strategy. */
AgogeStrategy *agoge_strategy_new(const AgogeSearchSpace *space, GArray *points,
                                  bool is_exhaustive);
void agoge_strategy_free(AgogeStrategy *strategy);

/* False when all are taken, or the rest are not worth their time. Several may be taken before the
 * first is reported. */
bool agoge_strategy_take(AgogeStrategy *strategy, AgogePoint *point);

/* `ms` is infinite for a variant that failed. The point need not have been taken. */
void agoge_strategy_report(AgogeStrategy *strategy, AgogePoint point, double ms);

size_t agoge_strategy_get_n_left(const AgogeStrategy *strategy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeStrategy, agoge_strategy_free)
