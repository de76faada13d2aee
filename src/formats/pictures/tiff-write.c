/* Writes TIFF with all pixels in one piece, and the directories after them. Fiji reads only the
 * first directory of a hyperstack and takes the other planes to follow, so libtiff will not do: it
 * puts a directory after each page. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "formats/npy.h"
#include "formats/pictures/picture.h"
#include "model/error.h"

#define HEADER_SIZE 16
#define STRIP_SIZE ((size_t)1 << 20)
#define PAGE_OVERHEAD 1024 /* more than a page's directory takes, without its lists */

enum {
    TYPE_ASCII = 2,
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
    TYPE_RATIONAL = 5,
    TYPE_LONG8 = 16,
};

typedef struct {
    AgogeDecodedPicture raster;
    AgogeTiffTags tags;
    size_t row_size, strip_rows, n_strips;
    size_t word; /* the size of an offset: 8 in BigTIFF */

    uint64_t position;   /* of the current directory */
    GByteArray *entries; /* of that */
    GByteArray *values;  /* too long for their entries; they lie before the directory */
} TiffLayout;

static void append_integer(GByteArray *bytes, uint64_t value, size_t size)
{
    uint64_t own = G_BYTE_ORDER == G_BIG_ENDIAN ? value << 8 * (8 - size) : value;
    g_byte_array_append(bytes, (const uint8_t *)&own, (guint)size);
}

static void add_entry(TiffLayout *layout, unsigned tag, unsigned type, size_t count,
                      const void *data, size_t size)
{
    static const uint8_t zeros[8];

    append_integer(layout->entries, tag, 2);
    append_integer(layout->entries, type, 2);
    append_integer(layout->entries, count, layout->word);
    if (size <= layout->word) {
        g_byte_array_append(layout->entries, data, (guint)size);
        g_byte_array_append(layout->entries, zeros, (guint)(layout->word - size));
        return;
    }
    append_integer(layout->entries, layout->position + layout->values->len, layout->word);
    g_byte_array_append(layout->values, data, (guint)size);
    g_byte_array_append(layout->values, zeros, size % 2);
}

static void add_long(TiffLayout *layout, unsigned tag, size_t value)
{
    add_entry(layout, tag, TYPE_LONG, 1, &(uint32_t){(uint32_t)value}, 4);
}

static void add_shorts(TiffLayout *layout, unsigned tag, size_t count, size_t first, size_t others)
{
    g_autoptr(GByteArray) list = g_byte_array_new();

    for (size_t i = 0; i < count; i++)
        append_integer(list, i == 0 ? first : others, 2);
    add_entry(layout, tag, TYPE_SHORT, count, list->data, list->len);
}

/* Where each strip of a page starts, or how long it is. */
static void add_strips(TiffLayout *layout, unsigned tag, size_t page, bool are_offsets)
{
    g_autoptr(GByteArray) list = g_byte_array_new();
    size_t height = layout->raster.height;

    for (size_t y = 0; y < height; y += layout->strip_rows)
        append_integer(list,
                       are_offsets ? HEADER_SIZE + (page * height + y) * layout->row_size
                                   : MIN(layout->strip_rows, height - y) * layout->row_size,
                       layout->word);
    add_entry(layout, tag, layout->word == 8 ? TYPE_LONG8 : TYPE_LONG, layout->n_strips, list->data,
              list->len);
}

/* The nearest fraction of 32-bit numbers, by continued fractions: 100/13 for pixels of 0.13. */
static void add_resolution(TiffLayout *layout, unsigned tag, double pixel_size)
{
    double top[2] = {0, 1}, bottom[2] = {1, 0};

    for (double rest = 1 / pixel_size; bottom[1] / top[1] != pixel_size;
         rest = 1 / (rest - floor(rest))) {
        double next_top = floor(rest) * top[1] + top[0];
        double next_bottom = floor(rest) * bottom[1] + bottom[0];
        if (!(next_top <= INT32_MAX && next_bottom <= INT32_MAX))
            break;
        memcpy(top, (double[]){top[1], next_top}, sizeof top);
        memcpy(bottom, (double[]){bottom[1], next_bottom}, sizeof bottom);
    }
    add_entry(layout, tag, TYPE_RATIONAL, 1, (uint32_t[]){(uint32_t)top[1], (uint32_t)bottom[1]},
              8);
}

/* In the order of their numbers, as TIFF wants. */
static void add_entries(TiffLayout *layout, size_t page)
{
    const AgogeDecodedPicture *raster = &layout->raster;
    const AgogeTiffTags *tags = &layout->tags;
    bool is_rgb = raster->channels == 3 || raster->channels == 4;
    size_t n_extras = raster->channels - (is_rgb ? 3 : 1);
    size_t bits = 8 * agoge_scalar_get_size(raster->depth);
    size_t format =
        agoge_scalar_is_float(raster->depth) ? 3 : 1 + agoge_scalar_is_signed(raster->depth);

    add_long(layout, 256, raster->width);
    add_long(layout, 257, raster->height);
    add_shorts(layout, 258, raster->channels, bits, bits);
    add_shorts(layout, 259, 1, 1, 0);              /* no compression */
    add_shorts(layout, 262, 1, is_rgb ? 2 : 1, 0); /* RGB, or grey with 0 for black */
    if (page == 0 && tags->description)
        add_entry(layout, 270, TYPE_ASCII, strlen(tags->description) + 1, tags->description,
                  strlen(tags->description) + 1);
    add_strips(layout, 273, page, true);
    add_shorts(layout, 277, 1, raster->channels, 0);
    add_long(layout, 278, layout->strip_rows);
    add_strips(layout, 279, page, false);
    for (unsigned axis = 0; axis < 2 && tags->pixel_size[0] > 0; axis++)
        add_resolution(layout, 282 + axis, tags->pixel_size[axis]);
    add_shorts(layout, 284, 1, 1, 0); /* a pixel's samples lie together */
    if (tags->pixel_size[0] > 0)
        add_shorts(layout, 296, 1, tags->resolution_unit, 0);
    if (n_extras > 0)
        add_shorts(layout, 338, n_extras, raster->has_alpha ? 2 : 0, 0);
    add_shorts(layout, 339, raster->channels, format, format);
}

