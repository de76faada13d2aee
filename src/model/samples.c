#include "model/samples.h"

#include <math.h>
#include <string.h>

#include "model/diagnostic.h"
#include "model/type.h"

#define FOR_EACH_INTEGER(X)   \
    X(AGOGE_CHAR, int8_t)     \
    X(AGOGE_UCHAR, uint8_t)   \
    X(AGOGE_SHORT, int16_t)   \
    X(AGOGE_USHORT, uint16_t) \
    X(AGOGE_INT, int32_t)     \
    X(AGOGE_UINT, uint32_t)   \
    X(AGOGE_LONG, int64_t)    \
    X(AGOGE_ULONG, uint64_t)

static double count_of_positives(AgogeScalar scalar)
{
    return ldexp(1, 8 * (int)agoge_scalar_get_size(scalar) - agoge_scalar_is_signed(scalar));
}

double agoge_samples_get_min(AgogeScalar scalar)
{
    return agoge_scalar_is_signed(scalar) ? -count_of_positives(scalar) : 0;
}

double agoge_samples_get_max(AgogeScalar scalar)
{
    return floor(nextafter(count_of_positives(scalar), 0));
}

/* Ready for a cast, which truncates. */
static inline double fit(double value, double min, double max, AgogeClipping *clipping)
{
    if (G_LIKELY(value > min - 0.5 && value < max + 0.5))
        return fabs(value) < 0x1p52 ? value + copysign(0.5, value) : value;
    if (isnan(value)) {
        clipping->not_numbers++;
        return 0;
    }
    clipping->clipped += value != min && value != max;
    return value < 0 ? min : max;
}

#define WRITE_CASE(scalar, type)                                          \
    case scalar:                                                          \
        for (size_t i = 0; i < count; i++)                                \
            ((type *)data)[i] = (type)fit(values[i], min, max, clipping); \
        break;

void agoge_samples_write(AgogeScalar scalar, void *data, size_t count, const double *values,
                         AgogeClipping *clipping)
{
    double min = agoge_samples_get_min(scalar);
    double max = agoge_samples_get_max(scalar);

    switch (scalar) {
        FOR_EACH_INTEGER(WRITE_CASE)
    case AGOGE_HALF:
        for (size_t i = 0; i < count; i++) {
            clipping->clipped += isfinite(values[i]) && fabs(values[i]) >= 65520;
            ((uint16_t *)data)[i] = agoge_half_from_double(values[i]);
        }
        break;
    case AGOGE_FLOAT:
        for (size_t i = 0; i < count; i++)
            ((float *)data)[i] = (float)values[i];
        break;
    case AGOGE_DOUBLE:
        memcpy(data, values, count * sizeof *values);
        break;
    }
}

void agoge_clipping_report(const AgogeClipping *clipping, const char *subject, double min,
                           double max, AgogeDiagnostics *notes)
{
    if (clipping->clipped)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%s: %zu %s outside %.10g..%.10g %s clipped", subject,
                              clipping->clipped, clipping->clipped == 1 ? "value" : "values", min,
                              max, clipping->clipped == 1 ? "was" : "were");
    if (clipping->not_numbers)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %zu NaN %s became 0", subject,
                              clipping->not_numbers,
                              clipping->not_numbers == 1 ? "value" : "values");
}
