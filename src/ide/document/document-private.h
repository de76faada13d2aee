#pragma once

#include "document/document.h"

#define AGOGE_COMPILED_TEXT "// A compiled program. It can be run, but not edited.\n"

void agoge_text_document_set_path(AgogeTextDocument *self, const char *path, bool has_file);
void agoge_text_document_set_first_text(AgogeTextDocument *self, const char *text);
void agoge_text_document_set_disk_state(AgogeTextDocument *self, AgogeDiskState state);
void agoge_text_document_schedule_draft(AgogeTextDocument *self);

/* UTF-8, or NULL if the bytes are not text. */
char *agoge_text_decode(GBytes *bytes, AgogeTextFormat *format);

/* Fails with G_CONVERT_ERROR if the character set lacks a character. */
GBytes *agoge_text_encode(const char *text, AgogeTextFormat format, GError **error);
