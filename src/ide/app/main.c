/* agoge-ide [FILE...] */
#include <adwaita.h>
#include <agoge/unstable.h>
#include <agoge/unstable/wording.h>
#include <glib-unix.h>
#include <gtksourceview/gtksource.h>

#include "app/app.h"
#include "window/window.h"

#define APP_ID "org.agoge.Agoge"

static void show_about(GSimpleAction *action, GVariant *parameter, void *application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                          "Agoge", "application-icon", APP_ID, "version", agoge_get_version(),
                          "comments", "You write the kernel. Agoge is the host.", "license-type",
                          GTK_LICENSE_MIT_X11, NULL);
}

static void use_style(GSimpleAction *action, const char *style)
{
    AdwColorScheme scheme = g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                            : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                          : ADW_COLOR_SCHEME_DEFAULT;

    adw_style_manager_set_color_scheme(adw_style_manager_get_default(), scheme);
    g_simple_action_set_state(action, g_variant_new_string(style));
}

static void change_style(GSimpleAction *action, GVariant *state, void *application)
{
    use_style(action, g_variant_get_string(state, NULL));
    agoge_state_set_text("style", g_variant_get_string(state, NULL));
}

/* Unsaved text stays in its drafts, for the next start. */
static gboolean on_signal(void *application)
{
    GtkWindow *window = gtk_application_get_active_window(application);

    if (window)
        agoge_window_abandon(AGOGE_WINDOW(window));
    return G_SOURCE_CONTINUE;
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry actions[] = {
        {"about", show_about},
        {"shortcuts", agoge_shortcuts_show},
        {"style", NULL, "s", "'system'", change_style},
    };
    GActionMap *map = G_ACTION_MAP(application);
    g_autofree char *style = agoge_state_get_text("style");

    gtk_source_init();
    agoge_quirks_mend();
    gtk_source_language_manager_append_search_path(gtk_source_language_manager_get_default(),
                                                   "resource:///org/agoge/Agoge/data");
    gtk_window_set_default_icon_name(APP_ID);
    g_action_map_add_action_entries(map, actions, G_N_ELEMENTS(actions), application);
    if (style)
        use_style(G_SIMPLE_ACTION(g_action_map_lookup_action(map, "style")), style);
    agoge_shortcuts_bind(application);
    g_unix_signal_add(SIGINT, on_signal, application);
    g_unix_signal_add(SIGTERM, on_signal, application);
    g_unix_signal_add(SIGHUP, on_signal, application);
}

static void on_open(GtkApplication *application, GFile **files, int n_files)
{
    AgogeWindow *window = agoge_window_new(application);

    for (int i = 0; i < n_files; i++)
        agoge_window_open(window, files[i]);
    gtk_window_present(GTK_WINDOW(window));
}

static void on_activate(GtkApplication *application)
{
    on_open(application, NULL, 0);
}

/* Without a GPU, GTK's OpenGL renderer runs in software, and is slower than its Cairo one. */
static void choose_renderer(void)
{
    if (!g_file_test("/dev/dri", G_FILE_TEST_EXISTS) &&
        !g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS))
        g_setenv("GSK_RENDERER", "cairo", false);
}

int main(int argc, char **argv)
{
    g_set_prgname(APP_ID);
    g_set_application_name("Agoge");
    agoge_set_wording(AGOGE_WORDING_FORMS);
    choose_renderer();
    if (!gtk_init_check()) {
        g_printerr("agoge: error: the IDE needs a display, and none could be opened; "
                   "`agoge run FILE` works without one\n");
        return 4;
    }

    /* Each start has its own process, so that it keeps its folder and its OpenCL environment. */
    g_autoptr(AdwApplication) application =
        adw_application_new(APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "open", G_CALLBACK(on_open), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    return g_application_run(G_APPLICATION(application), argc, argv);
}
