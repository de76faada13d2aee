#include "view/private.h"

static void cover(const AgogeBitmap *bitmap, ptrdiff_t x, ptrdiff_t y, double share,
                  uint32_t colour)
{
    if (x < 0 || y < 0 || (size_t)x >= bitmap->width || (size_t)y >= bitmap->height)
        return;
    uint32_t *pixel = &bitmap->pixels[(size_t)y * bitmap->width + (size_t)x];
    *pixel =
        agoge_colour_lay_over(agoge_colour_fade(colour, agoge_fraction_to_byte(share)), *pixel);
}

/* Walks along the longer direction, and at each step covers the pixels across the line. */
void agoge_bitmap_draw_line(const AgogeBitmap *bitmap, AgogePixelPlace from, AgogePixelPlace to,
                            double thickness, uint32_t colour)
{
    bool is_steep = fabs(to.y - from.y) > fabs(to.x - from.x);
    AgogePixelPlace a = is_steep ? (AgogePixelPlace){from.y, from.x} : from;
    AgogePixelPlace b = is_steep ? (AgogePixelPlace){to.y, to.x} : to;
    double slope = (b.y - a.y) / (b.x - a.x), half = thickness / 2 * sqrt(1 + slope * slope);
    double side = (double)MAX(bitmap->width, bitmap->height);
    if (!isfinite(slope))
        return;

    ptrdiff_t end = (ptrdiff_t)CLAMP(ceil(MAX(a.x, b.x)), 0, side);
    for (ptrdiff_t i = (ptrdiff_t)CLAMP(MIN(a.x, b.x), 0, side); i < end; i++) {
        double middle = a.y + slope * ((double)i + 0.5 - a.x);
        double along = MIN((double)i + 1, MAX(a.x, b.x)) - MAX((double)i, MIN(a.x, b.x));
        ptrdiff_t last = (ptrdiff_t)CLAMP(middle + half, -1, side);
        for (ptrdiff_t j = (ptrdiff_t)CLAMP(middle - half, 0, side); j <= last; j++) {
            double across = MIN((double)j + 1, middle + half) - MAX((double)j, middle - half);
            cover(bitmap, is_steep ? j : i, is_steep ? i : j, along * across, colour);
        }
    }
}

void agoge_bitmap_draw_dot(const AgogeBitmap *bitmap, AgogePixelPlace centre, double radius,
                           uint32_t colour)
{
    if (!(centre.x > -radius && centre.x < (double)bitmap->width + radius && centre.y > -radius &&
          centre.y < (double)bitmap->height + radius))
        return;
    for (ptrdiff_t y = (ptrdiff_t)(centre.y - radius - 1); y <= (ptrdiff_t)(centre.y + radius + 1);
         y++) {
        for (ptrdiff_t x = (ptrdiff_t)(centre.x - radius - 1);
             x <= (ptrdiff_t)(centre.x + radius + 1); x++) {
            double right = (double)x + 0.5 - centre.x, down = (double)y + 0.5 - centre.y;
            cover(bitmap, x, y, radius + 0.5 - sqrt(right * right + down * down), colour);
        }
    }
}
