/* The inside of a study, for the files of this folder. */
#pragma once

#include "reach/evaluate.h"
#include "speed/form.h"

/* Work-items, from the grid's offset on. For a kernel that knows its groups, whole groups. */
typedef struct {
    AgogeInterval sides[3];
} AgogeRegion;

/* By how much a number grows from one work-item to the next, on each axis of the grid. */
typedef struct {
    int64_t along[3];
} AgogeSteps;

enum {
    AGOGE_UNDECIDED = -1
};

/* What a site does in the interior. */
typedef struct {
    bool is_live;
    int outcome;      /* of a test; 1 for a limit that its varying operand always passes */
    AgogeSteps steps; /* of an address */
    uint32_t memory;  /* that all of its addresses are in, or AGOGE_NO_MEMORY */
} AgogeSiteStudy;

struct AgogeStudy {
    const AgogeLaunchFacts *facts;
    const AgogeRewrite *rewrite;
    const AgogeConstants *constants;
    AgogeScene *scene; /* or NULL */
    AgogeRegion whole;
    AgogeRegion interior; /* where the edges are far; the whole, unless the rewrite has tiles */
    bool is_rigid;        /* there, work-items differ only by the steps of their addresses */
    AgogeSiteStudy *sites;
};

/* Starts an evaluation for the work-items of a region that pass a guard. False if none does. */
bool agoge_study_enter(const AgogeStudy *study, const AgogeRegion *region, uint32_t loop,
                       AgogeExpr guard, AgogeBox *box);

/* steps.c: within such an evaluation. False unless the steps are the same throughout the box.
 * What is loaded from memory counts as not moving. */
bool agoge_find_steps(AgogeScene *scene, const AgogeBox *box, AgogeExpr expr, AgogeSteps *steps);

/* Whether both sides of a comparison move alike. */
bool agoge_test_is_rigid(AgogeScene *scene, const AgogeBox *box, AgogeExpr test);

static inline bool agoge_steps_equal(const AgogeSteps *a, const AgogeSteps *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* ways.c: defines how each access of a tile goes to memory. `tiled` is the part of the interior
 * that whole tiles cover; its first work-item is the model. */
void agoge_define_ways(const AgogeStudy *study, const AgogeForm *form, const AgogeRegion *tiled,
                       GString *defines, GStrvBuilder *notes);
