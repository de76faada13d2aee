/* Drafts: copies of unsaved text, which outlive a killed IDE. Each process locks a folder of its
 * own, so a folder that is not locked was left behind. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "app/app.h"
#include "document/document-private.h"

#define GROUP "Draft"
#define DELAY_MS 200

/* The lock lasts until the descriptor is closed, or the process ends. -1 if another holds it. */
static int lock_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static char *own_folder;

static char *make_own_path(const char *id)
{
    if (!own_folder) {
        g_autofree char *root = agoge_state_path("drafts");
        g_autofree char *name = g_uuid_string_random();
        own_folder = g_build_filename(root, name, NULL);
        g_mkdir_with_parents(own_folder, 0700);
        lock_folder(own_folder);
    }
    return g_build_filename(own_folder, id, NULL);
}

static void remove_draft(AgogeTextDocument *self)
{
    if (own_folder) {
        g_autofree char *path = make_own_path(self->draft_id);
        g_unlink(path);
    }
}

void agoge_text_document_flush_draft(AgogeTextDocument *self)
{
    g_clear_handle_id(&self->draft_timer, g_source_remove);
    if (!agoge_text_document_is_modified(self) && !self->has_unsaved_attachment) {
        remove_draft(self);
        return;
    }

    g_autofree char *text = agoge_text_document_dup_text(self);
    g_autoptr(GKeyFile) draft = g_key_file_new();
    g_autofree char *uri = g_filename_to_uri(self->path, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_key_file_set_string(draft, GROUP, "uri", uri);
    g_key_file_set_boolean(draft, GROUP, "has-file", self->has_file);
    g_key_file_set_string(draft, GROUP, "charset", self->format.charset);
    g_key_file_set_boolean(draft, GROUP, "bom", self->format.has_bom);
    g_key_file_set_string(draft, GROUP, "newline", self->format.newline);
    if (self->disk_checksum)
        g_key_file_set_string(draft, GROUP, "checksum", self->disk_checksum);
    g_key_file_set_string(draft, GROUP, "text", text ? text : AGOGE_COMPILED_TEXT);
    g_key_file_set_boolean(draft, GROUP, "saved", !agoge_text_document_is_modified(self));
    if (self->attachment)
        g_key_file_set_string(draft, GROUP, "attachment", self->attachment);

    g_autofree char *path = make_own_path(self->draft_id);
    g_autofree char *data = g_key_file_to_data(draft, NULL, NULL);
    if (!g_file_set_contents_full(path, data, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
        agoge_log("Could not keep a draft of %s: %s", self->name, error->message);
}

static void on_timer(void *data)
{
    AgogeTextDocument *self = data;

    self->draft_timer = 0;
    agoge_text_document_flush_draft(self);
}

/* Further typing does not put the write off. */
void agoge_text_document_schedule_draft(AgogeTextDocument *self)
{
    if (!self->draft_timer)
        self->draft_timer = g_timeout_add_once(DELAY_MS, on_timer, self);
}

void agoge_text_document_attach(AgogeTextDocument *self, const char *text, bool is_unsaved)
{
    g_free(self->attachment);
    self->attachment = g_strdup(text);
    self->has_unsaved_attachment = is_unsaved;
    if (is_unsaved)
        agoge_text_document_schedule_draft(self);
    else
        agoge_text_document_flush_draft(self);
}

void agoge_text_document_discard_draft(AgogeTextDocument *self)
{
    g_clear_handle_id(&self->draft_timer, g_source_remove);
    self->has_unsaved_attachment = false;
    remove_draft(self);
}

/* A damaged draft adds no document. */
static void recover(const char *id, GKeyFile *draft, GPtrArray *documents)
{
    g_autofree char *uri = g_key_file_get_string(draft, GROUP, "uri", NULL);
    g_autofree char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    g_autofree char *charset = g_key_file_get_string(draft, GROUP, "charset", NULL);
    g_autofree char *newline = g_key_file_get_string(draft, GROUP, "newline", NULL);
    g_autofree char *text = g_key_file_get_string(draft, GROUP, "text", NULL);

    if (!path || !charset || !newline || !*newline || !text)
        return;

    AgogeTextDocument *self =
        agoge_text_document_new(path, text, g_key_file_get_boolean(draft, GROUP, "has-file", NULL));
    gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self),
                                 !g_key_file_get_boolean(draft, GROUP, "saved", NULL));
    self->attachment = g_key_file_get_string(draft, GROUP, "attachment", NULL);
    self->has_unsaved_attachment = self->attachment != NULL;
    g_free(self->draft_id);
    self->draft_id = g_strdup(id);
    self->disk_checksum = g_key_file_get_string(draft, GROUP, "checksum", NULL);
    self->format = (AgogeTextFormat){g_intern_string(charset),
                                     g_key_file_get_boolean(draft, GROUP, "bom", NULL),
                                     g_intern_string(newline)};
    agoge_text_document_check_disk(self);
    g_ptr_array_add(documents, self);
}

static void recover_folder(const char *folder, GPtrArray *documents)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *id; dir && (id = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, id, NULL);
        g_autoptr(GKeyFile) draft = g_key_file_new();
        if (!g_uuid_string_is_valid(id)) {
            g_unlink(path); /* half written */
        } else if (g_key_file_load_from_file(draft, path, G_KEY_FILE_NONE, NULL)) {
            g_autofree char *adopted = make_own_path(id);
            g_rename(path, adopted);
            recover(id, draft, documents);
        }
    }
    g_rmdir(folder);
}

GPtrArray *agoge_text_documents_recover(void)
{
    g_autofree char *root = agoge_state_path("drafts");
    g_autoptr(GDir) dir = g_dir_open(root, 0, NULL);
    GPtrArray *documents = g_ptr_array_new_with_free_func(g_object_unref);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(root, name, NULL);
        int lock = lock_folder(folder);
        if (lock >= 0) {
            recover_folder(folder, documents);
            close(lock);
        }
    }
    return documents;
}
