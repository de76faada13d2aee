#include <agoge/unstable/series.h>

#include <math.h>
#include <string.h>

/* Numbers are widened in blocks that stay in the cache, so that each loop is written once. */
#define BLOCK 1024

/* Halves keep the difference of any two finite numbers finite. */
double agoge_bounds_locate(AgogeBounds range, double value)
{
    double half_span = range.high / 2 - range.low / 2;
    if (half_span == 0 && isfinite(value))
        return 0.5;
    return (value / 2 - range.low / 2) / half_span;
}

double agoge_bounds_interpolate(AgogeBounds range, double fraction)
{
    return range.low * (1 - fraction) + range.high * fraction;
}

AgogeSeries agoge_series_from_array(const AgogeArray *array, size_t component)
{
    const AgogeType *type = agoge_array_get_type(array);
    AgogeComponent found = agoge_type_get_component(type, component);

    return (AgogeSeries){(const uint8_t *)agoge_array_get_data(array) + found.offset,
                         found.type->scalar, type->size, agoge_array_get_length(array)};
}

AgogeSeries agoge_series_slice(const AgogeSeries *series, size_t start, size_t length)
{
    start = MIN(start, series->length);
    return (AgogeSeries){(const uint8_t *)series->data + start * series->stride, series->scalar,
                         series->stride, MIN(length, series->length - start)};
}

double agoge_series_get(const AgogeSeries *series, size_t index)
{
    return agoge_scalar_read(series->scalar,
                             (const uint8_t *)series->data + index * series->stride);
}

#define GATHER_AS(type)                                                           \
    for (size_t i = 0; i < count; i++) {                                          \
        type value;                                                               \
        memcpy(&value, data + (indices ? indices[i] : i) * stride, sizeof value); \
        values[i] = value;                                                        \
    }                                                                             \
    break

void agoge_series_gather(const AgogeSeries *series, const size_t *indices, size_t count,
                         double *values)
{
    const uint8_t *data = series->data;
    size_t stride = series->stride;

    switch (series->scalar) {
    case AGOGE_UCHAR:
        GATHER_AS(uint8_t);
    case AGOGE_USHORT:
        GATHER_AS(uint16_t);
    case AGOGE_INT:
        GATHER_AS(int32_t);
    case AGOGE_UINT:
        GATHER_AS(uint32_t);
    case AGOGE_FLOAT:
        GATHER_AS(float);
    case AGOGE_DOUBLE:
        GATHER_AS(double);
    default:
        for (size_t i = 0; i < count; i++)
            values[i] = agoge_series_get(series, indices ? indices[i] : i);
    }
}

typedef struct {
    double values[BLOCK];
    size_t count;
    AgogeBounds range;
} Block;

/* Keeps the finite numbers of the block at `start`. */
static void block_read(Block *block, const AgogeSeries *series, size_t start)
{
    AgogeSeries part = agoge_series_slice(series, start, BLOCK);
    double low = INFINITY, high = -INFINITY;
    size_t count = 0;

    agoge_series_gather(&part, NULL, part.length, block->values);
    for (size_t i = 0; i < part.length; i++) {
        double value = block->values[i];
        if (G_LIKELY(isfinite(value))) {
            block->values[count++] = value;
            low = MIN(low, value);
            high = MAX(high, value);
        }
    }
    block->count = count;
    block->range = count > 0 ? (AgogeBounds){low, high} : (AgogeBounds){NAN, NAN};
}

void agoge_series_decimate(const AgogeSeries *series, size_t count, AgogeBounds *parts)
{
    Block block;

    for (size_t i = 0; i < count; i++) {
        size_t first = i * series->length / count;
        AgogeSeries part =
            agoge_series_slice(series, first, (i + 1) * series->length / count - first);

        parts[i] = (AgogeBounds){NAN, NAN};
        for (size_t start = 0; start < part.length; start += BLOCK) {
            block_read(&block, &part, start);
            parts[i].low = fmin(parts[i].low, block.range.low);
            parts[i].high = fmax(parts[i].high, block.range.high);
        }
    }
}

static void choose_bins(AgogeScalar scalar, const AgogeStatistics *statistics,
                        AgogeHistogram *histogram)
{
    /* Rice's rule, up to what a chart can show as separate bars. */
    double wanted = CLAMP(ceil(2 * cbrt((double)statistics->n_finite)), 8, AGOGE_MAX_BINS / 2.0);
    double low = statistics->minimum, high = statistics->maximum;

    if (agoge_scalar_is_float(scalar)) {
        histogram->range = (AgogeBounds){low, high};
        histogram->n_bins = low < high ? (unsigned)wanted : 1;
        return;
    }
    double span = high - low + 1;
    double width = span <= AGOGE_MAX_BINS ? 1 : ceil(span / wanted);
    histogram->n_bins = (unsigned)ceil(span / width);
    histogram->range = (AgogeBounds){low - 0.5, low - 0.5 + width * histogram->n_bins};
}

void agoge_series_bin(const AgogeSeries *series, const AgogeStatistics *statistics,
                      AgogeHistogram *histogram)
{
    Block block;

    *histogram = (AgogeHistogram){0};
    if (statistics->n_finite == 0)
        return;
    choose_bins(series->scalar, statistics, histogram);

    double n_bins = histogram->n_bins;
    for (size_t start = 0; start < series->length; start += BLOCK) {
        block_read(&block, series, start);
        for (size_t i = 0; i < block.count; i++) {
            double place = agoge_bounds_locate(histogram->range, block.values[i]) * n_bins;
            histogram->counts[(unsigned)CLAMP(place, 0, n_bins - 1)]++;
        }
    }
}
