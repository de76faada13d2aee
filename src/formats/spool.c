#include "formats/spool.h"

#include <unistd.h>

#include "formats/io.h"
#include "formats/output.h"

typedef struct {
    char *path;
    size_t start;
    size_t end;
} Entry;

struct AgogeSpool {
    AgogeOutput *store; /* never committed; NULL until there is an entry */
    GArray *entries;
};

static void entry_clear(gpointer entry)
{
    g_free(((Entry *)entry)->path);
}

AgogeSpool *agoge_spool_new(void)
{
    AgogeSpool *spool = g_new0(AgogeSpool, 1);

    spool->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(spool->entries, entry_clear);
    return spool;
}

void agoge_spool_free(AgogeSpool *spool)
{
    agoge_output_free(spool->store);
    g_array_unref(spool->entries);
    g_free(spool);
}

static size_t get_size(const AgogeOutput *output)
{
    return (size_t)lseek(agoge_output_get_fd(output), 0, SEEK_END);
}

/* To the position of `to`. */
static bool copy(const AgogeOutput *from, Entry piece, const AgogeOutput *to, GError **error)
{
    AgogeInput input = {piece.path, agoge_output_get_fd(from), piece.end};
    g_autofree char *buffer = g_malloc(AGOGE_IO_CHUNK);

    for (size_t at = piece.start, size; at < piece.end; at += size) {
        size = MIN(AGOGE_IO_CHUNK, piece.end - at);
        if (!agoge_input_read(&input, at, buffer, size, error) ||
            !agoge_write_all(agoge_output_get_fd(to), buffer, size, piece.path, error))
            return false;
    }
    return true;
}

bool agoge_spool_add(AgogeSpool *spool, const AgogeArray *array, const char *path,
                     AgogeDiagnostics *notes, GError **error)
{
    if (!spool->store)
        spool->store = agoge_output_open_scratch(path, error);

    /* A format needs an empty file of its own to seek in. */
    g_autoptr(AgogeOutput) file = spool->store ? agoge_output_open_scratch(path, error) : NULL;
    if (!file || !agoge_output_write_array(file, array, notes, error))
        return false;

    size_t start = get_size(spool->store);
    size_t size = get_size(file);
    Entry entry = {g_strdup(path), start, start + size};
    g_array_append_val(spool->entries, entry);
    return copy(file, (Entry){entry.path, 0, size}, spool->store, error);
}

bool agoge_spool_commit(AgogeSpool *spool, GError **error)
{
    for (guint i = 0; i < spool->entries->len; i++) {
        Entry entry = g_array_index(spool->entries, Entry, i);
        g_autoptr(AgogeOutput) output = agoge_output_open(entry.path, error);
        if (!output || !copy(spool->store, entry, output, error) ||
            !agoge_output_seal(output, error) || !agoge_output_commit(output, error))
            return false;
    }
    return true;
}
