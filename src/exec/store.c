#include "exec/store.h"

#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "draft/draft.h"
#include "exec/runner/memory.h"
#include "formats/io.h"
#include "model/each.h"
#include "model/error.h"
#include "model/text.h"

#define PIECE_SIZE ((size_t)16 << 20)

struct AgogeStore {
    char *name;
    const AgogeType *type;
    size_t size;
    AgogeArray *whole; /* or NULL, and then it has the rest */

    AgogeBandFile *source; /* the first value, or NULL */
    AgogePlan *plan;       /* owns the generator */
    const AgogeGenerator *generator;
    bool is_zeros; /* whatever those say */

    char *path;
    GBytes *header;
    bool is_output;
    AgogeOutput *output; /* NULL once it is handed over */
    AgogeInput file;     /* the same, with a descriptor of its own */

    GMutex lock;
    GArray *written; /* a set of ranges: what the file has */
};

AgogeStore *agoge_store_new(const AgogeVariable *variable, AgogeArray *whole)
{
    AgogeStore *store = g_new(AgogeStore, 1);

    *store = (AgogeStore){
        .name = g_strdup(variable->name),
        .type = variable->param->type,
        .size = agoge_variable_get_size(variable),
        .whole = whole ? agoge_array_ref(whole) : NULL,
        .source = variable->file ? agoge_band_file_ref(variable->file) : NULL,
        .plan = agoge_plan_ref(variable->plan),
        .generator = &agoge_plan_get_drafted(variable->plan, variable->index)->generator,
        .is_zeros = !variable->file && agoge_plan_starts_as_zeros(variable->plan, variable->index),
        .file.fd = -1,
        .written = agoge_ranges_new((AgogeByteRange){0})};
    g_mutex_init(&store->lock);
    return store;
}

void agoge_store_free(AgogeStore *store)
{
    if (!store)
        return;
    if (store->file.fd >= 0)
        close(store->file.fd);
    agoge_output_free(store->output);
    g_bytes_unref(store->header);
    g_free(store->path);
    g_array_unref(store->written);
    g_mutex_clear(&store->lock);
    agoge_plan_unref(store->plan);
    agoge_band_file_unref(store->source);
    agoge_array_unref(store->whole);
    g_free(store->name);
    g_free(store);
}

bool agoge_store_is_on_host(const AgogeStore *store)
{
    return store->whole != NULL;
}

static size_t get_data_offset(const AgogeStore *store)
{
    return g_bytes_get_size(store->header);
}

/* A full disk should not wait for the end of a long run. Not every file system can reserve room. */
static bool reserve(const AgogeStore *store, GError **error)
{
    struct statvfs disk;

    if (fstatvfs(store->file.fd, &disk) != 0 || disk.f_blocks == 0 ||
        store->size / disk.f_frsize < disk.f_bavail) {
        G_GNUC_UNUSED int ignored = fallocate(store->file.fd, 0, 0, (off_t)store->file.size);
        return true;
    }
    g_autofree char *needed = agoge_size_to_text(store->size);
    g_autofree char *left = agoge_size_to_text((uint64_t)disk.f_bavail * disk.f_frsize);
    g_autofree char *folder = g_path_get_dirname(store->path);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is too large for the device, and would take %s in the folder '%s', "
                      "which has %s free; %s",
                      store->name, needed, folder, left,
                      store->is_output ? "save it elsewhere" : "set TMPDIR to another");
}

static bool open_file(AgogeStore *store, GError **error)
{
    store->output = agoge_output_open(store->path, error);
    if (!store->output)
        return false;
    store->file = (AgogeInput){.path = store->path,
                               .fd = fcntl(agoge_output_get_fd(store->output), F_DUPFD_CLOEXEC, 0),
                               .size = get_data_offset(store) + store->size};
    return store->file.fd >= 0 ? reserve(store, error)
                               : agoge_fail_errno(error, "cannot write '%s'", store->path);
}

bool agoge_store_use_file(AgogeStore *store, const char *path, GBytes *header, GError **error)
{
    store->path = g_strdup(path);
    store->header = header ? g_bytes_ref(header) : g_bytes_new(NULL, 0);
    store->is_output = header != NULL;
    return open_file(store, error) &&
           agoge_write_all(store->file.fd, g_bytes_get_data(store->header, NULL),
                           get_data_offset(store), path, error);
}

bool agoge_store_is_output(const AgogeStore *store, const char *path, GBytes *header)
{
    return store->is_output && store->output && g_str_equal(store->path, path) &&
           g_bytes_equal(store->header, header);
}

