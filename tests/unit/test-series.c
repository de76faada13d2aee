#include <agoge/unstable/chart.h>

#include <float.h>
#include <math.h>

#define SERIES(numbers, scalar) \
    ((AgogeSeries){numbers, scalar, sizeof(numbers)[0], G_N_ELEMENTS(numbers)})

static void test_components(void)
{
    const AgogeField fields[] = {
        {"pos", agoge_type_from_name("float3"), 0},
        {"ids", agoge_type_array(agoge_type_from_name("short2"), 2), 16},
        {"mass", agoge_type_from_name("double"), 24},
    };
    const AgogeType *type = agoge_type_struct("Body", 32, 16, fields, 3);
    const char *names[] = {"pos.x",    "pos.y",    "pos.z",    "ids[0].x",
                           "ids[0].y", "ids[1].x", "ids[1].y", "mass"};
    const size_t offsets[] = {0, 4, 8, 16, 18, 20, 22, 24};

    g_assert_cmpuint(agoge_type_count_components(type), ==, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = agoge_type_name_component(type, i);
        g_assert_cmpstr(name, ==, names[i]);
        g_assert_cmpuint(agoge_type_get_component(type, i).offset, ==, offsets[i]);
    }
    g_autofree char *last = agoge_type_name_component(agoge_type_from_name("int16"), 15);
    g_assert_cmpstr(last, ==, "sf");
}

static void test_measure(void)
{
    /* Far from zero, a sum of squares would lose the deviation. */
    static double numbers[5003] = {[5000] = NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 5000; i++)
        numbers[i] = 1e12 + i;
    AgogeStatistics found;

    agoge_series_measure(&SERIES(numbers, AGOGE_DOUBLE), &found);
    g_assert_cmpuint(found.n_finite, ==, 5000);
    g_assert_cmpuint(found.n_nan, ==, 1);
    g_assert_cmpuint(found.n_infinite, ==, 2);
    g_assert_cmpfloat(found.minimum, ==, 1e12);
    g_assert_cmpfloat(found.maximum, ==, 1e12 + 4999);
    g_assert_cmpfloat_with_epsilon(found.mean, 1e12 + 2499.5, 1e-3);
    g_assert_cmpfloat_with_epsilon(found.deviation, sqrt((5000.0 * 5000 - 1) / 12), 1e-3);
}

static void test_decimation_keeps_spikes(void)
{
    static float numbers[30000] = {[9999] = 7, [10000] = -3, [10001] = INFINITY};
    for (int i = 20000; i < 30000; i++)
        numbers[i] = NAN;
    AgogeBounds parts[3];

    agoge_series_decimate(&SERIES(numbers, AGOGE_FLOAT), 3, parts);
    g_assert_true(parts[0].low == 0 && parts[0].high == 7);
    g_assert_true(parts[1].low == -3 && parts[1].high == 0);
    g_assert_true(isnan(parts[2].low) && isnan(parts[2].high));
}

static AgogeHistogram bin(AgogeSeries series)
{
    AgogeStatistics statistics;
    AgogeHistogram histogram;

    agoge_series_measure(&series, &statistics);
    agoge_series_bin(&series, &statistics, &histogram);
    return histogram;
}

static void test_integer_bins_are_even(void)
{
    int32_t numbers[1000];
    for (int i = 0; i < 1000; i++)
        numbers[i] = i - 300;

    AgogeHistogram histogram = bin(SERIES(numbers, AGOGE_INT));
    g_assert_cmpuint(histogram.n_bins, >=, 10);
    for (unsigned i = 1; i + 1 < histogram.n_bins; i++)
        g_assert_cmpuint(histogram.counts[i], ==, histogram.counts[0]);

    const uint8_t bytes[] = {0, 255, 255, 7};
    histogram = bin(SERIES(bytes, AGOGE_UCHAR));
    g_assert_cmpuint(histogram.n_bins, ==, 256);
    g_assert_cmpuint(histogram.counts[7], ==, 1);
    g_assert_cmpuint(histogram.counts[255], ==, 2);
}

static void test_bins_at_the_extremes(void)
{
    const double wide[] = {-DBL_MAX, DBL_MAX, DBL_MAX, NAN}, same[] = {3, 3}, none[] = {NAN};

    AgogeHistogram histogram = bin(SERIES(wide, AGOGE_DOUBLE));
    g_assert_cmpuint(histogram.counts[0], ==, 1);
    g_assert_cmpuint(histogram.counts[histogram.n_bins - 1], ==, 2);
    g_assert_cmpuint(bin(SERIES(same, AGOGE_DOUBLE)).counts[0], ==, 2);
    g_assert_cmpuint(bin(SERIES(none, AGOGE_DOUBLE)).n_bins, ==, 0);
}

