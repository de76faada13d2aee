/* The text of a tab and its file: loading, saving, changes on disk, and drafts. */
#pragma once

#include <gtksourceview/gtksource.h>
#include <stdbool.h>

typedef struct {
    const char *charset; /* static or interned */
    bool has_bom;
    const char *newline; /* static or interned; "\n" too if they are mixed, and stay in the text */
} AgogeTextFormat;

typedef enum {
    AGOGE_DISK_SAME,
    AGOGE_DISK_CHANGED, /* while there were unsaved edits; otherwise the text follows the file */
    AGOGE_DISK_DELETED,
} AgogeDiskState;

/* Signals: "status-changed", for the path, the modified flag and the disk state; and "edited", once
 * for each of the user's actions, however many changes that made. */
#define AGOGE_TYPE_TEXT_DOCUMENT (agoge_text_document_get_type())
G_DECLARE_FINAL_TYPE(AgogeTextDocument, agoge_text_document, AGOGE, TEXT_DOCUMENT, GtkSourceBuffer)

/* Other folders only read the fields. */
struct _AgogeTextDocument {
    GtkSourceBuffer parent_instance;

    char *path;
    char *name;    /* for showing */
    bool has_file; /* if not, saving asks where to */
    AgogeTextFormat format;

    GFileMonitor *monitor;
    char *disk_checksum; /* of the bytes that were last read or written */
    AgogeDiskState disk_state;

    char *draft_id;
    char *attachment; /* see agoge_text_document_attach() */
    bool has_unsaved_attachment;
    unsigned draft_timer;
    unsigned edited_idle;
};

/* Text with no file yet. `path` names it and anchors its includes; unless it `saves_there`, saving
 * asks where to. */
AgogeTextDocument *agoge_text_document_new(const char *path, const char *text, bool saves_there);

/* A copy has no file of its own, so saving it asks where to. */
AgogeTextDocument *agoge_text_document_open(const char *path, bool as_copy, GError **error);

/* A document for each draft that was left behind. The drafts move to this process. */
GPtrArray *agoge_text_documents_recover(void);

bool agoge_text_document_is_modified(AgogeTextDocument *self);

/* Whether the file at its path, if any, lacks this text. */
bool agoge_text_document_needs_saving(AgogeTextDocument *self);

/* NULL for a compiled program. */
char *agoge_text_document_dup_text(AgogeTextDocument *self);
bool agoge_text_document_is_compiled(AgogeTextDocument *self);

/* Such as "UTF-8 · CRLF". */
char *agoge_text_document_describe_format(AgogeTextDocument *self);
void agoge_text_document_switch_to_utf8(AgogeTextDocument *self);

/* Fails with G_IO_ERROR_WRONG_ETAG rather than overwrite a change on disk that has not been
 * dismissed, and with G_CONVERT_ERROR if the file's encoding lacks a character. */
bool agoge_text_document_save(AgogeTextDocument *self, GError **error);
bool agoge_text_document_save_as(AgogeTextDocument *self, const char *path, GError **error);

void agoge_text_document_check_disk(AgogeTextDocument *self);

/* The two answers to a change on disk. Reloading can be undone. */
bool agoge_text_document_reload(AgogeTextDocument *self, GError **error);
void agoge_text_document_dismiss_disk_change(AgogeTextDocument *self);

/* Text that goes into the draft too. If it `is_unsaved`, it is worth a draft by itself. */
void agoge_text_document_attach(AgogeTextDocument *self, const char *text, bool is_unsaved);

void agoge_text_document_flush_draft(AgogeTextDocument *self);
void agoge_text_document_discard_draft(AgogeTextDocument *self);

GtkTextIter agoge_text_document_get_cursor(AgogeTextDocument *self);

/* Lines and columns count from 1, columns in bytes, as the library's do. */
void agoge_text_document_get_iter_at(AgogeTextDocument *self, unsigned line, unsigned column,
                                     GtkTextIter *iter);
