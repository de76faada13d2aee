#include <agoge/unstable/series.h>
#include <math.h>
#include <string.h>

/* Numbers are widened to doubles a block at a time, so that each loop is written once. A block
 * stays in the cache, and summing by blocks keeps the sums accurate. */
#define BLOCK 1024

/* Beyond this the squares would overflow, so a block is summed again at a smaller scale. */
#define HUGE_VALUE 0x1p480
#define SMALL_SCALE 0x1p-560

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
                         series->stride, MIN(length, series->length - start), series->n_lanes};
}

static AgogeSeries get_lane(const AgogeSeries *series, unsigned lane)
{
    return (AgogeSeries){(const uint8_t *)series->data +
                             lane * agoge_scalar_get_size(series->scalar),
                         series->scalar, series->stride, series->length};
}

double agoge_series_get(const AgogeSeries *series, size_t index)
{
    double length = 0;

    for (unsigned i = 0; i < series->n_lanes; i++) {
        AgogeSeries lane = get_lane(series, i);
        double value = agoge_series_get(&lane, index);
        length = isnan(value) || isnan(length) ? NAN : hypot(length, value);
    }
    if (series->n_lanes > 0)
        return length;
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

/* Only the squares of doubles can overflow or vanish, so the others are spared hypot(). */
static void gather_lengths(const AgogeSeries *series, const size_t *indices, size_t count,
                           double *values)
{
    g_autofree double *parts = g_new(double, count);

    memset(values, 0, count * sizeof *values);
    for (unsigned i = 0; i < series->n_lanes; i++) {
        AgogeSeries lane = get_lane(series, i);
        agoge_series_gather(&lane, indices, count, parts);
        for (size_t j = 0; j < count; j++)
            values[j] += parts[j] * parts[j];
    }
    for (size_t j = 0; j < count; j++)
        values[j] = series->scalar != AGOGE_DOUBLE || isnormal(values[j])
                        ? sqrt(values[j])
                        : agoge_series_get(series, indices ? indices[j] : j);
}

void agoge_series_gather(const AgogeSeries *series, const size_t *indices, size_t count,
                         double *values)
{
    const uint8_t *data = series->data;
    size_t stride = series->stride;

    if (series->n_lanes > 0 && count > 0) {
        gather_lengths(series, indices, count, values);
        return;
    }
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
} FiniteBlock;

/* Keeps the finite numbers of the block at `start`. */
static void block_read(FiniteBlock *block, const AgogeSeries *series, size_t start)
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
    FiniteBlock block;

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

static void choose_bins(bool is_whole, const AgogeStatistics *statistics, AgogeHistogram *histogram)
{
    /* Rice's rule, up to what a chart can show as separate bars. */
    double wanted = CLAMP(ceil(2 * cbrt((double)statistics->n_finite)), 8, AGOGE_MAX_BINS / 2.0);
    double low = statistics->minimum, high = statistics->maximum;

    if (!is_whole) {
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
    FiniteBlock block;

    *histogram = (AgogeHistogram){0};
    if (statistics->n_finite == 0)
        return;
    choose_bins(agoge_series_is_whole(series), statistics, histogram);

    double n_bins = histogram->n_bins;
    for (size_t start = 0; start < series->length; start += BLOCK) {
        block_read(&block, series, start);
        for (size_t i = 0; i < block.count; i++) {
            double place = agoge_bounds_locate(histogram->range, block.values[i]) * n_bins;
            histogram->counts[(unsigned)CLAMP(place, 0, n_bins - 1)]++;
        }
    }
}

typedef struct {
    double minimum;
    double maximum;
    double sum;
    double squares; /* of the distances from the mean */
} BlockSums;

typedef struct {
    AgogeStatistics statistics;
    long double sum;
    long double squares;
} Totals;

static size_t drop_padding(double *values, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (i % 4 != 3)
            values[kept++] = values[i];
    }
    return kept;
}

static size_t keep_finite(double *values, size_t count, AgogeStatistics *statistics)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            statistics->n_nan++;
        else if (isinf(values[i]))
            statistics->n_infinite++;
        else
            values[kept++] = values[i];
    }
    return kept;
}

/* Distances are taken from the first value, so that a large offset does not swamp them. */
static BlockSums sum_block(const double *values, size_t count, double scale)
{
    BlockSums block = {.minimum = values[0], .maximum = values[0]};
    double origin = values[0] * scale;
    double distances = 0;

    for (size_t i = 0; i < count; i++) {
        double scaled = values[i] * scale;
        block.minimum = MIN(block.minimum, values[i]);
        block.maximum = MAX(block.maximum, values[i]);
        block.sum += scaled;
        distances += scaled - origin;
        block.squares += (scaled - origin) * (scaled - origin);
    }
    block.squares -= distances * distances / (double)count;
    return block;
}

static void add_block(Totals *totals, double *values, size_t count)
{
    AgogeStatistics *statistics = &totals->statistics;
    BlockSums block = sum_block(values, count, 1);
    long double scale = 1;

    if (!isfinite(block.sum)) {
        count = keep_finite(values, count, statistics);
        if (count == 0)
            return;
        block = sum_block(values, count, 1);
    }
    if (MAX(block.maximum, -block.minimum) > HUGE_VALUE) {
        block = sum_block(values, count, SMALL_SCALE);
        scale = SMALL_SCALE;
    }

    /* Chan's rule for joining two variances. */
    long double before = statistics->n_finite;
    long double shift = before > 0 ? block.sum / scale / count - totals->sum / before : 0;
    totals->squares += block.squares / scale / scale;
    totals->squares += shift * shift * before * count / (before + count);
    totals->sum += block.sum / scale;
    statistics->n_finite += count;
    statistics->minimum = fmin(statistics->minimum, block.minimum);
    statistics->maximum = fmax(statistics->maximum, block.maximum);
}

/* A padded series has a number that does not count after each three. */
static void measure(const AgogeSeries *series, bool is_padded, AgogeStatistics *statistics)
{
    Totals totals = {.statistics = {.minimum = NAN, .maximum = NAN, .mean = NAN, .deviation = NAN}};
    double values[BLOCK] = {0};

    for (size_t done = 0; done < series->length; done += BLOCK) {
        AgogeSeries part = agoge_series_slice(series, done, BLOCK);
        agoge_series_gather(&part, NULL, part.length, values);
        add_block(&totals, values, is_padded ? drop_padding(values, part.length) : part.length);
    }
    *statistics = totals.statistics;
    if (statistics->n_finite > 0) {
        statistics->mean = (double)(totals.sum / statistics->n_finite);
        statistics->deviation = (double)sqrtl(fmaxl(totals.squares, 0) / statistics->n_finite);
    }
}

void agoge_series_measure(const AgogeSeries *series, AgogeStatistics *statistics)
{
    measure(series, false, statistics);
}

bool agoge_array_measure(const AgogeArray *array, AgogeStatistics *statistics)
{
    const AgogeType *type = agoge_array_get_type(array);
    while (type->kind == AGOGE_TYPE_ARRAY)
        type = type->element;
    if (type->kind != AGOGE_TYPE_NUMBER)
        return false;

    size_t size = agoge_scalar_get_size(type->scalar);
    AgogeSeries series = {agoge_array_get_data(array), type->scalar, size,
                          agoge_array_get_size(array) / size};
    measure(&series, type->width == 3, statistics);
    return true;
}
