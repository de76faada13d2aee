#include "app/app.h"

#define X11_CLOCK_TICK_US 1000

/* GTK clicks a quarter of a second after a mnemonic, and so after the keys that follow it. */
static gboolean click_at_once(GtkWidget *button, gboolean is_shared)
{
    if (is_shared)
        gtk_widget_grab_focus(button);
    else
        g_signal_emit_by_name(button, "clicked");
    return GDK_EVENT_STOP;
}

/* If text is selected in the same X11 millisecond as other text is unselected, GTK takes the echo
 * of the old selection's end for another program's claim, and drops the new one. */
static void outwait_release(GdkClipboard *primary)
{
    if (gdk_clipboard_is_local(primary) && !gdk_clipboard_get_content(primary))
        g_usleep(2 * X11_CLOCK_TICK_US);
}

void agoge_quirks_mend(void)
{
    g_autoptr(GTypeClass) buttons = g_type_class_ref(GTK_TYPE_BUTTON);

    g_signal_override_class_handler("mnemonic-activate", G_TYPE_FROM_CLASS(buttons),
                                    G_CALLBACK(click_at_once));
    g_signal_connect(gdk_display_get_primary_clipboard(gdk_display_get_default()), "changed",
                     G_CALLBACK(outwait_release), NULL);
}
