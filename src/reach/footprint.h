/* Which elements of its arguments a band of a plan's grid may access. The answer is sound: no
 * access inside an array is left out, though not every element in a span need be accessed. */
#pragma once

#include <agoge/plan.h>

#include "model/body.h"

/* The elements from `first` up to `end`, counted flat and cut to the array; for an image, pixels in
 * whole rows. Empty if they are equal. */
typedef struct {
    size_t first, end;
    bool is_unknown;  /* the index is not understood or comes from data, and nothing bounds it */
    AgogePlace place; /* of the access that is unknown, or else of the first; the plan owns it */
} AgogeSpan;

typedef struct {
    AgogeSpan read, written, accumulated;
    AgogeAtomic atomic; /* AGOGE_ATOMIC_EXCHANGE too if several kinds are mixed */
    bool uses_result;   /* of any atomic */
} AgogeArgumentFootprint;

typedef struct {
    bool has_barrier;  /* or another call that a group makes together */
    AgogeCalls calls;  /* the work-item functions that the kernel calls, by dimension */
    bool knows_groups; /* either of those lets it tell one local size from another */
    size_t n_arguments;
    AgogeArgumentFootprint arguments[]; /* in the order of the parameters; empty but for arrays */
} AgogeFootprint;

/* The work-items from `first` on along one dimension, counted from the grid's offset. They see the
 * ids and sizes of the whole grid. If the kernel knows groups, a band grows to whole ones. */
typedef struct {
    unsigned dimension;
    size_t first, count;
} AgogeBand;

/* `band` is NULL for the whole grid. With `trusts_data`, indices and sizes that come from buffers
 * are looked up in the plan's values, so those must be what the launch gets. An iteration counter
 * may have any value. Free the result with g_free(). */
AgogeFootprint *agoge_footprint_new(const AgogePlan *plan, const AgogeBand *band, bool trusts_data);

/* Whether it is proved that no work-item writes outside a buffer, whatever the buffers hold, in any
 * of so many iterations. */
bool agoge_plan_writes_in_bounds(const AgogePlan *plan, uint64_t iterations);
