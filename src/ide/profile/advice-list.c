/* The advice for all steps, the worst first. */
#include "profile/views.h"

static void add_tag(GtkWidget *heading, const char *text, const char *class, const char *tooltip)
{
    GtkWidget *tag = agoge_add_classes(agoge_label_new(text, "tag caption"), class);

    g_object_set(tag, "tooltip-text", tooltip, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_box_append(GTK_BOX(heading), tag);
}

static GtkWidget *make_row(const AgogeProfile *profile, const AgogeProfileAdvice *advice)
{
    const char *step = profile->kernels[advice->kernel].step;
    g_autofree char *file = g_filename_display_basename(advice->place.file);
    g_autofree char *place =
        g_strdup_printf("%s:%u%s%s", file, advice->place.line, step ? " in " : "", step ?: "");
    g_autofree char *saving = g_strdup_printf("saves up to %.0f%%", 100 * advice->saving);
    GtkWidget *where = agoge_label_new(place, "dim-label");
    GtkWidget *heading = agoge_hbox_new(6, NULL, agoge_label_new(advice->kind, "heading"), where);

    gtk_widget_set_hexpand(where, true);
    if (advice->is_handled)
        add_tag(heading, "handled", "success", "One of Agoge's own passes has dealt with it");
    if (advice->is_for_gpu)
        add_tag(heading, "for a GPU", "accent", "It costs nothing on this device");
    if (!advice->is_handled && !advice->is_for_gpu && advice->saving >= 0.005)
        add_tag(heading, saving, "warning", "The time that it could save, by the model");
    return agoge_vbox_new(1, "advice", heading, agoge_wrapping_label_new(advice->message, NULL));
}

static void fill(GtkListBox *list, AgogeProfileBrowser *browser)
{
    const AgogeProfile *profile = browser->profile;

    agoge_list_truncate(list, 0);
    for (size_t i = 0; profile && i < profile->n_advice; i++)
        gtk_list_box_append(list, make_row(profile, &profile->advice[i]));
}

/* The cursor makes a choice of its own, so it moves first. */
static void on_activated(GtkListBox *list, GtkListBoxRow *row, AgogeProfileBrowser *browser)
{
    g_autoptr(AgogeResult) shown = agoge_result_ref(browser->result);
    const AgogeProfileAdvice *advice = &browser->profile->advice[gtk_list_box_row_get_index(row)];

    agoge_profile_go_to(browser, list, &advice->place);
    if (browser->result == shown)
        agoge_profile_browser_choose_kernel(browser, &browser->profile->kernels[advice->kernel],
                                            &advice->place);
}

GtkWidget *agoge_advice_list_new(AgogeProfileBrowser *browser)
{
    GtkListBox *list = agoge_list_new("rows");

    g_signal_connect(list, "row-activated", G_CALLBACK(on_activated), browser);
    g_signal_connect_object(browser, "replaced", G_CALLBACK(fill), list, G_CONNECT_SWAPPED);
    return GTK_WIDGET(list);
}
