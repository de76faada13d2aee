#include <string.h>

#include "view/private.h"

/* Colours rows of the plane, at the columns that the pixels need, each column once. */
typedef struct {
    const AgogeRaster *raster;
    size_t n_columns;
    size_t *columns; /* in elements from the start of a row */
    size_t *slots;   /* for each sample, its place in `columns` */
    double *values;
    bool has_nan;
} Sampler;

static size_t locate_sample(AgogeBounds part, size_t sample, size_t n_samples, size_t size)
{
    double place = agoge_bounds_interpolate(part, ((double)sample + 0.5) / (double)n_samples);
    return (size_t)CLAMP(place, 0, (double)size - 1);
}

static void choose_columns(Sampler *sampler, AgogeBounds x, size_t count)
{
    const AgogeRaster *raster = sampler->raster;

    for (size_t i = 0; i < count; i++) {
        size_t column = locate_sample(x, i, count, raster->plane.width) * raster->plane.x_step;
        if (i == 0 || column != sampler->columns[sampler->n_columns - 1])
            sampler->columns[sampler->n_columns++] = column;
        sampler->slots[i] = sampler->n_columns - 1;
    }
}

static void read_channel(Sampler *sampler, unsigned channel, size_t row)
{
    const AgogeRaster *raster = sampler->raster;
    AgogeSeries series = agoge_series_slice(
        &raster->channels[channel], raster->plane.start + row * raster->plane.y_step, SIZE_MAX);

    agoge_series_gather(&series, sampler->columns, sampler->n_columns, sampler->values);
}

/* Leaves the channel's values as fractions of its range. */
static void read_fractions(Sampler *sampler, unsigned channel, size_t row)
{
    AgogeBounds range = sampler->raster->ranges[channel];
    double scale = 1 / (range.high - range.low);
    bool is_plain = isnormal(scale);
    double *values = sampler->values;

    read_channel(sampler, channel, row);
    for (size_t i = 0; i < sampler->n_columns; i++)
        values[i] =
            is_plain ? (values[i] - range.low) * scale : agoge_bounds_locate(range, values[i]);
}

static void colour_heat_row(Sampler *sampler, size_t row, uint32_t *colours)
{
    read_channel(sampler, 0, row);
    sampler->has_nan |=
        agoge_scale_colour(sampler->raster->scale, sampler->values, sampler->n_columns, colours);
    for (size_t i = 0; sampler->raster->hides_zero && i < sampler->n_columns; i++)
        colours[i] = sampler->values[i] == 0 ? 0 : colours[i];
}

static void colour_image_row(Sampler *sampler, size_t row, uint32_t *colours)
{
    const AgogeRaster *raster = sampler->raster;
    const double *values = sampler->values;
    size_t count = sampler->n_columns;
    unsigned n_colours = raster->n_channels < 3 ? 1 : 3;

    for (size_t i = 0; i < count; i++)
        colours[i] = 0xff000000u;
    for (unsigned channel = 0; channel < n_colours; channel++) {
        uint32_t spread = n_colours == 1 ? 0x010101u : 0x010000u >> 8 * channel;
        read_fractions(sampler, channel, row);
        for (size_t i = 0; i < count; i++)
            colours[i] |= agoge_fraction_to_byte(values[i]) * spread;
    }
    for (size_t i = 0; raster->hides_zero && i < count; i++)
        colours[i] = colours[i] == 0xff000000u ? 0 : colours[i];
    if (raster->n_channels > n_colours) {
        read_fractions(sampler, n_colours, row);
        for (size_t i = 0; i < count; i++)
            if (!(values[i] >= 1))
                colours[i] = agoge_colour_fade(colours[i], agoge_fraction_to_byte(values[i]));
    }
}

static void colour_row(Sampler *sampler, size_t row, uint32_t *colours)
{
    (sampler->raster->scale ? colour_heat_row : colour_image_row)(sampler, row, colours);
}

/* Of all four bytes at once. */
static inline uint32_t average(uint32_t a, uint32_t b)
{
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7fu);
}

bool agoge_raster_paint(const AgogeRaster *raster, AgogeBounds x, AgogeBounds y,
                        const AgogeBitmap *bitmap, bool *has_nan)
{
    g_return_val_if_fail(raster->plane.width > 0 && raster->plane.height > 0, false);

    /* The mean of two labels' colours would pass for a third. */
    bool blends = !raster->scale || raster->scale->colours != AGOGE_COLOURS_LABELS;
    size_t width = bitmap->width, height = bitmap->height;
    uint32_t *pixels = bitmap->pixels;
    size_t x_taps = blends && x.high - x.low > (double)width + 0.5 ? 2 : 1;
    size_t y_taps = blends && y.high - y.low > (double)height + 0.5 ? 2 : 1;
    g_autofree uint32_t *colours = g_new0(uint32_t, width * x_taps);
    g_autofree uint32_t *lower = g_new0(uint32_t, width * x_taps);
    g_autofree size_t *columns = g_new(size_t, width * x_taps);
    g_autofree size_t *slots = g_new(size_t, width * x_taps);
    g_autofree double *values = g_new(double, width *x_taps);
    uint32_t common = 0xffffffffu;
    size_t previous = SIZE_MAX;
    Sampler sampler = {raster, 0, columns, slots, values};

    choose_columns(&sampler, x, width * x_taps);
    for (size_t line = 0; line < height; line++, pixels += width) {
        size_t row = locate_sample(y, line * y_taps, height * y_taps, raster->plane.height);
        if (y_taps == 1 && row == previous) {
            memcpy(pixels, pixels - width, width * sizeof *pixels);
            continue;
        }
        previous = row;
        colour_row(&sampler, row, colours);
        if (y_taps == 2) {
            colour_row(&sampler, locate_sample(y, line * 2 + 1, height * 2, raster->plane.height),
                       lower);
            for (size_t i = 0; i < sampler.n_columns; i++)
                colours[i] = average(colours[i], lower[i]);
        }
        for (size_t i = 0; i < width; i++) {
            const size_t *taps = slots + i * x_taps;
            pixels[i] = average(colours[taps[0]], colours[taps[x_taps - 1]]);
            common &= pixels[i];
        }
    }
    if (has_nan)
        *has_nan = sampler.has_nan;
    return common >> 24 == 0xff;
}
