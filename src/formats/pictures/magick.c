/* The module around MagickWand, which is handed bytes and a format, never a file name: it would
 * interpret that. It gives every picture as it looks. The numbers that are stored are got back with
 * the help of the file's header. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#if __has_include(<MagickWand/MagickWand.h>)
#include <MagickWand/MagickWand.h>
#else
#include <wand/MagickWand.h>
#endif

#include "formats/pictures/module.h"

/* Adaptive filters and run lengths: as small as the default on photographs, and much faster. */
#define PNG_RUN_LENGTHS 19
#define BMP_WITH_MASKS 3

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MagickWand, DestroyMagickWand)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PixelWand, DestroyPixelWand)

typedef struct {
    ExceptionType severity;
    char text[200];
} Complaint;

static StorageType get_storage(const AgogeDecodedPicture *raster)
{
    return raster->depth == AGOGE_UCHAR ? CharPixel : ShortPixel;
}

/* Keeps the most severe, without the file name and the place in ImageMagick's source. */
static void complaint_update(Complaint *complaint, ExceptionType severity, const char *text)
{
    if (severity <= complaint->severity || !text)
        return;
    complaint->severity = severity;
    g_strlcpy(complaint->text, text, MIN(strcspn(text, "`@") + 1, sizeof complaint->text));
    g_strchomp(complaint->text);
}

/* The most severe error or warning so far. */
static Complaint get_complaint(MagickWand *wand)
{
    Complaint complaint = {UndefinedException};
    ExceptionType severity;
    char *text = MagickGetException(wand, &severity);

    complaint_update(&complaint, severity, text);
    MagickRelinquishMemory(text);
#if MagickLibVersion < 0x700
    /* Version 6 leaves some with the image. */
    for (MagickResetIterator(wand); MagickGetNumberImages(wand) && MagickNextImage(wand);) {
        const ExceptionInfo *own = &GetImageFromMagickWand(wand)->exception;
        complaint_update(&complaint, own->severity, own->reason);
    }
#endif
    return complaint;
}

static bool fail_too_large(char **message)
{
    return agoge_module_fail(message,
                             "it is larger than ImageMagick's policy.xml allows (%zu pixels a "
                             "side, or its memory); TIFF and .npy have no such limit",
                             (size_t)MagickGetResourceLimit(WidthResource));
}

static bool fail_with_complaint(MagickWand *wand, const char *lead, char **message)
{
    Complaint complaint = get_complaint(wand);

    if (complaint.severity == ResourceLimitError || complaint.severity == CacheError ||
        strstr(complaint.text, "limit"))
        return fail_too_large(message);
    if (complaint.severity == MissingDelegateError || complaint.severity == PolicyError)
        lead = "this machine's ImageMagick lacks the format, or its policy.xml forbids it";
    *message = *complaint.text ? g_strdup_printf("%s (%s)", lead, complaint.text) : g_strdup(lead);
    return false;
}

/* Left alone, the encoders pick channels and depth from the content, and PNG's is slow. */
static void set_options(MagickWand *wand, const char *coder, const AgogeDecodedPicture *raster)
{
    static const char *const png_types[] = {NULL, "0", "4", "2", "6"};
    bool is_deep = raster->depth == AGOGE_USHORT;

    MagickSetImageDepth(wand, is_deep ? 16 : 8);
    if (g_str_equal(coder, "PNG")) {
        MagickSetOption(wand, "png:color-type", png_types[raster->channels]);
        MagickSetOption(wand, "png:bit-depth", is_deep ? "16" : "8");
        MagickSetOption(wand, "png:exclude-chunks", "all");
        MagickSetCompressionQuality(wand, PNG_RUN_LENGTHS);
    } else if (g_str_equal(coder, "JPEG")) {
        MagickSetImageCompressionQuality(wand, 95);
    } else if (g_str_equal(coder, "GIF")) {
        /* Dithering is slow, and would shimmer from frame to frame. The 0 turns it off. */
        MagickQuantizeImage(wand, 256, sRGBColorspace, 0, 0, MagickFalse);
        return;
    }
    if (raster->channels == 3)
        MagickSetType(wand, TrueColorType);
}

