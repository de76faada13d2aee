#include "axes.h"

#include <float.h>
#include <math.h>

#define MARGIN 12
#define GAP 6
#define ROW_SPACING 36
#define MOST_BANDS 64
#define LONGEST_SCALE_BAR 100

static const GdkRGBA shade = {0, 0, 0, 0.6f}, white = {1, 1, 1, 1};

AgogeAxis agoge_axis_from_scale(const AgogeScale *scale, bool is_whole)
{
    AgogeBounds range = agoge_scale_get_axis(scale);

    return (AgogeAxis){range, scale->is_logarithmic ? range.high - range.low >= 2 : is_whole,
                       .is_logarithmic = scale->is_logarithmic};
}

AgogeAxis agoge_axis_calibrate(AgogeAxis axis, const AgogeSubject *subject, unsigned own)
{
    const AgogeAxisScale *scale = &subject->axes[own];
    g_autofree char *title = agoge_subject_name_axis(subject, own);

    axis.title = g_intern_string(title);
    if (scale->step != 0) {
        axis.range.low = scale->start + axis.range.low * scale->step;
        axis.range.high = scale->start + axis.range.high * scale->step;
        axis.is_whole = false;
    }
    return axis;
}

double agoge_axis_straighten(const AgogeAxis *axis, double value)
{
    return axis->is_logarithmic ? log10(value) : value;
}

AgogeBounds agoge_bounds_pad(AgogeBounds range)
{
    double margin = range.high / 25 - range.low / 25;
    if (margin == 0)
        margin = range.low == 0 ? 1 : fabs(range.low) / 10;
    return (AgogeBounds){fmax(range.low - margin, -DBL_MAX), fmin(range.high + margin, DBL_MAX)};
}

double agoge_axes_place_x(const AgogeAxes *axes, double x)
{
    return axes->area.origin.x + agoge_bounds_locate(axes->x.range, x) * axes->area.size.width;
}

double agoge_axes_place_y(const AgogeAxes *axes, double y)
{
    double rise = agoge_bounds_locate(axes->y.range, y);
    return axes->area.origin.y + (1 - rise) * axes->area.size.height;
}

double agoge_axes_read_x(const AgogeAxes *axes, double place)
{
    return agoge_bounds_interpolate(axes->x.range,
                                    (place - axes->area.origin.x) / MAX(axes->area.size.width, 1));
}

bool agoge_axes_contain(const AgogeAxes *axes, double x, double y)
{
    return graphene_rect_contains_point(&axes->area, &GRAPHENE_POINT_INIT(x, y));
}

static AgogeTicks choose_ticks(const AgogeAxis *axis, double room, double spacing)
{
    unsigned limit = axis->is_bare ? 0 : (unsigned)MAX(room / spacing + 1, 4);
    AgogeBounds range = axis->range;

    if (range.low > range.high)
        range = (AgogeBounds){range.high, range.low};
    return agoge_ticks_choose(range, limit, axis->is_whole);
}

static char *name_tick(const AgogeAxis *axis, const AgogeTicks *ticks, unsigned index)
{
    return axis->is_logarithmic ? agoge_number_abridge(pow(10, agoge_ticks_get_value(ticks, index)))
                                : agoge_ticks_to_text(ticks, index);
}

static double measure_labels(const AgogeInk *ink, const AgogeAxis *axis, const AgogeTicks *ticks)
{
    double widest = 0;
    for (unsigned i = 0; i < ticks->count; i++) {
        g_autofree char *label = name_tick(axis, ticks, i);
        widest = fmax(widest, agoge_ink_measure(ink->widget, label).width);
    }
    return widest;
}

static void draw_rows(const AgogeAxes *axes, const AgogeInk *ink, const AgogeTicks *ticks)
{
    for (unsigned i = 0; i < ticks->count; i++) {
        g_autofree char *label = name_tick(&axes->y, ticks, i);
        double y = floor(agoge_axes_place_y(axes, agoge_ticks_get_value(ticks, i)));
        agoge_ink_fill(ink, &ink->faint, axes->area.origin.x, y, axes->area.size.width, 1);
        agoge_ink_write(ink, &ink->dim, label, axes->area.origin.x - GAP, y, 1, 0.5);
    }
}

