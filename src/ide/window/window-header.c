/* The header bar and its menus. */
#include "window/window-private.h"

/* The menu owns it. */
static GMenu *add_section(GMenu *menu)
{
    GMenu *section = g_menu_new();

    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    g_object_unref(section);
    return section;
}

static GMenu *make_main_menu(void)
{
    g_autoptr(GMenu) styles = g_menu_new();
    GMenu *menu = g_menu_new(), *section = add_section(menu);

    g_menu_append(section, "_Save", "win.save");
    g_menu_append(section, "Save _As…", "win.save-as");
    g_menu_append(section, "Save _Project", "win.save-project");
    g_menu_append(section, "Save Pro_ject As…", "win.save-project-as");
    g_menu_append(section, "_Edit Project File", "win.edit-project");

    section = add_section(menu);
    g_menu_append(section, "Profi_le", "win.profile");
    g_menu_append(section, "_Bench", "win.bench");
    g_menu_append(section, "T_une…", "win.tune");

    section = add_section(menu);
    g_menu_append(section, "Capture a Progra_m…", "win.capture");
    g_menu_append(section, "Captured Launches", "win.captured-launches");

    section = add_section(menu);
    g_menu_append(section, "_Copy as Command Line", "win.copy-command");
    g_menu_append(section, "Export _Host Code…", "win.export-host");
    g_menu_append(section, "Save Bi_nary…", "win.save-binary");

    section = add_section(menu);
    g_menu_append(section, "_Find…", "win.find");
    g_menu_append(section, "Find and _Replace…", "win.replace");
    g_menu_append(section, "_Go to Line…", "win.go-to-line");
    g_menu_append(section, "Go to _Definition", "win.go-to-definition");

    section = add_section(menu);
    g_menu_append(styles, "Follow the _System", "app.style::system");
    g_menu_append(styles, "_Light", "app.style::light");
    g_menu_append(styles, "_Dark", "app.style::dark");
    g_menu_append_submenu(section, "S_tyle", G_MENU_MODEL(styles));
    g_menu_append(section, "_Keyboard Shortcuts", "app.shortcuts");
    g_menu_append(section, "A_bout Agoge", "app.about");
    return menu;
}

static GtkWidget *make_open_button(AgogeWindow *self)
{
    g_autoptr(GMenu) menu = g_menu_new();

    g_menu_append(add_section(menu), "_Examples", "win.examples");
    self->recent_menu = add_section(menu);
    return g_object_new(ADW_TYPE_SPLIT_BUTTON, "label", "_Open", "use-underline", true,
                        "action-name", "win.open", "menu-model", menu, "tooltip-text",
                        "Open a Kernel or a Project (Ctrl+O)", "dropdown-tooltip",
                        "Examples and Recent Files", NULL);
}

/* A click leaves the focus in the editor. `label` may be NULL. */
static GtkWidget *make_button(GType type, const char *action, const char *icon, const char *label,
                              const char *tooltip)
{
    GtkButton *button = g_object_new(type, "action-name", action, "tooltip-text", tooltip,
                                     "focus-on-click", false, NULL);

    if (label)
        gtk_button_set_child(
            button, g_object_new(ADW_TYPE_BUTTON_CONTENT, "icon-name", icon, "label", label, NULL));
    else
        gtk_button_set_icon_name(button, icon);
    return GTK_WIDGET(button);
}

/* They come and go on the left, so that no other button moves from under the pointer. */
static GtkWidget *make_loop_controls(AgogeWindow *self)
{
    GType push = GTK_TYPE_BUTTON;
    GtkWidget *pause = make_button(GTK_TYPE_TOGGLE_BUTTON, "win.pause",
                                   "media-playback-pause-symbolic", NULL, "Pause (Shift+F6)");
    GtkWidget *step = make_button(push, "win.step-loop", "media-skip-forward-symbolic", NULL,
                                  "Step One Iteration (Ctrl+F6)");
    GtkWidget *reset = make_button(push, "win.restart-loop", "media-skip-backward-symbolic", NULL,
                                   "Reset to the Start (Shift+Ctrl+F6)");

    self->apply_button = make_button(push, "win.apply-edits", "object-select-symbolic", "Apply",
                                     "Go On with the Edits, from the Present State (F7)");
    self->loop_controls = agoge_hbox_new(6, NULL, self->apply_button,
                                         agoge_hbox_new(0, "linked", reset, pause, step));
    gtk_widget_set_visible(self->loop_controls, false);
    return self->loop_controls;
}

static GtkWidget *make_run_controls(AgogeWindow *self)
{
    GType push = GTK_TYPE_BUTTON, toggle = GTK_TYPE_TOGGLE_BUTTON;
    GtkWidget *build = make_button(push, "win.build", "agoge-build-symbolic", NULL, "Build (F7)");
    GtkWidget *check = make_button(push, "win.check", "agoge-check-symbolic", NULL,
                                   "Check for Races and Overruns (F8)");
    GtkWidget *profile = make_button(push, "win.profile", "agoge-profile-symbolic", NULL,
                                     "Profile Line by Line (Ctrl+P)");
    GtkWidget *live = make_button(toggle, "win.live", "agoge-live-symbolic", "Live",
                                  "Run Again on Every Edit (Ctrl+L)");
    GtkWidget *run =
        make_button(push, "win.run", "media-playback-start-symbolic", "Run", "Run Once (F5)");
    GtkWidget *loop = make_button(toggle, "win.loop", "media-playlist-repeat-symbolic", NULL,
                                  "Run in a Loop (F6)");
    GtkWidget *stop =
        make_button(push, "win.stop", "media-playback-stop-symbolic", NULL, "Stop (Shift+F5)");

    gtk_widget_add_css_class(live, "live");
    gtk_widget_add_css_class(run, "suggested-action");
    self->kernel_choice = agoge_choices_new("kernel", "Kernel (Ctrl+K)");
    self->debug_button = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "agoge-debug-symbolic",
                                      "tooltip-text", "Debug a Work-Item (Ctrl+D)", NULL);
    return agoge_hbox_new(6, NULL, make_loop_controls(self), self->kernel_choice, build, check,
                          profile, self->debug_button, live,
                          agoge_hbox_new(0, "linked", run, loop, stop));
}

GtkWidget *agoge_window_make_header(AgogeWindow *self)
{
    g_autoptr(GMenu) menu = make_main_menu();
    AdwHeaderBar *bar = ADW_HEADER_BAR(adw_header_bar_new());

    self->title = ADW_WINDOW_TITLE(adw_window_title_new("", ""));
    self->run_controls = make_run_controls(self);
    adw_header_bar_set_title_widget(bar, GTK_WIDGET(self->title));
    adw_header_bar_pack_start(bar, make_open_button(self));
    adw_header_bar_pack_start(bar, make_button(GTK_TYPE_BUTTON, "win.new", "tab-new-symbolic", NULL,
                                               "New Kernel (Ctrl+N)"));
    adw_header_bar_pack_end(bar, g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name",
                                              "open-menu-symbolic", "tooltip-text", "Main Menu",
                                              "menu-model", menu, "primary", true, NULL));
    adw_header_bar_pack_end(bar, self->run_controls);
    return GTK_WIDGET(bar);
}
