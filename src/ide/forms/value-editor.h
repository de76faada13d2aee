/* The controls for one argument's value. They hold the user's value; with none, they show the
 * planned one, dimmed. A number or a vector may have several editors, which follow each other. */
#pragma once

#include "forms/widgets.h"
#include "run/setup.h"

#define AGOGE_TYPE_VALUE_EDITOR (agoge_value_editor_get_type())
G_DECLARE_FINAL_TYPE(AgogeValueEditor, agoge_value_editor, AGOGE, VALUE_EDITOR, GtkBox)

AgogeValueEditor *agoge_value_editor_new(AgogeSetup *setup, const AgogeParam *param);
void agoge_value_editor_show_plan(AgogeValueEditor *self, const AgogeArgument *argument);

/* For the kinds of editor. */

typedef struct {
    /* `value` is the user's, or NULL. */
    void (*build)(AgogeValueEditor *self, const AgogeParam *param, const char *value);
    void (*show_plan)(AgogeValueEditor *self, const AgogeArgument *argument);
    /* For a value that has changed elsewhere. May be NULL. */
    void (*show_value)(AgogeValueEditor *self, const char *value);
} AgogeEditorKind;

struct _AgogeValueEditor {
    GtkBox parent_instance;

    AgogeSetup *setup;
    const char *name;
    const AgogeType *type;
    const AgogeEditorKind *kind;
    GPtrArray *controls; /* entries or drop-downs, in the order of the value's parts */
    GtkRange *slider;
    bool is_showing_plan, is_committing;
    bool is_empty; /* as the user last left it */
};

extern const AgogeEditorKind agoge_vector_editor, agoge_struct_editor, agoge_sampler_editor;

/* Has no effect while the controls are being set to the plan. */
void agoge_value_editor_commit(AgogeValueEditor *self, const char *text);
const char *agoge_value_editor_get_value(AgogeValueEditor *self);

/* Adds an entry to the controls, for the caller to place. */
GtkWidget *agoge_value_editor_add_entry(AgogeValueEditor *self, const char *text,
                                        void (*on_changed)(AgogeValueEditor *self));
