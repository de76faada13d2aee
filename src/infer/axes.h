/* An array's accesses, taken apart along its axes. With rows of 8, `a[y * w + x + 1]` walks the
 * first axis with `x + 1`, and the second with `y`. Equations and checks take one axis at a time.
 */
#pragma once

#include "infer/reading.h"

/* A walk is one access along one axis. Decided numbers are folded into the index, so trying other
 * values moves only the guards and the ends of loops. */
typedef struct {
    const AgogeBodyAccess *access;
    AgogeSum index;         /* in bytes */
    int64_t width;          /* the bytes that it covers along the axis */
    int64_t least_constant; /* of the accesses that it stands for, which differ in nothing else */
    AgogeInputs inputs;     /* of the index, its guard and its loops */
    bool is_blind;          /* it may go anywhere, and the index has only the part that is known */
} AgogeWalk;

/* One axis, or several that the kernel runs through as if they were one. */
typedef struct {
    const AgogeSceneMemory *memory;
    unsigned first, end; /* of the memory's axes; equal for a row that only the strides show */
    int64_t step, room;  /* in bytes: of one index, and of all */
    GArray *walks;       /* AgogeWalk */
    AgogeInputs movers;  /* what the indices depend on */
    AgogeInputs inputs;  /* the same, with their guards */
    uint64_t slots;      /* all that the accesses depend on, along any axis */
    bool is_blind;       /* some walk is */
} AgogeArrayAxis;

/* An empty array of AgogeArrayAxis. */
GArray *agoge_axes_new(void);

/* The axes of every array that has a shape. */
GArray *agoge_list_axes(AgogeReading *reading);

/* Adds those of local memory, which that list leaves out. */
void agoge_axes_add_local(AgogeReading *reading, GArray *axes);

/* Adds a row of so many bytes that the terms of `index` must keep to. */
void agoge_axes_add_row(AgogeReading *reading, GArray *axes, const AgogeBodyAccess *access,
                        const AgogeSum *index, int64_t row);

/* Whether the accesses of an array step by any of its rows. */
bool agoge_reading_steps_by_rows(AgogeReading *reading, unsigned memory);

static inline int64_t agoge_axis_get_size(const AgogeArrayAxis *axis)
{
    return axis->room / axis->step;
}

/* How many axes of more than one element it runs together. */
unsigned agoge_axis_count_parts(const AgogeArrayAxis *axis);

/* The end of the farthest access, in bytes; 0 if there is none. `farthest` may be NULL. */
AgogeWide agoge_axis_get_reach(AgogeScene *scene, const AgogeArrayAxis *axis,
                               const AgogeWalk **farthest);

/* Whether a work-item is found that certainly takes the walk past the end of its axis. */
bool agoge_walk_passes_end(AgogeScene *scene, const AgogeWalk *walk, const AgogeArrayAxis *axis);

/* An image that is only read, where a sampler deals with what lies outside. */
bool agoge_axis_is_sampled(const AgogeArrayAxis *axis);

/* Whether the walks skip elements, as `a[2 * y * w + x]` skips every other row. */
bool agoge_axis_has_gaps(const AgogeArrayAxis *axis);

/* Proposes the value of a slot with which the accesses fill the axis, if it is what limits them. */
void agoge_axis_solve(AgogeReading *reading, const AgogeArrayAxis *whole,
                      AgogeProposals *proposals);
