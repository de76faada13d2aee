/* The single numbers that an element is made of, in order and without its padding. */
#pragma once

#include <agoge/unstable/support.h>

#include "model/each.h"

typedef struct {
    char *path; /* "" for a plain number; ".x", ".mass", ".pos.y", ".m[2]" */
    char *key;  /* to match leaves of other types: ".pos.y" and ".pos[1]" both have ".pos[1]" */
    AgogeScalar scalar;
    const AgogeType *type; /* that scalar, or an enum of it */
    size_t offset;
} AgogeLeaf;

/* An array of AgogeLeaf. */
GArray *agoge_type_list_leaves(const AgogeType *type);

/* Whether one element, and the list of its leaves, fit in memory with ease. */
bool agoge_type_is_manageable(const AgogeType *type);

/* Whether any two of its own fields overlap, as a union's do; the second looks at all depths. */
bool agoge_type_is_overlaid(const AgogeType *type);
bool agoge_type_holds_union(const AgogeType *type);

/* The leaves that numbers with no names fill, in order: each place once. Fails if a union's members
 * see a place differently, since then the numbers may be meant for either. */
GArray *agoge_type_list_places(const AgogeType *type, GError **error);

/* Whether its name is "pad", "unused" or the like. */
bool agoge_leaf_is_padding(const AgogeLeaf *leaf);

/* The first of the type's `leaves` that is needed but not given, or NULL. Padding is not needed,
 * and one member is enough for a union. */
const AgogeLeaf *agoge_type_find_missing(const AgogeType *type, const GArray *leaves,
                                         const bool *is_given);

/* Copies a number to `place`, and marks its bytes in `is_set`. Fails if another member has given
 * them otherwise. A NaN yields to all others, since text does not keep its bits. */
bool agoge_member_store(AgogeScalar scalar, const void *number, uint8_t *place, bool *is_set,
                        GError **error);
