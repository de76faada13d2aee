/* Reads TGA. ImageMagick takes its grey with alpha for colour, and its versions differ on alpha and
 * on the order of rows. */
#include <string.h>

#include "formats/pictures/picture.h"

#define HEADER_SIZE 18
#define FOOTER_SIZE 26
#define FOOTER_NAME "TRUEVISION-XFILE."
#define ALPHA_KIND_OFFSET 494 /* in the extension area */
#define LONGEST_RUN 128

enum {
    KIND_PALETTE = 1,
    KIND_COLOUR = 2,
    KIND_GREY = 3,
    KIND_RUN_LENGTHS = 8,
};

typedef struct {
    const AgogePictureSource *source;
    unsigned kind;
    unsigned bits;
    size_t width;
    size_t height;
    const uint8_t *palette;
    size_t first_index;
    size_t n_colours;
    unsigned colour_bits; /* of a pixel, or of the palette's entries */
    bool is_opaque;       /* whatever its alpha holds */
} Tga;

static size_t get_short(const uint8_t *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

static bool declares_no_alpha(const AgogePictureSource *source)
{
    if (source->size < HEADER_SIZE + FOOTER_SIZE)
        return false;

    const uint8_t *footer = source->bytes + source->size - FOOTER_SIZE;
    size_t area = get_short(footer) | get_short(footer + 2) << 16;
    return memcmp(footer + 8, FOOTER_NAME, sizeof FOOTER_NAME) == 0 && area > 0 &&
           area + ALPHA_KIND_OFFSET < source->size && source->bytes[area + ALPHA_KIND_OFFSET] == 0;
}

static bool expand_runs(const uint8_t *in, const uint8_t *end, size_t unit, uint8_t *out,
                        size_t size)
{
    for (size_t done = 0; done < size;) {
        if (in == end)
            return false;
        bool repeats = *in >= LONGEST_RUN;
        size_t length = MIN((*in % LONGEST_RUN + 1u) * unit, size - done);
        size_t given = repeats ? unit : length;
        if (given > (size_t)(end - ++in))
            return false;
        for (size_t i = 0; i < length; i++)
            out[done++] = in[i % given];
        in += given;
    }
    return true;
}

/* As RGBA. In 16 bits, the highest marks a pixel as transparent. */
static void get_colour(const Tga *tga, const uint8_t *in, uint8_t *out)
{
    bool is_packed = tga->colour_bits <= 16;

    for (size_t c = 0; c < 3; c++)
        out[c] = is_packed ? (uint8_t)((get_short(in) >> (10 - 5 * c) & 31) * 255 / 31) : in[2 - c];
    if (tga->is_opaque || tga->colour_bits == 15 || tga->colour_bits == 24)
        out[3] = UINT8_MAX;
    else
        out[3] = is_packed ? (in[1] & 0x80 ? 0 : UINT8_MAX) : in[3];
}

/* As RGBA. False for an index outside the palette. */
static bool look_up(const Tga *tga, size_t index, uint8_t *out)
{
    if (index - tga->first_index >= tga->n_colours)
        return false;
    get_colour(tga, tga->palette + (index - tga->first_index) * ((tga->colour_bits + 7) / 8), out);
    return true;
}

static size_t count_channels(const Tga *tga, AgogeLevels *levels)
{
    bool has_alpha = tga->colour_bits % 16 == 0, has_colour = false, is_identity = true;
    uint8_t colour[4];

    if (tga->kind != KIND_PALETTE)
        return (tga->kind == KIND_GREY ? 1 : 3) + has_alpha;
    for (size_t i = tga->first_index; look_up(tga, i, colour); i++) {
        has_colour |= colour[0] != colour[1] || colour[0] != colour[2];
        is_identity &= !has_colour && colour[0] == i;
    }
    levels->has_indices = agoge_picture_wants_indices(tga->source) && !is_identity;
    return agoge_picture_wants_indices(tga->source) ? 1 : (has_colour ? 3 : 1) + has_alpha;
}

static bool convert_row(const Tga *tga, const uint8_t *in, size_t channels, uint8_t *out)
{
    bool keeps_bytes = tga->kind == KIND_GREY ||
                       (tga->kind == KIND_PALETTE && agoge_picture_wants_indices(tga->source));

    for (size_t x = 0; x < tga->width; x++, out += channels) {
        const uint8_t *pixel = in + x * ((tga->bits + 7) / 8);
        uint8_t colour[4];
        if (tga->bits == 1) {
            *out = in[x / 8] >> (7 - x % 8) & 1;
            continue;
        }
        if (tga->kind == KIND_COLOUR)
            get_colour(tga, pixel, colour);
        else if (tga->kind == KIND_PALETTE && !look_up(tga, *pixel, colour))
            return false;
        for (size_t c = 0; c < channels; c++)
            out[c] = keeps_bytes ? pixel[c] : colour[channels == 2 && c == 1 ? 3 : c];
    }
    return true;
}

static bool is_known(const Tga *tga)
{
    unsigned bits = tga->colour_bits;

    if (tga->kind == KIND_GREY)
        return bits == 1 || bits == 8 || bits == 16;
    return (bits == 15 || bits == 16 || bits == 24 || bits == 32) &&
           (tga->kind == KIND_COLOUR || tga->bits == 8);
}

static bool read_tga(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    /* By the corner that comes first: bottom left, bottom right, top left, top right. */
    static const unsigned orientations[] = {4, 3, 1, 2};
    const uint8_t *head = source->bytes;
    if (source->size < HEADER_SIZE)
        return agoge_module_fail(message, AGOGE_PICTURE_DAMAGED);

    Tga tga = {source,
               head[2] & ~KIND_RUN_LENGTHS,
               head[16],
               get_short(head + 12),
               get_short(head + 14),
               .first_index = get_short(head + 3),
               .n_colours = head[1] ? get_short(head + 5) : 0,
               .is_opaque = declares_no_alpha(source)};
    tga.colour_bits = tga.kind == KIND_PALETTE ? head[7] : tga.bits;
    if (!is_known(&tga))
        return agoge_module_fail(message, "its kind of pixel does not go with its number of bits");

    bool has_runs = head[2] & KIND_RUN_LENGTHS;
    size_t start = HEADER_SIZE + head[0] + tga.n_colours * ((head[7] + 7u) / 8);
    size_t unit = (tga.bits + 7) / 8;
    size_t row_size = tga.bits == 1 ? (tga.width + 7) / 8 : tga.width * unit;
    size_t size = row_size * tga.height;
    if (start > source->size || size > (source->size - start) * (has_runs ? LONGEST_RUN : 1))
        return agoge_module_fail(message, AGOGE_PICTURE_DAMAGED);
    g_autofree uint8_t *expanded = has_runs ? g_try_malloc0(size) : NULL;
    if (has_runs &&
        !(expanded && expand_runs(head + start, head + source->size, unit, expanded, size)))
        return agoge_module_fail(message, AGOGE_PICTURE_DAMAGED);

    tga.palette = head + HEADER_SIZE + head[0];
    AgogeDecodedPicture raster = {tga.width, tga.height, 1, count_channels(&tga, &sink->levels),
                                  AGOGE_UCHAR};
    const uint8_t *in = has_runs ? expanded : head + start;
    uint8_t *out = sink->allocate(sink, &raster);
    sink->orientation = orientations[head[17] >> 4 & 3];
    sink->levels.white[0] = tga.bits == 1;
    for (size_t y = 0; out && y < tga.height; y++) {
        if (!convert_row(&tga, in + y * row_size, raster.channels,
                         out + y * tga.width * raster.channels))
            return agoge_module_fail(message,
                                     "the file is damaged (an index lies outside its palette)");
    }
    return out != NULL;
}

const AgogePictureModule agoge_tga_module = {read_tga};
