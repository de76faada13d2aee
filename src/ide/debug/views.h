/* The debugger's widgets. Each follows a replay by itself, and acts through it or through the
 * window's actions. */
#pragma once

#include "debug/replay.h"
#include "editor/editor.h"
#include "forms/widgets.h"

/* bar.c: above the editor while debugging, with the controls, the work-item and the warnings. */
GtkWidget *agoge_debug_bar_new(AgogeReplay *replay);

/* panel.c: below the editor, with the three lists and the loops. */
GtkWidget *agoge_debug_panel_new(AgogeReplay *replay);

GtkWidget *agoge_variable_list_new(AgogeReplay *replay);
GtkWidget *agoge_loop_sliders_new(AgogeReplay *replay);

/* item-chooser.c: the popover that asks for a work-item. It is loaded before it is shown. */
GtkWidget *agoge_item_chooser_new(void);
void agoge_item_chooser_load(GtkWidget *chooser, AgogeSetup *setup, const AgogeMoment *moment);

/* What an editor gets for debugging. */
void agoge_line_values_attach(AgogeEditor *editor, AgogeReplay *replay);
void agoge_value_hover_attach(AgogeEditor *editor, AgogeReplay *replay);
void agoge_breakpoints_attach(AgogeEditor *editor);

/* The name at a place in the text, with what it is a part of: "p.mass". NULL if there is none. */
char *agoge_find_name_at(GtkTextIter iter);

/* breakpoints.c. Lines count from 1. */
void agoge_breakpoints_toggle(AgogeEditor *editor, unsigned line);
void agoge_breakpoints_ask_condition(AgogeEditor *editor, unsigned line);

/* Appends the editor's to an array of AgogeBreakpoint. */
void agoge_breakpoints_collect(AgogeEditor *editor, AgogeReplay *replay, GArray *breakpoints);
