#include "formats/io.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"
#include "model/text.h"

/* Runs that lie closer than this are read together, with what lies between them. */
#define SMALL_GAP 4096

static bool drain_pipe(AgogeInput *input, GError **error)
{
    int source = input->fd;

    input->fd = memfd_create("agoge-input", MFD_CLOEXEC);
    bool ok = input->fd >= 0 ? agoge_copy_all(source, input->fd, SIZE_MAX, input->path, error)
                             : agoge_fail_errno(error, "cannot read '%s'", input->path);
    close(source);
    input->size = ok ? (size_t)lseek(input->fd, 0, SEEK_CUR) : 0;
    return ok;
}

AgogeInput *agoge_input_open(const char *path, GError **error)
{
    g_autoptr(AgogeInput) input = g_new0(AgogeInput, 1);
    struct stat status;

    input->path = g_strdup(path);
    input->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return agoge_fail_errno_null(error, "cannot read '%s'", path);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot read '%s': it is a %s, not a file",
                               path, S_ISDIR(status.st_mode) ? "folder" : "device");
    input->size = (size_t)status.st_size;
    if ((S_ISFIFO(status.st_mode) && !drain_pipe(input, error)) ||
        !agoge_input_read(input, 0, input->head, MIN(sizeof input->head, input->size), error))
        return NULL;
    return g_steal_pointer(&input);
}

AgogeInput *agoge_input_open_member(const char *path, size_t size, AgogeMemberSource source,
                                    GError **error)
{
    g_autoptr(AgogeInput) input = g_new(AgogeInput, 1);

    *input = (AgogeInput){g_strdup(path), -1, source, size};
    return agoge_input_read(input, 0, input->head, MIN(sizeof input->head, size), error)
               ? g_steal_pointer(&input)
               : NULL;
}

bool agoge_input_read(const AgogeInput *input, size_t offset, void *data, size_t size,
                      GError **error)
{
    if (input->member.read)
        return input->member.read(input, offset, data, size, error);
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(input->fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (count == 0)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is cut short", input->path);
        if (count < 0 && errno != EINTR)
            return agoge_fail_errno(error, "cannot read '%s'", input->path);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

/* The runs from this one on that are worth one read. Returns the index after their last item. */
static size_t find_end_of_group(AgogeRuns runs, size_t size)
{
    size_t start = runs.first, end = start + runs.length;

    for (agoge_runs_next(&runs); runs.length && (runs.first - end) * size <= SMALL_GAP &&
                                 (runs.first + runs.length - start) * size <= AGOGE_IO_CHUNK;
         agoge_runs_next(&runs))
        end = runs.first + runs.length;
    return end;
}

bool agoge_input_read_region(const AgogeInput *input, size_t offset, const AgogeShape *whole,
                             const AgogeArrayRegion *region, size_t size, void *out, GError **error)
{
    g_autofree uint8_t *group = NULL;

    for (AgogeRuns runs = agoge_runs_start(whole, region); runs.length;) {
        size_t start = runs.first, end = find_end_of_group(runs, size), run = runs.length * size;
        bool is_alone = end == start + runs.length;
        if (!is_alone && !group)
            group = g_malloc(AGOGE_IO_CHUNK);
        if (!agoge_input_read(input, offset + start * size, is_alone ? out : group,
                              (end - start) * size, error))
            return false;
        for (; runs.length && runs.first < end; agoge_runs_next(&runs)) {
            if (!is_alone)
                memcpy(out, group + (runs.first - start) * size, run);
            out = (uint8_t *)out + run;
        }
    }
    return true;
}

bool agoge_input_check_holds(const AgogeInput *input, size_t offset, size_t count, size_t size,
                             GError **error)
{
    size_t held = input->size - MIN(offset, input->size);
    size_t promised;
    bool is_countable = g_size_checked_mul(&promised, count, size);
    if (is_countable && promised <= held)
        return true;

    g_autofree char *claim = agoge_size_to_text(is_countable ? promised : UINT64_MAX);
    g_autofree char *truth = agoge_size_to_text(held);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is cut short or damaged: its header claims %s%s, but it holds %s",
                      input->path, is_countable ? "" : "over ", claim, truth);
}

void *agoge_input_read_bytes(const AgogeInput *input, size_t offset, size_t size, GError **error)
{
    if (!agoge_input_check_holds(input, offset, size, 1, error))
        return NULL;
    g_autofree void *data = g_malloc0(size + 1);
    return agoge_input_read(input, offset, data, size, error) ? g_steal_pointer(&data) : NULL;
}

AgogeArray *agoge_input_read_array(const AgogeInput *input, size_t offset, const AgogeType *type,
                                   const AgogeShape *shape, GError **error)
{
    if (!agoge_input_check_holds(input, offset, agoge_shape_get_length(shape), type->size, error))
        return NULL;
    g_autoptr(AgogeArray) array = agoge_array_new(type, shape, error);
    if (!array || !agoge_input_read(input, offset, agoge_array_get_data(array),
                                    agoge_array_get_size(array), error))
        return NULL;
    return g_steal_pointer(&array);
}

void agoge_input_free(AgogeInput *input)
{
    if (input->fd >= 0)
        close(input->fd);
    if (input->member.release)
        input->member.release(input->member.owner);
    g_free(input->path);
    g_free(input);
}

bool agoge_write_all(int fd, const void *data, size_t size, const char *path, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR)
            return agoge_fail_errno(error, "cannot write '%s'", path);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool agoge_copy_all(int from, int to, size_t limit, const char *path, GError **error)
{
    g_autofree char *buffer = g_malloc(AGOGE_IO_CHUNK);
    bool is_to_end = limit == SIZE_MAX;

    for (ssize_t count; (count = read(from, buffer, MIN(AGOGE_IO_CHUNK, limit))) != 0;) {
        if (count < 0 && errno != EINTR)
            return agoge_fail_errno(error, "cannot read '%s'", path);
        if (count > 0 && !agoge_write_all(to, buffer, (size_t)count, path, error))
            return false;
        limit -= (size_t)MAX(count, 0);
    }
    return is_to_end || limit == 0 ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is cut short", path);
}

void agoge_swap_bytes(void *data, size_t size, size_t count)
{
    for (uint8_t *number = data; count > 0; count--, number += size) {
        for (size_t i = 0; i < size / 2; i++) {
            uint8_t byte = number[i];
            number[i] = number[size - 1 - i];
            number[size - 1 - i] = byte;
        }
    }
}
