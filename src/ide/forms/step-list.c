/* A project's steps on the Grid page. */
#include "forms/form-private.h"

static size_t count_items(const AgogeGrid *grid, const size_t sizes[3])
{
    return agoge_shape_get_length(&(AgogeShape){grid->rank, {sizes[0], sizes[1], sizes[2]}});
}

char *agoge_describe_global_size(const AgogeGrid *grid)
{
    g_autofree char *why = agoge_make_valid(grid->why);
    return g_strdup_printf("%'zu work-items · %s", count_items(grid, grid->global), why);
}

char *agoge_describe_local_size(const AgogeGrid *grid)
{
    g_autofree char *why = agoge_make_valid(grid->local_why ?: "chosen at the launch");
    size_t size = count_items(grid, grid->local), n_groups = 1;

    if (size == 0)
        return g_steal_pointer(&why);
    for (unsigned axis = 0; axis < grid->rank; axis++)
        n_groups *= (grid->global[axis] + grid->local[axis] - 1) / grid->local[axis];
    return g_strdup_printf("%'zu work-groups of %'zu · %s", n_groups, size, why);
}

static char *spell_sizes(const AgogeGrid *grid, const size_t sizes[3])
{
    return agoge_shape_to_text(&(AgogeShape){grid->rank, {sizes[0], sizes[1], sizes[2]}});
}

static char *describe_plan(const AgogePlan *plan)
{
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    g_autofree char *sizes = spell_sizes(grid, grid->global);
    g_autofree char *offset = spell_sizes(grid, grid->offset);
    g_autofree char *global = agoge_describe_global_size(grid);
    g_autofree char *local = agoge_describe_local_size(grid);
    g_autoptr(GString) text = g_string_new(NULL);
    const AgogeArgument *argument;

    g_string_printf(text, "Global size %s: %s\nLocal size: %s", sizes, global, local);
    if (grid->offset[0] || grid->offset[1] || grid->offset[2])
        g_string_append_printf(text, "\nOffset %s", offset);
    for (size_t i = 0; (argument = agoge_plan_get_argument(plan, i)); i++) {
        g_autofree char *shape = agoge_shape_to_text(&argument->shape);
        g_string_append_printf(text, "\n%s: %s · %s", argument->param->name,
                               argument->shape.rank > 0 ? shape : argument->value ?: "",
                               argument->why ?: "");
    }
    return agoge_make_valid(text->str);
}

static GtkListBoxRow *make_row(AgogeSetup *setup, const char *step)
{
    GtkWidget *entry = agoge_option_entry_new(setup, "step-local", step);
    GtkWidget *link = agoge_icon_button_new("go-jump-symbolic", "Go to the Kernel");
    GtkWidget *row = agoge_row_new(step, NULL, gtk_label_new("Local size"));

    g_object_set(entry, "width-chars", 8, "max-width-chars", 8, NULL);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), entry);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), link);
    gtk_widget_set_name(row, step);
    g_object_set_data(G_OBJECT(row), "entry", entry);
    g_object_set_data(G_OBJECT(row), "link", link);
    return GTK_LIST_BOX_ROW(row);
}

/* A row stays for as long as its step does, and with it the focus and the typed text. */
static void *match_row(GtkListBox *list, int index, AgogeSetup *setup, const char *step)
{
    GtkListBoxRow *row = gtk_list_box_get_row_at_index(list, index);

    if (!row || !g_str_equal(gtk_widget_get_name(GTK_WIDGET(row)), step))
        agoge_list_put_row(list, index, row = make_row(setup, step));
    return row;
}

static void show_plan(GObject *row, const char *step, const AgogePlan *plan)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    const char *path = kernel->place.file ?: "";
    g_autofree char *file = g_filename_display_basename(path);
    g_autofree char *title = g_strdup_printf("%s: %s in %s", step, kernel->name, file);
    g_autofree char *text = describe_plan(plan);
    g_autofree char *local = spell_sizes(grid, grid->local);

    g_object_set(row, "title", title, "subtitle", text, NULL);
    gtk_entry_set_placeholder_text(g_object_get_data(row, "entry"),
                                   grid->local[0] ? local : "auto");
    g_object_set(g_object_get_data(row, "link"), "action-target",
                 g_variant_new("(^ayuu)", path, kernel->place.line, 1), "action-name", "win.jump",
                 NULL);
}

void agoge_step_list_refresh(GtkListBox *list, AgogeSetup *setup)
{
    const AgogeResult *planned = setup->planned;
    const char *const *given = agoge_settings_get_list(setup->settings, "step-local");
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    const AgogePlan *plan;
    const char *step;

    while (planned && (plan = agoge_result_get_step(planned, steps->len, &step)) && step) {
        show_plan(match_row(list, steps->len, setup, step), step, plan);
        g_ptr_array_add(steps, (char *)step);
    }
    /* A size that keeps the project from being planned can still be mended. */
    for (; *given; given++) {
        if (!g_ptr_array_find_with_equal_func(steps, *given, g_str_equal, NULL)) {
            match_row(list, steps->len, setup, *given);
            g_ptr_array_add(steps, (char *)*given);
        }
    }
    agoge_list_truncate(list, steps->len);
}
