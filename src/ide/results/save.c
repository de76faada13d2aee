#include "results-view.h"

#include "forms/widgets.h"

/* Returns the toasts: how it went, and then what the format has to say. */
static void save_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
    const AgogeSubject *subject = data;
    const char *path = g_object_get_data(G_OBJECT(task), "path");
    g_autofree char *file = g_filename_display_basename(path);
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_autoptr(GError) error = NULL;
    GPtrArray *toasts = g_ptr_array_new_with_free_func(g_free);

    if (agoge_array_save(subject->original, path, notes, &error))
        g_ptr_array_add(toasts, g_strdup_printf("Saved %s as %s", subject->name, file));
    else
        g_ptr_array_add(toasts,
                        g_strdup_printf("Could not save %s: %s", subject->name, error->message));
    for (size_t i = 0; i < agoge_diagnostics_get_count(notes); i++)
        g_ptr_array_add(toasts, g_strdup(agoge_diagnostics_get(notes, i)->message));
    g_task_return_pointer(task, toasts, (GDestroyNotify)g_ptr_array_unref);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(GtkWidget) view = data;
    g_autoptr(GPtrArray) toasts = g_task_propagate_pointer(G_TASK(result), NULL);

    for (unsigned i = 0; i < toasts->len; i++) {
        g_autofree char *valid = agoge_make_valid(toasts->pdata[i]);
        gtk_widget_activate_action(view, "win.toast", "s", valid);
    }
    g_application_release(g_application_get_default());
}

static void on_chosen(void *view, const char *path)
{
    g_autoptr(AgogeSubject) subject = g_object_steal_data(view, "agoge-save-subject");

    if (!path)
        return;
    g_object_set_data_full(view, "agoge-save-folder", g_path_get_dirname(path), g_free);

    /* Closing the window loses no file. */
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_saved, g_object_ref(view));
    g_object_set_data_full(G_OBJECT(task), "path", g_strdup(path), g_free);
    g_task_set_task_data(task, g_steal_pointer(&subject), (GDestroyNotify)agoge_subject_unref);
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
