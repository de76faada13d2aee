/* A setup's settings in a project file, or on a command line. */
#include "app/app.h"
#include "run/changes.h"
#include "run/fit.h"
#include "run/setup-private.h"

/* What was changed in the window stays. Takes `project`. */
static void follow_project(AgogeSetup *self, AgogeSettings *project)
{
    AgogeSettings *settings = agoge_settings_copy(project);

    agoge_changes_apply(settings, self->project, self->settings);
    agoge_settings_free(self->settings);
    agoge_settings_free(self->project);
    self->settings = settings;
    self->project = project;
    agoge_setup_set_edited(self, self->has_edited_settings);
    g_signal_emit_by_name(self, "replaced");
}

static void reload_project(AgogeSetup *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
    if (event != G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        return;

    g_autoptr(GError) error = NULL;
    AgogeSettings *project = agoge_project_load(self->project_path, &error);

    if (!project) {
        g_autoptr(GPtrArray) remarks = agoge_remarks_new();
        agoge_remarks_add(remarks, AGOGE_SEVERITY_ERROR, agoge_error_get_place(error),
                          error->message);
        agoge_log("Could not reload the project: %s", error->message);
        agoge_setup_show_remarks(self, remarks, error);
        return;
    }
    follow_project(self, project);
    agoge_log("Reloaded the project");
    agoge_setup_note_saved_change(self);
}

static void set_project_path(AgogeSetup *self, const char *path, bool is_own)
{
    char *copy = g_strdup(path);

    g_free(self->project_path);
    self->project_path = copy;
    self->owns_project = is_own;
    g_clear_object(&self->project_monitor);
    self->project_monitor = agoge_watch_file(copy, G_CALLBACK(reload_project), self);
}

void agoge_setup_adopt_project(AgogeSetup *self, const AgogeSettings *settings, const char *path,
                               bool as_copy)
{
    set_project_path(self, path, !as_copy);
    agoge_settings_free(self->project);
    agoge_settings_free(self->settings);
    self->project = agoge_settings_copy(settings);
    self->settings = agoge_settings_copy(settings);
    agoge_setup_set_edited(self, false);
    self->revision++;
    g_signal_emit_by_name(self, "replaced");
}

static AgogeSettings *compose_for_file(AgogeSetup *self)
{
    AgogeSettings *settings = agoge_settings_copy(self->settings);

    agoge_settings_set_source(settings, self->document->path, NULL);
    agoge_fit_settings(settings, self->signature);
    return settings;
}

/* Saving rewrites the text that was last loaded, which would undo any later edit of the file. */
static bool catch_up_with_file(AgogeSetup *self, GError **error)
{
    AgogeSettings *project = agoge_project_load(self->project_path, error);

    if (project)
        follow_project(self, project);
    else
        g_prefix_error(error, "Saving would undo the edits in the file. Mend its mistake first: ");
    return project != NULL;
}

bool agoge_setup_save_project(AgogeSetup *self, const char *path, GError **error)
{
    if (g_strcmp0(path, self->project_path) == 0 && g_file_test(path, G_FILE_TEST_EXISTS) &&
        !catch_up_with_file(self, error))
        return false;

    g_autoptr(AgogeSettings) settings = compose_for_file(self);
    /* No project holds a switch, so it stays a change that was made in the window. */
    agoge_settings_set(settings, "unchecked", NULL, NULL);
    agoge_settings_set(settings, "as-written", NULL, NULL);
    if (!agoge_project_save(settings, path, error))
        return false;
    g_clear_pointer(&self->project, agoge_settings_free);
    self->project = g_steal_pointer(&settings);
    set_project_path(self, path, true);
    agoge_setup_set_edited(self, false);
    return true;
}

static bool only_overrides_project(AgogeSetup *self, const AgogeSettings *settings)
{
    g_autofree char *source =
        self->project ? g_canonicalize_filename(agoge_settings_get_source_path(self->project), NULL)
                      : NULL;

    return g_strcmp0(source, self->document->path) == 0 &&
           !agoge_changes_remove_any(self->project, settings);
}

/* Flags cannot spell steps, or keys for one type of device, so a project stands for the source. */
char *agoge_setup_to_command_line(AgogeSetup *self, const char *command)
{
    g_autoptr(AgogeSettings) settings = compose_for_file(self);
    g_autoptr(AgogeSettings) overrides = agoge_settings_new();

    if (!agoge_settings_has_steps(self->settings) && !only_overrides_project(self, settings))
        return agoge_settings_to_command_line(settings, command);
    agoge_settings_set_source(overrides, self->project_path, NULL);
    agoge_changes_apply(overrides, self->project, settings);
    return agoge_settings_to_command_line(overrides, command);
}

const char *agoge_setup_find_command_line_flaw(AgogeSetup *self)
{
    if (agoge_settings_has_steps(self->settings) && !only_overrides_project(self, self->settings))
        return "It reads the project, so save that first.";
    bool is_unsaved =
        agoge_text_document_needs_saving(self->document) || agoge_setup_find_unsaved_source(self);
    return is_unsaved ? "It reads the file, so save first." : NULL;
}

bool agoge_setup_has_unsaved_project(AgogeSetup *self)
{
    return self->owns_project && self->has_edited_settings;
}
