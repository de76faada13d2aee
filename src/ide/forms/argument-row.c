#include "forms/argument-row.h"

#include "forms/argument-details.h"
#include "forms/thumbnail.h"
#include "forms/value-editor.h"
#include "run/fit.h"

struct _AgogeArgumentRow {
    GtkListBoxRow parent_instance;

    GtkLabel *name_label, *type_label, *facts_label, *memory_label, *why_label, *error_label;
    AgogeThumbnail *thumbnail;
    AdwBin *editor_bin;
    GtkWidget *reset_button;
    GtkMenuButton *details_button;

    AgogeSetup *setup;
    char *name;
    char *declaration;
    const AgogeType *type;
    AgogeValueEditor *editor;
};

G_DEFINE_FINAL_TYPE(AgogeArgumentRow, agoge_argument_row, GTK_TYPE_LIST_BOX_ROW)

/* All of a parameter, but its type, that decides which controls it gets. */
static char *spell_declaration(const AgogeParam *param)
{
    return g_strdup_printf("%s %s %d %d %d %d %d %d %a %a", param->name, param->type_name,
                           param->kind, param->space, param->access, param->is_symbol,
                           param->is_iteration, param->has_range, param->range[0], param->range[1]);
}

bool agoge_argument_row_fits(AgogeArgumentRow *self, const AgogeParam *param)
{
    g_autofree char *declaration = spell_declaration(param);

    return param->type == self->type && g_str_equal(declaration, self->declaration);
}

static const AgogeParam *find_param(AgogeArgumentRow *self, const AgogeKernel *kernel)
{
    const AgogeParam *param = kernel ? agoge_kernel_find_param(kernel, self->name, NULL) : NULL;

    return param && agoge_argument_row_fits(self, param) ? param : NULL;
}

static const AgogeArgument *find_argument(AgogeArgumentRow *self)
{
    AgogePlan *plan = agoge_setup_get_plan(self->setup);
    const AgogeParam *param = plan ? find_param(self, agoge_plan_get_kernel(plan)) : NULL;

    return param ? agoge_plan_get_argument(plan, param->index) : NULL;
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

static void refresh_project_value(AgogeArgumentRow *self)
{
    const char *value = agoge_settings_get_value(agoge_setup_get_settings(self->setup), self->name);
    bool is_default = g_strcmp0(value, agoge_setup_get_default(self->setup, self->name)) == 0;

    gtk_widget_set_sensitive(self->reset_button, !is_default);
    gtk_widget_set_visible(GTK_WIDGET(self->details_button), false);
    gtk_widget_set_visible(GTK_WIDGET(self->facts_label), false);
    gtk_label_set_text(self->why_label, is_default ? "from the project" : "given");
    agoge_thumbnail_show(self->thumbnail, value);
}

static void refresh_argument(AgogeArgumentRow *self)
{
    g_auto(GStrv) set = agoge_list_set_arguments(agoge_setup_get_settings(self->setup));
    const AgogeArgument *argument = find_argument(self);

    gtk_widget_set_sensitive(self->reset_button,
                             g_strv_contains((const char *const *)set, self->name));
    if (!argument)
        return;

    g_autofree char *memory = describe_memory(argument);
    g_autofree char *why = agoge_reason_to_text(argument->why);
    gtk_label_set_text(self->memory_label, memory);
    gtk_widget_set_visible(GTK_WIDGET(self->memory_label), *memory);
    gtk_label_set_text(self->why_label, why);
    agoge_value_editor_show_plan(self->editor, argument);
    agoge_thumbnail_show(self->thumbnail, argument->value);
}

static void show_error(AgogeArgumentRow *self)
{
    const GError *error = agoge_setup_get_error(self->setup);
    bool is_blamed = error && g_strcmp0(agoge_error_to_diagnostic(error).argument, self->name) == 0;

    gtk_label_set_text(self->error_label, is_blamed ? error->message : "");
    gtk_widget_set_visible(GTK_WIDGET(self->error_label), is_blamed);
    gtk_widget_set_visible(GTK_WIDGET(self->why_label), !is_blamed);
}

void agoge_argument_row_refresh(AgogeArgumentRow *self)
{
    if (agoge_setup_has_steps(self->setup))
        refresh_project_value(self);
    else
        refresh_argument(self);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->why_label), gtk_label_get_text(self->why_label));
    show_error(self);
}

