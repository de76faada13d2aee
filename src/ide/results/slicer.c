#include "slicer.h"

#include "forms/widgets.h"

typedef struct {
    GtkAdjustment *position;
    GtkWidget *title, *scale, *place, *spin;
    const char *axis; /* its name */
} AxisSlider;

/* The widget owns this. The first slider goes across the slices, and the others along the axes
 * beyond x, y and z. */
typedef struct {
    const AgogeLookListener *listener;
    void *owner;
    bool is_updating;
    GtkDropDown *axes;
    size_t sizes[3]; /* of what it lists */
    AxisSlider sliders[1 + AGOGE_MOST_BEYOND];
} Slicer;

static void on_changed(Slicer *self, GParamSpec *property, void *control)
{
    AgogeLook *look = self->is_updating ? NULL : self->listener->edit(self->owner);
    if (!look)
        return;

    for (size_t i = 0; i < G_N_ELEMENTS(self->sliders); i++) {
        const AxisSlider *slider = &self->sliders[i];
        size_t position = (size_t)(gtk_adjustment_get_value(slider->position) + 0.5);
        if (i > 0) {
            look->beyond[i - 1] = (AgogeLookPosition){slider->axis, position};
            continue;
        }
        look->has_slice = true;
        look->axis = gtk_drop_down_get_selected(self->axes);
        look->slice = control == self->axes ? self->sizes[look->axis] / 2 : position;
    }
    self->listener->done(self->owner);
}

/* With an axis past the rank, it hides. */
static void show_slider(AxisSlider *slider, const AgogeFocus *focus, unsigned axis)
{
    const AgogeSubject *subject = focus->subject;
    bool is_shown = axis < subject->shape.rank;
    size_t position = is_shown ? agoge_focus_get_position(focus, axis) : 0;
    g_autofree char *place =
        is_shown ? agoge_subject_describe_position(subject, axis, position) : NULL;

    slider->axis = is_shown ? subject->axes[axis].name : NULL;
    gtk_widget_set_visible(slider->title, is_shown);
    gtk_widget_set_visible(slider->scale, is_shown);
    gtk_widget_set_visible(slider->spin, is_shown);
    g_object_set(slider->place, "visible", place != NULL, "label", place ?: "", NULL);
    gtk_adjustment_set_upper(slider->position,
                             is_shown ? (double)subject->shape.size[axis] - 1 : 0);
    gtk_adjustment_set_value(slider->position, (double)position);
}

void agoge_slicer_show(GtkWidget *slicer, const AgogeFocus *focus)
{
    Slicer *self = g_object_get_data(G_OBJECT(slicer), "state");
    const AgogeSubject *subject = focus->subject;
    const char *names[4] = {NULL};

    self->is_updating = true;
    for (unsigned i = 0; i < 3; i++) {
        names[i] = subject->axes[agoge_subject_get_axis(subject, i)].name;
        self->sizes[i] = agoge_subject_get_size(subject, i);
    }
    agoge_choices_set(self->axes, names, focus->axis);
    show_slider(self->sliders, focus, agoge_subject_get_axis(subject, focus->axis));
    for (unsigned i = 1; i < G_N_ELEMENTS(self->sliders); i++) {
        AxisSlider *slider = &self->sliders[i];
        show_slider(slider, focus, agoge_subject_get_axis(subject, 2 + i));
        gtk_label_set_text(GTK_LABEL(slider->title), slider->axis ?: "");
    }
    self->is_updating = false;
}

static void add_slider(Slicer *self, GtkGrid *grid, int row, GtkWidget *title)
{
    AxisSlider *slider = &self->sliders[row];
    g_autofree char *name = row == 0 ? g_strdup("slice") : g_strdup_printf("beyond-%d", row);

    slider->title = title;
    slider->position = gtk_adjustment_new(0, 0, 0, 1, 10, 0);
    slider->scale = g_object_new(GTK_TYPE_SCALE, "adjustment", slider->position, "hexpand", TRUE,
                                 "round-digits", 0, NULL);
    slider->place = agoge_add_classes(g_object_new(GTK_TYPE_LABEL, "xalign", 1.0f, "width-chars", 9,
                                                   "max-width-chars", 9, "ellipsize",
                                                   PANGO_ELLIPSIZE_END, NULL),
                                      "numeric dim-label");
    slider->spin = g_object_new(GTK_TYPE_SPIN_BUTTON, "adjustment", slider->position, "valign",
                                GTK_ALIGN_CENTER, "name", name, "width-chars", 4, NULL);
    g_signal_connect_swapped(slider->position, "notify::value", G_CALLBACK(on_changed), self);
    gtk_grid_attach(grid, title, 0, row, 1, 1);
    gtk_grid_attach(grid, slider->scale, 1, row, 1, 1);
    gtk_grid_attach(grid, slider->place, 2, row, 1, 1);
    gtk_grid_attach(grid, slider->spin, 3, row, 1, 1);
}

GtkWidget *agoge_slicer_new(const AgogeLookListener *listener, void *owner)
{
    Slicer *self = g_new(Slicer, 1);
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, NULL);

    *self = (Slicer){listener, owner,
                     .axes = agoge_choices_new("axis", "The Axis That Slices Cut Across")};
    g_signal_connect_swapped(self->axes, "notify::selected", G_CALLBACK(on_changed), self);
    add_slider(self, grid, 0, agoge_hbox_new(6, NULL, gtk_label_new("Slice"), self->axes));
    for (int row = 1; row < (int)G_N_ELEMENTS(self->sliders); row++)
        add_slider(self, grid, row,
                   g_object_new(GTK_TYPE_LABEL, "xalign", 1.0f, "max-width-chars", 12, "ellipsize",
                                PANGO_ELLIPSIZE_END, NULL));
    g_object_set_data_full(G_OBJECT(grid), "state", self, g_free);
    return agoge_add_classes(GTK_WIDGET(grid), "agoge-footer");
}
