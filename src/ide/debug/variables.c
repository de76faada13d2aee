/* The variables of the shown frame, as a list in which their parts unfold. */
#include "debug/views.h"

#define INDENT 14

typedef struct {
    AgogeReplay *replay;
    GtkListBox *list;
    GHashTable *unfolded; /* paths such as "blur/p/pos" */
    int n_rows;
} Variables;

/* Rows are kept and filled anew, so the focus and the scroll position outlast a step. */
typedef struct {
    Variables *owner;
    GtkImage *arrow;
    GtkLabel *name, *text, *type;
    GtkWidget *probe;
    char *path;
} Row;

static void on_probe(Row *row)
{
    AgogeReplay *replay = row->owner->replay;

    agoge_replay_ask(replay,
                     (AgogeRequest){AGOGE_REQUEST_PROBE, gtk_label_get_text(row->name),
                                    .visit.place = replay->moment->frames[replay->frame].place});
}

static void free_row(void *row)
{
    g_free(((Row *)row)->path);
    g_free(row);
}

static GtkListBoxRow *make_row(Variables *self)
{
    Row *row = g_new(Row, 1);

    *row = (Row){self,
                 GTK_IMAGE(gtk_image_new()),
                 GTK_LABEL(agoge_add_classes(gtk_label_new(NULL), "monospace")),
                 GTK_LABEL(agoge_label_new(NULL, "monospace")),
                 GTK_LABEL(agoge_label_new(NULL, "dim-label caption")),
                 agoge_icon_button_new("view-grid-symbolic", "Show Over the Whole Grid")};
    g_object_set(row->name, "xalign", 0.0f, "width-chars", 7, NULL);
    g_object_set(row->text, "hexpand", true, "width-chars", 8, "max-width-chars", 8, NULL);
    gtk_label_set_max_width_chars(row->type, 14);
    g_signal_connect_swapped(row->probe, "clicked", G_CALLBACK(on_probe), row);

    GtkListBoxRow *widget = g_object_new(
        GTK_TYPE_LIST_BOX_ROW, "child",
        agoge_hbox_new(6, NULL, row->arrow, row->name, row->text, row->type, row->probe), NULL);
    g_object_set_data_full(G_OBJECT(widget), "state", row, free_row);
    gtk_list_box_append(self->list, GTK_WIDGET(widget));
    return widget;
}

static void add_value(Variables *self, const AgogeShownValue *value, const char *parent, int depth)
{
    GtkListBoxRow *widget =
        gtk_list_box_get_row_at_index(self->list, self->n_rows++) ?: make_row(self);
    Row *row = g_object_get_data(G_OBJECT(widget), "state");
    g_autofree char *text = agoge_make_valid(value->text);

    g_free(row->path);
    row->path = g_strconcat(parent, "/", value->name, NULL);
    bool is_unfolded = g_hash_table_contains(self->unfolded, row->path);
    gtk_list_box_row_set_activatable(widget, value->n_parts > 0);
    gtk_image_set_from_icon_name(row->arrow, value->n_parts == 0 ? NULL
                                             : is_unfolded       ? "pan-down-symbolic"
                                                                 : "pan-end-symbolic");
    gtk_widget_set_margin_start(GTK_WIDGET(row->arrow), depth * INDENT);
    gtk_label_set_text(row->name, value->name);
    gtk_label_set_text(row->text, text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(row->text), text);
    (value->is_new ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(row->text),
                                                                             "new");
    gtk_label_set_text(row->type, value->type_name ?: "");
    gtk_widget_set_child_visible(row->probe, depth == 0);
    for (size_t i = 0; is_unfolded && i < value->n_parts; i++)
        add_value(self, &value->parts[i], row->path, depth + 1);
}

/* The latest variable comes first: the kernel's arguments seldom change, and would hide it. */
static void update(GtkWidget *list)
{
    Variables *self = g_object_get_data(G_OBJECT(list), "state");
    const AgogeMoment *moment = self->replay->moment;
    const AgogeFrame *frame = moment ? &moment->frames[self->replay->frame] : NULL;

    self->n_rows = 0;
    for (size_t i = frame ? frame->n_variables : 0; i-- > 0;)
        add_value(self, &frame->variables[i], frame->function, 0);
    agoge_list_truncate(self->list, self->n_rows);
}

static void on_row_activated(Variables *self, GtkListBoxRow *widget)
{
    const Row *row = g_object_get_data(G_OBJECT(widget), "state");

    if (!g_hash_table_remove(self->unfolded, row->path))
        g_hash_table_add(self->unfolded, g_strdup(row->path));
    update(GTK_WIDGET(self->list));
}

static void free_variables(void *self)
{
    g_hash_table_unref(((Variables *)self)->unfolded);
    g_free(self);
}

GtkWidget *agoge_variable_list_new(AgogeReplay *replay)
{
    Variables *self = g_new(Variables, 1);

    *self = (Variables){replay, agoge_list_new("variables"),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_object_set_data_full(G_OBJECT(self->list), "state", self, free_variables);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_row_activated), self);
    g_signal_connect_object(replay, "changed", G_CALLBACK(update), self->list, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self->list);
}
