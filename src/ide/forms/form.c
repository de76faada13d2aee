#include "forms/form.h"

#include "forms/widgets.h"

struct _AgogeForm {
    AdwBin parent_instance;

    const AgogeFormKind *kind;
    GtkViewport *viewport;
    AgogeSetup *setup;
    AgogePlanner *planner;
    void *state; /* NULL until the page is built for the setup */
};

G_DEFINE_FINAL_TYPE(AgogeForm, agoge_form, ADW_TYPE_BIN)

void agoge_form_refresh(AgogeForm *self)
{
    if (!self->setup || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    if (!self->state) {
        GtkBox *page = agoge_box_new(GTK_ORIENTATION_VERTICAL, 12, "form", NULL);
        self->state = g_malloc0(self->kind->state_size);
        g_object_set_data_full(G_OBJECT(page), "state", self->state, g_free);
        g_object_set_data_full(G_OBJECT(page), "setup", g_object_ref(self->setup), g_object_unref);
        gtk_viewport_set_child(self->viewport, GTK_WIDGET(page));
        self->kind->build(self->state, page, self->setup);
    }
    if (self->kind->refresh)
        self->kind->refresh(self->state, agoge_planner_get_choice(self->planner));
}

void agoge_form_load(AgogeForm *self, AgogeSetup *setup)
{
    agoge_release_focus(GTK_WIDGET(self));
    g_set_object(&self->setup, setup);
    self->state = NULL;
    if (!setup)
        gtk_viewport_set_child(self->viewport, NULL);
    agoge_form_refresh(self);
}

AdwPreferencesGroup *agoge_form_add_group(GtkBox *page, const char *title)
{
    GtkWidget *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

    gtk_box_append(page, group);
    return ADW_PREFERENCES_GROUP(group);
}

static void agoge_form_dispose(GObject *object)
{
    G_OBJECT_CLASS(agoge_form_parent_class)->dispose(object);
    g_clear_object(&AGOGE_FORM(object)->setup);
    g_clear_object(&AGOGE_FORM(object)->planner);
}

static void agoge_form_class_init(AgogeFormClass *class)
{
    G_OBJECT_CLASS(class)->dispose = agoge_form_dispose;
}

static void agoge_form_init(AgogeForm *self)
{
    self->viewport = g_object_new(GTK_TYPE_VIEWPORT, "scroll-to-focus", true, NULL);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                  GTK_POLICY_NEVER, "child", self->viewport, NULL));
    g_signal_connect_after(self, "map", G_CALLBACK(agoge_form_refresh), NULL);
}

GtkWidget *agoge_form_new(const AgogeFormKind *kind, AgogePlanner *planner)
{
    AgogeForm *self = g_object_new(AGOGE_TYPE_FORM, NULL);

    self->kind = kind;
    self->planner = g_object_ref(planner);
    return GTK_WIDGET(self);
}
