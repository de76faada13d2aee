#include "timing/timing-private.h"

typedef struct {
    const char *option;
    const char *title;
    const char *example;
    const char *separator;         /* of the items of a list */
    const char *example_for_steps; /* if it differs */
} TimingField;

static const TimingField of_bench[] = {
    {"kernel", "Kernels", "plain,tiled", NULL, "as the steps name them"},
    {"device", "Devices", "cpu,gpu or all"},
    {"param", "Constants", "TILE=8,16; local=64,256", ";", "TILE=8,16; STEP.local=64,256"},
    {"versus", "Other builds", "-cl-fast-relaxed-math; -cl-opt-disable", ";"},
    {NULL},
};

static const TimingField of_search[] = {
    {"param", "Constants", "TILE=4,8,16; UNROLL=1,2", ";"},
    {"constraint", "Constraints", "TILE * UNROLL <= 32; local >= TILE", ";"},
    {"tolerance", "Tolerance", "1e-5"},
    {"budget", "Seconds", "60"},
    {NULL},
};

GtkWidget *agoge_timing_fields_new(bool is_search)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 6, NULL);
    const TimingField *fields = is_search ? of_search : of_bench;

    for (int i = 0; fields[i].option; i++) {
        GtkWidget *entry = agoge_entry_new(fields[i].title, NULL);
        g_object_set(entry, "hexpand", TRUE, "activates-default", TRUE, NULL);
        gtk_grid_attach(grid, agoge_label_new(fields[i].title, NULL), i % 2 * 2, i / 2, 1, 1);
        gtk_grid_attach(grid, entry, i % 2 * 2 + 1, i / 2, 1, 1);
        g_object_set_data(G_OBJECT(entry), "field", (void *)&fields[i]);
    }
    return GTK_WIDGET(grid);
}

void agoge_timing_fields_suggest(GtkWidget *fields, bool has_steps)
{
    for (GtkWidget *child = gtk_widget_get_first_child(fields); child;
         child = gtk_widget_get_next_sibling(child)) {
        const TimingField *field = g_object_get_data(G_OBJECT(child), "field");
        if (field)
            gtk_entry_set_placeholder_text(GTK_ENTRY(child), has_steps && field->example_for_steps
                                                                 ? field->example_for_steps
                                                                 : field->example);
    }
}

/* An empty entry leaves what the main window or the project says. */
static bool apply_entry(GtkWidget *entry, const TimingField *field, AgogeSettings *settings,
                        GError **error)
{
    g_auto(GStrv) items = g_strsplit(gtk_editable_get_text(GTK_EDITABLE(entry)),
                                     field->separator ? field->separator : "\n", -1);

    agoge_entry_show_error(entry, NULL);
    for (char **item = items; *item; item++) {
        if (*g_strstrip(*item) && !agoge_settings_set(settings, field->option, *item, error)) {
            agoge_entry_show_error(entry, *error);
            return false;
        }
    }
    return true;
}

bool agoge_timing_fields_apply(GtkWidget *fields, AgogeSettings *settings, GError **error)
{
    for (GtkWidget *child = gtk_widget_get_first_child(fields); child;
         child = gtk_widget_get_next_sibling(child)) {
        const TimingField *field = g_object_get_data(G_OBJECT(child), "field");
        if (field && !apply_entry(child, field, settings, error))
            return false;
    }
    return true;
}
