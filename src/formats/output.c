#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/format.h"
#include "formats/io.h"
#include "model/error.h"

#define MAX_LINKS 40
#define MOST_OPEN 32

struct AgogeOutput {
    char *path;      /* as the user gave it */
    char *file;      /* without a member */
    char *target;    /* with links followed */
    char *folder;    /* of the target */
    char *temporary; /* the staged file's name, while it has one */
    int fd;
    bool exists;
    struct stat old;
};

/* A device or a pipe is written to, never replaced. */
static bool is_stream(const AgogeOutput *output)
{
    return output->exists && !S_ISREG(output->old.st_mode);
}

static bool fail_writing(const AgogeOutput *output, GError **error)
{
    return agoge_fail_errno(error, "cannot write '%s'", output->path);
}

char *agoge_follow_links(const char *path)
{
    char *target = g_strdup(path);

    for (int i = 0; i < MAX_LINKS; i++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return target;
}

static bool check_destination(AgogeOutput *output, GError **error)
{
    output->exists = stat(output->file, &output->old) == 0;
    if (!output->exists && errno != ENOENT)
        return fail_writing(output, error);
    if (output->exists && S_ISDIR(output->old.st_mode))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot write '%s': it is a folder",
                          output->path);
    if (output->exists && access(output->file, W_OK) != 0)
        return fail_writing(output, error);
    if (is_stream(output) || access(output->folder, W_OK | X_OK) == 0)
        return true;
    if (errno == ENOENT)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "cannot write '%s': the folder '%s' does not exist", output->path,
                          output->folder);
    return agoge_fail_errno(error, "cannot write '%s' in the folder '%s'", output->path,
                            output->folder);
}

static AgogeOutput *output_new(const char *path, GError **error)
{
    g_autoptr(AgogeOutput) output = g_new0(AgogeOutput, 1);

    output->fd = -1;
    output->path = g_strdup(path);
    output->file = agoge_path_get_file(path);
    output->target = agoge_follow_links(output->file);
    output->folder = g_path_get_dirname(output->target);
    return check_destination(output, error) ? g_steal_pointer(&output) : NULL;
}

static char *make_temporary_name(const AgogeOutput *output)
{
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.agoge-%s", output->folder, unique);
}

