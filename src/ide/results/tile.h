/* The visible part of a plane, painted at the screen's resolution. */
#pragma once

#include <agoge/unstable.h>
#include <gtk/gtk.h>

typedef struct {
    AgogePainting painting; /* with no pixels: the texture has them */
    bool with_before;
    bool is_held; /* a heat map keeps the range of the scale that it comes with */

    GdkTexture *texture;
    GdkTexture *before; /* the same part of the input picture, or NULL */
} AgogeTile;

/* A tile is a job, as in work.h. */
void agoge_tile_paint(void *job, const AgogeFocus *focus);
void agoge_tile_clear(void *job);
