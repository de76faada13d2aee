/* Separable resampling. A filter widens as the picture shrinks, so that every pixel counts. */
#include <agoge/file.h>

#include <math.h>
#include <string.h>

#include "formats/pictures/picture.h"
#include "model/error.h"
#include "model/number.h"

/* Added to alpha as a weight, so that wholly transparent regions keep their colours. */
#define FAINT 1e-9

static double triangle(double x)
{
    return 1 - x;
}

static double catmull_rom(double x)
{
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2;
}

static double lanczos(double x)
{
    return x == 0 ? 1 : 3 * sin(G_PI * x) * sin(G_PI * x / 3) / (G_PI * G_PI * x * x);
}

static const struct {
    double (*weigh)(double distance);
    double radius;
} filters[] = {
    [AGOGE_FILTER_BILINEAR] = {triangle, 1},
    [AGOGE_FILTER_BICUBIC] = {catmull_rom, 2},
    [AGOGE_FILTER_LANCZOS] = {lanczos, 3},
};

/* The source pixels that make one new pixel along an axis. */
typedef struct {
    size_t first;
    size_t count;
    double *weights;
} Taps;

typedef struct {
    size_t max_count;
    Taps *taps;
    double *weights;
} Axis;

static void weigh_taps(Taps *taps, AgogeFilter filter, double centre, double stretch)
{
    double sum = 0;

    for (size_t i = 0; i < taps->count; i++) {
        double distance = fabs((double)(taps->first + i) + 0.5 - centre) / stretch;
        taps->weights[i] = distance < filters[filter].radius ? filters[filter].weigh(distance) : 0;
        sum += taps->weights[i];
    }
    for (size_t i = 0; i < taps->count; i++)
        taps->weights[i] /= sum;
}

static bool axis_init(Axis *axis, size_t from, size_t to, AgogeFilter filter)
{
    double scale = (double)from / (double)to;
    double stretch = MAX(scale, 1);
    double reach = from == to ? 0.5 : filters[filter].radius * stretch;

    axis->max_count = MIN((size_t)ceil(2 * reach) + 1, from);
    axis->taps = g_try_new(Taps, to);
    axis->weights = g_try_malloc_n(to, axis->max_count * sizeof(double));
    if (!axis->taps || !axis->weights)
        return false;

    for (size_t i = 0; i < to; i++) {
        double centre = ((double)i + 0.5) * scale;
        size_t first = (size_t)MAX(centre - reach + 0.5, 0);
        size_t end = MIN((size_t)(centre + reach + 0.5), from);
        axis->taps[i] = (Taps){first, end - first, axis->weights + i * axis->max_count};
        weigh_taps(&axis->taps[i], filter, centre, stretch);
    }
    return true;
}

typedef struct {
    AgogeDecodedPicture from; /* its channels count the padding of 3-vectors */
    size_t width;
    size_t height;
    bool has_alpha;
    Axis across;
    Axis down;
    double *source_row;
    double *ring; /* the last rows, at the new width */
    double *new_row;
} Resizer;

static void resizer_clear(Resizer *r)
{
    void *owned[] = {r->across.taps, r->across.weights, r->down.taps, r->down.weights,
                     r->source_row,  r->ring,           r->new_row};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resizer, resizer_clear)

static bool resizer_prepare(Resizer *r, AgogeFilter filter)
{
    if (!axis_init(&r->across, r->from.width, r->width, filter) ||
        !axis_init(&r->down, r->from.height, r->height, filter))
        return false;
    r->source_row = g_try_new(double, r->from.width * r->from.channels);
    r->ring = g_try_malloc_n(r->down.max_count, r->width * r->from.channels * sizeof(double));
    r->new_row = g_try_new(double, r->width * r->from.channels);
    return r->source_row && r->ring && r->new_row;
}

static void weigh_by_alpha(double *pixel, size_t width, size_t channels, bool undo)
{
    for (size_t x = 0; x < width; x++, pixel += channels) {
        double alpha = pixel[channels - 1] + FAINT;
        double factor = undo && alpha != 0 ? 1 / alpha : alpha;
        for (size_t c = 0; c + 1 < channels; c++)
            pixel[c] *= factor;
    }
}

static double *ring_row(const Resizer *r, size_t y)
{
    return r->ring + y % r->down.max_count * r->width * r->from.channels;
}

static void resize_row(const Resizer *r, const uint8_t *in, double *out)
{
    size_t channels = r->from.channels;

    agoge_numbers_read(r->from.depth, in, r->from.width * channels, r->source_row);
    if (r->has_alpha)
        weigh_by_alpha(r->source_row, r->from.width, channels, false);
    for (const Taps *taps = r->across.taps; taps < r->across.taps + r->width; taps++) {
        for (size_t c = 0; c < channels; c++) {
            const double *sample = r->source_row + taps->first * channels + c;
            double sum = 0;
            for (size_t i = 0; i < taps->count; i++)
                sum += taps->weights[i] * sample[i * channels];
            *out++ = sum;
        }
    }
}

