#include "value/value.h"

#include <agoge/unstable/support.h>
#include <sys/stat.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/pixels.h"

#define MOST_NAMES_COMPARED 10000
#define MAX_PICTURES 4
#define MAX_PICTURE_BYTES (128 << 20)

/* A file system's clock may be this coarse, so a younger file could change and keep its time. */
#define SETTLED_S 2

static char *suggest_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const char *entry;

    while (listing && names->len < MOST_NAMES_COMPARED && (entry = g_dir_read_name(listing)))
        g_ptr_array_add(names, g_strdup(entry));
    return g_strdup(agoge_suggest(name, (const char *const *)names->pdata));
}

AgogeArray *agoge_value_load(const AgogeReadRequest *request, GError **error)
{
    g_autofree char *path = agoge_path_get_file(request->path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *target = exists ? NULL : g_file_read_link(path, NULL);
    g_autofree char *similar = exists || target ? NULL : suggest_file(path);

    if (target)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "cannot read '%s': it links to '%s', which is missing", path,
                               target);
    if (similar)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "cannot read '%s': No such file; did you mean '%s'?", path, similar);
    return agoge_format_read(request, error);
}

static size_t count_channels(const AgogeArray *array)
{
    bool has_channels = agoge_array_get_flags(array) & AGOGE_ARRAY_CHANNELS;
    return has_channels ? agoge_array_get_shape(array)->size[0] : 1;
}

/* Only RGB and RGBA are made, and anything but a picture stays as it is. */
static AgogeArray *with_channels(AgogeArray *array, size_t channels, AgogeDiagnostics *notes,
                                 GError **error)
{
    AgogeArrayFlags flags = agoge_array_get_flags(array);
    if (!(flags & AGOGE_ARRAY_PICTURE) || agoge_array_get_type(array)->width != 1 ||
        count_channels(array) == channels || channels < 3 || channels > 4)
        return agoge_array_ref(array);

    unsigned rank = agoge_array_get_shape(array)->rank - ((flags & AGOGE_ARRAY_CHANNELS) != 0);
    AgogeImageFormat from;
    AgogeShape size;
    if (!agoge_pixels_describe(array, rank, &from, &size, error))
        return NULL;

    AgogeImageFormat to = from;
    to.channels = (unsigned)channels;
    if (channels == 3 && agoge_pixels_have_alpha(from.channels, from.depth))
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL,
                              "a picture's alpha channel is left out, to fit three channels");
    return agoge_pixels_convert(array, &size, from, to, notes, error);
}

AgogeArray *agoge_value_fit(AgogeArray *array, const AgogeType *type, AgogeDiagnostics *notes,
                            GError **error)
{
    g_autoptr(GArray) leaves = agoge_type_list_places(type, NULL);
    g_autoptr(AgogeArray) fitted = with_channels(array, leaves ? leaves->len : 0, notes, error);
    return fitted ? agoge_array_convert(fitted, type, error) : NULL;
}

/* `model` (may be NULL) gives the shape and the channels that the text leaves open. */
static AgogeArray *make_array(const char *text, const AgogeType *type, const char *name,
                              const AgogeArray *model, AgogeDiagnostics *notes, GError **error)
{
    bool is_symbol = model && agoge_array_get_flags(model) & AGOGE_ARRAY_TEXT;
    g_auto(AgogeValue) value = {0};

    if (!agoge_value_read(text, type, name, is_symbol, &value, error))
        return NULL;
    if (value.data)
        return agoge_array_ref(value.data);
    if (value.like && !model)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "like:%s works only for a kernel's argument", value.like);
    if (!value.path) {
        bool takes_shape = model && value.shape.rank == 0;
        return agoge_generator_make(&value.generator, type,
                                    takes_shape ? agoge_array_get_shape(model) : &value.shape,
                                    error);
    }

    AgogeReadRequest request = {value.path, type, NULL, notes, agoge_picture_use_for_type(type)};
    request.is_symbol = is_symbol;
    if (model && count_channels(model) >= 3)
        request.use = AGOGE_PICTURE_COLOURS;

    g_autoptr(AgogeArray) loaded = agoge_value_load(&request, error);
    g_autoptr(AgogeArray) widened =
        loaded ? with_channels(loaded, model ? count_channels(model) : 1, notes, error) : NULL;
    return widened ? agoge_value_fit(widened, type, notes, error) : NULL;
}

AgogeArray *agoge_value_parse(const char *text, const AgogeType *type, GError **error)
{
    return make_array(text, type, "", NULL, NULL, error);
}

AgogeArray *agoge_value_parse_expected(const char *text, const char *name, const AgogeArray *actual,
                                       AgogeDiagnostics *notes, GError **error)
{
    return make_array(text, agoge_array_get_type(actual), name, actual, notes, error);
}

typedef struct {
    char *key;
    AgogeArray *picture;
    AgogeDiagnostics *notes;
} KeptPicture;

struct AgogePictureCache {
    KeptPicture entries[MAX_PICTURES]; /* with no key until they are used */
    size_t n_kept; /* in all, so far; a new picture takes the place of the oldest */
};

static void entry_clear(KeptPicture *entry)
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
    KeptPicture *entry = &cache->entries[cache->n_kept++ % MAX_PICTURES];
    entry_clear(entry);
    *entry = (KeptPicture){g_strdup(key), copy, agoge_diagnostics_new()};
    agoge_diagnostics_add_all(entry->notes, notes);
}

AgogeArray *agoge_picture_cache_load(AgogePictureCache *cache, const AgogeReadRequest *request,
                                     GError **error)
{
    g_autofree char *key =
        cache && !request->columns && !request->selection ? make_key(request) : NULL;

    if (!key)
        return agoge_value_load(request, error);
    for (const KeptPicture *entry = cache->entries; entry < cache->entries + MAX_PICTURES;
         entry++) {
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
