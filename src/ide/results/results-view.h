/* The results of a run: a chooser, the views that fit the chosen array, and saving. */
#pragma once

#include <adwaita.h>
#include <agoge/unstable.h>

G_BEGIN_DECLS

/* What it has to say goes to the window's action "win.toast". */
#define AGOGE_TYPE_RESULTS_VIEW (agoge_results_view_get_type())
G_DECLARE_FINAL_TYPE(AgogeResultsView, agoge_results_view, AGOGE, RESULTS_VIEW, AdwBin)

GtkWidget *agoge_results_view_new(void);

/* Takes a reference to a snapshot; NULL shows the empty state. Cheap enough to call for every frame
 * of an animation: the chosen result, view, zoom, scroll position and camera stay. */
void agoge_results_view_set_result(AgogeResultsView *self, AgogeResult *snapshot);

/* Marks what is shown as the last good result of a source that is now broken. */
void agoge_results_view_set_stale(AgogeResultsView *self, bool is_stale);

G_END_DECLS
