/* Runs of bytes, and sets of them. */
#pragma once

#include <agoge/base.h>

typedef struct {
    size_t start;
    size_t end; /* one past the last; the range is empty unless this is above `start` */
} AgogeByteRange;

static inline size_t agoge_range_get_size(AgogeByteRange range)
{
    return range.end > range.start ? range.end - range.start : 0;
}

static inline bool agoge_range_holds(AgogeByteRange outer, AgogeByteRange inner)
{
    return inner.start >= inner.end || (outer.start <= inner.start && inner.end <= outer.end);
}

AgogeByteRange agoge_range_intersect(AgogeByteRange a, AgogeByteRange b);

/* The smallest range that holds both. */
AgogeByteRange agoge_range_join(AgogeByteRange a, AgogeByteRange b);

/* A set is a GArray of ranges that are in order, apart and not empty. */
GArray *agoge_ranges_new(AgogeByteRange range);
void agoge_ranges_add(GArray *set, AgogeByteRange range);
void agoge_ranges_remove(GArray *set, AgogeByteRange range);
