/* What the axes of an array are: their names, and where their positions lie. Files bring this, and
 * a result that lies on an input's axes gets it too. */
#pragma once

#include <agoge/array.h>
#include <agoge/diagnostic.h>

G_BEGIN_DECLS

/* Position i lies at start + i * step. An array's strings last as long as the process. */
typedef struct {
    const char *name; /* "x", "y", "z", "c", "t", "series", or a file's own word; NULL if unknown */
    const char *unit; /* as the file spells it, or NULL */
    double start;
    double step; /* 0 if the axis is not calibrated */
} AgogeAxisScale;

/* In the order of the shape, x first. All zeros if nothing is known. */
typedef struct {
    AgogeAxisScale axes[AGOGE_MAX_RANK];
} AgogeCalibration;

/* A copy or a conversion of an array keeps it; a view starts without. */
AGOGE_API const AgogeCalibration *agoge_array_get_calibration(const AgogeArray *array);
AGOGE_API void agoge_array_set_calibration(AgogeArray *array, const AgogeCalibration *calibration);

/* The name by which a selection knows an axis. One without a name of its own is "c" if it holds a
 * picture's channels, else "x", "y", "z" or "t" by its place, or else its number from 0. */
AGOGE_API const char *agoge_array_get_axis_name(const AgogeArray *array, unsigned axis);

/* As agoge_array_load(), but reads only a selection such as "t:1,z:0-9", which may be NULL. */
AGOGE_API AgogeArray *agoge_array_load_selection(const char *path, const AgogeType *type,
                                                 const char *selection, AgogeDiagnostics *notes,
                                                 GError **error);

G_END_DECLS
