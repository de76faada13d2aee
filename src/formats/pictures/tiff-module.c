/* The module around libtiff, which only reads. */
#include "formats/pictures/tiff-module.h"

#include <string.h>

#define LACKS_BLOCKS "lacks blocks"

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
        agoge_module_fail(data, "%s", text);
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
    return agoge_module_fail(message, AGOGE_PICTURE_DAMAGED " (%s)",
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

const AgogePictureModule *agoge_get_picture_module(void)
{
    static const AgogePictureModule module = {
        .open = tiff_stack_open, .read_rows = tiff_stack_read, .close = tiff_stack_free};
    return &module;
}
