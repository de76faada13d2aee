/* What belongs to the process, and not to a window. Main thread only. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* state.c: what the IDE remembers between starts, under the XDG state folder. */

/* A path in the state folder, which is made if need be. */
char *agoge_state_path(const char *name);

char *agoge_state_get_text(const char *key);
void agoge_state_set_text(const char *key, const char *text);
int agoge_state_get_number(const char *key, int fallback);
void agoge_state_set_number(const char *key, int number);

/* Those that still exist, the latest first. */
GStrv agoge_state_list_recent_files(void);
void agoge_state_add_recent_file(const char *path);

/* For showing: valid UTF-8, with ~ for the home folder. */
char *agoge_shorten_path(const char *path);

/* `on_event` gets `owner` and the arguments of "changed". NULL if the file cannot be watched. */
GFileMonitor *agoge_watch_file(const char *path, GCallback on_event, void *owner);

/* event-log.c: what the IDE did, shown in a tab and appended to ide.log in the state folder. */

void agoge_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The events since the start. */
GtkTextBuffer *agoge_log_get_buffer(void);

/* Appends to a transcript, and drops its oldest lines when it grows long. */
void agoge_transcript_append(GtkTextBuffer *buffer, const char *text);

/* shortcuts.c: one table gives both the key bindings and the window that lists them. */
void agoge_shortcuts_bind(GtkApplication *application);
void agoge_shortcuts_show(GSimpleAction *action, GVariant *parameter, void *application);

/* quirks.c: mends what GTK gets wrong for someone who types fast. Once the display is open. */
void agoge_quirks_mend(void);