/* A file with no name vanishes with its process, however that ends. Some file systems have none. */
static int open_staged_file(AgogeOutput *output)
{
    if (is_stream(output))
        return memfd_create("agoge-output", MFD_CLOEXEC);

    mode_t mode = output->exists ? 0600 : 0666;
    bool can_link = access("/proc/self/fd", X_OK) == 0;
    int fd = can_link ? open(output->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode) : -1;
    if (fd >= 0)
        return fd;
    output->temporary = make_temporary_name(output);
    return open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

bool agoge_output_seal(AgogeOutput *output, GError **error)
{
    if (!output->exists || is_stream(output))
        return true;

    /* Only root may give a file away, and some file systems have no owners or modes. */
    if (fchown(output->fd, output->old.st_uid, output->old.st_gid) != 0) {
        G_GNUC_UNUSED int ignored = fchown(output->fd, (uid_t)-1, output->old.st_gid);
    }
    (void)fchmod(output->fd, output->old.st_mode & 0777);

    /* The old contents go only once the new ones are on the disk. */
    return fdatasync(output->fd) == 0 || errno == EINVAL || fail_writing(output, error);
}

static const AgogeFormat *find_format(const AgogeOutput *output, const AgogeWriteRequest *request,
                                      const AgogeType *type, const AgogeShape *shape,
                                      AgogeArrayFlags flags, GError **error)
{
    if (is_stream(output) && !*request->extension)
        return &agoge_format_bin;

    const AgogeFormat *format = agoge_format_find_writer(request->path, error);
    if (format && format->check && !format->check(request, type, shape, flags, error))
        return NULL;
    return format;
}

bool agoge_output_check(const char *path, const AgogeType *type, const AgogeShape *shape,
                        AgogeArrayFlags flags, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    AgogeWriteRequest request = {path, extension, -1, NULL};
    g_autoptr(AgogeOutput) output = output_new(path, error);

    return output && find_format(output, &request, type, shape, flags, error);
}

static bool write_array(AgogeOutput *output, const AgogeArray *array, AgogeDiagnostics *notes,
                        GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(output->path);
    AgogeWriteRequest request = {output->path, extension, output->fd, notes};
    const AgogeFormat *format =
        find_format(output, &request, agoge_array_get_type(array), agoge_array_get_shape(array),
                    agoge_array_get_flags(array), error);

    if (!format || format->write)
        return format && format->write(&request, array, error);

    AgogeArrayForm form = agoge_array_get_form(array);
    size_t length = agoge_array_get_length(array);
    AgogeEncoder *encoder = format->start(&request, &form, error);
    bool is_written =
        encoder &&
        (length == 0 || encoder->append(encoder, agoge_array_get_data(array), length, error)) &&
        (!encoder->finish || encoder->finish(encoder, error));
    if (encoder)
        encoder->free(encoder);
    return is_written;
}

AgogeOutput *agoge_output_stage(const AgogeArray *array, const char *path, AgogeDiagnostics *notes,
                                GError **error)
{
    g_autoptr(AgogeOutput) output = agoge_output_open(path, error);

    if (!output || !write_array(output, array, notes, error) || !agoge_output_seal(output, error))
        return NULL;
    return g_steal_pointer(&output);
}

AgogeOutput *agoge_output_open(const char *path, GError **error)
{
    g_autoptr(AgogeOutput) output = output_new(path, error);
    if (!output)
        return NULL;
    output->fd = open_staged_file(output);
    return output->fd >= 0 || fail_writing(output, error) ? g_steal_pointer(&output) : NULL;
}

int agoge_output_get_fd(const AgogeOutput *output)
{
    return output->fd;
}

const char *agoge_output_get_path(const AgogeOutput *output)
{
    return output->path;
}

AgogeOutput *agoge_output_stage_bytes(const void *data, size_t size, const char *path,
                                      GError **error)
{
    g_autoptr(AgogeOutput) output = agoge_output_open(path, error);

    if (!output || !agoge_write_all(output->fd, data, size, path, error) ||
        !agoge_output_seal(output, error))
        return NULL;
    return g_steal_pointer(&output);
}

static bool commit_to_stream(AgogeOutput *output, GError **error)
{
    int stream = open(output->file, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (stream < 0)
        return fail_writing(output, error);

    /* A reader that leaves early must not end the host program. */
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    lseek(output->fd, 0, SEEK_SET);
    bool ok = agoge_copy_all(output->fd, stream, SIZE_MAX, output->path, error);
    if (!ok)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(stream);
    return ok;
}

static bool link_as(const AgogeOutput *output, const char *name)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->fd);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

bool agoge_output_put_in_place(AgogeOutput *output, GError **error)
{
    if (is_stream(output))
        return commit_to_stream(output, error);

    if (!output->temporary) {
        if (link_as(output, output->target))
            return true;
        /* A link never replaces a file; only a rename does. */
        output->temporary = make_temporary_name(output);
        if (!link_as(output, output->temporary))
            return fail_writing(output, error);
    }
    if (rename(output->temporary, output->target) != 0)
        return fail_writing(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void agoge_output_free(AgogeOutput *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->folder);
    g_free(output->target);
    g_free(output->file);
    g_free(output->path);
    g_free(output);
}

bool agoge_array_save(const AgogeArray *array, const char *path, AgogeDiagnostics *notes,
                      GError **error)
{
    g_autoptr(AgogeOutput) output = agoge_output_stage(array, path, notes, error);
    return output && agoge_output_commit(output, error);
}

typedef struct {
    char *path;
    off_t start; /* in the store */
    size_t size;
} SpooledFile;

struct AgogeSpool {
    AgogeOutput *store; /* NULL until there is an entry */
    GArray *entries;
};

AgogeSpool *agoge_spool_new(void)
{
    AgogeSpool spool = {.entries = g_array_new(FALSE, FALSE, sizeof(SpooledFile))};
    return g_memdup2(&spool, sizeof spool);
}

void agoge_spool_free(AgogeSpool *spool)
{
    for (guint i = 0; i < spool->entries->len; i++)
        g_free(g_array_index(spool->entries, SpooledFile, i).path);
    g_array_unref(spool->entries);
    agoge_output_free(spool->store);
    g_free(spool);
}

/* Room beside `path` that is never committed, and so has no name on any file system. */
static AgogeOutput *open_scratch(const char *path, GError **error)
{
    AgogeOutput *output = agoge_output_open(path, error);

    if (output && output->temporary && unlink(output->temporary) == 0)
        g_clear_pointer(&output->temporary, g_free);
    return output;
}

bool agoge_spool_add(AgogeSpool *spool, const AgogeArray *array, const char *path,
                     AgogeDiagnostics *notes, GError **error)
{
    if (!spool->store)
        spool->store = open_scratch(path, error);

    /* A format needs an empty file of its own to seek in. */
    g_autoptr(AgogeOutput) file = spool->store ? open_scratch(path, error) : NULL;
    if (!file || !write_array(file, array, notes, error))
        return false;

    off_t start = lseek(spool->store->fd, 0, SEEK_END);
    size_t size = (size_t)lseek(file->fd, 0, SEEK_END);
    lseek(file->fd, 0, SEEK_SET);
    if (!agoge_copy_all(file->fd, spool->store->fd, size, path, error))
        return false;
    g_array_append_vals(spool->entries, &(SpooledFile){g_strdup(path), start, size}, 1);
    return true;
}

/* Several at a time, so that frames for one container are not merged into it one by one. */
bool agoge_spool_commit(AgogeSpool *spool, GError **error)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);

    for (guint i = 0; i < spool->entries->len; i++) {
        SpooledFile entry = g_array_index(spool->entries, SpooledFile, i);
        AgogeOutput *output = agoge_output_open(entry.path, error);
        g_ptr_array_add(staged, output);
        lseek(spool->store->fd, entry.start, SEEK_SET);
        if (!output ||
            !agoge_copy_all(spool->store->fd, output->fd, entry.size, entry.path, error) ||
            !agoge_output_seal(output, error))
            return false;
        if (agoge_path_get_member(entry.path) && staged->len < MOST_OPEN &&
            i + 1 < spool->entries->len)
            continue;
        if (!agoge_outputs_commit((AgogeOutput **)staged->pdata, staged->len, error))
            return false;
        g_ptr_array_set_size(staged, 0);
    }
    return true;
}
