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

/* An array of zeros with the shape and flags of a picture. */
AgogeArray *agoge_raster_new_array(const AgogeDecodedPicture *raster, GError **error);

/* What a module has put in `array`, as a picture for this use: upright, and with its levels
 * applied if it is to be shown. That may change `array`. */
AgogeArray *agoge_raster_finish(AgogeArray *array, AgogeDecodedPicture raster,
                                const AgogeRasterSink *sink, AgogePictureUse use, GError **error);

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

AgogeArray *agoge_picture_read(const AgogeReadRequest *request, GError **error);

/* A TIFF stack that is read a slice at a time. It must not move while it is open. */
typedef struct {
    AgogePictureSource source;
    const AgogePictureModule *module;
    AgogePageReader *reader;
    char *message;
} AgogePages;

/* Borrows the input, and leaves `count` alone if it is no TIFF. Clear after a failure too. */
bool agoge_pages_open(AgogePages *pages, const AgogeInput *input, const AgogeReadRequest *request,
                      size_t *count, GError **error);
AgogeArray *agoge_pages_read(AgogePages *pages, size_t index, AgogeDiagnostics *notes,
                             GError **error);
void agoge_pages_clear(AgogePages *pages);

/* The depth in which a file of this extension, which can be written, stores such samples. */
AgogeScalar agoge_picture_get_stored_depth(const char *extension, AgogeScalar depth);

/* The coder for an extension whose files hold stacks; NULL for any other. */
const char *agoge_picture_find_stack_coder(const char *extension);