bool agoge_store_begin_writing(AgogeStore *store, GError **error)
{
    if (store->whole || store->output)
        return true;

    int saved = store->file.fd;
    store->file.fd = -1;
    lseek(saved, 0, SEEK_SET);
    bool is_copied = open_file(store, error) &&
                     agoge_copy_all(saved, store->file.fd, store->file.size, store->path, error);
    close(saved);
    return is_copied;
}

static GArray *list_unwritten(AgogeStore *store, AgogeByteRange range)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    GArray *unwritten = agoge_ranges_new(range);

    for_each_in (const AgogeByteRange, written, store->written)
        agoge_ranges_remove(unwritten, *written);
    return unwritten;
}

bool agoge_store_is_blank(AgogeStore *store, AgogeByteRange range)
{
    g_autoptr(GArray) unwritten = list_unwritten(store, range);

    return !store->whole && store->is_zeros && unwritten->len == 1 &&
           agoge_range_holds(g_array_index(unwritten, AgogeByteRange, 0), range);
}

/* The elements that hold `range`, which may begin or end inside a vector. `bytes` stands for the
 * value's byte `start`. */
static bool read_first_value(const AgogeStore *store, AgogeByteRange range, uint8_t *bytes,
                             size_t start, GError **error)
{
    size_t step = store->type->size;
    size_t first = range.start / step, count = (range.end + step - 1) / step - first;
    g_autoptr(AgogeArray) part = agoge_array_wrap(store->type, &(AgogeShape){1, {count}},
                                                  bytes + (first * step - start), NULL, NULL);

    if (store->source && !store->is_zeros)
        return agoge_band_file_read(store->source, first, part, error);
    memset(agoge_array_get_data(part), 0, count * step);
    if (!store->is_zeros)
        agoge_generator_fill(store->generator, store->size / step, first, part);
    return true;
}

bool agoge_store_read(AgogeStore *store, AgogeByteRange range, void *bytes, GError **error)
{
    if (store->whole) {
        const uint8_t *own = (const uint8_t *)agoge_array_get_data(store->whole) + range.start;
        if (own != bytes)
            agoge_copy_bytes(bytes, own, agoge_range_get_size(range));
        return true;
    }

    g_autoptr(GArray) unwritten = list_unwritten(store, range);
    g_autoptr(GArray) written = agoge_ranges_new(range);
    for_each_in (const AgogeByteRange, gap, unwritten) {
        agoge_ranges_remove(written, *gap);
        if (!read_first_value(store, *gap, bytes, range.start, error))
            return false;
    }
    for_each_in (const AgogeByteRange, run, written) {
        if (!agoge_input_read(&store->file, get_data_offset(store) + run->start,
                              (uint8_t *)bytes + (run->start - range.start),
                              agoge_range_get_size(*run), error))
            return false;
    }
    return true;
}

bool agoge_store_write(AgogeStore *store, AgogeByteRange range, const void *bytes, GError **error)
{
    size_t size = agoge_range_get_size(range);

    if (store->whole) {
        agoge_copy_bytes((uint8_t *)agoge_array_get_data(store->whole) + range.start, bytes, size);
        return true;
    }
    if (lseek(store->file.fd, (off_t)(get_data_offset(store) + range.start), SEEK_SET) < 0)
        return agoge_fail_errno(error, "cannot write '%s'", store->path);
    if (!agoge_write_all(store->file.fd, bytes, size, store->path, error))
        return false;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    agoge_ranges_add(store->written, range);
    return true;
}

void agoge_store_clear(AgogeStore *store)
{
    if (store->whole)
        memset(agoge_array_get_data(store->whole), 0, store->size);
    store->is_zeros = true;
    g_array_set_size(store->written, 0);
}

AgogeOutput *agoge_store_hand_over(AgogeStore *store, GError **error)
{
    size_t step = store->type->size, most = MAX(PIECE_SIZE / step, 1) * step;
    g_autoptr(GArray) unwritten = list_unwritten(store, (AgogeByteRange){0, store->size});
    g_autofree void *bytes = g_malloc(most);

    for_each_in (const AgogeByteRange, gap, unwritten) {
        size_t end = (gap->end + step - 1) / step * step;
        for (size_t at = gap->start / step * step; at < end; at += most) {
            AgogeByteRange piece = {at, MIN(at + most, end)};
            if (!agoge_store_read(store, piece, bytes, error) ||
                !agoge_store_write(store, piece, bytes, error))
                return NULL;
        }
    }
    return agoge_output_seal(store->output, error) ? g_steal_pointer(&store->output) : NULL;
}
