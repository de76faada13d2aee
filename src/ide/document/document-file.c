/* A document's file. Contents are compared, not times: a touched file is no change, and two writes
 * within one tick of the clock are. */
#include "app/app.h"
#include "document/document-private.h"

#define MAX_TEXT_BYTES (64 << 20)

static GBytes *read_file(const char *path, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, "standard::type,standard::size",
                                                  G_FILE_QUERY_INFO_NONE, NULL, error);

    if (!info)
        return NULL;
    if (g_file_info_get_file_type(info) != G_FILE_TYPE_REGULAR) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, "It is not a regular file.");
        return NULL;
    }
    if (g_file_info_get_size(info) > MAX_TEXT_BYTES) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "It is larger than the %d MiB that the editor takes.", MAX_TEXT_BYTES >> 20);
        return NULL;
    }
    return g_file_load_bytes(file, NULL, NULL, error);
}

static void remember_disk(AgogeTextDocument *self, GBytes *bytes)
{
    g_free(self->disk_checksum);
    self->disk_checksum = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    agoge_text_document_set_disk_state(self, AGOGE_DISK_SAME);
}

static char *read_text(AgogeTextDocument *self, GError **error)
{
    g_autoptr(GBytes) bytes = read_file(self->path, error);

    if (!bytes)
        return NULL;
    char *text = agoge_text_document_is_compiled(self) ? g_strdup(AGOGE_COMPILED_TEXT)
                                                       : agoge_text_decode(bytes, &self->format);
    if (text)
        remember_disk(self, bytes);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "It is not text. To use it as data, drop it on one of a kernel’s arguments.");
    return text;
}

AgogeTextDocument *agoge_text_document_open(const char *path, bool as_copy, GError **error)
{
    g_autoptr(AgogeTextDocument) self = agoge_text_document_new(path, "", !as_copy);
    g_autofree char *text = read_text(self, error);

    if (!text)
        return NULL;
    agoge_text_document_set_first_text(self, text);
    return g_steal_pointer(&self);
}

bool agoge_text_document_reload(AgogeTextDocument *self, GError **error)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self);
    g_autofree char *text = read_text(self, error);
    GtkTextIter start = agoge_text_document_get_cursor(self), end;
    int line = gtk_text_iter_get_line(&start);

    if (!text)
        return false;
    gtk_text_buffer_begin_user_action(buffer);
    gtk_text_buffer_get_bounds(buffer, &start, &end);
    gtk_text_buffer_delete(buffer, &start, &end);
    gtk_text_buffer_insert(buffer, &start, text, -1);
    gtk_text_buffer_end_user_action(buffer);

    gtk_text_buffer_get_iter_at_line(buffer, &start, line);
    gtk_text_buffer_place_cursor(buffer, &start);
    gtk_text_buffer_set_modified(buffer, false);
    agoge_log("Reloaded %s", self->name);
    return true;
}

static AgogeDiskState compare_with_disk(AgogeTextDocument *self)
{
    g_autoptr(GBytes) bytes = read_file(self->path, NULL);

    if (!bytes)
        return self->disk_checksum ? AGOGE_DISK_DELETED : AGOGE_DISK_SAME;
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return g_strcmp0(checksum, self->disk_checksum) == 0 ? AGOGE_DISK_SAME : AGOGE_DISK_CHANGED;
}

void agoge_text_document_check_disk(AgogeTextDocument *self)
{
    AgogeDiskState state = self->has_file ? compare_with_disk(self) : AGOGE_DISK_SAME;

    if (state == AGOGE_DISK_CHANGED && !agoge_text_document_is_modified(self) &&
        agoge_text_document_reload(self, NULL))
        return;
    if (state != self->disk_state && state != AGOGE_DISK_SAME)
        agoge_log("%s %s on disk", self->name,
                  state == AGOGE_DISK_CHANGED ? "changed" : "was deleted");
    agoge_text_document_set_disk_state(self, state);
}

void agoge_text_document_dismiss_disk_change(AgogeTextDocument *self)
{
    g_autoptr(GBytes) bytes = read_file(self->path, NULL);

    remember_disk(self, bytes);
    gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self), true);
    agoge_text_document_schedule_draft(self);
}

bool agoge_text_document_save_as(AgogeTextDocument *self, const char *path, GError **error)
{
    g_autofree char *text = agoge_text_document_dup_text(self);
    g_autoptr(GBytes) bytes =
        text ? agoge_text_encode(text, self->format, error) : read_file(self->path, error);
    g_autoptr(GFile) file = g_file_new_for_path(path);

    if (!bytes ||
        !g_file_replace_contents(file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL,
                                 false, G_FILE_CREATE_NONE, NULL, NULL, error))
        return false;
    remember_disk(self, bytes);
    if (!self->has_file || !g_str_equal(path, self->path))
        agoge_text_document_set_path(self, path, true);
    gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self), false);
    agoge_text_document_flush_draft(self);
    agoge_log("Saved %s", self->name);
    return true;
}

bool agoge_text_document_save(AgogeTextDocument *self, GError **error)
{
    if (compare_with_disk(self) == AGOGE_DISK_CHANGED) {
        agoge_text_document_set_disk_state(self, AGOGE_DISK_CHANGED);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                    "Another program has changed the file. Saving would overwrite its changes.");
        return false;
    }
    return agoge_text_document_save_as(self, self->path, error);
}
