/* The library's language services, asked without waiting: for errors as you type, call hints and
 * definitions. */
#include "editor/assistant-private.h"

#define DIAGNOSE_PAUSE_MS 350
#define HINT_PAUSE_MS 120
#define MAX_CALL_CHARS 2000

G_DEFINE_FINAL_TYPE_WITH_CODE(
    AgogeAssistant, agoge_assistant, G_TYPE_OBJECT,
    G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROVIDER, agoge_assistant_init_completion)
        G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_HOVER_PROVIDER, agoge_assistant_init_hover)
            G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_INDENTER, agoge_assistant_init_indenter))

typedef struct {
    AgogeQuestion question;
    AgogeSettings *settings;
    const AgogeDevice *device;
    unsigned line, column;
} AssistantRequest;

static void answer_in_thread(GTask *task, AgogeSession *session)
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

/* Drops a question that is waiting or being answered. */
static void withdraw(AgogeDelayedQuestion *delayed)
{
    g_clear_handle_id(&delayed->timer, g_source_remove);
    g_cancellable_cancel(delayed->cancellable);
    g_clear_object(&delayed->cancellable);
}

static void ask_now(void *data)
{
    AgogeDelayedQuestion *delayed = data;
    AgogeEditor *editor = delayed->assistant->editor;

    delayed->timer = 0;
    if (!editor)
        return;
    GtkTextIter cursor = agoge_text_document_get_cursor(editor->document);
    delayed->cancellable = g_cancellable_new();
    agoge_assistant_ask(delayed->assistant, delayed->question, editor->view, &cursor,
                        delayed->cancellable, delayed->on_answered, NULL);
}

static void ask_later(AgogeDelayedQuestion *delayed, unsigned pause_ms)
{
    withdraw(delayed);
    delayed->timer = g_timeout_add_once(pause_ms, ask_now, delayed);
}

static void on_diagnosed(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogeAssistant *self = AGOGE_ASSISTANT(object);
    g_autoptr(GPtrArray) problems = g_task_propagate_pointer(G_TASK(result), NULL);
    g_autoptr(GPtrArray) remarks = agoge_remarks_new();

    if (!problems || !self->editor)
        return;
    for (unsigned i = 0; i < problems->len; i++) {
        const AgogeProblem *problem = problems->pdata[i];
        agoge_remarks_add(remarks, problem->severity, &problem->range.start, problem->message);
    }
    agoge_editor_show_remarks(self->editor, AGOGE_REMARKS_OF_TYPING, remarks);
}

void agoge_assistant_diagnose(AgogeAssistant *self, AgogeEditor *editor)
{
    if (g_set_weak_pointer(&self->editor, editor))
        withdraw(&self->hint);
    ask_later(&self->diagnosis, DIAGNOSE_PAUSE_MS);
}

static void on_hinted(GObject *object, GAsyncResult *result, void *user_data)
{
    AgogeAssistant *self = AGOGE_ASSISTANT(object);
    g_autoptr(GPtrArray) hints = g_task_propagate_pointer(G_TASK(result), NULL);

    if (hints && self->editor)
        agoge_editor_show_hint(self->editor, hints->len ? hints->pdata[0] : NULL, hints->len);
}

static bool is_in_parentheses(GtkTextIter iter)
{
    for (int depth = 0, n = 0; n < MAX_CALL_CHARS && gtk_text_iter_backward_char(&iter); n++) {
        gunichar c = gtk_text_iter_get_char(&iter);
        depth += (c == ')') - (c == '(');
        if (depth < 0 || c == ';' || c == '{' || c == '}')
            return depth < 0;
    }
    return false;
}

static AgogeAssistant *get_assistant(AgogeEditor *editor)
{
    return g_object_get_data(G_OBJECT(editor), "assistant");
}

static void hide_hint(AgogeEditor *editor)
{
    withdraw(&get_assistant(editor)->hint);
    agoge_editor_show_hint(editor, NULL, 0);
}

static void on_edited(AgogeEditor *editor)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(editor)))
        return;
    agoge_assistant_diagnose(get_assistant(editor), editor);
    if (is_in_parentheses(agoge_text_document_get_cursor(editor->document)))
        ask_later(&get_assistant(editor)->hint, HINT_PAUSE_MS);
    else
        hide_hint(editor);
}