static void draw_columns(const AgogeAxes *axes, const AgogeInk *ink)
{
    const graphene_rect_t *area = &axes->area;
    AgogeTicks ticks = choose_ticks(&axes->x, area->size.width, 56);
    double spacing = measure_labels(ink, &axes->x, &ticks) + 4 * GAP;

    ticks = choose_ticks(&axes->x, area->size.width - spacing, fmax(spacing, 56));
    for (unsigned i = 0; i < ticks.count; i++) {
        g_autofree char *label = name_tick(&axes->x, &ticks, i);
        double x = floor(agoge_axes_place_x(axes, agoge_ticks_get_value(&ticks, i)));
        double last_centre = ink->width - agoge_ink_measure(ink->widget, label).width / 2 - 2;
        agoge_ink_fill(ink, &ink->faint, x, area->origin.y, 1, area->size.height);
        agoge_ink_write(ink, &ink->dim, label, fmin(x, last_centre),
                        area->origin.y + area->size.height + GAP, 0.5, 0);
    }
}

void agoge_axes_draw(AgogeAxes *axes, const AgogeInk *ink)
{
    graphene_size_t digits = agoge_ink_measure(ink->widget, "0000");
    double top = MARGIN + (axes->y.title ? digits.height + GAP : 0);
    double bottom = ink->height - 2 * GAP - digits.height * (axes->x.title ? 2 : 1);
    AgogeTicks rows = choose_ticks(&axes->y, bottom - top, ROW_SPACING);

    /* In coarse steps, so that the frame holds still while the values of an animation change. */
    double step = digits.width / 2;
    double left = MARGIN + GAP + step * fmax(ceil(measure_labels(ink, &axes->y, &rows) / step), 3);
    double right = ink->width - 2 * MARGIN;

    left = round(left);
    graphene_rect_init(&axes->area, left, top, fmax(right - left, 1), fmax(bottom - top, 1));
    draw_rows(axes, ink, &rows);
    draw_columns(axes, ink);
    agoge_ink_fill(ink, &ink->line, left - 1, top, 1, axes->area.size.height);
    agoge_ink_fill(ink, &ink->line, left - 1, bottom, axes->area.size.width + 1, 1);
    if (axes->y.title)
        agoge_ink_write(ink, &ink->dim, axes->y.title, left, top - GAP, 0, 1);
    if (axes->x.title)
        agoge_ink_write(ink, &ink->dim, axes->x.title, (left + right) / 2, ink->height - GAP / 2.0,
                        0.5, 1);
}

void agoge_axes_draw_bar(const AgogeAxes *axes, const AgogeInk *ink, const GdkRGBA *colour,
                         AgogeBounds x, double y)
{
    if (y <= axes->y.range.low)
        return;

    double left = round(agoge_axes_place_x(axes, x.low));
    double right = round(agoge_axes_place_x(axes, x.high));
    double gap = agoge_axes_place_x(axes, x.high) - agoge_axes_place_x(axes, x.low) >= 4 ? 1 : 0;
    double bottom = axes->area.origin.y + axes->area.size.height;
    double top = fmin(round(agoge_axes_place_y(axes, y)), bottom - 1);
    agoge_ink_fill(ink, colour, left, top, fmax(right - left - gap, 1), bottom - top);
}

void agoge_axes_draw_dot(const AgogeAxes *axes, const AgogeInk *ink, const GdkRGBA *colour,
                         double x, double y, double radius)
{
    graphene_rect_t bounds =
        GRAPHENE_RECT_INIT(agoge_axes_place_x(axes, x) - radius,
                           agoge_axes_place_y(axes, y) - radius, 2 * radius, 2 * radius);
    GskRoundedRect circle;

    gtk_snapshot_push_rounded_clip(ink->snapshot,
                                   gsk_rounded_rect_init_from_rect(&circle, &bounds, radius));
    gtk_snapshot_append_color(ink->snapshot, colour, &bounds);
    gtk_snapshot_pop(ink->snapshot);
}

