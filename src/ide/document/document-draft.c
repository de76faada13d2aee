/* A document's unsaved text, on its way to and from the drafts. */
#include "app/app.h"
#include "document/document-private.h"
#include "document/drafts.h"

#define GROUP "Draft"
#define DELAY_MS 200

void agoge_text_document_flush_draft(AgogeTextDocument *self)
{
    g_clear_handle_id(&self->draft_timer, g_source_remove);
    if (!agoge_text_document_is_modified(self) && !self->has_unsaved_attachment) {
        agoge_drafts_remove(self->draft_id);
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
    if (!agoge_drafts_write(self->draft_id, draft, &error))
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
    agoge_drafts_remove(self->draft_id);
}

AgogeTextDocument *agoge_text_document_recover(const char *id, GKeyFile *draft)
{
    g_autofree char *uri = g_key_file_get_string(draft, GROUP, "uri", NULL);
    g_autofree char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    g_autofree char *charset = g_key_file_get_string(draft, GROUP, "charset", NULL);
    g_autofree char *newline = g_key_file_get_string(draft, GROUP, "newline", NULL);
    g_autofree char *text = g_key_file_get_string(draft, GROUP, "text", NULL);

    if (!path || !charset || !newline || !*newline || !text)
        return NULL;

    AgogeTextDocument *self = g_object_new(AGOGE_TYPE_TEXT_DOCUMENT, NULL);
    agoge_text_document_set_path(self, path,
                                 g_key_file_get_boolean(draft, GROUP, "has-file", NULL));
    agoge_text_document_set_first_text(self, text);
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
    return self;
}
