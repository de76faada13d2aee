/* The results that were not as expected. */
#include "report/result.h"

static void miss_clear(gpointer data)
{
    agoge_array_unref(((AgogeMiss *)data)->difference);
}

GArray *agoge_misses_new(void)
{
    GArray *misses = g_array_new(FALSE, FALSE, sizeof(AgogeMiss));

    g_array_set_clear_func(misses, miss_clear);
    return misses;
}

void agoge_result_add_miss(AgogeResult *result, const AgogeMiss *miss)
{
    AgogeMiss copy = *miss;

    copy.name = g_intern_string(miss->name);
    if (copy.difference)
        agoge_array_ref(copy.difference);
    g_array_append_val(result->misses, copy);
}

const AgogeMiss *agoge_result_get_miss(const AgogeResult *result, size_t index)
{
    return index < result->misses->len ? &g_array_index(result->misses, AgogeMiss, index) : NULL;
}
