#include "model/ranges.h"

AgogeByteRange agoge_range_intersect(AgogeByteRange a, AgogeByteRange b)
{
    AgogeByteRange both = {MAX(a.start, b.start), MIN(a.end, b.end)};
    return agoge_range_get_size(both) ? both : (AgogeByteRange){0};
}

AgogeByteRange agoge_range_join(AgogeByteRange a, AgogeByteRange b)
{
    if (!agoge_range_get_size(a) || !agoge_range_get_size(b))
        return agoge_range_get_size(a) ? a : b;
    return (AgogeByteRange){MIN(a.start, b.start), MAX(a.end, b.end)};
}

GArray *agoge_ranges_new(AgogeByteRange range)
{
    GArray *set = g_array_new(FALSE, FALSE, sizeof range);

    agoge_ranges_add(set, range);
    return set;
}

void agoge_ranges_add(GArray *set, AgogeByteRange range)
{
    guint i = 0;

    if (!agoge_range_get_size(range))
        return;
    while (i < set->len && g_array_index(set, AgogeByteRange, i).end < range.start)
        i++;
    while (i < set->len && g_array_index(set, AgogeByteRange, i).start <= range.end) {
        range = agoge_range_join(range, g_array_index(set, AgogeByteRange, i));
        g_array_remove_index(set, i);
    }
    g_array_insert_val(set, i, range);
}

void agoge_ranges_remove(GArray *set, AgogeByteRange range)
{
    for (guint i = set->len; i-- > 0;) {
        AgogeByteRange old = g_array_index(set, AgogeByteRange, i);
        if (!agoge_range_get_size(agoge_range_intersect(old, range)))
            continue;

        AgogeByteRange rests[] = {{range.end, old.end}, {old.start, range.start}};
        g_array_remove_index(set, i);
        for (size_t side = 0; side < G_N_ELEMENTS(rests); side++) {
            if (agoge_range_get_size(rests[side]))
                g_array_insert_val(set, i, rests[side]);
        }
    }
}
