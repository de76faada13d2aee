#include "app/app.h"

typedef struct {
    const char *group;
    const char *title;
    const char *keys;   /* alternatives, separated by spaces */
    const char *action; /* NULL where a widget binds the keys itself */
} Shortcut;

static const Shortcut shortcuts[] = {
    {"Running", "Run once", "F5 <Control>Return", "win.run"},
    {"Running", "Run in a loop", "F6", "win.loop"},
    {"Running", "Pause the loop", "<Shift>F6", "win.pause"},
    {"Running", "Step the loop", "<Control>F6", "win.step-loop"},
    {"Running", "Reset the loop", "<Control><Shift>F6", "win.restart-loop"},
    {"Running", "Stop", "<Shift>F5", "win.stop"},
    {"Running", "Build", "F7 <Control>b", "win.build"},
    {"Running", "Check", "F8", "win.check"},
    {"Running", "Profile", "<Control>p", "win.profile"},
    {"Running", "Bench", "F9", "win.bench"},
    {"Running", "Tune", "<Shift>F9", "win.tune"},
    {"Running", "Live", "<Control>l", "win.live"},
    {"Running", "Choose the kernel", "<Control>k", "win.choose-kernel"},
    {"Running", "Reset the arguments", "<Control><Shift>r", "win.reset"},
    {"Running", "Copy as command line", "<Control><Shift>c", "win.copy-command"},
    {"Debugging", "Debug a work-item", "<Control>d", "win.debug"},
    {"Debugging", "Debug a problem", "<Shift>F4", "win.debug-next-problem"},
    {"Debugging", "Breakpoint", "F2", "win.breakpoint"},
    {"Debugging", "Breakpoint with a condition", "<Shift>F2", "win.breakpoint-condition"},
    {"Debugging", "Variable over the whole grid", "<Control>m", "win.probe"},
    {"Debugging", "Back to the last work-item", "<Alt>Left", "win.debug-back"},
    {"Debugging", "Copy the step as text", "<Control><Alt>c", "win.copy-step"},
    {"Debugging", "End debugging", "<Shift>F5", NULL},
    {"Stepping", "Step over", "F10", "win.step-over"},
    {"Stepping", "Step into", "F11", "win.step-into"},
    {"Stepping", "Step out", "<Shift>F11", "win.step-out"},
    {"Stepping", "Step back", "<Control>F10", "win.back-over"},
    {"Stepping", "Step back into", "<Control>F11", "win.back-into"},
    {"Stepping", "Step back out", "<Control><Shift>F11", "win.back-out"},
    {"Stepping", "Run on", "F3", "win.run-on"},
    {"Stepping", "Run back", "<Control>F3", "win.run-back"},
    {"Stepping", "Run to the cursor", "<Shift>F3", "win.run-to-cursor"},
    {"Stepping", "Run to the first NaN", "<Control><Shift>n", "win.run-to-nan"},
    {"Files", "New kernel", "<Control>n <Control>t", "win.new"},
    {"Files", "Open", "<Control>o", "win.open"},
    {"Files", "Examples", "<Control>e", "win.examples"},
    {"Files", "Capture a program", "<Control><Shift>k", "win.capture"},
    {"Files", "Captured launches", "<Control><Shift>l", "win.captured-launches"},
    {"Files", "Save", "<Control>s", "win.save"},
    {"Files", "Save as", "<Control><Shift>s", "win.save-as"},
    {"Files", "Save the project", "<Control><Shift>p", "win.save-project"},
    {"Files", "Edit the project file", "<Control><Shift>e", "win.edit-project"},
    {"Files", "Close the tab", "<Control>w", "win.close-tab"},
    {"Files", "Quit", "<Control>q", "window.close"},
    {"Editing", "Undo", "<Control>z", NULL},
    {"Editing", "Redo", "<Control><Shift>z", NULL},
    {"Editing", "Find", "<Control>f", "win.find"},
    {"Editing", "Find and replace", "<Control>h", "win.replace"},
    {"Editing", "Next match", "<Control>g", "win.find-next"},
    {"Editing", "Previous match", "<Control><Shift>g", "win.find-previous"},
    {"Editing", "Go to line", "<Control>i", "win.go-to-line"},
    {"Editing", "Complete", "<Control>space", NULL},
    {"Editing", "Go to definition", "F12", "win.go-to-definition"},
    {"Editing", "Next problem", "F4", "win.next-problem"},
    {"Results", "Next result", "<Alt>Page_Down", NULL},
    {"Results", "Next view", "<Alt>period", NULL},
    {"Results", "Save the result", "<Control><Alt>s", NULL},
    {"Results", "Colours and range", "<Alt>slash", NULL},
    {"Results", "Two side by side", "<Alt>2", "win.side-by-side"},
    {"Results", "Fill the window", "<Control><Shift>f", "win.fill"},
    {"Results", "Fill the screen", "<Alt>Return", "win.fullscreen"},
    {"Results", "Record a movie", "<Control>r", "win.record"},
    {"Results", "Debug the element", "Return", NULL},
    {"Results", "Copy the profile as text", "<Control><Alt>p", "win.copy-profile"},
    {"Panels", "Editor", "<Control>0", "win.show::editor"},
    {"Panels", "Arguments", "<Control>1", "win.show::arguments"},
    {"Panels", "Grid", "<Control>2", "win.show::grid"},
    {"Panels", "Device", "<Control>3", "win.show::device"},
    {"Panels", "Build options", "<Control>4", "win.show::build"},
    {"Panels", "Problems", "<Control>5", "win.show::problems"},
    {"Panels", "Output", "<Control>6", "win.show::output"},
    {"Panels", "Log", "<Control>7", "win.show::log"},
    {"Panels", "Debug", "<Control>8", "win.show::debug"},
    {"Panels", "Profile", "<Control>9", "win.show::profile"},
    {"Panels", "Keyboard shortcuts", "<Control>question", "app.shortcuts"},
};

void agoge_shortcuts_bind(GtkApplication *application)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        g_auto(GStrv) keys = g_strsplit(shortcuts[i].keys, " ", -1);
        if (shortcuts[i].action)
            gtk_application_set_accels_for_action(application, shortcuts[i].action,
                                                  (const char *const *)keys);
    }
}

/* GtkShortcutsWindow takes its children from GtkBuilder only. */
static char *describe_window(void)
{
    GString *xml = g_string_new("<interface><object class='GtkShortcutsWindow' id='window'>"
                                "<child><object class='GtkShortcutsSection'>"
                                "<property name='max-height'>16</property>");

    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        const Shortcut *shortcut = &shortcuts[i];
        if (i == 0 || !g_str_equal(shortcut->group, shortcut[-1].group))
            g_string_append_printf(xml,
                                   "%s<child><object class='GtkShortcutsGroup'>"
                                   "<property name='title'>%s</property>",
                                   i > 0 ? "</object></child>" : "", shortcut->group);
        g_autofree char *item = g_markup_printf_escaped(
            "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property>"
            "<property name='accelerator'>%s</property></object></child>",
            shortcut->title, shortcut->keys);
        g_string_append(xml, item);
    }
    g_string_append(xml, "</object></child></object></child></object></interface>");
    return g_string_free(xml, false);
}

void agoge_shortcuts_show(GSimpleAction *action, GVariant *parameter, void *application)
{
    g_autofree char *xml = describe_window();
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml, -1);
    GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));

    gtk_window_set_transient_for(window, gtk_application_get_active_window(application));
    gtk_window_set_modal(window, true);
    gtk_window_present(window);
}
