/* The colour maps. Each is a path through Oklab, a space in which equal steps look equal. */
#include "view/private.h"

#define N_COLOURS (UINT8_MAX + 1)
#define N_HUES 36
#define N_CANDIDATES (N_HUES * 5 * 2)

static uint32_t encode_srgb(double linear)
{
    linear = CLAMP(linear, 0, 1);
    double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint32_t)lround(255 * encoded);
}

/* The hue is in degrees. */
static uint32_t from_oklab(double lightness, double chroma, double hue)
{
    double a = chroma * cos(hue * G_PI / 180), b = chroma * sin(hue * G_PI / 180);
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);

    return 0xff000000u | encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

/* Chroma dips where sRGB has no strong blue-greens. */
static uint32_t compute_heat(double fraction)
{
    return from_oklab(0.27 + 0.66 * fraction, 0.088 + 0.26 * (fraction - 0.44) * (fraction - 0.44),
                      305 - 203 * fraction);
}

static uint32_t compute_grey(double fraction)
{
    return 0xff000000u | agoge_fraction_to_byte(fraction) * 0x010101u;
}

static uint32_t compute_fire(double fraction)
{
    return from_oklab(0.08 + 0.9 * fraction, 0.02 + 0.17 * sin(G_PI * fraction * 0.94),
                      -70 + 175 * fraction);
}

/* The two halves have the same lightness, so that neither sign looks larger. */
static uint32_t compute_diverging(double fraction)
{
    double distance = fabs(2 * fraction - 1);

    return from_oklab(0.975 - 0.575 * distance, 0.165 * sin(0.62 * G_PI * distance),
                      fraction < 0.5 ? 235 + 30 * distance : 50 - 28 * distance);
}

static uint32_t compute_cyclic(double fraction)
{
    return from_oklab(0.72, 0.122, 20 + 360 * fraction);
}

static int measure_difference(uint32_t a, uint32_t b)
{
    int sum = 0;

    for (int shift = 0; shift < 24; shift += 8) {
        int difference = (int)(a >> shift & 0xff) - (int)(b >> shift & 0xff);
        sum += difference * difference;
    }
    return sum;
}

/* 0 is black. Each label then gets the colour that differs most from all before it, and from NaN's.
 */
static void choose_labels(uint32_t *table, uint32_t nan)
{
    uint32_t candidates[N_CANDIDATES];
    int nearest[N_CANDIDATES];

    for (int i = 0; i < N_CANDIDATES; i++) {
        int ring = i / N_HUES, level = ring / 2;
        candidates[i] =
            from_oklab(0.48 + 0.1 * level, ring % 2 ? 0.16 : 0.08, 360.0 / N_HUES * (i % N_HUES));
        nearest[i] = measure_difference(candidates[i], nan);
    }
    table[0] = 0xff000000u;
    for (int label = 1; label < N_COLOURS; label++) {
        int best = 0;
        for (int i = 0; i < N_CANDIDATES; i++) {
            nearest[i] = MIN(nearest[i], measure_difference(candidates[i], table[label - 1]));
            best = nearest[i] > nearest[best] ? i : best;
        }
        table[label] = candidates[best];
    }
}

static const struct {
    uint32_t (*compute)(double fraction); /* NULL for labels */
    uint32_t nan;                         /* unlike any colour of the map */
} maps[AGOGE_N_COLOUR_MAPS] = {
    [AGOGE_COLOURS_HEAT] = {compute_heat, 0xffff3b5cu},
    [AGOGE_COLOURS_GREY] = {compute_grey, 0xffff3b5cu},
    [AGOGE_COLOURS_FIRE] = {compute_fire, 0xff00d5a0u},
    [AGOGE_COLOURS_DIVERGING] = {compute_diverging, 0xff00b050u},
    [AGOGE_COLOURS_CYCLIC] = {compute_cyclic, 0xff000000u},
    [AGOGE_COLOURS_LABELS] = {NULL, 0xffffffffu},
};

static const uint32_t *get_table(AgogeColourMap map)
{
    static uint32_t tables[AGOGE_N_COLOUR_MAPS][N_COLOURS];
    static gsize is_ready[AGOGE_N_COLOUR_MAPS];

    if (g_once_init_enter(&is_ready[map])) {
        if (!maps[map].compute)
            choose_labels(tables[map], maps[map].nan);
        for (int i = 0; maps[map].compute && i < N_COLOURS; i++)
            tables[map][i] = maps[map].compute((double)i / UINT8_MAX);
        g_once_init_leave(&is_ready[map], 1);
    }
    return tables[map];
}

uint32_t agoge_colour_map_get(AgogeColourMap map, double fraction)
{
    return isnan(fraction) ? maps[map].nan : get_table(map)[agoge_fraction_to_byte(fraction)];
}

static double straighten(const AgogeScale *scale, double value)
{
    return scale->is_logarithmic ? log10(value) : value;
}

AgogeBounds agoge_scale_get_axis(const AgogeScale *scale)
{
    return (AgogeBounds){straighten(scale, scale->range.low), straighten(scale, scale->range.high)};
}

double agoge_scale_locate(const AgogeScale *scale, double value)
{
    return agoge_bounds_locate(agoge_scale_get_axis(scale), straighten(scale, value));
}

/* Only 0 gets the table's first colour. The others repeat. */
static double locate_label(double value)
{
    double label = round(value), rest = fmod(label - 1, UINT8_MAX);

    return label == 0 ? 0 : (rest + (rest < 0 ? UINT8_MAX : 0) + 1) / UINT8_MAX;
}

bool agoge_scale_colour(const AgogeScale *scale, const double *values, size_t count,
                        uint32_t *colours)
{
    const uint32_t *table = get_table(scale->colours);
    AgogeBounds axis = agoge_scale_get_axis(scale);
    double factor = 1 / (axis.high - axis.low);
    bool is_plain = isnormal(factor), has_nan = false;

    for (size_t i = 0; i < count; i++) {
        double fraction = scale->colours == AGOGE_COLOURS_LABELS ? locate_label(values[i])
                          : is_plain ? (straighten(scale, values[i]) - axis.low) * factor
                                     : agoge_bounds_locate(axis, straighten(scale, values[i]));
        has_nan |= isnan(fraction);
        colours[i] =
            isnan(fraction) ? maps[scale->colours].nan : table[agoge_fraction_to_byte(fraction)];
    }
    return has_nan;
}

uint32_t agoge_scale_get_colour(const AgogeScale *scale, double value)
{
    uint32_t colour;

    agoge_scale_colour(scale, &value, 1, &colour);
    return colour;
}

/* Either end of a map would vanish against a light or a dark background. */
uint32_t agoge_scale_get_dot_colour(const AgogeScale *scale, double value)
{
    double fraction = agoge_scale_locate(scale, value);

    if (scale->colours > AGOGE_COLOURS_FIRE || isnan(fraction))
        return agoge_scale_get_colour(scale, value);
    return agoge_colour_map_get(scale->colours, 0.2 + 0.68 * CLAMP(fraction, 0, 1));
}
