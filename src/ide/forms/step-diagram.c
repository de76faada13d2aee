/* A project's steps as boxes with arrows between them, and its loops as frames around those. */
#include "forms/form-private.h"

#define ARROW_HEIGHT 11
#define ARROW_X 22.5
#define TRACK_WIDTH 20

/* The parts of a step or a loop that change while it keeps its place. */
typedef struct {
    GtkWidget *link, *subtitle, *rule, *time, *entry;
    GtkProgressBar *share;
} NodeView;

/* The widget owns this. */
typedef struct {
    AgogeSetup *setup;
    GtkBox *box;
    char *outline; /* all that decides which widgets there are */
    GArray *views; /* of NodeView, as the plan's nodes */
} Diagram;

static void free_diagram(void *data)
{
    Diagram *self = data;

    g_free(self->outline);
    g_array_unref(self->views);
    g_free(self);
}

static GArray *list_nodes(const AgogeResult *result)
{
    return result ? agoge_result_list_flow(result)
                  : g_array_new(false, false, sizeof(AgogeFlowNode));
}

static const AgogeFlowNode *find_node(const GArray *nodes, const char *name)
{
    for (guint i = 0; i < nodes->len; i++) {
        if (g_str_equal(g_array_index(nodes, AgogeFlowNode, i).name, name))
            return &g_array_index(nodes, AgogeFlowNode, i);
    }
    return NULL;
}

/* Drawing */

static void take_ink(GtkDrawingArea *area, cairo_t *cr)
{
    GdkRGBA ink;

    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(area)), &ink);
    gdk_cairo_set_source_rgba(cr, &ink);
    cairo_set_line_width(cr, 1.5);
}

/* With its tip at x and y, pointing along the unit vector dx and dy. */
static void draw_tip(cairo_t *cr, double x, double y, double dx, double dy)
{
    cairo_move_to(cr, x, y);
    cairo_line_to(cr, x - 6 * dx - 4 * dy, y - 6 * dy - 4 * dx);
    cairo_line_to(cr, x - 6 * dx + 4 * dy, y - 6 * dy + 4 * dx);
    cairo_fill(cr);
}

static void draw_arrow(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *unused)
{
    take_ink(area, cr);
    cairo_move_to(cr, ARROW_X, 0);
    cairo_line_to(cr, ARROW_X, height - 5);
    cairo_stroke(cr);
    draw_tip(cr, ARROW_X, height - 1, 0, 1);
}

/* From a loop's last step back to its first. */
static void draw_track(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *unused)
{
    double top = 7, bottom = height - 7, left = 6, radius = 4;

    take_ink(area, cr);
    cairo_move_to(cr, width - 1, bottom);
    cairo_arc(cr, left + radius, bottom - radius, radius, G_PI / 2, G_PI);
    cairo_arc(cr, left + radius, top + radius, radius, G_PI, 3 * G_PI / 2);
    cairo_line_to(cr, width - 5, top);
    cairo_stroke(cr);
    draw_tip(cr, width - 1, top, 1, 0);
}

static GtkWidget *make_drawing(GtkDrawingAreaDrawFunc draw, int width, int height,
                               const char *classes)
{
    GtkDrawingArea *area =
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", width, "content-height", height, NULL);

    gtk_drawing_area_set_draw_func(area, draw, NULL, NULL);
    return agoge_add_classes(area, classes);
}

/* Building */

/* Made when it is opened, so that it shows the latest plan. */
static void create_details(GtkMenuButton *button, void *data)
{
    Diagram *self = data;
    g_autoptr(GArray) nodes = list_nodes(self->setup->planned);
    const AgogeFlowNode *node = find_node(nodes, gtk_widget_get_name(GTK_WIDGET(button)));

    if (node && node->plan)
        gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child",
                                                         agoge_step_details_new(node->plan), NULL));
}

static GtkWidget *make_local_entry(Diagram *self, const char *step)
{
    GtkWidget *entry = agoge_option_entry_new(self->setup, "step-local", step);

    g_object_set(entry, "width-chars", 5, "max-width-chars", 5, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Local size", -1);
    return entry;
}

static void add_launch_controls(Diagram *self, GtkBox *title, NodeView *view, const char *step)
{
    GtkMenuButton *details =
        g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "tooltip-text",
                     "Grid and Arguments", "has-frame", false, "name", step, NULL);

    gtk_menu_button_set_create_popup_func(details, create_details, self, NULL);
    view->entry = make_local_entry(self, step);
    gtk_widget_set_tooltip_text(view->entry, "Local Size");
    gtk_box_append(title, view->entry);
    gtk_box_append(title, GTK_WIDGET(details));
}

