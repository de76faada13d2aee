/* What the files of this folder share. Colours are as in <agoge/unstable/chart.h>. */
#pragma once

#include <agoge/unstable/painting.h>
#include <math.h>

/* NaN gives 0. */
static inline uint32_t agoge_fraction_to_byte(double fraction)
{
    return fraction > 0 ? (uint32_t)(MIN(fraction, 1) * 255 + 0.5) : 0;
}

/* All four bytes times `alpha` / 255, rounded, two at a time. */
static inline uint32_t agoge_colour_fade(uint32_t colour, uint32_t alpha)
{
    uint32_t even = (colour & 0xff00ffu) * alpha + 0x800080u;
    uint32_t odd = (colour >> 8 & 0xff00ffu) * alpha + 0x800080u;

    return ((even + (even >> 8 & 0xff00ffu)) >> 8 & 0xff00ffu) |
           ((odd + (odd >> 8 & 0xff00ffu)) & 0xff00ff00u);
}

static inline uint32_t agoge_colour_lay_over(uint32_t upper, uint32_t lower)
{
    return upper + agoge_colour_fade(lower, 255 - (upper >> 24));
}

/* colours.c: returns whether any value has got the colour of NaN. */
bool agoge_scale_colour(const AgogeScale *scale, const double *values, size_t count,
                        uint32_t *colours);

/* A place in pixels. The middle of the first one is 0.5, 0.5. */
typedef struct {
    double x, y;
} AgogePixelPlace;

/* lines.c: with smooth edges. What lies outside is left out. */
void agoge_bitmap_draw_line(const AgogeBitmap *bitmap, AgogePixelPlace from, AgogePixelPlace to,
                            double thickness, uint32_t colour);
void agoge_bitmap_draw_dot(const AgogeBitmap *bitmap, AgogePixelPlace centre, double radius,
                           uint32_t colour);

/* arrows.c: over a finished painting. */
void agoge_draw_arrows(const AgogeFocus *focus, const AgogePainting *painting);

/* sketch.c: charts with no text. They widen `axes`, x and y, as far as the data need; those start
 * as NaN. */
void agoge_sketch_plot(const AgogeFocus *focus, const AgogeBitmap *bitmap, AgogeBounds axes[2]);
void agoge_sketch_points(const AgogeFocus *focus, const AgogeBitmap *bitmap, AgogeBounds axes[2]);
