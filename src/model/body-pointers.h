/* A body for one launch, in which it is known which pointers are null. */
#pragma once

#include "model/body.h"

/* Nodes keep their indices. Names and fixed arrays are borrowed from the original. */
typedef struct {
    AgogeBody body;                 /* without the accesses that cannot or must not happen */
    AgogeBodyAccess *null_accesses; /* those through a null pointer that no test of it rules out */
    size_t n_null_accesses;
} AgogeSettledBody;

/* `is_null` is by parameter. NULL if the body has nothing to settle. */
AgogeSettledBody *agoge_body_settle_pointers(const AgogeBody *body, const bool *is_null);
void agoge_settled_body_free(AgogeSettledBody *settled);
