#include <agoge/unstable/chart.h>

#include <math.h>

#include "model/text.h"

/* Lets a tick stand on an end of the range in spite of rounding. */
#define SLACK 1e-9

AgogeTicks agoge_ticks_choose(AgogeBounds range, unsigned limit, bool whole_numbers)
{
    static const double factors[] = {1, 2, 5, 10};

    if (!isfinite(range.low) || !isfinite(range.high) || range.high < range.low || limit == 0)
        return (AgogeTicks){0};
    if (range.low == range.high)
        return (AgogeTicks){.first = 1, .step = range.low, .count = 1};

    /* Steps that doubles cannot resolve would give the same tick many times. */
    double finest = fmax(fmax(fabs(range.low), fabs(range.high)) * 1e-15, 1e-307);
    double least = (range.high / limit - range.low / limit) * (1 + 4 * SLACK);
    least = CLAMP(least, whole_numbers ? fmax(finest, 1) : finest, 1e308);

    double power = pow(10, floor(log10(least)));
    AgogeTicks ticks = {.step = power};
    for (size_t i = 0; i < G_N_ELEMENTS(factors) && ticks.step < least; i++)
        ticks.step = factors[i] * power;

    ticks.first = ceil(range.low / ticks.step - SLACK);
    double count = floor(range.high / ticks.step + SLACK) - ticks.first + 1;
    ticks.count = (unsigned)CLAMP(count, 0, limit);
    return ticks;
}

double agoge_ticks_get_value(const AgogeTicks *ticks, unsigned index)
{
    return (ticks->first + index) * ticks->step;
}

char *agoge_ticks_to_text(const AgogeTicks *ticks, unsigned index)
{
    double value = agoge_ticks_get_value(ticks, index);
    if (value == 0)
        return g_strdup("0");
    if (ticks->count == 1 && ticks->first == 1)
        return agoge_format("%g", value);

    int last_digit = (int)floor(log10(ticks->step) + SLACK);
    if (last_digit >= -5 && last_digit < 6)
        return agoge_format("%.*f", MAX(-last_digit, 0), value);

    int first_digit = (int)floor(log10(fabs(value)) + SLACK);
    return agoge_format("%.*e", first_digit - last_digit, value);
}
