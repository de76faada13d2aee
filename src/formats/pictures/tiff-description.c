/* Tells other programs the axes of a TIFF file that is written. ImageJ's description comes first,
 * but it has only channels, depth and time, in that order. OME's has them in any order, and
 * tifffile's has any axes. The planes are never rearranged. */
#include <math.h>
#include <string.h>

#include "formats/pictures/picture.h"
#include "model/diagnostic.h"
#include "model/text.h"

/* A resolution is a fraction of 32-bit numbers, which is exact enough within this range. */
#define SMALLEST_PIXEL 1e-6
#define LARGEST_PIXEL 1e6

/* x, y, and the further axes that have more than one position. */
typedef struct {
    const AgogeDecodedPicture *raster;
    unsigned rank;
    size_t sizes[AGOGE_MAX_RANK];
    AgogeAxisScale scales[AGOGE_MAX_RANK];
    char roles[AGOGE_MAX_RANK + 1]; /* "xy", and then each of c, z and t once, or q */
    bool is_json;
    GString *text;
} Description;

/* An Igor wave may have steps of 1e-9 m. */
static void fit_resolution(Description *d, const AgogeWriteRequest *request)
{
    for (AgogeAxisScale *scale = d->scales; scale < d->scales + d->rank; scale++) {
        if (scale->step < 0)
            *scale = (AgogeAxisScale){scale->name, scale->unit, 0, -scale->step};
        if (scale->step != 0 && scale->step < 1e-3 && agoge_unit_get_metres(scale->unit) == 1)
            *scale = (AgogeAxisScale){scale->name, "um", scale->start * 1e6, scale->step * 1e6};
        if (scale >= d->scales + 2 || scale->step == 0 ||
            (scale->step >= SMALLEST_PIXEL && scale->step <= LARGEST_PIXEL))
            continue;
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%s: TIFF cannot hold a pixel size of %g; .h5 and .ibw can",
                              request->path, scale->step);
        *scale = (AgogeAxisScale){scale->name};
    }
}

/* An axis that is none of ImageJ's gets a place that is free. */
static void assign_roles(Description *d)
{
    for (unsigned axis = 2; axis < d->rank; axis++) {
        char role = agoge_scale_get_role(&d->scales[axis]);
        d->roles[axis] = role && role != 's' && !strchr(d->roles, role) ? role : 'q';
    }
    for (unsigned axis = 2; axis < d->rank; axis++) {
        for (const char *role = "zt"; d->roles[axis] == 'q' && *role; role++) {
            if (!strchr(d->roles, *role))
                d->roles[axis] = *role;
        }
    }
}

static bool has_usual_name(const Description *d, unsigned axis)
{
    return g_strcmp0(d->scales[axis].name, (char[]){d->roles[axis], '\0'}) == 0;
}

static const AgogeAxisScale *find_scale(const Description *d, char role)
{
    static const AgogeAxisScale none;
    return strchr(d->roles, role) ? &d->scales[strchr(d->roles, role) - d->roles] : &none;
}

static size_t find_size(const Description *d, char role)
{
    return strchr(d->roles, role) ? d->sizes[strchr(d->roles, role) - d->roles] : 1;
}

static void append_number(GString *text, double number)
{
    g_autofree char *shorter = agoge_format("%.15g", number);
    agoge_append(text, g_ascii_strtod(shorter, NULL) == number ? "%.15g" : "%.17g", number);
}

static void add_number(const Description *d, const char *key, double number)
{
    g_string_append_printf(d->text, d->is_json ? ", \"%s\": " : "\n%s=", key);
    append_number(d->text, number);
}

/* Both kinds take \u00B5 for any character, so no text can end its value. */
static void add_text(const Description *d, const char *key, const char *value)
{
    g_autofree char *valid = agoge_to_utf8(value, -1);

    g_string_append_printf(d->text, d->is_json ? ", \"%s\": \"" : "\n%s=", key);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar code = g_utf8_get_char(at);
        if (code >= ' ' && code <= '~' && !strchr("\"\\=", *at))
            g_string_append_c(d->text, *at);
        else
            g_string_append_printf(d->text, "\\u%04X", code < ' ' || code > 0xd7ff ? '?' : code);
    }
    g_string_append(d->text, d->is_json ? "\"" : "");
}

static void add_names(const Description *d)
{
    g_autoptr(GString) names = g_string_new(NULL);
    bool are_usual = true;

    for (unsigned axis = 0; axis < d->rank; axis++) {
        g_autofree char *name = g_strdelimit(g_strdup(d->scales[axis].name ?: ""), ",", ' ');
        g_string_append_printf(names, "%s%s", axis ? "," : "", name);
        are_usual &= has_usual_name(d, axis);
    }
    if (!are_usual)
        add_text(d, "axisnames", names->str);
}

