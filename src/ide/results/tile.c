#include "tile.h"

#include <math.h>

#include "ink.h"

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
    double white = find_white(subject, 0, n_colours);

    for (unsigned i = 0; i < count; i++) {
        raster.channels[i] = agoge_series_from_array(subject->array, i);
        raster.ranges[i].high = i < n_colours ? white : find_white(subject, i, 1);
    }
    /* A plain buffer whose fourth component was never written is not meant to be invisible. */
    if (count > n_colours && !subject->is_picture &&
        agoge_subject_measure(subject, n_colours).maximum == 0)
        raster.n_channels = n_colours;
    return raster;
}

static AgogeRaster describe_heat(const AgogeFocus *focus, bool *has_nan)
{
    AgogeStatistics statistics = agoge_subject_measure(focus->subject, focus->component);
    AgogeBounds range = {statistics.minimum, statistics.maximum};

    *has_nan = statistics.n_nan > 0;
    return (AgogeRaster){.plane = agoge_focus_get_plane(focus),
                         .is_heat = true,
                         .n_channels = 1,
                         .channels = {agoge_focus_get_series(focus)},
                         .ranges = {statistics.n_finite > 0 ? range : (AgogeBounds){0, 0}}};
}

/* `whole` is the plane in which the tile's part is given; the raster is stretched to match it. */
static GdkTexture *paint(AgogeTile *tile, const AgogeRaster *raster, const AgogePlane *whole)
{
    double across = (double)raster->plane.width / (double)whole->width;
    double down = (double)raster->plane.height / (double)whole->height;
    uint32_t *pixels = g_new(uint32_t, (size_t)tile->width * tile->height);

    tile->is_opaque &= agoge_raster_paint(
        raster, (AgogeBounds){tile->x.low * across, tile->x.high * across},
        (AgogeBounds){tile->y.low * down, tile->y.high * down}, tile->width, tile->height, pixels);
    return agoge_texture_new_take(pixels, tile->width, tile->height);
}

void agoge_tile_paint(void *job, const AgogeFocus *focus)
{
    AgogeTile *tile = job;
    AgogeRaster raster =
        tile->is_heat ? describe_heat(focus, &tile->has_nan) : describe_image(focus);

    if (tile->is_held)
        raster.ranges[0] = tile->range;
    tile->is_opaque = true;
    tile->range = raster.ranges[0];
    tile->texture = paint(tile, &raster, &raster.plane);
    if (tile->with_before) {
        AgogeFocus input = *focus;
        input.subject = focus->before;
        AgogeRaster before = describe_image(&input);
        tile->before = paint(tile, &before, &raster.plane);
    }
}

void agoge_tile_clear(void *job)
{
    AgogeTile *tile = job;

    g_clear_object(&tile->texture);
    g_clear_object(&tile->before);
}
