/* Arrows for a field of vectors. They point as the indices grow: x to the right, and y down. */
#include "view/private.h"

/* In pixels of an ordinary screen. */
#define LEAST_SPACING 22
#define THICKNESS 1.3
#define SHORTEST 1.5
#define LONGEST_HEAD 7

static uint32_t choose_contrast(const AgogeBitmap *bitmap, AgogePixelPlace spot)
{
    size_t x = (size_t)CLAMP(spot.x, 0, (double)bitmap->width - 1);
    size_t y = (size_t)CLAMP(spot.y, 0, (double)bitmap->height - 1);
    uint32_t colour = bitmap->pixels[y * bitmap->width + x];
    uint32_t luma = (3 * (colour >> 16 & 0xff) + 6 * (colour >> 8 & 0xff) + (colour & 0xff)) / 10;

    return luma > 150 ? 0xff101010u : 0xffffffffu;
}

static void draw_arrow(const AgogeBitmap *bitmap, AgogePixelPlace middle, AgogePixelPlace span,
                       double density)
{
    double length = sqrt(span.x * span.x + span.y * span.y);
    if (!(length >= SHORTEST * density))
        return;

    uint32_t colour = choose_contrast(bitmap, middle);
    double head = fmin(0.35, LONGEST_HEAD * density / length), thickness = THICKNESS * density;
    AgogePixelPlace tip = {middle.x + span.x / 2, middle.y + span.y / 2};
    agoge_bitmap_draw_line(bitmap, (AgogePixelPlace){tip.x - span.x, tip.y - span.y}, tip,
                           thickness, colour);
    for (int side = -1; side <= 1; side += 2) {
        AgogePixelPlace barb = {tip.x - head * (span.x + side * span.y / 2),
                                tip.y - head * (span.y - side * span.x / 2)};
        agoge_bitmap_draw_line(bitmap, barb, tip, thickness, colour);
    }
}

/* The magnitude that fills an arrow's cell. A fixed range of magnitudes holds it still. */
static double find_longest(const AgogeFocus *focus, size_t vector)
{
    size_t magnitude = agoge_subject_get_magnitude(focus->subject, vector);

    return focus->component == magnitude && focus->look.has_high
               ? focus->look.range.high
               : agoge_subject_measure(focus->subject, magnitude).maximum;
}

/* A 2-vector has nothing along z. */
static double read_lane(const AgogeSeries *lanes, unsigned width, unsigned lane, size_t index)
{
    return lane < width ? agoge_series_get(&lanes[lane], index) : 0;
}

void agoge_draw_arrows(const AgogeFocus *focus, const AgogePainting *painting)
{
    size_t vector = agoge_subject_choose_vector(focus->subject, focus->component);
    if (vector == SIZE_MAX)
        return;

    unsigned width = agoge_subject_get_vector_width(focus->subject, vector);
    AgogeSeries lanes[4];
    for (unsigned i = 0; i < width; i++)
        lanes[i] = agoge_subject_get_series(focus->subject, vector + i);

    AgogePlane plane = agoge_focus_get_plane(focus);
    AgogeBounds x = painting->x, y = painting->y;
    double density = fmax(painting->density, 1), longest = find_longest(focus, vector);
    double zoom = (double)painting->bitmap.width / (x.high - x.low);
    size_t step = (size_t)ceil(LEAST_SPACING * density / zoom);
    size_t right = MIN((size_t)x.high + step, plane.width),
           bottom = MIN((size_t)y.high + step, plane.height);

    for (size_t row = (size_t)y.low / step * step + MIN(step, plane.height) / 2; row < bottom;
         row += step) {
        for (size_t column = (size_t)x.low / step * step + MIN(step, plane.width) / 2;
             column < right; column += step) {
            size_t index = plane.start + column * plane.x_step + row * plane.y_step;
            double across = read_lane(lanes, width, focus->axis == 0 ? 1 : 0, index);
            double down = read_lane(lanes, width, focus->axis == 2 ? 1 : 2, index);
            double unit = fmax(longest, hypot(across, down)), room = 0.9 * (double)step * zoom;
            AgogePixelPlace middle = {
                agoge_bounds_locate(x, (double)column + 0.5) * (double)painting->bitmap.width,
                agoge_bounds_locate(y, (double)row + 0.5) * (double)painting->bitmap.height};
            draw_arrow(&painting->bitmap, middle,
                       (AgogePixelPlace){across / unit * room, down / unit * room}, density);
        }
    }
}
