/* What the files of the module around libtiff share. */
#pragma once

#include <tiffio.h>

#include "formats/pictures/module.h"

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

/* Rows of a slice of the current page. */
typedef struct {
    size_t first_row, n_rows;
    uint16_t layer;
    size_t repeat; /* over 0 for pixels that follow the page's own, and have no directory */
} TiffSlice;

/* The slices behind one directory. */
typedef struct {
    unsigned file;
    uint64_t offset;
    size_t first; /* the number of its first slice in the stack */
} TiffRun;

/* The axes beyond x and y, and the calibration of x, y and those. */
typedef struct {
    AgogeShape shape;
    AgogeCalibration calibration;
} TiffAxes;

typedef struct {
    TiffPage page; /* zeros if it was not looked at */
    TiffAxes axes; /* as described */
    size_t slices; /* that it has in the stack */
} TiffSeries;

/* Where a stack's slices are, and what they become. */
typedef struct AgogePageReader {
    AgogePictureSource source;
    char **message;
    GPtrArray *paths; /* the first is the source's */
    TIFF *tiff;       /* of one file at a time */
    unsigned file;
    char *description; /* of the source's first page */
    TiffPage page;     /* the first, which the others match */
    GArray *runs;
    size_t slices;
    GArray *series;
    TiffAxes axes;
    bool has_thumbnails; /* or masks, which are passed over */
    GString *note;
    AgogeDecodedPicture raster; /* of one slice */
    AgogeLevels levels;
} TiffStack;

/* libtiff's last error is kept in `*message`, which must outlast the handle. */
TIFF *tiff_open(int fd, const char *mode, char **message);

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

/* Sets the stack's `raster` and `levels`. */
bool tiff_describe_slices(TiffStack *stack);
bool tiff_decodes_rows(const TiffStack *stack); /* or only whole slices */
bool tiff_decode_slice(const TiffStack *stack, TiffSlice slice, uint8_t *out);

/* Starts at the first page of one of the stack's paths. */
bool tiff_stack_open_file(TiffStack *stack, unsigned file);

/* Adds the current page. False if it is unlike the first. */
bool tiff_stack_add_page(TiffStack *stack, size_t repeats);
void tiff_stack_add_note(TiffStack *stack, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The description of the current page; empty if there is none. */
const char *tiff_get_description(TIFF *tiff);

/* Adds no run unless the description is OME's XML, and that places a plane. */
bool tiff_stack_follow_ome(TiffStack *stack);

/* Makes a run's directory the current page. */
bool tiff_stack_go_to(TiffStack *stack, const TiffRun *run);

/* Leaves out an axis of one position. */
void tiff_axes_add(TiffAxes *axes, size_t size, AgogeAxisScale scale);

/* What the current page says of the series that it starts. */
TiffAxes tiff_describe_axes(const TiffStack *stack);

/* From the text of two attributes, which may be NULL. `letter` is in upper case. */
AgogeAxisScale tiff_make_ome_scale(char letter, const char *step, const char *unit);

/* tifffile writes the array's shape, as {"shape": [5, 6, 7]} or once as shape=(5, 6, 7). The sizes
 * are uint64_t, and there are none in any other description. */
GArray *tiff_read_shape(const char *description);
bool tiff_is_shaped(const char *description);

/* Whether it has nothing but axes, their calibration, and how ImageJ last showed the picture. */
bool tiff_description_is_all_read(const char *description);

/* The series of the current page, which may be a new one. Not for OME. */
size_t tiff_stack_find_series(TiffStack *stack);
bool tiff_stack_wants_series(const TiffStack *stack, size_t index);

/* Sets the stack's axes, once all pages are added. */
bool tiff_stack_join_series(TiffStack *stack);

/* The module's `open`, `read_rows` and `close`. */
TiffStack *tiff_stack_open(const AgogePictureSource *source, AgogePageStack *about,
                           AgogeRasterSink *sink, char **message);
bool tiff_stack_read(TiffStack *stack, size_t index, size_t first_row, size_t n_rows, void *out);
void tiff_stack_free(TiffStack *stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiffStack, tiff_stack_free)
