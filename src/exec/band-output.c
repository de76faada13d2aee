/* A .npy or .bin file that is written from the ranks' bands, so that none holds it whole. */
#include <errno.h>
#include <unistd.h>

#include "exec/storage.h"
#include "formats/npy.h"
#include "model/error.h"

#define PIECE_SIZE ((size_t)16 << 20)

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

bool agoge_storage_stage_file(AgogeStorage *storage, const AgogeType *type, const AgogeShape *shape,
                              const char *path, AgogeOutput **output, GError **error)
{
    AgogeTeam *team = storage->team;
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    agoge_storage_download_owned(storage);
    if (!agoge_team_sync(team, error))
        return false;

    g_autoptr(GBytes) header =
        agoge_band_file_has_header(path) ? agoge_npy_header_make(type, shape) : NULL;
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