static bool write_file(int fd, const uint8_t *bytes, size_t size, char **message)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return agoge_module_fail(message, "%s", g_strerror(errno));
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool write_picture(int fd, const char *coder, const AgogeDecodedPicture *raster,
                          const void *pixels, char **message)
{
    static const char *const maps[] = {NULL, "I", "IA", "RGB", "RGBA"};
    g_autoptr(MagickWand) wand = NewMagickWand();
    g_autoptr(PixelWand) background = NewPixelWand();

    /* MagickConstituteImage() would abort on a picture that is too large. */
    if (!MagickNewImage(wand, raster->width, raster->height, background))
        return fail_too_large(message);
    if (!MagickImportImagePixels(wand, 0, 0, raster->width, raster->height, maps[raster->channels],
                                 get_storage(raster), pixels))
        return fail_with_complaint(wand, "ImageMagick refused the pixels", message);
    set_options(wand, coder, raster);
    /* Version 7 stores RGBA as grey and alpha if it can, whatever colour type it is given. */
    if (g_str_equal(coder, "PNG") && raster->channels == 4)
        coder = raster->depth == AGOGE_USHORT ? "PNG64" : "PNG32";

    size_t size = 0;
    uint8_t *bytes = MagickSetImageFormat(wand, coder) ? MagickGetImageBlob(wand, &size) : NULL;
    bool is_written = bytes && get_complaint(wand).severity < ErrorException
                          ? write_file(fd, bytes, size, message)
                          : fail_with_complaint(wand, "ImageMagick could not encode it", message);
    MagickRelinquishMemory(bytes);
    return is_written;
}

/* What a header declares, and ImageMagick does not pass on. */
typedef struct {
    size_t longest_side; /* 0 if the decoder names the limit itself */
    bool has_palette;
    bool has_canvas;     /* which its pixels may fill only in part */
    const char *problem; /* that would make ImageMagick give other colours than are stored */
    unsigned channels;   /* that are stored, or 0 if ImageMagick tells */
    unsigned white;      /* of grey with under 8 bits, or 0 */
} PictureHeader;

static PictureHeader read_header(const AgogePictureSource *source)
{
    static const unsigned png_channels[8] = {[0] = 1, [2] = 3, [4] = 2, [6] = 4};
    uint8_t head[66] = {0};
    PictureHeader header = {0};

    memcpy(head, source->bytes, MIN(sizeof head, source->size));
    if (g_str_has_suffix(source->coder, "NG")) {
        uint32_t sides[2];
        memcpy(sides, head + 16, sizeof sides);
        header.longest_side = MAX(GUINT32_FROM_BE(sides[0]), GUINT32_FROM_BE(sides[1]));
    }
    if (g_str_equal(source->coder, "PNG")) {
        unsigned bits = head[24], colour_type = head[25] % 8;
        header.has_palette = colour_type == 3;
        header.channels = png_channels[colour_type];
        header.white = colour_type == 0 && bits < 8 ? (1u << bits) - 1 : 0;
    } else if (g_str_equal(source->coder, "BMP")) {
        bool is_os2 = head[14] == 12;
        unsigned bits = head[is_os2 ? 24 : 28];
        header.has_palette = bits >= 1 && bits <= 8;
        uint32_t masks[3];
        memcpy(masks, head + 54, sizeof masks);
        if (head[14] == 16 || head[14] == 64)
            header.problem = "it has the header of OS/2 2; save it as PNG, or as a Windows BMP";
        for (size_t c = 0; !is_os2 && head[30] == BMP_WITH_MASKS && c < 3; c++) {
            if (__builtin_popcount(masks[c]) > 8)
                header.problem = "it has over 8 bits a channel; save it as PNG or TIFF";
        }
        /* Without masks, the fourth byte is padding, though some programs put alpha there. */
        if (bits == 32 && head[30] == 0 && source->use == AGOGE_PICTURE_STORED)
            header.channels = 3;
    } else {
        header.has_palette = header.has_canvas = g_str_equal(source->coder, "GIF");
    }
    return header;
}

/* Decoders fill the rest of a short file with grey, and only warn. */
static bool is_damaged(MagickWand *wand)
{
    Complaint complaint = get_complaint(wand);
    return complaint.severity >= ErrorException ||
           g_regex_match_simple("premature end|unexpected end|insufficient|not enough|"
                                "corrupt JPEG data: (?!\\d+ extraneous)",
                                complaint.text, G_REGEX_CASELESS, 0);
}

static bool decode(MagickWand *wand, const AgogePictureSource *source, const PictureHeader *header,
                   char **message)
{
    if (header->problem)
        return agoge_module_fail(message, "%s", header->problem);
    if (MagickSetFormat(wand, source->coder) &&
        MagickReadImageBlob(wand, source->bytes, source->size) && !is_damaged(wand))
        return true;
    return header->longest_side > MagickGetResourceLimit(WidthResource)
               ? fail_too_large(message)
               : fail_with_complaint(wand, AGOGE_PICTURE_DAMAGED, message);
}

