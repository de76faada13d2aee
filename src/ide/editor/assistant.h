/* Help while typing, for all of a window's editors: completion, indenting, hints, hovers,
 * definitions and errors. */
#pragma once

#include "editor/editor.h"

#define AGOGE_TYPE_ASSISTANT (agoge_assistant_get_type())
G_DECLARE_FINAL_TYPE(AgogeAssistant, agoge_assistant, AGOGE, ASSISTANT, GObject)

void agoge_assistant_attach(AgogeAssistant *self, AgogeEditor *editor);

/* The device must outlast the assistant. */
void agoge_assistant_set_device(AgogeAssistant *self, const AgogeDevice *device);

/* Underlines the editor's errors after a pause. Edits do this by themselves. */
void agoge_assistant_diagnose(AgogeAssistant *self, AgogeEditor *editor);
void agoge_assistant_go_to_definition(AgogeEditor *editor, GtkTextIter position);
