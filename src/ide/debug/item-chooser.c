/* Asks for a work-item, and gives it to the window's action "win.debug-item". */
#include "debug/views.h"

typedef struct {
    GtkWidget *popover, *item, *launch;
    GtkWidget *step_label;
    GtkDropDown *steps;
} Chooser;

static bool read_launch(Chooser *self, guint64 *launch)
{
    g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->launch)));
    g_autoptr(GError) error = NULL;

    *launch = AGOGE_LAST_LAUNCH;
    if (*g_strstrip(text))
        g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, launch, &error);
    agoge_entry_show_error(self->launch, error);
    return !error;
}

static void on_accepted(Chooser *self)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->item));
    GtkStringObject *step = gtk_drop_down_get_selected_item(self->steps);
    g_autoptr(GError) error = NULL;
    AgogeWorkItem item;
    guint64 launch;

    agoge_work_item_parse(text, &item, &error);
    agoge_entry_show_error(self->item, error);
    if (!read_launch(self, &launch) || error)
        return;
    gtk_popover_popdown(GTK_POPOVER(self->popover));
    gtk_widget_activate_action(self->popover, "win.debug-item", "(sst)", text,
                               step ? gtk_string_object_get_string(step) : "", launch);
}

static GtkWidget *add_field(GtkGrid *grid, int row, const char *title, void *field)
{
    GtkWidget *label = agoge_add_classes(gtk_label_new(title), "dim-label");

    gtk_label_set_xalign(GTK_LABEL(label), 1);
    gtk_widget_set_hexpand(field, true);
    gtk_grid_attach(grid, label, 0, row, 1, 1);
    gtk_grid_attach(grid, field, 1, row, 1, 1);
    return label;
}

static GtkWidget *make_entry(Chooser *self, const char *name, const char *placeholder)
{
    GtkWidget *entry = agoge_entry_new(name, NULL);

    gtk_entry_set_placeholder_text(GTK_ENTRY(entry), placeholder);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_accepted), self);
    return entry;
}

GtkWidget *agoge_item_chooser_new(void)
{
    Chooser *self = g_new0(Chooser, 1);
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL);
    GtkWidget *button = agoge_add_classes(gtk_button_new_with_label("Debug"), "suggested-action");
    GtkWidget *hint = agoge_wrapping_label_new(
        "Or double-click a pixel, a cell or a point of a result, to debug the work-item that "
        "wrote it.",
        "dim-label caption");

    self->item = make_entry(self, "Work-item", "X, Y, Z");
    self->launch = make_entry(self, "Launch", "the last; or from 0");
    self->steps = agoge_choices_new("step", "Step");
    add_field(grid, 0, "Work-item", self->item);
    self->step_label = add_field(grid, 1, "Step", self->steps);
    add_field(grid, 2, "Launch", self->launch);
    g_object_set(hint, "width-chars", 36, "max-width-chars", 36, NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_accepted), self);
    self->popover = g_object_new(GTK_TYPE_POPOVER, "child",
                                 agoge_vbox_new(12, "details", grid, button, hint), NULL);
    g_object_set_data_full(G_OBJECT(self->popover), "state", self, g_free);
    return self->popover;
}

static void list_steps(Chooser *self, const AgogeResult *planned, const char *chosen)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    unsigned selected = 0;
    const char *name;

    for (size_t i = 0; planned && agoge_result_get_step(planned, i, &name); i++) {
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    if (chosen)
        g_ptr_array_find_with_equal_func(names, chosen, g_str_equal, &selected);
    agoge_choices_set(self->steps, (const char *const *)names->pdata, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->steps), names->len > 0);
    gtk_widget_set_visible(self->step_label, names->len > 0);
}

/* It starts with the work-item that is being debugged, so that a neighbour is quickly typed. */
void agoge_item_chooser_load(GtkWidget *chooser, AgogeSetup *setup, const AgogeMoment *moment)
{
    Chooser *self = g_object_get_data(G_OBJECT(chooser), "state");
    g_autoptr(GString) text = g_string_new(NULL);

    list_steps(self, setup->planned, moment ? moment->item.step : NULL);
    for (unsigned axis = 0; moment && axis < moment->item.rank; axis++)
        g_string_append_printf(text, axis > 0 ? ",%zu" : "%zu", moment->item.id[axis]);
    if (moment)
        gtk_editable_set_text(GTK_EDITABLE(self->item), text->str);
    gtk_widget_grab_focus(self->item);
}
