/* What the pointer rests on: its problem, its declaration and its documentation. */
#include "editor/assistant-private.h"
#include "forms/widgets.h"

static void add_text(GtkSourceHoverDisplay *display, const char *text, const char *classes)
{
    if (!text || !*text)
        return;
    GtkWidget *label = agoge_wrapping_label_new(text, classes);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 70);
    gtk_widget_add_css_class(label, "hover-text");
    gtk_source_hover_display_append(display, label);
}

static void on_described(GObject *assistant, GAsyncResult *result, void *data)
{
    g_autoptr(GTask) task = data;
    g_autoptr(GPtrArray) symbols = g_task_propagate_pointer(G_TASK(result), NULL);
    const AgogeSymbol *symbol = symbols && symbols->len ? symbols->pdata[0] : NULL;

    if (symbol) {
        add_text(g_task_get_task_data(task), symbol->detail, "monospace");
        add_text(g_task_get_task_data(task), symbol->documentation, NULL);
        g_task_return_boolean(task, true);
    } else {
        g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "Nothing to say");
    }
}

static void populate_async(GtkSourceHoverProvider *provider, GtkSourceHoverContext *context,
                           GtkSourceHoverDisplay *display, GCancellable *cancellable,
                           GAsyncReadyCallback callback, void *user_data)
{
    g_autoptr(GTask) task = g_task_new(provider, cancellable, callback, user_data);
    GtkTextIter iter;

    if (!gtk_source_hover_context_get_iter(context, &iter)) {
        g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "No text there");
        return;
    }
    g_autofree char *problem = agoge_underlines_explain(&iter);
    if (problem) {
        add_text(display, problem, NULL);
        g_task_return_boolean(task, true);
        return;
    }
    g_task_set_task_data(task, g_object_ref(display), g_object_unref);
    agoge_assistant_ask(AGOGE_ASSISTANT(provider), AGOGE_QUESTION_MEANING,
                        gtk_source_hover_context_get_view(context), &iter, cancellable,
                        on_described, g_steal_pointer(&task));
}

static gboolean populate_finish(GtkSourceHoverProvider *provider, GAsyncResult *result,
                                GError **error)
{
    return g_task_propagate_boolean(G_TASK(result), error);
}

void agoge_assistant_init_hover(GtkSourceHoverProviderInterface *interface)
{
    interface->populate_async = populate_async;
    interface->populate_finish = populate_finish;
}
