#include "ink.h"

G_DECLARE_FINAL_TYPE(AgogeCanvas, agoge_canvas, AGOGE, CANVAS, GtkWidget)

struct _AgogeCanvas {
    GtkWidget parent_instance;
    uint64_t drawing;
};

G_DEFINE_FINAL_TYPE(AgogeCanvas, agoge_canvas, GTK_TYPE_WIDGET)

static guint draw_signal, resize_signal;
static uint64_t n_drawings;

static void canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    AgogeInk ink = agoge_ink_begin(widget, snapshot);

    AGOGE_CANVAS(widget)->drawing = ++n_drawings;
    GTK_WIDGET_CLASS(agoge_canvas_parent_class)->snapshot(widget, snapshot);
    g_signal_emit(widget, draw_signal, 0, &ink);
}

static void canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        if (gtk_widget_should_layout(child))
            gtk_widget_allocate(child, width, height, baseline, NULL);
    g_signal_emit(widget, resize_signal, 0);
}

static void canvas_dispose(GObject *object)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(object)));)
        gtk_widget_unparent(child);
    G_OBJECT_CLASS(agoge_canvas_parent_class)->dispose(object);
}

static void agoge_canvas_class_init(AgogeCanvasClass *class)
{
    G_OBJECT_CLASS(class)->dispose = canvas_dispose;
    GTK_WIDGET_CLASS(class)->snapshot = canvas_snapshot;
    GTK_WIDGET_CLASS(class)->size_allocate = canvas_size_allocate;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    draw_signal = g_signal_new("draw", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    resize_signal = g_signal_new("resize", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void agoge_canvas_init(AgogeCanvas *self)
{
    g_object_set(self, "hexpand", TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}

GtkWidget *agoge_canvas_new(void)
{
    return g_object_new(agoge_canvas_get_type(), NULL);
}

uint64_t agoge_canvas_get_drawing(GtkWidget *canvas)
{
    return AGOGE_CANVAS(canvas)->drawing;
}