typedef struct {
    bool has_colour;
    bool has_alpha;
} Content;

static void scan_frame(MagickWand *wand, Content *content)
{
    size_t width = MagickGetImageWidth(wand);
    bool uses_alpha = MagickGetImageAlphaChannel(wand);
    g_autofree uint16_t *row = g_new0(uint16_t, 4 * width);

    for (size_t y = 0; y < MagickGetImageHeight(wand); y++) {
        MagickExportImagePixels(wand, 0, (ssize_t)y, width, 1, "RGBA", ShortPixel, row);
        for (const uint16_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
            content->has_colour |= pixel[0] != pixel[1] || pixel[0] != pixel[2];
            content->has_alpha |= uses_alpha && pixel[3] != UINT16_MAX;
        }
    }
}

/* A file's channels are those that it declares. Palettes and animations declare none. */
static AgogeDecodedPicture describe(MagickWand *wand, const PictureHeader *header,
                                    AgogePictureUse use)
{
    AgogeDecodedPicture raster = {.slices = MagickGetNumberImages(wand), .depth = AGOGE_UCHAR};
    Content content = {0};

    for (MagickResetIterator(wand); MagickNextImage(wand);) {
        const Image *image = GetImageFromMagickWand(wand);
        bool is_grey =
            image->colorspace == GRAYColorspace || image->colorspace == LinearGRAYColorspace;
        bool keeps_inks = image->colorspace == CMYKColorspace && use == AGOGE_PICTURE_STORED;
        if (!is_grey && !keeps_inks && image->colorspace != sRGBColorspace &&
            image->colorspace != RGBColorspace)
            MagickTransformImageColorspace(wand, sRGBColorspace);

        if (raster.slices > 1 || header->has_palette ||
            (image->storage_class == PseudoClass && !is_grey))
            scan_frame(wand, &content);
        else
            content = (Content){!is_grey, keeps_inks || MagickGetImageAlphaChannel(wand)};
        if (image->depth > 8)
            raster.depth = AGOGE_USHORT;
        raster.width = image->columns;
        raster.height = image->rows;
    }

    if (header->channels)
        content.has_colour = header->channels >= 3;
    if (header->channels && (header->channels % 2 == 0 || use == AGOGE_PICTURE_STORED))
        content.has_alpha = header->channels % 2 == 0;
    raster.channels = (content.has_colour ? 3 : 1) + content.has_alpha;
    return raster;
}

static bool export_frames(MagickWand *wand, const PictureHeader *header, AgogePictureUse use,
                          AgogeRasterSink *sink, char **message)
{
    static const char *const maps[] = {NULL, "R", "RA", "RGB", "RGBA"};
    AgogeDecodedPicture raster = describe(wand, header, use);
    size_t slice_size =
        raster.width * raster.height * raster.channels * (raster.depth == AGOGE_UCHAR ? 1 : 2);
    uint8_t *pixels = sink->allocate(sink, &raster);
    if (!pixels)
        return false;

    uint8_t *out = pixels;
    for (MagickResetIterator(wand); MagickNextImage(wand); out += slice_size) {
        bool has_inks = MagickGetImageColorspace(wand) == CMYKColorspace;
        if (!MagickExportImagePixels(wand, 0, 0, raster.width, raster.height,
                                     has_inks ? "CMYK" : maps[raster.channels],
                                     get_storage(&raster), out))
            return fail_with_complaint(wand, "its pixels cannot be read", message);
    }

    sink->levels.white[0] = header->white;
    for (size_t i = 0; header->white && i < slice_size; i += raster.channels)
        pixels[i] /= UINT8_MAX / header->white;
    return true;
}

/* False unless the indices are those that gave the pixels their colours. */
static bool read_index_row(const Image *image, CacheView *view, size_t y, uint8_t *out,
                           AgogeLevels *levels, ExceptionInfo *exception)
{
    const void *row = GetCacheViewVirtualPixels(view, 0, (ssize_t)y, image->columns, 1, exception);

    for (size_t x = 0; row && x < image->columns; x++) {
#if MagickLibVersion < 0x700
        const IndexPacket *indices = GetCacheViewVirtualIndexQueue(view);
        size_t index = indices ? (size_t)indices[x] : SIZE_MAX;
        double red = ((const PixelPacket *)row)[x].red;
#else
        const Quantum *pixel = (const Quantum *)row + x * GetPixelChannels(image);
        size_t index = (size_t)GetPixelIndex(image, pixel);
        double red = GetPixelRed(image, pixel);
#endif
        if (index >= image->colors || index > UINT8_MAX || image->colormap[index].red != red)
            return false;

        double grey = (double)index * QuantumRange / UINT8_MAX;
        levels->has_indices |= red != grey || image->colormap[index].green != grey ||
                               image->colormap[index].blue != grey;
        out[x] = (uint8_t)index;
    }
    return row != NULL;
}

