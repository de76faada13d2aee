/* The chosen step's roofline, over the picture of its chosen access. */
#include "profile/views.h"

#define LEAST_HEIGHT 130

static void draw_roofline(AgogeProfileBrowser *browser, const AgogeInk *ink)
{
    if (browser->kernel)
        agoge_roofline_draw(ink, browser->kernel);
}

static void draw_warp(AgogeProfileBrowser *browser, const AgogeInk *ink)
{
    if (!browser->access)
        agoge_ink_write_notice(ink, "The kernel touches no global or local memory");
    else if (!browser->access->has_example)
        agoge_ink_write_notice(ink, "This access has no sampled addresses");
    else
        agoge_warp_draw(ink, browser->access);
}

static void name_roofline(GtkLabel *label, AgogeProfileBrowser *browser)
{
    const AgogeProfiledKernel *kernel = browser->kernel;

    if (!kernel)
        return;
    g_autofree char *name = agoge_make_valid(kernel->step ?: kernel->kernel);
    g_autofree char *text = g_strdup_printf("%s%s: roofs and time measured, work counted",
                                            browser->is_outdated ? "out of date · " : "", name);
    gtk_label_set_text(label, text);
}

static void name_warp(GtkLabel *label, AgogeProfileBrowser *browser)
{
    const AgogeProfiledAccess *access = browser->access;
    g_autofree char *text =
        access ? g_strdup_printf("line %u, %s", access->place.line, access->text) : NULL;
    g_autofree char *valid = agoge_make_valid(text);

    gtk_label_set_text(label, valid);
    gtk_widget_set_tooltip_text(GTK_WIDGET(label), valid);
}

static GtkWidget *make_chart(AgogeProfileBrowser *browser, const char *title, GCallback name,
                             GCallback draw)
{
    GtkWidget *canvas = agoge_add_classes(agoge_canvas_new(), "agoge-canvas");
    GtkWidget *subtitle = agoge_label_new(NULL, NULL);

    gtk_widget_set_size_request(canvas, -1, LEAST_HEIGHT);
    gtk_accessible_update_property(GTK_ACCESSIBLE(canvas), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                   -1);
    g_signal_connect_swapped(canvas, "draw", draw, browser);
    g_signal_connect_object(browser, "changed", G_CALLBACK(gtk_widget_queue_draw), canvas,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(browser, "changed", name, subtitle, G_CONNECT_SWAPPED);
    return agoge_vbox_new(
        0, NULL,
        agoge_hbox_new(8, "title", agoge_add_classes(gtk_label_new(title), "heading"), subtitle),
        canvas);
}

GtkWidget *agoge_profile_charts_new(AgogeProfileBrowser *browser)
{
    return agoge_vbox_new(
        0, "profile-charts",
        make_chart(browser, "Roofline", G_CALLBACK(name_roofline), G_CALLBACK(draw_roofline)),
        make_chart(browser, "One Warp", G_CALLBACK(name_warp), G_CALLBACK(draw_warp)));
}
