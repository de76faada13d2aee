/* Tables of numbers in text: CSV, TSV and aligned columns. */
#pragma once

#include "formats/format.h"
#include "formats/table-head.h"

/* Finds the delimiter, as AgogeRows takes it, and moves `text` past a line that sets it. `wanted`
 * is as for agoge_table_head_find(). */
bool agoge_table_find_delimiter(const char *path, const char **text, const char *const *wanted,
                                char *delimiter, GError **error);

AgogeArray *agoge_table_read(const AgogeReadRequest *request, const char *text, GError **error);
