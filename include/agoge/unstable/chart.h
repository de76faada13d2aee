/* What charts and pictures of arrays need, whatever draws them. Safe in any thread.
 * A colour is 0xAARRGGBB with premultiplied alpha, as in Cairo. */
#pragma once

#include <agoge/unstable/look.h>

G_BEGIN_DECLS

/* Round values on an axis, 1, 2 or 5 times a power of ten apart. */
typedef struct {
    double first; /* in steps from zero */
    double step;
    unsigned count;
} AgogeTicks;

/* At most `limit` ticks within the range. */
AGOGE_API AgogeTicks agoge_ticks_choose(AgogeBounds range, unsigned limit, bool whole_numbers);
AGOGE_API double agoge_ticks_get_value(const AgogeTicks *ticks, unsigned index);

/* With just the digits that tell the ticks apart. */
AGOGE_API char *agoge_ticks_to_text(const AgogeTicks *ticks, unsigned index);

/* Fractions beyond 0 and 1 take the nearer end, and NaN takes a colour that is not on the map. */
AGOGE_API uint32_t agoge_colour_map_get(AgogeColourMap map, double fraction);

/* From numbers to colours. Labels take theirs whatever the range. */
typedef struct {
    AgogeColourMap colours;
    AgogeBounds range;
    bool is_logarithmic; /* then 0 lies below the range, and a negative number counts as NaN */
} AgogeScale;

/* The range, or for a logarithmic one its exponents of ten. */
AGOGE_API AgogeBounds agoge_scale_get_axis(const AgogeScale *scale);
AGOGE_API double agoge_scale_locate(const AgogeScale *scale, double value);
AGOGE_API uint32_t agoge_scale_get_colour(const AgogeScale *scale, double value);

/* The same, but never so dark or light that a dot would vanish. */
AGOGE_API uint32_t agoge_scale_get_dot_colour(const AgogeScale *scale, double value);

/* Rows of colours, in memory that belongs to someone else. */
typedef struct {
    size_t width, height;
    uint32_t *pixels;
} AgogeBitmap;

/* A rectangle of elements within an array. Steps and `start` count elements. */
typedef struct {
    size_t start;
    size_t width, height;
    size_t x_step, y_step;
} AgogePlane;

typedef struct {
    AgogePlane plane;
    const AgogeScale *scale; /* colours the one channel; NULL for an image */
    unsigned n_channels;     /* grey; grey and alpha; RGB; RGBA */
    AgogeSeries channels[4];
    AgogeBounds ranges[4]; /* of an image's channels, from dark or clear to bright or opaque */
    bool hides_zero;       /* of a heat map, or the black of an image, is transparent */
} AgogeRaster;

/* Paints the part `x` by `y` of the plane, in elements: crisp where it is magnified, averaged where
 * it is reduced. The work depends on the pixels alone, not on the plane's size. Returns whether all
 * pixels are opaque. `has_nan` (may be NULL) tells whether a heat map has met one. */
AGOGE_API bool agoge_raster_paint(const AgogeRaster *raster, AgogeBounds x, AgogeBounds y,
                                  const AgogeBitmap *bitmap, bool *has_nan);

G_END_DECLS