void agoge_scale_bar_draw(const AgogeInk *ink, const AgogeFocus *focus, double zoom,
                          graphene_rect_t picture)
{
    unsigned axis = agoge_focus_get_plane_axis(focus, false);
    const char *unit = agoge_subject_get_unit(focus->subject, axis);
    double per_pixel = fabs(focus->subject->axes[axis].step) / zoom;
    double most = LONGEST_SCALE_BAR * per_pixel, power = pow(10, floor(log10(most)));
    if (!unit || !isnormal(power))
        return;

    double length = power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
    g_autofree char *number = agoge_number_abridge(length);
    g_autofree char *label = g_strconcat(number, " ", unit, NULL);
    graphene_size_t size = agoge_ink_measure(ink->widget, label);
    double width = round(length / per_pixel), left = picture.origin.x + GAP;
    double bottom = picture.origin.y + picture.size.height - GAP;

    agoge_ink_fill(ink, &shade, left, bottom - size.height - 2 * GAP,
                   fmax(width, size.width) + 2 * GAP, size.height + 2 * GAP);
    agoge_ink_write(ink, &white, label, left + GAP, bottom - GAP - 4, 0, 1);
    agoge_ink_fill(ink, &white, left + GAP, bottom - GAP - 2, width, 3);
}

void agoge_place_label_draw(const AgogeInk *ink, const AgogeFocus *focus, size_t index,
                            graphene_rect_t picture)
{
    g_autoptr(GString) label = g_string_new(NULL);
    size_t positions[2];

    agoge_focus_locate(focus, index, &positions[0], &positions[1]);
    for (int i = 0; i < 2; i++) {
        unsigned axis = agoge_focus_get_plane_axis(focus, i == 1);
        g_autofree char *place =
            agoge_subject_describe_position(focus->subject, axis, positions[i]);
        if (place)
            g_string_append_printf(label, "%s%s %s", label->len ? ", " : "",
                                   focus->subject->axes[axis].name, place);
    }
    if (label->len == 0)
        return;

    graphene_size_t size = agoge_ink_measure(ink->widget, label->str);
    double right = picture.origin.x + picture.size.width - GAP,
           bottom = picture.origin.y + picture.size.height - GAP;
    right = fmax(right, size.width + 2 * GAP);
    agoge_ink_fill(ink, &shade, right - size.width - 2 * GAP, bottom - size.height - GAP,
                   size.width + 2 * GAP, size.height + GAP);
    agoge_ink_write(ink, &white, label->str, right - GAP, bottom - GAP / 2.0, 1, 1);
}

static GdkRGBA get_colour(const AgogeScale *scale, double value)
{
    uint32_t colour = agoge_scale_get_colour(scale, value);
    return (GdkRGBA){(colour >> 16 & 0xff) / 255.f, (colour >> 8 & 0xff) / 255.f,
                     (colour & 0xff) / 255.f, 1};
}

void agoge_colour_bar_draw(const AgogeInk *ink, graphene_rect_t area, const AgogeScale *scale,
                           bool is_whole, bool has_nan)
{
    bool has_labels = scale->colours == AGOGE_COLOURS_LABELS;
    AgogeAxis axis = agoge_axis_from_scale(scale, is_whole || has_labels);
    double left = area.origin.x, width = area.size.width, top = area.origin.y;
    double height = area.size.height - (has_nan ? 2 * width : 0);
    AgogeTicks ticks = choose_ticks(&axis, height, ROW_SPACING);

    if (has_labels)
        axis.range = (AgogeBounds){round(axis.range.low) - 0.5, round(axis.range.high) + 0.5};
    int n_bands =
        has_labels ? (int)CLAMP(axis.range.high - axis.range.low, 1, MOST_BANDS) : MOST_BANDS;
    for (int i = 0; i < n_bands; i++) {
        double value = agoge_bounds_interpolate(axis.range, 1 - (i + 0.5) / n_bands);
        GdkRGBA colour = get_colour(scale, axis.is_logarithmic ? pow(10, value) : value);
        double y = round(top + height * i / n_bands);
        agoge_ink_fill(ink, &colour, left, y, width, round(top + height * (i + 1) / n_bands) - y);
    }
    for (unsigned i = 0; i < ticks.count; i++) {
        g_autofree char *label = name_tick(&axis, &ticks, i);
        double rise = agoge_bounds_locate(axis.range, agoge_ticks_get_value(&ticks, i));
        double y = floor(top + (1 - rise) * (height - 1));
        agoge_ink_fill(ink, &ink->line, left + width, y, 3, 1);
        agoge_ink_write(ink, &ink->dim, label, left + width + GAP, y, 0, 0.5);
    }
    if (has_nan) {
        GdkRGBA colour = get_colour(scale, NAN);
        double y = top + height + width;
        agoge_ink_fill(ink, &colour, left, y, width, width);
        agoge_ink_write(ink, &ink->dim, scale->is_logarithmic ? "NaN, < 0" : "NaN",
                        left + width + GAP, y + width / 2, 0, 0.5);
    }
}
