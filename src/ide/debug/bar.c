#include "debug/views.h"

#define SPINNER_DELAY_MS 300

typedef struct {
    AgogeReplay *replay;
    GtkWidget *box, *writer_row, *notice_row, *again;
    GtkLabel *title, *count, *summary, *notice;
    GtkDropDown *writers;
    GtkSpinner *spinner;
    unsigned spinner_timer;
    bool is_updating;
} Bar;

static const struct {
    const char *action, *icon, *tooltip;
} controls[] = {
    {"win.run-back", "media-seek-backward-symbolic", "Run Back to a Breakpoint (Ctrl+F3)"},
    {"win.back-out", "agoge-back-out-symbolic", "Step Back Out (Shift+Ctrl+F11)"},
    {"win.back-into", "agoge-back-into-symbolic", "Step Back Into (Ctrl+F11)"},
    {"win.back-over", "agoge-back-over-symbolic", "Step Back (Ctrl+F10)"},
    {"win.step-over", "agoge-step-over-symbolic", "Step Over (F10)"},
    {"win.step-into", "agoge-step-into-symbolic", "Step Into (F11)"},
    {"win.step-out", "agoge-step-out-symbolic", "Step Out (Shift+F11)"},
    {"win.run-on", "media-seek-forward-symbolic", "Run On to a Breakpoint (F3)"},
    {"win.run-to-cursor", "agoge-to-cursor-symbolic", "Run to the Cursor (Shift+F3)"},
};

static bool is_same_item(const AgogeWorkItem *a, const AgogeWorkItem *b)
{
    return a->rank == b->rank && memcmp(a->id, b->id, a->rank * sizeof *a->id) == 0;
}

static void show_writers(Bar *self)
{
    const AgogeWriters *writers = self->replay->writers;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, NULL, true);
    unsigned selected = 0;

    gtk_widget_set_visible(self->writer_row, writers && writers->total > 1);
    for (size_t i = 0; writers && i < writers->n_writers; i++) {
        g_ptr_array_add(labels, writers->writers[i].label);
        if (is_same_item(&writers->writers[i].item, &self->replay->moment->item))
            selected = i;
    }
    self->is_updating = true;
    agoge_choices_set(self->writers, (const char *const *)labels->pdata, selected);
    self->is_updating = false;
    gtk_label_set_text(self->summary, writers ? writers->summary : "");
}

static void on_writer_chosen(Bar *self)
{
    const AgogeWriters *writers = self->replay->writers;
    unsigned index = gtk_drop_down_get_selected(self->writers);

    if (self->is_updating || !writers || index >= writers->n_writers)
        return;
    AgogeBookmark bookmark = {writers->writers[index].item, writers->writers[index].position};
    agoge_replay_ask(self->replay, (AgogeRequest){AGOGE_REQUEST_BOOKMARK, .bookmark = bookmark});
}

static char *list_warnings(const AgogeReplay *replay, const AgogeMoment *moment)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (replay->loop_iterations > 0 && replay->setup->is_result_steered)
        g_strv_builder_add(builder, "the debugger has repeated the loop without your steering, so "
                                    "its values may differ from the loop's");
    if (moment->warnings)
        g_strv_builder_addv(builder, (const char **)moment->warnings);

    g_auto(GStrv) lines = g_strv_builder_end(builder);
    return g_strjoinv("\n", lines);
}

/* Nothing is said of a trace that is being made again, or the editor would jump with each key. */
static void show_notice(Bar *self)
{
    AgogeReplay *replay = self->replay;
    const AgogeMoment *moment = agoge_replay_get_current(replay);
    g_autofree char *text = moment ? list_warnings(replay, moment) : NULL;

    if (moment || !replay->moment) {
        gtk_label_set_text(self->notice, text ?: "");
        gtk_widget_set_visible(self->notice_row, text && *text);
    }
    gtk_widget_set_visible(self->again, replay->moment && !moment && !replay->asked);
}

static void show_title(Bar *self)
{
    AgogeReplay *replay = self->replay;
    const AgogeMoment *moment = agoge_replay_get_current(replay);
    g_autofree char *text =
        agoge_make_valid(moment            ? moment->title
                         : replay->asked   ? "Tracing…"
                         : replay->failure ? replay->failure
                                           : "The kernel or its settings have changed");
    g_autofree char *count =
        moment ? g_strdup_printf("step %" G_GUINT64_FORMAT "\nof 0–%" G_GUINT64_FORMAT,
                                 moment->position, moment->n_steps - 1)
               : g_strdup("");

    text[0] = g_ascii_toupper(text[0]);
    gtk_label_set_text(self->title, text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), text);
    agoge_mark_as_error(self->title, !moment && !replay->asked && replay->failure);
    gtk_label_set_text(self->count, count);
}

