/* What the files of the module around MagickWand share. It is handed bytes and a format, never a
 * file name, which it would interpret. */
#pragma once

#if __has_include(<MagickWand/MagickWand.h>)
#include <MagickWand/MagickWand.h>
#else
#include <wand/MagickWand.h>
#endif

#include "formats/pictures/module.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MagickWand, DestroyMagickWand)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PixelWand, DestroyPixelWand)

typedef struct {
    ExceptionType severity;
    char text[200];
} MagickComplaint;

/* The gravest so far. */
MagickComplaint magick_get_complaint(MagickWand *wand);

/* These set `*message`, and return false. */
bool magick_fail_too_large(char **message);
bool magick_fail_with_complaint(MagickWand *wand, const char *lead, char **message);

static inline StorageType magick_get_storage(const AgogeDecodedPicture *raster)
{
    return raster->depth == AGOGE_UCHAR ? CharPixel : ShortPixel;
}

bool magick_read(const AgogePictureSource *source, AgogeRasterSink *sink, char **message);
