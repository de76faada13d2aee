#include <adwaita.h>
#include <agoge/project.h>

#include "app/app.h"
#include "document/document-private.h"

G_DEFINE_FINAL_TYPE(AgogeTextDocument, agoge_text_document, GTK_SOURCE_TYPE_BUFFER)

static unsigned status_changed_signal, edited_signal;

static void follow_style(AgogeTextDocument *self)
{
    bool is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());

    gtk_source_buffer_set_style_scheme(
        GTK_SOURCE_BUFFER(self),
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   is_dark ? "Adwaita-dark" : "Adwaita"));
}

static gboolean emit_edited(void *data)
{
    AgogeTextDocument *self = data;

    self->edited_idle = 0;
    g_signal_emit(self, edited_signal, 0);
    return G_SOURCE_REMOVE;
}

static void agoge_text_document_changed(GtkTextBuffer *buffer)
{
    AgogeTextDocument *self = AGOGE_TEXT_DOCUMENT(buffer);

    GTK_TEXT_BUFFER_CLASS(agoge_text_document_parent_class)->changed(buffer);
    agoge_text_document_schedule_draft(self);
    if (self->edited_idle)
        return;
    /* Ahead of the next key, or a run that it starts would seem older than this edit. */
    self->edited_idle = g_idle_add_full(G_PRIORITY_HIGH, emit_edited, self, NULL);
}

static void on_modified_changed(AgogeTextDocument *self)
{
    if (!agoge_text_document_is_modified(self))
        agoge_text_document_flush_draft(self);
    g_signal_emit(self, status_changed_signal, 0);
}

static void agoge_text_document_finalize(GObject *object)
{
    AgogeTextDocument *self = AGOGE_TEXT_DOCUMENT(object);

    g_clear_handle_id(&self->draft_timer, g_source_remove);
    g_clear_handle_id(&self->edited_idle, g_source_remove);
    g_clear_object(&self->monitor);
    g_free(self->path);
    g_free(self->name);
    g_free(self->disk_checksum);
    g_free(self->draft_id);
    g_free(self->attachment);
    G_OBJECT_CLASS(agoge_text_document_parent_class)->finalize(object);
}

static void agoge_text_document_class_init(AgogeTextDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_text_document_finalize;
    GTK_TEXT_BUFFER_CLASS(class)->changed = agoge_text_document_changed;
    status_changed_signal = g_signal_new("status-changed", AGOGE_TYPE_TEXT_DOCUMENT,
                                         G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    edited_signal = g_signal_new("edited", AGOGE_TYPE_TEXT_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void agoge_text_document_init(AgogeTextDocument *self)
{
    self->format = (AgogeTextFormat){"UTF-8", false, "\n"};
    self->draft_id = g_uuid_string_random();
}

static void on_file_changed(AgogeTextDocument *self, GFile *file, GFile *other,
                            GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT || event == G_FILE_MONITOR_EVENT_DELETED)
        agoge_text_document_check_disk(self);
}

void agoge_text_document_set_path(AgogeTextDocument *self, const char *path, bool has_file)
{
    char *copy = g_strdup(path);

    g_free(self->path);
    g_free(self->name);
    self->path = copy;
    self->name = g_filename_display_basename(copy);
    self->has_file = has_file;
    gtk_source_buffer_set_language(
        GTK_SOURCE_BUFFER(self),
        gtk_source_language_manager_get_language(gtk_source_language_manager_get_default(),
                                                 agoge_is_project_path(copy) ? "ini" : "agoge"));
    g_clear_object(&self->monitor);
    self->monitor = has_file ? agoge_watch_file(copy, G_CALLBACK(on_file_changed), self) : NULL;
    g_signal_emit(self, status_changed_signal, 0);
}

void agoge_text_document_set_first_text(AgogeTextDocument *self, const char *text)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self);
    GtkTextIter start;

    gtk_text_buffer_set_text(buffer, text, -1);
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_place_cursor(buffer, &start);
    gtk_text_buffer_set_modified(buffer, false);
    g_clear_handle_id(&self->edited_idle, g_source_remove);
}

void agoge_text_document_set_disk_state(AgogeTextDocument *self, AgogeDiskState state)
{
    if (self->disk_state == state)
        return;
    self->disk_state = state;
    g_signal_emit(self, status_changed_signal, 0);
}

AgogeTextDocument *agoge_text_document_new(const char *path, const char *text, bool saves_there)
{
    AgogeTextDocument *self = g_object_new(AGOGE_TYPE_TEXT_DOCUMENT, NULL);

    follow_style(self);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_style), self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "modified-changed", G_CALLBACK(on_modified_changed), NULL);
    agoge_text_document_set_path(self, path, saves_there);
    agoge_text_document_set_first_text(self, text);
    return self;
}

bool agoge_text_document_is_modified(AgogeTextDocument *self)
{
    return gtk_text_buffer_get_modified(GTK_TEXT_BUFFER(self));
}

bool agoge_text_document_needs_saving(AgogeTextDocument *self)
{
    return agoge_text_document_is_modified(self) || !g_file_test(self->path, G_FILE_TEST_EXISTS);
}

bool agoge_text_document_is_compiled(AgogeTextDocument *self)
{
    return g_str_has_suffix(self->path, ".clbin");
}

char *agoge_text_document_dup_text(AgogeTextDocument *self)
{
    GtkTextIter start, end;

    if (agoge_text_document_is_compiled(self))
        return NULL;
    gtk_text_buffer_get_bounds(GTK_TEXT_BUFFER(self), &start, &end);
    return gtk_text_buffer_get_text(GTK_TEXT_BUFFER(self), &start, &end, true);
}

char *agoge_text_document_describe_format(AgogeTextDocument *self)
{
    const char *newline = self->format.newline;

    return g_strdup_printf("%s%s · %s", self->format.charset, self->format.has_bom ? " BOM" : "",
                           newline[1]           ? "CRLF"
                           : newline[0] == '\r' ? "CR"
                                                : "LF");
}

void agoge_text_document_switch_to_utf8(AgogeTextDocument *self)
{
    self->format.charset = "UTF-8";
    g_signal_emit(self, status_changed_signal, 0);
}

GtkTextIter agoge_text_document_get_cursor(AgogeTextDocument *self)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self);
    GtkTextIter cursor;

    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    return cursor;
}

/* A column may fall inside a character, or past the end of a line that has since been edited. */
void agoge_text_document_get_iter_at(AgogeTextDocument *self, unsigned line, unsigned column,
                                     GtkTextIter *iter)
{
    gtk_text_buffer_get_iter_at_line(GTK_TEXT_BUFFER(self), iter, MAX(line, 1) - 1);
    while (!gtk_text_iter_ends_line(iter) &&
           (unsigned)gtk_text_iter_get_line_index(iter) + 1 < column)
        gtk_text_iter_forward_char(iter);
}
