/* Checks a reading against one assumption: the given arrays are exactly the problem, with nothing
 * left over and nothing missing. A departure counts as a misfit only if it follows from a number
 * that inference chose, which these files call "ours". What the user set is theirs to decide. */
#pragma once

#include "infer/axes.h"

/* verify.c. The text is made as by agoge_describe(). */
void agoge_add_misfit(AgogeReading *reading, AgogeMisfit misfit, const AgogeBodyAccess *access,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);
bool agoge_memory_is_input(const AgogeSceneMemory *memory);

/* The slots that decide how far these inputs go, and that we chose. */
uint64_t agoge_find_ours(const AgogeReading *reading, AgogeInputs inputs);

/* verify-rows.c. The first starts the verdict. */
void agoge_check_rows(AgogeReading *reading, const GArray *axes);
void agoge_check_axes(AgogeReading *reading, const AgogeArrayAxis *axis, const GArray *axes);
void agoge_check_shapes(AgogeReading *reading, const AgogeArrayAxis *a, const AgogeArrayAxis *b);

/* verify-ends.c */
void agoge_check_ends(AgogeReading *reading, const AgogeArrayAxis *axis);
void agoge_check_limit(AgogeReading *reading, unsigned slot, const GArray *axes);
