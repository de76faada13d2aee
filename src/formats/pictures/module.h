/* What the library and its image modules know of each other. A module is a shared object that is
 * loaded on first use. It calls nothing in the library, never prints, and is safe in any thread. */
#pragma once

#include <agoge/type.h>

#include "formats/pictures/use.h"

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
    bool has_metadata; /* a palette, a calibration, a comment: what no module writes */
    char *note;        /* for the user, or NULL */
};

typedef struct AgogePageReader AgogePageReader;
typedef struct AgogePageWriter AgogePageWriter;

/* A failure sets `message`, which the caller frees. `write` is NULL in a module that only reads. */
typedef struct {
    bool (*read)(const AgogePictureSource *source, AgogeRasterSink *sink, char **message);
    bool (*write)(int fd, const char *coder, const AgogeDecodedPicture *raster, const void *pixels,
                  char **message);

    /* The rest is NULL unless the module handles stacks, some slices at a time. A failure sets the
     * `message` that was given at the start, which must outlast the reader or the writer. */
    AgogePageReader *(*open)(const AgogePictureSource *source, size_t *count, char **message);
    bool (*read_pages)(AgogePageReader *reader, size_t first, size_t count, AgogeRasterSink *sink);
    void (*close)(AgogePageReader *reader);

    /* `raster` describes the whole stack. The descriptor stays open. */
    AgogePageWriter *(*create)(int fd, const char *coder, const AgogeDecodedPicture *raster,
                               char **message);
    bool (*append)(AgogePageWriter *writer, const void *pixels, size_t count);
    void (*end)(AgogePageWriter *writer);
} AgogePictureModule;

#define AGOGE_PICTURE_DAMAGED "the file is damaged or cut short"

/* Replaces `*message`, and returns false. */
G_GNUC_PRINTF(2, 3)
static inline bool agoge_picture_fail(char **message, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_free(*message);
    *message = text;
    return false;
}

/* The one symbol that a module exports. */
AGOGE_API const AgogePictureModule *agoge_get_picture_module(void);
