/* Settings that no project holds: they ride in their document's draft, and so outlive a killed IDE,
 * and are remembered for their file when it closes. */
#include <glib/gstdio.h>

#include "app/app.h"
#include "run/changes.h"
#include "run/setup-private.h"

#define GROUP "Settings"

/* Each item is "NAME=VALUE" for values, whose `option` is NULL, and for a named option. */
static void write_items(GKeyFile *keys, const AgogeSettings *settings, const char *option,
                        bool is_named)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);

    for (const char *const *item = agoge_get_setting_names(settings, option); *item; item++) {
        const char *text = is_named ? agoge_get_setting(settings, option, *item) : NULL;
        g_autofree char *whole = g_strconcat(*item, text ? "=" : NULL, text, NULL);
        g_ptr_array_add(items, g_uri_escape_string(whole, "=:/,", false));
    }
    if (items->len > 0)
        g_key_file_set_string_list(keys, GROUP, option ?: "values",
                                   (const char *const *)items->pdata, items->len);
}

static void read_items(GKeyFile *keys, AgogeSettings *settings, const char *option)
{
    g_auto(GStrv) items = g_key_file_get_string_list(keys, GROUP, option ?: "values", NULL, NULL);

    if (option)
        agoge_settings_set(settings, option, NULL, NULL);
    for (char **item = items; item && *item; item++) {
        g_autofree char *whole = g_uri_unescape_string(*item, NULL);
        g_auto(GStrv) parts = g_strsplit(whole ? whole : "", "=", 2);
        if (option && whole)
            agoge_settings_set(settings, option, whole, NULL);
        else if (g_strv_length(parts) == 2)
            agoge_settings_set_value(settings, parts[0], parts[1]);
    }
}

static GKeyFile *write_settings(const AgogeSettings *settings)
{
    GKeyFile *keys = g_key_file_new();

    write_items(keys, settings, NULL, true);
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        write_items(keys, settings, agoge_get_option(i)->name,
                    agoge_get_option(i)->kind == AGOGE_OPTION_NAMED);
    return keys;
}

void agoge_setup_set_edited(AgogeSetup *self, bool has_edited_settings)
{
    g_autoptr(GKeyFile) keys = write_settings(self->settings);

    self->has_edited_settings = has_edited_settings;
    if (self->project_path) {
        g_autofree char *uri = g_filename_to_uri(self->project_path, NULL, NULL);
        g_key_file_set_string(keys, GROUP, "project", uri);
        g_key_file_set_boolean(keys, GROUP, "owns-project", self->owns_project);
    }
    g_key_file_set_boolean(keys, GROUP, "edited", has_edited_settings);

    g_autofree char *text = g_key_file_to_data(keys, NULL, NULL);
    if (!self->is_closed)
        agoge_text_document_attach(self->document, text, has_edited_settings);
}

static void recover_project(AgogeSetup *self, GKeyFile *keys)
{
    g_autofree char *uri = g_key_file_get_string(keys, GROUP, "project", NULL);
    g_autofree char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    g_autoptr(AgogeSettings) project = path ? agoge_project_load(path, NULL) : NULL;

    if (project)
        agoge_setup_adopt_project(self, project, path,
                                  !g_key_file_get_boolean(keys, GROUP, "owns-project", NULL));
}

static void recover_settings(AgogeSetup *self, GKeyFile *keys)
{
    agoge_copy_names(self->settings, agoge_setup_get_defaults(self), NULL);
    read_items(keys, self->settings, NULL);
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        read_items(keys, self->settings, agoge_get_option(i)->name);
}

void agoge_setup_recover(AgogeSetup *self)
{
    const char *text = self->document->attachment;
    g_autoptr(GKeyFile) keys = g_key_file_new();

    if (!text || !g_key_file_load_from_data(keys, text, -1, G_KEY_FILE_NONE, NULL))
        return;
    bool is_edited = g_key_file_get_boolean(keys, GROUP, "edited", NULL);
    recover_project(self, keys);
    if (is_edited)
        recover_settings(self, keys);
    agoge_setup_set_edited(self, is_edited);
    agoge_text_document_flush_draft(self->document);
}

static char *get_memo_path(AgogeSetup *self)
{
    const char *path = self->document->path;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *folder = agoge_state_path("settings");

    g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, digest, NULL);
}

static bool can_have_memo(AgogeSetup *self)
{
    return !self->project_path && self->document->has_file;
}

void agoge_setup_remember(AgogeSetup *self)
{
    if (!can_have_memo(self) || !self->has_edited_settings)
        return;

    g_autofree char *path = get_memo_path(self);
    g_autoptr(GKeyFile) keys = write_settings(self->settings);
    g_autoptr(GError) error = NULL;
    if (!g_key_file_has_group(keys, GROUP))
        g_unlink(path);
    else if (!g_key_file_save_to_file(keys, path, &error))
        agoge_log("Could not keep the settings of %s: %s", self->document->name, error->message);
}

void agoge_setup_recall(AgogeSetup *self)
{
    if (!can_have_memo(self) || self->has_edited_settings)
        return;

    g_autofree char *path = get_memo_path(self);
    g_autoptr(GKeyFile) keys = g_key_file_new();
    if (!g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, NULL))
        return;
    recover_settings(self, keys);
    agoge_setup_set_edited(self, true);
    self->revision++;
    g_signal_emit_by_name(self, "replaced");
    agoge_log("%s has the settings that it was closed with", self->document->name);
}
