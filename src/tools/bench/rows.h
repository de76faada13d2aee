/* The rows of a comparison. */
#pragma once

#include "tools/bench/timing.h"

typedef struct {
    AgogeSettings *settings; /* with the project's variants applied */
    AgogeTiming *timing;     /* so far only its label and its variant */
} AgogeBenchRow;

/* Of AgogeBenchRow: one for each device, kernel, --versus option and value of each --param. */
GArray *agoge_bench_list_rows(AgogeJob *job, GError **error);
