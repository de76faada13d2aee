/* How far an access goes, by branch and bound: the launch is halved into ever smaller boxes, and
 * one is dropped once its range cannot beat the best work-item so far. A goal says what to
 * measure. */
#pragma once

#include "reach/footprint.h"
#include "reach/sum.h"

typedef struct {
    const AgogeBodyAccess *access;
    const AgogeSum *sum; /* measured in place of the offset, or NULL */
    bool measures_id;    /* the global id in `dimension`, in place of either */
    unsigned dimension;
    const AgogeBox *box;      /* only its work-items count; NULL for all */
    const AgogeWide *sought;  /* if set, minus the distance from this offset is measured */
    const AgogeWide *ceiling; /* if set, higher values do not count */
    const AgogeBox *skipped;  /* those with this one's ids in the offset do not count */
} AgogeGoal;

/* Holds every value. It is exact, unless something is unknown or the work allowed runs out, and
 * empty if the access never happens. */
AgogeInterval agoge_goal_get_range(AgogeScene *scene, const AgogeGoal *goal);

/* Its upper end alone; negative if the access never happens. */
AgogeWide agoge_goal_get_highest(AgogeScene *scene, const AgogeGoal *goal);

/* The highest value that a short search meets, or `floor` if that is higher. It guides choices, and
 * proves nothing. */
AgogeWide agoge_goal_estimate_highest(AgogeScene *scene, const AgogeGoal *goal, AgogeWide floor);

/* Whether a work-item is found that may go above `limit`, or below it if `direction` is -1. */
bool agoge_goal_may_pass(AgogeScene *scene, const AgogeGoal *goal, int direction, AgogeWide limit);

/* The same for a witness: a work-item that certainly does, whatever the unknowns are. It is the
 * farthest that is found, and `values` are those that it may have. */
bool agoge_goal_find_witness(AgogeScene *scene, const AgogeGoal *goal, int direction,
                             AgogeWide limit, AgogeBox *witness, AgogeInterval *values);

/* The groups that hold a band, outside all loops. `band` is NULL for the whole grid. */
AgogeBox agoge_box_of_band(AgogeScene *scene, const AgogeBand *band);
