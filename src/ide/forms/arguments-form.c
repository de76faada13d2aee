/* The table of arguments. Rows outlive edits of the source, so focus and typed text stay. */
#include "forms/form-private.h"

typedef struct {
    AgogeSetup *setup;
    GtkLabel *empty_label;
    GtkListBox *list;
    GtkWidget *reset_button;
} ArgumentsForm;

static void build(void *state, GtkBox *page, AgogeSetup *setup)
{
    ArgumentsForm *self = state;

    self->setup = setup;
    gtk_widget_add_css_class(GTK_WIDGET(page), "arguments");
    self->empty_label = GTK_LABEL(agoge_wrapping_label_new(NULL, "dim-label"));
    g_object_set(self->empty_label, "xalign", 0.5f, "vexpand", true, NULL);
    self->list = agoge_list_new("boxed-list");
    self->reset_button = g_object_new(GTK_TYPE_BUTTON, "label", "Reset to Defaults", "action-name",
                                      "win.reset", "halign", GTK_ALIGN_END, NULL);
    gtk_box_append(page, GTK_WIDGET(self->empty_label));
    gtk_box_append(page, GTK_WIDGET(self->list));
    gtk_box_append(page, self->reset_button);
}

/* A project's value that no kernel takes, or that has no plan yet, is edited by its looks. */
static void match_row(ArgumentsForm *self, size_t index, const char *name)
{
    const AgogeSettings *defaults = agoge_setup_get_defaults(self->setup);
    const AgogeParam *param = agoge_setup_find_param(self->setup, name);
    GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, index);
    const char *value = defaults ? agoge_settings_get_value(defaults, name) : NULL;
    char *end;

    g_ascii_strtod(value ? value : "", &end);
    AgogeParam guess = {.name = name,
                        .kind = *end ? AGOGE_KIND_BUFFER : AGOGE_KIND_SCALAR,
                        .type = agoge_type_number(AGOGE_DOUBLE, 1),
                        .type_name = ""};
    if (!row || !agoge_argument_row_fits(row, param ? param : &guess)) {
        row = agoge_argument_row_new(self->setup, param ? param : &guess);
        agoge_list_put_row(self->list, index, row);
    }
    agoge_argument_row_refresh(row);
}

static void add_names(GPtrArray *names, const char *const *more)
{
    for (; *more; more++) {
        if (!g_ptr_array_find_with_equal_func(names, *more, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)*more);
    }
}

/* The file's own values come first, so that typing a value moves no row. */
static void list_project_values(AgogeSetup *setup, GPtrArray *names)
{
    const AgogeResult *planned = setup->planned;
    const AgogeArgument *argument;

    add_names(names, agoge_settings_get_value_names(agoge_setup_get_defaults(setup)));
    for (size_t i = 0; planned && (argument = agoge_result_get_argument(planned, i)); i++)
        add_names(names, (const char *[]){argument->param->name, NULL});
    add_names(names, agoge_settings_get_value_names(setup->settings));
}

static void match_rows(ArgumentsForm *self)
{
    const AgogeKernel *kernel = agoge_setup_get_kernel(self->setup);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (size_t i = 0; kernel && i < kernel->n_params; i++)
        g_ptr_array_add(names, (char *)kernel->params[i]->name);
    if (agoge_setup_get_defaults(self->setup))
        list_project_values(self->setup, names);
    for (unsigned i = 0; i < names->len; i++)
        match_row(self, i, names->pdata[i]);
    agoge_list_truncate(self->list, names->len);
}

static const char *explain_emptiness(AgogeSetup *setup)
{
    if (agoge_setup_get_defaults(setup))
        return "This project lists no values.";
    if (agoge_setup_get_kernel(setup))
        return "This kernel takes no arguments.";
    if (setup->error)
        return "Arguments appear here once the source has a kernel and no errors.";
    return "Reading the kernel…";
}

static void refresh(void *state, const AgogeDeviceChoice *choice)
{
    ArgumentsForm *self = state;

    match_rows(self);
    bool has_rows = gtk_list_box_get_row_at_index(self->list, 0) != NULL;
    gtk_label_set_text(self->empty_label, explain_emptiness(self->setup));
    gtk_widget_set_visible(GTK_WIDGET(self->empty_label), !has_rows);
    gtk_widget_set_visible(GTK_WIDGET(self->list), has_rows);
    gtk_widget_set_visible(self->reset_button, has_rows);
}

const AgogeFormKind agoge_arguments_form = {
    "arguments", "Arguments", "view-list-bullet-symbolic", sizeof(ArgumentsForm), build, refresh};
