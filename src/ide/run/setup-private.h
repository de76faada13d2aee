#pragma once

#include "run/setup.h"

/* Says whether the settings differ from those on disk, and brings the draft up to date. */
void agoge_setup_set_edited(AgogeSetup *self, bool has_edited_settings);

/* Keeps the settings of a file with no project, for agoge_setup_recall(). */
void agoge_setup_remember(AgogeSetup *self);

/* Takes the project and the settings of a recovered document's draft. */
void agoge_setup_recover(AgogeSetup *self);

/* Emits "edited". */
void agoge_setup_note_change(AgogeSetup *self, const char *argument);
/* And then "saved". */
void agoge_setup_note_saved_change(AgogeSetup *self);
void agoge_setup_show_remarks(AgogeSetup *self, GPtrArray *remarks, const GError *error);
