/* The visible part of a plane, painted at the screen's resolution. */
#pragma once

#include "subject.h"

#include <gtk/gtk.h>

typedef struct {
    /* What to paint. */
    bool is_heat;
    bool with_before;
    bool is_held;     /* a heat map keeps the `range` that it comes with */
    AgogeBounds x, y; /* in elements */
    int width, height;

    /* What came of it. */
    GdkTexture *texture;
    GdkTexture *before; /* the same part of the input picture, or NULL */
    bool is_opaque;
    AgogeBounds range; /* of the colour bar; for an image, from black to white */
    bool has_nan;
} AgogeTile;

/* A tile is a job, as in work.h. */
void agoge_tile_paint(void *job, const AgogeFocus *focus);
void agoge_tile_clear(void *job);
