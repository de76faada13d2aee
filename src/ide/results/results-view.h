/* The results of a run: a chooser, the views that fit the chosen array, and saving. */
#pragma once

#include "viewer.h"

/* What it has to say goes to the window's action "win.toast". An element to be debugged goes to
 * "win.debug-element", or for a probe to "win.debug-probed", with its array's name. A look that
 * the user has changed goes to "win.keep-look". */
#define AGOGE_TYPE_RESULTS_VIEW (agoge_results_view_get_type())
G_DECLARE_FINAL_TYPE(AgogeResultsView, agoge_results_view, AGOGE, RESULTS_VIEW, AdwBin)

/* Makes this the first of a window's views: it gets the `tools` beside its save button, and the
 * keys for results wherever the focus is. */
void agoge_results_view_lead(AgogeResultsView *self, GtkWidget *tools);

/* Takes a reference to a snapshot; NULL shows the empty state. Cheap enough to call for every frame
 * of an animation: the chosen result, view, zoom, scroll position and camera stay. A stale result
 * is marked as the last one of a source that is now broken. */
void agoge_results_view_show(AgogeResultsView *self, AgogeResult *snapshot, bool is_stale);

/* Goes to an element that a finding of the shown result names. Any other changes nothing. */
void agoge_results_view_reveal(AgogeResultsView *self, const char *name, size_t element);

/* What a trace adds to the results, in place of the last such subjects: inputs with their reads,
 * and probes. Takes a reference. */
void agoge_results_view_show_traced(AgogeResultsView *self, GPtrArray *subjects);

/* Chooses one of those, and goes to an element of it, unless that is SIZE_MAX. */
void agoge_results_view_reveal_traced(AgogeResultsView *self, const char *name, size_t element);

void agoge_results_view_set_look(AgogeResultsView *self, const char *name, const AgogeLook *look);

/* Shows this value whenever there is one, until the user chooses another. */
void agoge_results_view_prefer(AgogeResultsView *self, const char *name);

/* The key of the result that it shows, which for a value is its name; or NULL. */
const char *agoge_results_view_get_shown(AgogeResultsView *self);

/* Shows another result than this one, until the user chooses it. `key` may be NULL. */
void agoge_results_view_avoid(AgogeResultsView *self, const char *key);

void agoge_results_view_set_controls(AgogeResultsView *self, AgogeControls controls);

AgogeViewer *agoge_results_view_get_viewer(AgogeResultsView *self);

/* The width of the shown array over its height; 1 if it has none. */
double agoge_results_view_get_aspect(AgogeResultsView *self);

bool agoge_results_view_shows_probe(AgogeResultsView *self);

/* Marks the element that is being debugged. A NULL name marks none. */
void agoge_results_view_mark(AgogeResultsView *self, const char *name, size_t element);

/* Asks for a file, and writes the array to it off the main thread. What comes of it is a toast. */
void agoge_save_subject(GtkWidget *view, AgogeSubject *subject);
