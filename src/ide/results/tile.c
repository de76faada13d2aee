#include "tile.h"

#include "ink.h"

static GdkTexture *paint(void (*painter)(const AgogeFocus *, AgogePainting *),
                         const AgogeFocus *focus, AgogePainting *painting)
{
    AgogeBitmap *bitmap = &painting->bitmap;

    bitmap->pixels = g_new(uint32_t, bitmap->width * bitmap->height);
    painter(focus, painting);
    return agoge_texture_new_take(g_steal_pointer(&bitmap->pixels), (int)bitmap->width,
                                  (int)bitmap->height);
}

void agoge_tile_paint(void *job, const AgogeFocus *focus)
{
    AgogeTile *tile = job;
    AgogeFocus shown = *focus;

    if (tile->is_held) {
        shown.look.range = tile->painting.scale.range;
        shown.look.has_low = shown.look.has_high = true;
    }
    tile->texture = paint(agoge_focus_paint, &shown, &tile->painting);
    if (tile->with_before) {
        AgogePainting before = tile->painting;
        tile->before = paint(agoge_focus_paint_under, focus, &before);
        tile->painting.is_opaque &= before.is_opaque;
    }
}

void agoge_tile_clear(void *job)
{
    AgogeTile *tile = job;

    g_clear_object(&tile->texture);
    g_clear_object(&tile->before);
}
