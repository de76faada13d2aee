/* Makes datasets, and describes their axes as each flavour's own readers expect. */
#include <hdf5_hl.h>
#include <math.h>
#include <string.h>

#include "formats/containers/hdf5-module.h"

#define KEEPS_ORDER (H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED)

/* The form's axis that is the dataset's. */
static unsigned get_own_axis(const AgogeHdf5File *file, unsigned rank, unsigned axis)
{
    return file->flavour == AGOGE_HDF5_MATLAB ? axis : rank - 1 - axis;
}

static bool check_name(AgogeHdf5File *file, const char *name)
{
    H5I_type_t kind = hdf5_find(file, name);
    g_auto(Hdf5Id) old =
        kind == H5I_DATASET ? H5Dopen2(file->id, name, file->access) : H5I_INVALID_HID;

    if (*file->message)
        return false;
    if (kind != H5I_BADID && kind != H5I_DATASET)
        return agoge_module_fail(file->message,
                                 "'%s' is a group there; name a dataset in it, or another", name);
    if (old > 0 && hdf5_is_scale(old))
        return agoge_module_fail(
            file->message, "'%s' is an axis of other datasets there; choose another name", name);
    for (const char *end = name; (end = strchr(end + 1, '/'));) {
        g_autofree char *parent = g_strndup(name, (size_t)(end - name));
        if (hdf5_find(file, parent) == H5I_DATASET)
            return agoge_module_fail(file->message, "'%s' is a dataset there, and no group",
                                     parent);
    }
    return true;
}

bool hdf5_may_create(AgogeHdf5File *file, const char *name)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    return check_name(file, name);
}

/* Its scales list the datasets that use them. */
static bool remove_old(AgogeHdf5File *file, const char *name)
{
    if (hdf5_find(file, name) != H5I_DATASET)
        return true;

    g_auto(Hdf5Id) old = H5Dopen2(file->id, name, file->access);
    g_auto(Hdf5Id) type = H5Tvlen_create(H5T_STD_REF_OBJ);
    hvl_t lists[H5S_MAX_RANK];
    H5L_info_t link;
    H5O_info_t object;
    bool is_last_name = H5Lget_info(file->id, name, &link, file->access) >= 0 &&
                        link.type == H5L_TYPE_HARD && H5Oget_info(old, &object) >= 0 &&
                        object.rc == 1;
    size_t rank =
        is_last_name ? hdf5_get_numbers(old, "DIMENSION_LIST", type, lists, H5S_MAX_RANK) : 0;

    for (unsigned axis = 0; axis < rank; axis++) {
        for (size_t i = 0; i < lists[axis].len; i++) {
            g_auto(Hdf5Id) scale =
                H5Rdereference2(old, H5P_DEFAULT, H5R_OBJECT, (hobj_ref_t *)lists[axis].p + i);
            H5DSdetach_scale(old, scale, axis);
        }
        H5free_memory(lists[axis].p);
    }
    hdf5_forget();
    return H5Ldelete(file->id, name, file->access) >= 0;
}

static bool make_groups(AgogeHdf5File *file, const char *name)
{
    g_auto(Hdf5Id) creation = H5Pcreate(H5P_GROUP_CREATE);

    if (file->flavour == AGOGE_HDF5_NETCDF)
        H5Pset_link_creation_order(creation, KEEPS_ORDER);
    for (const char *end = name; (end = strchr(end + 1, '/'));) {
        g_autofree char *parent = g_strndup(name, (size_t)(end - name));
        if (hdf5_find(file, parent) == H5I_GROUP)
            continue;
        g_auto(Hdf5Id) group = H5Gcreate2(file->id, parent, H5P_DEFAULT, creation, H5P_DEFAULT);
        if (group < 0)
            return false;
    }
    return true;
}

static hid_t make_space(const AgogeHdf5File *file, const AgogeShape *shape)
{
    hsize_t sizes[AGOGE_MAX_RANK];

    for (unsigned axis = 0; axis < shape->rank; axis++)
        sizes[axis] = shape->size[get_own_axis(file, shape->rank, axis)];
    return H5Screate_simple((int)shape->rank, sizes, NULL);
}

