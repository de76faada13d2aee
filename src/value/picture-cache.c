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
    GPtrArray *entries; /* the oldest first */
};

static void free_entry(void *data)
{
    Entry *entry = data;

    g_free(entry->key);
    agoge_array_unref(entry->picture);
    agoge_diagnostics_free(entry->notes);
    g_free(entry);
}

AgogePictureCache *agoge_picture_cache_new(void)
{
    AgogePictureCache *cache = g_new(AgogePictureCache, 1);

    cache->entries = g_ptr_array_new_with_free_func(free_entry);
    return cache;
}

void agoge_picture_cache_free(AgogePictureCache *cache)
{
    g_ptr_array_unref(cache->entries);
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
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_strdup(key), copy, agoge_diagnostics_new()};
    agoge_diagnostics_add_all(entry->notes, notes);
    if (cache->entries->len == MAX_PICTURES)
        g_ptr_array_remove_index(cache->entries, 0);
    g_ptr_array_add(cache->entries, entry);
}

AgogeArray *agoge_picture_cache_load(AgogePictureCache *cache, const AgogeReadRequest *request,
                                     GError **error)
{
    g_autofree char *key = cache && !request->columns ? make_key(request) : NULL;

    if (!key)
        return agoge_value_load(request, error);
    for (unsigned i = 0; i < cache->entries->len; i++) {
        const Entry *entry = cache->entries->pdata[i];
        if (g_str_equal(entry->key, key)) {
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