static GtkWidget *make_title(Diagram *self, const AgogeFlowNode *node)
{
    NodeView view = {.subtitle = agoge_label_new(NULL, "caption dim-label"),
                     .rule = agoge_wrapping_label_new(NULL, "caption rule"),
                     .time = agoge_add_classes(gtk_label_new(NULL), "caption numeric"),
                     .share =
                         g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL)};
    GtkWidget *words = agoge_hbox_new(8, NULL, agoge_label_new(node->name, "name"), view.subtitle,
                                      view.time, view.share);

    g_object_set(view.subtitle, "hexpand", true, NULL);
    view.link =
        g_object_new(GTK_TYPE_BUTTON, "child", words, "has-frame", false, "hexpand", true, NULL);
    GtkWidget *title = agoge_hbox_new(2, "title", view.link);
    if (node->plan)
        add_launch_controls(self, GTK_BOX(title), &view, node->name);
    g_array_append_val(self->views, view);
    return agoge_vbox_new(0, NULL, title, view.rule);
}

/* What leads to a step: an arrow, or the words for when its loop runs it. */
static GtkWidget *make_lead(const AgogeFlowNode *node, const AgogeFlowNode *before,
                            const AgogeFlowNode *loop)
{
    if (!loop || node->role == (before ? before->role : AGOGE_FLOW_ALWAYS))
        return before ? make_drawing(draw_arrow, 0, ARROW_HEIGHT, "dim-label") : NULL;

    g_autofree char *words =
        node->role == AGOGE_FLOW_LEAP ? g_strdup_printf("or, for %s rounds at once", loop->leap)
        : loop->every ? g_strdup_printf("every %s rounds, for the test", loop->every)
                      : g_strdup("for the test");
    GtkWidget *label = agoge_wrapping_label_new(words, "caption dim-label");
    g_object_set(label, "margin-start", 6, "margin-top", 2, "margin-bottom", 2, NULL);
    return label;
}

/* Adds the nodes from `node` on that `loop` (may be NULL) lists, and returns the one after them. */
static const AgogeFlowNode *add_nodes(Diagram *self, GtkBox *box, const AgogeFlowNode *loop,
                                      const AgogeFlowNode *node, const AgogeFlowNode *end)
{
    const AgogeFlowNode *before = NULL;

    while (node < end && (!loop || node->depth > loop->depth)) {
        GtkWidget *lead = make_lead(node, before, loop);
        GtkWidget *frame =
            agoge_vbox_new(2, node->is_loop ? "loop" : "step", make_title(self, node));

        if (lead)
            gtk_box_append(box, lead);
        gtk_box_append(box, frame);
        before = node++;
        if (!before->is_loop)
            continue;
        GtkWidget *inside = agoge_vbox_new(0, NULL);
        gtk_box_append(
            GTK_BOX(frame),
            agoge_hbox_new(0, NULL, make_drawing(draw_track, TRACK_WIDTH, 0, "track"), inside));
        node = add_nodes(self, GTK_BOX(inside), before, node, end);
    }
    return node;
}

/* A size that keeps the project from being planned can still be mended. */
static GStrv list_unplanned(const Diagram *self, const GArray *nodes)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (const char *const *name = agoge_settings_get_list(self->setup->settings, "step-local");
         *name; name++) {
        const AgogeFlowNode *node = find_node(nodes, *name);
        if (!node || !node->plan)
            g_strv_builder_add(names, *name);
    }
    return g_strv_builder_end(names);
}

static char *spell_outline(const GArray *nodes)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < nodes->len; i++) {
        const AgogeFlowNode *node = &g_array_index(nodes, AgogeFlowNode, i);
        g_string_append_printf(text, "%s %u %d %d %d %s %s\n", node->name, node->depth, node->role,
                               node->is_loop, node->plan != NULL, node->leap ?: "",
                               node->every ?: "");
    }
    return g_string_free(text, false);
}

/* Widgets stay for as long as the steps do, and with them the focus and the typed text. */
static void match_widgets(Diagram *self, const GArray *nodes)
{
    g_autofree char *outline = spell_outline(nodes);
    if (g_strcmp0(outline, self->outline) == 0)
        return;

    g_auto(GStrv) unplanned = list_unplanned(self, nodes);
    g_free(self->outline);
    self->outline = g_steal_pointer(&outline);
    agoge_release_focus(GTK_WIDGET(self->box));
    g_array_set_size(self->views, 0);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self->box)));)
        gtk_box_remove(self->box, child);

    if (nodes->len > 0)
        add_nodes(self, self->box, NULL, &g_array_index(nodes, AgogeFlowNode, 0),
                  &g_array_index(nodes, AgogeFlowNode, nodes->len));
    for (char **name = unplanned; *name; name++) {
        g_autofree char *words = g_strconcat("Local size of ", *name, NULL);
        gtk_box_append(self->box, agoge_hbox_new(6, "title", agoge_label_new(words, NULL),
                                                 make_local_entry(self, *name)));
    }
}

/* Showing */

/* `text` may be NULL, for no part. */
static void add_part(GString *words, const char *before, const char *text)
{
    if (text)
        g_string_append_printf(words, "%s%s%s", words->len ? " · " : "", before, text);
}

