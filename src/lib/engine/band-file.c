#include "lib/engine/band-file.h"

#include <agoge/value.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "formats/npy.h"
#include "model/array.h"
#include "model/error.h"

/* A smaller file may hold sizes, which the planner has to see. */
#define SMALLEST_BANDED 4096

#define PIECE_SIZE ((size_t)16 << 20)

struct AgogeBandFile {
    char *path;
    AgogeInput *input;
    size_t data_offset;
    const AgogeType *stored;
    size_t stored_per_element;
    AgogeShape shape;
};

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}

static bool read_npy_layout(AgogeBandFile *file, const AgogeType *type)
{
    g_autoptr(AgogeNpyHeader) header = agoge_npy_header_read(file->input, NULL);
    if (!header || !header->is_plain || header->type->kind != type->kind)
        return false;

    file->data_offset = header->data_offset;
    file->stored = header->type;
    file->shape = header->shape;
    if (type->kind != AGOGE_TYPE_NUMBER || type->width == 1)
        return true;
    file->stored_per_element = type->width;
    file->shape = agoge_shape_without_first_axis(&header->shape);
    return header->shape.rank > 1 && header->shape.size[0] == type->width;
}

AgogeBandFile *agoge_band_file_open(const char *path, const AgogeType *type)
{
    if (!agoge_band_file_can_write(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;

    AgogeBandFile *file = g_new(AgogeBandFile, 1);
    *file = (AgogeBandFile){.path = g_strdup(path), .stored = type, .stored_per_element = 1};
    file->input = agoge_input_open(file->path, NULL);

    bool is_usable = file->input && file->input->size >= SMALLEST_BANDED;
    if (is_usable && has_extension(path, "npy")) {
        is_usable = read_npy_layout(file, type);
    } else if (is_usable) {
        file->shape = (AgogeShape){1, {file->input->size / type->size}};
        is_usable = file->input->size % type->size == 0;
    }
    if (!is_usable)
        g_clear_pointer(&file, agoge_band_file_free);
    return file;
}

void agoge_band_file_free(AgogeBandFile *file)
{
    if (!file)
        return;
    g_clear_pointer(&file->input, agoge_input_free);
    g_free(file->path);
    g_free(file);
}

const AgogeShape *agoge_band_file_get_shape(const AgogeBandFile *file)
{
    return &file->shape;
}

bool agoge_band_file_read(const AgogeBandFile *file, size_t first, AgogeArray *window,
                          GError **error)
{
    const AgogeType *type = agoge_array_get_type(window);
    size_t stride = file->stored->size * file->stored_per_element;
    size_t length = agoge_array_get_length(window);
    size_t offset = file->data_offset + first * stride;
    uint8_t *target = agoge_array_get_data(window);

    if (file->stored == type)
        return agoge_input_read(file->input, offset, target, length * stride, error);

    /* In pieces, so that converting does not hold the band twice. */
    for (size_t done = 0, count; done < length; done += count) {
        count = MIN(AGOGE_IO_CHUNK, length - done);
        AgogeShape shape = {1, {count}};
        if (file->stored_per_element > 1)
            shape = agoge_shape_with_first_axis(&shape, file->stored_per_element);

        g_autoptr(AgogeArray) piece = agoge_input_read_array(file->input, offset + done * stride,
                                                             file->stored, &shape, error);
        g_autoptr(AgogeArray) converted = piece ? agoge_array_convert(piece, type, error) : NULL;
        if (!converted) {
            g_prefix_error(error, "'%s', from element %zu on: ", file->path, first + done);
            return false;
        }
        memcpy(target + done * type->size, agoge_array_get_data(converted), count * type->size);
    }
    return true;
}

bool agoge_band_file_can_write(const char *path)
{
    return has_extension(path, "npy") || has_extension(path, "bin");
}

typedef struct {
    const char *path; /* for messages */
    const AgogeType *type;
    GBytes *header;      /* NULL for raw bytes */
    AgogeOutput *output; /* NULL on other ranks than the leading one */
} Target;

static bool create(Target *target, GError **error)
{
    size_t size = 0;
    const void *header = target->header ? g_bytes_get_data(target->header, &size) : NULL;

    target->output = agoge_output_open(target->path, error);
    return target->output &&
           agoge_write_all(agoge_output_get_fd(target->output), header, size, target->path, error);
}

static bool write_piece(const Target *target, size_t start, void *bytes, size_t size,
                        GError **error)
{
    const AgogeType *type = target->type;
    int fd = agoge_output_get_fd(target->output);
    size_t offset = target->header ? g_bytes_get_size(target->header) +
                                         start / type->size * agoge_npy_get_stored_size(type)
                                   : start;

    if (lseek(fd, (off_t)offset, SEEK_SET) < 0)
        return agoge_fail_errno(error, "cannot write '%s'", target->path);
    if (!target->header)
        return agoge_write_all(fd, bytes, size, target->path, error);

    g_autoptr(AgogeArray) elements =
        agoge_array_wrap(type, &(AgogeShape){1, {size / type->size}}, bytes, NULL, NULL);
    return agoge_npy_write_elements(fd, elements, target->path, error);
}

/* After a failure the pieces are still received, since the other ranks wait to send them. */
static bool collect(const Target *target, AgogeStorage *storage, const GArray *owners,
                    GError **error)
{
    size_t most = MAX(PIECE_SIZE / target->type->size, 1) * target->type->size;
    g_autofree void *piece = target->output ? g_malloc(most) : NULL;
    bool is_fine = true;

    for (guint i = 0; i < owners->len; i++) {
        const AgogeMove *owned = &g_array_index(owners, AgogeMove, i);
        for (size_t at = owned->range.start, size; at < owned->range.end; at += size) {
            size = MIN(most, owned->range.end - at);
            void *source = agoge_storage_get_bytes(storage, owned->from, at);
            agoge_team_ship(storage->team, &(AgogeShipment){owned->from, 0, source, piece, size},
                            1);
            is_fine = is_fine && (!piece || write_piece(target, at, piece, size, error));
        }
    }
    return is_fine;
}

/* A new file is synced too: a cluster's file system may report a full disk only now. */
static bool seal(const Target *target, GError **error)
{
    if (fdatasync(agoge_output_get_fd(target->output)) != 0 && errno != EINVAL)
        return agoge_fail_errno(error, "cannot write '%s'", target->path);
    return agoge_output_seal(target->output, error);
}

bool agoge_band_file_stage(AgogeStorage *storage, const AgogeType *type, const AgogeShape *shape,
                           const char *path, AgogeOutput **output, GError **error)
{
    AgogeTeam *team = storage->team;
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    if (!agoge_storage_download_owned(storage, owners, error))
        return false;

    g_autoptr(GBytes) header =
        has_extension(path, "npy") ? agoge_npy_header_make(type, shape) : NULL;
    Target target = {path, type, header, NULL};
    bool leads = agoge_team_leads(team);

    bool is_staged = agoge_team_agree(team, !leads || create(&target, error), error) &&
                     agoge_team_agree(team,
                                      collect(&target, storage, owners, error) &&
                                          (!leads || seal(&target, error)),
                                      error);
    if (!is_staged)
        g_clear_pointer(&target.output, agoge_output_free);
    *output = target.output;
    return is_staged;
}
