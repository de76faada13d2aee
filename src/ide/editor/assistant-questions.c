/* The library's language services, asked without waiting. */
#include "editor/assistant-private.h"

typedef struct {
    AgogeQuestion question;
    AgogeSettings *settings;
    const AgogeDevice *device;
    unsigned line, column;
} AssistantRequest;

void agoge_assistant_answer(GTask *task, AgogeSession *session)
{
    AssistantRequest *request = g_task_get_task_data(task);
    AgogeAssistant *self = g_task_get_source_object(task);
    GError *error = NULL;

    if (g_task_return_error_if_cancelled(task))
        return;
    agoge_language_set_device(self->language, request->device);

    GPtrArray *answer = agoge_language_ask(self->language, request->question, request->settings,
                                           request->line, request->column, self->closing, &error);
    if (answer)
        g_task_return_pointer(task, answer, (GDestroyNotify)g_ptr_array_unref);
    else
        g_task_return_error(task, error);
}

static void free_request(void *data)
{
    AssistantRequest *request = data;

    agoge_settings_free(request->settings);
    g_free(request);
}

void agoge_assistant_ask(AgogeAssistant *self, AgogeQuestion question, GtkSourceView *view,
                         const GtkTextIter *position, GCancellable *cancellable,
                         GAsyncReadyCallback callback, void *user_data)
{
    g_autoptr(GTask) task = g_task_new(self, cancellable, callback, user_data);
    AgogeEditor *editor =
        AGOGE_EDITOR(gtk_widget_get_ancestor(GTK_WIDGET(view), AGOGE_TYPE_EDITOR));
    AgogeTextDocument *document = editor->document;

    if (agoge_text_document_is_compiled(document) || agoge_is_project_path(document->path)) {
        g_task_return_pointer(task, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
        return;
    }

    /* A step's source is read with its project's constants. */
    AgogeSettings *settings = agoge_setup_compose(agoge_setup_find_owner(editor->setup));
    g_autofree char *text = agoge_text_document_dup_text(document);
    AssistantRequest request = {question, settings, self->device,
                                gtk_text_iter_get_line(position) + 1,
                                gtk_text_iter_get_line_index(position) + 1};
    agoge_settings_set_source(settings, document->path, text);
    g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
    agoge_lane_push(self->lane, task);
}
