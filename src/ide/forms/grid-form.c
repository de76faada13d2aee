/* The grid: an entry for each axis of each size, with counts and the device's limits beside. */
#include "forms/form-private.h"

#define MAX_RANK 3

enum {
    GLOBAL,
    LOCAL,
    OFFSET,
    N_SIZES
};

static const struct {
    const char *option;
    const char *title;
} sizes[N_SIZES] = {{"global", "Global size"}, {"local", "Local size"}, {"offset", "Offset"}};

typedef struct {
    AgogeSetup *setup;
    GtkDropDown *rank;
    GtkWidget *entries[N_SIZES][MAX_RANK];
    AdwActionRow *rows[N_SIZES];
    size_t planned[N_SIZES][MAX_RANK];
    GtkWidget *steps; /* in place of the above, or NULL */
    bool is_refreshing;
} GridForm;

static unsigned get_rank(GridForm *self)
{
    return gtk_drop_down_get_selected(self->rank) + 1;
}

/* An axis that is left empty keeps its planned size. NULL if all are, unless `is_needed`. */
static char *spell_size(GridForm *self, int size, bool is_needed)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned axis = 0; axis < get_rank(self); axis++) {
        const char *typed = gtk_editable_get_text(GTK_EDITABLE(self->entries[size][axis]));
        g_string_append(text, axis > 0 ? "x" : "");
        if (*typed)
            g_string_append(text, typed);
        else
            g_string_append_printf(text, "%zu", MAX(self->planned[size][axis], size != OFFSET));
        is_needed |= *typed != '\0';
    }
    return is_needed ? g_strdup(text->str) : NULL;
}

static void commit(GridForm *self, bool rank_is_chosen)
{
    for (int size = 0; size < N_SIZES; size++) {
        g_autofree char *text = spell_size(self, size, size == GLOBAL && rank_is_chosen);
        g_autoptr(GError) error = NULL;
        agoge_setup_set_option(self->setup, sizes[size].option, NULL, text, &error);
        for (unsigned axis = 0; axis < MAX_RANK; axis++) {
            GtkWidget *entry = self->entries[size][axis];
            agoge_entry_show_error(entry,
                                   *gtk_editable_get_text(GTK_EDITABLE(entry)) ? error : NULL);
        }
    }
}

static void on_size_changed(GridForm *self)
{
    if (!self->is_refreshing)
        commit(self, false);
}

static void on_rank_changed(GridForm *self)
{
    bool is_users_choice = !self->is_refreshing;

    for (unsigned axis = 0; axis < MAX_RANK; axis++) {
        for (int size = 0; size < N_SIZES; size++)
            gtk_widget_set_visible(self->entries[size][axis], axis < get_rank(self));
    }
    if (!is_users_choice)
        return;

    /* Only a global size says how many dimensions there are, so it is written out. */
    g_autofree char *global = spell_size(self, GLOBAL, true);
    g_auto(GStrv) parts = g_strsplit(global, "x", MAX_RANK);
    self->is_refreshing = true;
    for (unsigned axis = 0; parts[axis]; axis++)
        gtk_editable_set_text(GTK_EDITABLE(self->entries[GLOBAL][axis]), parts[axis]);
    self->is_refreshing = false;
    commit(self, true);
}

/* Returns the number of axes that the setting has. */
static unsigned add_size_row(GridForm *self, AdwPreferencesGroup *group, int size,
                             const char *setting)
{
    g_auto(GStrv) parts = g_strsplit_set(setting ? setting : "", "x,", MAX_RANK);
    unsigned count = g_strv_length(parts);
    GtkWidget *box = agoge_hbox_new(0, "linked");

    for (unsigned axis = 0; axis < MAX_RANK; axis++) {
        g_autofree char *name = g_strdup_printf("%s %c", sizes[size].title, "xyz"[axis]);
        GtkWidget *entry = agoge_entry_new(name, axis < count ? parts[axis] : NULL);
        g_object_set(entry, "width-chars", 7, "max-width-chars", 7, NULL);
        g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_size_changed), self);
        gtk_box_append(GTK_BOX(box), entry);
        self->entries[size][axis] = entry;
    }
    self->rows[size] = ADW_ACTION_ROW(agoge_row_new(sizes[size].title, NULL, box));
    adw_preferences_group_add(group, GTK_WIDGET(self->rows[size]));
    return count;
}

