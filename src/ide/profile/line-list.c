/* The chosen step's lines with their figures, and below each line its accesses. */
#include "profile/views.h"

/* Rows are slow to lay out, so a longer kernel lists only the lines that have heat. */
#define MAX_COLD_LINES 200

#define CELL_WIDTH 40

static void add_row(GtkListBox *list, GtkWidget *content, const AgogePlace *place,
                    const AgogeProfiledAccess *access)
{
    GObject *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", content, NULL);

    gtk_widget_set_valign(content, GTK_ALIGN_CENTER);
    g_object_set_data(row, "place", (void *)place);
    g_object_set_data(row, "access", (void *)access);
    gtk_list_box_append(list, GTK_WIDGET(row));
}

static GtkWidget *make_cell(const char *text, const char *classes)
{
    GtkWidget *label = agoge_label_new(text, classes);

    g_object_set(label, "width-request", CELL_WIDTH, "ellipsize", PANGO_ELLIPSIZE_NONE, "xalign",
                 1.0f, "valign", GTK_ALIGN_START, NULL);
    return label;
}

static void add_line(GtkListBox *list, const AgogeProfiledKernel *kernel,
                     const AgogeProfiledLine *line)
{
    g_autofree char *number = g_strdup_printf("%u", line->place.line);
    g_autofree char *heat = agoge_heat_to_text(line->heat * kernel->share);

    if (!*heat && kernel->n_lines > MAX_COLD_LINES)
        return;
    add_row(list,
            agoge_hbox_new(6, NULL, make_cell(number, "dim-label numeric"),
                           make_cell(heat, "heat numeric"),
                           agoge_wrapping_label_new(line->text, NULL)),
            &line->place, NULL);
    for (size_t i = 0; i < kernel->n_accesses; i++) {
        const AgogeProfiledAccess *access = &kernel->accesses[i];
        if (agoge_places_share_line(&access->place, &line->place))
            add_row(list, agoge_wrapping_label_new(access->text, "access"), &access->place, access);
    }
}

static void fill(GtkListBox *list, const AgogeProfiledKernel *kernel)
{
    agoge_list_truncate(list, 0);
    for (size_t i = 0; kernel && i < kernel->n_lines; i++) {
        const AgogeProfiledLine *line = &kernel->lines[i];
        if (i == 0 || g_strcmp0(line->place.file, line[-1].place.file) != 0) {
            g_autofree char *file = g_filename_display_basename(line->place.file);
            add_row(list, agoge_label_new(file, "dim-label"), &line->place, NULL);
        }
        add_line(list, kernel, line);
    }
    g_object_set_data(G_OBJECT(list), "kernel", (void *)kernel);
}

static void empty(GtkListBox *list)
{
    fill(list, NULL);
}

/* A new row has no place until it has been laid out. */
static gboolean scroll_to_row(GtkWidget *row, GdkFrameClock *clock, void *unused)
{
    GtkViewport *viewport = GTK_VIEWPORT(gtk_widget_get_ancestor(row, GTK_TYPE_VIEWPORT));
    graphene_rect_t area;

    if (gtk_widget_get_mapped(row) && gtk_widget_get_height(row) == 0)
        return G_SOURCE_CONTINUE;
    if (gtk_widget_compute_bounds(row, gtk_viewport_get_child(viewport), &area))
        gtk_adjustment_clamp_page(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport)),
                                  area.origin.y, area.origin.y + area.size.height);
    return G_SOURCE_REMOVE;
}

static void mark_row(GtkWidget *row, bool is_shown)
{
    if (is_shown && !gtk_widget_has_css_class(row, "shown"))
        gtk_widget_add_tick_callback(row, scroll_to_row, NULL, NULL);
    (is_shown ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(row, "shown");
}

static void update(GtkListBox *list, AgogeProfileBrowser *browser)
{
    GtkListBoxRow *row;

    if (g_object_get_data(G_OBJECT(list), "kernel") != browser->kernel)
        fill(list, browser->kernel);
    for (int i = 0; (row = gtk_list_box_get_row_at_index(list, i)); i++)
        mark_row(GTK_WIDGET(row),
                 browser->access && g_object_get_data(G_OBJECT(row), "access") == browser->access);
}

/* The cursor makes a choice of its own, so it moves first. */
static void on_activated(GtkListBox *list, GObject *row, AgogeProfileBrowser *browser)
{
    G_GNUC_UNUSED g_autoptr(AgogeResult) held = agoge_result_ref(browser->result);
    const AgogeProfiledKernel *kernel = browser->kernel;
    const AgogeProfiledAccess *access = g_object_get_data(row, "access");

    agoge_profile_go_to(browser, list, g_object_get_data(row, "place"));
    if (access && browser->kernel == kernel)
        agoge_profile_browser_choose_access(browser, access);
}

GtkWidget *agoge_line_list_new(AgogeProfileBrowser *browser)
{
    GtkListBox *list = agoge_list_new("rows");

    g_signal_connect(list, "row-activated", G_CALLBACK(on_activated), browser);
    g_signal_connect_object(browser, "replaced", G_CALLBACK(empty), list, G_CONNECT_SWAPPED);
    g_signal_connect_object(browser, "changed", G_CALLBACK(update), list, G_CONNECT_SWAPPED);
    return GTK_WIDGET(list);
}
