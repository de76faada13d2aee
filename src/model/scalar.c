#include <math.h>

#include "model/type.h"

size_t agoge_scalar_get_size(AgogeScalar scalar)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[scalar];
}

bool agoge_scalar_is_float(AgogeScalar scalar)
{
    return scalar == AGOGE_HALF || scalar == AGOGE_FLOAT || scalar == AGOGE_DOUBLE;
}

bool agoge_scalar_is_signed(AgogeScalar scalar)
{
    return scalar != AGOGE_UCHAR && scalar != AGOGE_USHORT && scalar != AGOGE_UINT &&
           scalar != AGOGE_ULONG;
}

float agoge_half_to_float(uint16_t half)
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

uint16_t agoge_half_from_double(double value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);

    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude >= 65520)
        return sign | 0x7c00;

    /* Count steps of this binade; a count that rounds up carries into the exponent by itself. */
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    int steps = (int)nearbyint(ldexp(magnitude, 10 - exponent));
    return sign | (uint16_t)(((exponent + 14) << 10) + steps);
}
