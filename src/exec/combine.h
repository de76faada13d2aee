/* A range that several parts change at once, each in a copy of its own. */
#pragma once

#include "exec/storage.h"

/* Around a launch on all parts. Afterwards the first part has the result. `before` gets the range
 * as it was, where that is needed, for the caller to pass on and to free. */
bool agoge_combination_begin(const AgogeCombination *combination, AgogeStorage *storage,
                             void **before, GError **error);
bool agoge_combination_end(const AgogeCombination *combination, AgogeStorage *storage,
                           const void *before, GError **error);
