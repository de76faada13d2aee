/* A .npy or .bin file that is written from the ranks' bands, so that none holds it whole. They
 * send their pieces to the leading one: to write for themselves they would need a named file, which
 * a kill would leave behind. */
#include <errno.h>
#include <unistd.h>

#include "exec/private.h"
#include "formats/npy.h"
#include "formats/output.h"
#include "model/each.h"
#include "model/error.h"

#define PIECE_SIZE ((size_t)16 << 20)

typedef struct {
    const char *path; /* for messages */
    const AgogeType *type;
    GBytes *header;      /* NULL for raw bytes */
    AgogeOutput *output; /* NULL on other ranks than the leading one */
} BandTarget;

static bool create(BandTarget *target, GPtrArray *staged, GError **error)
{
    size_t size = 0;
    const void *header = target->header ? g_bytes_get_data(target->header, &size) : NULL;

    target->output = agoge_output_open(target->path, error);
    if (!target->output)
        return false;
    g_ptr_array_add(staged, target->output);
    return agoge_write_all(agoge_output_get_fd(target->output), header, size, target->path, error);
}

static bool write_piece(const BandTarget *target, size_t start, void *bytes, size_t size,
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
static bool collect(const BandTarget *target, AgogeStorage *storage, GError **error)
{
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    size_t most = MAX(PIECE_SIZE / target->type->size, 1) * target->type->size;
    g_autofree void *piece = target->output ? g_malloc(most) : NULL;
    bool is_fine = true;

    for_each_in (const AgogeMove, owned, owners) {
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
static bool seal(const BandTarget *target, GError **error)
{
    if (fdatasync(agoge_output_get_fd(target->output)) != 0 && errno != EINVAL)
        return agoge_fail_errno(error, "cannot write '%s'", target->path);
    return agoge_output_seal(target->output, error);
}

bool agoge_executor_saves_in_bands(const AgogeExecutor *executor, const char *name)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(executor->schedule, name);
    const AgogeNamedOptions *options = agoge_schedule_get_options_of(executor->schedule, name);

    return executor->team->cluster && options->output && !options->frames && !options->picture &&
           !agoge_path_is_numbered(options->output) && agoge_band_file_can_write(options->output) &&
           variable->param->kind == AGOGE_KIND_BUFFER && !variable->is_late &&
           !agoge_variable_is_empty(variable) && !options->format.channels;
}

bool agoge_executor_stage_bands(AgogeExecutor *executor, const char *name, GPtrArray *staged,
                                GError **error)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(executor->schedule, name);
    AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;
    const char *path = agoge_schedule_get_options_of(executor->schedule, name)->output;
    const AgogeShape *shape = &agoge_variable_get_argument(variable)->shape;
    g_autoptr(GBytes) header = agoge_band_file_has_header(path)
                                   ? agoge_npy_header_make(variable->param->type, shape)
                                   : NULL;
    BandTarget target = {path, variable->param->type, header, NULL};
    bool leads = agoge_team_leads(executor->team);

    agoge_storage_download_owned(storage);
    if (!agoge_team_sync(executor->team, error) ||
        !agoge_run_agree(executor->context, !leads || create(&target, staged, error), error))
        return false;
    bool is_written = collect(&target, storage, error) && (!leads || seal(&target, error));
    return agoge_run_agree(executor->context, is_written, error);
}
