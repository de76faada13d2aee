/* One tab: a document in a source view, with its search bar, notices and underlined problems. */
#pragma once

#include "editor/parts.h"
#include "run/setup.h"

#define AGOGE_TYPE_EDITOR (agoge_editor_get_type())
G_DECLARE_FINAL_TYPE(AgogeEditor, agoge_editor, AGOGE, EDITOR, GtkBox)

struct _AgogeEditor {
    GtkBox parent_instance;

    AgogeTextDocument *document;
    AgogeSetup *setup;
    GPtrArray *remarks[2]; /* by origin */

    GtkSourceView *view;
    GtkWidget *search_bar, *notice, *reload_button;
    GtkLabel *notice_label, *hint_label;
};

AgogeEditor *agoge_editor_new(AgogeTextDocument *document);
void agoge_editor_jump(AgogeEditor *self, unsigned line, unsigned column);

typedef enum {
    AGOGE_REMARKS_OF_JOB, /* these go with the next edit */
    AGOGE_REMARKS_OF_TYPING,
} AgogeRemarkOrigin;

/* Underlines those AgogeRemarks that lie in this file, in place of the earlier ones. */
void agoge_editor_show_remarks(AgogeEditor *self, AgogeRemarkOrigin origin, GPtrArray *remarks);

/* Shows a function's parameters by the cursor; NULL hides them. */
void agoge_editor_show_hint(AgogeEditor *self, const AgogeCallHint *hint, unsigned n_forms);