static void assert_ticks(double low, double high, bool whole, const char *expected)
{
    AgogeTicks ticks = agoge_ticks_choose((AgogeBounds){low, high}, 6, whole);
    g_autoptr(GString) all = g_string_new(NULL);

    for (unsigned i = 0; i < ticks.count; i++) {
        g_autofree char *label = agoge_ticks_to_text(&ticks, i);
        g_string_append_printf(all, i > 0 ? " %s" : "%s", label);
    }
    g_assert_cmpstr(all->str, ==, expected);
}

static void test_ticks(void)
{
    assert_ticks(0, 1, false, "0 0.2 0.4 0.6 0.8 1.0");
    assert_ticks(-0.11, 0.3, false, "-0.1 0 0.1 0.2 0.3");
    assert_ticks(0, 2, true, "0 1 2");
    assert_ticks(0, 99999999, true, "0 2e+07 4e+07 6e+07 8e+07");
    assert_ticks(99999990, 99999999, true, "99999990 99999992 99999994 99999996 99999998");
    assert_ticks(-DBL_MAX, DBL_MAX, false, "-1e+308 0 1e+308");
    assert_ticks(-2.5, -2.5, false, "-2.5");
    assert_ticks(NAN, NAN, false, "");
}

/* CIE L*, which is independent of the space in which the colours are computed. */
static double measure_lightness(uint32_t colour)
{
    const double weights[] = {0.0722, 0.7152, 0.2126};
    double luminance = 0;

    for (int i = 0; i < 3; i++) {
        double v = (colour >> 8 * i & 0xff) / 255.0;
        luminance += weights[i] * (v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4));
    }
    return 116 * cbrt(luminance) - 16;
}

static void test_heat_lightness_rises_evenly(void)
{
    for (int i = 0; i < 15; i++) {
        double rise = measure_lightness(agoge_colour_map_get(AGOGE_COLOURS_HEAT, (i + 1) / 15.0)) -
                      measure_lightness(agoge_colour_map_get(AGOGE_COLOURS_HEAT, i / 15.0));
        g_assert_cmpfloat_with_epsilon(rise, 5.2, 1.2);
    }
    g_assert_cmphex(agoge_colour_map_get(AGOGE_COLOURS_HEAT, INFINITY), ==,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, 1));
    g_assert_cmphex(agoge_colour_map_get(AGOGE_COLOURS_HEAT, NAN), !=,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, 0));
}

static void test_paint(void)
{
    const uint8_t rgba[] = {255, 0, 0, 255, 0, 0, 255, 128};
    AgogeRaster raster = {.plane = {0, 2, 1, 1, 2}, .n_channels = 4};
    for (int i = 0; i < 4; i++) {
        raster.channels[i] = (AgogeSeries){rgba + i, AGOGE_UCHAR, 4, 2};
        raster.ranges[i] = (AgogeBounds){0, 255};
    }
    const uint32_t red = 0xffff0000, blue = 0x80000080;
    const uint32_t crisp[] = {red, red, blue, blue, red, red, blue, blue};
    AgogeBounds x = {0, 2}, y = {0, 1};
    uint32_t pixels[8];

    g_assert_false(agoge_raster_paint(&raster, x, y, &(AgogeBitmap){4, 2, pixels}, NULL));
    g_assert_cmpmem(pixels, sizeof pixels, crisp, sizeof crisp);

    raster.n_channels = 3;
    g_assert_true(agoge_raster_paint(&raster, x, y, &(AgogeBitmap){1, 1, pixels}, NULL));
    g_assert_cmphex(pixels[0], ==, 0xff7f007f);
}

static void test_paint_a_slice(void)
{
    /* The plane x = 1 of a 2x2x2 volume. */
    const float volume[] = {9, 0, 9, 4, 9, NAN, 9, 2};
    AgogeRaster raster = {
        {1, 2, 2, 2, 4}, &(AgogeScale){.range = {0, 4}}, 1, {SERIES(volume, AGOGE_FLOAT)}};
    const double fractions[] = {0, 1, NAN, 0.5};
    uint32_t pixels[4];

    agoge_raster_paint(&raster, (AgogeBounds){0, 2}, (AgogeBounds){0, 2},
                       &(AgogeBitmap){2, 2, pixels}, NULL);
    for (int i = 0; i < 4; i++)
        g_assert_cmphex(pixels[i], ==, agoge_colour_map_get(AGOGE_COLOURS_HEAT, fractions[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/series/components", test_components);
    g_test_add_func("/series/measure", test_measure);
    g_test_add_func("/series/decimation-keeps-spikes", test_decimation_keeps_spikes);
    g_test_add_func("/series/integer-bins-are-even", test_integer_bins_are_even);
    g_test_add_func("/series/bins-at-the-extremes", test_bins_at_the_extremes);
    g_test_add_func("/chart/ticks", test_ticks);
    g_test_add_func("/chart/heat-lightness-rises-evenly", test_heat_lightness_rises_evenly);
    g_test_add_func("/chart/paint", test_paint);
    g_test_add_func("/chart/paint-a-slice", test_paint_a_slice);
    return g_test_run();
}
