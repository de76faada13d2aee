/* The names and the calibration of a dataset's axes: from its dimension scales, which are NetCDF's
 * coordinates, from the attributes that Agoge writes, or from that of Fiji's HDF5 plug-in. */
#include <math.h>
#include <string.h>

#include "formats/containers/hdf5-module.h"

#define MOST_COORDINATES ((hsize_t)1 << 24)

/* 0.1, and not the 0.100000001 that floats make of it. */
static double round_within(double number, double tolerance)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE], format[8];

    for (int digits = 1; digits < 16; digits++) {
        g_snprintf(format, sizeof format, "%%.%dg", digits);
        double rounded = g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, number), NULL);
        if (fabs(rounded - number) <= tolerance)
            return rounded;
    }
    return fabs(number) <= tolerance ? 0 : number;
}

/* Leaves the step at 0 unless they are evenly spaced. */
static void fit_line(const double *values, size_t count, double precision, AgogeAxisScale *scale)
{
    double step = (values[count - 1] - values[0]) / (double)(count - 1);
    double noise = MIN(precision * MAX(fabs(values[0]), fabs(values[count - 1])), fabs(step) / 100);

    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[0] + (double)i * step - values[i]) <= MAX(4 * noise, fabs(step) * 1e-6)))
            return;
    }
    scale->start = round_within(values[0], noise / 2);
    scale->step = round_within(step, noise / (double)(count - 1));
}

/* Days since some date mean other dates in another calendar, so that is part of the unit. */
static const char *read_unit(hid_t scale)
{
    const char *unit = hdf5_get_text(scale, "units"), *calendar = hdf5_get_text(scale, "calendar");
    if (!unit || !calendar || g_str_equal(calendar, "standard") ||
        g_str_equal(calendar, "gregorian"))
        return unit;

    g_autofree char *joined = g_strconcat(unit, HDF5_CALENDAR, calendar, NULL);
    return g_intern_string(joined);
}

AgogeAxisScale hdf5_read_coordinates(const AgogeHdf5File *file, hid_t scale, hsize_t size)
{
    char path[1024] = "";
    H5Iget_name(scale, path, sizeof path);
    g_autofree char *name =
        g_utf8_make_valid(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, -1);
    AgogeAxisScale result = {*name ? g_intern_string(name) : NULL};

    /* A scale that must not be read is no reason to refuse the data. */
    g_autofree char *ignored = NULL;
    AgogeHdf5File quiet = *file;
    quiet.message = &ignored;
    if (size < 2 || size > MOST_COORDINATES || H5Iget_type(scale) != H5I_DATASET ||
        hdf5_is_bare_dimension(scale) || hdf5_has_attribute(scale, "scale_factor") ||
        hdf5_has_attribute(scale, "add_offset") || !hdf5_check_storage(&quiet, scale))
        return result;

    g_auto(Hdf5Id) space = H5Dget_space(scale);
    g_auto(Hdf5Id) type = H5Dget_type(scale);
    AgogeArrayForm form;
    g_auto(Hdf5Id) memory = hdf5_describe_element(file, type, &form);
    g_autofree double *values = g_new0(double, size);
    if (memory > 0 && H5Sget_simple_extent_npoints(space) == (hssize_t)size &&
        H5Dread(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0)
        fit_line(values, size, form.type->scalar == AGOGE_FLOAT ? 0x1p-23 : 0x1p-51, &result);
    result.unit = result.step != 0 ? read_unit(scale) : NULL;
    return result;
}

static const char *get_item(GStrv texts, unsigned rank, unsigned axis)
{
    return texts && g_strv_length(texts) == rank && *texts[axis] ? g_intern_string(texts[axis])
                                                                 : NULL;
}

/* The plug-in gives z, y and x, of which the dataset may have only the last two. */
static void read_element_size(hid_t dataset, unsigned rank, AgogeAxisScale *scales)
{
    double sizes[3];
    size_t count = hdf5_get_numbers(dataset, "element_size_um", H5T_NATIVE_DOUBLE, sizes, 3);

    for (unsigned i = 0; i < MIN(count, rank) && rank <= MAX(count, 3); i++) {
        double size = sizes[count - 1 - i];
        if (size > 0 && isfinite(size))
            scales[rank - 1 - i] = (AgogeAxisScale){NULL, g_intern_string("um"),
                                                    .step = round_within(size, size * 0x1p-24)};
    }
}

bool hdf5_read_axes(const AgogeHdf5File *file, const hsize_t *sizes, unsigned rank,
                    AgogeAxisScale *scales)
{
    g_auto(GStrv) labels = hdf5_get_texts(file->dataset, "DIMENSION_LABELS");
    g_auto(GStrv) units = hdf5_get_texts(file->dataset, "axis_units");
    double starts[H5S_MAX_RANK] = {0}, steps[H5S_MAX_RANK];
    bool has_steps =
        hdf5_get_numbers(file->dataset, "axis_steps", H5T_NATIVE_DOUBLE, steps, rank) == rank;
    g_auto(Hdf5Id) list_type = H5Tvlen_create(H5T_STD_REF_OBJ);
    hvl_t lists[H5S_MAX_RANK];
    size_t n_lists = hdf5_get_numbers(file->dataset, "DIMENSION_LIST", list_type, lists, rank);

    hdf5_get_numbers(file->dataset, "axis_starts", H5T_NATIVE_DOUBLE, starts, rank);
    if (!has_steps)
        read_element_size(file->dataset, rank, scales);

    bool is_whole = !hdf5_has_failed() || hdf5_fail(file);
    for (unsigned axis = 0; axis < rank; axis++) {
        /* A scale that has been deleted leaves a reference to nothing. */
        g_auto(Hdf5Id) attached =
            axis < n_lists && lists[axis].len > 0
                ? H5Rdereference2(file->dataset, H5P_DEFAULT, H5R_OBJECT, lists[axis].p)
                : H5I_INVALID_HID;
        if (has_steps && steps[axis] != 0 && isfinite(steps[axis] + starts[axis]))
            scales[axis] =
                (AgogeAxisScale){NULL, get_item(units, rank, axis), starts[axis], steps[axis]};
        if (attached > 0)
            scales[axis] = hdf5_read_coordinates(file, attached, sizes[axis]);
        scales[axis].name = get_item(labels, rank, axis) ?: scales[axis].name;
        if (axis < n_lists)
            H5free_memory(lists[axis].p);
    }
    return is_whole;
}