static void add_sizes(GridForm *self, GtkBox *page, AgogeSetup *setup)
{
    AdwPreferencesGroup *group = agoge_form_add_group(page, "");
    unsigned rank = 1;

    self->rank = GTK_DROP_DOWN(
        agoge_drop_down_new("Dimensions", (const char *const[]){"1", "2", "3", NULL}, 0));
    adw_preferences_group_add(group, agoge_row_new("Dimensions", NULL, GTK_WIDGET(self->rank)));
    for (int size = 0; size < N_SIZES; size++) {
        const char *text = agoge_settings_get(setup->settings, sizes[size].option);
        unsigned count = add_size_row(self, group, size, text);
        rank = MAX(rank, count);
    }
    self->is_refreshing = true;
    gtk_drop_down_set_selected(self->rank, rank - 1);
    on_rank_changed(self);
    self->is_refreshing = false;
    g_signal_connect_swapped(self->rank, "notify::selected", G_CALLBACK(on_rank_changed), self);
}

static void add_steps(GridForm *self, GtkBox *page)
{
    self->steps = agoge_step_diagram_new(self->setup);
    gtk_box_append(page, self->steps);
    gtk_box_append(page, g_object_new(GTK_TYPE_BUTTON, "label", "Edit the Steps", "action-name",
                                      "win.edit-project", "halign", GTK_ALIGN_END, NULL));
}

static void build(void *state, GtkBox *page, AgogeSetup *setup)
{
    GridForm *self = state;

    self->setup = setup;
    if (agoge_settings_has_steps(setup->settings))
        add_steps(self, page);
    else
        add_sizes(self, page, setup);

    AdwPreferencesGroup *group = agoge_form_add_group(page, "Launches");
    adw_preferences_group_add(group, agoge_option_row_new(setup, "iterations", "Iterations"));
    adw_preferences_group_add(group, agoge_option_row_new(setup, "timeout", "Time limit"));
    adw_preferences_group_add(group, agoge_option_row_new(setup, "each", "Once for each"));
}

static void describe_counts(GridForm *self, const AgogeGrid *grid, const AgogeDevice *device)
{
    g_autofree char *global = agoge_describe_global_size(grid);
    g_autofree char *groups = agoge_describe_local_size(grid);
    g_autoptr(GString) local = g_string_new(groups);

    if (device)
        g_string_append_printf(
            local, "\nThe device allows %zu in a group, and %zu × %zu × %zu along the axes",
            device->max_group_size, device->max_item_sizes[0], device->max_item_sizes[1],
            device->max_item_sizes[2]);
    adw_action_row_set_subtitle(self->rows[GLOBAL], global);
    adw_action_row_set_subtitle(self->rows[LOCAL], local->str);
}

static void refresh(void *state, const AgogeDeviceChoice *choice)
{
    GridForm *self = state;
    const AgogeResult *planned = self->setup->planned;
    const AgogePlan *plan = planned ? agoge_result_get_plan(planned) : NULL;

    if (self->steps)
        agoge_step_diagram_refresh(self->steps);
    if (self->steps || !plan)
        return;
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    const size_t *values[N_SIZES] = {grid->global, grid->local, grid->offset};

    self->is_refreshing = true;
    if (!agoge_settings_get(self->setup->settings, "global"))
        gtk_drop_down_set_selected(self->rank, CLAMP(grid->rank, 1, MAX_RANK) - 1);
    self->is_refreshing = false;
    for (int size = 0; size < N_SIZES; size++) {
        for (unsigned axis = 0; axis < MAX_RANK; axis++) {
            size_t value = self->planned[size][axis] = values[size][axis];
            g_autofree char *text = g_strdup_printf("%zu", value);
            gtk_entry_set_placeholder_text(GTK_ENTRY(self->entries[size][axis]),
                                           size == LOCAL && !value ? "auto" : text);
        }
    }
    describe_counts(self, grid, choice->device);
}

const AgogeFormKind agoge_grid_form = {"grid", "Grid",  "view-grid-symbolic", sizeof(GridForm),
                                       build,  refresh, .shows_times = true};
