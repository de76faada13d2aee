/* Opening and saving text. */
#include "app/app.h"
#include "window/window-private.h"

static const char first_kernel[] =
    "kernel void squares(/*out*/ global float *result, /*range: 0..2*/ /*value: 1*/ float scale)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    result[i] = scale * i * i;\n"
    "}\n";

static void list_recent(AgogeWindow *self)
{
    g_auto(GStrv) paths = agoge_state_list_recent_files();

    g_menu_remove_all(self->recent_menu);
    for (char **path = paths; *path; path++) {
        g_autofree char *short_path = agoge_shorten_path(*path);
        g_autoptr(GString) label = g_string_new(short_path);
        g_string_replace(label, "_", "__", 0); /* one alone marks a mnemonic */
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
        g_menu_item_set_action_and_target(item, "win.open-path", "^ay", *path);
        g_menu_append_item(self->recent_menu, item);
    }
}

void agoge_window_add_recent(AgogeWindow *self, const char *path)
{
    agoge_state_add_recent_file(path);
    list_recent(self);
}

static AdwMessageDialog *describe_file_error(AgogeWindow *self, const char *verb, const char *path,
                                             const char *message)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *heading = g_strdup_printf("Could Not %s “%s”", verb, name);

    return agoge_window_alert(self, heading, message);
}

void agoge_window_report_file_error(AgogeWindow *self, const char *verb, const char *path,
                                    const GError *error)
{
    AdwMessageDialog *dialog = describe_file_error(self, verb, path, error->message);

    adw_message_dialog_set_response_label(dialog, "close", "_Close");
    gtk_window_present(GTK_WINDOW(self));
    gtk_window_present(GTK_WINDOW(dialog));
}

AgogeEditor *agoge_window_open_text(AgogeWindow *self, const char *path, bool as_copy)
{
    AgogeEditor *editor = agoge_window_find_editor(self, path);
    g_autoptr(GError) error = NULL;

    if (editor) {
        agoge_window_select(self, editor);
        return editor;
    }
    g_autoptr(AgogeTextDocument) document = agoge_text_document_open(path, as_copy, &error);
    if (!document) {
        agoge_window_report_file_error(self, "Open", path, error);
        return NULL;
    }
    agoge_log("Opened %s", document->name);
    return agoge_window_add_tab(self, document);
}

static void open_path(AgogeWindow *self, const char *path, bool as_copy)
{
    if (agoge_is_capture_path(path)) {
        agoge_window_open_capture(self, path);
        return;
    }
    if (agoge_is_project_path(path)) {
        agoge_window_open_project(self, path, as_copy, false);
        return;
    }
    AgogeEditor *editor = agoge_window_open_text(self, path, as_copy);
    if (editor && !as_copy) {
        agoge_setup_recall(editor->setup);
        agoge_window_add_recent(self, path);
    }
}

void agoge_window_open(AgogeWindow *self, GFile *file)
{
    g_autofree char *path = g_file_get_path(file);

    if (!path) {
        agoge_window_toast(self, "Only local files can be opened");
    } else if (g_file_test(path, G_FILE_TEST_EXISTS) || agoge_window_find_editor(self, path) ||
               agoge_is_capture_path(path)) {
        open_path(self, path, false);
    } else {
        g_autoptr(AgogeTextDocument) document = agoge_text_document_new(path, "", true);
        agoge_window_add_tab(self, document);
    }
}

void agoge_window_jump(AgogeWindow *self, const AgogePlace *place)
{
    g_autofree char *path = g_canonicalize_filename(place->file, NULL);
    unsigned line = place->line, column = place->column;
    const char *examples = agoge_get_examples_dir();
    bool is_of_example = examples && g_str_has_prefix(path, examples) && self->setup &&
                         !self->setup->document->has_file;
    AgogeEditor *editor = agoge_window_open_text(self, path, is_of_example);

    if (editor)
        agoge_editor_jump(editor, line, column);
}

static void finish_saving(AgogeWindow *self, const char *path, const GError *error, bool is_saved)
{
    AgogeSavedFunc then = self->after_save;

    self->after_save = NULL;
    if (error)
        agoge_window_report_file_error(self, "Save", path, error);
    if (is_saved) {
        agoge_window_add_recent(self, path);
        agoge_window_apply_edits(self);
    }
    if (then)
        then(self, is_saved);
}

static void write_document(AgogeWindow *self, const char *new_path);

static void on_obstacle_response(AgogeWindow *self, const char *response, GObject *dialog)
{
    if (!self->saving || g_str_equal(response, "close")) {
        finish_saving(self, NULL, NULL, false);
        return;
    }
    if (g_str_equal(response, "utf-8"))
        agoge_text_document_switch_to_utf8(self->saving);
    else
        agoge_text_document_dismiss_disk_change(self->saving);
    write_document(self, g_object_get_data(dialog, "path"));
}