static void start_spinner(void *data)
{
    Bar *self = data;

    self->spinner_timer = 0;
    gtk_spinner_start(self->spinner);
}

static void update(GtkWidget *box)
{
    Bar *self = g_object_get_data(G_OBJECT(box), "state");

    if (!self->replay->setup)
        agoge_release_focus(box);
    gtk_widget_set_visible(box, self->replay->setup != NULL);
    show_title(self);
    show_writers(self);
    show_notice(self);
    if (!self->replay->asked) {
        g_clear_handle_id(&self->spinner_timer, g_source_remove);
        gtk_spinner_stop(self->spinner);
    } else if (!self->spinner_timer) {
        self->spinner_timer = g_timeout_add_once(SPINNER_DELAY_MS, start_spinner, self);
    }
}

/* A click leaves the focus in the editor. */
static GtkWidget *bind(GtkWidget *button, const char *action)
{
    g_object_set(button, "action-name", action, "focus-on-click", false, NULL);
    return button;
}

static GtkWidget *make_controls(Bar *self)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *nan = g_object_new(GTK_TYPE_BUTTON, "label", "NaN", "has-frame", false,
                                  "tooltip-text", "Run to the First NaN (Shift+Ctrl+N)", NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        gtk_box_append(
            GTK_BOX(row),
            bind(agoge_icon_button_new(controls[i].icon, controls[i].tooltip), controls[i].action));
    gtk_box_append(GTK_BOX(row), bind(nan, "win.run-to-nan"));
    self->title = GTK_LABEL(agoge_label_new(NULL, "caption-heading"));
    self->count = GTK_LABEL(agoge_add_classes(gtk_label_new(NULL), "caption dim-label numeric"));
    self->spinner = GTK_SPINNER(gtk_spinner_new());
    self->again = bind(gtk_button_new_with_label("Trace Again"), "win.trace-again");

    g_object_set(self->title, "hexpand", true, "wrap", true, "lines", 2, NULL);
    gtk_label_set_justify(self->count, GTK_JUSTIFY_RIGHT);
    return agoge_hbox_new(
        6, "controls", row, self->title, self->spinner, self->count, self->again,
        bind(agoge_icon_button_new("edit-undo-symbolic", "Back to the Last Work-Item (Alt+Left)"),
             "win.debug-back"),
        bind(agoge_icon_button_new("window-close-symbolic", "End Debugging (Shift+F5)"),
             "win.end-debugging"));
}

static void free_bar(void *data)
{
    Bar *self = data;

    g_clear_handle_id(&self->spinner_timer, g_source_remove);
    g_object_unref(self->replay);
    g_free(self);
}

GtkWidget *agoge_debug_bar_new(AgogeReplay *replay)
{
    Bar *self = g_new0(Bar, 1);

    self->replay = g_object_ref(replay);
    self->summary = GTK_LABEL(agoge_wrapping_label_new(NULL, NULL));
    gtk_widget_set_hexpand(GTK_WIDGET(self->summary), true);
    self->writers = agoge_choices_new("writer", "The Writer to Debug");
    g_signal_connect_swapped(self->writers, "notify::selected", G_CALLBACK(on_writer_chosen), self);
    self->writer_row = agoge_hbox_new(6, "writers", self->summary, self->writers);
    self->notice = GTK_LABEL(agoge_wrapping_label_new(NULL, NULL));
    self->notice_row = agoge_hbox_new(
        8, "notice", gtk_image_new_from_icon_name("dialog-warning-symbolic"), self->notice);
    self->box =
        agoge_vbox_new(0, "debug-bar", make_controls(self), self->writer_row, self->notice_row);
    g_object_set_data_full(G_OBJECT(self->box), "state", self, free_bar);
    g_signal_connect_object(replay, "changed", G_CALLBACK(update), self->box, G_CONNECT_SWAPPED);
    g_signal_connect_object(replay, "busy", G_CALLBACK(update), self->box, G_CONNECT_SWAPPED);
    update(self->box);
    return self->box;
}
