#include "viewer.h"

#include <string.h>

#include "look-bar.h"
#include "page.h"
#include "slicer.h"

#define MAX_LISTED 256

/* A history whose values are positive, and span this ratio, is logarithmic unless it is told. */
#define WIDE_RATIO 1000

/* What a view needs besides its page. */
typedef enum {
    NEEDS_COMPONENT = 1 << 0,
    NEEDS_VECTOR = 1 << 1,
    NEEDS_SLICE = 1 << 2,
    NEEDS_STATISTICS = 1 << 3,
    NEEDS_NUMBERS = NEEDS_COMPONENT | NEEDS_STATISTICS,
} Needs;

static const struct {
    const char *name, *title;
    const AgogePageKind *page;
    Needs needs;
} views[AGOGE_N_VIEWS] = {
    [AGOGE_VIEW_TEXT] = {"text", "Text", &agoge_text_page, 0},
    [AGOGE_VIEW_IMAGE] = {"image", "Image", &agoge_raster_page, NEEDS_SLICE},
    [AGOGE_VIEW_HEAT] = {"heat", "Heat Map", &agoge_raster_page, NEEDS_NUMBERS | NEEDS_SLICE},
    [AGOGE_VIEW_SURFACE] = {"surface", "Surface", &agoge_spatial_page,
                            NEEDS_COMPONENT | NEEDS_SLICE},
    [AGOGE_VIEW_POINTS] = {"points", "Points", &agoge_spatial_page, NEEDS_VECTOR},
    [AGOGE_VIEW_PLOT] = {"plot", "Plot", &agoge_plot_page, NEEDS_NUMBERS},
    [AGOGE_VIEW_HISTORY] = {"history", "History", &agoge_history_page, NEEDS_STATISTICS},
    [AGOGE_VIEW_HISTOGRAM] = {"histogram", "Histogram", &agoge_histogram_page, NEEDS_NUMBERS},
    [AGOGE_VIEW_TABLE] = {"table", "Table", &agoge_table_page, NEEDS_NUMBERS},
};

struct _AgogeViewer {
    GtkBox parent_instance;
    AgogeFocus focus;
    GHashTable *looks; /* name -> AgogeLook */
    GStrv inputs;
    AgogeView view;
    AgogeControls controls;
    bool is_updating;

    GtkWidget *switcher, *look_bar;
    GtkToggleButton *look_toggle;
    GtkToggleButton *buttons[AGOGE_N_VIEWS];
    AgogePage *pages[AGOGE_N_VIEWS]; /* each is made when it is first shown */
    GtkStack *stack;
    GtkDropDown *parts;
    size_t part_components[2 * MAX_LISTED];
    GtkWidget *slicer;
    GtkWidget *statistics;
};

G_DEFINE_FINAL_TYPE(AgogeViewer, agoge_viewer, GTK_TYPE_BOX)

static guint restyled_signal;

static AgogeLook *find_look(AgogeViewer *self, const char *name)
{
    if (!g_hash_table_contains(self->looks, name))
        g_hash_table_insert(self->looks, g_strdup(name), g_new0(AgogeLook, 1));
    return g_hash_table_lookup(self->looks, name);
}

/* That of the shown subject, or NULL. */
static AgogeLook *get_look(void *viewer)
{
    AgogeViewer *self = viewer;
    return self->focus.subject ? find_look(self, self->focus.subject->name) : NULL;
}

static void switch_view(AgogeViewer *self, AgogeView view)
{
    bool had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self)) == GTK_WIDGET(self->stack);
    bool is_other = view != self->view;

    if (is_other && self->pages[self->view])
        agoge_page_show(self->pages[self->view], NULL);
    if (!self->pages[view]) {
        self->pages[view] = agoge_page_new(views[view].page, view);
        gtk_stack_add_child(self->stack, self->pages[view]->grid);
    }
    self->view = view;
    gtk_stack_set_visible_child(self->stack, self->pages[view]->grid);
    if (is_other && had_focus)
        gtk_widget_grab_focus(self->pages[view]->canvas);
    gtk_toggle_button_set_active(self->buttons[view], TRUE);
    gtk_widget_set_visible(self->pages[view]->footer, self->controls != AGOGE_CONTROLS_NONE);
    for (AgogeView i = AGOGE_VIEW_TEXT; i < AGOGE_N_VIEWS; i++)
        gtk_widget_set_visible(GTK_WIDGET(self->buttons[i]),
                               agoge_subject_fits_view(self->focus.subject, i));
}

