#include <agoge/unstable/chart.h>

#include <math.h>
#include <string.h>

#define N_HEAT_COLOURS 256
#define NAN_COLOUR 0xffff3b5cu

static uint32_t encode_srgb(double linear)
{
    linear = CLAMP(linear, 0, 1);
    double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint32_t)lround(255 * encoded);
}

/* A helix through Oklab, a space in which equal steps look equal. Chroma dips where sRGB has no
 * strong blue-greens. */
static uint32_t compute_heat_colour(double fraction)
{
    double lightness = 0.27 + 0.66 * fraction;
    double chroma = 0.088 + 0.26 * (fraction - 0.44) * (fraction - 0.44);
    double hue = (305 - 203 * fraction) * G_PI / 180;
    double a = chroma * cos(hue), b = chroma * sin(hue);

    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return 0xff000000u | encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

static const uint32_t *get_heat_colours(void)
{
    static uint32_t colours[N_HEAT_COLOURS];
    static gsize is_ready;

    if (g_once_init_enter(&is_ready)) {
        for (int i = 0; i < N_HEAT_COLOURS; i++)
            colours[i] = compute_heat_colour(i / (N_HEAT_COLOURS - 1.0));
        g_once_init_leave(&is_ready, 1);
    }
    return colours;
}

/* NaN gives 0. */
static inline uint32_t to_byte(double fraction)
{
    return fraction > 0 ? (uint32_t)(MIN(fraction, 1) * 255 + 0.5) : 0;
}

uint32_t agoge_heat_get_colour(double fraction)
{
    return isnan(fraction) ? NAN_COLOUR : get_heat_colours()[to_byte(fraction)];
}

/* Colours rows of the plane, at the columns that the pixels need, each column once. */
typedef struct {
    const AgogeRaster *raster;
    size_t n_columns;
    size_t *columns; /* in elements from the start of a row */
    size_t *slots;   /* for each sample, its place in `columns` */
    double *values;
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

/* Leaves the channel's values as fractions of its range. */
static void read_channel(Sampler *sampler, unsigned channel, size_t row)
{
    const AgogeRaster *raster = sampler->raster;
    AgogeSeries series = agoge_series_slice(
        &raster->channels[channel], raster->plane.start + row * raster->plane.y_step, SIZE_MAX);
    AgogeBounds range = raster->ranges[channel];
    double scale = 1 / (range.high - range.low);
    bool is_plain = isnormal(scale);
    double *values = sampler->values;

    agoge_series_gather(&series, sampler->columns, sampler->n_columns, values);
    for (size_t i = 0; i < sampler->n_columns; i++)
        values[i] =
            is_plain ? (values[i] - range.low) * scale : agoge_bounds_locate(range, values[i]);
}

static uint32_t apply_alpha(uint32_t colour, uint32_t alpha)
{
    uint32_t result = alpha << 24;
    for (int shift = 0; shift < 24; shift += 8)
        result |= ((colour >> shift & 0xff) * alpha + 127) / 255 << shift;
    return result;
}

static void colour_row(Sampler *sampler, size_t row, uint32_t *colours)
{
    const AgogeRaster *raster = sampler->raster;
    const double *values = sampler->values;
    size_t count = sampler->n_columns;

    if (raster->is_heat) {
        const uint32_t *heat = get_heat_colours();
        read_channel(sampler, 0, row);
        for (size_t i = 0; i < count; i++)
            colours[i] = isnan(values[i]) ? NAN_COLOUR : heat[to_byte(values[i])];
        return;
    }

    unsigned n_colours = raster->n_channels < 3 ? 1 : 3;
    for (size_t i = 0; i < count; i++)
        colours[i] = 0xff000000u;
    for (unsigned channel = 0; channel < n_colours; channel++) {
        uint32_t spread = n_colours == 1 ? 0x010101u : 0x010000u >> 8 * channel;
        read_channel(sampler, channel, row);
        for (size_t i = 0; i < count; i++)
            colours[i] |= to_byte(values[i]) * spread;
    }
    if (raster->n_channels > n_colours) {
        read_channel(sampler, n_colours, row);
        for (size_t i = 0; i < count; i++)
            if (!(values[i] >= 1))
                colours[i] = apply_alpha(colours[i], to_byte(values[i]));
    }
}

/* Of all four bytes at once. */
static inline uint32_t average(uint32_t a, uint32_t b)
{
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7fu);
}

bool agoge_raster_paint(const AgogeRaster *raster, AgogeBounds x, AgogeBounds y, size_t width,
                        size_t height, uint32_t *pixels)
{
    g_return_val_if_fail(raster->plane.width > 0 && raster->plane.height > 0, false);

    size_t x_taps = x.high - x.low > (double)width + 0.5 ? 2 : 1;
    size_t y_taps = y.high - y.low > (double)height + 0.5 ? 2 : 1;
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
    return common >> 24 == 0xff;
}
