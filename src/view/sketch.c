/* Plots and point clouds for movies and notebooks, which have no toolkit to draw them. */
#include "view/private.h"

#define PAPER 0xffffffffu
#define RULE 0xffc8c8c8u
#define CURVE 0xff1c71d8u
#define NIGHT 0xff0c0c14u
#define MARGIN 0.03

static void clear(const AgogeBitmap *bitmap, uint32_t colour)
{
    for (size_t i = 0; i < bitmap->width * bitmap->height; i++)
        bitmap->pixels[i] = colour;
}

static void widen(AgogeBounds *axis, AgogeBounds range)
{
    *axis = (AgogeBounds){fmin(axis->low, range.low), fmax(axis->high, range.high)};
}

/* Far enough out, a line leaves the picture as good as straight up. */
static double place(double fraction, size_t side)
{
    return (MARGIN + (1 - 2 * MARGIN) * CLAMP(fraction, -1e3, 1e3)) * (double)side;
}

void agoge_sketch_plot(const AgogeFocus *focus, const AgogeBitmap *bitmap, AgogeBounds axes[2])
{
    AgogeSeries series = agoge_focus_get_series(focus);
    AgogeScale scale = agoge_focus_choose_scale(focus);
    size_t count = MIN(series.length, bitmap->width);
    g_autofree AgogeBounds *parts = g_new(AgogeBounds, count);
    AgogePixelPlace last = {NAN, NAN};

    widen(&axes[0], (AgogeBounds){0, (double)series.length - 1});
    if (agoge_subject_measure(focus->subject, focus->component).n_finite > 0)
        widen(&axes[1], scale.range);
    scale.range = axes[1];
    clear(bitmap, PAPER);
    double zero = floor(place(1 - agoge_scale_locate(&scale, 0), bitmap->height)) + 0.5;
    agoge_bitmap_draw_line(bitmap, (AgogePixelPlace){0, zero},
                           (AgogePixelPlace){(double)bitmap->width, zero}, 1, RULE);

    agoge_series_decimate(&series, count, parts);
    for (size_t i = 0; i < 2 * count; i++) {
        size_t part = i / 2, index = part * series.length / count;
        double value = i % 2 ? parts[part].high : parts[part].low;
        AgogePixelPlace next = {place(agoge_bounds_locate(axes[0], (double)index), bitmap->width),
                                place(1 - agoge_scale_locate(&scale, value), bitmap->height)};
        agoge_bitmap_draw_line(bitmap, last, next, 2, CURVE);
        agoge_bitmap_draw_dot(bitmap, next, count * 10 < bitmap->width ? 3 : 1, CURVE);
        last = next;
    }
}

/* Both axes get the same scale. */
static void fit_square(const AgogeFocus *focus, size_t vector, AgogeBounds axes[2])
{
    double radius = 0;

    for (unsigned i = 0; i < 2; i++) {
        AgogeStatistics found = agoge_subject_measure(focus->subject, vector + i);
        widen(&axes[i],
              agoge_look_limit(&focus->look, (AgogeBounds){found.minimum, found.maximum}));
        radius = fmax(radius, axes[i].high / 2 - axes[i].low / 2);
    }
    for (unsigned i = 0; i < 2; i++) {
        double middle = agoge_bounds_interpolate(axes[i], 0.5);
        axes[i] = (AgogeBounds){middle - radius, middle + radius};
    }
}

void agoge_sketch_points(const AgogeFocus *focus, const AgogeBitmap *bitmap, AgogeBounds axes[2])
{
    size_t vector = agoge_subject_choose_vector(focus->subject, focus->component);
    AgogeSeries x = agoge_subject_get_series(focus->subject, vector);
    AgogeSeries y = agoge_subject_get_series(focus->subject, vector + 1), shades;
    AgogeScale scale = agoge_focus_choose_shades(focus, &shades);
    double radius = CLAMP((double)bitmap->width / 12 / sqrt((double)x.length), 0.8, 4);

    fit_square(focus, vector, axes);
    clear(bitmap, NIGHT);
    for (size_t i = 0; i < x.length; i++) {
        AgogePixelPlace spot = {
            place(agoge_bounds_locate(axes[0], agoge_series_get(&x, i)), bitmap->width),
            place(1 - agoge_bounds_locate(axes[1], agoge_series_get(&y, i)), bitmap->height)};
        agoge_bitmap_draw_dot(bitmap, spot, radius,
                              agoge_scale_get_dot_colour(&scale, agoge_series_get(&shades, i)));
    }
}
