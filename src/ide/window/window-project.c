/* Settings on their way out and in: projects and command lines. A project opens as the tab of its
 * source, whose setup takes the project's settings. */
#include "app/app.h"
#include "window/window-private.h"

#define SUFFIX ".agoge"

static void replace_with_file(void *self, const char *path)
{
    agoge_window_open_project(self, path, false, true);
}

static void replace_with_copy(void *self, const char *path)
{
    agoge_window_open_project(self, path, true, true);
}

void agoge_window_open_project(AgogeWindow *self, const char *path, bool as_copy, bool may_replace)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings = agoge_project_load(path, &error);

    /* As text, where the mistake is listed and can be mended. */
    if (!settings) {
        agoge_window_open_text(self, path, as_copy);
        return;
    }
    g_autofree char *source =
        g_canonicalize_filename(agoge_settings_get_source_path(settings), NULL);
    AgogeEditor *editor = agoge_window_open_text(self, source, as_copy);
    if (!editor)
        return;

    AgogeSetup *setup = editor->setup;
    g_autofree char *name = g_filename_display_basename(path);
    if (may_replace || !setup->has_edited_settings) {
        agoge_setup_adopt_project(setup, settings, path, as_copy);
    } else if (g_strcmp0(path, setup->project_path) != 0) {
        g_autofree char *body =
            g_strdup_printf("“%s” has unsaved settings, which those of “%s” would replace.",
                            editor->document->name, name);
        agoge_window_ask_to_replace(self, "Replace Settings?", body,
                                    as_copy ? replace_with_copy : replace_with_file, path);
        return;
    }
    agoge_log("Opened the project %s", name);
    agoge_window_set_setup(self, setup);
    agoge_window_update_title(self);
    if (!as_copy)
        agoge_window_add_recent(self, path);
}

static void finish_saving(AgogeWindow *self, bool is_saved)
{
    AgogeSavedFunc then = self->after_project_save;

    self->after_project_save = NULL;
    if (then)
        then(self, is_saved);
}

static void write_project(void *data, const char *chosen)
{
    AgogeWindow *self = data;

    if (!chosen || !self->setup) {
        finish_saving(self, false);
        return;
    }
    g_autofree char *path = g_strconcat(chosen, agoge_is_project_path(chosen) ? "" : SUFFIX, NULL);
    g_autoptr(GError) error = NULL;

    /* The file chooser has asked only about the name as it was typed. */
    if (!agoge_is_project_path(chosen) && g_file_test(path, G_FILE_TEST_EXISTS))
        g_set_error(&error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                    "It already exists. To replace it, choose it by its full name.");
    else
        agoge_setup_save_project(self->setup, path, &error);

    if (error) {
        agoge_window_report_file_error(self, "Save", path, error);
    } else {
        g_autofree char *name = g_filename_display_basename(path);
        g_autofree char *message = g_strdup_printf("Saved the project %s", name);
        agoge_window_toast(self, message);
        agoge_window_add_recent(self, path);
        agoge_window_enable(self, "edit-project", true);
        agoge_window_update_title(self);
    }
    finish_saving(self, !error);
}

/* A project names its sources by path, so those are saved first, one after another. */
static void go_on_saving(AgogeWindow *self, bool is_source_saved)
{
    if (!is_source_saved || !self->setup) {
        finish_saving(self, false);
        return;
    }
    AgogeTextDocument *own = self->setup->document;
    AgogeTextDocument *unsaved = agoge_text_document_needs_saving(own) || !own->has_file
                                     ? own
                                     : agoge_setup_find_unsaved_source(self->setup);

    if (unsaved)
        agoge_window_save(self, unsaved, false, go_on_saving);
    else if (self->asks_for_project_path || !self->setup->owns_project)
        agoge_window_choose_beside(self, "Save Project", SUFFIX, write_project);
    else
        write_project(self, self->setup->project_path);
}

void agoge_window_save_project(AgogeWindow *self, bool asks, AgogeSavedFunc then)
{
    self->asks_for_project_path = asks;
    self->after_project_save = then;
    go_on_saving(self, true);
}

static void save_project(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_save_project(
        self, g_str_equal(g_action_get_name(G_ACTION(action)), "save-project-as"), NULL);
}

static void edit_project(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    agoge_window_open_text(self, self->setup->project_path, !self->setup->owns_project);
}

static void copy_command(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    g_autofree char *line = agoge_setup_to_command_line(self->setup, "run");
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    const char *flaw = agoge_setup_find_command_line_flaw(self->setup);
    g_autofree char *message = g_strconcat("Command line copied", flaw ? ". " : NULL, flaw, NULL);

    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
    agoge_log("%s", valid);
    agoge_window_toast(self, message);
}

static void reset(GSimpleAction *action, GVariant *parameter, void *data)
{
    agoge_setup_reset(AGOGE_WINDOW(data)->setup, NULL);
}

void agoge_window_init_project(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"save-project", save_project},
        {"save-project-as", save_project},
        {"edit-project", edit_project},
        {"copy-command", copy_command},
        {"reset", reset},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
