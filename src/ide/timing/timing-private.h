/* The parts of a timing window. */
#pragma once

#include "forms/widgets.h"
#include "results/ink.h"

/* chart.c: timings as a plot and as a table. `timings` hold AgogeTiming, in the order of measuring.
 */

/* A row of dots for each timing's runs, with its median and its quartiles. */
void agoge_timings_draw_runs(const GPtrArray *timings, const AgogeInk *ink);

/* A dot for each variant, and the line of the best so far. */
void agoge_timings_draw_search(const GPtrArray *timings, const AgogeInk *ink);

/* For a search, the fastest come first. */
GtkWidget *agoge_timings_table_new(const GPtrArray *timings, bool is_search);

/* The winner, or else the fastest so far; NULL if all have failed. */
const AgogeTiming *agoge_timings_find_best(const GPtrArray *timings);

/* Its label, or else what was timed. */
const char *agoge_timing_get_title(const AgogeTiming *timing);

/* "62.0% of the whole, in 128 launches of sweep". */
char *agoge_step_timing_describe_share(const AgogeStepTiming *step);

/* fields.c: the settings that only Bench and Tune have, as entries. */

/* Enter in an entry activates the window's default widget. */
GtkWidget *agoge_timing_fields_new(bool is_search);

/* Shows an example in each empty entry. */
void agoge_timing_fields_suggest(GtkWidget *fields, bool has_steps);

/* Marks the entry that is wrong, if one is. `error` is not NULL. */
bool agoge_timing_fields_apply(GtkWidget *fields, AgogeSettings *settings, GError **error);
