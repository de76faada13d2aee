/* The ranges of expressions over a part of a launch. They are sound: no value is left out. */
#pragma once

#include "reach/scene.h"

/* Where the sides of a box start: three of group ids, three of local ids, and one for each loop. */
enum {
    AGOGE_BOX_GROUP = 0,
    AGOGE_BOX_ITEM = 3,
    AGOGE_BOX_TRIP = 6,
    AGOGE_BOX_MAX_LOOPS = 8,
    AGOGE_BOX_SIDES = AGOGE_BOX_TRIP + AGOGE_BOX_MAX_LOOPS,
};

/* A box is a range of group ids, of local ids and of rounds of some loops: a part of a launch.
 * Loops that it does not list may be in any round. */
typedef struct {
    unsigned n_loops;
    uint32_t loops[AGOGE_BOX_MAX_LOOPS]; /* innermost first */
    AgogeInterval sides[AGOGE_BOX_SIDES];
} AgogeBox;

/* The whole grid, in every round of `loop` and the loops around it. */
AgogeBox agoge_box_whole(AgogeScene *scene, uint32_t loop);

AgogeInterval agoge_box_get_global_ids(const AgogeScene *scene, const AgogeBox *box,
                                       unsigned dimension);

/* The first work-item of a box, as "6" or "(6, 1)". */
char *agoge_scene_name_work_item(const AgogeScene *scene, const AgogeBox *box, unsigned rank);

/* Starts an evaluation for the work-items in `box` that pass `guard`, and shrinks the box towards
 * them: `x < 10` cuts x to 0..9. False if none passes. */
bool agoge_scene_assume(AgogeScene *scene, AgogeBox *box, AgogeExpr guard);

/* Within the evaluation that was started last, with its box. */
AgogeInterval agoge_scene_evaluate(AgogeScene *scene, const AgogeBox *box, AgogeExpr expr);

/* A whole evaluation of something that does not vary. */
AgogeInterval agoge_scene_evaluate_uniform(AgogeScene *scene, AgogeExpr expr);

/* Whether every work-item in `box` gets to the box's rounds of the loops, and there passes `guard`.
 * If so, an evaluation has been started. */
bool agoge_scene_is_certain(AgogeScene *scene, const AgogeBox *box, AgogeExpr guard);
