/* Axes as they go from one array to the next. */
#pragma once

#include <agoge/axes.h>

#include "model/region.h"

/* An array without its data. */
typedef struct {
    const AgogeType *type;
    AgogeShape shape;
    AgogeArrayFlags flags;
    AgogeCalibration calibration;
} AgogeArrayForm;

AgogeArrayForm agoge_array_get_form(const AgogeArray *array);
AgogeArray *agoge_array_new_in_form(const AgogeArrayForm *form, GError **error);

/* As agoge_array_get_axis_name(). */
const char *agoge_form_get_axis_name(const AgogeArrayForm *form, unsigned axis);

/* By that name in any case, or by the number from 0. The error lists the axes. */
bool agoge_form_find_axis(const AgogeArrayForm *form, const char *name, unsigned *axis,
                          GError **error);

/* "x (640), y (480) and z (20)". */
char *agoge_form_describe_axes(const AgogeArrayForm *form);

/* The form of a region, without the axes whose bits are in `dropped`, which have one position. */
AgogeArrayForm agoge_form_cut(const AgogeArrayForm *form, const AgogeArrayRegion *region,
                              unsigned dropped);

/* 'c', 'z', 't' or 's' if the name says that it holds channels, depth, time or series; else 0. */
char agoge_scale_get_role(const AgogeAxisScale *scale);

/* The strings must be interned, as an array's are. */
static inline bool agoge_scales_are_equal(const AgogeAxisScale *a, const AgogeAxisScale *b)
{
    return a->name == b->name && a->unit == b->unit && a->start == b->start && a->step == b->step;
}

bool agoge_calibration_is_empty(const AgogeCalibration *calibration);

/* For the same data in another shape, as when channels become vectors. Axes that are split or
 * merged are left without anything. */
AgogeCalibration agoge_calibration_reshape(const AgogeCalibration *calibration,
                                           const AgogeShape *from, const AgogeShape *to);

/* Gives that to `array`, which may be NULL, and returns it. */
AgogeArray *agoge_array_calibrate_like(AgogeArray *array, const AgogeArray *model);

/* The metres in one of this unit (may be NULL), or 0 if it is no known length. */
double agoge_unit_get_metres(const char *unit);