/* y and z have the unit of x unless they say otherwise, and time is in seconds. Fiji knows no
 * "xunit", and would take a unit that is meant for z as that of pixels of size 1. */
static void add_calibration(const Description *d)
{
    const AgogeAxisScale *x = find_scale(d, 'x'), *z = find_scale(d, 'z');
    const char *common = x->step != 0 ? x->unit : z->step != 0 ? "pixel" : NULL;

    if (common)
        add_text(d, "unit", common);
    for (const char *role = "xyzt"; *role; role++) {
        const AgogeAxisScale *scale = find_scale(d, *role);
        g_autofree char *unit_key = g_strdup_printf("%cunit", *role);
        g_autofree char *origin_key = g_strdup_printf("%corigin", *role);
        const char *unit = scale->step != 0 ? scale->unit : NULL;

        if (strchr(d->roles, *role) &&
            (*role == 't' ? scale->step != 0 && g_strcmp0(unit, "sec") != 0
                          : g_strcmp0(unit ?: "pixel", common ?: "pixel") != 0))
            add_text(d, unit_key, unit ? unit : "pixel");
        if (scale->step != 0 && (*role == 'z' || *role == 't'))
            add_number(d, *role == 'z' ? "spacing" : "finterval", scale->step);
        if (scale->step != 0 && scale->start != 0)
            add_number(d, origin_key, -scale->start / scale->step);
    }
    add_names(d);
}

static void describe_for_imagej(const Description *d)
{
    static const char *const keys[] = {"channels", "slices", "frames"};

    g_string_append_printf(d->text, "ImageJ=1.11a\nimages=%zu", d->raster->slices);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (find_size(d, "czt"[i]) > 1)
            add_number(d, keys[i], (double)find_size(d, "czt"[i]));
    }
    if (d->rank > 3 || strpbrk(d->roles, "ct"))
        add_text(d, "hyperstack", "true");
    if (strchr(d->roles, 'c'))
        add_text(d, "mode", "grayscale");
    add_calibration(d);
    g_string_append_c(d->text, '\n');
}

static void describe_for_tifffile(Description *d, bool has_axes)
{
    g_autoptr(GString) letters = g_string_new(NULL);

    d->is_json = true;
    g_string_append(d->text, "{\"shape\": [");
    for (unsigned axis = d->rank; axis-- > 0;) {
        g_string_append_printf(d->text, "%zu%s", d->sizes[axis], axis ? ", " : "");
        bool is_known = axis < 2 || d->scales[axis].step != 0 || has_usual_name(d, axis);
        g_string_append_c(letters, is_known ? g_ascii_toupper(d->roles[axis]) : 'Q');
    }
    if (d->raster->channels > 1) {
        g_string_append_printf(d->text, ", %zu", d->raster->channels);
        g_string_append_c(letters, 'S');
    }
    g_string_append_c(d->text, ']');
    if (has_axes) {
        add_text(d, "axes", letters->str);
        add_calibration(d);
    }
    g_string_append_c(d->text, '}');
}

/* NULL for one that OME lacks. */
static const char *find_ome_unit(const char *unit, char role)
{
    static const char *const times[] = {"s", "ms", "ns", "ps", "min", "h", "d", NULL};
    static const struct {
        double metres;
        const char *name;
    } lengths[] = {{1e-12, "pm"},     {1e-10, "&#197;"}, {1e-9, "nm"},
                   {1e-6, "&#181;m"}, {1e-3, "mm"},      {1e-2, "cm"},
                   {1, "m"},          {0.0254, "in"},    {1e3, "km"}};
    static const char *const microseconds[] = {"us", "µs", "μs", NULL};

    if (role == 't' && unit && g_strv_contains(microseconds, unit))
        return "&#181;s";
    if (role == 't' && unit)
        return g_str_equal(unit, "sec") ? "s" : g_strv_contains(times, unit) ? unit : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        if (agoge_unit_get_metres(unit) == lengths[i].metres)
            return lengths[i].name;
    }
    return NULL;
}

static const char *find_ome_type(AgogeScalar depth)
{
    static const char *const types[] = {
        [AGOGE_CHAR] = "int8",     [AGOGE_UCHAR] = "uint8",  [AGOGE_SHORT] = "int16",
        [AGOGE_USHORT] = "uint16", [AGOGE_INT] = "int32",    [AGOGE_UINT] = "uint32",
        [AGOGE_FLOAT] = "float",   [AGOGE_DOUBLE] = "double"};
    return types[depth];
}

