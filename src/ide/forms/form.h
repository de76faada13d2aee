/* A page of settings. To add one, write its kind and list that in window.c. */
#pragma once

#include <adwaita.h>

#include "run/planner.h"

typedef struct {
    const char *name, *title, *icon;
    size_t state_size; /* of a zeroed struct, which lasts as long as the page's controls */

    /* Fills an empty page with controls that hold the user's settings. */
    void (*build)(void *state, GtkBox *page, AgogeSetup *setup);

    /* Shows the latest plan, and leaves alone what the user typed. May be NULL. */
    void (*refresh)(void *state, const AgogeDeviceChoice *choice);
} AgogeFormKind;

extern const AgogeFormKind agoge_arguments_form, agoge_grid_form, agoge_device_form,
    agoge_build_form;

#define AGOGE_TYPE_FORM (agoge_form_get_type())
G_DECLARE_FINAL_TYPE(AgogeForm, agoge_form, AGOGE, FORM, AdwBin)

GtkWidget *agoge_form_new(const AgogeFormKind *kind, AgogePlanner *planner);

/* Both wait until the form is on the screen. `setup` may be NULL. */
void agoge_form_load(AgogeForm *self, AgogeSetup *setup);
void agoge_form_refresh(AgogeForm *self);

AdwPreferencesGroup *agoge_form_add_group(GtkBox *page, const char *title);
