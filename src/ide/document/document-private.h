#pragma once

#include "document/document.h"

#define AGOGE_COMPILED_TEXT "// A compiled program. It can be run, but not edited.\n"

void agoge_text_document_set_path(AgogeTextDocument *self, const char *path, bool has_file);
void agoge_text_document_set_first_text(AgogeTextDocument *self, const char *text);
void agoge_text_document_set_disk_state(AgogeTextDocument *self, AgogeDiskState state);
void agoge_text_document_watch_file(AgogeTextDocument *self);
void agoge_text_document_schedule_draft(AgogeTextDocument *self);
