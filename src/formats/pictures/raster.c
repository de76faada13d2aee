#include <string.h>

#include "formats/pictures/picture.h"
#include "model/array.h"
#include "model/error.h"
#include "model/pixels.h"

#define TILE 64 /* turning a picture by tiles keeps both sides in the cache */

bool agoge_raster_describe(const AgogeType *type, const AgogeShape *shape, AgogeArrayFlags flags,
                           AgogeDecodedPicture *raster, GError **error)
{
    if (type->kind != AGOGE_TYPE_NUMBER)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a picture holds numbers, not %s", type->name);

    bool is_picture = flags & AGOGE_ARRAY_PICTURE;
    bool has_extra_axis = !is_picture && shape->rank >= 3 && shape->size[0] <= 4;
    AgogeShape size = *shape;
    size_t channels = type->width;
    bool has_channel_axis =
        channels == 1 && size.rank > 0 && (flags & AGOGE_ARRAY_CHANNELS || has_extra_axis);
    if (has_channel_axis) {
        channels = size.size[0];
        size = agoge_shape_without_first_axis(&size);
    }
    for (; size.rank > 3; size.rank--)
        size.size[size.rank - 2] *= size.size[size.rank - 1];

    g_autofree char *sizes = agoge_shape_to_text(shape);
    if (agoge_shape_get_length(shape) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a picture cannot be empty, as %s is", sizes);
    if (size.rank < (is_picture ? 1 : 2))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a picture needs a width and a height, but the shape is %s; give the "
                          "buffer a shape, as in NAME=zeros:640x480",
                          sizes);

    *raster = (AgogeDecodedPicture){.width = size.size[0],
                                    .height = size.rank > 1 ? size.size[1] : 1,
                                    .slices = size.rank > 2 ? size.size[2] : 1,
                                    .channels = channels,
                                    .depth = type->scalar,
                                    .has_channel_axis = has_channel_axis};
    raster->has_alpha = agoge_pixels_have_alpha((unsigned)MIN(channels, 5), type->scalar);
    return true;
}

AgogeArrayForm agoge_raster_get_form(const AgogeDecodedPicture *raster)
{
    bool has_channels = raster->channels > 1;
    AgogeShape shape = {raster->slices > 1 ? 3 : 2,
                        {raster->width, raster->height, raster->slices}};
    if (has_channels)
        shape = agoge_shape_with_first_axis(&shape, raster->channels);
    return (AgogeArrayForm){agoge_type_number(raster->depth, 1), shape,
                            AGOGE_ARRAY_PICTURE | (has_channels ? AGOGE_ARRAY_CHANNELS : 0)};
}

AgogeArray *agoge_raster_new_array(const AgogeDecodedPicture *raster, GError **error)
{
    AgogeArrayForm form = agoge_raster_get_form(raster);
    return agoge_array_new_in_form(&form, error);
}

/* Steps through the source, in bytes, for each step right and down in the upright picture. */
typedef struct {
    ptrdiff_t start;
    ptrdiff_t right;
    ptrdiff_t down;
} Strides;

static Strides get_strides(const AgogeDecodedPicture *raster, size_t pixel_size,
                           unsigned orientation)
{
    ptrdiff_t column = (ptrdiff_t)pixel_size;
    ptrdiff_t row = column * (ptrdiff_t)raster->width;
    ptrdiff_t start = 0;

    if (orientation == 2 || orientation == 3 || orientation >= 7) {
        start += row - column;
        column = -column;
    }
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
        start += row * (ptrdiff_t)(raster->height - 1);
        row = -row;
    }
    return orientation >= 5 ? (Strides){start, row, column} : (Strides){start, column, row};
}

static void turn_slice(const AgogeDecodedPicture *upright, size_t pixel_size, Strides strides,
                       const uint8_t *in, uint8_t *out)
{
    for (size_t left = 0; left < upright->width; left += TILE) {
        size_t right = MIN(left + TILE, upright->width);
        for (size_t y = 0; y < upright->height; y++) {
            const uint8_t *row = in + (strides.start + (ptrdiff_t)y * strides.down);
            for (size_t x = left; x < right; x++)
                memcpy(out + (y * upright->width + x) * pixel_size,
                       row + (ptrdiff_t)x * strides.right, pixel_size);
        }
    }
}

