/* What the files of the module around libtiff share. */
#pragma once

#include <tiffio.h>

#include "formats/pictures/module.h"

/* Leaves the descriptor open. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFF, TIFFCleanup)

/* How a page stores its pixels. Pages are compared as bytes, so there is no padding. */
typedef struct {
    uint32_t width;
    uint32_t height;
    uint16_t samples; /* of a pixel */
    uint16_t layers;  /* planes of samples that are slices of a stack, and no channels */
    uint16_t bits;
    uint16_t sample_format;
    uint16_t photometric;
    uint16_t orientation;
} TiffPage;

/* A slice of the current page. */
typedef struct {
    uint16_t layer;
    size_t repeat; /* over 0 for pixels that follow the page's own, and have no directory */
} TiffSlice;

/* The slices behind one directory. */
typedef struct {
    unsigned file;
    uint64_t offset;
    size_t first; /* the number of its first slice in the stack */
} TiffRun;

/* Where a stack's slices are. */
typedef struct {
    AgogePictureSource source;
    char **message;
    GPtrArray *paths; /* the first is the source's */
    TIFF *tiff;       /* of one file at a time */
    unsigned file;
    char *description; /* of the source's first page */
    TiffPage page;     /* the first, which the others match */
    GArray *runs;
    size_t slices;
    bool has_thumbnails; /* or masks, which are passed over */
    GString *note;
} TiffStack;

/* Pages that OME's XML places in one of its images. */
typedef struct {
    unsigned image;
    uint64_t first_plane;
    uint64_t n_planes; /* in the whole image */
    uint64_t first_page;
    uint64_t n_pages; /* 0 for all of the file's */
    char *uuid;       /* NULL for the file with the XML */
    char *file_name;
} OmePart;

typedef struct {
    char *uuid;          /* of the file with the XML, or NULL */
    char *metadata_file; /* that holds the whole XML, or NULL */
    GArray *parts;       /* by image and plane */
} Ome;

/* libtiff's last error is kept in `*message`, which must outlast the handle. */
TIFF *tiff_open(int fd, const char *mode, char **message);

/* Replaces `*message`, and returns false. */
bool tiff_fail(char **message, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* False if no scalar is stored this way. */
bool tiff_find_depth(uint16_t format, unsigned bits, AgogeScalar *depth);
size_t tiff_get_sample_size(AgogeScalar depth);

/* Whether a list of strips or tiles was too short. libtiff adds empty ones, and only warns. */
bool tiff_lacks_blocks(TIFF *tiff);

uint16_t tiff_get_short(TIFF *tiff, uint32_t tag, uint16_t fallback);

/* The number of values of a tag that libtiff may not know, or 0. */
size_t tiff_get_values(TIFF *tiff, uint32_t tag, const void **values);

/* Adds the cause to libtiff's last error, and returns false. */
bool tiff_fail_damaged(char **message);

/* The bytes of the current page's pixels, if they lie uncompressed in one piece; otherwise 0. */
uint64_t tiff_measure_plain_pixels(TIFF *tiff);

/* Reads a slice's samples, interleaved, each widened to `depth`. */
bool tiff_read_samples(TIFF *tiff, const TiffPage *page, TiffSlice slice, AgogeScalar depth,
                       uint8_t *out);

/* The current page of the stack's open file. */
TiffPage tiff_get_page(const TiffStack *stack);

/* What each slice becomes. */
bool tiff_describe_slices(TiffStack *stack, AgogeDecodedPicture *raster, AgogeLevels *levels);
bool tiff_decode_slice(const TiffStack *stack, const AgogeDecodedPicture *raster, TiffSlice slice,
                       uint8_t *out);

bool ome_is_xml(const char *text);
bool ome_parse(const char *text, Ome *ome, char **message);
void ome_clear(Ome *ome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ome, ome_clear)

/* Clear the stack after a failure too. */
bool tiff_stack_open(TiffStack *stack, const AgogePictureSource *source, char **message);
void tiff_stack_clear(TiffStack *stack);

/* Starts at the first page of one of the stack's paths. */
bool tiff_stack_open_file(TiffStack *stack, unsigned file);

/* Adds the current page. False if it is unlike the first. */
bool tiff_stack_add_page(TiffStack *stack, size_t repeats);
void tiff_stack_add_note(TiffStack *stack, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The description of the current page; empty if there is none. */
const char *tiff_get_description(TIFF *tiff);

/* Adds no run if the XML places no plane. */
bool tiff_stack_follow_ome(TiffStack *stack);

/* Makes a run's directory the current page. */
bool tiff_stack_go_to(TiffStack *stack, const TiffRun *run);

bool tiff_read(const AgogePictureSource *source, AgogeRasterSink *sink, char **message);

AgogePageReader *tiff_open_pages(const AgogePictureSource *source, size_t *count, char **message);
bool tiff_read_slice(AgogePageReader *reader, size_t index, AgogeRasterSink *sink);
void tiff_close_pages(AgogePageReader *reader);
