/* What an editor adds to its source view. Each is attached once the view has its document. */
#pragma once

#include "document/document.h"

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
