/* Runs of numbers go through a small block of a wide type, so that each loop has one type to read
 * or to write, and no pair of types needs a loop of its own. */
#include <math.h>
#include <string.h>

#include "model/number.h"

#define BLOCK 512

/* The least magnitudes that round to infinity. */
#define HALF_OVERFLOW 65520.0
#define FLOAT_OVERFLOW 0x1.ffffffp127

static float half_to_float(uint16_t half)
{
    int exponent = half >> 10 & 0x1f;
    int fraction = half & 0x3ff;
    float magnitude;

    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexpf((float)fraction, -24);
    else
        magnitude = ldexpf((float)(fraction + 0x400), exponent - 25);
    return half & 0x8000 ? -magnitude : magnitude;
}

/* To nearest, with ties to even. */
static uint16_t half_from_double(double value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);

    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude >= HALF_OVERFLOW)
        return sign | 0x7c00;

    /* Count in units of the last bit; a count that rounds up carries into the exponent. */
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    int steps = (int)nearbyint(ldexp(magnitude, 10 - exponent));
    return sign | (uint16_t)(((exponent + 14) << 10) + steps);
}

#define FOR_EACH_INTEGER(DO)                       \
    DO(AGOGE_CHAR, int8_t, INT8_MIN, INT8_MAX)     \
    DO(AGOGE_UCHAR, uint8_t, 0, UINT8_MAX)         \
    DO(AGOGE_SHORT, int16_t, INT16_MIN, INT16_MAX) \
    DO(AGOGE_USHORT, uint16_t, 0, UINT16_MAX)      \
    DO(AGOGE_INT, int32_t, INT32_MIN, INT32_MAX)   \
    DO(AGOGE_UINT, uint32_t, 0, UINT32_MAX)        \
    DO(AGOGE_LONG, int64_t, INT64_MIN, INT64_MAX)  \
    DO(AGOGE_ULONG, uint64_t, 0, UINT64_MAX)

#define LOAD(scalar, type, widened)                            \
    case scalar:                                               \
        for (size_t i = 0; i < count; i++) {                   \
            type value;                                        \
            memcpy(&value, source + i * stride, sizeof value); \
            block[i] = (widened);                              \
        }                                                      \
        break;

#define STORE(scalar, type, fits, narrowed)                    \
    case scalar:                                               \
        for (size_t i = 0; i < count; i++) {                   \
            if (G_UNLIKELY(!(fits)))                           \
                return i;                                      \
            type value = (narrowed);                           \
            memcpy(target + i * stride, &value, sizeof value); \
        }                                                      \
        break;

#define LOAD_REAL(scalar, type, least, most) LOAD(scalar, type, (double)value)
#define LOAD_INTEGER(scalar, type, least, most) LOAD(scalar, type, (AgogeWide)value)
#define STORE_REAL(scalar, type, least, most)                             \
    STORE(scalar, type,                                                   \
          block[i] >= (double)(least) && block[i] < (double)(most) + 1 && \
              (double)(type)block[i] == block[i],                         \
          (type)block[i])
#define STORE_INTEGER(scalar, type, least, most) \
    STORE(scalar, type, block[i] >= (least) && block[i] <= (most), (type)block[i])

G_ALWAYS_INLINE static inline void load_reals(AgogeScalar from, const uint8_t *source,
                                              size_t stride, double *block, size_t count)
{
    switch (from) {
        FOR_EACH_INTEGER(LOAD_REAL)
        LOAD(AGOGE_HALF, uint16_t, half_to_float(value))
        LOAD(AGOGE_FLOAT, float, value)
        LOAD(AGOGE_DOUBLE, double, value)
    }
}

void agoge_numbers_read(AgogeScalar scalar, const void *source, size_t count, double *values)
{
    load_reals(scalar, source, agoge_scalar_get_size(scalar), values, count);
}

double agoge_scalar_read(AgogeScalar scalar, const void *data)
{
    double value = NAN;
    load_reals(scalar, data, 0, &value, 1);
    return value;
}

static bool stays_finite(double value, double overflow)
{
    return fabs(value) < overflow || !isfinite(value);
}

static size_t store_reals(AgogeScalar to, uint8_t *target, size_t stride, const double *block,
                          size_t count)
{
    switch (to) {
        FOR_EACH_INTEGER(STORE_REAL)
        STORE(AGOGE_HALF, uint16_t, stays_finite(block[i], HALF_OVERFLOW),
              half_from_double(block[i]))
        STORE(AGOGE_FLOAT, float, stays_finite(block[i], FLOAT_OVERFLOW), (float)block[i])
        STORE(AGOGE_DOUBLE, double, true, block[i])
    }
    return count;
}

static void load_integers(AgogeScalar from, const uint8_t *source, size_t stride, AgogeWide *block,
                          size_t count)
{
    switch (from) {
        FOR_EACH_INTEGER(LOAD_INTEGER)
    default:
        g_assert_not_reached();
    }
}

static size_t store_integers(AgogeScalar to, uint8_t *target, size_t stride, const AgogeWide *block,
                             size_t count)
{
    switch (to) {
        FOR_EACH_INTEGER(STORE_INTEGER)
    default:
        g_assert_not_reached();
    }
    return count;
}

AgogeWide agoge_number_read_integer(AgogeScalar scalar, const void *data)
{
    AgogeWide value;
    load_integers(scalar, data, 0, &value, 1);
    return value;
}

size_t agoge_numbers_convert(AgogeScalar from, const void *source, size_t source_stride,
                             AgogeScalar to, void *target, size_t target_stride, size_t count)
{
    bool are_integers = !agoge_scalar_is_float(from) && !agoge_scalar_is_float(to);
    union {
        double reals[BLOCK];
        AgogeWide integers[BLOCK];
    } block;

    for (size_t done = 0; done < count; done += BLOCK) {
        size_t wanted = MIN(BLOCK, count - done);
        const uint8_t *in = (const uint8_t *)source + done * source_stride;
        uint8_t *out = (uint8_t *)target + done * target_stride;
        size_t stored;

        if (are_integers) {
            load_integers(from, in, source_stride, block.integers, wanted);
            stored = store_integers(to, out, target_stride, block.integers, wanted);
        } else {
            load_reals(from, in, source_stride, block.reals, wanted);
            stored = store_reals(to, out, target_stride, block.reals, wanted);
        }
        if (stored < wanted)
            return done + stored;
    }
    return count;
}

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

#define WRITE_SAMPLES(scalar, type, least, most)                          \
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
        FOR_EACH_INTEGER(WRITE_SAMPLES)
    case AGOGE_HALF:
        for (size_t i = 0; i < count; i++) {
            clipping->clipped += isfinite(values[i]) && fabs(values[i]) >= HALF_OVERFLOW;
            ((uint16_t *)data)[i] = half_from_double(values[i]);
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
