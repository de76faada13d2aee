/* A range that several parts change at once, each in a copy of its own. */
#pragma once

#include "lib/engine/storage.h"
#include "model/body.h"

typedef enum {
    AGOGE_COMBINE_NOTHING,
    AGOGE_COMBINE_SUM,
    AGOGE_COMBINE_MIN,
    AGOGE_COMBINE_MAX,
    AGOGE_COMBINE_AND,
    AGOGE_COMBINE_OR,
    AGOGE_COMBINE_XOR,
    AGOGE_COMBINE_MERGE, /* each byte is changed by one part at most, and takes that change */
} AgogeCombine;

typedef struct {
    AgogeCombine how;
    AgogeScalar scalar;
    AgogeByteRange range;
    bool lacks_sign; /* `scalar` is unsigned, but the kernel may take it as signed */
    uint8_t *before; /* where it is needed, on the process that leads */
} AgogeCombination;

/* AGOGE_COMBINE_NOTHING for none, and for those that depend on their order. */
AgogeCombine agoge_combine_for_atomic(AgogeAtomic atomic);

/* Around a launch on all parts. Afterwards the first part has the result. */
bool agoge_combination_begin(AgogeCombination *combination, AgogeStorage *storage, GError **error);
bool agoge_combination_end(AgogeCombination *combination, AgogeStorage *storage, GError **error);
