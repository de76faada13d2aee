#include "document/drafts.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "app/app.h"

/* The lock lasts until the descriptor is closed, or the process ends. -1 if another holds it. */
static int lock_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static char *own_folder;

static char *make_own_path(const char *id)
{
    if (!own_folder) {
        g_autofree char *root = agoge_state_path("drafts");
        g_autofree char *name = g_uuid_string_random();
        own_folder = g_build_filename(root, name, NULL);
        g_mkdir_with_parents(own_folder, 0700);
        lock_folder(own_folder);
    }
    return g_build_filename(own_folder, id, NULL);
}

bool agoge_drafts_write(const char *id, GKeyFile *draft, GError **error)
{
    g_autofree char *path = make_own_path(id);
    g_autofree char *data = g_key_file_to_data(draft, NULL, NULL);

    return g_file_set_contents_full(path, data, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

void agoge_drafts_remove(const char *id)
{
    if (own_folder) {
        g_autofree char *path = make_own_path(id);
        g_unlink(path);
    }
}

static void recover_folder(const char *folder, AgogeDraftFunc restore, void *user_data)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *id; dir && (id = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, id, NULL);
        g_autoptr(GKeyFile) draft = g_key_file_new();
        if (!g_uuid_string_is_valid(id)) {
            g_unlink(path); /* half written */
        } else if (g_key_file_load_from_file(draft, path, G_KEY_FILE_NONE, NULL)) {
            g_autofree char *adopted = make_own_path(id);
            g_rename(path, adopted);
            restore(id, draft, user_data);
        }
    }
    g_rmdir(folder);
}

void agoge_drafts_recover(AgogeDraftFunc restore, void *user_data)
{
    g_autofree char *root = agoge_state_path("drafts");
    g_autoptr(GDir) dir = g_dir_open(root, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(root, name, NULL);
        int lock = lock_folder(folder);
        if (lock >= 0) {
            recover_folder(folder, restore, user_data);
            close(lock);
        }
    }
}
