/* The kinds of page, and their parts. To add a page, write its kind and list that in form.c.
 * A page holds its setup, which its parts borrow. The names that they keep are interned. */
#pragma once

#include "forms/form.h"
#include "forms/widgets.h"

typedef struct {
    const char *name, *title, *icon;
    size_t state_size; /* of a zeroed struct, which lasts as long as the page's controls */

    /* Fills an empty page with controls that hold the user's settings. */
    void (*build)(void *state, GtkBox *page, AgogeSetup *setup);

    /* Shows the latest plan, and leaves alone what the user typed. May be NULL. */
    void (*refresh)(void *state, const AgogeDeviceChoice *choice);
    bool shows_times; /* and so is refreshed during a loop */
} AgogeFormKind;

extern const AgogeFormKind agoge_arguments_form, agoge_grid_form, agoge_device_form,
    agoge_build_form;

AdwPreferencesGroup *agoge_form_add_group(GtkBox *page, const char *title);

/* option-rows.c: controls that show a setting and change it, from the library's table. */

/* An entry for a single option or a list, or with `argument` for one name of a named option. */
GtkWidget *agoge_option_entry_new(AgogeSetup *setup, const char *option, const char *argument);

/* That entry in a row, with the option's help. */
GtkWidget *agoge_option_row_new(AgogeSetup *setup, const char *option, const char *title);

/* A list as a shell would take it. */
char *agoge_quote_words(const char *const *words);

/* argument-row.c: an argument's name and value. A row fits a parameter if a new one
 * would be the same. */
GtkListBoxRow *agoge_argument_row_new(AgogeSetup *setup, const AgogeParam *param);
bool agoge_argument_row_fits(GtkListBoxRow *row, const AgogeParam *param);
void agoge_argument_row_refresh(GtkListBoxRow *row);

/* argument-details.c: all that is known of one argument, with its memory flags and the options of a
 * picture. `argument` is NULL if there is no plan. */
GtkWidget *agoge_argument_details_new(AgogeSetup *setup, const AgogeParam *param,
                                      const AgogeArgument *argument);

/* Where a value comes from, or NULL. `argument` may be NULL. */
const char *agoge_explain_value(AgogeSetup *setup, const char *name, const AgogeArgument *argument);

/* thumbnail.c: a preview of the picture file that `value` (may be NULL) names, read in the
 * background. Hidden if there is none. */
GtkImage *agoge_thumbnail_new(void);
void agoge_thumbnail_show(GtkImage *thumbnail, const char *value);

/* step-diagram.c: a project's steps and loops. Refreshing follows the latest plan and result. */
GtkWidget *agoge_step_diagram_new(AgogeSetup *setup);
void agoge_step_diagram_refresh(GtkWidget *diagram);

/* step-details.c: a step's grid and arguments, with the reasons. */
GtkWidget *agoge_step_details_new(const AgogePlan *plan);

/* "64x64". */
char *agoge_spell_grid_sizes(const AgogeGrid *grid, const size_t sizes[3]);

/* "4,096 work-items · REASON" and "64 work-groups of 64 · REASON". */
char *agoge_describe_global_size(const AgogeGrid *grid);
char *agoge_describe_local_size(const AgogeGrid *grid);