static bool write_at(const AgogeWriteRequest *request, uint64_t offset, const GByteArray *bytes,
                     GError **error)
{
    lseek(request->fd, (off_t)offset, SEEK_SET);
    return agoge_write_all(request->fd, bytes->data, bytes->len, request->path, error);
}

/* The header and each directory end with the offset of the next, which `link` is made to hold. */
static bool write_directories(const AgogeWriteRequest *request, TiffLayout *layout, GError **error)
{
    g_autoptr(GByteArray) link = g_byte_array_new();
    uint64_t link_position = 0;

    g_byte_array_append(link, (const uint8_t *)(G_BYTE_ORDER == G_BIG_ENDIAN ? "MM" : "II"), 2);
    append_integer(link, layout->word == 8 ? 43 : 42, 2);
    if (layout->word == 8) {
        append_integer(link, 8, 2);
        append_integer(link, 0, 2);
    }
    for (size_t page = 0; page < layout->raster.slices; page++) {
        g_byte_array_set_size(layout->entries, 0);
        g_byte_array_set_size(layout->values, 0);
        add_entries(layout, page);
        append_integer(link, layout->position + layout->values->len, layout->word);
        if (!write_at(request, link_position, link, error))
            return false;

        g_byte_array_set_size(link, 0);
        g_byte_array_append(link, layout->values->data, layout->values->len);
        append_integer(link, layout->entries->len / (4 + 2 * layout->word),
                       layout->word == 8 ? 8 : 2);
        g_byte_array_append(link, layout->entries->data, layout->entries->len);
        link_position = layout->position;
        layout->position += link->len + layout->word;
    }
    append_integer(link, 0, layout->word);
    return write_at(request, link_position, link, error);
}

static bool describe(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                     AgogeDecodedPicture *raster, GError **error)
{
    const char *first = form->calibration.axes[0].name;
    bool has_no_samples = first && agoge_scale_get_role(form->calibration.axes) != 'c';

    if (!agoge_raster_describe(
            form->type, &form->shape,
            form->flags | (has_no_samples && form->shape.rank > 1 ? AGOGE_ARRAY_PICTURE : 0),
            raster, error))
        return agoge_blame(error, "cannot write '%s': ", request->path);
    if (raster->channels > UINT16_MAX)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "cannot write '%s': TIFF holds up to %d channels, not %zu; save it as .npy",
            request->path, UINT16_MAX, raster->channels);
    return MAX(raster->width, raster->height) <= UINT32_MAX ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "cannot write '%s': TIFF holds up to %u pixels a side, not %zux%zu; save it "
                      "as .npy",
                      request->path, UINT32_MAX, raster->width, raster->height);
}

static bool finish_tiff(AgogeEncoder *encoder, GError **error)
{
    const AgogeArrayForm *form = &encoder->form;
    const AgogeWriteRequest *request = encoder->request;
    g_autoptr(GByteArray) entries = g_byte_array_new();
    g_autoptr(GByteArray) values = g_byte_array_new();
    TiffLayout layout = {.entries = entries, .values = values};
    const AgogeDecodedPicture *raster = &layout.raster;

    if (!describe(request, form, &layout.raster, error))
        return false;
    layout.tags = agoge_tiff_make_tags(request, form, raster);
    g_autofree char *description = layout.tags.description;
    layout.row_size = raster->width * raster->channels * agoge_scalar_get_size(raster->depth);
    layout.strip_rows = CLAMP(STRIP_SIZE / layout.row_size, 1, raster->height);
    layout.n_strips = (raster->height + layout.strip_rows - 1) / layout.strip_rows;
    layout.position = HEADER_SIZE + raster->slices * raster->height * layout.row_size;
    layout.position += layout.position % 2;

    size_t most = layout.position + (description ? strlen(description) : 0) +
                  raster->slices * (PAGE_OVERHEAD + 8 * (layout.n_strips + raster->channels));
    layout.word = most > UINT32_MAX || g_str_equal(request->extension, "btf") ? 8 : 4;
    return write_directories(request, &layout, error);
}

static AgogeEncoder *start_tiff(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                                GError **error)
{
    if (lseek(request->fd, HEADER_SIZE, SEEK_SET) < 0)
        return agoge_fail_errno_null(error, "cannot write '%s'", request->path);
    return g_memdup2(&(AgogeEncoder){request, *form, agoge_npy_append, finish_tiff, g_free},
                     sizeof(AgogeEncoder));
}

static bool check_tiff(const AgogeWriteRequest *request, const AgogeType *type,
                       const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    return describe(request, &(AgogeArrayForm){type, *shape, flags}, &(AgogeDecodedPicture){0},
                    error);
}

const AgogeFormat agoge_format_tiff = {
    .extensions = {"tif", "tiff", "btf", "stk"},
    .writable = {"tif", "tiff", "btf"},
    .check = check_tiff,
    .open = agoge_picture_open,
    .start = start_tiff,
};