static RectangleInfo get_canvas(MagickWand *wand, const PictureHeader *header)
{
    const Image *image = GetImageFromMagickWand(wand);
    RectangleInfo canvas = header->has_canvas ? image->page : (RectangleInfo){0};

    canvas.x = MAX(canvas.x, 0);
    canvas.y = MAX(canvas.y, 0);
    canvas.width = MAX(canvas.width, (size_t)canvas.x + image->columns);
    canvas.height = MAX(canvas.height, (size_t)canvas.y + image->rows);
    return canvas;
}

/* 0 if there is none. */
static size_t find_transparent_index(MagickWand *wand)
{
    g_autoptr(PixelWand) colour = NewPixelWand();

    for (size_t i = 0; i < GetImageFromMagickWand(wand)->colors; i++) {
        if (MagickGetImageAlphaChannel(wand) && MagickGetImageColormapColor(wand, i, colour) &&
            PixelGetAlpha(colour) == 0)
            return i;
    }
    return 0;
}

static bool export_indices(MagickWand *wand, RectangleInfo canvas, AgogeRasterSink *sink,
                           char **message)
{
    const Image *image = GetImageFromMagickWand(wand);
    uint8_t *out = sink->allocate(
        sink, &(AgogeDecodedPicture){canvas.width, canvas.height, 1, 1, AGOGE_UCHAR});
    if (!out)
        return false;
    memset(out, (int)find_transparent_index(wand), canvas.width * canvas.height);
    out += (size_t)canvas.y * canvas.width + (size_t)canvas.x;

    ExceptionInfo *exception = AcquireExceptionInfo();
    CacheView *view = AcquireVirtualCacheView(image, exception);
    bool is_read = image->storage_class == PseudoClass;
    for (size_t y = 0; is_read && y < image->rows; y++)
        is_read = read_index_row(image, view, y, out + y * canvas.width, &sink->levels, exception);
    DestroyCacheView(view);
    DestroyExceptionInfo(exception);
    if (!is_read)
        *message = g_strdup("ImageMagick does not give its palette's indices; save it as TIFF, or "
                            "take its colours by giving it the format rgb8");
    return is_read;
}

/* The properties that ImageMagick makes up itself have a prefix, as in "png:IHDR.width". */
static bool has_metadata(MagickWand *wand, const char *coder)
{
    const Image *image = GetImageFromMagickWand(wand);

    ResetImagePropertyIterator(image);
    for (const char *name; (name = GetNextImageProperty(image));) {
        if (!strchr(name, ':'))
            return true;
    }
    ResetImageProfileIterator(image);
    return GetNextImageProfile(image) ||
           (g_str_equal(coder, "PNG") && image->units != UndefinedResolution);
}

static bool read_picture(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    PictureHeader header = read_header(source);
    g_autoptr(MagickWand) wand = NewMagickWand();
    if (!decode(wand, source, &header, message))
        return false;

    Complaint complaint = get_complaint(wand);
    if (complaint.severity == CorruptImageWarning)
        sink->note = g_strdup_printf("the file may be damaged (%s)", complaint.text);
    MagickSetFirstIterator(wand);
    sink->orientation = MagickGetImageOrientation(wand);
    sink->has_metadata = header.has_palette || has_metadata(wand, source->coder);

    RectangleInfo canvas = get_canvas(wand, &header);
    bool is_still = MagickGetNumberImages(wand) == 1;
    if (is_still && header.has_palette && agoge_picture_wants_indices(source))
        return export_indices(wand, canvas, sink, message);
    if (is_still && canvas.width == MagickGetImageWidth(wand) &&
        canvas.height == MagickGetImageHeight(wand))
        return export_frames(wand, &header, source->use, sink, message);

    /* The frames of an animation may be patches on the frames before them, in other palettes. */
    g_autoptr(MagickWand) frames = MagickCoalesceImages(wand);
    if (!frames)
        return fail_with_complaint(wand, "its frames cannot be put together", message);
    return export_frames(frames, &header, source->use, sink, message);
}

const AgogePictureModule *agoge_get_picture_module(void)
{
    static const AgogePictureModule module = {read_picture, write_picture};

    MagickWandGenesis();
    return &module;
}
