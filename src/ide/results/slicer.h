/* Below a view of one plane: a slider for each axis that the plane does not show. */
#pragma once

#include "look-bar.h"

GtkWidget *agoge_slicer_new(const AgogeLookListener *listener, void *owner);
void agoge_slicer_show(GtkWidget *slicer, const AgogeFocus *focus);
