/* The loops, and below them the variables, the step's loads and stores, and the call stack. */
#include "debug/views.h"

#define MAX_ACCESSES 200

typedef struct {
    AgogeReplay *replay;
    GtkListBox *accesses, *inputs, *frames;
} Panel;

static GtkWidget *make_row(GtkWidget *child, bool is_activatable, const char *tooltip)
{
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, "activatable", is_activatable,
                        "tooltip-text", tooltip, NULL);
}

static GtkWidget *make_access_row(Panel *self, size_t index)
{
    static const char *const verbs[] = {[AGOGE_TRACED_READ] = "load",
                                        [AGOGE_TRACED_WRITE] = "store",
                                        [AGOGE_TRACED_ATOMIC] = "atomic"};
    const AgogeTracedAccess *access = &self->replay->moment->accesses[index];
    g_autofree char *text =
        access->is_outside ? g_strconcat(access->element, " is out of bounds", NULL)
        : access->value
            ? g_strconcat(access->element, access->kind == AGOGE_TRACED_WRITE ? " ← " : " → ",
                          access->value, NULL)
            : g_strdup(access->element);
    GtkWidget *verb = agoge_add_classes(gtk_label_new(verbs[access->kind]), "dim-label caption");
    GtkWidget *label = agoge_wrapping_label_new(text, "monospace");
    GtkWidget *box = agoge_hbox_new(6, NULL, verb, label);
    size_t element;

    g_object_set(verb, "width-chars", 5, "xalign", 0.0f, NULL);
    g_object_set(label, "hexpand", true, "max-width-chars", 12, NULL);
    agoge_mark_as_error(label, access->is_outside);
    if (access->may_have_writer) {
        GtkWidget *jump =
            agoge_icon_button_new("go-jump-symbolic", "Go to the Work-Item That Wrote It");
        gtk_actionable_set_action_target(GTK_ACTIONABLE(jump), "t", (guint64)index);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(jump), "win.debug-writer");
        gtk_box_append(GTK_BOX(box), jump);
    }
    return make_row(
        box, access->may_have_writer || agoge_replay_locate_access(self->replay, access, &element),
        NULL);
}

static void on_access_activated(Panel *self, GtkListBoxRow *row)
{
    size_t index = gtk_list_box_row_get_index(row), element;
    const AgogeTracedAccess *access = &self->replay->moment->accesses[index];
    const char *input = agoge_replay_locate_access(self->replay, access, &element);

    if (input)
        gtk_widget_activate_action(GTK_WIDGET(row), "win.show-traced", "(st)", input,
                                   (guint64)element);
    else
        gtk_widget_activate_action(GTK_WIDGET(row), "win.debug-writer", "t", (guint64)index);
}

static GtkWidget *make_input_row(Panel *self, size_t index)
{
    const AgogeSubject *input = self->replay->inputs->pdata[index];
    g_autofree char *count = g_strdup_printf("%u of %zu", input->reads->len, input->length);
    GtkWidget *name = agoge_label_new(input->name, "monospace");

    gtk_widget_set_hexpand(name, true);
    return make_row(agoge_hbox_new(6, NULL, name, agoge_label_new(count, "dim-label caption")),
                    true, "Show the Elements That This Work-Item Reads");
}

static void on_input_activated(Panel *self, GtkListBoxRow *row)
{
    const AgogeSubject *input = self->replay->inputs->pdata[gtk_list_box_row_get_index(row)];
    const GArray *reads = input->reads;

    gtk_widget_activate_action(
        GTK_WIDGET(row), "win.show-traced", "(st)", input->name,
        (guint64)(reads->len > 0 ? g_array_index(reads, size_t, reads->len / 2) : SIZE_MAX));
}

