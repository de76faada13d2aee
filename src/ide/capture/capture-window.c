#include "capture/capture-window.h"

#include <signal.h>
#include <unistd.h>

#include "app/app.h"
#include "capture/capture-private.h"
#include "capture/program-run.h"

typedef enum {
    IDLE,
    RUNNING,
    STOPPING,
    WRITING
} Phase;

/* The window owns this. */
typedef struct {
    GtkWindow *editor_window; /* weak */
    AgogeProgramRun *run;
    Phase phase;

    GtkStack *pages;
    AdwBin *table_bin;
    GtkWidget *table; /* NULL until there is a capture */
    GtkWidget *form, *output, *start_button, *stop_button, *copy_button;
    GtkLabel *status;
} CaptureWindow;

static void enter(CaptureWindow *self, Phase phase, const char *status, bool is_error)
{
    g_autofree char *valid = agoge_make_valid(status);

    self->phase = phase;
    gtk_label_set_text(self->status, valid);
    agoge_mark_as_error(self->status, is_error);
    gtk_widget_set_sensitive(self->start_button, phase == IDLE);
    gtk_widget_set_sensitive(self->stop_button, phase == RUNNING || phase == STOPPING);
}

static void open_launch(void *data, const char *project)
{
    CaptureWindow *self = data;

    if (!self->editor_window)
        return;
    gtk_window_present(self->editor_window);
    gtk_widget_activate_action(GTK_WIDGET(self->editor_window), "win.open-path", "^ay", project);
}

static void show_table(CaptureWindow *self, const AgogeCaptureSummary *summary)
{
    agoge_release_focus(GTK_WIDGET(self->table_bin));
    self->table = agoge_kernel_table_new(summary, open_launch, self);
    adw_bin_set_child(self->table_bin, self->table);
    gtk_stack_set_visible_child_name(self->pages, "table");
    agoge_kernel_table_focus(self->table);
    gtk_widget_set_sensitive(self->copy_button, true);
}

static void on_program_ended(void *self)
{
    enter(self, WRITING, "Writing the launches…", false);
}

static void on_finished(void *data, const AgogeCaptureSummary *summary)
{
    CaptureWindow *self = data;
    g_autofree char *text = agoge_describe_capture(summary);

    g_clear_pointer(&self->run, agoge_program_run_free);
    agoge_output_view_disconnect(self->output);
    enter(self, IDLE, text, summary->exit_status != 0);
    show_table(self, summary);
    agoge_log("Capture finished: %s", text);
}

static AgogeCapture *start_program(CaptureWindow *self, GError **error)
{
    int output = agoge_output_view_connect(self->output, error);
    if (output < 0)
        return NULL;

    AgogeCapture *capture = agoge_program_form_start(self->form, output, error);
    close(output);
    if (!capture)
        agoge_output_view_disconnect(self->output);
    return capture;
}

static void start(CaptureWindow *self)
{
    if (self->phase != IDLE)
        return;
    g_autoptr(GError) error = NULL;
    AgogeCapture *capture = start_program(self, &error);

    if (!capture) {
        g_autofree char *text = g_strconcat("Capture failed: ", error->message, NULL);
        enter(self, IDLE, text, true);
        agoge_log("%s", text);
        return;
    }
    self->run = agoge_program_run_new(
        capture, (AgogeProgramRunListener){on_program_ended, on_finished, self});
    enter(self, RUNNING, "The program is running…", false);
    agoge_log("Capture started");
}

static void stop(CaptureWindow *self)
{
    if (self->phase != RUNNING && self->phase != STOPPING)
        return;
    agoge_program_run_send_signal(self->run, self->phase == RUNNING ? SIGTERM : SIGKILL);
    enter(self, STOPPING, "The program is asked to end. Stop again kills it.", false);
}

/* With the window gone, nobody could press Stop a second time. */
static gboolean on_close_request(CaptureWindow *self)
{
    if (self->run)
        agoge_program_run_send_signal(self->run, SIGKILL);
    return GDK_EVENT_PROPAGATE;
}

static void on_shutdown(GtkWindow *window)
{
    CaptureWindow *self = g_object_get_data(G_OBJECT(window), "state");

    gtk_widget_hide(GTK_WIDGET(window));
    gdk_display_flush(gtk_widget_get_display(GTK_WIDGET(window)));
    g_clear_pointer(&self->run, agoge_program_run_free);
}

static void copy_table(CaptureWindow *self)
{
    if (self->table)
        agoge_kernel_table_copy(self->table);
}