bool hdf5_create(AgogeHdf5File *file, const char *name, const AgogeArrayForm *form)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    g_auto(Hdf5Id) creation = H5Pcreate(H5P_DATASET_CREATE);
    g_auto(Hdf5Id) space = make_space(file, &form->shape);

    hdf5_release(&file->dataset);
    hdf5_release(&file->memory_type);
    file->memory_type = hdf5_make_type(form->type);
    if (file->memory_type < 0)
        return agoge_module_fail(
            file->message,
            "HDF5 holds no unions, nor lists of 3-vectors in a struct; use .npy or .npz");
    H5Pset_obj_track_times(creation, false);
    if (file->flavour == AGOGE_HDF5_NETCDF)
        H5Pset_attr_creation_order(creation, KEEPS_ORDER);
    if (check_name(file, name) && remove_old(file, name) && make_groups(file, name))
        file->dataset = H5Dcreate2(file->id, name, file->memory_type, space, H5P_DEFAULT, creation,
                                   file->access);
    return file->dataset > 0 || hdf5_fail(file);
}

bool hdf5_write(AgogeHdf5File *file, const AgogeArrayRegion *region, const void *elements)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();
    g_auto(Hdf5Id) stored = H5I_INVALID_HID;
    g_auto(Hdf5Id) memory = H5I_INVALID_HID;

    return (hdf5_select(file, region, &stored, &memory) &&
            H5Dwrite(file->dataset, file->memory_type, memory, stored, H5P_DEFAULT, elements) >=
                0) ||
           hdf5_fail(file);
}

/* Fiji's HDF5 plug-in reads this, for a dataset of z, y and x. */
static bool write_element_size(const AgogeHdf5File *file, const AgogeArrayForm *form)
{
    static const char *const microns[] = {"um", "µm", "micron", NULL};
    double sizes[3] = {1, 1, 1};
    unsigned rank = form->shape.rank;

    for (unsigned axis = 0; axis < rank; axis++) {
        const AgogeAxisScale *scale = &form->calibration.axes[axis];
        if (rank < 2 || rank > 3 || scale->step <= 0 ||
            !g_strv_contains(microns, scale->unit ?: ""))
            return true;
        sizes[2 - axis] = scale->step;
    }
    return hdf5_set_numbers(file->dataset, "element_size_um", H5T_NATIVE_DOUBLE, sizes, 3);
}

static bool write_attributes(const AgogeHdf5File *file, const AgogeArrayForm *form)
{
    const char *names[AGOGE_MAX_RANK], *units[AGOGE_MAX_RANK];
    double starts[AGOGE_MAX_RANK], steps[AGOGE_MAX_RANK];
    unsigned rank = form->shape.rank;
    bool has_names = false, has_steps = false;

    for (unsigned axis = 0; axis < rank; axis++) {
        const AgogeAxisScale *scale = &form->calibration.axes[get_own_axis(file, rank, axis)];
        names[axis] = scale->name ?: "";
        units[axis] = scale->unit ?: "";
        starts[axis] = scale->start;
        steps[axis] = scale->step;
        has_names |= scale->name != NULL;
        has_steps |= scale->step != 0;
    }
    return (!has_names || hdf5_set_texts(file->dataset, "DIMENSION_LABELS", names, rank)) &&
           (!has_steps ||
            (hdf5_set_numbers(file->dataset, "axis_starts", H5T_NATIVE_DOUBLE, starts, rank) &&
             hdf5_set_numbers(file->dataset, "axis_steps", H5T_NATIVE_DOUBLE, steps, rank) &&
             hdf5_set_texts(file->dataset, "axis_units", units, rank) &&
             (file->flavour == AGOGE_HDF5_MATLAB || write_element_size(file, form))));
}

static herr_t pass_dimension_id(hid_t root, const char *name, const H5L_info_t *link, void *next)
{
    g_auto(Hdf5Id) object =
        link->type == H5L_TYPE_HARD ? H5Oopen(root, name, H5P_DEFAULT) : H5I_INVALID_HID;
    int id = -1;

    if (object > 0 && hdf5_get_numbers(object, "_Netcdf4Dimid", H5T_NATIVE_INT, &id, 1) &&
        id < INT_MAX)
        *(int *)next = MAX(*(int *)next, id + 1);
    return 0;
}

static bool write_unit(hid_t dimension, const char *unit)
{
    g_auto(GStrv) parts = g_strsplit(unit, HDF5_CALENDAR, 2);

    return hdf5_set_text(dimension, "units", parts[0]) &&
           (!parts[1] || hdf5_set_text(dimension, "calendar", parts[1]));
}

