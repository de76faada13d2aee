/* What the files of this folder share, and what a search uses of them. */
#pragma once

#include "report/table.h"
#include "tools/bench/stopwatch.h"

/* rows.c */

typedef struct {
    AgogeSettings *settings; /* with the project's variants applied */
    AgogeTiming *timing;     /* so far only its label and its variant */
} AgogeBenchRow;

/* Of AgogeBenchRow: one for each device, kernel, --versus option and value of each --param. */
GArray *agoge_bench_list_rows(AgogeJob *job, GError **error);

/* params.c: an array of AgogeVariation. Fails if a --param could have no effect. */
GPtrArray *agoge_job_read_params(AgogeJob *job, bool is_search, GError **error);

/* traffic.c: agoge_stopwatch_try(), which also counts the bytes of each launch into `timing`. */
bool agoge_stopwatch_try_counting(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error);

/* Then sets its `copy_rate`, or gives the job a warning. */
void agoge_timing_add_copy_rate(AgogeTiming *timing, AgogeJob *job, const AgogeDevice *device);

/* describe.c: "status: the reason", cut to one line that is safe for a terminal. */
char *agoge_timing_describe_failure(const AgogeTiming *timing);

/* With `heads`, which end with NULL, as its first row. */
AgogeTextTable *agoge_text_table_new_headed(const char *const *heads);
