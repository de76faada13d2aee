/* Gives the samples of a TIFF page their meaning. */
#include <string.h>

#include "formats/pictures/tiff-module.h"

#define PHOTOMETRIC_LINEAR_RAW 34892

static bool has_alpha(TIFF *tiff)
{
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    return TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count == 1 &&
           kinds[0] != EXTRASAMPLE_UNSPECIFIED;
}

static bool is_grey(const TiffPage *page)
{
    return page->photometric <= PHOTOMETRIC_MINISBLACK;
}

/* tifffile declares any three or four planes to be RGB, and gives them back as planes. */
static bool has_layers(const TiffStack *stack, const TiffPage *page)
{
    bool is_from_tifffile =
        g_str_has_prefix(stack->description, "{") && strstr(stack->description, "\"shape\"");
    return tiff_get_short(stack->tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE &&
           ((is_grey(page) && !has_alpha(stack->tiff)) ||
            (is_from_tifffile && stack->source.use == AGOGE_PICTURE_STORED &&
             page->photometric <= PHOTOMETRIC_RGB));
}

TiffPage tiff_get_page(const TiffStack *stack)
{
    TIFF *tiff = stack->tiff;
    TiffPage page = {
        .samples = tiff_get_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .layers = 1,
        .bits = tiff_get_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .sample_format = tiff_get_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
        .photometric = tiff_get_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
        .orientation = tiff_get_short(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
    };
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    if (page.sample_format == SAMPLEFORMAT_VOID)
        page.sample_format = SAMPLEFORMAT_UINT;

    /* ImageJ's palettes and inversions are ways to show measurements. A sensor's mosaic is raw. */
    bool is_shown =
        page.photometric == PHOTOMETRIC_PALETTE || page.photometric == PHOTOMETRIC_MINISWHITE;
    if ((is_shown && g_str_has_prefix(stack->description, "ImageJ=")) ||
        page.photometric == PHOTOMETRIC_CFA || page.photometric == PHOTOMETRIC_LINEAR_RAW)
        page.photometric = PHOTOMETRIC_MINISBLACK;
    if (has_layers(stack, &page)) {
        page.layers = page.samples;
        page.samples = 1;
    }
    return page;
}

/* Compressed or subsampled YCbCr has no numbers of its own for each pixel. */
static bool has_plain_samples(TIFF *tiff, const TiffPage *page)
{
    uint16_t compression = tiff_get_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    uint16_t across = 1, down = 1;

    if (page->photometric != PHOTOMETRIC_YCBCR)
        return true;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    return page->samples == 1 || (across == 1 && down == 1 && compression != COMPRESSION_JPEG &&
                                  compression != COMPRESSION_OJPEG);
}

/* JPEG's decoder gives RGB itself, so such tiles may be sparse like any others. */
static bool is_colour_jpeg(TIFF *tiff, const TiffPage *page)
{
    return page->photometric == PHOTOMETRIC_YCBCR && page->samples == 3 &&
           tiff_get_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_JPEG &&
           tiff_get_short(tiff, TIFFTAG_PLANARCONFIG, 0) != PLANARCONFIG_SEPARATE;
}

/* libtiff turns CMYK, YCbCr and Lab into 8-bit RGB. */
static bool turns_into_rgb(const TiffStack *stack)
{
    return stack->page.photometric > PHOTOMETRIC_MASK &&
           !is_colour_jpeg(stack->tiff, &stack->page) &&
           (stack->source.use != AGOGE_PICTURE_STORED ||
            !has_plain_samples(stack->tiff, &stack->page));
}

static bool uses_palette(const TiffStack *stack)
{
    return stack->page.photometric == PHOTOMETRIC_PALETTE &&
           !agoge_picture_wants_indices(&stack->source);
}

typedef struct {
    uint16_t *colours[3];
    bool is_grey;
    bool is_identity;
    bool has_8_bits; /* against the standard, as many writers have it */
} Palette;

static bool get_palette(const TiffStack *stack, Palette *palette)
{
    uint16_t **colours = palette->colours;
    unsigned all = 0, bits = stack->page.bits;

    if (!TIFFGetField(stack->tiff, TIFFTAG_COLORMAP, &colours[0], &colours[1], &colours[2]))
        return agoge_module_fail(stack->message, "the file is damaged (its palette is missing)");
    palette->is_grey = palette->is_identity = true;
    for (unsigned i = 0; i < 1u << bits; i++) {
        all |= colours[0][i] | colours[1][i] | colours[2][i];
        palette->is_grey &= colours[0][i] == colours[1][i] && colours[0][i] == colours[2][i];
        palette->is_identity &= palette->is_grey && (colours[0][i] == i || colours[0][i] >> 8 == i);
    }
    palette->has_8_bits = all <= UINT8_MAX;
    return true;
}

/* Each page has a palette of its own. */
static bool describe_palettes(TiffStack *stack, AgogeDecodedPicture *raster, AgogeLevels *levels)
{
    bool has_colour = false, is_deep = false;

    for (unsigned i = stack->runs->len; i-- > 0;) {
        Palette palette;
        if (!tiff_stack_go_to(stack, &g_array_index(stack->runs, TiffRun, i)) ||
            !get_palette(stack, &palette))
            return false;
        has_colour |= !palette.is_grey;
        is_deep |= !palette.has_8_bits && stack->page.bits > 8;
        levels->has_indices |= !palette.is_identity && !uses_palette(stack);
    }
    if (uses_palette(stack)) {
        raster->channels = (has_colour ? 3 : 1) + (stack->page.samples > 1 && levels->has_alpha);
        raster->depth = is_deep ? AGOGE_USHORT : AGOGE_UCHAR;
    }
    return true;
}

static bool check_readable(const TiffStack *stack)
{
    uint16_t compression = tiff_get_short(stack->tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    uint32_t depth = 1;

    if (TIFFGetField(stack->tiff, TIFFTAG_IMAGEDEPTH, &depth) && depth > 1)
        return agoge_module_fail(stack->message,
                                 "it holds a volume in one page; save it with a page a slice");
    if (!TIFFIsCODECConfigured(compression))
        return agoge_module_fail(stack->message,
                                 "libtiff lacks its compression; save it with LZW or Deflate");
    if ((compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24) &&
        stack->source.use != AGOGE_PICTURE_SHOWN)
        return agoge_module_fail(stack->message,
                                 "it holds logarithms of brightness (LogLuv); save it as floats");
    return true;
}

bool tiff_describe_slices(TiffStack *stack)
{
    AgogeDecodedPicture *raster = &stack->raster;
    AgogeLevels *levels = &stack->levels;
    const TiffPage *page = &stack->page;
    char reason[1024];

    *raster = (AgogeDecodedPicture){page->width, page->height, 1, page->samples, AGOGE_UCHAR};
    if (!tiff_stack_go_to(stack, &g_array_index(stack->runs, TiffRun, 0)) || !check_readable(stack))
        return false;
    if (turns_into_rgb(stack)) {
        raster->channels = 3;
        return TIFFRGBAImageOK(stack->tiff, reason) ||
               agoge_module_fail(stack->message, "its colours cannot be turned into RGB (%s)",
                                 reason);
    }

    bool is_palette = page->photometric == PHOTOMETRIC_PALETTE;
    bool is_narrow = page->sample_format == SAMPLEFORMAT_UINT && page->bits <= 16;
    unsigned bits = is_narrow ? (page->bits + 7u) / 8 * 8 : page->bits;
    if (!tiff_find_depth(page->sample_format, bits, &raster->depth) ||
        (is_palette && page->bits > 16))
        return agoge_module_fail(stack->message,
                                 "no OpenCL type holds its samples (%u of %u bits, format %u)",
                                 page->samples, page->bits, page->sample_format);
    levels->has_alpha = has_alpha(stack->tiff);
    if (is_palette)
        return describe_palettes(stack, raster, levels);

    unsigned max = is_narrow ? (1u << page->bits) - 1 : 0;
    levels->black = page->photometric == PHOTOMETRIC_MINISWHITE ? max : 0;
    for (size_t c = 0; page->bits < 8 && c < G_N_ELEMENTS(levels->white); c++)
        levels->white[c] = max;
    return true;
}

static bool read_as_rgb(const TiffStack *stack, uint8_t *out)
{
    const TiffPage *page = &stack->page;
    size_t count = (size_t)page->width * page->height;
    g_autofree uint32_t *pixels = g_try_new(uint32_t, count);

    /* Asking for the file's own orientation leaves the rows as they are stored. */
    if (!pixels || !TIFFReadRGBAImageOriented(stack->tiff, page->width, page->height, pixels,
                                              page->orientation, 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        *out++ = TIFFGetR(pixels[i]);
        *out++ = TIFFGetG(pixels[i]);
        *out++ = TIFFGetB(pixels[i]);
    }
    return true;
}

static bool read_through_palette(const TiffStack *stack, TiffSlice slice, void *out)
{
    const AgogeDecodedPicture *raster = &stack->raster;
    const TiffPage *page = &stack->page;
    AgogeScalar depth = page->bits > 8 ? AGOGE_USHORT : AGOGE_UCHAR;
    size_t count = raster->width * raster->height;
    g_autofree void *samples = g_try_malloc_n(count, page->samples * tiff_get_sample_size(depth));
    Palette palette;

    if (!samples || !get_palette(stack, &palette) ||
        !tiff_read_samples(stack->tiff, page, slice, depth, samples))
        return false;
    for (size_t i = 0; i < count * raster->channels; i++) {
        size_t c = i % raster->channels;
        bool is_alpha = raster->channels % 2 == 0 && c == raster->channels - 1;
        size_t at = i / raster->channels * page->samples + is_alpha;
        unsigned sample =
            depth == AGOGE_UCHAR ? ((uint8_t *)samples)[at] : ((uint16_t *)samples)[at];
        unsigned value = is_alpha ? sample * UINT16_MAX / ((1u << page->bits) - 1)
                                  : palette.colours[c][sample] * (palette.has_8_bits ? 257 : 1);
        if (raster->depth == AGOGE_USHORT)
            ((uint16_t *)out)[i] = (uint16_t)value;
        else
            ((uint8_t *)out)[i] = (uint8_t)(value >> 8);
    }
    return true;
}

bool tiff_decodes_rows(const TiffStack *stack)
{
    return !turns_into_rgb(stack) && !uses_palette(stack);
}

bool tiff_decode_slice(const TiffStack *stack, TiffSlice slice, uint8_t *out)
{
    const AgogeDecodedPicture *raster = &stack->raster;
    bool is_read;

    if (!check_readable(stack))
        return false;
    if (turns_into_rgb(stack) && (slice.repeat > 0 || slice.n_rows < raster->height ||
                                  raster->channels != 3 || raster->depth != AGOGE_UCHAR))
        return agoge_module_fail(stack->message,
                                 "the colours of its later slices cannot be turned into RGB");
    if (is_colour_jpeg(stack->tiff, &stack->page))
        TIFFSetField(stack->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    g_clear_pointer(stack->message, g_free);
    if (turns_into_rgb(stack))
        is_read = read_as_rgb(stack, out);
    else if (uses_palette(stack))
        is_read = read_through_palette(stack, slice, out);
    else
        is_read = tiff_read_samples(stack->tiff, &stack->page, slice, raster->depth, out);
    return (is_read && !*stack->message) || tiff_fail_damaged(stack->message);
}
