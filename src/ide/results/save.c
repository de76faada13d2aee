#include "results-view.h"

#include "forms/widgets.h"

typedef struct {
    GtkWidget *view;
    AgogeSubject *subject;
    char *path;
    AgogeDiagnostics *notes;
    GError *error;
} Saving;

static void save_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
    Saving *saving = data;
    g_task_return_boolean(task, agoge_array_save(saving->subject->original, saving->path,
                                                 saving->notes, &saving->error));
}

static void tell(GtkWidget *view, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    gtk_widget_activate_action(view, "win.toast", "s", valid);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Saving *saving = data;
    const char *name = saving->subject->name;
    g_autofree char *file = g_filename_display_basename(saving->path);
    g_autofree char *outcome =
        saving->error ? g_strdup_printf("Could not save %s: %s", name, saving->error->message)
                      : g_strdup_printf("Saved %s as %s", name, file);

    tell(saving->view, outcome);
    for (size_t i = 0; i < agoge_diagnostics_get_count(saving->notes); i++)
        tell(saving->view, agoge_diagnostics_get(saving->notes, i)->message);
    g_object_unref(saving->view);
    agoge_subject_unref(saving->subject);
    g_free(saving->path);
    agoge_diagnostics_free(saving->notes);
    g_clear_error(&saving->error);
    g_application_release(g_application_get_default());
}

static void on_chosen(void *view, const char *path)
{
    g_autoptr(AgogeSubject) subject = g_object_steal_data(view, "agoge-save-subject");

    if (!path)
        return;
    Saving *saving = g_new(Saving, 1);
    *saving = (Saving){g_object_ref(view), g_steal_pointer(&subject), g_strdup(path),
                       agoge_diagnostics_new()};
    g_object_set_data_full(view, "agoge-save-folder", g_path_get_dirname(path), g_free);

    /* Closing the window loses no file. */
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_saved, saving);
    g_task_set_task_data(task, saving, NULL);
    g_task_run_in_thread(task, save_in_thread);
}

/* A format that loses nothing of the array. */
static const char *suggest_extension(const AgogeSubject *subject)
{
    if (subject->is_text)
        return "txt";
    if (!subject->is_picture)
        return "npy";

    AgogeScalar scalar = agoge_series_from_array(subject->array, 0).scalar;
    bool fits_png = (scalar == AGOGE_UCHAR || scalar == AGOGE_USHORT) && subject->shape.rank == 2;
    return fits_png ? "png" : "tif";
}

void agoge_save_subject(GtkWidget *view, AgogeSubject *subject)
{
    g_autofree char *title =
        g_strdup_printf("Save %s (the extension picks the format)", subject->name);
    g_autofree char *name = g_strconcat(subject->name, ".", suggest_extension(subject), NULL);
    const char *folder = g_object_get_data(G_OBJECT(view), "agoge-save-folder");

    g_object_set_data_full(G_OBJECT(view), "agoge-save-subject", agoge_subject_ref(subject),
                           (GDestroyNotify)agoge_subject_unref);
    agoge_choose_file(view,
                      (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SAVE, title, folder, name,
                                          "Arrays, Tables and Pictures",
                                          agoge_get_writable_extensions()},
                      on_chosen);
}
