/* One number out of each element of an array, and summaries of such numbers. Safe in any thread. */
#pragma once

#include <agoge/value.h>

G_BEGIN_DECLS

/* One of the numbers that make up an element, through all its fields, arrays and vectors. */
typedef struct {
    const AgogeType *type; /* the scalar, enum or vector that holds it */
    unsigned lane;         /* its place in that vector */
    size_t offset;         /* in bytes, from the start of the element */
} AgogeComponent;

AGOGE_API size_t agoge_type_count_components(const AgogeType *type);
AGOGE_API AgogeComponent agoge_type_get_component(const AgogeType *type, size_t index);

/* "y", "pos.x", "weights[2]"; empty for a scalar. */
AGOGE_API char *agoge_type_name_component(const AgogeType *type, size_t index);

/* Evenly spaced numbers in memory that belongs to someone else. */
typedef struct {
    const void *data;
    AgogeScalar scalar;
    size_t stride; /* in bytes */
    size_t length;
    unsigned n_lanes; /* if not 0, each number is the length of a vector of so many scalars */
} AgogeSeries;

static inline bool agoge_series_is_whole(const AgogeSeries *series)
{
    return !agoge_scalar_is_float(series->scalar) && series->n_lanes == 0;
}

typedef struct {
    double low;
    double high;
} AgogeBounds;

/* Where `value` lies: 0 at the low end, 1 at the high end, and 0.5 if the ends are equal. */
AGOGE_API double agoge_bounds_locate(AgogeBounds range, double value);
AGOGE_API double agoge_bounds_interpolate(AgogeBounds range, double fraction);

/* Valid while the array lives. */
AGOGE_API AgogeSeries agoge_series_from_array(const AgogeArray *array, size_t component);

/* Cut short where the series ends. */
AGOGE_API AgogeSeries agoge_series_slice(const AgogeSeries *series, size_t start, size_t length);

AGOGE_API double agoge_series_get(const AgogeSeries *series, size_t index);

/* The numbers at `indices`, or with NULL the first `count`. */
AGOGE_API void agoge_series_gather(const AgogeSeries *series, const size_t *indices, size_t count,
                                   double *values);

AGOGE_API void agoge_series_measure(const AgogeSeries *series, AgogeStatistics *statistics);

/* The least and greatest finite number, or NaN, of each of `count` equal parts. Part i starts at
 * index i * length / count. Unlike sampling, this loses no spike. */
AGOGE_API void agoge_series_decimate(const AgogeSeries *series, size_t count, AgogeBounds *parts);

#define AGOGE_MAX_BINS 256

/* Equal bins; each includes its low edge, and the last its high edge too. */
typedef struct {
    AgogeBounds range;
    unsigned n_bins; /* 0 if no number is finite */
    size_t counts[AGOGE_MAX_BINS];
} AgogeHistogram;

/* Of the finite numbers, given the series' statistics. Each bin of an integer series spans the
 * same count of whole numbers, with its edges halfway between them. */
AGOGE_API void agoge_series_bin(const AgogeSeries *series, const AgogeStatistics *statistics,
                                AgogeHistogram *histogram);

G_END_DECLS
