#include "app/app.h"

#include <string.h>

#define GROUP "IDE"
#define MAX_RECENT_FILES 12

char *agoge_state_path(const char *name)
{
    g_autofree char *dir = g_build_filename(g_get_user_state_dir(), "agoge", NULL);

    g_mkdir_with_parents(dir, 0700);
    return g_build_filename(dir, name, NULL);
}

/* Read afresh each time, since other windows write it too. */
static GKeyFile *load(void)
{
    g_autofree char *path = agoge_state_path("ide.ini");
    GKeyFile *keys = g_key_file_new();

    g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, NULL);
    return keys;
}

static void store(GKeyFile *keys)
{
    g_autofree char *path = agoge_state_path("ide.ini");
    g_autofree char *data = g_key_file_to_data(keys, NULL, NULL);

    g_file_set_contents_full(path, data, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

char *agoge_state_get_text(const char *key)
{
    g_autoptr(GKeyFile) keys = load();

    return g_key_file_get_string(keys, GROUP, key, NULL);
}

void agoge_state_set_text(const char *key, const char *text)
{
    g_autoptr(GKeyFile) keys = load();

    g_key_file_set_string(keys, GROUP, key, text);
    store(keys);
}

int agoge_state_get_number(const char *key, int fallback)
{
    g_autoptr(GKeyFile) keys = load();
    int number = g_key_file_get_integer(keys, GROUP, key, NULL);

    return number > 0 ? number : fallback;
}

void agoge_state_set_number(const char *key, int number)
{
    g_autofree char *text = g_strdup_printf("%d", number);

    agoge_state_set_text(key, text);
}

/* They are kept as URIs, because a path need not be UTF-8. */
GStrv agoge_state_list_recent_files(void)
{
    g_autoptr(GKeyFile) keys = load();
    g_auto(GStrv) uris = g_key_file_get_string_list(keys, GROUP, "recent", NULL, NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

    for (char **uri = uris; uri && *uri; uri++) {
        g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

void agoge_state_add_recent_file(const char *path)
{
    g_auto(GStrv) older = agoge_state_list_recent_files();
    g_autoptr(GKeyFile) keys = load();
    g_autoptr(GPtrArray) uris = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(uris, g_filename_to_uri(path, NULL, NULL));
    for (char **other = older; *other && uris->len < MAX_RECENT_FILES; other++) {
        if (!g_str_equal(*other, path))
            g_ptr_array_add(uris, g_filename_to_uri(*other, NULL, NULL));
    }
    g_key_file_set_string_list(keys, GROUP, "recent", (const char *const *)uris->pdata, uris->len);
    store(keys);
}

char *agoge_shorten_path(const char *path)
{
    const char *home = g_get_home_dir();
    size_t length = strlen(home);
    bool is_at_home = g_str_has_prefix(path, home) && (path[length] == '/' || !path[length]);
    g_autofree char *name = g_filename_display_name(is_at_home ? path + length : path);

    return g_strconcat(is_at_home ? "~" : "", name, NULL);
}

GFileMonitor *agoge_watch_file(const char *path, GCallback on_event, void *owner)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);

    if (monitor)
        g_signal_connect_object(monitor, "changed", on_event, owner, G_CONNECT_SWAPPED);
    return monitor;
}
