/* The bytes of a buffer that a launch reaches, by how sure that is. They can show a declared split
 * or a saved winner to be wrong. A footprint cannot, since one index that is not understood makes
 * it cover the whole array. */
#pragma once

#include "reach/footprint.h"

/* From `start` up to `end`, cut to the array; of an image, coordinates. None if they are equal. */
typedef struct {
    size_t start, end;
} AgogeBytes;

typedef struct {
    AgogeBytes certain;    /* from the first to the last that some work-item certainly reaches */
    AgogeBytes understood; /* by indices that are understood, whatever their guards turn out as */
    AgogeBytes bounded;    /* by all indices that cannot go just anywhere */
    AgogeBytes possible;   /* by any */
    bool has_doubt;        /* `possible` may be more than what the data and the guards lead to */
} AgogeReached;

typedef struct {
    size_t argument;
    AgogeUse uses;         /* any of these */
    const AgogeBand *band; /* NULL for the whole grid */
    unsigned axis;         /* of an image */
} AgogeAccesses;

/* The plan's values must be what the launch gets. */
AgogeReached agoge_plan_find_reached(const AgogePlan *plan, const AgogeAccesses *wanted);

static inline bool agoge_bytes_hold(AgogeBytes outer, AgogeBytes inner)
{
    return inner.start == inner.end || (outer.start <= inner.start && inner.end <= outer.end);
}
