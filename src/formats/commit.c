/* Puts staged files in place. An array for a container is staged alone. Only now is it merged into
 * a copy of that file, so other arrays that have been saved there meanwhile are kept too. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/format.h"
#include "formats/output.h"

bool agoge_container_exists(const char *path)
{
    g_autofree char *file = agoge_path_get_file(path);
    struct stat status;

    return stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/* NULL unless it goes into a container. */
static char *find_container(const AgogeOutput *output)
{
    const AgogeFormat *format = agoge_format_find_writer(agoge_output_get_path(output), NULL);
    if (!format || !format->merge)
        return NULL;

    g_autofree char *file = agoge_path_get_file(agoge_output_get_path(output));
    g_autofree char *target = agoge_follow_links(file);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *name = g_path_get_basename(target);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

/* Runs that save into one file take turns. The file itself is replaced, so the lock is on its
 * folder. Where a file system has no locks, they do without. */
static int lock_folder(const char *container)
{
    g_autofree char *folder = g_path_get_dirname(container);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0)
        (void)flock(fd, LOCK_EX);
    return fd;
}

typedef struct {
    AgogeOutput *const *outputs;
    size_t count;
    char **containers; /* of each; NULL for none, and once it is merged */
    GPtrArray *merged;
    GPtrArray *ready; /* borrows from `outputs` and `merged` */
} Commitment;

static bool merge_from(Commitment *c, size_t first, GError **error)
{
    g_autofree char *container = g_strdup(c->containers[first]);
    g_autofree char *file = agoge_path_get_file(agoge_output_get_path(c->outputs[first]));
    g_autofree char *extension = agoge_path_get_extension(file);
    const AgogeFormat *format = agoge_format_find_writer(file, NULL);
    g_autofree AgogeStagedMember *members = g_new(AgogeStagedMember, c->count);
    size_t n_members = 0;

    for (size_t i = first; i < c->count; i++) {
        if (g_strcmp0(c->containers[i], container) != 0)
            continue;
        members[n_members++] = (AgogeStagedMember){agoge_output_get_path(c->outputs[i]),
                                                   agoge_output_get_fd(c->outputs[i])};
        g_clear_pointer(&c->containers[i], g_free);
    }
    if (n_members == 1 && format->stages_whole_files && !agoge_container_exists(file)) {
        g_ptr_array_add(c->ready, c->outputs[first]);
        return true;
    }

    AgogeOutput *output = agoge_output_open(file, error);
    if (!output)
        return false;
    g_ptr_array_add(c->merged, output);
    g_ptr_array_add(c->ready, output);
    return format->merge(&(AgogeWriteRequest){file, extension, agoge_output_get_fd(output)},
                         members, n_members, error) &&
           agoge_output_seal(output, error);
}

bool agoge_outputs_commit(AgogeOutput *const *outputs, size_t count, GError **error)
{
    g_autoptr(GPtrArray) merged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);
    g_autoptr(GPtrArray) containers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    bool is_fine = true;
    int lock = -1;

    for (size_t i = 0; i < count; i++) {
        char *container = find_container(outputs[i]);
        g_ptr_array_add(containers, container);
        if (!container)
            g_ptr_array_add(ready, outputs[i]);
        else if (lock < 0)
            lock = lock_folder(container);
    }

    Commitment commitment = {outputs, count, (char **)containers->pdata, merged, ready};
    for (size_t i = 0; i < count && is_fine; i++)
        is_fine = !containers->pdata[i] || merge_from(&commitment, i, error);
    for (guint i = 0; i < ready->len && is_fine; i++)
        is_fine = agoge_output_put_in_place(ready->pdata[i], error);
    if (lock >= 0)
        close(lock);
    return is_fine;
}

bool agoge_output_commit(AgogeOutput *output, GError **error)
{
    return agoge_outputs_commit(&output, 1, error);
}
