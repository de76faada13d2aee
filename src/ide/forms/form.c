#include "forms/form-private.h"

static const AgogeFormKind *const kinds[] = {&agoge_arguments_form, &agoge_grid_form,
                                             &agoge_device_form, &agoge_build_form};

#define N_KINDS G_N_ELEMENTS(kinds)

/* The stack owns this. */
typedef struct {
    const AgogeDeviceChoice *choice;
    AgogeSetup *setup;
    GtkViewport *viewports[N_KINDS];
    void *states[N_KINDS]; /* NULL until that page is built for the setup */
} Forms;

static void build(Forms *self, size_t index)
{
    GtkWidget *page = agoge_vbox_new(12, "form");

    self->states[index] = g_malloc0(kinds[index]->state_size);
    g_object_set_data_full(G_OBJECT(page), "state", self->states[index], g_free);
    g_object_set_data_full(G_OBJECT(page), "setup", g_object_ref(self->setup), g_object_unref);
    gtk_viewport_set_child(self->viewports[index], page);
    kinds[index]->build(self->states[index], GTK_BOX(page), self->setup);
}

void agoge_forms_refresh(AdwViewStack *forms)
{
    Forms *self = g_object_get_data(G_OBJECT(forms), "state");

    for (size_t i = 0; self->setup && i < N_KINDS; i++) {
        if (!gtk_widget_get_mapped(GTK_WIDGET(self->viewports[i])))
            continue;
        if (!self->states[i])
            build(self, i);
        if (kinds[i]->refresh)
            kinds[i]->refresh(self->states[i], self->choice);
    }
}

void agoge_forms_refresh_times(AdwViewStack *forms)
{
    Forms *self = g_object_get_data(G_OBJECT(forms), "state");

    for (size_t i = 0; self->setup && i < N_KINDS; i++) {
        if (kinds[i]->shows_times && self->states[i] &&
            gtk_widget_get_mapped(GTK_WIDGET(self->viewports[i])))
            kinds[i]->refresh(self->states[i], self->choice);
    }
}

void agoge_forms_load(AdwViewStack *forms, AgogeSetup *setup)
{
    Forms *self = g_object_get_data(G_OBJECT(forms), "state");

    agoge_release_focus(GTK_WIDGET(forms));
    self->setup = setup;
    for (size_t i = 0; i < N_KINDS; i++) {
        self->states[i] = NULL;
        if (!setup)
            gtk_viewport_set_child(self->viewports[i], NULL);
    }
    agoge_forms_refresh(forms);
}

AdwPreferencesGroup *agoge_form_add_group(GtkBox *page, const char *title)
{
    GtkWidget *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

    gtk_box_append(page, group);
    return ADW_PREFERENCES_GROUP(group);
}

AdwViewStack *agoge_forms_new(const AgogeDeviceChoice *choice)
{
    AdwViewStack *forms = ADW_VIEW_STACK(adw_view_stack_new());
    Forms *self = g_new0(Forms, 1);

    self->choice = choice;
    g_object_set_data_full(G_OBJECT(forms), "state", self, g_free);
    for (size_t i = 0; i < N_KINDS; i++) {
        GtkWidget *scroller = agoge_scroller_new(NULL);
        self->viewports[i] =
            GTK_VIEWPORT(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(scroller)));
        adw_view_stack_add_titled_with_icon(forms, scroller, kinds[i]->name, kinds[i]->title,
                                            kinds[i]->icon);
        g_signal_connect_object(scroller, "map", G_CALLBACK(agoge_forms_refresh), forms,
                                G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    }
    return forms;
}
