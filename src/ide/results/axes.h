/* The frame of a chart, with ticks, a grid and titles, and the marks that go in it. */
#pragma once

#include "ink.h"

typedef struct {
    AgogeBounds range;
    bool is_whole;       /* ticks stand on whole numbers only */
    bool is_bare;        /* no ticks, as for bars that the caller names */
    const char *title;   /* or NULL */
    bool is_logarithmic; /* its range and all values are exponents of ten */
} AgogeAxis;

typedef struct {
    AgogeAxis x, y;
    graphene_rect_t area; /* inside the frame; agoge_axes_draw() sets it */
} AgogeAxes;

/* `is_whole` is for numbers that are; a logarithmic axis decides that itself. */
AgogeAxis agoge_axis_from_scale(const AgogeScale *scale, bool is_whole);

/* An axis over positions along one of a subject's, in its units if it has any. Its range only
 * serves to draw the frame. */
AgogeAxis agoge_axis_calibrate(AgogeAxis axis, const AgogeSubject *subject, unsigned own);

/* A value as the axis counts it. */
double agoge_axis_straighten(const AgogeAxis *axis, double value);

static inline bool agoge_focus_is_whole(const AgogeFocus *focus)
{
    AgogeSeries series = agoge_focus_get_series(focus);
    return agoge_series_is_whole(&series);
}

/* With a margin, and with some height even if the ends are equal. */
AgogeBounds agoge_bounds_pad(AgogeBounds range);

void agoge_axes_draw(AgogeAxes *axes, const AgogeInk *ink);

/* From values to the widget's coordinates, and back. */
double agoge_axes_place_x(const AgogeAxes *axes, double x);
double agoge_axes_place_y(const AgogeAxes *axes, double y);
double agoge_axes_read_x(const AgogeAxes *axes, double place);
bool agoge_axes_contain(const AgogeAxes *axes, double x, double y);

/* From the bottom of the frame up to `y`. A value above the bottom always shows. */
void agoge_axes_draw_bar(const AgogeAxes *axes, const AgogeInk *ink, const GdkRGBA *colour,
                         AgogeBounds x, double y);
void agoge_axes_draw_dot(const AgogeAxes *axes, const AgogeInk *ink, const GdkRGBA *colour,
                         double x, double y, double radius);

/* Over the `picture` of a plane that is calibrated: a bar of a round length, where `zoom` is the
 * width of an element; and where an element lies, for which the readout often has no room. */
void agoge_scale_bar_draw(const AgogeInk *ink, const AgogeFocus *focus, double zoom,
                          graphene_rect_t picture);
void agoge_place_label_draw(const AgogeInk *ink, const AgogeFocus *focus, size_t index,
                            graphene_rect_t picture);

/* The scale's colours from the bottom of `area` to its top, with ticks on its right. */
void agoge_colour_bar_draw(const AgogeInk *ink, graphene_rect_t area, const AgogeScale *scale,
                           bool is_whole, bool has_nan);
