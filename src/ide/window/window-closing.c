/* Closing a tab or the window, and asking first where something would be lost. */
#include "window/window-private.h"

static bool has_unsaved_text(AgogeEditor *editor)
{
    AgogeTextDocument *document = editor->document;

    return agoge_text_document_is_modified(document) || document->disk_state == AGOGE_DISK_DELETED;
}

static bool has_unsaved_work(AgogeEditor *editor)
{
    return has_unsaved_text(editor) || agoge_setup_has_unsaved_project(editor->setup);
}

static AgogeEditor *get_closing_editor(AgogeWindow *self)
{
    return AGOGE_EDITOR(adw_tab_page_get_child(self->closing));
}

/* From the main loop, since a dialog must not outlive its parent. */
static void close_window(void *self)
{
    gtk_window_close(self);
}

static void finish_closing(AgogeWindow *self, bool may_close)
{
    if (may_close)
        agoge_setup_close(get_closing_editor(self)->setup);
    adw_tab_view_close_page_finish(self->tabs, g_steal_pointer(&self->closing), may_close);

    bool goes_on = may_close && self->is_quitting;
    self->is_quitting = false;
    if (goes_on)
        g_idle_add_once(close_window, self);
}

static void on_response(AgogeWindow *self, const char *response)
{
    AgogeEditor *editor = get_closing_editor(self);
    AgogeSetup *setup = editor->setup;

    if (!g_str_equal(response, "save")) {
        finish_closing(self, g_str_equal(response, "discard"));
    } else if (agoge_setup_has_unsaved_project(setup)) {
        agoge_window_set_setup(self, setup);
        agoge_window_save_project(self, false, finish_closing);
    } else {
        agoge_window_save(self, editor->document, false, finish_closing);
    }
}

static void ask(AgogeWindow *self, AgogeEditor *editor)
{
    g_autofree char *body = g_strdup_printf(
        has_unsaved_text(editor) ? "“%s” has changes that will be lost unless you save them."
                                 : "The settings of “%s” differ from those in its project.",
        editor->document->name);
    AdwMessageDialog *dialog = agoge_window_alert(self, "Save Changes?", body);

    adw_message_dialog_add_responses(dialog, "discard", "_Discard", "save", "_Save", NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), self, G_CONNECT_SWAPPED);
    agoge_window_select(self, editor);
    gtk_window_present(GTK_WINDOW(dialog));
}

static gboolean on_close_page(AgogeWindow *self, AdwTabPage *page)
{
    if (self->closing) {
        adw_tab_view_close_page_finish(self->tabs, page, false);
        return GDK_EVENT_STOP;
    }
    self->closing = page;
    if (has_unsaved_work(get_closing_editor(self)))
        ask(self, get_closing_editor(self));
    else
        finish_closing(self, true);
    return GDK_EVENT_STOP;
}

static gboolean on_close_request(AgogeWindow *self)
{
    AgogeEditor *editor;

    if (self->closing)
        return GDK_EVENT_STOP;
    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++) {
        if (has_unsaved_work(editor)) {
            self->is_quitting = true;
            adw_tab_view_close_page(self->tabs, adw_tab_view_get_nth_page(self->tabs, i));
            return GDK_EVENT_STOP;
        }
    }
    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_setup_close(editor->setup);
    agoge_window_remember_layout(self);
    return GDK_EVENT_PROPAGATE;
}

void agoge_window_abandon(AgogeWindow *self)
{
    AgogeEditor *editor;

    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_text_document_flush_draft(editor->document);
    g_application_quit(g_application_get_default());
}

void agoge_window_init_closing(AgogeWindow *self)
{
    g_signal_connect_swapped(self->tabs, "close-page", G_CALLBACK(on_close_page), self);
    g_signal_connect(self, "close-request", G_CALLBACK(on_close_request), NULL);
}
