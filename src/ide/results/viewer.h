/* One array, in the view that the user chose for it or else the one that fits it best. */
#pragma once

#include <adwaita.h>

#include "subject.h"

#define AGOGE_TYPE_VIEWER (agoge_viewer_get_type())
G_DECLARE_FINAL_TYPE(AgogeViewer, agoge_viewer, AGOGE, VIEWER, GtkBox)

AgogeViewer *agoge_viewer_new(void);

/* The subject has at least one number. Either may be NULL. */
void agoge_viewer_show(AgogeViewer *self, AgogeSubject *subject, AgogeSubject *before);

/* Brings an element of the subject into sight, in the table if the view cannot point at one. */
void agoge_viewer_reveal(AgogeViewer *self, size_t index);

/* Goes to the next view that fits, or with a step of -1 to the previous one. */
void agoge_viewer_cycle(AgogeViewer *self, int step);