static bool fits_ome(const Description *d)
{
    for (unsigned axis = 0; axis < d->rank; axis++) {
        const AgogeAxisScale *scale = &d->scales[axis];
        if ((scale->name && !has_usual_name(d, axis)) ||
            (scale->step != 0 && !find_ome_unit(scale->unit, d->roles[axis])))
            return false;
    }
    return !strchr(d->roles, 'q') && find_ome_type(d->raster->depth);
}

static void describe_for_ome(const Description *d)
{
    g_autoptr(GString) order = g_string_new(d->roles);
    size_t samples = d->raster->channels;

    for (const char *role = "czt"; *role; role++) {
        if (!strchr(order->str, *role))
            g_string_append_c(order, *role);
    }
    g_string_append_printf(
        d->text,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><OME "
        "xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\" " AGOGE_OWN_OME
        "><Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\" DimensionOrder=\"%s\" "
        "Type=\"%s\"",
        g_string_ascii_up(order)->str, find_ome_type(d->raster->depth));
    for (const char *role = "xyzct"; *role; role++) {
        const AgogeAxisScale *scale = find_scale(d, *role);
        g_autofree char *key = *role == 't'
                                   ? g_strdup("TimeIncrement")
                                   : g_strdup_printf("PhysicalSize%c", g_ascii_toupper(*role));
        g_string_append_printf(d->text, " Size%c=\"%zu\"", g_ascii_toupper(*role),
                               find_size(d, *role) * (*role == 'c' ? samples : 1));
        if (scale->step == 0 || *role == 'c')
            continue;
        g_string_append_printf(d->text, " %s=\"", key);
        append_number(d->text, scale->step);
        g_string_append_printf(d->text, "\" %sUnit=\"%s\"", key, find_ome_unit(scale->unit, *role));
    }
    g_string_append_c(d->text, '>');
    for (size_t c = 0; c < find_size(d, 'c'); c++)
        g_string_append_printf(d->text, "<Channel ID=\"Channel:0:%zu\" SamplesPerPixel=\"%zu\"/>",
                               c, samples);
    g_string_append_printf(d->text,
                           "<TiffData IFD=\"0\" PlaneCount=\"%zu\"/></Pixels></Image></OME>",
                           d->raster->slices);
}

static void choose_description(Description *d, const AgogeWriteRequest *request, bool has_axes)
{
    static const char *const imagej_orders[] = {"xy",   "xyc",  "xyz",   "xyt", "xycz",
                                                "xyct", "xyzt", "xyczt", NULL};
    g_autofree char *name = g_ascii_strdown(request->path, -1);
    bool asks_for_ome = g_regex_match_simple("\\.ome\\.[a-z]+$", name, G_REGEX_RAW, 0);
    bool fits_imagej = g_strv_contains(imagej_orders, d->roles);

    if (asks_for_ome && !fits_ome(d))
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%s: OME lacks its axes, units or type, so it is no OME-TIFF",
                              request->path);
    if ((asks_for_ome || (has_axes && !fits_imagej)) && fits_ome(d))
        describe_for_ome(d);
    else if (has_axes && fits_imagej)
        describe_for_imagej(d);
    else if (has_axes || d->rank > 3)
        describe_for_tifffile(d, has_axes);
}

AgogeTiffTags agoge_tiff_make_tags(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                                   const AgogeDecodedPicture *raster)
{
    unsigned first = raster->has_channel_axis;
    Description d = {
        raster, 2, {raster->width, raster->height}, .roles = "xy", .text = g_string_new(NULL)};

    for (unsigned axis = first; axis < form->shape.rank; axis++) {
        if (axis < first + 2) {
            d.scales[axis - first] = form->calibration.axes[axis];
        } else if (form->shape.size[axis] > 1) {
            d.sizes[d.rank] = form->shape.size[axis];
            d.scales[d.rank++] = form->calibration.axes[axis];
        }
    }
    fit_resolution(&d, request);
    assign_roles(&d);
    choose_description(&d, request, !agoge_calibration_is_empty(&form->calibration));

    double metres = agoge_unit_get_metres(d.scales[0].unit);
    AgogeTiffTags tags = {g_string_free(d.text, d.text->len == 0),
                          .resolution_unit = metres == 0.0254 ? 2
                                             : metres == 1e-2 ? 3
                                                              : 1};
    for (unsigned axis = 0; axis < 2 && (d.scales[0].step != 0 || d.scales[1].step != 0); axis++)
        tags.pixel_size[axis] = d.scales[axis].step != 0 ? d.scales[axis].step : 1;
    return tags;
}
