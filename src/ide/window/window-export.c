/* Export Host Code and Save Binary. They launch nothing, so each works in a thread of its own and
 * leaves a running kernel alone. */
#include "forms/widgets.h"
#include "run/fit.h"
#include "window/window-private.h"

#define SUFFIX ".clbin"

typedef struct {
    bool (*write)(AgogeJob *job, const char *path, GError **error);
    const char *verb; /* for an error's heading */
    const char *done;
} Way;

/* The window has asked before. */
static bool write_host(AgogeJob *job, const char *folder, GError **error)
{
    return agoge_job_export_host(job, folder, AGOGE_EXPORT_REPLACE_ANY, error);
}

static const Way host_code = {write_host, "Export to", "Exported the host code to"};
static const Way binary = {agoge_job_save_binary, "Save", "Saved the binary"};

typedef struct {
    const Way *way;
    AgogeSettings *settings;
    char *path;
} Export;

static void export_free(void *data)
{
    Export *export = data;

    agoge_settings_free(export->settings);
    g_free(export->path);
    g_free(export);
}

static void work(GTask *task, void *window, void *data, GCancellable *cancellable)
{
    Export *export = data;
    GError *error = NULL;
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_fit_job(session, export->settings, agoge_job_analyze, &error);

    if (!error && export->way->write(job, export->path, &error))
        g_task_return_boolean(task, true);
    else
        g_task_return_error(task, error);
}

static void on_done(GObject *window, GAsyncResult *result, void *user_data)
{
    AgogeWindow *self = AGOGE_WINDOW(window);
    const Export *export = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_basename(export->path);
    g_autofree char *message = g_strdup_printf("%s %s", export->way->done, name);
    bool is_written = g_task_propagate_boolean(G_TASK(result), &error);
    bool is_open = self->runner != NULL;

    if (is_open && is_written)
        agoge_window_toast(self, message);
    else if (is_open)
        agoge_window_report_file_error(self, export->way->verb, export->path, error);
    g_application_release(g_application_get_default());
}

static void start(AgogeWindow *self, const Way *way, const char *path)
{
    if (!self->setup)
        return;

    g_autoptr(GTask) task = g_task_new(self, NULL, on_done, NULL);
    Export *export = g_new(Export, 1);
    *export = (Export){way, agoge_setup_compose(self->setup), g_strdup(path)};
    agoge_settings_set(export->settings, "output", NULL, NULL);
    g_task_set_task_data(task, export, export_free);

    /* Closing the window does not cut the files short. */
    g_application_hold(g_application_get_default());
    g_task_run_in_thread(task, work);
}

static void on_replace(GObject *dialog, const char *response, AgogeWindow *self)
{
    start(self, g_object_get_data(dialog, "way"), g_object_get_data(dialog, "path"));
}

static void ask_to_replace(AgogeWindow *self, const Way *way, const char *path, const char *body)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *heading =
        g_strdup_printf(way == &binary ? "Replace “%s”?" : "Replace Files in “%s”?", name);
    AdwMessageDialog *dialog = agoge_window_alert(self, heading, body);

    adw_message_dialog_add_response(dialog, "replace", "_Replace");
    adw_message_dialog_set_response_appearance(dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
    g_object_set_data(G_OBJECT(dialog), "way", (void *)way);
    g_object_set_data_full(G_OBJECT(dialog), "path", g_strdup(path), g_free);
    g_signal_connect_object(dialog, "response::replace", G_CALLBACK(on_replace), self, 0);
    gtk_window_present(GTK_WINDOW(dialog));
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
        ask_to_replace(self, &host_code, folder,
                       "The export replaces main.c, the Makefile, and this kernel's host and input "
                       "files. It stops if an exported one has been edited.");
    else if (folder)
        start(self, &host_code, folder);
}

static void on_file_chosen(void *self, const char *chosen)
{
    if (!chosen)
        return;

    /* The file chooser has asked only about the name as it was typed. */
    bool is_complete = g_str_has_suffix(chosen, SUFFIX);
    g_autofree char *path = g_strconcat(chosen, is_complete ? "" : SUFFIX, NULL);
    if (!is_complete && g_file_test(path, G_FILE_TEST_EXISTS))
        ask_to_replace(self, &binary, path, "A file of this name already exists.");
    else
        start(self, &binary, path);
}

static const char *get_source(AgogeWindow *self)
{
    return agoge_text_document_get_path(agoge_setup_get_document(self->setup));
}

static void export_host(GSimpleAction *action, GVariant *parameter, void *self)
{
    g_autofree char *folder = g_path_get_dirname(get_source(self));

    agoge_choose_file(
        self,
        (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Export Host Code", folder},
        on_folder_chosen);
}

static void save_binary(GSimpleAction *action, GVariant *parameter, void *self)
{
    g_autofree char *folder = g_path_get_dirname(get_source(self));
    g_autofree char *file = g_filename_display_basename(get_source(self));
    const char *dot = strrchr(file, '.');
    g_autofree char *name =
        g_strdup_printf("%.*s" SUFFIX, (int)(dot ? (size_t)(dot - file) : strlen(file)), file);

    agoge_choose_file(
        self, (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SAVE, "Save Binary", folder, name},
        on_file_chosen);
}

void agoge_window_init_export(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"export-host", export_host},
        {"save-binary", save_binary},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
