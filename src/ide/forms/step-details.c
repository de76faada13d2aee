/* A launch in words. */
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

char *agoge_spell_grid_sizes(const AgogeGrid *grid, const size_t sizes[3])
{
    return agoge_shape_to_text(&(AgogeShape){grid->rank, {sizes[0], sizes[1], sizes[2]}});
}

static void add_line(GtkGrid *table, int row, const char *name, const char *value, const char *why)
{
    const char *texts[] = {name, value, why};

    for (int i = 0; i < 3; i++) {
        GtkWidget *label = agoge_wrapping_label_new(texts[i], i == 1 ? NULL : "dim-label");
        int width = (int)MIN(strlen(texts[i] ?: ""), i == 2 ? 44 : 20);

        /* The scroller asks for the height that its content has at its least width. */
        g_object_set(label, "width-chars", width, "max-width-chars", width, "yalign", 0.0f, NULL);
        gtk_grid_attach(table, label, i, row, 1, 1);
    }
}

GtkWidget *agoge_step_details_new(const AgogePlan *plan)
{
    GtkGrid *table = g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 12, NULL);
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    g_autofree char *global = agoge_spell_grid_sizes(grid, grid->global);
    g_autofree char *local = agoge_spell_grid_sizes(grid, grid->local);
    g_autofree char *offset = agoge_spell_grid_sizes(grid, grid->offset);
    g_autofree char *global_why = agoge_describe_global_size(grid);
    g_autofree char *local_why = agoge_describe_local_size(grid);
    const AgogeArgument *argument;
    int row = 0;

    add_line(table, row++, "Global size", global, global_why);
    add_line(table, row++, "Local size", grid->local[0] ? local : "auto", local_why);
    if (grid->offset[0] || grid->offset[1] || grid->offset[2])
        add_line(table, row++, "Offset", offset, NULL);
    for (size_t i = 0; (argument = agoge_plan_get_argument(plan, i)); i++) {
        g_autofree char *shape = agoge_shape_to_text(&argument->shape);
        add_line(table, row++, argument->param->name,
                 argument->shape.rank > 0 ? shape : argument->value, argument->why);
    }

    GtkWidget *scroller = agoge_scroller_new(agoge_add_classes(table, "details"));
    g_object_set(scroller, "propagate-natural-height", true, "propagate-natural-width", true,
                 "max-content-height", 480, NULL);
    return scroller;
}
