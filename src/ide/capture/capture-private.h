/* The parts of the window of captures. */
#pragma once

#include <agoge/unstable.h>
#include <agoge/unstable/capture.h>

#include "forms/widgets.h"

/* program-form.c: what to run, and what to keep of it. */

/* Enter in a field calls `on_enter` with `owner`. A default button would take Enter from the table
 * too. */
GtkWidget *agoge_program_form_new(GCallback on_enter, void *owner);
void agoge_program_form_focus(GtkWidget *form);

/* The program writes to the descriptor `output`. A field that is wrong gets marked. */
AgogeCapture *agoge_program_form_start(GtkWidget *form, int output, GError **error);

/* output-view.c: what a program prints. */

GtkWidget *agoge_output_view_new(void);

/* Empties the view, and returns a descriptor for the program, which the caller closes; or -1. */
int agoge_output_view_connect(GtkWidget *view, GError **error);

/* Shows the rest. It does not wait for children of the program that still have the descriptor. */
void agoge_output_view_disconnect(GtkWidget *view);

/* kernel-table.c: a summary. */

/* `open` gets `owner` and the project of a launch that is activated. */
GtkWidget *agoge_kernel_table_new(const AgogeCaptureSummary *summary, AgogeChosenFunc open,
                                  void *owner);
void agoge_kernel_table_focus(GtkWidget *table);
void agoge_kernel_table_copy(GtkWidget *table);

/* How the program ended, and how many launches there are. */
char *agoge_describe_capture(const AgogeCaptureSummary *summary);
