/* Some of a grid's work-groups, for a simulator that is too slow for all of them. They run as a
 * small grid, in which a prelude makes the work-item functions answer as in the whole one, so the
 * data and the scalars stay as they are. */
#pragma once

#include <agoge/plan.h>

typedef struct {
    AgogeGrid grid;   /* the whole one, with a local size */
    size_t groups[3]; /* of that */
    size_t taken[3];  /* along each axis: the first half from its start, the rest from its end */
    bool is_start_only;
} AgogeSample;

/* The same grid, with a local size that any device takes if it had none. */
AgogeGrid agoge_grid_with_local_size(const AgogeGrid *grid);

/* One group. */
AgogeSample agoge_sample_new(const AgogeGrid *grid, bool is_start_only);

/* Takes more groups, up to `count` in all. False if it stays as it is. */
bool agoge_sample_grow(AgogeSample *sample, size_t count);

size_t agoge_sample_count_taken(const AgogeSample *sample);
size_t agoge_sample_count_all(const AgogeSample *sample);

/* What to launch, and the text to put before the source. */
AgogeGrid agoge_sample_get_small_grid(const AgogeSample *sample);
char *agoge_sample_write_prelude(const AgogeSample *sample);

/* The global id that the kernel sees in the small grid's group `number`. */
void agoge_sample_locate(const AgogeSample *sample, size_t number, const size_t local_id[3],
                         size_t global_id[3]);
