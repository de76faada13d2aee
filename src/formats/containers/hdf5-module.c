/* The module around libhdf5: its state, files, names and attributes. */
#include "formats/containers/hdf5-module.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_CACHE ((size_t)64 << 20)
#define MATLAB_BLOCK 512 /* before the HDF5 file */
#define MOST_TEXTS 64
#define LONGEST_TEXT 1024

static GMutex lock;
static char first_cause[256];

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *unused)
{
    /* For a full disk, the system's words are clearer than libhdf5's. */
    bool is_system = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;

    if (!*first_cause && entry->desc)
        g_strlcpy(first_cause, is_system ? g_strerror(errno) : entry->desc, sizeof first_cause);
    return 0;
}

/* Each later call clears libhdf5's own list of errors. */
static herr_t keep_cause(hid_t stack, void *unused)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_innermost, NULL);
}

bool hdf5_has_failed(void)
{
    return *first_cause != '\0';
}

void hdf5_forget(void)
{
    *first_cause = '\0';
    errno = 0;
}

Hdf5Turn hdf5_take_turn(void)
{
    Hdf5Turn turn;

    g_mutex_lock(&lock);
    H5Eget_auto2(H5E_DEFAULT, &turn.printer, &turn.printer_data);
    H5Eset_auto2(H5E_DEFAULT, keep_cause, NULL);
    H5PLget_loading_state(&turn.plugins);
    H5PLset_loading_state(0);
    hdf5_forget();
    return turn;
}

void hdf5_end_turn(Hdf5Turn *turn)
{
    H5PLset_loading_state(turn->plugins);
    H5Eset_auto2(H5E_DEFAULT, turn->printer, turn->printer_data);
    g_mutex_unlock(&lock);
}

void hdf5_release(hid_t *id)
{
    if (*id > 0)
        H5Idec_ref(*id);
    *id = H5I_INVALID_HID;
}

bool hdf5_fail(const AgogeHdf5File *file)
{
    unsigned intent = H5F_ACC_RDONLY;
    g_autofree char *cause =
        g_utf8_make_valid(*first_cause ? first_cause : "libhdf5 gives no cause", -1);

    if (*file->message)
        return false;
    if (file->id > 0)
        H5Fget_intent(file->id, &intent);
    return agoge_module_fail(
        file->message,
        file->is_new || intent != H5F_ACC_RDONLY ? "%s" : "the file is damaged or cut short (%s)",
        cause);
}

static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *other_file,
                          const char *other_name, unsigned *flags, hid_t access, void *file)
{
    g_autofree char *name = g_utf8_make_valid(other_file, -1);

    agoge_module_fail(
        ((AgogeHdf5File *)file)->message,
        "that is a link into the file '%s', which is not followed; name that file itself", name);
    return -1;
}

/* It may follow a block of the user's, of 512 bytes or a greater power of two. */
static bool has_signature(int fd)
{
    char bytes[8];

    for (off_t at = 0; pread(fd, bytes, sizeof bytes, at) == sizeof bytes; at = MAX(2 * at, 512)) {
        if (memcmp(bytes, "\x89HDF\r\n\x1a\n", sizeof bytes) == 0)
            return true;
    }
    return false;
}

/* For formats that share an extension with those that are HDF5. */
static bool fail_to_open(const AgogeHdf5File *file, const char *head)
{
    if (g_str_has_prefix(head, "CDF"))
        return agoge_module_fail(file->message,
                                 "it is classic NetCDF; convert it with nccopy -k nc4");
    if (file->flavour == AGOGE_HDF5_MATLAB && !g_str_has_prefix(head, "MATLAB 7.3") &&
        !g_str_has_prefix(head, "\x89HDF"))
        return agoge_module_fail(file->message,
                                 "it is no file of MATLAB 7.3; save it with save(..., '-v7.3')");
    if (g_str_has_prefix(head, "\x0e\x03\x13\x01"))
        return agoge_module_fail(file->message, "it is HDF4; convert it with h4toh5");
    if (!has_signature(file->fd))
        return agoge_module_fail(file->message, "it is not an HDF5 file");
    return hdf5_fail(file);
}

