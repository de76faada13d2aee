/* Export Host Code and Save Binary. They launch nothing, so each works in a thread of its own and
 * leaves a running kernel alone. */
#include "run/fit.h"
#include "window/window-private.h"

#define SUFFIX ".clbin"

typedef struct {
    bool is_binary;
    AgogeSettings *settings;
    char *path;
} ExportTask;

static void export_free(void *data)
{
    ExportTask *export = data;

    agoge_settings_free(export->settings);
    g_free(export->path);
    g_free(export);
}

static void work(GTask *task, void *window, void *data, GCancellable *cancellable)
{
    ExportTask *export = data;
    GError *error = NULL;
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_fit_job(session, export->settings, agoge_job_analyze, &error);

    /* The window has asked before replacing anything. */
    if (!error && (export->is_binary ? agoge_job_save_binary(job, export->path, &error)
                                     : agoge_job_export_host(job, export->path,
                                                             AGOGE_EXPORT_REPLACE_ANY, &error)))
        g_task_return_boolean(task, true);
    else
        g_task_return_error(task, error);
}

static void on_done(GObject *window, GAsyncResult *result, void *user_data)
{
    AgogeWindow *self = AGOGE_WINDOW(window);
    const ExportTask *export = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_basename(export->path);
    g_autofree char *message = g_strdup_printf(
        "%s %s", export->is_binary ? "Saved the binary" : "Exported the host code to", name);
    bool is_written = g_task_propagate_boolean(G_TASK(result), &error);
    bool is_open = gtk_window_get_application(GTK_WINDOW(self)) != NULL;

    if (is_open && is_written)
        agoge_window_toast(self, message);
    else if (is_open)
        agoge_window_report_file_error(self, export->is_binary ? "Save" : "Export to", export->path,
                                       error);
    g_application_release(g_application_get_default());
}

static void start(AgogeWindow *self, bool is_binary, const char *path)
{
    if (!self->setup)
        return;

    g_autoptr(GTask) task = g_task_new(self, NULL, on_done, NULL);
    ExportTask *export = g_new(ExportTask, 1);
    *export = (ExportTask){is_binary, agoge_setup_compose(self->setup), g_strdup(path)};
    agoge_settings_clear_outputs(export->settings);
    g_task_set_task_data(task, export, export_free);
    agoge_window_warn_of_unsaved_parts(self);

    /* Closing the window does not cut the files short. */
    g_application_hold(g_application_get_default());
    g_task_run_in_thread(task, work);
}

static void write_host(void *self, const char *folder)
{
    start(self, false, folder);
}

static void write_binary(void *self, const char *path)
{
    start(self, true, path);
}

static void ask_to_replace(AgogeWindow *self, AgogeChosenFunc write, const char *path,
                           const char *body)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *heading =
        g_strdup_printf(write == write_host ? "Replace Files in “%s”?" : "Replace “%s”?", name);

    agoge_window_ask_to_replace(self, heading, body, write, path);
}

static bool holds_code(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_equal(name, "main.c") || g_str_equal(name, "Makefile") ||
            g_pattern_match_simple("*_host.?", name) || g_str_has_suffix(name, ".in.bin"))
            return true;
    }
    return false;
}

static void on_folder_chosen(void *self, const char *folder)
{
    if (folder && holds_code(folder))
        ask_to_replace(self, write_host, folder,
                       "The export replaces main.c, the Makefile, and the host and input files of "
                       "this name. It stops if an exported one has been edited.");
    else if (folder)
        write_host(self, folder);
}

static void on_file_chosen(void *self, const char *chosen)
{
    if (!chosen)
        return;

    /* The file chooser has asked only about the name as it was typed. */
    bool is_complete = g_str_has_suffix(chosen, SUFFIX);
    g_autofree char *path = g_strconcat(chosen, is_complete ? "" : SUFFIX, NULL);
    if (!is_complete && g_file_test(path, G_FILE_TEST_EXISTS))
        ask_to_replace(self, write_binary, path, "A file of this name already exists.");
    else
        write_binary(self, path);
}

static void export_host(GSimpleAction *action, GVariant *parameter, void *self)
{
    AgogeTextDocument *source = AGOGE_WINDOW(self)->setup->document;
    g_autofree char *folder = g_path_get_dirname(source->path);

    agoge_choose_file(
        self,
        (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Export Host Code", folder},
        on_folder_chosen);
}

static void save_binary(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_choose_beside(self, "Save Binary", SUFFIX, on_file_chosen);
}

void agoge_window_init_export(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"export-host", export_host},
        {"save-binary", save_binary},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
