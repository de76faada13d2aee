#include "forms/form-private.h"

#include "forms/value-editor.h"
#include "run/fit.h"

/* The row owns this. */
typedef struct {
    AgogeSetup *setup;
    const char *name;
    const char *declaration;

    AgogeValueEditor *editor;
    GtkImage *thumbnail;
    GtkWidget *name_label, *size_label, *error_label, *reset_button;
} ArgumentRow;

/* All of a parameter that decides which controls it gets, interned as types are. */
static const char *spell_declaration(const AgogeParam *param)
{
    g_autofree char *text = g_strdup_printf(
        "%s %s %p %d %d %d %d %d %d %d %a %a", param->name, param->type_name, (void *)param->type,
        param->kind, param->space, param->access, param->is_symbol, param->is_iteration,
        param->is_mouse, param->has_range, param->range[0], param->range[1]);

    return g_intern_string(text);
}

bool agoge_argument_row_fits(GtkListBoxRow *row, const AgogeParam *param)
{
    const ArgumentRow *self = g_object_get_data(G_OBJECT(row), "row");

    return spell_declaration(param) == self->declaration;
}

/* The last good plan may be of an older declaration. */
static const AgogeArgument *find_argument(const ArgumentRow *self)
{
    const AgogeArgument *argument = agoge_setup_find_argument(self->setup, self->name);

    return argument && spell_declaration(argument->param) == self->declaration ? argument : NULL;
}

/* Such as "global float *u", and on a line of its own, where the value comes from. */
static char *describe(const ArgumentRow *self, const AgogeArgument *argument)
{
    const AgogeParam *param = agoge_setup_find_param(self->setup, self->name);
    const char *why = agoge_explain_value(self->setup, self->name, argument);
    GString *text = g_string_new(NULL);

    if (param && (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_LOCAL))
        g_string_printf(text, "%s %s *", agoge_space_get_name(param->space), param->type_name);
    else if (param)
        g_string_printf(text, "%s ", param->type_name);
    g_string_append_printf(text, "%s%s%s", self->name, why ? "\n" : "", why ?: "");

    g_autofree char *raw = g_string_free(text, false);
    return agoge_make_valid(raw);
}

/* An empty label takes no room. */
static void show_text(GtkWidget *label, const char *text)
{
    g_autofree char *valid = agoge_make_valid(text);

    g_object_set(label, "label", valid, "visible", *valid != '\0', NULL);
}

void agoge_argument_row_refresh(GtkListBoxRow *row)
{
    ArgumentRow *self = g_object_get_data(G_OBJECT(row), "row");
    const AgogeSettings *defaults = agoge_setup_get_defaults(self->setup);
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(self->setup->settings);
    const char *value = agoge_settings_get_value(self->setup->settings, self->name);
    const AgogeArgument *argument = find_argument(self);
    const GError *error = self->setup->error;
    bool is_blamed = error && g_strcmp0(agoge_error_to_diagnostic(error).argument, self->name) == 0;
    bool is_invented = argument && argument->origin >= AGOGE_ORIGIN_GUESSED;
    g_autofree char *description = describe(self, argument);
    g_autofree char *size =
        argument && argument->shape.rank > 0 ? agoge_shape_to_text(&argument->shape) : NULL;

    gtk_widget_set_sensitive(self->reset_button,
                             agoge_reset_argument(settings, defaults, self->name));
    gtk_widget_set_tooltip_text(self->name_label, description);
    (is_invented ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->name_label,
                                                                           "warning");
    show_text(self->error_label, is_blamed ? error->message : NULL);
    show_text(self->size_label, size);
    agoge_thumbnail_show(self->thumbnail, argument ? argument->value : value);
    if (argument)
        agoge_value_editor_show_plan(self->editor, argument);
}

static void reset(ArgumentRow *self)
{
    agoge_setup_reset(self->setup, self->name);
}

/* Loading replaces the row, which has to outlast the drop. Off its page, it has no setup. */
static void load_dropped_file(void *data)
{
    g_autoptr(GObject) row = data;
    ArgumentRow *self = g_object_get_data(row, "row");

    if (gtk_widget_get_root(GTK_WIDGET(row)))
        agoge_setup_load_file(self->setup, self->name, g_object_get_data(row, "dropped"));
}

static gboolean on_drop(GObject *row, const GValue *value)
{
    char *path = g_file_get_path(g_value_get_object(value));

    if (!path)
        return false;
    g_object_set_data_full(row, "dropped", path, g_free);
    g_idle_add_once(load_dropped_file, g_object_ref(row));
    return true;
}

/* Made when it is opened, so that it shows the latest plan and costs nothing until then. */
static void create_details(GtkMenuButton *button, void *data)
{
    ArgumentRow *self = data;
    const AgogeParam *param = agoge_setup_find_param(self->setup, self->name);

    if (!param)
        return;
    GtkWidget *details = agoge_argument_details_new(self->setup, param, find_argument(self));
    gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", details, NULL));
}

/* A parameter with no type's name is only a guess, about which nothing is said. */
static GtkWidget *make_details_button(ArgumentRow *self, const AgogeParam *param)
{
    bool is_known = *param->type_name != '\0';
    GtkMenuButton *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "tooltip-text",
                     "Details and Memory Flags", "valign", GTK_ALIGN_CENTER, "has-frame", false,
                     "sensitive", is_known, "opacity", (double)is_known, NULL);

    gtk_menu_button_set_create_popup_func(button, create_details, self, NULL);
    return GTK_WIDGET(button);
}

/* No text widens the row, so that the values stand in a column. */
static GtkWidget *make_heading(ArgumentRow *self)
{
    GtkWidget *heading =
        agoge_hbox_new(6, NULL, self->name_label, self->thumbnail, self->size_label);

    g_object_set(self->name_label, "hexpand", true, "max-width-chars", 1, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(self->size_label), 11);
    g_object_set(heading, "width-request", 172, "hexpand", false, "valign", GTK_ALIGN_CENTER,
                 "margin-end", 8, NULL);
    return heading;
}

GtkListBoxRow *agoge_argument_row_new(AgogeSetup *setup, const AgogeParam *param)
{
    ArgumentRow *self = g_new(ArgumentRow, 1);

    *self = (ArgumentRow){setup,
                          g_intern_string(param->name),
                          spell_declaration(param),
                          agoge_value_editor_new(setup, param),
                          agoge_thumbnail_new(),
                          agoge_label_new(param->name, "monospace name"),
                          agoge_label_new(NULL, "caption dim-label numeric"),
                          agoge_wrapping_label_new(NULL, "caption error"),
                          agoge_icon_button_new("edit-undo-symbolic", "Reset to the Default")};
    gtk_label_set_max_width_chars(GTK_LABEL(self->error_label), 1);
    gtk_widget_set_margin_start(self->reset_button, 6);

    GtkWidget *line = agoge_hbox_new(0, NULL, make_heading(self), self->editor, self->reset_button,
                                     make_details_button(self, param));
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", false, "focusable", false,
                                  "child", agoge_vbox_new(0, NULL, line, self->error_label), NULL);

    gtk_widget_add_css_class(row, "argument");
    g_object_set_data_full(G_OBJECT(row), "row", self, g_free);
    g_signal_connect_swapped(self->reset_button, "clicked", G_CALLBACK(reset), self);
    if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE)
        agoge_accept_files(row, G_CALLBACK(on_drop), row);
    return GTK_LIST_BOX_ROW(row);
}
