/* What Igor Pro's binary and text waves share. A wave's rows are x. */
#pragma once

#include "formats/format.h"

#define AGOGE_IGOR_MAX_RANK 4
#define AGOGE_IGOR_MAX_NAME 31

typedef struct {
    AgogeScalar scalar;
    unsigned code;     /* in a .ibw file */
    const char *flags; /* in a .itx file */
} AgogeIgorType;

/* Igor has no half, and gets a float. */
const AgogeIgorType *agoge_igor_type_for_scalar(AgogeScalar scalar);
const AgogeIgorType *agoge_igor_type_for_code(unsigned code);

/* A standard name, of letters, digits and underscores, that resembles `text`. */
char *agoge_igor_make_name(const char *text);
char *agoge_igor_name_after_file(const char *path);

/* Whether the shape fits a wave, once vectors have become its first axis. */
bool agoge_igor_check_shape(const AgogeWriteRequest *request, const AgogeType *type,
                            const AgogeShape *shape, AgogeArrayFlags flags, GError **error);

/* Every wave has a scaling, and one that only counts its points is no calibration. */
AgogeAxisScale agoge_igor_make_scale(double start, double step, const char *unit);

/* What the X lines of a text file say about a wave's axes, with SetScale and SetDimLabel. They are
 * only matched, and never run. */
void agoge_itx_read_scaling(const char *text, const char *wave, const AgogeShape *shape,
                            AgogeAxisScale *scales);
void agoge_itx_append_scaling(GString *text, const char *wave, const AgogeArray *array);

bool agoge_itx_write(const AgogeWriteRequest *request, const AgogeArray *array, GError **error);

/* A tab, and one point of a text wave. */
void agoge_itx_append_string(GString *text, const char *string);

/* Where a text wave's `index`th point lies in memory. The file has a row to a line, by layers. */
size_t agoge_itx_locate_point(const AgogeShape *shape, size_t index);
