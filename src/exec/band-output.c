/* A result that goes to its file in pieces, so that nobody holds it whole. Ranks send theirs to the
 * leading one: to write for themselves they would need a named file, which a kill would leave
 * behind. A stream's come from its store. */
#include <errno.h>
#include <unistd.h>

#include "exec/private.h"
#include "formats/npy.h"
#include "formats/writer.h"
#include "model/each.h"
#include "model/error.h"

#define PIECE_SIZE ((size_t)16 << 20)

bool agoge_executor_is_in_bands(const AgogeExecutor *executor, const AgogeVariable *variable)
{
    const AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;

    return executor->team->cluster ||
           (storage && storage->store && !agoge_store_is_on_host(storage->store));
}

/* NULL unless it has an output that can be written in pieces. */
static const char *find_output(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    const AgogeNamedOptions *options = agoge_schedule_get_options_of(schedule, variable->name);

    return options->output && !options->frames && !options->picture &&
                   !agoge_path_is_numbered(options->output) &&
                   agoge_writer_is_streaming(options->output) &&
                   variable->param->kind == AGOGE_KIND_BUFFER && !variable->is_late &&
                   !agoge_variable_is_empty(variable) && !options->format.channels
               ? agoge_settings_get_output_path(schedule->request.settings, variable->name)
               : NULL;
}

bool agoge_executor_saves_in_bands(const AgogeExecutor *executor, const char *name)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(executor->schedule, name);

    return variable && agoge_executor_is_in_bands(executor, variable) &&
           find_output(executor->schedule, variable);
}

/* What comes before the elements in a format that has them as memory does; else NULL. */
static GBytes *make_plain_header(const char *path, const AgogeVariable *variable)
{
    const AgogeFormat *format = agoge_format_find_writer(path, NULL);
    const AgogeType *type = variable->param->type;

    if (format == &agoge_format_bin)
        return g_bytes_new(NULL, 0);
    return format == &agoge_format_npy && type->kind == AGOGE_TYPE_NUMBER && type->width != 3
               ? agoge_npy_header_make(type, &agoge_variable_get_argument(variable)->shape)
               : NULL;
}

static bool is_on_disk(const char *path)
{
    return path &&
           (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

/* /tmp is often memory, and the disk that is to take the results is likely to be large. */
static char *name_scratch_file(const AgogeSchedule *schedule)
{
    const char *wanted = g_getenv("TMPDIR");
    g_autofree char *folder = wanted && *wanted ? g_strdup(wanted) : NULL;

    for (guint i = 0; !folder && i < schedule->variables->len; i++) {
        const char *output = find_output(schedule, schedule->variables->pdata[i]);
        g_autofree char *file = output ? agoge_path_get_file(output) : NULL;
        folder = is_on_disk(file) ? g_path_get_dirname(file) : NULL;
    }
    g_autofree char *name = g_strdup_printf("agoge-scratch-%08x", g_random_int());
    return g_build_filename(folder ?: "/var/tmp", name, NULL);
}

/* Bands go straight into a plain output. Any of the variables that are swapped may end up as that.
 */
bool agoge_executor_give_store_file(const AgogeExecutor *executor, AgogeVariable *variable,
                                    AgogeStore *store, GError **error)
{
    const AgogeSchedule *schedule = executor->schedule;

    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *other = schedule->variables->pdata[i];
        const char *path = find_output(schedule, other);
        if (!is_on_disk(path) ||
            agoge_variable_get_representative(other) != agoge_variable_get_representative(variable))
            continue;

        g_autoptr(GBytes) header = make_plain_header(path, other);
        if (header)
            return agoge_store_use_file(store, path, header, error);
    }
    g_autofree char *scratch = name_scratch_file(schedule);
    return agoge_store_use_file(store, scratch, NULL, error);
}

/* Parts may meet inside an element. `piece` is NULL on all ranks but the leading one. */
static void ship_piece(AgogeStorage *storage, const GArray *owners, AgogeByteRange range,
                       uint8_t *piece)
{
    for_each_in (const AgogeMove, owned, owners) {
        AgogeByteRange own = agoge_range_intersect(owned->range, range);
        if (agoge_range_get_size(own))
            agoge_team_ship(
                storage->team,
                &(AgogeShipment){
                    owned->from, 0, agoge_storage_get_bytes(storage, owned->from, own.start),
                    piece ? piece + (own.start - range.start) : NULL, agoge_range_get_size(own)},
                1);
    }
}

/* After a failure the pieces are still received, since the other ranks wait to send them. */
static bool pour(const AgogeExecutor *executor, AgogeStorage *storage, size_t element,
                 AgogeArrayWriter *writer, GError **error)
{
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    size_t most = MAX(PIECE_SIZE / element, 1) * element;
    g_autofree uint8_t *piece = writer ? g_malloc(most) : NULL;
    bool is_fine = true;

    for (size_t at = 0; at < storage->size && (is_fine || !storage->store); at += most) {
        AgogeByteRange range = {at, MIN(at + most, storage->size)};
        if (storage->store)
            is_fine = agoge_run_check_not_stopped(executor->context, error) &&
                      agoge_store_read(storage->store, range, piece, error);
        else
            ship_piece(storage, owners, range, piece);
        is_fine = is_fine &&
                  (!writer || agoge_writer_append(writer, piece,
                                                  agoge_range_get_size(range) / element, error));
    }
    return is_fine;
}

static bool add_staged(GPtrArray *staged, AgogeOutput *output)
{
    if (output)
        g_ptr_array_add(staged, output);
    return output != NULL;
}

/* A cluster's file system may report a full disk only when a file is synced. */
static bool finish(const AgogeExecutor *executor, AgogeArrayWriter *writer, const char *path,
                   GPtrArray *staged, GError **error)
{
    AgogeOutput *output = agoge_writer_finish(writer, error);

    return add_staged(staged, output) &&
           (!executor->team->cluster || fdatasync(agoge_output_get_fd(output)) == 0 ||
            errno == EINVAL || agoge_fail_errno(error, "cannot write '%s'", path));
}

bool agoge_executor_stage_bands(AgogeExecutor *executor, const char *name, GPtrArray *staged,
                                GError **error)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(executor->schedule, name);
    AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;
    const char *path = find_output(executor->schedule, variable);
    g_autoptr(GBytes) header = make_plain_header(path, variable);

    if (storage->store && header && agoge_store_is_output(storage->store, path, header))
        return add_staged(staged, agoge_store_hand_over(storage->store, error));
    agoge_storage_download_owned(storage);
    if (!agoge_team_sync(executor->team, error))
        return false;

    bool leads = agoge_team_leads(executor->team);
    AgogeArrayForm form = agoge_variable_get_form(variable);
    g_autoptr(AgogeArrayWriter) writer =
        leads ? agoge_writer_new(path, &form, executor->context->result->diagnostics, error) : NULL;
    if (!agoge_run_agree(executor->context, !leads || writer, error))
        return false;

    bool is_written = pour(executor, storage, form.type->size, writer, error) &&
                      (!leads || finish(executor, writer, path, staged, error));
    return agoge_run_agree(executor->context, is_written, error);
}
