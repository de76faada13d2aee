/* How far an access goes, by branch and bound. The range of an index over a box of work-items may
 * be too wide: that of `i - i / 4 * 4` over 0..99 comes out as -96..99. So the launch is halved
 * again and again, and a box is dropped once its range cannot beat the best work-item so far. */
#pragma once

#include "reach/sum.h"

/* What to measure over the work-items that pass an access's guard. By default it is the offset. */
typedef struct {
    const AgogeBodyAccess *access;
    const AgogeSum *sum; /* measured in place of the offset, or NULL */
    bool measures_id;    /* the global id in `dimension`, in place of either */
    unsigned dimension;
    const AgogeBox *box;      /* only its work-items count; NULL for all */
    const AgogeWide *ceiling; /* if set, higher values do not count */
    const AgogeWide *sought;  /* if set, the value is 0 at this offset, and negative elsewhere */
    const AgogeBox *skipped;  /* a work-item that does not count, nor do those with its index */
} AgogeGoal;

/* A work-item that certainly makes an access, whatever the unknowns are. */
typedef struct {
    bool is_found;
    AgogeBox item;
    AgogeInterval values; /* that it may have */
} AgogeWitness;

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

/* Whether it is proven that none does. That takes far fewer boxes than finding the range. */
bool agoge_goal_never_passes(AgogeScene *scene, const AgogeGoal *goal, int direction,
                             AgogeWide limit);

/* A work-item that certainly does; it is the farthest that is found. */
AgogeWitness agoge_goal_find_witness(AgogeScene *scene, const AgogeGoal *goal, int direction,
                                     AgogeWide limit);
