/* Boxes within an array, and moving their elements. */
#pragma once

#include <agoge/array.h>

/* So many positions along each axis, from `first` on. Its elements are counted x first. */
typedef struct {
    AgogeShape shape;
    size_t first[AGOGE_MAX_RANK];
} AgogeArrayRegion;

/* The largest region that begins the flat range of `count` elements from `first` on. A range falls
 * into fewer than two regions for each axis. */
AgogeArrayRegion agoge_region_begin_range(const AgogeShape *whole, size_t first, size_t count);

/* The same for a range of the elements of a region. */
AgogeArrayRegion agoge_region_take_part(const AgogeArrayRegion *region, size_t first, size_t count);

/* Goes through the runs of a region's elements that lie side by side in the whole:
 *
 *     for (AgogeRuns runs = agoge_runs_start(&whole, &region); runs.length; agoge_runs_next(&runs))
 */
typedef struct {
    size_t first;  /* flat, in the whole */
    size_t length; /* the same for all runs; 0 after the last */
    unsigned rank;
    size_t count[AGOGE_MAX_RANK], stride[AGOGE_MAX_RANK], index[AGOGE_MAX_RANK];
} AgogeRuns;

AgogeRuns agoge_runs_start(const AgogeShape *whole, const AgogeArrayRegion *region);
void agoge_runs_next(AgogeRuns *runs);

/* From an array of the shape `whole` in memory, with elements of `size` bytes. */
void agoge_region_copy(const AgogeShape *whole, const AgogeArrayRegion *region, size_t size,
                       const void *in, void *out);

/* Fortran and MATLAB store the axes in the other order. The first `n_kept`, which make up an
 * element such as a complex number, stay where they are. */
AgogeArrayRegion agoge_region_reverse(const AgogeArrayRegion *region, unsigned n_kept);

/* Fills a region of the array at `out` from elements that are in that other order. */
void agoge_region_fill_reversed(const AgogeShape *whole, const AgogeArrayRegion *region,
                                unsigned n_kept, size_t size, const void *in, void *out);