/* Lists the components and then the magnitudes, or else the vectors. */
static void list_parts(AgogeViewer *self, Needs needs)
{
    const AgogeSubject *subject = self->focus.subject;
    bool of_vectors = needs & NEEDS_VECTOR;
    size_t count = MIN(subject->n_components, MAX_LISTED);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    unsigned selected = 0;

    if (of_vectors)
        self->focus.component = agoge_subject_choose_vector(subject, self->focus.component);
    for (size_t i = 0; i < (of_vectors ? count : 2 * count); i++) {
        size_t component = i < count ? i : agoge_subject_get_magnitude(subject, i - count);
        if ((of_vectors || i >= count) && agoge_subject_get_vector_width(subject, i % count) == 0)
            continue;
        char *name = agoge_subject_name_component(subject, component);
        if (of_vectors && g_str_has_suffix(name, ".x"))
            *strrchr(name, '.') = '\0';
        if (component == self->focus.component)
            selected = names->len;
        self->part_components[names->len] = component;
        g_ptr_array_add(names, name);
    }
    agoge_choices_set(self->parts, (const char *const *)names->pdata, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->parts),
                           names->len > 1 && (of_vectors || needs & NEEDS_COMPONENT));
}

static void list_slices(AgogeViewer *self, Needs needs)
{
    const AgogeFocus *focus = &self->focus;

    gtk_widget_set_visible(self->slicer, needs & NEEDS_SLICE && focus->subject->shape.rank > 2);
    agoge_slicer_show(self->slicer, focus);
}

static void show_look_bar(AgogeViewer *self)
{
    bool is_served = agoge_look_bar_serves(self->view);
    bool is_shown = is_served && self->controls != AGOGE_CONTROLS_NONE &&
                    gtk_toggle_button_get_active(self->look_toggle);
    const char *label = self->view >= AGOGE_VIEW_PLOT ? "Range" : "Colours";

    g_object_set(self->look_toggle, "visible", is_served, "label", label, NULL);
    gtk_widget_set_visible(self->look_bar, is_shown);
    if (is_shown)
        agoge_look_bar_show(self->look_bar, &self->focus, self->view,
                            (const char *const *)self->inputs);
}

static bool spans_powers(AgogeFocus *focus)
{
    AgogeStatistics found = agoge_subject_measure(focus->subject, focus->component);

    return found.minimum > 0 && found.maximum >= WIDE_RATIO * found.minimum &&
           !(focus->look.has_low && focus->look.range.low <= 0) &&
           !(focus->look.has_high && focus->look.range.high <= 0);
}

static void update(AgogeViewer *self)
{
    AgogeView view = agoge_subject_choose_view(self->focus.subject, get_look(self));
    Needs needs = views[view].needs;

    /* A part or a slice that an edit has taken away may come back. */
    agoge_focus_aim(&self->focus, get_look(self), NULL);
    if (view == AGOGE_VIEW_HISTORY && !self->focus.look.spacing && spans_powers(&self->focus))
        self->focus.look.spacing = AGOGE_SPACING_LOGARITHMIC;

    self->is_updating = true;
    switch_view(self, view);
    list_parts(self, needs);
    list_slices(self, needs);
    show_look_bar(self);
    self->is_updating = false;

    agoge_page_show(self->pages[view], &self->focus);
    agoge_statistics_bar_show(
        self->statistics,
        needs & NEEDS_STATISTICS && self->controls == AGOGE_CONTROLS_ALL ? &self->focus : NULL);
}

static void update_if_shown(AgogeViewer *self)
{
    if (self->focus.subject)
        update(self);
}

void agoge_viewer_show(AgogeViewer *self, AgogeSubject *subject, AgogeSubject *under)
{
    if (subject == self->focus.subject && under == self->focus.under)
        return;
    agoge_focus_set(&self->focus, &(AgogeFocus){subject, under});
    if (subject) {
        update(self);
    } else if (self->pages[self->view]) {
        agoge_page_show(self->pages[self->view], NULL);
        agoge_statistics_bar_show(self->statistics, NULL);
    }
}

void agoge_viewer_set_inputs(AgogeViewer *self, const char *const *names)
{
    g_strfreev(self->inputs);
    self->inputs = g_strdupv((GStrv)names);
}

const AgogeLook *agoge_viewer_get_look(AgogeViewer *self, const char *name)
{
    return find_look(self, name);
}

void agoge_viewer_set_look(AgogeViewer *self, const char *name, const AgogeLook *look)
{
    *find_look(self, name) = *look;
    update_if_shown(self);
}

void agoge_viewer_set_controls(AgogeViewer *self, AgogeControls controls)
{
    if (controls == self->controls)
        return;
    self->controls = controls;
    gtk_widget_set_visible(self->switcher, controls != AGOGE_CONTROLS_NONE);
    update_if_shown(self);
}

GtkWidget *agoge_viewer_get_canvas(AgogeViewer *self)
{
    return self->pages[self->view] ? self->pages[self->view]->canvas : NULL;
}

void agoge_viewer_reveal(AgogeViewer *self, size_t index)
{
    if (!views[self->view].page->reveal)
        get_look(self)->view = AGOGE_VIEW_TABLE;
    agoge_look_turn_to(get_look(self), self->focus.subject, self->focus.axis, index);
    update(self);
    agoge_page_reveal(self->pages[self->view], index);
}

