/* Finds and reads datasets. */
#include <math.h>
#include <string.h>

#include "formats/containers/hdf5-module.h"

/* A dataset may be sparse. One that lacks more than this, and nearly all, was never written. */
#define MOST_UNWRITTEN ((double)(256 << 20))

typedef struct {
    AgogeHdf5File *file;
    GPtrArray *arrays, *others;
} DatasetListing;

bool hdf5_is_scale(hid_t dataset)
{
    return g_strcmp0(hdf5_get_text(dataset, "CLASS"), "DIMENSION_SCALE") == 0;
}

bool hdf5_is_bare_dimension(hid_t dataset)
{
    return g_str_has_prefix(hdf5_get_text(dataset, "NAME") ?: "", HDF5_BARE_DIMENSION);
}

/* Cells, objects and the parts of a sparse matrix are datasets too. */
static bool is_matlab_array(hid_t dataset)
{
    static const char *const classes[] = {"double",  "single", "int8",   "uint8", "int16",
                                          "uint16",  "int32",  "uint32", "int64", "uint64",
                                          "logical", "char",   NULL};
    return g_strv_contains(classes, hdf5_get_text(dataset, "MATLAB_class") ?: "");
}

static bool is_virtual(hid_t dataset)
{
    g_auto(Hdf5Id) creation = H5Dget_create_plist(dataset);
    return H5Pget_layout(creation) == H5D_VIRTUAL;
}

static herr_t list_link(hid_t root, const char *name, const H5L_info_t *link, void *data)
{
    DatasetListing *listing = data;
    const AgogeHdf5File *file = listing->file;
    if (link->type != H5L_TYPE_HARD || (file->flavour == AGOGE_HDF5_MATLAB && *name == '#'))
        return 0;

    g_auto(Hdf5Id) object = H5Oopen(root, name, file->access);
    if (object < 0 || H5Iget_type(object) != H5I_DATASET)
        return object < 0 ? -1 : 0;
    if (hdf5_is_bare_dimension(object) ||
        (file->flavour == AGOGE_HDF5_MATLAB && !is_matlab_array(object)))
        return 0;

    g_auto(Hdf5Id) type = H5Dget_type(object);
    AgogeArrayForm form;
    g_auto(Hdf5Id) memory = hdf5_describe_element(file, type, &form);
    /* To tell a virtual dataset's size, libhdf5 would open its sources. */
    g_auto(Hdf5Id) space = is_virtual(object) ? H5I_INVALID_HID : H5Dget_space(object);
    bool is_array = memory > 0 && !(form.flags & AGOGE_ARRAY_TEXT) && !hdf5_is_scale(object) &&
                    (space < 0 || H5Sget_simple_extent_ndims(space) > 0);
    g_ptr_array_add(is_array ? listing->arrays : listing->others, g_strconcat("/", name, NULL));
    return 0;
}

GStrv hdf5_list(AgogeHdf5File *file)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) others = g_ptr_array_new_null_terminated(1, g_free, TRUE);

    if (H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, list_link,
                 &(DatasetListing){file, arrays, others}) < 0) {
        hdf5_fail(file);
        return NULL;
    }
    return g_strdupv((char **)(arrays->len > 0 ? arrays : others)->pdata);
}

static bool check_filters(const AgogeHdf5File *file, hid_t creation)
{
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter = H5Pget_filter2(creation, (unsigned)i, NULL, &(size_t){0}, NULL,
                                             sizeof name, name, NULL);
        g_autofree char *valid =
            g_str_to_ascii(g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, ' '), "C");
        if (filter >= H5Z_FILTER_RESERVED && H5Zfilter_avail(filter) <= 0)
            return agoge_module_fail(
                file->message,
                "its filter %d (%.24s) is a plug-in, and none is loaded; copy the file "
                "with h5repack -f GZIP=1",
                filter, g_strstrip(valid));
    }
    return true;
}

/* The bytes that the file has data for. */
static double measure_written(hid_t dataset, hid_t creation, hid_t space, double element_size)
{
    hsize_t chunk[H5S_MAX_RANK], count = 0;
    double size = element_size;

    if (H5Pget_layout(creation) != H5D_CHUNKED)
        return (double)H5Dget_storage_size(dataset);
    for (int axis = H5Pget_chunk(creation, H5S_MAX_RANK, chunk); axis-- > 0;)
        size *= (double)chunk[axis];
    H5Dget_num_chunks(dataset, space, &count);
    return size * (double)count;
}