static char *describe_launch(const AgogeFlowNode *node)
{
    const AgogeGrid *grid = agoge_plan_get_grid(node->plan);
    const char *kernel = agoge_plan_get_kernel(node->plan)->name;
    g_autofree char *sizes = agoge_spell_grid_sizes(grid, grid->global);

    return g_str_equal(kernel, node->name) ? g_steal_pointer(&sizes)
                                           : g_strconcat(kernel, " · ", sizes, NULL);
}

/* `timed` is the same node of a run, or NULL. */
static char *describe(const AgogeFlowNode *node, const AgogeFlowNode *timed)
{
    if (node->plan)
        return describe_launch(node);
    if (!node->is_loop || !timed || timed->launches == 0)
        return NULL;
    return g_strdup_printf("%'" G_GUINT64_FORMAT " round%s", timed->rounds,
                           timed->rounds == 1 ? "" : "s");
}

/* The project's own texts may be of any length, so they get a line that wraps. */
static char *describe_rule(const AgogeFlowNode *node)
{
    g_autoptr(GString) words = g_string_new(NULL);

    add_part(words, "until ", node->until);
    add_part(words, node->until ? "at most " : "count: ", node->count);
    add_part(words, "clears ", node->plan ? NULL : node->clear);
    add_part(words, "swaps ", node->plan ? NULL : node->swap);
    add_part(words, "requires ", node->require);
    return agoge_make_valid(words->str);
}

static char *explain(const AgogeFlowNode *node, const AgogeFlowNode *timed)
{
    g_autoptr(GString) text = g_string_new(node->plan ? "Go to the Kernel" : "Go to the Project");

    if (node->plan && node->clear)
        g_string_append_printf(text, "\nFirst clears %s", node->clear);
    if (node->plan && node->swap)
        g_string_append_printf(text, "\nThen swaps %s", node->swap);
    if (timed && timed->launches > 0) {
        g_autofree char *all = agoge_duration_to_text(timed->ms);
        g_string_append_printf(text, "\n%'" G_GUINT64_FORMAT " launches in %s", timed->launches,
                               all);
    }
    return agoge_make_valid(text->str);
}

static void show_time(const NodeView *view, const AgogeFlowNode *timed)
{
    bool has_run = timed && timed->launches > 0;
    g_autofree char *each = has_run && !timed->is_loop
                                ? agoge_duration_to_text(timed->ms / (double)timed->launches)
                                : NULL;
    g_autofree char *text =
        has_run ? g_strdup_printf("%s%s%.0f%%", each ?: "", each ? " · " : "", 100 * timed->share)
                : NULL;

    gtk_label_set_text(GTK_LABEL(view->time), text ?: timed && timed->plan ? "not run" : "");
    gtk_progress_bar_set_fraction(view->share, has_run ? timed->share : 0);
    gtk_widget_set_visible(GTK_WIDGET(view->share), has_run);
}

static void show_node(const NodeView *view, const AgogeFlowNode *node, const AgogeFlowNode *timed)
{
    g_autofree char *subtitle = describe(node, timed);
    g_autofree char *rule = describe_rule(node);
    g_autofree char *tooltip = explain(node, timed);

    gtk_label_set_text(GTK_LABEL(view->subtitle), subtitle ?: "");
    g_object_set(view->rule, "label", rule, "visible", *rule != '\0', NULL);
    g_object_set(view->link, "tooltip-text", tooltip, "action-target",
                 g_variant_new("(^ayuu)", node->place.file ?: "", node->place.line, 1),
                 "action-name", "win.jump", NULL);
    show_time(view, timed);
    if (!node->plan)
        return;

    const AgogeGrid *grid = agoge_plan_get_grid(node->plan);
    g_autofree char *local = agoge_spell_grid_sizes(grid, grid->local);
    gtk_entry_set_placeholder_text(GTK_ENTRY(view->entry), grid->local[0] ? local : "auto");
}

void agoge_step_diagram_refresh(GtkWidget *diagram)
{
    Diagram *self = g_object_get_data(G_OBJECT(diagram), "diagram");
    g_autoptr(GArray) nodes = list_nodes(self->setup->planned);
    g_autoptr(GArray) timed = list_nodes(self->setup->result);

    match_widgets(self, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        const AgogeFlowNode *node = &g_array_index(nodes, AgogeFlowNode, i);
        show_node(&g_array_index(self->views, NodeView, i), node, find_node(timed, node->name));
    }
}

GtkWidget *agoge_step_diagram_new(AgogeSetup *setup)
{
    Diagram *self = g_new(Diagram, 1);

    *self = (Diagram){setup, GTK_BOX(agoge_vbox_new(0, "diagram")),
                      .views = g_array_new(false, false, sizeof(NodeView))};
    g_object_set_data_full(G_OBJECT(self->box), "diagram", self, free_diagram);
    return GTK_WIDGET(self->box);
}
