/* Ranges of integers, and what the operations of a kernel's body make of them. */
#pragma once

#include "model/body.h"
#include "model/number.h"

/* Both ends belong to it. Empty if low > high. */
typedef struct {
    AgogeWide low, high;
} AgogeInterval;

static inline AgogeInterval agoge_interval_point(AgogeWide value)
{
    return (AgogeInterval){value, value};
}

static inline bool agoge_interval_is_point(AgogeInterval range)
{
    return range.low == range.high;
}

static inline bool agoge_interval_is_empty(AgogeInterval range)
{
    return range.low > range.high;
}

static inline bool agoge_interval_holds(AgogeInterval outer, AgogeInterval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline AgogeInterval agoge_interval_meet(AgogeInterval a, AgogeInterval b)
{
    return (AgogeInterval){MAX(a.low, b.low), MIN(a.high, b.high)};
}

static inline AgogeInterval agoge_interval_join(AgogeInterval a, AgogeInterval b)
{
    if (agoge_interval_is_empty(a) || agoge_interval_is_empty(b))
        return agoge_interval_is_empty(a) ? b : a;
    return (AgogeInterval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* Rounds towards minus infinity; `divisor` is positive. */
static inline AgogeWide agoge_floor_divide(AgogeWide value, AgogeWide divisor)
{
    return value >= 0 ? value / divisor : -((divisor - 1 - value) / divisor);
}

AgogeInterval agoge_interval_of_type(AgogeScalar type);

/* What the values become when converted to an integer type. */
AgogeInterval agoge_interval_wrap(AgogeInterval range, AgogeScalar type);

/* With no wrapping. Products far beyond 64 bits are cut short, to a range that is no point. */
AgogeInterval agoge_interval_multiply(AgogeInterval a, AgogeInterval b);

/* The result of an operation from AGOGE_OP_CAST on, other than AGOGE_OP_SELECT, before it wraps. */
AgogeInterval agoge_interval_apply(AgogeOp op, AgogeScalar type, AgogeInterval a, AgogeInterval b);
