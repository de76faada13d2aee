/* Capturing a program, and opening a capture. */
#include <agoge/unstable/capture.h>

#include "app/app.h"
#include "capture/capture-window.h"
#include "window/window-private.h"

static GtkWindow *get_capture_window(AgogeWindow *self)
{
    if (!self->capture_window)
        self->capture_window = agoge_capture_window_new(GTK_WINDOW(self));
    return self->capture_window;
}

bool agoge_is_capture_path(const char *path)
{
    return g_str_has_suffix(path, "/" AGOGE_CAPTURE_SUMMARY_NAME) ||
           g_file_test(path, G_FILE_TEST_IS_DIR);
}

void agoge_window_open_capture(AgogeWindow *self, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeCaptureSummary) summary = agoge_capture_summary_load(path, &error);

    if (!summary) {
        agoge_window_report_file_error(self, "Open", path, error);
        return;
    }
    g_autofree char *file = g_build_filename(summary->folder, AGOGE_CAPTURE_SUMMARY_NAME, NULL);
    g_autofree char *name = g_filename_display_basename(summary->folder);
    agoge_capture_window_present_table(get_capture_window(self), summary);
    agoge_window_add_recent(self, file);
    agoge_log("Opened the capture %s", name);
}

static void show_form(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_capture_window_present_form(get_capture_window(self));
}

static void show_table(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_capture_window_present_table(get_capture_window(self), NULL);
}

void agoge_window_init_capture(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"capture", show_form},
        {"captured-launches", show_table},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
