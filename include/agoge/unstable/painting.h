/* Arrays as pixels: the same for the window, for movies and for notebooks. Safe in any thread. */
#pragma once

#include <agoge/unstable/subject.h>

G_BEGIN_DECLS

/* The colours that the focus's look asks for, with the ends that it leaves open fitted to the
 * whole array. */
AGOGE_API AgogeScale agoge_focus_choose_scale(const AgogeFocus *focus);

/* The same for the focused vector as points, whose last component gives their `shades`. */
AGOGE_API AgogeScale agoge_focus_choose_shades(const AgogeFocus *focus, AgogeSeries *shades);

/* `range` with the ends that the look fixes. */
AGOGE_API AgogeBounds agoge_look_limit(const AgogeLook *look, AgogeBounds range);

typedef struct {
    /* What to paint. */
    bool is_heat;     /* or else an image */
    AgogeBounds x, y; /* the part of the focused plane, in elements */
    AgogeBitmap bitmap;
    double density; /* pixels for each of an ordinary screen; 0 for 1 */

    /* What came of it. */
    AgogeScale scale; /* for an image, from black to white */
    bool is_opaque, has_nan;
} AgogePainting;

/* With the look's arrows, and over what the focus has under it. */
AGOGE_API void agoge_focus_paint(const AgogeFocus *focus, AgogePainting *painting);

/* The same part of the input that is under the focus, by itself. */
AGOGE_API void agoge_focus_paint_under(const AgogeFocus *focus, AgogePainting *painting);

/* What a picture with no text has left to say. */
typedef struct {
    AgogeView view;
    AgogeScale scale;    /* of a heat map */
    AgogeBounds axes[2]; /* of a plot or of points */
    const char *part;    /* interned: the component's name, or "" */
    unsigned axis;
    size_t slice;
} AgogeCaption;

/* A new picture of uchar4, for a notebook: as a frame of a movie, but scaled to about `side`
 * pixels. `view` has the words of that option. `under` may be NULL. */
AGOGE_API AgogeArray *agoge_array_draw(AgogeArray *array, AgogeArray *under, const char *view,
                                       size_t side, AgogeCaption *caption, GError **error);

G_END_DECLS
