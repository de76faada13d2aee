/* A profile's widgets. Each follows a browser by itself. */
#pragma once

#include "editor/editor.h"
#include "forms/widgets.h"
#include "profile/browser.h"
#include "results/ink.h"

/* panel.c: below the editor, with the summary, the two lists, the facts and the assembly. */
GtkWidget *agoge_profile_panel_new(AgogeProfileBrowser *browser);
GtkWidget *agoge_advice_list_new(AgogeProfileBrowser *browser);

/* It scrolls the viewport that it is put in. */
GtkWidget *agoge_line_list_new(AgogeProfileBrowser *browser);

/* Shows a place of the profile in the editor. `widget` is any in the window. */
void agoge_profile_go_to(AgogeProfileBrowser *browser, void *widget, const AgogePlace *place);

/* charts.c: beside the editor, with the next two under their titles. */
GtkWidget *agoge_profile_charts_new(AgogeProfileBrowser *browser);
void agoge_roofline_draw(const AgogeInk *ink, const AgogeProfiledKernel *kernel);
void agoge_warp_draw(const AgogeInk *ink, const AgogeProfiledAccess *access);

/* heat-gutter.c */
void agoge_heat_gutter_attach(AgogeEditor *editor, AgogeProfileBrowser *browser);

/* "37%", or "" for next to none. */
char *agoge_heat_to_text(double heat);