/* From an EXIF orientation of 2 to 8. */
static AgogeArray *turn_upright(const AgogeDecodedPicture *raster, const void *pixels,
                                unsigned orientation, GError **error)
{
    AgogeDecodedPicture upright = *raster;
    if (orientation >= 5) {
        upright.width = raster->height;
        upright.height = raster->width;
    }
    AgogeArray *array = agoge_raster_new_array(&upright, error);
    if (!array)
        return NULL;

    size_t pixel_size = raster->channels * agoge_scalar_get_size(raster->depth);
    size_t slice_size = raster->width * raster->height * pixel_size;
    Strides strides = get_strides(raster, pixel_size, orientation);
    for (size_t i = 0; i < raster->slices; i++)
        turn_slice(&upright, pixel_size, strides, (const uint8_t *)pixels + i * slice_size,
                   (uint8_t *)agoge_array_get_data(array) + i * slice_size);
    return array;
}

/* Makes 0 black and the type's greatest value white. */
static void show_levels(const AgogeDecodedPicture *raster, const AgogeLevels *levels, void *pixels)
{
    bool is_deep = raster->depth == AGOGE_USHORT;
    unsigned full = is_deep ? UINT16_MAX : UINT8_MAX;
    size_t count = raster->width * raster->height * raster->slices * raster->channels;

    if (!is_deep && raster->depth != AGOGE_UCHAR)
        return;
    for (size_t c = 0; c < MIN(raster->channels, G_N_ELEMENTS(levels->white)); c++) {
        unsigned white = levels->white[c] ? levels->white[c] : full;
        unsigned black = c == 0 ? levels->black : 0;
        for (size_t i = c; (black || white != full) && i < count; i += raster->channels) {
            unsigned value = is_deep ? ((uint16_t *)pixels)[i] : ((uint8_t *)pixels)[i];
            value = ((black ? black - value : value) * full + white / 2) / white;
            if (is_deep)
                ((uint16_t *)pixels)[i] = (uint16_t)value;
            else
                ((uint8_t *)pixels)[i] = (uint8_t)value;
        }
    }
}

/* Grey and alpha as RGBA. Updates `raster`. */
static AgogeArray *widen_grey(AgogeDecodedPicture *raster, const void *pixels, GError **error)
{
    raster->channels = 4;
    AgogeArray *array = agoge_raster_new_array(raster, error);
    if (!array)
        return NULL;

    size_t size = agoge_scalar_get_size(raster->depth);
    uint8_t *out = agoge_array_get_data(array);
    for (size_t i = 0; i < agoge_array_get_length(array); i++)
        memcpy(out + i * size, (const uint8_t *)pixels + (i / 4 * 2 + (i % 4 == 3)) * size, size);
    return array;
}

/* At other depths than 8 and 16 bits, two channels would be taken for red and green. */
static bool widens(const AgogeDecodedPicture *raster, const AgogeRasterSink *sink,
                   AgogePictureUse use)
{
    return use != AGOGE_PICTURE_STORED && sink->levels.has_alpha && raster->channels == 2 &&
           !agoge_pixels_have_alpha(2, raster->depth);
}

bool agoge_raster_is_changed(const AgogeDecodedPicture *raster, const AgogeRasterSink *sink,
                             AgogePictureUse use)
{
    return (use == AGOGE_PICTURE_SHOWN && (sink->levels.black || sink->levels.white[0])) ||
           widens(raster, sink, use) || sink->orientation >= 2;
}

AgogeArray *agoge_raster_finish(AgogeArray *array, AgogeDecodedPicture raster,
                                const AgogeRasterSink *sink, AgogePictureUse use, GError **error)
{
    void *pixels = agoge_array_get_data(array);
    if (use == AGOGE_PICTURE_SHOWN)
        show_levels(&raster, &sink->levels, pixels);

    g_autoptr(AgogeArray) wide =
        widens(&raster, sink, use) ? widen_grey(&raster, pixels, error) : agoge_array_ref(array);
    AgogeArray *picture =
        wide && sink->orientation >= 2 && sink->orientation <= 8
            ? turn_upright(&raster, agoge_array_get_data(wide), sink->orientation, error)
            : g_steal_pointer(&wide);
    if (picture && sink->levels.has_indices)
        agoge_array_set_flags(picture, agoge_array_get_flags(picture) | AGOGE_ARRAY_INDICES);
    return picture;
}
