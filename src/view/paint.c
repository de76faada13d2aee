/* Images and heat maps of a focus. */
#include <float.h>

#include <string.h>

#include "view/private.h"

/* A fitted logarithmic range ends this far below its top, since the front of a spreading quantity
 * has ever smaller numbers. */
#define WIDEST_RATIO 1e12

AgogeBounds agoge_look_limit(const AgogeLook *look, AgogeBounds range)
{
    AgogeBounds limited = {look->has_low ? look->range.low : range.low,
                           look->has_high ? look->range.high : range.high};

    /* All the data lie beyond the one end that is fixed. */
    if (look->has_low && limited.high <= limited.low)
        limited.high = fmin(limited.low + (fabs(limited.low) ?: 1), DBL_MAX);
    else if (look->has_high && limited.high <= limited.low)
        limited.low = fmax(limited.high - (fabs(limited.high) / 2 ?: 1), -DBL_MAX);
    return limited;
}

static double find_least_positive(const AgogeSeries *series)
{
    double values[1024], least = INFINITY;

    for (size_t start = 0; start < series->length; start += G_N_ELEMENTS(values)) {
        AgogeSeries part = agoge_series_slice(series, start, G_N_ELEMENTS(values));
        agoge_series_gather(&part, NULL, part.length, values);
        for (size_t i = 0; i < part.length; i++)
            least = values[i] > 0 && values[i] < least ? values[i] : least;
    }
    return least;
}

static AgogeBounds fit_range(const AgogeFocus *focus, const AgogeScale *scale)
{
    AgogeStatistics found = agoge_subject_measure(focus->subject, focus->component);
    AgogeSeries series = agoge_focus_get_series(focus);
    double reach = fmax(-found.minimum, found.maximum);

    if (scale->is_logarithmic && !(found.maximum > 0))
        return (AgogeBounds){1, 1};
    if (scale->is_logarithmic)
        return (AgogeBounds){fmax(found.minimum > 0 ? found.minimum : find_least_positive(&series),
                                  found.maximum / WIDEST_RATIO),
                             found.maximum};
    if (found.n_finite == 0)
        return (AgogeBounds){0, 0};
    return scale->colours == AGOGE_COLOURS_DIVERGING ? (AgogeBounds){-reach, reach}
                                                     : (AgogeBounds){found.minimum, found.maximum};
}

AgogeScale agoge_focus_choose_scale(const AgogeFocus *focus)
{
    const AgogeLook *look = &focus->look;
    AgogeScale scale = {look->colours, look->range,
                        look->spacing == AGOGE_SPACING_LOGARITHMIC &&
                            look->colours != AGOGE_COLOURS_LABELS};

    if (!look->has_low || !look->has_high)
        scale.range = agoge_look_limit(look, fit_range(focus, &scale));
    return scale;
}

AgogeScale agoge_focus_choose_shades(const AgogeFocus *focus, AgogeSeries *shades)
{
    size_t vector = agoge_subject_choose_vector(focus->subject, focus->component);
    unsigned width = agoge_subject_get_vector_width(focus->subject, vector);
    AgogeFocus last = {focus->subject, .component = vector + width - 1,
                       .look.colours = focus->look.colours};
    AgogeStatistics found = agoge_subject_measure(last.subject, last.component);

    /* Equal masses would tell nothing. */
    last.component -= width == 4 && found.minimum == found.maximum;
    *shades = agoge_focus_get_series(&last);
    return agoge_focus_choose_scale(&last);
}

/* A buffer of floats may hold 0..1, or the raw values of an 8- or a 16-bit picture. The thresholds
 * leave room for overshoot, so that an animation does not flip between them. */
static double find_white(AgogeSubject *subject, unsigned first, unsigned count)
{
    AgogeScalar scalar = agoge_series_from_array(subject->array, 0).scalar;
    bool is_float = agoge_scalar_is_float(scalar);
    double peak = 0;

    if (scalar == AGOGE_UCHAR || scalar == AGOGE_USHORT)
        return scalar == AGOGE_UCHAR ? UINT8_MAX : UINT16_MAX;
    if (is_float && agoge_array_get_flags(subject->original) & AGOGE_ARRAY_UNIT_RANGE)
        return 1;
    for (unsigned i = first; i < first + count; i++)
        peak = fmax(peak, agoge_subject_measure(subject, i).maximum);
    if (is_float && peak <= 8)
        return 1;
    return peak <= 8 * UINT8_MAX ? UINT8_MAX : fmax(peak, UINT16_MAX);
}

