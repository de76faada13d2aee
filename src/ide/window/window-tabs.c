/* Tabs, the title, and the actions of the selected editor. */
#include "app/app.h"
#include "window/window-private.h"

AgogeEditor *agoge_window_get_editor(AgogeWindow *self)
{
    AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);

    return page ? AGOGE_EDITOR(adw_tab_page_get_child(page)) : NULL;
}

AgogeEditor *agoge_window_get_nth_editor(AgogeWindow *self, int position)
{
    if (position >= adw_tab_view_get_n_pages(self->tabs))
        return NULL;
    return AGOGE_EDITOR(adw_tab_page_get_child(adw_tab_view_get_nth_page(self->tabs, position)));
}

AgogeEditor *agoge_window_find_editor(AgogeWindow *self, const char *path)
{
    AgogeEditor *editor;

    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++) {
        if (g_str_equal(editor->document->path, path))
            break;
    }
    return editor;
}

void agoge_window_select(AgogeWindow *self, AgogeEditor *editor)
{
    agoge_window_fill(self, AGOGE_FILL_NOTHING);
    adw_tab_view_set_selected_page(self->tabs,
                                   adw_tab_view_get_page(self->tabs, GTK_WIDGET(editor)));
    agoge_window_show_gallery(self, false);
    gtk_widget_grab_focus(GTK_WIDGET(editor));
}

static char *make_title(AgogeTextDocument *document)
{
    return g_strconcat(agoge_text_document_is_modified(document) ? "• " : "", document->name, NULL);
}

static char *make_subtitle(AgogeWindow *self, AgogeTextDocument *document)
{
    AgogeTextDocument *source = self->setup ? self->setup->document : document;
    const char *project = self->setup ? self->setup->project_path : NULL;
    g_autofree char *folder = g_path_get_dirname(document->path);

    if (source != document)
        return g_strdup_printf("Part of %s", source->name);
    if (!document->has_file)
        return g_strdup(g_file_test(document->path, G_FILE_TEST_EXISTS) ? "Copy of an example"
                                                                        : "Not saved yet");
    return agoge_shorten_path(project ? project : folder);
}

void agoge_window_update_title(AgogeWindow *self)
{
    AgogeEditor *editor =
        adw_bin_get_child(self->gallery_bin) ? NULL : agoge_window_get_editor(self);
    AgogeTextDocument *document = editor ? editor->document : NULL;
    g_autofree char *title = document ? make_title(document) : g_strdup("Agoge");
    g_autofree char *subtitle = document ? make_subtitle(self, document) : g_strdup("");
    g_autofree char *full_title = g_strconcat(title, document ? " – Agoge" : "", NULL);

    adw_window_title_set_title(self->title, title);
    adw_window_title_set_subtitle(self->title, subtitle);
    gtk_window_set_title(GTK_WINDOW(self), full_title);
}

static void update_tabs(AgogeWindow *self)
{
    AgogeEditor *editor;

    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++) {
        AgogeTextDocument *document = editor->document;
        g_autofree char *title = make_title(document);
        g_autofree char *path = agoge_shorten_path(document->path);
        g_autofree char *tooltip = g_markup_escape_text(path, -1);
        g_object_set(adw_tab_view_get_nth_page(self->tabs, i), "title", title, "tooltip", tooltip,
                     "needs-attention", document->disk_state != AGOGE_DISK_SAME, NULL);
    }
    agoge_window_update_title(self);
    agoge_window_show_cursor(self);
}

static bool is_part_of_setup(AgogeWindow *self, AgogeTextDocument *document)
{
    const char *path = document->path;

    return self->setup && !self->setup->is_closed &&
           (g_str_has_suffix(path, ".h") || agoge_setup_reads_file(self->setup, path));
}

