/* Picking the columns of a table, and the array that they go to. */
#pragma once

#include "formats/format.h"

/* The indices (size_t) that `request->columns` names, by name or by number from 1. `names` has
 * `count` entries, or is NULL. */
GArray *agoge_columns_pick(const AgogeReadRequest *request, const char *const *names, size_t count,
                           GError **error);

/* The picked columns of a 2-D array whose columns run along `axis`, or the picked fields of
 * structs. A new reference if the request picks none. */
AgogeArray *agoge_columns_take(const AgogeReadRequest *request, AgogeArray *array, unsigned axis,
                               GError **error);

/* Where the numbers of one column go. */
typedef struct {
    AgogeScalar scalar;
    uint8_t *first;
    size_t stride;
} AgogeColumn;

/* Structs of `wanted` if there is a column for each of its numbers. Else COLUMNSxROWS of its
 * scalar, or of `fallback`; one column is 1-D. Fills in `columns`. */
AgogeArray *agoge_columns_make_array(const AgogeType *wanted, AgogeScalar fallback,
                                     AgogeColumn *columns, size_t n_columns, size_t n_rows,
                                     GError **error);
