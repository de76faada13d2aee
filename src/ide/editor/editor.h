/* One tab: a document in a source view, with its search bar, notices and underlined problems. */
#pragma once

#include "run/setup.h"

#define AGOGE_TYPE_EDITOR (agoge_editor_get_type())
G_DECLARE_FINAL_TYPE(AgogeEditor, agoge_editor, AGOGE, EDITOR, GtkBox)

struct _AgogeEditor {
    GtkBox parent_instance;

    AgogeTextDocument *document;
    AgogeSetup *setup;
    GPtrArray *remarks[2]; /* by origin */

    GtkSourceView *view;
    GtkOverlay *overlay; /* over the view, and of its size */
    GtkWidget *search_bar, *notice, *reload_button;
    GtkLabel *notice_label, *hint_label;
};

AgogeEditor *agoge_editor_new(AgogeTextDocument *document);

void agoge_editor_show_cursor(AgogeEditor *self);

/* Both scroll to the place. A jump takes the focus too. */
void agoge_editor_move_cursor(AgogeEditor *self, unsigned line, unsigned column);
void agoge_editor_jump(AgogeEditor *self, unsigned line, unsigned column);

/* The line at this height of the gutter, from 1. */
unsigned agoge_editor_find_line_in_gutter(AgogeEditor *self, double y);

typedef enum {
    AGOGE_REMARKS_OF_JOB, /* these go with the next edit */
    AGOGE_REMARKS_OF_TYPING,
} AgogeRemarkOrigin;

/* Underlines those AgogeRemarks that lie in this file, in place of the earlier ones. */
void agoge_editor_show_remarks(AgogeEditor *self, AgogeRemarkOrigin origin, GPtrArray *remarks);

/* Shows a function's parameters by the cursor; NULL hides them. */
void agoge_editor_show_hint(AgogeEditor *self, const AgogeCallHint *hint, unsigned n_forms);

/* What an editor adds to its source view. Each is attached once the view has its document. */

/* Problems in the text: a wavy line under the word, on a tinted line. */
void agoge_underlines_attach(GtkSourceView *view);
void agoge_underlines_clear(AgogeTextDocument *document);

/* `remarks` may be NULL. A word is underlined once. */
void agoge_underlines_add(AgogeTextDocument *document, GPtrArray *remarks);

/* The messages of the underlined word at `iter`, one a line, or NULL. */
char *agoge_underlines_explain(const GtkTextIter *iter);

/* Find, replace and go to line. The bar is hidden until it is opened. */
GtkWidget *agoge_search_bar_new(GtkSourceView *view);

typedef enum {
    AGOGE_SEARCH_FIND,
    AGOGE_SEARCH_REPLACE,
    AGOGE_SEARCH_LINE,
} AgogeSearchMode;

void agoge_search_bar_open(GtkWidget *bar, AgogeSearchMode mode);
void agoge_search_bar_move(GtkWidget *bar, bool forward);
