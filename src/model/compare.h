/* How a result differs from the expected one. */
#pragma once

#include <agoge/array.h>

/* 1e-2 for half, 1e-5 for float and 1e-12 for double. */
#define AGOGE_DEFAULT_TOLERANCE (-1.0)

typedef struct {
    size_t n_values; /* numbers: each component and field counts */
    size_t n_different;
    size_t first; /* the elements with the first and the worst difference, if there is one */
    size_t worst;
    char *summary; /* "2 of 1024 values differ; the first is ...; the worst is ..." */
} AgogeComparison;

void agoge_comparison_clear(AgogeComparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeComparison, agoge_comparison_clear)

/* `expected` is converted to the type of `actual` first. Floats agree within `tolerance` of the
 * expected value, and NaN equals NaN. A float far below the median magnitude may be off by more,
 * where that looks like a sum that has cancelled. Integers must be equal,
 * except in a picture, where a tolerance that was given is a share of white.
 * Fails with AGOGE_ERROR_MISMATCH if the sizes differ; a flat list matches any shape. */
bool agoge_array_compare(const AgogeArray *actual, AgogeArray *expected, double tolerance,
                         AgogeComparison *comparison, GError **error);

/* The same comparison as doubles: for each element, or each pixel if there is an axis of channels,
 * the largest distance among its values that differ. */
AgogeArray *agoge_array_map_differences(const AgogeArray *actual, AgogeArray *expected,
                                        double tolerance, GError **error);