/* NetCDF adds only to files that keep the order in which things were made. */
static hid_t create_file(const AgogeHdf5File *file, const char *path, hid_t access)
{
    g_auto(Hdf5Id) creation = H5Pcreate(H5P_FILE_CREATE);

    if (file->flavour == AGOGE_HDF5_MATLAB)
        H5Pset_userblock(creation, MATLAB_BLOCK);
    if (file->flavour == AGOGE_HDF5_NETCDF) {
        H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
        H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    }
    return H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
}

/* A staged file has no name. The default driver looks one up, and the stdio driver does not. */
static bool start(AgogeHdf5File *file, bool is_writable)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file->fd);
    g_auto(Hdf5Id) access = H5Pcreate(H5P_FILE_ACCESS);
    char head[16] = {0};

    H5Pset_fapl_stdio(access);
    H5Pset_file_locking(access, false, true);
    H5Pset_fclose_degree(access, H5F_CLOSE_WEAK);
    file->is_new = pread(file->fd, head, sizeof head - 1, 0) == 0 && is_writable;
    file->id = file->is_new ? create_file(file, path, access)
                            : H5Fopen(path, is_writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access);
    if (file->id < 0)
        return file->is_new ? hdf5_fail(file) : fail_to_open(file, head);

    file->access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(file->access, 12421, CHUNK_CACHE, 1);
    if (g_str_has_prefix(head, "MATLAB"))
        file->flavour = AGOGE_HDF5_MATLAB;
    else if (hdf5_has_attribute(file->id, "_NCProperties"))
        file->flavour = AGOGE_HDF5_NETCDF;
    return H5Pset_elink_cb(file->access, refuse_link, file) >= 0 || hdf5_fail(file);
}

static bool write_matlab_header(const AgogeHdf5File *file)
{
    char header[128];

    g_snprintf(header, sizeof header, "%-116s",
               "MATLAB 7.3 MAT-file, Platform: GLNXA64, Created by: Agoge HDF5 schema 1.00 .");
    memcpy(header + 116, (char[12]){[9] = 2, 'I', 'M'}, 12);
    return pwrite(file->fd, header, sizeof header, 0) == sizeof header ||
           agoge_module_fail(file->message, "%s", g_strerror(errno));
}

static bool stop(AgogeHdf5File *file)
{
    unsigned intent = H5F_ACC_RDONLY;
    bool is_fine = file->id < 0 || H5Fget_intent(file->id, &intent) < 0 ||
                   intent == H5F_ACC_RDONLY || H5Fflush(file->id, H5F_SCOPE_LOCAL) >= 0 ||
                   hdf5_fail(file);

    hdf5_release(&file->memory_type);
    hdf5_release(&file->dataset);
    hdf5_release(&file->access);
    if (file->id > 0 && H5Fclose(file->id) < 0) {
        file->id = H5I_INVALID_HID;
        is_fine = hdf5_fail(file);
    }
    is_fine = is_fine &&
              (!file->is_new || file->flavour != AGOGE_HDF5_MATLAB || write_matlab_header(file));
    g_free(file);
    return is_fine;
}

static AgogeHdf5File *open_file(int fd, AgogeHdf5Flavour flavour, bool is_writable,
                                const AgogeTypeMakers *types, char **message)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    AgogeHdf5File *file = g_new(AgogeHdf5File, 1);

    hdf5_add_lzf();
    *file = (AgogeHdf5File){message, types, flavour, fd};
    if (start(file, is_writable))
        return file;
    file->is_new = false;
    stop(file);
    return NULL;
}

static bool close_file(AgogeHdf5File *file)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    return stop(file);
}

/* libhdf5 fails for a name whose groups are missing, just as it does for damage. */
H5I_type_t hdf5_find(AgogeHdf5File *file, const char *name)
{
    H5I_type_t kind = H5I_GROUP;

    for (const char *end = name; name[1] && *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *part = g_strndup(name, (size_t)(end - name));
        htri_t exists = kind == H5I_GROUP ? H5Lexists(file->id, part, file->access) : 0;
        if (exists > 0)
            exists = H5Oexists_by_name(file->id, part, file->access);

        g_auto(Hdf5Id) object =
            exists > 0 ? H5Oopen(file->id, part, file->access) : H5I_INVALID_HID;
        if (object < 0) {
            if (exists != 0)
                hdf5_fail(file);
            return H5I_BADID;
        }
        kind = H5Iget_type(object);
    }
    return kind;
}