static GtkWidget *make_button(CaptureWindow *self, const char *label,
                              void (*on_click)(CaptureWindow *self))
{
    GtkWidget *button = gtk_button_new_with_mnemonic(label);

    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_click), self);
    return button;
}

static GtkWidget *make_program_page(CaptureWindow *self)
{
    GtkWidget *heading = agoge_add_classes(gtk_label_new_with_mnemonic("_Output"), "heading");

    self->form = agoge_program_form_new(G_CALLBACK(start), self);
    self->output = agoge_output_view_new();
    self->start_button = agoge_add_classes(make_button(self, "_Start", start), "suggested-action");
    self->stop_button = make_button(self, "S_top", stop);
    self->status = GTK_LABEL(agoge_wrapping_label_new(NULL, NULL));
    g_object_set(heading, "xalign", 0.0f, "mnemonic-widget",
                 gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(self->output)), NULL);
    g_object_set(self->status, "hexpand", true, "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    return agoge_vbox_new(
        12, "capture", self->form,
        agoge_hbox_new(6, NULL, self->status, self->stop_button, self->start_button),
        agoge_vbox_new(6, NULL, heading, self->output));
}

static void add_page(CaptureWindow *self, GtkWidget *page, const char *name, const char *title)
{
    gtk_stack_page_set_use_underline(gtk_stack_add_titled(self->pages, page, name, title), true);
}

static GtkWidget *make_content(CaptureWindow *self)
{
    self->pages = g_object_new(GTK_TYPE_STACK, "vexpand", true, NULL);
    self->table_bin =
        g_object_new(ADW_TYPE_BIN, "child",
                     g_object_new(ADW_TYPE_STATUS_PAGE, "title", "No Capture Yet", "description",
                                  "Start a program, or open a capture.", NULL),
                     NULL);
    add_page(self, make_program_page(self), "program", "_Program");
    add_page(self, GTK_WIDGET(self->table_bin), "table", "_Launches");

    GtkWidget *switcher = g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", self->pages, NULL);
    GtkWidget *bar = g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", switcher, NULL);
    self->copy_button = make_button(self, "Cop_y Table", copy_table);
    gtk_widget_set_sensitive(self->copy_button, false);
    adw_header_bar_pack_start(ADW_HEADER_BAR(bar), self->copy_button);
    return agoge_vbox_new(0, NULL, bar, self->pages);
}

static void free_state(void *data)
{
    CaptureWindow *self = data;

    g_clear_pointer(&self->run, agoge_program_run_free);
    g_clear_weak_pointer(&self->editor_window);
    g_free(self);
}

/* Not transient, since it would then always cover the launch that it has opened. */
GtkWindow *agoge_capture_window_new(GtkWindow *editor_window)
{
    GtkWindow *window = g_object_new(ADW_TYPE_WINDOW, "title", "Capture", "hide-on-close", true,
                                     "default-width", 820, "default-height", 600, NULL);
    CaptureWindow *self = g_new0(CaptureWindow, 1);

    g_set_weak_pointer(&self->editor_window, editor_window);
    g_object_set_data_full(G_OBJECT(window), "state", self, free_state);
    adw_window_set_content(ADW_WINDOW(window), make_content(self));
    g_signal_connect_swapped(window, "close-request", G_CALLBACK(on_close_request), self);
    g_signal_connect_object(gtk_window_get_application(editor_window), "shutdown",
                            G_CALLBACK(on_shutdown), window, G_CONNECT_SWAPPED);
    agoge_add_shortcut(window, "Escape", gtk_named_action_new("window.close"));
    enter(self, IDLE, "Start runs the program, and keeps a launch of each kernel as a project.",
          false);
    return window;
}

void agoge_capture_window_present_form(GtkWindow *window)
{
    CaptureWindow *self = g_object_get_data(G_OBJECT(window), "state");

    gtk_stack_set_visible_child_name(self->pages, "program");
    agoge_program_form_focus(self->form);
    gtk_window_present(window);
}

static void present(void *window)
{
    gtk_window_present(window);
}

/* From the main loop, so that at the IDE's start it comes in front of the editor's window. */
void agoge_capture_window_present_table(GtkWindow *window, const AgogeCaptureSummary *summary)
{
    CaptureWindow *self = g_object_get_data(G_OBJECT(window), "state");

    if (summary)
        show_table(self, summary);
    gtk_stack_set_visible_child_name(self->pages, "table");
    g_idle_add_once(present, window);
}
