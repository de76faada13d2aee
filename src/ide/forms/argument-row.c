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
    GtkWidget *memory_label, *why_label, *error_label, *reset_button;
} ArgumentRow;

/* All of a parameter that decides which controls it gets, interned as types are. */
static const char *spell_declaration(const AgogeParam *param)
{
    g_autofree char *text = g_strdup_printf(
        "%s %s %p %d %d %d %d %d %d %a %a", param->name, param->type_name, (void *)param->type,
        param->kind, param->space, param->access, param->is_symbol, param->is_iteration,
        param->has_range, param->range[0], param->range[1]);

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

static char *describe_facts(const AgogeParam *param)
{
    bool has_access = param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE;

    return g_strconcat(agoge_space_get_name(param->space), has_access ? " · " : NULL,
                       agoge_access_get_name(param->access), NULL);
}

static char *describe_memory(const AgogeArgument *argument)
{
    const AgogeMemoryFlags host_flags =
        AGOGE_MEMORY_USE_HOST | AGOGE_MEMORY_ALLOC_HOST | AGOGE_MEMORY_COPY_HOST;
    g_autofree char *shape = agoge_shape_to_text(&argument->shape);
    g_autofree char *flag = agoge_memory_flags_to_text(argument->memory & ~host_flags);
    g_autofree char *host = agoge_memory_flags_to_text(argument->memory & host_flags);
    GString *text = g_string_new(NULL);

    if (argument->shape.rank > 0)
        g_string_printf(text, "%s %s", shape,
                        argument->param->kind == AGOGE_KIND_IMAGE ? "pixels" : "items");
    if (argument->memory)
        g_string_append_printf(text, " · flag: %s · host pointer: %s · result: %s", flag,
                               *host ? host : "auto", agoge_describe_result_kind(argument));
    return g_string_free(text, false);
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
    bool is_projects =
        value && defaults && g_strcmp0(value, agoge_settings_get_value(defaults, self->name)) == 0;
    g_autofree char *why = agoge_make_valid(is_projects ? "from the project"
                                            : argument  ? argument->why
                                            : value     ? "given"
                                                        : NULL);
    g_autofree char *memory = argument ? describe_memory(argument) : NULL;

    gtk_widget_set_sensitive(self->reset_button,
                             agoge_reset_argument(settings, defaults, self->name));
    g_object_set(self->why_label, "label", why, "tooltip-text", why, "visible", !is_blamed, NULL);
    show_text(self->error_label, is_blamed ? error->message : NULL);
    show_text(self->memory_label, memory);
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

/* Its text never widens the row. */
static GtkWidget *make_caption(const char *text, const char *classes, bool wraps)
{
    GtkWidget *label = (wraps ? agoge_wrapping_label_new : agoge_label_new)(text, classes);

    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    return label;
}

/* A parameter with no type's name is only a guess, about which nothing is said. */
static GtkWidget *make_heading(const AgogeParam *param)
{
    bool is_known = *param->type_name;
    bool is_pointer = param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_LOCAL;
    g_autofree char *type = g_strconcat(param->type_name, is_pointer && is_known ? " *" : "", NULL);
    g_autofree char *facts = describe_facts(param);
    GtkWidget *type_label = agoge_label_new(type, "monospace dim-label");
    GtkWidget *heading = agoge_vbox_new(
        2, NULL,
        agoge_hbox_new(6, NULL, agoge_label_new(param->name, "monospace name"), type_label),
        is_known ? make_caption(facts, "caption dim-label", true) : NULL);

    g_object_set(type_label, "hexpand", true, "max-width-chars", 12, NULL);
    g_object_set(heading, "width-request", 172, "hexpand", false, "valign", GTK_ALIGN_CENTER, NULL);
    return heading;
}

static GtkWidget *make_controls(ArgumentRow *self, const AgogeParam *param)
{
    GtkMenuButton *details =
        g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "tooltip-text",
                     "Details and Memory Flags", "valign", GTK_ALIGN_CENTER, "has-frame", false,
                     "visible", *param->type_name != '\0', NULL);

    gtk_menu_button_set_create_popup_func(details, create_details, self, NULL);
    self->editor = agoge_value_editor_new(self->setup, param);
    self->reset_button = agoge_icon_button_new("edit-undo-symbolic", "Reset to the Default");
    self->why_label = make_caption(NULL, "caption dim-label", false);
    self->error_label = make_caption(NULL, "caption error", true);
    gtk_widget_set_margin_start(self->reset_button, 6);
    return agoge_vbox_new(2, NULL,
                          agoge_hbox_new(0, NULL, self->editor, self->reset_button, details),
                          self->why_label, self->error_label);
}

GtkListBoxRow *agoge_argument_row_new(AgogeSetup *setup, const AgogeParam *param)
{
    ArgumentRow *self = g_new(ArgumentRow, 1);

    *self = (ArgumentRow){setup, g_intern_string(param->name), spell_declaration(param),
                          .thumbnail = agoge_thumbnail_new(),
                          .memory_label = make_caption(NULL, "caption dim-label", true)};
    GtkWidget *line =
        agoge_hbox_new(8, NULL, make_heading(param), self->thumbnail, make_controls(self, param));
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", false, "focusable", false,
                                  "child", agoge_vbox_new(0, NULL, line, self->memory_label), NULL);

    gtk_widget_add_css_class(row, "argument");
    g_object_set_data_full(G_OBJECT(row), "row", self, g_free);
    g_signal_connect_swapped(self->reset_button, "clicked", G_CALLBACK(reset), self);
    if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE)
        agoge_accept_files(row, G_CALLBACK(on_drop), row);
    return GTK_LIST_BOX_ROW(row);
}
