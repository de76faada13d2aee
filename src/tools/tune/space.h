/* The variants that a search may try: every combination of the values of its axes. */
#pragma once

#include "tools/bench/bench.h"

#define AGOGE_MAX_AXES 16
#define AGOGE_MOST_POINTS 100000

/* The index of a value on each axis, as the digits of one number. */
typedef uint64_t AgogePoint;

/* A --param, or else one side of the local size. */
typedef struct {
    const AgogeVariation *param;
    GArray *sides; /* of size_t; 0 is "auto" */
    unsigned n_values;
    uint64_t stride;
} AgogeSearchAxis;

typedef struct {
    const AgogeSettings *settings;
    const AgogeTiming *base; /* has what all of its variants set; or NULL */
    const AgogePlan *plan;   /* whose local size is searched; or NULL */
    const char *step;        /* that has this plan; NULL for a lone kernel */
    GPtrArray *constraints;
    size_t smallest_group, largest_group;
    unsigned n_axes;
    AgogeSearchAxis axes[AGOGE_MAX_AXES];
    uint64_t size; /* before the constraints */
} AgogeSearchSpace;

/* Of one point, and with no base or plan so far. It borrows all that it is given. */
AgogeSearchSpace agoge_search_space_new(const AgogeSettings *settings, const char *step);
void agoge_search_space_clear(AgogeSearchSpace *space);

/* An axis for each AgogeVariation. */
bool agoge_search_space_add_params(AgogeSearchSpace *space, const GPtrArray *params,
                                   GError **error);

/* An axis for each dimension of the plan, if there is one and its local size is free. */
bool agoge_search_space_add_sides(AgogeSearchSpace *space, const AgogeDevice *device,
                                  GError **error);

unsigned agoge_axis_get_index(const AgogeSearchAxis *axis, AgogePoint point);

/* A timing with the point's label and variant. */
AgogeTiming *agoge_search_space_describe(const AgogeSearchSpace *space, AgogePoint point);

/* Whether the sides that it has chosen, if any, divide the plan's grid. */
bool agoge_search_space_divides(const AgogeSearchSpace *space, AgogePoint point);

/* Of AgogePoint: those that meet the constraints. Past AGOGE_MOST_POINTS, it is a seeded sample. */
GArray *agoge_search_space_list(const AgogeSearchSpace *space, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSearchSpace, agoge_search_space_clear)
