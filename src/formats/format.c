#include "formats/format.h"

#include "model/error.h"
#include "model/text.h"

static const AgogeFormat *const formats[] = {
    &agoge_format_npy, &agoge_format_csv,  &agoge_format_json,    &agoge_format_ibw,
    &agoge_format_itx, &agoge_format_bin,  &agoge_format_picture, &agoge_format_tiff,
    &agoge_format_npz, &agoge_format_hdf5,
};

typedef enum {
    READING,
    WRITING
} Direction;

static const char *const *extensions_of(const AgogeFormat *format, Direction direction)
{
    return direction == WRITING && *format->writable ? format->writable : format->extensions;
}

static const char *const *list_extensions(Direction direction)
{
    static const char *const *lists[2];

    if (g_once_init_enter(&lists[direction])) {
        GPtrArray *list = g_ptr_array_new_null_terminated(0, NULL, TRUE);
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
            for (const char *const *name = extensions_of(formats[i], direction); *name; name++)
                g_ptr_array_add(list, (char *)*name);
        }
        g_once_init_leave(&lists[direction], (const char *const *)g_ptr_array_free(list, FALSE));
    }
    return lists[direction];
}

const char *const *agoge_get_readable_extensions(void)
{
    return list_extensions(READING);
}

const char *const *agoge_get_writable_extensions(void)
{
    return list_extensions(WRITING);
}

bool agoge_extension_is_container(const char *extension)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i]->merge && g_strv_contains(formats[i]->extensions, extension))
            return true;
    }
    return false;
}

bool agoge_path_is_readable(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    return g_strv_contains(list_extensions(READING), extension);
}

/* The nearest way to the data of formats that people often try. */
static const struct {
    const char *extensions[5];
    const char *advice;
} substitutes[] = {
    {{"xlsx", "xls", "ods"}, "export the sheet as CSV"},
    {{"pxp"}, "save each wave as .ibw"},
    {{"dat", "raw"}, "name it .txt if it is a table, or .bin if it is raw bytes"},
};

static const AgogeFormat *find(const char *path, Direction direction, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(path);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strv_contains(extensions_of(formats[i], direction), extension))
            return formats[i];
    }
    for (size_t i = 0; direction == READING && i < G_N_ELEMENTS(substitutes); i++) {
        if (g_strv_contains(substitutes[i].extensions, extension))
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "cannot read '%s': .%s is not a known format; %s", path,
                                   extension, substitutes[i].advice);
    }

    g_autofree char *known = agoge_join_words(list_extensions(direction), "or");
    return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                           "cannot %s '%s': the extension picks the format, and must be %s%s",
                           direction == READING ? "read" : "write", path, known,
                           direction == READING ? ""
                                                : "; a run can also save a movie as mp4 or gif");
}

const AgogeFormat *agoge_format_find_writer(const char *path, GError **error)
{
    return find(path, WRITING, error);
}

const AgogeFormat *agoge_format_find_reader(const char *path, GError **error)
{
    return find(path, READING, error);
}