static void filter_slice(const Resizer *r, const uint8_t *in, uint8_t *out)
{
    size_t sample_size = agoge_scalar_get_size(r->from.depth);
    size_t length = r->width * r->from.channels;
    size_t next = 0;
    AgogeClipping overshoot = {0};

    for (size_t y = 0; y < r->height; y++) {
        const Taps *taps = &r->down.taps[y];
        for (; next < taps->first + taps->count; next++)
            resize_row(r, in + next * r->from.width * r->from.channels * sample_size,
                       ring_row(r, next));

        memset(r->new_row, 0, length * sizeof(double));
        for (size_t i = 0; i < taps->count; i++) {
            const double *row = ring_row(r, taps->first + i);
            double weight = taps->weights[i];
            for (size_t x = 0; x < length; x++)
                r->new_row[x] += weight * row[x];
        }
        if (r->has_alpha)
            weigh_by_alpha(r->new_row, r->width, r->from.channels, true);
        agoge_samples_write(r->from.depth, out + y * length * sample_size, length, r->new_row,
                            &overshoot);
    }
}

static size_t nearest(size_t index, size_t from, size_t to)
{
    return MIN((size_t)(((double)index + 0.5) * (double)from / (double)to), from - 1);
}

static void pick_slice(const Resizer *r, const uint8_t *in, uint8_t *out)
{
    size_t size = r->from.channels * agoge_scalar_get_size(r->from.depth);

    for (size_t y = 0; y < r->height; y++) {
        const uint8_t *row = in + nearest(y, r->from.height, r->height) * r->from.width * size;
        for (size_t x = 0; x < r->width; x++, out += size)
            memcpy(out, row + nearest(x, r->from.width, r->width) * size, size);
    }
}

static AgogeArray *new_resized(const AgogeArray *array, const Resizer *r, GError **error)
{
    AgogeShape shape = *agoge_array_get_shape(array);
    unsigned x = r->from.has_channel_axis;

    shape.size[x] = r->width;
    shape.size[x + 1] = r->height;
    if (r->height > 1)
        shape.rank = MAX(shape.rank, x + 2);
    AgogeArray *resized = agoge_array_new(agoge_array_get_type(array), &shape, error);
    if (!resized)
        return NULL;

    /* The picture's edges stay where they are. */
    AgogeCalibration calibration = *agoge_array_get_calibration(array);
    double factors[] = {(double)r->from.width / (double)r->width,
                        (double)r->from.height / (double)r->height};
    for (unsigned axis = 0; axis < 2; axis++) {
        AgogeAxisScale *scale = &calibration.axes[x + axis];
        scale->start += scale->step * (factors[axis] - 1) / 2;
        scale->step *= factors[axis];
    }
    agoge_array_set_calibration(resized, &calibration);
    agoge_array_set_flags(resized, agoge_array_get_flags(array));
    return resized;
}

AgogeArray *agoge_array_resize(const AgogeArray *array, size_t width, size_t height,
                               AgogeFilter filter, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    AgogeArrayFlags flags = agoge_array_get_flags(array);
    g_auto(Resizer) r = {.width = width, .height = height};

    g_return_val_if_fail(filter <= AGOGE_FILTER_LANCZOS, NULL);
    if (width == 0 || height == 0)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot resize to %zux%zu, which is empty",
                               width, height);
    if (!agoge_raster_describe(type, agoge_array_get_shape(array), flags, &r.from, error))
        return NULL;
    /* The fourth component of plain data is not opacity. */
    r.has_alpha = (flags & AGOGE_ARRAY_PICTURE || type->scalar == AGOGE_UCHAR) && r.from.has_alpha;
    r.from.channels += type->width == 3;

    g_autoptr(AgogeArray) resized = new_resized(array, &r, error);
    if (!resized)
        return NULL;
    bool picks =
        filter == AGOGE_FILTER_NEAREST || (width == r.from.width && height == r.from.height);
    if (!picks && !resizer_prepare(&r, filter))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "too little memory to resize to %zux%zu",
                               width, height);

    const uint8_t *in = agoge_array_get_data(array);
    uint8_t *out = agoge_array_get_data(resized);
    size_t in_size = agoge_array_get_size(array) / r.from.slices;
    size_t out_size = agoge_array_get_size(resized) / r.from.slices;
    for (size_t i = 0; i < r.from.slices; i++)
        (picks ? pick_slice : filter_slice)(&r, in + i * in_size, out + i * out_size);
    return g_steal_pointer(&resized);
}