static AgogeRaster describe_image(const AgogeFocus *focus)
{
    AgogeSubject *subject = focus->subject;
    unsigned count = (unsigned)subject->n_components, n_colours = count < 3 ? 1 : 3;
    AgogeRaster raster = {.plane = agoge_focus_get_plane(focus), .n_channels = count};
    AgogeBounds range =
        agoge_look_limit(&focus->look, (AgogeBounds){0, find_white(subject, 0, n_colours)});

    for (unsigned i = 0; i < count; i++) {
        raster.channels[i] = agoge_series_from_array(subject->array, i);
        raster.ranges[i] = i < n_colours ? range : (AgogeBounds){0, find_white(subject, i, 1)};
    }
    /* A plain buffer whose fourth component was never written is not meant to be invisible. */
    if (count > n_colours && !subject->is_picture &&
        agoge_subject_measure(subject, n_colours).maximum == 0)
        raster.n_channels = n_colours;
    return raster;
}

static AgogeRaster describe_heat(const AgogeFocus *focus, const AgogeScale *scale)
{
    return (AgogeRaster){agoge_focus_get_plane(focus), scale, 1, {agoge_focus_get_series(focus)}};
}

/* `whole` is the plane in which the painting's part is given; the raster is stretched to match. */
static void paint(AgogePainting *painting, const AgogeRaster *raster, const AgogePlane *whole)
{
    double across = (double)raster->plane.width / (double)whole->width;
    double down = (double)raster->plane.height / (double)whole->height;
    AgogeBounds x = {painting->x.low * across, painting->x.high * across};
    AgogeBounds y = {painting->y.low * down, painting->y.high * down};

    painting->is_opaque = agoge_raster_paint(raster, x, y, &painting->bitmap, &painting->has_nan);
}

/* Colour pictures stay as they are. All else is grey from its least to its greatest value, since
 * a mask of ones or the 12 bits of a microscope would be black as an image. */
void agoge_focus_paint_under(const AgogeFocus *focus, AgogePainting *painting)
{
    AgogeFocus input = {focus->under, .axis = focus->axis, .slice = focus->slice,
                        .look.colours = AGOGE_COLOURS_GREY};
    memcpy(input.look.beyond, focus->look.beyond, sizeof input.look.beyond);

    AgogePlane whole = agoge_focus_get_plane(focus);
    bool is_image =
        agoge_subject_fits_view(input.subject, AGOGE_VIEW_IMAGE) &&
        (input.subject->n_components >= 3 || (input.subject->is_picture && !painting->is_heat));

    if (!is_image)
        painting->scale = agoge_focus_choose_scale(&input);
    AgogeRaster raster =
        is_image ? describe_image(&input) : describe_heat(&input, &painting->scale);
    paint(painting, &raster, &whole);
}

static void lay_over_input(const AgogeFocus *focus, AgogePainting *painting)
{
    size_t count = painting->bitmap.width * painting->bitmap.height;
    uint32_t alpha = agoge_fraction_to_byte(focus->look.opacity ?: AGOGE_DEFAULT_OPACITY);
    uint32_t *pixels = painting->bitmap.pixels;
    g_autofree uint32_t *lower = g_new(uint32_t, count);
    AgogePainting input = *painting;

    input.bitmap.pixels = lower;
    agoge_focus_paint_under(focus, &input);
    for (size_t i = 0; i < count; i++)
        pixels[i] = agoge_colour_lay_over(agoge_colour_fade(pixels[i], alpha), lower[i]);
    painting->is_opaque = input.is_opaque;
}

void agoge_focus_paint(const AgogeFocus *focus, AgogePainting *painting)
{
    AgogeRaster raster =
        painting->is_heat ? describe_heat(focus, &painting->scale) : describe_image(focus);

    painting->scale = painting->is_heat ? agoge_focus_choose_scale(focus)
                                        : (AgogeScale){AGOGE_COLOURS_GREY, raster.ranges[0]};
    raster.hides_zero = focus->under && focus->look.under;
    paint(painting, &raster, &raster.plane);
    if (raster.hides_zero)
        lay_over_input(focus, painting);
    if (painting->is_heat && focus->look.has_arrows)
        agoge_draw_arrows(focus, painting);
}
