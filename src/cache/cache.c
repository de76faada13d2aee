#include "cache/cache.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <link.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_LIMIT_MIB 512
#define DIGEST_SIZE 32 /* of MD5 in hexadecimal, which only has to notice damage */
#define BLOCK_SIZE 4096
#define LOCK_WAIT_MS 250

typedef struct {
    char *path;
    gint64 used_at;
    uint64_t size;
} CacheFile;

/* Hashes the notes of the loaded object that holds this code. The linker's build id is one. */
static int add_own_notes(struct dl_phdr_info *object, size_t size, void *checksum)
{
    uintptr_t here = (uintptr_t)add_own_notes - object->dlpi_addr;
    bool is_ours = false;

    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        is_ours |= segment->p_type == PT_LOAD && here - segment->p_vaddr < segment->p_memsz;
    }
    for (int i = 0; is_ours && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            g_checksum_update(checksum, (const guchar *)(object->dlpi_addr + segment->p_vaddr),
                              (gssize)segment->p_memsz);
    }
    return is_ours;
}

char *agoge_cache_key(const char *first, ...)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    va_list rest;

    g_checksum_update(checksum, (const guchar *)agoge_get_version(), -1);
    dl_iterate_phdr(add_own_notes, checksum);
    va_start(rest, first);
    for (const char *text = first; text; text = va_arg(rest, const char *))
        g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
    va_end(rest);
    return g_strdup(g_checksum_get_string(checksum));
}

static char *entry_path(const char *kind, const char *key)
{
    return g_build_filename(g_get_user_cache_dir(), "agoge", kind, key, NULL);
}

GVariant *agoge_cache_load(const char *kind, const char *key)
{
    g_autofree char *path = entry_path(kind, key);
    g_autofree char *contents = NULL;
    gsize size;
    if (!g_file_get_contents(path, &contents, &size, NULL) || size < DIGEST_SIZE)
        return NULL;

    size -= DIGEST_SIZE;
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)contents, size);
    if (memcmp(digest, contents + size, DIGEST_SIZE) != 0)
        return NULL;

    /* The time of the last use decides what goes first when the cache is full. */
    utimensat(AT_FDCWD, path, NULL, 0);
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&contents), size);
    g_autoptr(GVariant) boxed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, FALSE));
    return g_variant_get_variant(boxed);
}

static int newest_first(gconstpointer left, gconstpointer right)
{
    gint64 a = ((const CacheFile *)left)->used_at;
    gint64 b = ((const CacheFile *)right)->used_at;
    return (a < b) - (a > b);
}

static uint64_t get_limit(void)
{
    const char *text = g_getenv("AGOGE_CACHE_MIB");
    guint64 mib = DEFAULT_LIMIT_MIB;

    if (text)
        g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &mib, NULL);
    return mib << 20;
}

static uint64_t room_for(uint64_t size)
{
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

static void list_kind(const char *kind, GArray *entries)
{
    g_autofree char *folder = entry_path(kind, NULL);
    g_autoptr(GDir) dir =
        g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(folder, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        CacheFile entry = {.path = g_build_filename(folder, name, NULL)};
        struct stat status;
        if (lstat(entry.path, &status) == 0) {
            entry.used_at = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
            entry.size = room_for((uint64_t)status.st_size);
        }
        g_array_append_val(entries, entry);
    }
}

/* Keeps the most recently used entries that fit. Returns the room that they take. */
static uint64_t trim(uint64_t room)
{
    g_autofree char *root = entry_path(NULL, NULL);
    g_autoptr(GDir) dir = g_dir_open(root, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(CacheFile));
    uint64_t total = 0;

    for (const char *kind; dir && (kind = g_dir_read_name(dir));)
        list_kind(kind, entries);
    g_array_sort(entries, newest_first);
    for (guint i = 0; i < entries->len; i++) {
        const CacheFile *entry = &g_array_index(entries, CacheFile, i);
        if (total + entry->size <= room)
            total += entry->size;
        else
            g_unlink(entry->path);
        g_free(entry->path);
    }
    return total;
}

/* The tally is a file with the room that all entries take, so that a store need not list them. It
 * may be too high, never too low. The wait for its lock is short: the holder may be suspended. */
static int lock_tally(void)
{
    g_autofree char *path = entry_path("tally", NULL);
    int tally = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    /* Some network file systems have no locks. The cache then works without one. */
    for (int ms = 0; tally >= 0 && flock(tally, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ms++) {
        if (ms == LOCK_WAIT_MS) {
            close(tally);
            return -1;
        }
        g_usleep(1000);
    }
    return tally;
}

static bool reserve(int tally, uint64_t size)
{
    uint64_t limit = get_limit();
    uint64_t added = size <= limit ? size : 0;
    uint64_t total[2]; /* the second is the complement of the first, to show damage */

    if (pread(tally, total, sizeof total, 0) != sizeof total || total[0] != ~total[1] ||
        total[0] > limit - added) {
        /* An eighth is left free, so that the next stores need no trimming. */
        total[0] = trim(limit - MAX(limit / 8, added));
    }
    total[0] += added;
    total[1] = ~total[0];
    return pwrite(tally, total, sizeof total, 0) == sizeof total && added > 0;
}

void agoge_cache_store(const char *kind, const char *key, GVariant *value)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(value));
    size_t size = g_variant_get_size(boxed);
    g_autofree guint8 *contents = g_malloc(size + DIGEST_SIZE);
    g_variant_store(boxed, contents);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, contents, size);
    memcpy(contents + size, digest, DIGEST_SIZE);
    size += DIGEST_SIZE;

    g_autofree char *folder = entry_path(kind, NULL);
    g_autofree char *path = entry_path(kind, key);
    g_mkdir_with_parents(folder, 0700);
    int tally = lock_tally();
    if (tally < 0)
        return;
    if (reserve(tally, room_for(size)))
        g_file_set_contents_full(path, (const char *)contents, (gssize)size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0600, NULL);
    /* Closing alone would leave the lock with a child that another thread has just forked. */
    flock(tally, LOCK_UN);
    close(tally);
}

bool agoge_cache_load_fresh(const char *kind, const char *key, void *bytes, size_t size)
{
    g_autoptr(GVariant) entry = agoge_cache_load(kind, key);
    g_autoptr(GVariant) kept = NULL;
    gint64 stored_at = 0;

    if (entry && g_variant_is_of_type(entry, G_VARIANT_TYPE("(xay)")))
        g_variant_get(entry, "(x@ay)", &stored_at, &kept);
    if (!kept || g_variant_get_size(kept) != size ||
        ABS(g_get_real_time() - stored_at) >= G_TIME_SPAN_DAY)
        return false;
    g_variant_store(kept, bytes);
    return true;
}

void agoge_cache_store_fresh(const char *kind, const char *key, const void *bytes, size_t size)
{
    agoge_cache_store(
        kind, key,
        g_variant_new("(x@ay)", g_get_real_time(),
                      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1)));
}
