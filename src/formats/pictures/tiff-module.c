/* The module around libtiff: opening and writing. */
#include "formats/pictures/tiff-module.h"

#include <errno.h>
#include <string.h>

#define LACKS_BLOCKS "lacks blocks"
#define STRIP_SIZE ((size_t)1 << 20)
#define PAGE_OVERHEAD 1024 /* more than a page's directory takes */

G_GNUC_PRINTF(4, 0)
static int keep_error(TIFF *tiff, void *data, const char *place, const char *format, va_list args)
{
    char **message = data;
    g_free(*message);
    *message = g_strdup_vprintf(format, args);
    return 1;
}

/* The JPEG and fax decoders make up the pixels that they lack, and only warn. */
G_GNUC_PRINTF(4, 0)
static int keep_damage(TIFF *tiff, void *data, const char *place, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);

    if (g_str_has_prefix(text, "Premature") || g_str_has_prefix(text, "Line length mismatch") ||
        (g_str_has_prefix(text, "Corrupt JPEG data") && !strstr(text, "extraneous")))
        agoge_picture_fail(data, "%s", text);
    if (tiff && (g_str_has_prefix(text, "Incorrect count for \"Strip") ||
                 g_str_has_prefix(text, "Incorrect count for \"Tile")))
        TIFFSetClientInfo(tiff, tiff, LACKS_BLOCKS);
    return 1;
}

TIFF *tiff_open(int fd, const char *mode, char **message)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, (void *)message);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_damage, (void *)message);
    TIFF *tiff = TIFFFdOpenExt(fd, "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

bool tiff_fail_damaged(char **message)
{
    return agoge_picture_fail(message, AGOGE_PICTURE_DAMAGED " (%s)",
                              *message ? *message : "pixels are missing");
}

bool tiff_lacks_blocks(TIFF *tiff)
{
    return TIFFGetClientInfo(tiff, LACKS_BLOCKS) != NULL;
}

uint16_t tiff_get_short(TIFF *tiff, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

size_t tiff_get_values(TIFF *tiff, uint32_t tag, const void **values)
{
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    uint32_t count = 0;

    if (field && TIFFFieldSetGetCountSize(field) == sizeof count)
        return TIFFGetField(tiff, tag, &count, values) ? count : 0;
    if (field && !TIFFFieldPassCount(field) && TIFFFieldDataType(field) == TIFF_ASCII)
        return TIFFGetField(tiff, tag, values) ? strlen(*values) : 0;
    return 0;
}

static const struct {
    uint16_t format;
    uint16_t bits;
} encodings[] = {
    [AGOGE_CHAR] = {SAMPLEFORMAT_INT, 8},       [AGOGE_UCHAR] = {SAMPLEFORMAT_UINT, 8},
    [AGOGE_SHORT] = {SAMPLEFORMAT_INT, 16},     [AGOGE_USHORT] = {SAMPLEFORMAT_UINT, 16},
    [AGOGE_INT] = {SAMPLEFORMAT_INT, 32},       [AGOGE_UINT] = {SAMPLEFORMAT_UINT, 32},
    [AGOGE_LONG] = {SAMPLEFORMAT_INT, 64},      [AGOGE_ULONG] = {SAMPLEFORMAT_UINT, 64},
    [AGOGE_HALF] = {SAMPLEFORMAT_IEEEFP, 16},   [AGOGE_FLOAT] = {SAMPLEFORMAT_IEEEFP, 32},
    [AGOGE_DOUBLE] = {SAMPLEFORMAT_IEEEFP, 64},
};

bool tiff_find_depth(uint16_t format, unsigned bits, AgogeScalar *depth)
{
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        if (encodings[i].format == format && encodings[i].bits == bits) {
            *depth = (AgogeScalar)i;
            return true;
        }
    }
    return false;
}

size_t tiff_get_sample_size(AgogeScalar depth)
{
    return encodings[depth].bits / 8u;
}

static bool set_tags(TIFF *tiff, const AgogeDecodedPicture *raster, uint32_t strip_rows)
{
    bool is_rgb = raster->channels == 3 || raster->channels == 4;
    size_t n_extras = raster->channels - (is_rgb ? 3 : 1);
    g_autofree uint16_t *extras = g_new0(uint16_t, n_extras + 1);
    extras[0] = raster->has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;

    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)raster->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)raster->height) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)raster->channels) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, encodings[raster->depth].bits) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, encodings[raster->depth].format) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_rows) &&
           (n_extras == 0 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, (int)n_extras, extras));
}

static bool write_page(TIFF *tiff, const AgogeDecodedPicture *raster, size_t row_size,
                       const uint8_t *in)
{
    size_t strip_rows = CLAMP(STRIP_SIZE / row_size, 1, raster->height);
    if (!set_tags(tiff, raster, (uint32_t)strip_rows))
        return false;

    for (size_t y = 0; y < raster->height; y += strip_rows) {
        size_t size = MIN(strip_rows, raster->height - y) * row_size;
        if (TIFFWriteRawStrip(tiff, (uint32_t)(y / strip_rows), (void *)(in + y * row_size),
                              (tmsize_t)size) < 0)
            return false;
    }
    return TIFFWriteDirectory(tiff);
}

struct AgogePageWriter {
    TIFF *tiff;
    char **message;
    AgogeDecodedPicture raster;
    size_t row_size;
};

/* The system's word for a full disk is clearer than libtiff's. */
static bool fail_writing(char **message)
{
    return errno != 0 || !*message ? agoge_picture_fail(message, "%s", g_strerror(errno)) : false;
}

static AgogePageWriter *create(int fd, const char *coder, const AgogeDecodedPicture *raster,
                               char **message)
{
    size_t row_size = raster->width * raster->channels * tiff_get_sample_size(raster->depth);
    size_t page_size = row_size * raster->height;
    size_t file_size = raster->slices * (page_size + page_size / 4096 + PAGE_OVERHEAD);
    bool is_big = g_str_equal(coder, "BigTIFF") || file_size > UINT32_MAX;

    errno = 0;
    AgogePageWriter writer = {tiff_open(fd, is_big ? "w8" : "w", message), message, *raster,
                              row_size};
    if (writer.tiff)
        return g_memdup2(&writer, sizeof writer);
    fail_writing(message);
    return NULL;
}

static bool append(AgogePageWriter *writer, const void *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        errno = 0;
        if (!write_page(writer->tiff, &writer->raster, writer->row_size,
                        (const uint8_t *)pixels + i * writer->row_size * writer->raster.height))
            return fail_writing(writer->message);
    }
    return true;
}

static void end(AgogePageWriter *writer)
{
    TIFFCleanup(writer->tiff);
    g_free(writer);
}

static bool write_whole(int fd, const char *coder, const AgogeDecodedPicture *raster,
                        const void *pixels, char **message)
{
    AgogePageWriter *writer = create(fd, coder, raster, message);
    bool is_written = writer && append(writer, pixels, raster->slices);

    g_clear_pointer(&writer, end);
    return is_written;
}

static bool read_whole(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    size_t count;
    g_autoptr(TiffStack) stack = tiff_stack_open(source, &count, message);
    return stack && tiff_stack_read(stack, 0, count, sink);
}

const AgogePictureModule *agoge_get_picture_module(void)
{
    static const AgogePictureModule module = {
        read_whole,      write_whole, tiff_stack_open, tiff_stack_read,
        tiff_stack_free, create,      append,          end};
    return &module;
}
