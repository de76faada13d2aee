/* The axes of a series and their calibration, as ImageJ, tifffile and OME describe them. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "formats/pictures/tiff-module.h"

#define LONGEST_VALUE 256

/* ImageJ writes µ as \u00B5, and so does JSON. */
static const char *unescape(const char *text, size_t length)
{
    g_autoptr(GString) plain = g_string_new(NULL);

    for (const char *at = text; at < text + length; at++) {
        g_autofree char *digits = g_str_has_prefix(at, "\\u") ? g_strndup(at + 2, 4) : NULL;
        guint64 code;
        if (digits && strlen(digits) == 4 &&
            g_ascii_string_to_unsigned(digits, 16, ' ', 0xd7ff, &code, NULL)) {
            g_string_append_unichar(plain, (gunichar)code);
            at += 5;
        } else if (g_utf8_validate_len(text, length, NULL)) {
            g_string_append_c(plain, *at);
        } else {
            g_string_append_unichar(plain, (guchar)*at);
        }
    }
    return *g_strstrip(plain->str) ? g_intern_string(plain->str) : NULL;
}

/* Of ImageJ's line `key=value`, or of `"key": value` in tifffile's JSON. NULL if there is none. */
static const char *get_text(const char *description, const char *key)
{
    bool is_json = *description == '{';
    g_autofree char *lead = g_strdup_printf(is_json ? "\"%s\": " : "\n%s=", key);
    const char *at = strstr(description, lead);

    if (!at)
        return NULL;
    at += strlen(lead);
    bool is_quoted = is_json && *at == '"';
    size_t length = strcspn(at + is_quoted, is_quoted ? "\"" : is_json ? ",}" : "\r\n");
    return unescape(at + is_quoted, MIN(length, LONGEST_VALUE));
}

static double to_number(const char *text)
{
    double number = text ? g_ascii_strtod(text, NULL) : 0;
    return isfinite(number) ? number : 0;
}

static double get_number(const char *description, const char *key)
{
    return to_number(get_text(description, key));
}

void tiff_axes_add(TiffAxes *axes, size_t size, AgogeAxisScale scale)
{
    if (size <= 1)
        return;
    /* The channels, x and y come before these, and the series after them. */
    if (axes->shape.rank == AGOGE_MAX_RANK - 4) {
        axes->shape.size[axes->shape.rank - 1] *= size;
        axes->calibration.axes[1 + axes->shape.rank] = (AgogeAxisScale){0};
        return;
    }
    axes->calibration.axes[2 + axes->shape.rank] = scale;
    axes->shape.size[axes->shape.rank++] = size;
}

static uint64_t read_integer(TIFF *tiff, uint64_t offset, size_t size)
{
    uint8_t bytes[8] = {0};
    uint64_t value = 0;

    if (pread(TIFFFileno(tiff), bytes, size, (off_t)offset) < 0)
        return 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[TIFFIsBigEndian(tiff) ? i : size - 1 - i];
    return value;
}

/* The size of a pixel, or 0. libtiff rounds the file's fraction to a float, and so would make 0.13
 * into 0.129999995. */
static double get_pixel_size(TIFF *tiff, uint32_t tag)
{
    size_t word = TIFFIsBigTIFF(tiff) ? 8 : 4, count_size = word == 8 ? 8 : 2;
    uint64_t at = TIFFCurrentDirOffset(tiff);
    float resolution = 0;

    if (!TIFFGetField(tiff, tag, &resolution) || !(resolution > 0) || !isfinite(resolution))
        return 0;
    uint64_t count = MIN(read_integer(tiff, at, count_size), UINT16_MAX);
    for (at += count_size; resolution != 1 && count > 0; count--, at += 4 + 2 * word) {
        if (read_integer(tiff, at, 2) != tag || read_integer(tiff, at + 2, 2) != TIFF_RATIONAL)
            continue;
        uint64_t place = word == 8 ? at + 12 : read_integer(tiff, at + 8, 4);
        return (double)read_integer(tiff, place + 4, 4) / (double)read_integer(tiff, place, 4);
    }
    return 1 / (double)resolution;
}

