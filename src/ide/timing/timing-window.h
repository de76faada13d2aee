/* The windows of Bench and Tune: a few settings, a plot and a table. */
#pragma once

#include <adwaita.h>

#include "run/setup.h"

/* Closing it stops its work and hides it. It ends with its parent. `on_start` gets the parent, when
 * other work on the device should stop. */
GtkWindow *agoge_timing_window_new(GtkWindow *parent, bool is_search,
                                   void (*on_start)(void *parent));

/* Bench starts at once. Tune waits for its constants. */
void agoge_timing_window_present(GtkWindow *window, AgogeSetup *setup);
