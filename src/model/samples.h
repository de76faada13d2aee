/* Doubles as the samples of pixels of any depth. */
#pragma once

#include <agoge/diagnostic.h>
#include <agoge/type.h>

/* How many values did not fit. */
typedef struct {
    size_t clipped;
    size_t not_numbers;
} AgogeClipping;

/* The range of an integer type, as far as doubles lie within it. */
double agoge_samples_get_min(AgogeScalar scalar);
double agoge_samples_get_max(AgogeScalar scalar);

/* Integers are rounded to nearest and clipped, and NaN becomes 0. */
void agoge_samples_write(AgogeScalar scalar, void *data, size_t count, const double *values,
                         AgogeClipping *clipping);

/* Adds a note for each kind of loss, which starts with `subject`. The range is in the user's terms.
 */
void agoge_clipping_report(const AgogeClipping *clipping, const char *subject, double min,
                           double max, AgogeDiagnostics *notes);
