/* How far the guards of a kernel let its work-items go. */
#pragma once

#include "infer/reading.h"

typedef struct {
    const AgogeBodyAccess *access; /* the store with the farthest end; NULL if one has no guard */
    int64_t end;                   /* of the ids that get to an output */
    bool is_whole;                 /* beyond that, nothing is read either */
} AgogeGuard;

/* Where the guards end the ids of an open global or local size, as `if (x < 100)` does at 100. */
AgogeGuard agoge_find_guard(AgogeReading *reading, unsigned slot);

/* The end of the global ids that get to one access in the grid as it is; 0 if they have none. */
int64_t agoge_find_last_item(AgogeScene *scene, const AgogeBodyAccess *access, unsigned dimension);

/* Whether some part of a guard tests the id by itself, and not within a loop's counter. */
bool agoge_guard_tests_id(const AgogeScene *scene, AgogeExpr guard, unsigned dimension);
