/* What a search shares with a comparison. */
#pragma once

#include "report/table.h"
#include "tools/bench/stopwatch.h"

/* After the samples: fetches the results, saves those that -o names, and makes the run's times
 * those of `timing`. */
bool agoge_stopwatch_finish(AgogeStopwatch *stopwatch, const AgogeTiming *timing, GError **error);

/* "status: the reason", cut to one line that is safe for a terminal. */
char *agoge_timing_describe_failure(const AgogeTiming *timing);

/* With `heads`, which end with NULL, as its first row. */
AgogeTextTable *agoge_text_table_new_headed(const char *const *heads);
