/* Saves numbers as a picture. Values are never stretched, and what a format loses is reported. */
#include "formats/pictures/picture.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "model/pixels.h"

#define CHUNK 256 /* pixels examined at a time */

typedef struct {
    const char *extensions[4];
    const char *coder;
    size_t max_side;
    bool has_16_bits;
    unsigned channels[5]; /* what it stores for each number of channels */
} Encoding;

static const Encoding encodings[] = {
    {{"png"}, "PNG", INT32_MAX, .has_16_bits = true, .channels = {0, 1, 2, 3, 4}},
    {{"jpg", "jpeg"}, "JPEG", 65500, .channels = {0, 1, 1, 3, 3}},
    {{"bmp"}, "BMP", INT32_MAX, .channels = {0, 3, 4, 3, 4}},
    {{"ppm"}, "PPM", INT32_MAX, .has_16_bits = true, .channels = {0, 3, 3, 3, 3}},
    {{"pgm"}, "PGM", INT32_MAX, .has_16_bits = true, .channels = {0, 1, 1, 1, 1}},
};

static const Encoding *find_encoding(const char *extension)
{
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        if (g_strv_contains(encodings[i].extensions, extension))
            return &encodings[i];
    }
    return NULL;
}

static bool check_fits(const Encoding *encoding, const AgogeDecodedPicture *raster, GError **error)
{
    if (raster->slices > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s holds one picture, not a stack of %zu; save it as .tif",
                          encoding->coder, raster->slices);
    if (raster->channels > 4)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s holds up to 4 channels, not %zu; save it as .tif", encoding->coder,
                          raster->channels);
    if (MAX(raster->width, raster->height) > encoding->max_side)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s holds up to %zu pixels a side, not %zux%zu; save it as .npy",
                          encoding->coder, encoding->max_side, raster->width, raster->height);
    return true;
}

static bool check_picture(const AgogeWriteRequest *request, const AgogeType *type,
                          const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    const Encoding *encoding = find_encoding(request->extension);
    AgogeDecodedPicture raster;

    if (agoge_raster_describe(type, shape, flags, &raster, error) &&
        check_fits(encoding, &raster, error) &&
        agoge_picture_module_load(encoding->coder, error) != NULL)
        return true;
    g_prefix_error(error, "cannot write '%s': ", request->path);
    return false;
}

/* The depth follows from the type alone, so that one stray value never darkens a picture. */
static AgogeImageFormat choose_format(const Encoding *encoding, const AgogeDecodedPicture *raster,
                                      AgogeArrayFlags flags)
{
    bool is_16_bit = raster->depth == AGOGE_USHORT || raster->depth == AGOGE_SHORT;
    bool is_red_green = raster->channels == 2 && !raster->has_alpha;
    bool has_white = agoge_scalar_is_float(raster->depth)
                         ? flags & AGOGE_ARRAY_UNIT_RANGE
                         : raster->depth == AGOGE_USHORT && flags & AGOGE_ARRAY_PICTURE;

    return (AgogeImageFormat){encoding->channels[raster->channels + is_red_green],
                              is_16_bit && encoding->has_16_bits ? AGOGE_USHORT : AGOGE_UCHAR,
                              has_white};
}

AgogeScalar agoge_picture_get_stored_depth(const char *extension, AgogeScalar depth)
{
    const Encoding *encoding = find_encoding(extension);
    AgogeDecodedPicture raster = {.channels = 1, .depth = depth};

    return choose_format(encoding, &raster, 0).depth;
}

/* The least and greatest values of each channel. */
typedef struct {
    double min[4];
    double max[4];
} Ranges;

static Ranges measure(const AgogeArray *array, size_t channels)
{
    Ranges ranges = {{G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE}};
    const AgogeType *type = agoge_array_get_type(array);
    const uint8_t *data = agoge_array_get_data(array);
    size_t length = agoge_array_get_length(array);
    double values[4 * CHUNK];

    for (size_t start = 0; start < length; start += channels * CHUNK) {
        size_t count = MIN(channels * CHUNK, length - start);
        agoge_numbers_read(type->scalar, data + start * type->size, count, values);
        for (size_t c = 0; c < channels; c++) {
            for (size_t i = c; i < count; i += channels) {
                ranges.min[c] = MIN(values[i], ranges.min[c]);
                ranges.max[c] = MAX(values[i], ranges.max[c]);
            }
        }
    }
    return ranges;
}

