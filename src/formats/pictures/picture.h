/* What the files of this folder share inside the library. */
#pragma once

#include <agoge/array.h>

#include "formats/format.h"
#include "formats/io.h"
#include "formats/pictures/module.h"

/* Sees numbers as pixels. Channels are a vector's components, a first axis flagged as channels, or
 * a first axis of up to 4 before two more. A single row is accepted only from a picture. */
bool agoge_raster_describe(const AgogeType *type, const AgogeShape *shape, AgogeArrayFlags flags,
                           AgogeDecodedPicture *raster, GError **error);

/* The form of a picture, and an array of zeros in it. */
AgogeArrayForm agoge_raster_get_form(const AgogeDecodedPicture *raster);
AgogeArray *agoge_raster_new_array(const AgogeDecodedPicture *raster, GError **error);

/* What a module has put in `array`, as a picture for this use: upright, and with its levels
 * applied if it is to be shown. That may change `array`. */
AgogeArray *agoge_raster_finish(AgogeArray *array, AgogeDecodedPicture raster,
                                const AgogeRasterSink *sink, AgogePictureUse use, GError **error);

/* Whether that changes any number, or its place. */
bool agoge_raster_is_changed(const AgogeDecodedPicture *raster, const AgogeRasterSink *sink,
                             AgogePictureUse use);

/* As in EXIF; 1 if the file does not say. */
unsigned agoge_png_get_orientation(const AgogePictureSource *png);
bool agoge_png_is_animated(const AgogePictureSource *png);

/* Takes out of `bytes`, which are the source's, the chunk that makes colours transparent, if its
 * use needs the stored numbers: ImageMagick would put colours and alpha in their place. */
void agoge_png_drop_transparency(AgogePictureSource *png, uint8_t *bytes);

/* These two are built in, since they need no picture library. */
extern const AgogePictureModule agoge_tga_module;
extern const AgogePictureModule agoge_netpbm_module;

/* The module for a coder, which stays loaded. */
const AgogePictureModule *agoge_picture_module_load(const char *coder, GError **error);

AgogePictureSource agoge_picture_make_source(const AgogeInput *input, const char *coder,
                                             const AgogeReadRequest *request);

/* A format's `open` for a picture of any kind, and for a TIFF file, whose input it takes. */
AgogeDecoder *agoge_picture_open(const AgogeReadRequest *request, AgogeSelection *selection,
                                 GError **error);
AgogeDecoder *agoge_tiff_open(AgogeInput *input, const AgogeReadRequest *request,
                              AgogeSelection *selection, GError **error);

/* What a TIFF file says about the axes of an array. */
typedef struct {
    char *description;    /* the caller's to free; may be NULL */
    double pixel_size[2]; /* zeros if there is none */
    unsigned resolution_unit;
} AgogeTiffTags;

AgogeTiffTags agoge_tiff_make_tags(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                                   const AgogeDecodedPicture *raster);

/* The depth in which a file of this extension, which can be written, stores such samples. */
AgogeScalar agoge_picture_get_stored_depth(const char *extension, AgogeScalar depth);