static hid_t make_dimension(const AgogeHdf5File *file, const char *path,
                            const AgogeAxisScale *scale, hsize_t size)
{
    g_auto(Hdf5Id) space = H5Screate_simple(1, &size, NULL);
    g_autofree char *bare = g_strdup_printf(HDF5_BARE_DIMENSION "%10llu", (unsigned long long)size);
    g_autofree double *values = scale->step != 0 ? g_try_new(double, size + 1) : NULL;
    int id = 0;

    H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, pass_dimension_id, &id);
    for (hsize_t i = 0; values && i < size; i++)
        values[i] = scale->start + (double)i * scale->step;

    hid_t made = H5Dcreate2(file->id, path, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT,
                            file->access);
    if (made < 0 || H5DSset_scale(made, values ? strrchr(path, '/') + 1 : bare) < 0 ||
        !hdf5_set_numbers(made, "_Netcdf4Dimid", H5T_NATIVE_INT, &id, 0) ||
        (values && H5Dwrite(made, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) ||
        (values && scale->unit && *scale->unit && !write_unit(made, scale->unit)))
        hdf5_release(&made);
    return made;
}

/* An axis that has a name and nothing else takes the file's coordinates of that name only if they
 * are uneven, since then it may have come from them. */
static bool fits_dimension(const AgogeHdf5File *file, hid_t dimension, const AgogeAxisScale *scale,
                           hsize_t size)
{
    g_auto(Hdf5Id) space = hdf5_is_scale(dimension) ? H5Dget_space(dimension) : H5I_INVALID_HID;
    if (space < 0 || H5Sget_simple_extent_ndims(space) != 1 ||
        H5Sget_simple_extent_npoints(space) != (hssize_t)size)
        return false;

    AgogeAxisScale own = hdf5_read_coordinates(file, dimension, size);
    double tolerance = 1e-6 * fabs(scale->step);
    if (scale->step == 0 || size == 1)
        return own.step == 0 && (hdf5_is_bare_dimension(dimension) || (scale->name && size > 1));
    return own.unit == scale->unit && fabs(own.start - scale->start) <= tolerance &&
           fabs(own.step - scale->step) * (double)size <= tolerance;
}

/* The file's own dimension of that name if it is the same, or else a new one such as "lat_2". */
static hid_t find_dimension(AgogeHdf5File *file, const char *group, const char *name,
                            const AgogeAxisScale *scale, hsize_t size)
{
    for (unsigned number = 1; !*file->message; number++) {
        g_autofree char *path = number == 1 ? g_strdup_printf("%s/%s", group, name)
                                            : g_strdup_printf("%s/%s_%u", group, name, number);
        H5I_type_t kind = hdf5_find(file, path);
        if (kind == H5I_BADID)
            return make_dimension(file, path, scale, size);

        hid_t there = H5Oopen(file->id, path, file->access);
        if (kind == H5I_DATASET && fits_dimension(file, there, scale, size))
            return there;
        hdf5_release(&there);
    }
    return H5I_INVALID_HID;
}

static bool attach_dimensions(AgogeHdf5File *file, const AgogeArrayForm *form)
{
    unsigned rank = form->shape.rank;
    size_t length = (size_t)MAX(H5Iget_name(file->dataset, NULL, 0), 1);
    g_autofree char *group = g_malloc0(length + 1);

    H5Iget_name(file->dataset, group, length + 1);
    *(strrchr(group, '/') ?: group) = '\0';
    for (unsigned axis = 0; axis < rank; axis++) {
        unsigned own = rank - 1 - axis;
        const AgogeAxisScale *scale = &form->calibration.axes[own];
        g_autofree char *name = scale->name ? g_strdelimit(g_strdup(scale->name), "/.", '_')
                                            : g_strdup_printf("dim_%u", axis);
        g_auto(Hdf5Id) dimension = find_dimension(file, group, name, scale, form->shape.size[own]);
        if (dimension < 0 || H5DSattach_scale(file->dataset, dimension, axis) < 0)
            return false;
    }
    return true;
}

static const char *get_matlab_class(AgogeScalar scalar)
{
    static const char *const classes[] = {
        [AGOGE_CHAR] = "int8",     [AGOGE_UCHAR] = "uint8",  [AGOGE_SHORT] = "int16",
        [AGOGE_USHORT] = "uint16", [AGOGE_INT] = "int32",    [AGOGE_UINT] = "uint32",
        [AGOGE_LONG] = "int64",    [AGOGE_ULONG] = "uint64", [AGOGE_HALF] = "half",
        [AGOGE_FLOAT] = "single",  [AGOGE_DOUBLE] = "double"};
    return classes[scalar];
}

bool hdf5_label(AgogeHdf5File *file, const AgogeArrayForm *form)
{
    g_auto(Hdf5Turn) turn = hdf5_take_turn();

    if (file->flavour == AGOGE_HDF5_NETCDF)
        return attach_dimensions(file, form) || hdf5_fail(file);
    return (write_attributes(file, form) &&
            (file->flavour != AGOGE_HDF5_MATLAB ||
             hdf5_set_text(file->dataset, "MATLAB_class", get_matlab_class(form->type->scalar)))) ||
           hdf5_fail(file);
}