/* With a NULL path, to its own file. */
static void write_document(AgogeWindow *self, const char *new_path)
{
    AgogeTextDocument *document = self->saving;
    g_autofree char *path = g_strdup(new_path ? new_path : document->path);
    g_autoptr(GError) error = NULL;
    bool is_saved = new_path ? agoge_text_document_save_as(document, path, &error)
                             : agoge_text_document_save(document, &error);
    bool has_changed = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);

    if (is_saved || (!has_changed && error->domain != G_CONVERT_ERROR)) {
        finish_saving(self, path, error, is_saved);
        return;
    }
    AdwMessageDialog *dialog = describe_file_error(
        self, "Save", path,
        has_changed ? error->message : "The text has characters that the file’s encoding lacks.");
    adw_message_dialog_add_response(dialog, has_changed ? "overwrite" : "utf-8",
                                    has_changed ? "_Overwrite" : "Save as _UTF-8");
    g_object_set_data_full(G_OBJECT(dialog), "path", g_strdup(new_path), g_free);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_obstacle_response), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_save_path_chosen(void *data, const char *path)
{
    AgogeWindow *self = data;

    if (path && self->saving)
        write_document(self, path);
    else
        finish_saving(self, NULL, NULL, false);
}

static char *find_folder(AgogeTextDocument *document)
{
    return document->has_file ? g_path_get_dirname(document->path) : NULL;
}

void agoge_window_save(AgogeWindow *self, AgogeTextDocument *document, bool asks,
                       AgogeSavedFunc then)
{
    g_autofree char *folder = find_folder(document);

    g_set_weak_pointer(&self->saving, document);
    self->after_save = then;
    if (asks || !document->has_file)
        agoge_choose_file(
            GTK_WIDGET(self),
            (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SAVE, "Save As", folder, document->name},
            on_save_path_chosen);
    else
        write_document(self, NULL);
}

void agoge_window_choose_beside(AgogeWindow *self, const char *title, const char *suffix,
                                AgogeChosenFunc done)
{
    AgogeTextDocument *source = self->setup->document;
    g_autofree char *folder = g_path_get_dirname(source->path);
    const char *file = source->name, *dot = strrchr(file, '.');
    g_autofree char *name = g_strdup_printf("%.*s%s", dot ? (int)(dot - file) : -1, file, suffix);

    agoge_choose_file(GTK_WIDGET(self),
                      (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SAVE, title, folder, name}, done);
}

static void save(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_save(self, agoge_window_get_editor(self)->document,
                      g_str_equal(g_action_get_name(G_ACTION(action)), "save-as"), NULL);
}

static void on_open_path_chosen(void *self, const char *path)
{
    if (path)
        open_path(self, path, false);
}

static void choose_and_open(GSimpleAction *action, GVariant *parameter, void *self)
{
    static const char *const extensions[] = {"cl", "h", "clh", "agoge", "clbin", "capture", NULL};
    AgogeEditor *editor = agoge_window_get_editor(self);
    g_autofree char *folder = editor ? find_folder(editor->document) : NULL;

    agoge_choose_file(self,
                      (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_OPEN, "Open", folder, NULL,
                                          "Kernels, Projects and Captures", extensions},
                      on_open_path_chosen);
}

static void open_named(GSimpleAction *action, GVariant *path, void *self)
{
    g_autofree char *copy = g_variant_dup_bytestring(path, NULL);

    open_path(self, copy, g_str_equal(g_action_get_name(G_ACTION(action)), "open-example"));
}

static void new_kernel(GSimpleAction *action, GVariant *parameter, void *self)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("kernel-%u.cl", number);
        g_autofree char *path = g_canonicalize_filename(name, NULL);
        if (!agoge_window_find_editor(self, path) && !g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_autoptr(AgogeTextDocument) document =
                agoge_text_document_new(path, first_kernel, false);
            agoge_window_add_tab(self, document);
            return;
        }
    }
}

static void show_examples(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_show_gallery(self, true);
}

static gboolean on_drop(AgogeWindow *self, const GValue *file)
{
    agoge_window_open(self, g_value_get_object(file));
    return true;
}

void agoge_window_init_files(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"new", new_kernel},
        {"open", choose_and_open},
        {"open-path", open_named, "ay"},
        {"open-example", open_named, "ay"},
        {"examples", show_examples},
        {"save", save},
        {"save-as", save},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    agoge_accept_files(GTK_WIDGET(self->tabs), G_CALLBACK(on_drop), self);
    agoge_accept_files(GTK_WIDGET(self->gallery_bin), G_CALLBACK(on_drop), self);
    list_recent(self);
}
