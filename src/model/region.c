#include "model/region.h"

#include <string.h>

AgogeArrayRegion agoge_region_begin_range(const AgogeShape *whole, size_t first, size_t count)
{
    AgogeArrayRegion region = {.shape.rank = whole->rank};
    bool is_growing = true;

    for (unsigned axis = 0; axis < whole->rank; axis++) {
        size_t size = whole->size[axis];
        region.first[axis] = first % size;
        region.shape.size[axis] = is_growing ? MIN(size - first % size, count) : 1;
        is_growing &= region.shape.size[axis] == size;
        first /= size;
        count /= size;
    }
    return region;
}

AgogeArrayRegion agoge_region_take_part(const AgogeArrayRegion *region, size_t first, size_t count)
{
    AgogeArrayRegion part = agoge_region_begin_range(&region->shape, first, count);

    for (unsigned axis = 0; axis < part.shape.rank; axis++)
        part.first[axis] += region->first[axis];
    return part;
}

AgogeRuns agoge_runs_start(const AgogeShape *whole, const AgogeArrayRegion *region)
{
    AgogeRuns runs = {.length = agoge_shape_get_length(&region->shape) > 0};
    size_t stride = 1;

    for (unsigned axis = 0; axis < whole->rank; stride *= whole->size[axis++]) {
        runs.first += region->first[axis] * stride;
        if (runs.length == stride && runs.rank == 0) {
            runs.length *= region->shape.size[axis];
        } else {
            runs.count[runs.rank] = region->shape.size[axis];
            runs.stride[runs.rank++] = stride;
        }
    }
    return runs;
}

void agoge_runs_next(AgogeRuns *runs)
{
    for (unsigned axis = 0; axis < runs->rank; axis++) {
        runs->first += runs->stride[axis];
        if (++runs->index[axis] < runs->count[axis])
            return;
        runs->first -= runs->stride[axis] * runs->count[axis];
        runs->index[axis] = 0;
    }
    runs->length = 0;
}

void agoge_region_copy(const AgogeShape *whole, const AgogeArrayRegion *region, size_t size,
                       const void *in, void *out)
{
    for (AgogeRuns runs = agoge_runs_start(whole, region); runs.length; agoge_runs_next(&runs))
        out = mempcpy(out, (const uint8_t *)in + runs.first * size, runs.length * size);
}

AgogeArrayRegion agoge_region_reverse(const AgogeArrayRegion *region, unsigned n_kept)
{
    AgogeArrayRegion reversed = *region;

    for (unsigned axis = n_kept; axis < region->shape.rank; axis++) {
        unsigned other = region->shape.rank - 1 - (axis - n_kept);
        reversed.first[axis] = region->first[other];
        reversed.shape.size[axis] = region->shape.size[other];
    }
    return reversed;
}

void agoge_region_fill_reversed(const AgogeShape *whole, const AgogeArrayRegion *region,
                                unsigned n_kept, size_t size, const void *in, void *out)
{
    AgogeRuns runs = {.length = agoge_shape_get_length(&region->shape) > 0,
                      .rank = whole->rank - n_kept};
    size_t stride = 1;

    for (unsigned axis = 0; axis < whole->rank; stride *= whole->size[axis++]) {
        if (axis < n_kept) {
            runs.length *= whole->size[axis];
            continue;
        }
        runs.first += region->first[axis] * stride;
        runs.count[whole->rank - 1 - axis] = region->shape.size[axis];
        runs.stride[whole->rank - 1 - axis] = stride;
    }
    for (const uint8_t *from = in; runs.length; from += runs.length * size, agoge_runs_next(&runs))
        memcpy((uint8_t *)out + runs.first * size, from, runs.length * size);
}
