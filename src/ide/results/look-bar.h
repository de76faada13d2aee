/* The controls for a look's colours, range, arrows and overlay. */
#pragma once

#include <agoge/unstable.h>
#include <gtk/gtk.h>

/* `edit` gives the look that the user's change goes into, or NULL; `done` follows the change. */
typedef struct {
    AgogeLook *(*edit)(void *owner);
    void (*done)(void *owner);
} AgogeLookListener;

GtkWidget *agoge_look_bar_new(const AgogeLookListener *listener, void *owner);

/* Whether the bar has anything for this view. */
bool agoge_look_bar_serves(AgogeView view);

/* `inputs` name the values that the subject may lie over. Cheap enough for every frame. */
void agoge_look_bar_show(GtkWidget *bar, const AgogeFocus *focus, AgogeView view,
                         const char *const *inputs);
