/* Gathers a page's samples from strips or tiles, interleaved or in planes, of any bit depth. */
#include <string.h>
#include <unistd.h>

#include "formats/pictures/tiff-module.h"

#define GDAL_NODATA_TAG 42113

/* A strip is a tile as wide as the page. */
typedef struct {
    TIFF *tiff;
    const TiffPage *page;
    AgogeScalar depth;
    size_t sample_size;
    bool is_tiled;
    uint32_t width;
    uint32_t height;
    size_t samples; /* of a pixel, in one block */
    size_t row_size;
    uint64_t shift; /* from where the directory puts the pixels */
    uint8_t *data;
    size_t first_row, end_row; /* that are wanted */
} Blocks;

static unsigned unpack(const uint8_t *row, size_t index, unsigned bits)
{
    unsigned value = 0;
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

/* `step` is the distance between samples in the output, in bytes. */
static void copy_row(const Blocks *b, const uint8_t *in, size_t count, uint8_t *out, size_t step)
{
    size_t size = b->sample_size;
    bool is_packed = b->page->bits != 8 * size;

    if (!is_packed && step == size) {
        memcpy(out, in, count * size);
        return;
    }
    for (size_t i = 0; i < count; i++, out += step) {
        if (!is_packed)
            memcpy(out, in + i * size, size);
        else if (size == 1)
            *out = (uint8_t)unpack(in, i, b->page->bits);
        else
            memcpy(out, &(uint16_t){(uint16_t)unpack(in, i, b->page->bits)}, size);
    }
}

/* A sparse file leaves out blocks that hold only zeros, or GDAL's value for missing data. */
static bool make_filler(const Blocks *b, uint8_t *sample)
{
    const void *value = NULL;
    size_t length = tiff_get_values(b->tiff, GDAL_NODATA_TAG, &value);
    g_autofree char *text = length ? g_strndup(value, length) : g_strdup("0");
    double number = g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
    uint64_t whole =
        number < 0 ? (uint64_t)g_ascii_strtoll(text, NULL, 10) : g_ascii_strtoull(text, NULL, 10);

    if (b->depth == AGOGE_FLOAT)
        memcpy(sample, &(float){(float)number}, sizeof(float));
    else if (b->depth == AGOGE_DOUBLE)
        memcpy(sample, &number, sizeof number);
    else
        memcpy(sample, (uint8_t *)&whole + (G_BYTE_ORDER == G_BIG_ENDIAN ? 8 - b->sample_size : 0),
               b->sample_size);

    bool is_packed = b->page->bits != 8 * b->sample_size;
    if (number == 0 || (b->depth != AGOGE_HALF && (!is_packed || whole >> b->page->bits == 0)))
        return true;
    TIFFErrorExtR(b->tiff, "", "its empty blocks stand for %s, which its samples cannot be given",
                  text);
    return false;
}

static bool read_shifted(const Blocks *b, uint32_t block, uint8_t *data, size_t size)
{
    uint64_t start = TIFFGetStrileOffset(b->tiff, block) + b->shift;

    for (size_t done = 0; done < size;) {
        ssize_t count = pread(TIFFFileno(b->tiff), data + done, size - done, (off_t)(start + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }

    tmsize_t count = TIFFIsByteSwapped(b->tiff) ? (tmsize_t)(size / b->sample_size) : 0;
    if (tiff_get_short(b->tiff, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB)
        TIFFReverseBits(data, (tmsize_t)size);
    if (b->page->bits == 16)
        TIFFSwabArrayOfShort((uint16_t *)data, count);
    else if (b->page->bits == 32)
        TIFFSwabArrayOfLong((uint32_t *)data, count);
    else if (b->page->bits == 64)
        TIFFSwabArrayOfLong8((uint64_t *)data, count);
    return true;
}

static bool decode_block(const Blocks *b, uint32_t block, uint8_t *data, size_t size)
{
    if (b->shift)
        return read_shifted(b, block, data, size);
    /* libtiff would take what follows a short block for the rest of it. */
    if (tiff_get_short(b->tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
        TIFFGetStrileByteCount(b->tiff, block) < size)
        return false;
    return (b->is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
               b->tiff, block, data, (tmsize_t)size) == (tmsize_t)size;
}

/* `out` is where the plane's first sample of the first wanted row goes. */
static bool read_block(const Blocks *b, uint32_t x, uint32_t y, uint16_t plane, uint8_t *out)
{
    const TiffPage *page = b->page;
    size_t rows = MIN(b->height, page->height - y);
    size_t count = MIN(b->width, page->width - x) * b->samples;
    uint32_t block = b->is_tiled ? TIFFComputeTile(b->tiff, x, y, 0, plane)
                                 : TIFFComputeStrip(b->tiff, y, plane);
    bool is_empty =
        TIFFGetStrileByteCount(b->tiff, block) == 0 || TIFFGetStrileOffset(b->tiff, block) == 0;
    uint8_t filler[8];

    bool lies_as_wanted = !b->is_tiled && b->samples == page->samples &&
                          page->bits == 8 * b->sample_size && y >= b->first_row &&
                          y + rows <= b->end_row;
    if (lies_as_wanted && !is_empty)
        return decode_block(b, block, out + (y - b->first_row) * b->row_size, b->row_size * rows);
    if (is_empty ? tiff_lacks_blocks(b->tiff) || !make_filler(b, filler)
                 : !decode_block(b, block, b->data, b->row_size * (b->is_tiled ? b->height : rows)))
        return false;

    size_t step = page->samples / b->samples * b->sample_size;
    for (size_t row = MAX(y, b->first_row) - y; row < MIN(rows, b->end_row - y); row++) {
        uint8_t *to =
            out + ((y + row - b->first_row) * page->width + x) * page->samples * b->sample_size;
        if (!is_empty)
            copy_row(b, b->data + row * b->row_size, count, to, step);
        for (size_t i = 0; is_empty && i < count; i++)
            memcpy(to + i * step, filler, b->sample_size);
    }
    return true;
}

uint64_t tiff_measure_plain_pixels(TIFF *tiff)
{
    uint32_t height = 0, strip_rows = 0;
    uint64_t size = 0;

    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows);
    if (tiff_get_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE ||
        tiff_get_short(tiff, TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR)
        return 0;

    bool is_tiled = TIFFIsTiled(tiff);
    uint32_t n_blocks = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t block = 0, y = 0; block < n_blocks; block++) {
        uint32_t rows = MIN(strip_rows, height - y);
        if (TIFFGetStrileOffset(tiff, block) != TIFFGetStrileOffset(tiff, 0) + size)
            return 0;
        size += is_tiled ? TIFFTileSize64(tiff) : TIFFVStripSize64(tiff, rows);
        y = y + rows < height ? y + rows : 0;
    }
    return size;
}

bool tiff_read_samples(TIFF *tiff, const TiffPage *page, TiffSlice slice, AgogeScalar depth,
                       uint8_t *out)
{
    Blocks b = {tiff, page, depth, tiff_get_sample_size(depth), TIFFIsTiled(tiff), page->width};
    bool is_planar = tiff_get_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;

    if (b.is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &b.width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &b.height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &b.height);
        b.height = MIN(b.height, page->height);
    }
    b.first_row = slice.first_row;
    b.end_row = slice.first_row + slice.n_rows;
    b.samples = is_planar ? 1 : page->samples;
    b.row_size = (b.width * b.samples * page->bits + 7) / 8;
    b.shift = slice.repeat ? slice.repeat * tiff_measure_plain_pixels(tiff) : 0;

    g_autofree uint8_t *data = g_try_malloc0_n(b.height, b.row_size);
    if (!data)
        return false;
    b.data = data;
    for (size_t plane = 0; plane < page->samples / b.samples; plane++)
        for (size_t y = b.first_row / b.height * b.height; y < b.end_row; y += b.height)
            for (size_t x = 0; x < page->width; x += b.width)
                if (!read_block(&b, (uint32_t)x, (uint32_t)y, (uint16_t)(plane + slice.layer),
                                out + plane * b.sample_size))
                    return false;
    return true;
}
