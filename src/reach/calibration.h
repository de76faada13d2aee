/* What a launch does with the axes of its arguments. `given` has a calibration for each parameter,
 * in the shape that the plan has for it. */
#pragma once

#include <agoge/plan.h>

#include "model/axes.h"

/* The axes on which the kernel writes an argument. One follows an input's axis if its position i is
 * computed from that one's k * i + d: so it does in a filter, a projection, a transposition, a crop
 * or a binning, but not in a histogram or a Fourier transform. Bits in `outdated` mark the axes
 * on which what the argument had no longer holds: they follow several, which disagree, or its
 * values are moved along them in place. */
AgogeCalibration agoge_plan_follow_axes(const AgogePlan *plan, const AgogeCalibration *given,
                                        size_t written, unsigned *outdated);

/* Whether the kernel combines planes of an argument while it takes two of the axes that tell them
 * apart, such as channels and depth, for one. If so, `axis` is the first of the two. */
bool agoge_plan_mixes_axes(const AgogePlan *plan, const AgogeCalibration *given, size_t read,
                           unsigned *axis, AgogePlace *place);