/* ImageJ gives an origin in pixels, and calls an axis that is not calibrated "pixel". */
static AgogeAxisScale make_scale(const char *description, const char *name, double step,
                                 const char *unit)
{
    g_autofree char *unit_key = g_strconcat(name, "unit", NULL);
    g_autofree char *origin_key = g_strconcat(name, "origin", NULL);
    AgogeAxisScale scale = {g_intern_string(name)};

    unit = get_text(description, unit_key) ?: unit;
    if (unit && g_str_has_prefix(unit, "pixel"))
        unit = NULL;
    if (step == 0 || !isfinite(step) || (step == 1 && !unit && !get_text(description, origin_key)))
        return scale;
    return (AgogeAxisScale){scale.name, g_intern_string(unit),
                            0 - get_number(description, origin_key) * step, step};
}

static AgogeAxisScale describe_axis(const char *description, char letter)
{
    if (letter == 'Z')
        return make_scale(description, "z", get_number(description, "spacing"),
                          get_text(description, "unit"));
    if (letter == 'T')
        return make_scale(description, "t", get_number(description, "finterval"), "sec");
    /* tifffile's letters for an unknown axis, a sequence and samples. */
    if (!g_ascii_isalpha(letter) || strchr("QIS", letter))
        return (AgogeAxisScale){0};
    return (AgogeAxisScale){g_intern_string((char[]){g_ascii_tolower(letter), '\0'})};
}

/* As in Fiji, 72 dots an inch are a program's default, and no measurement. */
static void describe_plane(TIFF *tiff, const char *description, bool is_named, TiffAxes *axes)
{
    uint16_t code = tiff_get_short(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
    double width = get_pixel_size(tiff, TIFFTAG_XRESOLUTION);
    double height = get_pixel_size(tiff, TIFFTAG_YRESOLUTION);
    const char *unit = get_text(description, "unit");

    if (!unit && code == RESUNIT_INCH && (width == 1 || fabs(width * 72 - 1) < 1e-6))
        width = height = 0;
    if (!unit && code != RESUNIT_NONE)
        unit = code == RESUNIT_CENTIMETER ? "cm" : "inch";
    axes->calibration.axes[0] = make_scale(description, "x", width, unit);
    axes->calibration.axes[1] = make_scale(description, "y", height, unit);
    if (!is_named)
        axes->calibration.axes[0].name = axes->calibration.axes[1].name = NULL;
}

static void describe_imagej(const char *description, const TiffPage *page, TiffAxes *axes)
{
    const char *order = get_text(description, "order");
    double images = get_number(description, "images");
    size_t sizes[3] = {0};
    static const char *const keys[] = {"channels", "slices", "frames"};

    for (size_t i = 0; i < 3; i++)
        sizes[i] = (size_t)CLAMP(get_number(description, keys[i]), 1, UINT32_MAX);
    if (!order || strlen(order) != 3 || !strchr(order, 'c') || !strchr(order, 'z') ||
        !strchr(order, 't'))
        order = "czt";
    /* Some writers count the samples of a page as channels. */
    if (sizes[0] == (size_t)page->samples * page->layers &&
        (page->layers > 1 || images <= (double)sizes[1] * (double)sizes[2]))
        sizes[0] = 1;
    if (sizes[0] == 1 && sizes[1] == 1 && sizes[2] == 1 && page->layers == 1)
        sizes[1] = (size_t)CLAMP(images, 1, UINT32_MAX);
    tiff_axes_add(axes, page->layers, describe_axis(description, sizes[0] == 1 ? 'C' : 'S'));
    for (; *order; order++)
        tiff_axes_add(axes,
                      sizes[*order == 'c'   ? 0
                            : *order == 'z' ? 1
                                            : 2],
                      describe_axis(description, g_ascii_toupper(*order)));
}

GArray *tiff_read_shape(const char *description)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const char *at = *description == '{'                       ? strstr(description, "\"shape\":")
                     : g_str_has_prefix(description, "shape=") ? description
                                                               : NULL;

    for (at = at ? strpbrk(at, "[(") : NULL; at && *at && strchr("[(,", *at);) {
        char *end;
        uint64_t size = g_ascii_strtoull(at + 1, &end, 10);
        if (end > at + 1)
            g_array_append_val(sizes, size);
        at = end;
    }
    return sizes;
}

