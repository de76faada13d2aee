#include <inttypes.h>

#include "app/app.h"
#include "capture/capture-private.h"

#define FIGURE_WIDTH 112
#define LAUNCH_WIDTH 200

typedef struct {
    AgogeChosenFunc open;
    void *owner;
    GtkWidget *facts, *rows, *first_launch;
} KernelTable;

/* Takes `text`. */
static void add_remark(GtkWidget *box, char *text, const char *classes)
{
    gtk_box_append(GTK_BOX(box), agoge_wrapping_label_new(text, classes));
    g_free(text);
}

/* Its text has no say in its width, so that the columns line up. With no `width` it has the rest.
 */
static GtkWidget *make_cell(const char *text, int width, float alignment)
{
    GtkWidget *label = agoge_label_new(text, "numeric");

    g_object_set(label, "max-width-chars", 1, "width-request", width, "hexpand", width == 0,
                 "xalign", alignment, NULL);
    return label;
}

static GtkWidget *make_line(const char *kernel, const char *launches, const char *time,
                            const char *share, const char *launch)
{
    GtkWidget *name = make_cell(kernel, 0, 0), *last = make_cell(launch, LAUNCH_WIDTH, 0);

    gtk_widget_set_margin_start(last, 18);
    return agoge_hbox_new(6, NULL, name, make_cell(launches, FIGURE_WIDTH, 1),
                          make_cell(time, FIGURE_WIDTH, 1), make_cell(share, FIGURE_WIDTH, 1),
                          last);
}

static char *name_launch(const char *project)
{
    g_autofree char *folder = g_path_get_dirname(project);

    return g_filename_display_basename(folder);
}

/* Returns the row's box, which has room for remarks. `project` may be NULL. */
static GtkWidget *add_row(KernelTable *self, GtkListBox *list, GtkWidget *line, const char *project)
{
    GtkWidget *box = agoge_vbox_new(2, NULL, line);
    GtkWidget *row =
        g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", project != NULL, NULL);

    agoge_add_classes(gtk_widget_get_last_child(line), project ? "accent" : "dim-label");
    g_object_set_data_full(G_OBJECT(row), "project", g_strdup(project), g_free);
    gtk_widget_set_cursor_from_name(row, project ? "pointer" : NULL);
    gtk_list_box_append(list, row);
    if (project && !self->first_launch)
        self->first_launch = row;
    return box;
}

/* A row for each captured launch. The first has the kernel's figures. */
static void add_kernel(KernelTable *self, GtkListBox *list, const AgogeCapturedKernel *kernel)
{
    g_autofree char *launches = g_strdup_printf("%" PRIu64, kernel->n_launches);
    g_autofree char *time =
        kernel->n_timed ? agoge_duration_to_text(kernel->ms) : g_strdup("unknown");
    g_autofree char *share = g_strdup_printf("%.1f%%", 100 * kernel->share);
    g_autofree char *valid = agoge_make_valid(kernel->name);
    const char *project = *kernel->projects;
    g_autofree char *first = project ? name_launch(project) : g_strdup("none");
    GtkWidget *line = make_line(valid, launches, time, share, first);
    GtkWidget *box = add_row(self, list, line, project);

    gtk_widget_set_tooltip_text(gtk_widget_get_first_child(line), valid);
    if (kernel->n_timed > 0 && kernel->n_timed < kernel->n_launches)
        add_remark(
            box, g_strdup_printf("The time is estimated from %" PRIu64 " of them", kernel->n_timed),
            "remark dim-label");
    for (char **problem = kernel->problems; *problem; problem++)
        add_remark(box, g_strconcat("Not captured: ", *problem, NULL), "remark warning");
    for (size_t i = 1; project && kernel->projects[i]; i++) {
        g_autofree char *name = name_launch(kernel->projects[i]);
        add_row(self, list, make_line("", "", "", "", name), kernel->projects[i]);
    }
}

static void on_row_activated(KernelTable *self, GObject *row)
{
    const char *project = g_object_get_data(row, "project");

    if (project)
        self->open(self->owner, project);
}

static GtkWidget *make_rows(KernelTable *self, const AgogeCaptureSummary *summary)
{
    GtkListBox *list = agoge_list_new("boxed-list");
    GtkWidget *titles = make_line("Kernel", "Launches", "Device time", "Share", "Open a launch");
    GtkWidget *rows = agoge_vbox_new(6, NULL, agoge_add_classes(titles, "titles heading"), list);
    g_autofree char *time = agoge_duration_to_text(summary->transfer_ms);

    for (size_t i = 0; i < summary->n_kernels; i++)
        add_kernel(self, list, &summary->kernels[i]);
    add_remark(rows, g_strdup_printf("Transfers: %" PRIu64 ", in %s", summary->n_transfers, time),
               "titles");
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_row_activated), self);
    gtk_widget_set_visible(rows, summary->n_kernels > 0);
    return rows;
}

char *agoge_describe_capture(const AgogeCaptureSummary *summary)
{
    g_autofree char *folder = agoge_shorten_path(summary->folder);
    g_autofree char *end = summary->signal
                               ? g_strdup_printf("was ended by signal %d (%s)", summary->signal,
                                                 g_strsignal(summary->signal))
                               : g_strdup_printf("ended with exit status %d", summary->exit_status);
    unsigned count = 0;

    for (size_t i = 0; i < summary->n_kernels; i++)
        count += g_strv_length(summary->kernels[i].projects);
    return g_strdup_printf("The program %s. %u launch%s captured in %s", end, count,
                           count == 1 ? " is" : "es are", folder);
}

static GtkWidget *make_facts(const AgogeCaptureSummary *summary)
{
    GtkWidget *command = agoge_wrapping_label_new(summary->command, "monospace");
    GtkWidget *facts = agoge_vbox_new(6, NULL, command);

    g_object_set(command, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    add_remark(facts, agoge_describe_capture(summary), summary->exit_status ? "error" : NULL);
    for (char **note = summary->notes; *note; note++)
        add_remark(facts, g_strconcat("Note: ", *note, NULL), "note");
    return facts;
}

GtkWidget *agoge_kernel_table_new(const AgogeCaptureSummary *summary, AgogeChosenFunc open,
                                  void *owner)
{
    KernelTable *self = g_new(KernelTable, 1);

    *self = (KernelTable){open, owner, make_facts(summary)};
    self->rows = make_rows(self, summary);
    GtkWidget *table = agoge_scroller_new(agoge_vbox_new(18, "capture", self->facts, self->rows));
    g_object_set_data_full(G_OBJECT(table), "state", self, g_free);
    return table;
}

void agoge_kernel_table_focus(GtkWidget *table)
{
    KernelTable *self = g_object_get_data(G_OBJECT(table), "state");

    gtk_widget_grab_focus(self->first_launch ?: table);
}

void agoge_kernel_table_copy(GtkWidget *table)
{
    KernelTable *self = g_object_get_data(G_OBJECT(table), "state");

    agoge_copy_labels(self->facts, self->rows);
}