static void reset(AgogeArgumentRow *self)
{
    g_autofree char *name = g_strdup(self->name);

    agoge_setup_reset(self->setup, name);
}

/* Made when it is opened, so that it shows the latest plan and costs nothing until then. */
static void create_details(GtkMenuButton *button, void *data)
{
    AgogeArgumentRow *self = data;
    const AgogeParam *param = find_param(self, agoge_setup_get_kernel(self->setup));

    if (param)
        gtk_menu_button_set_popover(
            button, g_object_new(
                        GTK_TYPE_POPOVER, "child",
                        agoge_argument_details_new(self->setup, param, find_argument(self)), NULL));
}

static void load_dropped_file(void *data)
{
    g_autoptr(AgogeArgumentRow) self = data;

    agoge_setup_load_file(self->setup, self->name, g_object_get_data(data, "dropped"));
}

/* Loading replaces this row, which has to outlast the drop. */
static gboolean on_drop(AgogeArgumentRow *self, const GValue *value)
{
    char *path = g_file_get_path(g_value_get_object(value));

    if (!path)
        return false;
    g_object_set_data_full(G_OBJECT(self), "dropped", path, g_free);
    g_idle_add_once(load_dropped_file, g_object_ref(self));
    return true;
}

GtkWidget *agoge_argument_row_new(AgogeSetup *setup, const AgogeParam *param)
{
    AgogeArgumentRow *self = g_object_new(AGOGE_TYPE_ARGUMENT_ROW, NULL);
    bool is_pointer = param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_LOCAL;
    g_autofree char *facts = describe_facts(param);
    g_autofree char *type =
        g_strconcat(param->type_name, is_pointer && *param->type_name ? " *" : "", NULL);

    self->setup = g_object_ref(setup);
    self->name = g_strdup(param->name);
    self->declaration = spell_declaration(param);
    self->type = param->type;
    self->editor = agoge_value_editor_new(setup, param);
    adw_bin_set_child(self->editor_bin, GTK_WIDGET(self->editor));
    gtk_label_set_text(self->name_label, param->name);
    gtk_label_set_text(self->type_label, type);
    gtk_label_set_text(self->facts_label, facts);
    gtk_menu_button_set_create_popup_func(self->details_button, create_details, self, NULL);
    if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE)
        agoge_accept_files(GTK_WIDGET(self), G_CALLBACK(on_drop), self);
    return GTK_WIDGET(self);
}

static void agoge_argument_row_finalize(GObject *object)
{
    AgogeArgumentRow *self = AGOGE_ARGUMENT_ROW(object);

    g_object_unref(self->setup);
    g_free(self->name);
    g_free(self->declaration);
    G_OBJECT_CLASS(agoge_argument_row_parent_class)->finalize(object);
}

static void agoge_argument_row_class_init(AgogeArgumentRowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->finalize = agoge_argument_row_finalize;
    g_type_ensure(AGOGE_TYPE_THUMBNAIL);
    gtk_widget_class_set_template_from_resource(widget, "/org/agoge/Agoge/forms/argument-row.ui");
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, name_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, type_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, facts_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, memory_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, why_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, error_label);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, thumbnail);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, editor_bin);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, reset_button);
    gtk_widget_class_bind_template_child(widget, AgogeArgumentRow, details_button);
    gtk_widget_class_bind_template_callback(widget, reset);
}

static void agoge_argument_row_init(AgogeArgumentRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
