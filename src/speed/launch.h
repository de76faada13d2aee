/* What the host knows of a launch, and what follows from that for its speed. Nothing in this folder
 * touches a device. See "Speed" in docs/architecture.md. */
#pragma once

#include <agoge/plan.h>

#include "model/rewrite.h"

/* Sets of parameters are bit masks, so a kernel with more is left as it is. */
#define AGOGE_MOST_SPEED_PARAMS 64
typedef uint64_t AgogeParamSet;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define for_each_param_in(index, set)                                   \
    for (uint64_t index##_rest = (set), index;                          \
         index##_rest && (index = __builtin_ctzll(index##_rest), true); \
         index##_rest &= index##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const AgogePlan *plan;
    const AgogeDevice *device;
    unsigned traits;        /* of its kernel */
    AgogeParamSet overlaps; /* these share memory with another, and one of the two is written */
    bool has_free_local;    /* the user has set none */
    bool may_reorder;       /* the build options let the compiler reorder arithmetic */
} AgogeLaunchFacts;

/* restrict.c */

/* The buffers that may be `restrict`. `is_verified` if the results will be compared before they
 * count. `obstacle` says why some are left out, or is NULL. */
AgogeParamSet agoge_find_restricts(const AgogeLaunchFacts *facts, bool is_verified,
                                   const char **obstacle);

/* Whether a compiler that knows more could round a float in another way. */
bool agoge_may_round_otherwise(const AgogeLaunchFacts *facts);

/* Whether it may load from a buffer after a store, which is all that `restrict` is good for. */
bool agoge_kernel_loads_after_store(const AgogeKernel *kernel);

/* Whether an index comes from data, so that no proof is likely. */
bool agoge_kernel_indexes_by_data(const AgogeKernel *kernel);

/* traversal.c: how a kernel's work-items go through memory. */
typedef struct {
    unsigned along;   /* the axis on which neighbours touch neighbouring memory most */
    bool is_strided;  /* even there, most of their accesses lie far apart */
    bool is_crossed;  /* some accesses run along another axis, as in a transposition */
    size_t narrowest; /* the bytes of the smallest element that runs along it */
    double rounds;    /* of its longest nest of loops */
    double items;
} AgogeTraversal;

/* False if the analysis knows nothing of the launch. */
bool agoge_find_traversal(const AgogePlan *plan, AgogeTraversal *walk);

/* local.c */

/* A kernel that reads what its neighbours write has a race, but on a CPU with one group it gives
 * the same result every time. That result is kept. */
bool agoge_kernel_may_read_neighbours(const AgogeKernel *kernel);

/* Why the work-items have to stay in the groups that they are planned in, or NULL. */
const char *agoge_explain_fixed_groups(const AgogeLaunchFacts *facts);

/* Gives `grid`, the plan's or a band of it, a local size of at most `most` work-items, or leaves it
 * to the driver. It may add work-items that do nothing. Returns the reason, which is static. */
const char *agoge_choose_local(const AgogeLaunchFacts *facts, size_t most, AgogeGrid *grid);

/* The same with these sides, or the nearest that fit. False if none do. */
bool agoge_fit_local(const AgogeLaunchFacts *facts, const size_t sides[3], AgogeGrid *grid);
