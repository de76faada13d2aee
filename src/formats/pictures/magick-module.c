/* The module around MagickWand: its complaints, and writing. */
#include "formats/pictures/magick-module.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Adaptive filters and run lengths: as small as the default on photographs, and much faster. */
#define PNG_RUN_LENGTHS 19

/* Keeps the gravest, without the file name and the place in ImageMagick's source. */
static void complaint_update(MagickComplaint *complaint, ExceptionType severity, const char *text)
{
    if (severity <= complaint->severity || !text)
        return;
    complaint->severity = severity;
    g_strlcpy(complaint->text, text, MIN(strcspn(text, "`@") + 1, sizeof complaint->text));
    g_strchomp(complaint->text);
}

MagickComplaint magick_get_complaint(MagickWand *wand)
{
    MagickComplaint complaint = {UndefinedException};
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

bool magick_fail_too_large(char **message)
{
    *message = g_strdup_printf("it is larger than ImageMagick's policy.xml allows (%zu pixels a "
                               "side, or its memory); TIFF and .npy have no such limit",
                               (size_t)MagickGetResourceLimit(WidthResource));
    return false;
}

bool magick_fail_with_complaint(MagickWand *wand, const char *lead, char **message)
{
    MagickComplaint complaint = magick_get_complaint(wand);

    if (complaint.severity == ResourceLimitError || complaint.severity == CacheError ||
        strstr(complaint.text, "limit"))
        return magick_fail_too_large(message);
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
    }
    if (raster->channels == 3)
        MagickSetType(wand, TrueColorType);
}

static bool write_file(int fd, const uint8_t *bytes, size_t size, char **message)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            *message = g_strdup(g_strerror(errno));
            return false;
        }
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool write_picture(int fd, const char *coder, const AgogeDecodedPicture *raster,
                          const void *pixels, bool has_alpha, char **message)
{
    static const char *const maps[] = {NULL, "I", "IA", "RGB", "RGBA"};
    g_autoptr(MagickWand) wand = NewMagickWand();
    g_autoptr(PixelWand) background = NewPixelWand();

    /* MagickConstituteImage() would abort on a picture that is too large. */
    if (!MagickNewImage(wand, raster->width, raster->height, background))
        return magick_fail_too_large(message);
    if (!MagickImportImagePixels(wand, 0, 0, raster->width, raster->height, maps[raster->channels],
                                 magick_get_storage(raster), pixels))
        return magick_fail_with_complaint(wand, "ImageMagick refused the pixels", message);
    set_options(wand, coder, raster);
    /* Version 7 stores RGBA as grey and alpha if it can, whatever colour type it is given. */
    if (g_str_equal(coder, "PNG") && raster->channels == 4)
        coder = raster->depth == AGOGE_USHORT ? "PNG64" : "PNG32";

    size_t size = 0;
    uint8_t *bytes = MagickSetImageFormat(wand, coder) ? MagickGetImageBlob(wand, &size) : NULL;
    bool is_written =
        bytes && magick_get_complaint(wand).severity < ErrorException
            ? write_file(fd, bytes, size, message)
            : magick_fail_with_complaint(wand, "ImageMagick could not encode it", message);
    MagickRelinquishMemory(bytes);
    return is_written;
}

const AgogePictureModule *agoge_get_picture_module(void)
{
    static const AgogePictureModule module = {magick_read, write_picture};

    MagickWandGenesis();
    return &module;
}
