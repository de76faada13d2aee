#include <agoge/unstable/series.h>

#include <math.h>

/* Numbers are widened a block at a time, which stays in the cache and keeps the sums accurate. */
#define BLOCK 1024

/* Beyond this the squares would overflow, so a block is summed again at a smaller scale. */
#define HUGE_VALUE 0x1p480
#define SMALL_SCALE 0x1p-560

typedef struct {
    double minimum;
    double maximum;
    double sum;
    double squares; /* of the distances from the mean */
} Block;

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
static Block sum_block(const double *values, size_t count, double scale)
{
    Block block = {.minimum = values[0], .maximum = values[0]};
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
    Block block = sum_block(values, count, 1);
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