static void on_selection_changed(AgogeWindow *self)
{
    AgogeEditor *editor = agoge_window_get_editor(self);
    AgogeSetup *setup = editor ? agoge_setup_find_owner(editor->setup) : NULL;

    agoge_window_enable(
        self,
        "save save-as close-tab find replace find-next find-previous go-to-line go-to-definition",
        editor != NULL);
    agoge_window_enable(self, "breakpoint breakpoint-condition", editor != NULL);
    if (setup != self->setup && !(editor && is_part_of_setup(self, editor->document)))
        agoge_window_set_setup(self, setup);
    if (editor)
        agoge_assistant_diagnose(self->assistant, editor);
    update_tabs(self);
}

static void on_page_detached(AgogeWindow *self, AdwTabPage *page)
{
    if (self->runner->setup == AGOGE_EDITOR(adw_tab_page_get_child(page))->setup)
        agoge_activity_runner_stop(self->runner);
    on_selection_changed(self);
    if (adw_tab_view_get_n_pages(self->tabs) == 0)
        agoge_window_show_gallery(self, true);
}

AgogeEditor *agoge_window_add_tab(AgogeWindow *self, AgogeTextDocument *document)
{
    AgogeEditor *editor = agoge_editor_new(document);

    agoge_assistant_attach(self->assistant, editor);
    agoge_window_attach_debugger(self, editor);
    agoge_window_attach_profile(self, editor);
    if (self->setup)
        agoge_editor_show_remarks(editor, AGOGE_REMARKS_OF_JOB, self->setup->remarks);
    g_signal_connect_object(document, "status-changed", G_CALLBACK(update_tabs), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "cursor-moved", G_CALLBACK(agoge_window_show_cursor), self,
                            G_CONNECT_SWAPPED);
    adw_tab_view_append(self->tabs, GTK_WIDGET(editor));
    agoge_window_select(self, editor);
    return editor;
}

/* A file monitor hears nothing of other machines' writes to a shared folder. */
static void on_activity_changed(AgogeWindow *self)
{
    AgogeEditor *editor;

    if (!self->runner || !gtk_window_is_active(GTK_WINDOW(self)))
        return;
    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_text_document_check_disk(editor->document);
}

static void search(GSimpleAction *action, GVariant *parameter, void *self)
{
    const char *name = g_action_get_name(G_ACTION(action));
    GtkWidget *bar = agoge_window_get_editor(self)->search_bar;

    if (g_str_has_prefix(name, "find-"))
        agoge_search_bar_move(bar, g_str_equal(name, "find-next"));
    else
        agoge_search_bar_open(bar, g_str_equal(name, "find")      ? AGOGE_SEARCH_FIND
                                   : g_str_equal(name, "replace") ? AGOGE_SEARCH_REPLACE
                                                                  : AGOGE_SEARCH_LINE);
}

static void go_to_definition(GSimpleAction *action, GVariant *parameter, void *self)
{
    AgogeEditor *editor = agoge_window_get_editor(self);

    agoge_assistant_go_to_definition(editor, agoge_text_document_get_cursor(editor->document));
}

static void close_tab(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    adw_tab_view_close_page(self->tabs, adw_tab_view_get_selected_page(self->tabs));
}

void agoge_window_init_tabs(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"find", search},          {"replace", search},    {"find-next", search},
        {"find-previous", search}, {"go-to-line", search}, {"go-to-definition", go_to_definition},
        {"close-tab", close_tab},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    /* These keys move the cursor in the text. */
    adw_tab_view_remove_shortcuts(self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME |
                                                  ADW_TAB_VIEW_SHORTCUT_CONTROL_END |
                                                  ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME |
                                                  ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
    g_signal_connect_swapped(self->tabs, "notify::selected-page", G_CALLBACK(on_selection_changed),
                             self);
    g_signal_connect_swapped(self->tabs, "page-detached", G_CALLBACK(on_page_detached), self);
    g_signal_connect(self, "notify::is-active", G_CALLBACK(on_activity_changed), NULL);
    on_selection_changed(self);
}
