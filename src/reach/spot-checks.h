/* Where single work-items go. That shows how a kernel's results lie on its inputs, whatever way its
 * indices are written. It is evidence, and no proof. */
#pragma once

#include "reach/evaluate.h"

/* A box of one work-item, in one round of each loop around the access. The same `random` gives the
 * same ones. With `is_central`, only the group varies. */
AgogeBox agoge_spot_pick(AgogeScene *scene, uint32_t loop, bool is_central, GRand *random);

/* The same work-item at another access. Loops that `spot` has too stay in their round, and the
 * others are this share of the way through theirs, from 0 to 1. */
AgogeBox agoge_spot_move(AgogeScene *scene, const AgogeBox *spot, uint32_t loop, double share);

/* The last round worth looking at, for one of a box's loops. */
int64_t agoge_spot_get_last_round(const AgogeScene *scene, uint32_t loop);

/* The element of a buffer, or the coordinate in an image. False if the access does not happen
 * there, or if its place depends on data. */
bool agoge_spot_locate(AgogeScene *scene, AgogeBox spot, const AgogeBodyAccess *access,
                       int64_t *index);