void agoge_viewer_cycle(AgogeViewer *self, int step)
{
    AgogeView view = self->view;

    if (!self->focus.subject)
        return;
    do
        view = (view + AGOGE_N_VIEWS + step) % AGOGE_N_VIEWS;
    while (!agoge_subject_fits_view(self->focus.subject, view));
    gtk_toggle_button_set_active(self->buttons[view], TRUE);
}

void agoge_viewer_toggle_look_bar(AgogeViewer *self)
{
    gtk_toggle_button_set_active(self->look_toggle,
                                 !gtk_toggle_button_get_active(self->look_toggle));
    if (gtk_widget_get_visible(self->look_bar))
        gtk_widget_child_focus(self->look_bar, GTK_DIR_TAB_FORWARD);
}

/* `control` is the one that the user has changed. */
static void on_choice(AgogeViewer *self, GParamSpec *property, void *control)
{
    if (self->is_updating || !self->focus.subject)
        return;

    AgogeLook *look = get_look(self);
    if (control == self->parts) {
        g_autofree char *part = agoge_subject_name_component(
            self->focus.subject, self->part_components[gtk_drop_down_get_selected(self->parts)]);
        look->part = g_intern_string(part);
        look->view = self->view;
    } else if (gtk_toggle_button_get_active(control)) {
        for (look->view = AGOGE_VIEW_TEXT; self->buttons[look->view] != control;)
            look->view++;
    } else {
        return;
    }
    update(self);
}

/* Some looks would choose another view, which is not what the user has asked for. */
static void on_restyled(void *viewer)
{
    AgogeViewer *self = viewer;
    g_autoptr(AgogeSubject) subject = agoge_subject_ref(self->focus.subject);

    if (agoge_subject_choose_view(subject, get_look(self)) != self->view)
        get_look(self)->view = self->view;
    update(self);
    g_signal_emit(self, restyled_signal, 0, subject->name);
}

static void on_moved(void *viewer)
{
    update(viewer);
}

static void watch(AgogeViewer *self, void *control, const char *signal)
{
    g_signal_connect_object(control, signal, G_CALLBACK(on_choice), self, G_CONNECT_SWAPPED);
}

static GtkWidget *create_switcher(AgogeViewer *self)
{
    GtkWidget *buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2);

    for (AgogeView i = AGOGE_VIEW_TEXT; i < AGOGE_N_VIEWS; i++) {
        self->buttons[i] =
            g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", views[i].title, "name", views[i].name,
                         "has-frame", FALSE, "group", self->buttons[i - 1], NULL);
        watch(self, self->buttons[i], "notify::active");
        gtk_box_append(GTK_BOX(buttons), GTK_WIDGET(self->buttons[i]));
    }
    self->parts = agoge_choices_new("part", "Component");
    watch(self, self->parts, "notify::selected");
    self->look_toggle =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Colours", "name", "look", "has-frame", FALSE,
                     "tooltip-text", "Colours, Range, Arrows and Overlay (Alt+/)", NULL);
    g_signal_connect_object(self->look_toggle, "toggled", G_CALLBACK(update_if_shown), self,
                            G_CONNECT_SWAPPED);

    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", buttons, "hexpand", TRUE,
                                       "vscrollbar-policy", GTK_POLICY_NEVER, "hscrollbar-policy",
                                       GTK_POLICY_EXTERNAL, NULL);
    return agoge_hbox_new(6, "agoge-switcher", scroller, self->parts, self->look_toggle);
}

static void view_finalize(GObject *object)
{
    AgogeViewer *self = AGOGE_VIEWER(object);

    agoge_focus_set(&self->focus, NULL);
    g_hash_table_unref(self->looks);
    g_strfreev(self->inputs);
    G_OBJECT_CLASS(agoge_viewer_parent_class)->finalize(object);
}

static void agoge_viewer_class_init(AgogeViewerClass *class)
{
    G_OBJECT_CLASS(class)->finalize = view_finalize;
    restyled_signal = g_signal_new("restyled", AGOGE_TYPE_VIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void agoge_viewer_init(AgogeViewer *self)
{
    static const AgogeLookListener listener = {get_look, on_restyled};
    static const AgogeLookListener mover = {get_look, on_moved};

    self->looks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->inputs = g_new0(char *, 1);
    self->switcher = create_switcher(self);
    self->look_bar = agoge_look_bar_new(&listener, self);
    self->stack = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "hhomogeneous", FALSE,
                               "vhomogeneous", FALSE, NULL);
    self->slicer = agoge_slicer_new(&mover, self);
    self->statistics = agoge_statistics_bar_new();

    gtk_box_append(GTK_BOX(self), self->switcher);
    gtk_box_append(GTK_BOX(self), self->look_bar);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->stack));
    gtk_box_append(GTK_BOX(self), self->slicer);
    gtk_box_append(GTK_BOX(self), self->statistics);
}

AgogeViewer *agoge_viewer_new(void)
{
    return g_object_new(AGOGE_TYPE_VIEWER, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
}