static bool has(AgogeHdf5File *file, const char *name)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    return hdf5_find(file, name) == H5I_DATASET;
}

bool hdf5_has_attribute(hid_t object, const char *name)
{
    return H5Aexists(object, name) > 0;
}

static hid_t open_attribute(hid_t object, const char *name, size_t *count)
{
    hid_t attribute =
        hdf5_has_attribute(object, name) ? H5Aopen(object, name, H5P_DEFAULT) : H5I_INVALID_HID;
    g_auto(Hdf5Id) space = attribute > 0 ? H5Aget_space(attribute) : H5I_INVALID_HID;
    hssize_t points = space > 0 ? H5Sget_simple_extent_npoints(space) : 0;

    *count = (size_t)MAX(points, 0);
    return attribute;
}

GStrv hdf5_get_texts(hid_t object, const char *name)
{
    size_t count;
    g_auto(Hdf5Id) attribute = open_attribute(object, name, &count);
    g_auto(Hdf5Id) type =
        count > 0 && count <= MOST_TEXTS ? H5Aget_type(attribute) : H5I_INVALID_HID;
    if (type < 0 || H5Tget_class(type) != H5T_STRING || H5Tget_size(type) > LONGEST_TEXT)
        return NULL;

    bool is_variable = H5Tis_variable_str(type) > 0;
    size_t size = is_variable ? sizeof(char *) : H5Tget_size(type);
    g_autofree void *stored = g_malloc0_n(count + 1, size);
    if (H5Aread(attribute, type, stored) < 0)
        return NULL;

    GStrv texts = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        char *own = is_variable ? ((char **)stored)[i] : (char *)stored + i * size;
        g_autofree char *text = g_strndup(own ? own : "", is_variable ? LONGEST_TEXT : size);
        texts[i] = g_strstrip(g_utf8_make_valid(text, -1));
        if (is_variable)
            H5free_memory(own);
    }
    return texts;
}

const char *hdf5_get_text(hid_t object, const char *name)
{
    g_auto(GStrv) texts = hdf5_get_texts(object, name);
    return texts && **texts ? g_intern_string(*texts) : NULL;
}

size_t hdf5_get_numbers(hid_t object, const char *name, hid_t type, void *numbers, size_t capacity)
{
    size_t count;
    g_auto(Hdf5Id) attribute = open_attribute(object, name, &count);
    g_auto(Hdf5Id) own = count > 0 && count <= capacity ? H5Aget_type(attribute) : H5I_INVALID_HID;
    H5T_class_t class = own > 0 ? H5Tget_class(own) : H5T_NO_CLASS;
    bool fits = H5Tget_class(type) == H5T_VLEN ? class == H5T_VLEN
                                               : class == H5T_INTEGER || class == H5T_FLOAT;

    return fits && H5Aread(attribute, type, numbers) >= 0 ? count : 0;
}

/* A count of 0 stands for one value that is no list. */
bool hdf5_set_numbers(hid_t object, const char *name, hid_t type, const void *numbers, size_t count)
{
    g_auto(Hdf5Id) space =
        count ? H5Screate_simple(1, &(hsize_t){count}, NULL) : H5Screate(H5S_SCALAR);
    g_auto(Hdf5Id) attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);

    return attribute > 0 && H5Awrite(attribute, type, numbers) >= 0;
}

bool hdf5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count)
{
    g_auto(Hdf5Id) type = H5Tcopy(H5T_C_S1);

    return H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
           hdf5_set_numbers(object, name, type, texts, count);
}

bool hdf5_set_text(hid_t object, const char *name, const char *text)
{
    g_auto(Hdf5Id) type = H5Tcopy(H5T_C_S1);

    return H5Tset_size(type, strlen(text)) >= 0 &&
           H5Tset_cset(type, g_str_is_ascii(text) ? H5T_CSET_ASCII : H5T_CSET_UTF8) >= 0 &&
           hdf5_set_numbers(object, name, type, text, 0);
}

const AgogeHdf5Module *agoge_get_hdf5_module(void)
{
    static const AgogeHdf5Module module = {open_file,  close_file, hdf5_list,       has,
                                           hdf5_pick,  hdf5_read,  hdf5_may_create, hdf5_create,
                                           hdf5_write, hdf5_label};

    /* At exit, libhdf5 would try again to close a file on a full disk, and crash. */
    H5dont_atexit();
    return &module;
}