static bool check_size(const AgogeHdf5File *file, hid_t dataset, hid_t creation)
{
    g_auto(Hdf5Id) space = H5Dget_space(dataset);
    g_auto(Hdf5Id) type = H5Dget_type(dataset);
    hsize_t sizes[H5S_MAX_RANK], file_size = 0;
    double claimed = H5Sget_simple_extent_type(space) == H5S_NULL ? 0 : (double)H5Tget_size(type);

    for (int axis = H5Sget_simple_extent_dims(space, sizes, NULL); axis-- > 0;)
        claimed *= (double)sizes[axis];
    H5Fget_filesize(file->id, &file_size);

    bool is_chunked = H5Pget_layout(creation) == H5D_CHUNKED;
    double held = is_chunked && claimed <= MOST_UNWRITTEN
                      ? claimed
                      : measure_written(dataset, creation, space, (double)H5Tget_size(type));
    if (!is_chunked && held > 0 && (held < claimed || claimed > (double)file_size))
        held = MIN(held, (double)file_size);
    else if (claimed - held <= MOST_UNWRITTEN || held * 100 > claimed)
        return true;

    g_autofree char *claim =
        g_format_size_full((guint64)MIN(claimed, 0x1p63), G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *truth = g_format_size_full((guint64)held, G_FORMAT_SIZE_IEC_UNITS);
    return agoge_module_fail(file->message,
                             "it is damaged or was never written: it claims %s, but holds %s",
                             claim, truth);
}

bool hdf5_check_storage(const AgogeHdf5File *file, hid_t dataset)
{
    g_auto(Hdf5Id) creation = H5Dget_create_plist(dataset);

    if (creation < 0)
        return hdf5_fail(file);
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        return agoge_module_fail(
            file->message,
            "it is a virtual dataset, whose sources are not followed; name one of those");
    if (H5Pget_external_count(creation) != 0)
        return agoge_module_fail(file->message, "its data are stored in other files, which are "
                                                "not followed; copy it with h5repack -l CONTI");
    return check_filters(file, creation) && check_size(file, dataset, creation);
}

/* NetCDF's own mark for what was never written. Bytes have none. */
static void add_default_fill(AgogePacking *packing, AgogeScalar scalar)
{
    static const union {
        int16_t s;
        uint16_t us;
        int32_t i;
        uint32_t ui;
        int64_t l;
        uint64_t ul;
        float f;
        double d;
    } fills[] = {[AGOGE_SHORT] = {.s = -32767},        [AGOGE_USHORT] = {.us = UINT16_MAX},
                 [AGOGE_INT] = {.i = -INT32_MAX},      [AGOGE_UINT] = {.ui = UINT32_MAX},
                 [AGOGE_LONG] = {.l = -INT64_MAX + 1}, [AGOGE_ULONG] = {.ul = UINT64_MAX - 1},
                 [AGOGE_FLOAT] = {.f = 0x1.ep122f},    [AGOGE_DOUBLE] = {.d = 0x1.ep122}};

    if (fills[scalar].ul != 0)
        packing->missing[packing->n_missing++] = fills[scalar].ul;
}

/* The values of an attribute that the stored type holds exactly; netCDF4-python ignores others. */
static size_t get_stored_values(const AgogeHdf5File *file, const char *name, uint64_t *bits,
                                double *values, size_t capacity)
{
    uint64_t packed[AGOGE_MOST_MISSING], back[AGOGE_MOST_MISSING];
    size_t size = H5Tget_size(file->memory_type);
    size_t count = hdf5_get_numbers(file->dataset, name, H5T_NATIVE_DOUBLE, values, capacity);

    if (count == 0 ||
        hdf5_get_numbers(file->dataset, name, file->memory_type, packed, capacity) != count)
        return 0;
    memcpy(back, packed, count * size);
    H5Tconvert(file->memory_type, H5T_NATIVE_DOUBLE, count, back, NULL, H5P_DEFAULT);
    for (size_t i = 0; i < count; i++) {
        double held;
        memcpy(&held, &back[i], sizeof held);
        if (held != values[i] && !isnan(held))
            return 0;
        bits[i] = 0;
        memcpy(&bits[i], (uint8_t *)packed + i * size, size);
    }
    return count;
}

static void read_limits(const AgogeHdf5File *file, AgogePacking *packing)
{
    uint64_t bits[2];
    double range[2];

    packing->least = -INFINITY;
    packing->most = INFINITY;
    if (get_stored_values(file, "valid_min", bits, range, 1))
        packing->least = range[0];
    if (get_stored_values(file, "valid_max", bits, range, 1))
        packing->most = range[0];
    if (get_stored_values(file, "valid_range", bits, range, 2) == 2) {
        packing->least = range[0];
        packing->most = range[1];
    }
}

static bool read_factor(hid_t dataset, const char *name, double *number, AgogePacking *packing)
{
    if (hdf5_get_numbers(dataset, name, H5T_NATIVE_DOUBLE, number, 1) == 0)
        return false;

    g_auto(Hdf5Id) attribute = H5Aopen(dataset, name, H5P_DEFAULT);
    g_auto(Hdf5Id) type = H5Aget_type(attribute);
    packing->is_packed_in_floats &=
        H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    return true;
}

static void read_packing(const AgogeHdf5File *file, AgogeDatasetFacts *facts)
{
    static const AgogeScalar unsigned_twins[] = {
        [1] = AGOGE_UCHAR, [2] = AGOGE_USHORT, [4] = AGOGE_UINT, [8] = AGOGE_ULONG};
    const AgogeType *type = facts->form.type;
    AgogePacking *packing = &facts->packing;
    double values[AGOGE_MOST_MISSING];

    *packing = (AgogePacking){.scale = 1, .is_packed_in_floats = true};
    packing->is_packed = read_factor(file->dataset, "scale_factor", &packing->scale, packing);
    packing->is_packed |= read_factor(file->dataset, "add_offset", &packing->offset, packing);
    packing->n_missing =
        (unsigned)get_stored_values(file, "_FillValue", packing->missing, values, 1);

    bool has_fill = packing->n_missing > 0;
    packing->n_missing +=
        (unsigned)get_stored_values(file, "missing_value", packing->missing + packing->n_missing,
                                    values, AGOGE_MOST_MISSING - 1);
    read_limits(file, packing);
    packing->is_declared =
        packing->n_missing > 0 || isfinite(packing->least) || isfinite(packing->most);

    bool is_unsigned =
        g_ascii_strcasecmp(hdf5_get_text(file->dataset, "_Unsigned") ?: "", "true") == 0 &&
        H5Tget_class(file->memory_type) == H5T_INTEGER;
    if (!has_fill && !is_unsigned)
        add_default_fill(packing, type->scalar);
    if (!is_unsigned)
        return;
    facts->form.type = file->types->number(unsigned_twins[type->size], 1);
    packing->least += packing->least < 0 ? ldexp(1, 8 * (int)type->size) : 0;
    packing->most += packing->most < 0 ? ldexp(1, 8 * (int)type->size) : 0;
}

static herr_t find_other_attribute(hid_t dataset, const char *name, const H5A_info_t *about,
                                   void *unused)
{
    static const char *const own[] = {
        "DIMENSION_LABELS", "axis_starts",  "axis_steps", "axis_units",
        "element_size_um",  "MATLAB_class", NULL};
    return !g_strv_contains(own, name);
}

static bool describe_axes(const AgogeHdf5File *file, AgogeDatasetFacts *facts)
{
    g_auto(Hdf5Id) space = H5Dget_space(file->dataset);
    AgogeShape *shape = &facts->form.shape;
    AgogeAxisScale scales[H5S_MAX_RANK] = {0};
    hsize_t sizes[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(space, sizes, NULL);

    if (rank < 0)
        return hdf5_fail(file);
    if (H5Sget_simple_extent_type(space) == H5S_NULL ||
        hdf5_has_attribute(file->dataset, "MATLAB_empty"))
        return agoge_module_fail(file->message, "it is empty");
    if (shape->rank + (unsigned)rank > AGOGE_MAX_RANK)
        return agoge_module_fail(file->message, "it has more than %d dimensions", AGOGE_MAX_RANK);
    if (!hdf5_read_axes(file, sizes, (unsigned)rank, scales))
        return false;
    for (int i = 0; i < rank; i++) {
        int axis = facts->flavour == AGOGE_HDF5_MATLAB ? i : rank - 1 - i;
        facts->form.calibration.axes[shape->rank] = scales[axis];
        shape->size[shape->rank++] = sizes[axis];
    }
    return true;
}

bool hdf5_pick(AgogeHdf5File *file, const char *name, AgogeDatasetFacts *facts)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();

    *facts = (AgogeDatasetFacts){.flavour = file->flavour};
    file->dataset = H5Dopen2(file->id, name, file->access);
    if (file->dataset < 0)
        return hdf5_fail(file);
    if (!hdf5_check_storage(file, file->dataset))
        return false;
    if (hdf5_is_bare_dimension(file->dataset))
        return agoge_module_fail(file->message, "it is a dimension, and has no values");
    if (hdf5_has_attribute(file->dataset, "_Netcdf4Coordinates") ||
        hdf5_has_attribute(file->dataset, "_Netcdf4Dimid"))
        facts->flavour = AGOGE_HDF5_NETCDF;
    if (facts->flavour == AGOGE_HDF5_MATLAB && !is_matlab_array(file->dataset))
        return agoge_module_fail(
            file->message,
            "it is a cell, an object or part of a sparse matrix, and no plain array");

    g_auto(Hdf5Id) type = H5Dget_type(file->dataset);
    file->memory_type = hdf5_describe_element(file, type, &facts->form);
    if (file->memory_type < 0)
        return agoge_module_fail(file->message, "no OpenCL type holds its elements: they vary "
                                                "in length, are references, or are damaged");
    facts->n_inner_axes = file->n_inner_axes = facts->form.shape.rank;
    if (facts->flavour == AGOGE_HDF5_NETCDF && facts->n_inner_axes == 0 &&
        facts->form.type->kind == AGOGE_TYPE_NUMBER)
        read_packing(file, facts);
    facts->has_metadata = H5Aiterate2(file->dataset, H5_INDEX_NAME, H5_ITER_NATIVE, NULL,
                                      find_other_attribute, NULL) != 0;
    return describe_axes(file, facts);
}

bool hdf5_select(const AgogeHdf5File *file, const AgogeArrayRegion *region, hid_t *stored,
                 hid_t *memory)
{
    hsize_t first[AGOGE_MAX_RANK], count[AGOGE_MAX_RANK];
    unsigned rank = region->shape.rank - file->n_inner_axes;

    for (unsigned axis = 0; axis < rank; axis++) {
        first[axis] = region->first[region->shape.rank - 1 - axis];
        count[axis] = region->shape.size[region->shape.rank - 1 - axis];
    }
    *stored = H5Dget_space(file->dataset);
    *memory = H5Screate_simple((int)rank, count, NULL);
    return rank == 0 || H5Sselect_hyperslab(*stored, H5S_SELECT_SET, first, NULL, count, NULL) >= 0;
}

bool hdf5_read(AgogeHdf5File *file, const AgogeArrayRegion *region, void *out)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    g_auto(Hdf5Id) stored = H5I_INVALID_HID;
    g_auto(Hdf5Id) memory = H5I_INVALID_HID;
    g_auto(Hdf5Id) creation = H5Dget_create_plist(file->dataset);
    H5D_fill_time_t when = H5D_FILL_TIME_IFSET;
    H5D_fill_value_t fill = H5D_FILL_VALUE_DEFAULT;

    g_clear_pointer(file->message, g_free);
    if (!hdf5_select(file, region, &stored, &memory))
        return hdf5_fail(file);
    /* Without a fill value, libhdf5 leaves alone the memory for what was never written. */
    H5Pget_fill_time(creation, &when);
    H5Pfill_value_defined(creation, &fill);
    if (when == H5D_FILL_TIME_NEVER || fill == H5D_FILL_VALUE_UNDEFINED)
        memset(out, 0,
               (size_t)H5Sget_simple_extent_npoints(memory) * H5Tget_size(file->memory_type));
    return H5Dread(file->dataset, file->memory_type, memory, stored, H5P_DEFAULT, out) >= 0 ||
           hdf5_fail(file);
}
