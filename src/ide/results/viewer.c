#include "viewer.h"

#include <string.h>

#include "page.h"

#define MAX_LISTED 256

/* Up to this many numbers are better read than plotted. */
#define FEW 16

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
    [AGOGE_VIEW_HISTOGRAM] = {"histogram", "Histogram", &agoge_histogram_page, NEEDS_NUMBERS},
    [AGOGE_VIEW_TABLE] = {"table", "Table", &agoge_table_page, NEEDS_NUMBERS},
};

static bool view_fits(AgogeView view, const AgogeSubject *subject)
{
    bool is_planar = subject->shape.rank > 1;

    switch (view) {
    case AGOGE_VIEW_TEXT:
        return subject->is_text || (subject->type->size == 1 && !subject->is_picture);
    case AGOGE_VIEW_IMAGE:
        return subject->is_picture ||
               (is_planar && agoge_subject_has_channels(subject) && subject->n_components != 2);
    case AGOGE_VIEW_HEAT:
        return is_planar;
    case AGOGE_VIEW_SURFACE:
        return subject->shape.size[0] > 1 && subject->shape.size[1] > 1;
    case AGOGE_VIEW_POINTS:
        return !subject->is_picture && agoge_subject_find_vector(subject, 0) != SIZE_MAX;
    case AGOGE_VIEW_PLOT:
    case AGOGE_VIEW_HISTOGRAM:
        return subject->length > 1;
    default:
        return true;
    }
}

static AgogeView choose_view(const AgogeSubject *subject)
{
    if (subject->is_text)
        return AGOGE_VIEW_TEXT;
    if (subject->is_picture)
        return AGOGE_VIEW_IMAGE;
    if (subject->role != AGOGE_SUBJECT_VALUE && view_fits(AGOGE_VIEW_HEAT, subject))
        return AGOGE_VIEW_HEAT;
    if (subject->length <= FEW)
        return AGOGE_VIEW_TABLE;
    if (view_fits(AGOGE_VIEW_IMAGE, subject) && subject->n_components >= 3)
        return AGOGE_VIEW_IMAGE;
    if (subject->shape.rank > 1 && subject->shape.size[0] > 1)
        return AGOGE_VIEW_HEAT;
    if (view_fits(AGOGE_VIEW_POINTS, subject))
        return AGOGE_VIEW_POINTS;
    return subject->n_components == 1 ? AGOGE_VIEW_PLOT : AGOGE_VIEW_TABLE;
}

/* What the user chose for one result. */
typedef struct {
    AgogeView view; /* AGOGE_N_VIEWS until there is a choice */
    size_t component;
    size_t vector; /* its first component */
    unsigned axis;
    size_t slice; /* SIZE_MAX until there is a choice */
} ViewChoice;

struct _AgogeViewer {
    GtkBox parent_instance;
    AgogeFocus focus;
    GHashTable *choices; /* name -> ViewChoice */
    AgogeView view;
    bool is_updating;

    GtkToggleButton *buttons[AGOGE_N_VIEWS];
    AgogePage *pages[AGOGE_N_VIEWS]; /* each is made when it is first shown */
    GtkStack *stack;
    GtkDropDown *parts;
    size_t part_components[MAX_LISTED];
    GtkWidget *slicer;
    GtkDropDown *axes;
    GtkAdjustment *slice;
    GtkWidget *statistics;
};

G_DEFINE_FINAL_TYPE(AgogeViewer, agoge_viewer, GTK_TYPE_BOX)

static ViewChoice *get_choice(AgogeViewer *self)
{
    ViewChoice *choice = g_hash_table_lookup(self->choices, self->focus.subject->name);
    if (!choice) {
        choice = g_new(ViewChoice, 1);
        *choice = (ViewChoice){.view = AGOGE_N_VIEWS, .axis = 2, .slice = SIZE_MAX};
        g_hash_table_insert(self->choices, g_strdup(self->focus.subject->name), choice);
    }
    return choice;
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
    for (AgogeView i = 0; i < AGOGE_N_VIEWS; i++)
        gtk_widget_set_visible(GTK_WIDGET(self->buttons[i]), view_fits(i, self->focus.subject));
}