/* Typing moves the cursor without this signal. */
static void on_mark_set(AgogeEditor *editor, const GtkTextIter *location, GtkTextMark *mark)
{
    if (mark == gtk_text_buffer_get_insert(gtk_text_iter_get_buffer(location)))
        hide_hint(editor);
}

static void on_definition_found(GObject *object, GAsyncResult *result, void *user_data)
{
    g_autoptr(GtkWidget) editor = user_data;
    g_autoptr(GPtrArray) symbols = g_task_propagate_pointer(G_TASK(result), NULL);
    const AgogeSymbol *symbol = symbols && symbols->len ? symbols->pdata[0] : NULL;
    const AgogePlace *place = symbol ? &symbol->range.start : NULL;

    if (place && place->file)
        gtk_widget_activate_action(editor, "win.jump", "(^ayuu)", place->file, place->line,
                                   place->column);
    else
        gtk_widget_activate_action(editor, "win.toast", "s", "No definition in your sources");
}

void agoge_assistant_go_to_definition(AgogeEditor *editor, GtkTextIter position)
{
    agoge_assistant_ask(get_assistant(editor), AGOGE_QUESTION_DEFINITION, editor->view, &position,
                        NULL, on_definition_found, g_object_ref(editor));
}

static void on_click(AgogeEditor *editor, int n_presses, double x, double y, GtkGesture *gesture)
{
    GtkTextView *view = GTK_TEXT_VIEW(editor->view);
    GtkTextIter iter;
    int buffer_x, buffer_y;

    if (!(gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) &
          GDK_CONTROL_MASK))
        return;
    gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_WIDGET, x, y, &buffer_x, &buffer_y);
    if (gtk_text_view_get_iter_at_location(view, &iter, buffer_x, buffer_y))
        agoge_assistant_go_to_definition(editor, iter);
}

void agoge_assistant_attach(AgogeAssistant *self, AgogeEditor *editor)
{
    GtkSourceView *view = editor->view;
    AgogeTextDocument *document = editor->document;
    GtkSourceCompletion *completion = gtk_source_view_get_completion(view);
    GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
    GtkEventController *focus = gtk_event_controller_focus_new();

    g_object_set_data_full(G_OBJECT(editor), "assistant", g_object_ref(self), g_object_unref);
    g_object_set(completion, "select-on-show", true, "page-size", 8, NULL);
    gtk_source_completion_add_provider(completion, GTK_SOURCE_COMPLETION_PROVIDER(self));
    gtk_source_hover_add_provider(gtk_source_view_get_hover(view), GTK_SOURCE_HOVER_PROVIDER(self));
    gtk_source_view_set_indenter(view, GTK_SOURCE_INDENTER(self));
    g_signal_connect_object(document, "edited", G_CALLBACK(on_edited), editor, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "mark-set", G_CALLBACK(on_mark_set), editor,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(focus, "leave", G_CALLBACK(hide_hint), editor, G_CONNECT_SWAPPED);
    g_signal_connect_object(click, "pressed", G_CALLBACK(on_click), editor, G_CONNECT_SWAPPED);
    gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(view), click);
    gtk_widget_add_controller(GTK_WIDGET(view), focus);
}

void agoge_assistant_set_device(AgogeAssistant *self, const AgogeDevice *device)
{
    self->device = device;
}

static void agoge_assistant_dispose(GObject *object)
{
    AgogeAssistant *self = AGOGE_ASSISTANT(object);

    g_clear_weak_pointer(&self->editor);
    withdraw(&self->diagnosis);
    withdraw(&self->hint);
    g_cancellable_cancel(self->closing);
    g_clear_pointer(&self->lane, agoge_lane_free);
    g_clear_pointer(&self->language, agoge_language_free);
    g_clear_object(&self->closing);
    G_OBJECT_CLASS(agoge_assistant_parent_class)->dispose(object);
}

static void agoge_assistant_class_init(AgogeAssistantClass *class)
{
    G_OBJECT_CLASS(class)->dispose = agoge_assistant_dispose;
}

static void agoge_assistant_init(AgogeAssistant *self)
{
    self->lane = agoge_lane_new(answer_in_thread);
    self->language = agoge_language_new();
    self->closing = g_cancellable_new();
    self->diagnosis = (AgogeDelayedQuestion){self, AGOGE_QUESTION_PROBLEMS, on_diagnosed};
    self->hint = (AgogeDelayedQuestion){self, AGOGE_QUESTION_CALL, on_hinted};
}
