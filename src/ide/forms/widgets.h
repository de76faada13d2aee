/* Small parts that all of the window shares. All text is shown as it is, never as markup. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

/* `classes` are style classes, separated by spaces, or NULL. Returns the widget. */
GtkWidget *agoge_add_classes(void *widget, const char *classes);
void agoge_mark_as_error(void *widget, bool is_error);

/* Left-aligned. `text` may be NULL, and need not be valid UTF-8. */
GtkWidget *agoge_label_new(const char *text, const char *classes);
GtkWidget *agoge_wrapping_label_new(const char *text, const char *classes);

GtkWidget *agoge_icon_button_new(const char *icon, const char *tooltip);
GtkWidget *agoge_action_button_new(const char *label, const char *action, const char *classes);

/* The spacing, the classes, and then the children. A NULL child is the last. */
#define agoge_hbox_new(...) agoge_box_new(GTK_ORIENTATION_HORIZONTAL, __VA_ARGS__, NULL)
#define agoge_vbox_new(...) agoge_box_new(GTK_ORIENTATION_VERTICAL, __VA_ARGS__, NULL)
GtkWidget *agoge_box_new(GtkOrientation orientation, int spacing, const char *classes, ...);

/* Scrolls up and down only, and follows the focus. */
GtkWidget *agoge_scroller_new(void *child);

/* A list with no selection. Putting a row replaces the one at that index. */
GtkListBox *agoge_list_new(const char *class);
void agoge_list_put_row(GtkListBox *list, int index, GtkListBoxRow *row);
void agoge_list_truncate(GtkListBox *list, int n_rows);

/* A row of a list. `subtitle` and `control` may be NULL. */
GtkWidget *agoge_row_new(const char *title, const char *subtitle, GtkWidget *control);

/* `text` may be NULL. */
GtkWidget *agoge_entry_new(const char *name, const char *text);
GtkWidget *agoge_drop_down_new(const char *name, const char *const *labels, unsigned selected);

/* A drop-down whose labels are set again and again. They are replaced only if they differ, so that
 * an open popover survives an animation. */
GtkDropDown *agoge_choices_new(const char *name, const char *tooltip);
void agoge_choices_set(GtkDropDown *choices, const char *const *labels, unsigned selected);

/* For as long as the focus is within the widget. Takes `action`. */
void agoge_add_shortcut(void *widget, const char *keys, GtkShortcutAction *action);

/* Before a widget is removed: GTK loses keys, shortcuts too, while a removed one has the focus. */
void agoge_release_focus(GtkWidget *widget);

/* Puts what two widgets' labels say on the clipboard, with a line for each row of a list. */
void agoge_copy_labels(GtkWidget *first, GtkWidget *second);

/* Marks an entry as wrong and says why, or clears that if `error` is NULL. */
void agoge_entry_show_error(GtkWidget *entry, const GError *error);

/* The index of the first of `words` that the comma-separated `list` (may be NULL) holds, or 0. */
unsigned agoge_find_listed(const char *list, const char *const *words);

/* A copy in valid UTF-8, which paths and messages need not be. NULL gives "". */
char *agoge_make_valid(const char *text);

/* `on_drop` gets `owner` and a GValue that holds a GFile, and returns whether it took it. */
void agoge_accept_files(GtkWidget *widget, GCallback on_drop, void *owner);

/* Asks for a file, and calls `done` with the path, or with NULL, unless `owner` is gone by then.
 * `name` is the path to propose for saving. `extensions` (may be NULL) have no dot. */
typedef void (*AgogeChosenFunc)(void *owner, const char *path);
typedef struct {
    GtkFileChooserAction action;
    const char *title;
    const char *folder;
    const char *name;
    const char *filter_name;
    const char *const *extensions;
} AgogeFileQuestion;
void agoge_choose_file(GtkWidget *owner, AgogeFileQuestion question, AgogeChosenFunc done);
