#include "value/picture-cache.h"

#include <sys/stat.h>

#include "model/diagnostic.h"
#include "value/value.h"

#define MAX_PICTURES 4
#define MAX_PICTURE_BYTES (128 << 20)

/* A file system's clock may be this coarse, so a younger file could change and keep its time. */
#define SETTLED_S 2

typedef struct {
    char *key;
    AgogeArray *picture;
    AgogeDiagnostics *notes;
} Entry;

struct AgogePictureCache {
    Entry entries[MAX_PICTURES]; /* with no key until they are used */
    size_t n_kept;               /* ever; a new picture takes the place of the oldest */
};

static void entry_clear(Entry *entry)
{
    g_free(entry->key);
    agoge_array_unref(entry->picture);
    g_clear_pointer(&entry->notes, agoge_diagnostics_free);
}

AgogePictureCache *agoge_picture_cache_new(void)
{
    return g_new0(AgogePictureCache, 1);
}

void agoge_picture_cache_free(AgogePictureCache *cache)
{
    for (size_t i = 0; i < MAX_PICTURES; i++)
        entry_clear(&cache->entries[i]);
    g_free(cache);
}

/* Changes whenever the file does. NULL if that cannot be promised. */
static char *make_key(const AgogeReadRequest *request)
{
    struct stat status;

    if (stat(request->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        g_get_real_time() / G_USEC_PER_SEC - status.st_ctime <= SETTLED_S)
        return NULL;
    return g_strdup_printf("%ju %ju %jd %jd %d %s", (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctime, (int)request->use, request->path);
}

static void keep(AgogePictureCache *cache, const char *key, const AgogeArray *array,
                 const AgogeDiagnostics *notes)
{
    bool is_wanted = agoge_array_get_flags(array) & AGOGE_ARRAY_PICTURE &&
                     agoge_array_get_size(array) <= MAX_PICTURE_BYTES;
    AgogeArray *copy = is_wanted ? agoge_array_copy(array, NULL) : NULL;

    if (!copy)
        return;
    Entry *entry = &cache->entries[cache->n_kept++ % MAX_PICTURES];
    entry_clear(entry);
    *entry = (Entry){g_strdup(key), copy, agoge_diagnostics_new()};
    agoge_diagnostics_add_all(entry->notes, notes);
}

AgogeArray *agoge_picture_cache_load(AgogePictureCache *cache, const AgogeReadRequest *request,
                                     GError **error)
{
    g_autofree char *key = cache && !request->columns ? make_key(request) : NULL;

    if (!key)
        return agoge_value_load(request, error);
    for (const Entry *entry = cache->entries; entry < cache->entries + MAX_PICTURES; entry++) {
        if (g_strcmp0(entry->key, key) == 0) {
            agoge_diagnostics_add_all(request->notes, entry->notes);
            return agoge_array_copy(entry->picture, error);
        }
    }

    g_autoptr(AgogeDiagnostics) own_notes = agoge_diagnostics_new();
    AgogeReadRequest own = *request;
    unsigned n_files = request->other_files->len;

    own.notes = own_notes;
    AgogeArray *array = agoge_value_load(&own, error);
    agoge_diagnostics_add_all(request->notes, own_notes);
    /* The key would not change with the other files of a stack. */
    if (array && request->other_files->len == n_files)
        keep(cache, key, array, own_notes);
    return array;
}
