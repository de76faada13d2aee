/* Where the launch of a finished plan goes in its arguments. */
#pragma once

#include <agoge/plan.h>

#include "model/body.h"
#include "model/ranges.h"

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

/* The elements that a band of the grid may access. It is sound: no access inside an array is left
 * out, though not every element in a span need be accessed. */
typedef struct {
    bool knows_groups; /* the kernel can tell one local size from another */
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

/* The bytes of a buffer that a launch reaches, by how sure that is. They can show a declared split
 * or a saved winner to be wrong. A footprint cannot, since one index that is not understood makes
 * it cover the whole array. All are cut to the array; those of an image are coordinates. */
typedef struct {
    AgogeByteRange certain;    /* the first to the last that a work-item certainly reaches */
    AgogeByteRange understood; /* by indices that are understood, whatever their guards say */
    AgogeByteRange bounded;    /* by all indices that cannot go just anywhere */
    AgogeByteRange possible;   /* by any */
    bool has_doubt; /* `possible` may be more than what the data and the guards lead to */
} AgogeReached;

typedef struct {
    size_t argument;
    AgogeUse uses;         /* any of these */
    const AgogeBand *band; /* NULL for the whole grid */
    unsigned axis;         /* of an image */
} AgogeAccesses;

/* The plan's values must be what the launch gets. */
AgogeReached agoge_plan_find_reached(const AgogePlan *plan, const AgogeAccesses *wanted);

/* The bytes that a band reaches within any slice of `period` bytes, as a projection does. They may
 * run on into the next slice. They come from sums, which prove nothing, so the run must check. */
AgogeByteRange agoge_plan_guess_strip(const AgogePlan *plan, const AgogeBand *band, size_t argument,
                                      size_t period);

/* Which work-item writes an element of a result, so that a finding can name it. */
typedef struct {
    size_t work_item[3];
    AgogePlace place; /* of the store; the plan owns it */
} AgogeForeseenWriter;

typedef struct {
    size_t argument;
    size_t element;      /* counted flat */
    bool ignores_guards; /* asks who would write it, if every branch were taken */
    bool trusts_data;    /* the plan's buffers are what the launch gets */
} AgogeWriterQuery;

/* "6", or "(6, 1)". */
char *agoge_name_work_item(const size_t *id, unsigned rank);

/* "step 'sweep', iteration 3", and the launch of that step where its number is another. It may be
 * empty, since `step` may be NULL. */
char *agoge_name_launch(const char *step, bool with_iteration, uint64_t iteration, uint64_t launch);

/* False if no index that is understood leads there. Of several stores, the last one counts. */
bool agoge_plan_find_writer(const AgogePlan *plan, const AgogeWriterQuery *query,
                            AgogeForeseenWriter *writer);