/* Lists the components or the vectors, and focuses the chosen one, or else the first. */
static void list_parts(AgogeViewer *self, Needs needs, const ViewChoice *choice)
{
    const AgogeSubject *subject = self->focus.subject;
    bool of_vectors = needs & NEEDS_VECTOR;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    unsigned selected = 0;

    for (size_t i = 0; i < MIN(subject->n_components, MAX_LISTED); i++) {
        if (of_vectors && agoge_subject_get_vector_width(subject, i) == 0)
            continue;
        char *name = agoge_subject_name_component(subject, i);
        if (of_vectors && g_str_has_suffix(name, ".x"))
            *strrchr(name, '.') = '\0';
        if (i == (of_vectors ? choice->vector : choice->component))
            selected = names->len;
        self->part_components[names->len] = i;
        g_ptr_array_add(names, name);
    }
    agoge_choices_set(self->parts, (const char *const *)names->pdata, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->parts),
                           names->len > 1 && (of_vectors || needs & NEEDS_COMPONENT));
    self->focus.component = self->part_components[selected];
}

static void list_slices(AgogeViewer *self, Needs needs, const ViewChoice *choice)
{
    bool is_sliced = needs & NEEDS_SLICE && self->focus.subject->shape.rank > 2;
    unsigned axis = is_sliced ? choice->axis : 2;
    size_t count = agoge_subject_get_size(self->focus.subject, axis);

    self->focus.axis = axis;
    self->focus.slice = choice->slice < count ? choice->slice : count / 2;
    gtk_widget_set_visible(self->slicer, is_sliced);
    gtk_drop_down_set_selected(self->axes, axis);
    gtk_adjustment_set_upper(self->slice, (double)count - 1);
    gtk_adjustment_set_value(self->slice, (double)self->focus.slice);
}

static void update(AgogeViewer *self)
{
    const AgogeSubject *subject = self->focus.subject;
    const ViewChoice *choice = get_choice(self);
    bool is_chosen = choice->view < AGOGE_N_VIEWS && view_fits(choice->view, subject);
    AgogeView view = is_chosen ? choice->view : choose_view(subject);
    Needs needs = views[view].needs;

    self->is_updating = true;
    switch_view(self, view);
    list_parts(self, needs, choice);
    list_slices(self, needs, choice);
    self->is_updating = false;

    agoge_page_show(self->pages[view], &self->focus);
    agoge_statistics_bar_show(self->statistics, needs & NEEDS_STATISTICS ? &self->focus : NULL);
}

void agoge_viewer_show(AgogeViewer *self, AgogeSubject *subject, AgogeSubject *before)
{
    if (subject == self->focus.subject && before == self->focus.before)
        return;
    agoge_focus_set(&self->focus, &(AgogeFocus){subject, before});
    if (subject) {
        update(self);
    } else if (self->pages[self->view]) {
        agoge_page_show(self->pages[self->view], NULL);
        agoge_statistics_bar_show(self->statistics, NULL);
    }
}

void agoge_viewer_reveal(AgogeViewer *self, size_t index)
{
    ViewChoice *choice = get_choice(self);

    if (!views[self->view].page->reveal)
        choice->view = AGOGE_VIEW_TABLE;
    choice->slice = agoge_subject_get_coordinate(self->focus.subject, index, choice->axis);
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
    while (!view_fits(view, self->focus.subject));
    gtk_toggle_button_set_active(self->buttons[view], TRUE);
}

