#include "tools/check/oclgrind.h"

AgogeGrid agoge_grid_with_local_size(const AgogeGrid *grid)
{
    static const size_t most_by_rank[] = {[1] = 64, [2] = 8, [3] = 4};
    AgogeGrid sized = *grid;

    for (unsigned axis = 0; axis < 3; axis++) {
        size_t size = grid->local[0] ? MAX(grid->local[axis], 1) : most_by_rank[grid->rank];
        while (grid->global[axis] % size != 0)
            size--;
        sized.local[axis] = size;
    }
    return sized;
}

AgogeSample agoge_sample_new(const AgogeGrid *grid)
{
    AgogeSample sample = {agoge_grid_with_local_size(grid), .taken = {1, 1, 1}};

    for (unsigned axis = 0; axis < 3; axis++)
        sample.groups[axis] = sample.grid.global[axis] / sample.grid.local[axis];
    return sample;
}

size_t agoge_sample_count_taken(const AgogeSample *sample)
{
    return sample->taken[0] * sample->taken[1] * sample->taken[2];
}

size_t agoge_sample_count_all(const AgogeSample *sample)
{
    return sample->groups[0] * sample->groups[1] * sample->groups[2];
}

bool agoge_sample_grow(AgogeSample *sample, size_t count)
{
    size_t before = agoge_sample_count_taken(sample);

    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned axis = 0; axis < 3; axis++) {
            size_t taken = agoge_sample_count_taken(sample);
            if (sample->taken[axis] < sample->groups[axis] &&
                taken + taken / sample->taken[axis] <= count) {
                sample->taken[axis]++;
                has_grown = true;
            }
        }
    }
    return agoge_sample_count_taken(sample) > before;
}

/* Oclgrind tells groups apart by dividing a flat index, which is right only for a stack of them. */
AgogeGrid agoge_sample_get_small_grid(const AgogeSample *sample)
{
    const size_t *local = sample->grid.local;

    return (AgogeGrid){.rank = 3,
                       .global = {local[0], local[1], local[2] * agoge_sample_count_taken(sample)},
                       .local = {local[0], local[1], local[2]}};
}

static size_t count_from_start(const AgogeSample *sample, unsigned axis)
{
    return (sample->taken[axis] + 1) / 2;
}

static void append_table(GString *text, const char *name, const size_t values[3], size_t beyond)
{
    g_string_append_printf(text,
                           "size_t agoge_%s(uint d) "
                           "{ return d == 0 ? %zuUL : d == 1 ? %zuUL : d == 2 ? %zuUL : %zu; }\n",
                           name, values[0], values[1], values[2], beyond);
}

static void append_group_id(GString *text, const AgogeSample *sample)
{
    size_t step = 1;

    g_string_append(text, "size_t agoge_get_group_id(uint d) {\n");
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t taken = sample->taken[axis];
        g_string_append_printf(text,
                               "  if (d == %u) { size_t g = get_group_id(2) / %zuUL %% %zuUL; "
                               "return g < %zuUL ? g : g + %zuUL; }\n",
                               axis, step, taken, count_from_start(sample, axis),
                               sample->groups[axis] - taken);
        step *= taken;
    }
    g_string_append(text, "  return 0;\n}\n");
}

char *agoge_sample_write_prelude(const AgogeSample *sample)
{
    static const char *const replaced[] = {"global_size",     "num_groups", "global_offset",
                                           "group_id",        "global_id",  "work_dim",
                                           "global_linear_id"};
    const AgogeGrid *grid = &sample->grid;
    GString *text = g_string_new(NULL);

    append_table(text, "get_global_size", grid->global, 1);
    append_table(text, "get_num_groups", sample->groups, 1);
    append_table(text, "get_global_offset", grid->offset, 0);
    append_group_id(text, sample);
    g_string_append_printf(
        text,
        "size_t agoge_count_before(uint d) "
        "{ return agoge_get_group_id(d) * get_local_size(d) + get_local_id(d); }\n"
        "size_t agoge_get_global_id(uint d) "
        "{ return d < 3 ? agoge_count_before(d) + agoge_get_global_offset(d) : 0; }\n"
        "size_t agoge_get_global_linear_id(void) { return agoge_count_before(0) + "
        "%zuUL * (agoge_count_before(1) + %zuUL * agoge_count_before(2)); }\n"
        "uint agoge_get_work_dim(void) { return %u; }\n",
        grid->global[0], grid->global[1], grid->rank);
    for (size_t i = 0; i < G_N_ELEMENTS(replaced); i++)
        g_string_append_printf(text, "#define get_%s agoge_get_%s\n", replaced[i], replaced[i]);
    return g_string_free(text, FALSE);
}
