#pragma once

#include <stddef.h>

/* The work-items of a grid or of a group, whose unused axes are 1. */
static inline size_t agoge_count_items(const size_t sizes[3])
{
    return sizes[0] * sizes[1] * sizes[2];
}
