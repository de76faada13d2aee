/* The window in which a program is captured, and a capture's table is shown. */
#pragma once

#include <agoge/unstable/capture.h>
#include <gtk/gtk.h>

/* It lasts as long as the application, and closing only hides it. A launch opens through the action
 * "win.open-path" of `editor_window`. */
GtkWindow *agoge_capture_window_new(GtkWindow *editor_window);

void agoge_capture_window_present_form(GtkWindow *window);

/* With NULL, the table that it has. */
void agoge_capture_window_present_table(GtkWindow *window, const AgogeCaptureSummary *summary);
