/* The variants that a search may try: every combination of the values of its axes. */
#pragma once

#include "tools/bench/timing.h"

#define AGOGE_MAX_AXES 16

/* The index of a value on each axis, as the digits of one number. */
typedef uint64_t AgogePoint;

typedef struct {
    char *name; /* a constant, "local", or NULL for one side of the local size */
    char **values;
    unsigned n_values;
    uint64_t stride;
} AgogeSearchAxis;

typedef struct {
    const AgogeSettings *settings;
    AgogePlan *plan; /* of the default variant; NULL for a project with steps */
    size_t smallest_group, largest_group;
    unsigned n_axes;
    AgogeSearchAxis axes[AGOGE_MAX_AXES];
    uint64_t size; /* before the constraints */
} AgogeSearchSpace;

/* With the axes of --param, and with a plan also those of the local size, unless that is fixed. */
AgogeSearchSpace *agoge_search_space_new(const AgogeSettings *settings, AgogePlan *plan,
                                         const AgogeDevice *device, GError **error);
void agoge_search_space_free(AgogeSearchSpace *space);

unsigned agoge_axis_get_index(const AgogeSearchAxis *axis, AgogePoint point);

/* A timing with the point's label, constants and local size. */
AgogeTiming *agoge_search_space_describe(const AgogeSearchSpace *space, AgogePoint point);

/* Of AgogePoint: all that meet the constraints, or a seeded sample of them in a vast space. */
GArray *agoge_search_space_list(const AgogeSearchSpace *space, bool *is_whole, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSearchSpace, agoge_search_space_free)