/* The shape's last sizes are those of a page. */
static void describe_shaped(const char *description, const TiffPage *page, TiffAxes *axes)
{
    g_autoptr(GArray) sizes = tiff_read_shape(description);
    const char *letters = get_text(description, "axes");
    double in_page = (double)page->width * page->height * page->samples, seen = 1;
    guint end = sizes->len;

    while (end > 0 && seen < in_page)
        seen *= (double)g_array_index(sizes, uint64_t, --end);
    if (seen != in_page)
        return;
    for (guint i = end; i-- > 0;) {
        bool has_letter = letters && strlen(letters) == sizes->len;
        tiff_axes_add(axes, MIN(g_array_index(sizes, uint64_t, i), UINT32_MAX),
                      describe_axis(description, has_letter ? g_ascii_toupper(letters[i]) : 'Q'));
    }
    /* An array whose planes are not y by x, such as "ZY". */
    const char *plane =
        letters && strlen(letters) == sizes->len ? strchr(letters + end, 'Y') : NULL;
    if (!plane || plane[1] != 'X')
        axes->calibration.axes[0].name = axes->calibration.axes[1].name = NULL;
}

/* Agoge adds the names that ImageJ has no place for, x first. */
static void take_own_names(const char *description, TiffAxes *axes)
{
    const char *list = get_text(description, "axisnames");
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);

    for (unsigned i = 0; g_strv_length(names) == 2 + axes->shape.rank && names[i]; i++)
        axes->calibration.axes[i].name = *names[i] ? g_intern_string(names[i]) : NULL;
}

TiffAxes tiff_describe_axes(const TiffStack *stack)
{
    const char *description = tiff_get_description(stack->tiff);
    bool is_imagej = g_str_has_prefix(description, "ImageJ=");
    TiffPage page = tiff_get_page(stack);
    TiffAxes axes = {0};

    if (!is_imagej && !tiff_is_shaped(description))
        description = "";
    describe_plane(stack->tiff, description, is_imagej || get_text(description, "axes"), &axes);
    (is_imagej ? describe_imagej : describe_shaped)(description, &page, &axes);
    take_own_names(description, &axes);
    return axes;
}

AgogeAxisScale tiff_make_ome_scale(char letter, const char *step, const char *unit)
{
    AgogeAxisScale scale = {g_intern_string((char[]){g_ascii_tolower(letter), '\0'})};

    if (!(to_number(step) > 0))
        return scale;
    /* The micrometre comes in any encoding, so its first letter may be lost. */
    if (!unit || (*unit & 0x80 && g_str_equal(g_utf8_next_char(unit), "m")))
        unit = letter == 'T' ? "s" : "um";
    scale.step = to_number(step);
    scale.unit =
        g_str_equal(unit, "pixel") ? NULL : unescape(unit, MIN(strlen(unit), LONGEST_VALUE));
    return scale;
}

bool tiff_description_is_all_read(const char *description)
{
    static const char shaped[] =
        "^(\\{\"shape\": \\[[0-9, ]*\\](, \"(axes|axisnames|spacing|finterval|[xyzt]?unit|"
        "[xyzt]origin)\": (\"[^\"]*\"|[-+.e0-9]+))*\\})?$";
    static const char imagej[] =
        "^ImageJ=.*(\n(images|channels|slices|frames|hyperstack|mode|loop|min|max|axisnames|"
        "spacing|finterval|[xyzt]?unit|[xyzt]origin)=.*)*\n*$";

    return g_regex_match_simple(shaped, description, G_REGEX_RAW, 0) ||
           g_regex_match_simple(imagej, description, G_REGEX_RAW, 0) ||
           strstr(description, AGOGE_OWN_OME);
}