/* `control` is the one that the user has changed. */
static void on_choice(AgogeViewer *self, GParamSpec *property, void *control)
{
    if (self->is_updating || !self->focus.subject)
        return;

    ViewChoice *choice = get_choice(self);
    if (control == self->parts) {
        bool is_vector = views[self->view].needs & NEEDS_VECTOR;
        *(is_vector ? &choice->vector : &choice->component) =
            self->part_components[gtk_drop_down_get_selected(self->parts)];
    } else if (control == self->axes) {
        choice->axis = gtk_drop_down_get_selected(self->axes);
    } else if (control == self->slice) {
        choice->slice = (size_t)(gtk_adjustment_get_value(self->slice) + 0.5);
    } else if (gtk_toggle_button_get_active(control)) {
        for (choice->view = 0; self->buttons[choice->view] != control;)
            choice->view++;
    } else {
        return;
    }
    update(self);
}

static void watch(AgogeViewer *self, void *control, const char *signal)
{
    g_signal_connect_object(control, signal, G_CALLBACK(on_choice), self, G_CONNECT_SWAPPED);
}

static GtkWidget *create_switcher(AgogeViewer *self)
{
    GtkWidget *buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2);

    for (AgogeView i = 0; i < AGOGE_N_VIEWS; i++) {
        self->buttons[i] =
            g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", views[i].title, "name", views[i].name,
                         "has-frame", FALSE, "group", i > 0 ? self->buttons[0] : NULL, NULL);
        watch(self, self->buttons[i], "notify::active");
        gtk_box_append(GTK_BOX(buttons), GTK_WIDGET(self->buttons[i]));
    }
    self->parts = agoge_choices_new("part", "Component");
    watch(self, self->parts, "notify::selected");

    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", buttons, "hexpand", TRUE,
                                       "vscrollbar-policy", GTK_POLICY_NEVER, "hscrollbar-policy",
                                       GTK_POLICY_EXTERNAL, NULL);
    return agoge_hbox_new(6, "agoge-switcher", scroller, self->parts);
}

static GtkWidget *create_slicer(AgogeViewer *self)
{
    self->axes = agoge_choices_new("axis", "The Axis That Slices Cut Across");
    agoge_choices_set(self->axes, (const char *[]){"x", "y", "z", NULL}, 2);
    self->slice = gtk_adjustment_new(0, 0, 0, 1, 10, 0);
    watch(self, self->axes, "notify::selected");
    watch(self, self->slice, "notify::value");

    GtkWidget *scale = g_object_new(GTK_TYPE_SCALE, "adjustment", self->slice, "hexpand", TRUE,
                                    "round-digits", 0, NULL);
    GtkWidget *spin = g_object_new(GTK_TYPE_SPIN_BUTTON, "adjustment", self->slice, "valign",
                                   GTK_ALIGN_CENTER, "name", "slice", "width-chars", 4, NULL);
    return agoge_hbox_new(6, "agoge-footer", gtk_label_new("Slice"), self->axes, scale, spin);
}

static void view_finalize(GObject *object)
{
    AgogeViewer *self = AGOGE_VIEWER(object);

    agoge_focus_set(&self->focus, NULL);
    g_hash_table_unref(self->choices);
    G_OBJECT_CLASS(agoge_viewer_parent_class)->finalize(object);
}

static void agoge_viewer_class_init(AgogeViewerClass *class)
{
    G_OBJECT_CLASS(class)->finalize = view_finalize;
}

static void agoge_viewer_init(AgogeViewer *self)
{
    self->choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->stack = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "hhomogeneous", FALSE,
                               "vhomogeneous", FALSE, NULL);
    self->slicer = create_slicer(self);
    self->statistics = agoge_statistics_bar_new();

    gtk_box_append(GTK_BOX(self), create_switcher(self));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->stack));
    gtk_box_append(GTK_BOX(self), self->slicer);
    gtk_box_append(GTK_BOX(self), self->statistics);
}

AgogeViewer *agoge_viewer_new(void)
{
    return g_object_new(AGOGE_TYPE_VIEWER, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
}
