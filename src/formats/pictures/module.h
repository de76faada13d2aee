/* What the library and its image modules know of each other. A module is a shared object that is
 * loaded on first use. It calls nothing in the library, never prints, and is safe in any thread. */
#pragma once

#include <agoge/type.h>

#include "formats/module.h"
#include "formats/pictures/use.h"
#include "model/selection.h"

/* Slices of rows of pixels, with no padding. */
typedef struct {
    size_t width;
    size_t height;
    size_t slices;
    size_t channels;
    AgogeScalar depth;
    bool has_channel_axis; /* in the array that this describes */
    bool has_alpha;        /* the last channel is opacity; unset while reading */
} AgogeDecodedPicture;

/* What a module reads. */
typedef struct {
    const char *path;
    const char *coder; /* names the format, as in "PNG" */
    AgogePictureUse use;
    int fd;               /* stays open */
    const uint8_t *bytes; /* the whole file, unless the module handles stacks */
    size_t size;
    GPtrArray *other_files; /* receives the paths of further files that hold the picture */
    AgogePick series;       /* with no axis if none is picked */
    const char *selector;   /* what the user picks one with, for messages */
} AgogePictureSource;

static inline bool agoge_picture_wants_indices(const AgogePictureSource *source)
{
    return source->use == AGOGE_PICTURE_LABELS || source->use == AGOGE_PICTURE_STORED;
}

/* What the numbers that a module gives mean. They are never inverted or stretched there. */
typedef struct {
    unsigned white[4]; /* of each channel, or 0 if it is not to be stretched to the type's range */
    unsigned black;    /* of the first channel if that runs from white to black, or 0 */
    bool has_alpha;    /* the last channel is declared to be opacity */
    bool has_indices;  /* into a palette that would give other numbers */
} AgogeLevels;

/* Where a module puts what it reads. */
typedef struct AgogeRasterSink AgogeRasterSink;
struct AgogeRasterSink {
    /* Zeros. After NULL the module fails, and needs no message. */
    void *(*allocate)(AgogeRasterSink *sink, const AgogeDecodedPicture *raster);
    unsigned orientation; /* as in EXIF, where 1 is upright */
    AgogeLevels levels;
    bool has_metadata; /* a palette, a camera's tags, a comment: what no module writes */
    char *note;        /* for the user, or NULL */
};

typedef struct AgogePageReader AgogePageReader;

/* Slices along any axes. */
typedef struct {
    AgogeDecodedPicture raster;   /* of one slice */
    AgogeShape stack;             /* the axes beyond x and y */
    AgogeCalibration calibration; /* of x, y and those */
    bool has_rows;                /* a part of a slice can be read */
} AgogePageStack;

/* Marks the OME-XML that holds nothing but axes. */
#define AGOGE_OWN_OME "Creator=\"Agoge\""

/* A failure sets `message`, which the caller frees. `write` is NULL in a module that only reads. */
typedef struct {
    bool (*read)(const AgogePictureSource *source, AgogeRasterSink *sink, char **message);
    bool (*write)(int fd, const char *coder, const AgogeDecodedPicture *raster, const void *pixels,
                  char **message);

    /* A module for stacks has these instead. `open` fills in the sink, but allocates nothing. A
     * failure sets the `message` that was given there, which must outlast the reader. */
    AgogePageReader *(*open)(const AgogePictureSource *source, AgogePageStack *about,
                             AgogeRasterSink *sink, char **message);
    bool (*read_rows)(AgogePageReader *reader, size_t slice, size_t first, size_t count, void *out);
    void (*close)(AgogePageReader *reader);
} AgogePictureModule;

#define AGOGE_PICTURE_DAMAGED "the file is damaged or cut short"

/* The one symbol that a module exports. */
AGOGE_API const AgogePictureModule *agoge_get_picture_module(void);