static GtkWidget *make_frame_row(Panel *self, size_t index)
{
    const AgogeFrame *frame = &self->replay->moment->frames[index];
    g_autofree char *file = g_filename_display_basename(frame->place.file);
    g_autofree char *place = g_strdup_printf("%s:%u", file, frame->place.line);
    g_autofree char *line = g_strdup_printf("line %u", frame->place.line);
    GtkWidget *name = agoge_label_new(frame->function, "monospace");

    gtk_widget_set_hexpand(name, true);
    return agoge_add_classes(
        make_row(agoge_hbox_new(6, NULL, name, agoge_label_new(line, "dim-label caption")), true,
                 place),
        index == self->replay->frame ? "shown" : NULL);
}

static void on_frame_activated(Panel *self, GtkListBoxRow *row)
{
    size_t index = gtk_list_box_row_get_index(row);
    const AgogePlace *place = &self->replay->moment->frames[index].place;

    gtk_widget_activate_action(GTK_WIDGET(row), "win.jump", "(^ayuu)", place->file, place->line,
                               place->column);
    agoge_replay_show_frame(self->replay, index);
}

static void fill(Panel *self, GtkListBox *list, size_t count,
                 GtkWidget *(*make)(Panel *self, size_t index))
{
    agoge_list_truncate(list, 0);
    for (size_t i = 0; i < count; i++)
        gtk_list_box_append(list, make(self, i));
}

/* After an edit the old values stay, greyed, so that they can be compared with the next. */
static void update(GtkWidget *box)
{
    Panel *self = g_object_get_data(G_OBJECT(box), "state");
    const AgogeMoment *moment = self->replay->moment;
    bool is_current = agoge_replay_get_current(self->replay) != NULL;

    if (!is_current)
        agoge_release_focus(box);
    gtk_widget_set_sensitive(box, is_current);
    fill(self, self->accesses, moment ? MIN(moment->n_accesses, MAX_ACCESSES) : 0, make_access_row);
    fill(self, self->inputs, self->replay->inputs->len, make_input_row);
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->inputs)),
                           self->replay->inputs->len > 0);
    fill(self, self->frames, moment ? moment->n_frames : 0, make_frame_row);
}

static GtkWidget *make_list(Panel *self, GtkListBox **list, GCallback on_activated)
{
    *list = agoge_list_new("rows");
    g_signal_connect_swapped(*list, "row-activated", on_activated, self);
    return GTK_WIDGET(*list);
}

static GtkWidget *add_title(const char *title, GtkWidget *list)
{
    return agoge_vbox_new(0, NULL, agoge_label_new(title, "caption-heading dim-label title"), list);
}

/* The columns keep their shares of the width, whatever they hold. */
static void add_column(GtkGrid *grid, int start, int width, GtkWidget *content)
{
    GtkWidget *scroller = agoge_scroller_new(content);

    g_object_set(scroller, "hscrollbar-policy", GTK_POLICY_EXTERNAL, "vexpand", true, NULL);
    gtk_grid_attach(grid, agoge_add_classes(scroller, start > 0 ? "column" : NULL), start, 0, width,
                    1);
}

GtkWidget *agoge_debug_panel_new(AgogeReplay *replay)
{
    Panel *self = g_new0(Panel, 1);
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-homogeneous", true, NULL);
    GtkWidget *accesses = make_list(self, &self->accesses, G_CALLBACK(on_access_activated));
    GtkWidget *frames = make_list(self, &self->frames, G_CALLBACK(on_frame_activated));
    GtkWidget *inputs = make_list(self, &self->inputs, G_CALLBACK(on_input_activated));

    self->replay = replay;
    add_column(grid, 0, 9, add_title("Variables", agoge_variable_list_new(replay)));
    add_column(grid, 9, 7, add_title("Loads and Stores", accesses));
    add_column(grid, 16, 4,
               agoge_vbox_new(6, NULL, add_title("Call Stack", frames),
                              add_title("Elements Read", inputs)));

    GtkWidget *box = agoge_vbox_new(0, "debug-panel", agoge_loop_sliders_new(replay), grid);
    g_object_set_data_full(G_OBJECT(box), "state", self, g_free);
    g_signal_connect_object(replay, "changed", G_CALLBACK(update), box, G_CONNECT_SWAPPED);
    return box;
}
