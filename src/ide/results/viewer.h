/* One array, in the view that the user chose for it or else the one that fits it best. */
#pragma once

#include <adwaita.h>

#include <agoge/unstable.h>

/* Signal: "restyled" (const char *name), when the user changes how that subject is coloured. */
#define AGOGE_TYPE_VIEWER (agoge_viewer_get_type())
G_DECLARE_FINAL_TYPE(AgogeViewer, agoge_viewer, AGOGE, VIEWER, GtkBox)

AgogeViewer *agoge_viewer_new(void);

/* The subject has at least one number. Either may be NULL. */
void agoge_viewer_show(AgogeViewer *self, AgogeSubject *subject, AgogeSubject *under);

/* The names of the values that the next subjects may lie over. */
void agoge_viewer_set_inputs(AgogeViewer *self, const char *const *names);

/* Each name has its own look, which the user's choices go into. */
const AgogeLook *agoge_viewer_get_look(AgogeViewer *self, const char *name);
void agoge_viewer_set_look(AgogeViewer *self, const char *name, const AgogeLook *look);

typedef enum {
    AGOGE_CONTROLS_ALL,
    AGOGE_CONTROLS_FEW,  /* without the statistics */
    AGOGE_CONTROLS_NONE, /* only the picture */
} AgogeControls;

void agoge_viewer_set_controls(AgogeViewer *self, AgogeControls controls);

/* What the present view draws on; NULL before the first. */
GtkWidget *agoge_viewer_get_canvas(AgogeViewer *self);

/* Brings an element of the subject into sight, in the table if the view cannot point at one. */
void agoge_viewer_reveal(AgogeViewer *self, size_t index);

/* Goes to the next view that fits, or with a step of -1 to the previous one. */
void agoge_viewer_cycle(AgogeViewer *self, int step);

/* Shows the controls for the colours and gives them the focus, or hides them. */
void agoge_viewer_toggle_look_bar(AgogeViewer *self);