static void note(const AgogeWriteRequest *request, const char *text)
{
    agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %s", request->path, text);
}

static void report_surprises(const AgogeWriteRequest *request, const AgogeArray *array,
                             AgogeImageFormat from, AgogeImageFormat to)
{
    bool is_float = agoge_scalar_is_float(from.depth);
    bool has_alpha = agoge_pixels_have_alpha(from.channels, from.depth);
    bool keeps_alpha = agoge_pixels_have_alpha(to.channels, to.depth);

    if (from.depth == AGOGE_USHORT && to.depth == AGOGE_UCHAR && to.normalized)
        note(request, "16 bits were reduced to 8; .png and .tif keep them");
    if (from.channels - has_alpha > 1 && to.channels == 1)
        note(request, "colour was reduced to grey; .ppm and .png keep it");
    if (!request->notes || !(has_alpha || (is_float && !to.normalized)))
        return;

    Ranges ranges = measure(array, from.channels);
    double brightest = MAX(ranges.max[0], MAX(ranges.max[1], ranges.max[2]));
    double opaque = is_float && to.normalized    ? 1
                    : from.depth == AGOGE_USHORT ? UINT16_MAX
                                                 : UINT8_MAX;
    if (is_float && !to.normalized && brightest > 0 && brightest <= 1)
        note(request, "a buffer's values are saved as they are, and none is over 1, so the picture "
                      "is nearly black; multiply them by 255, or save as .tif");
    else if (has_alpha && keeps_alpha && ranges.max[from.channels - 1] < opaque / 128)
        note(request, "alpha is about 0 everywhere, so the picture is transparent");
    else if (has_alpha && !keeps_alpha && ranges.min[from.channels - 1] < opaque)
        note(request, "transparency was left out; .png and .tif keep it");
}

/* Updates `raster`. */
static AgogeArray *fit_to_encoding(const AgogeWriteRequest *request, const Encoding *encoding,
                                   AgogeArray *array, AgogeDecodedPicture *raster, GError **error)
{
    AgogeImageFormat to = choose_format(encoding, raster, agoge_array_get_flags(array));
    AgogeImageFormat from = {(unsigned)raster->channels, raster->depth, to.normalized};
    AgogeShape size = {2, {raster->width, raster->height}};

    report_surprises(request, array, from, to);
    raster->channels = to.channels;
    raster->depth = to.depth;
    raster->has_alpha = agoge_pixels_have_alpha(to.channels, to.depth);
    return agoge_pixels_convert_by_luma(array, &size, from, to, request->path, request->notes,
                                        error);
}

static bool write_picture(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    const Encoding *encoding = find_encoding(request->extension);
    const AgogePictureModule *module = agoge_picture_module_load(encoding->coder, error);
    AgogeDecodedPicture raster;
    if (!module || !agoge_raster_describe(agoge_array_get_type(array), agoge_array_get_shape(array),
                                          agoge_array_get_flags(array), &raster, error))
        return false;

    g_autoptr(AgogeArray) scalars = agoge_array_unpack_vectors(array, error);
    g_autoptr(AgogeArray) pixels =
        scalars ? fit_to_encoding(request, encoding, scalars, &raster, error) : NULL;
    if (!pixels)
        return false;

    g_autofree char *message = NULL;
    return module->write(request->fd, encoding->coder, &raster, agoge_array_get_data(pixels),
                         &message) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "cannot write '%s': %s", request->path, message);
}

const AgogeFormat agoge_format_picture = {
    .extensions = {"png", "jpg", "jpeg", "jfif", "bmp", "gif", "jp2", "j2k", "mng", "pam", "pbm",
                   "pgm", "pnm", "ppm", "tga"},
    .writable = {"png", "jpg", "jpeg", "bmp", "pgm", "ppm"},
    .open = agoge_picture_open,
    .check = check_picture,
    .write = write_picture,
};
