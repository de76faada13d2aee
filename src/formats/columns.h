/* Which columns of a table are read, what their names say, and the array that they go to. */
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

/* Whether one of `names` (may be NULL) means `name`. Case, punctuation and a unit in brackets do
 * not count. */
bool agoge_columns_have_name(const char *const *names, const char *name);

/* The names that the request asks for: those of `columns`, or else those of a struct's numbers. */
GStrv agoge_columns_list_wanted(const AgogeReadRequest *request);

/* For a request that picks no columns itself. For structs, keeps the `picks` whose `names` spell
 * its fields, and sets `*type` to the struct that they fill in their new order, which converts to
 * the requested one by name. For vectors, refuses components out of order, as in "y,x". */
bool agoge_columns_arrange(const AgogeReadRequest *request, const char *const *names, GArray *picks,
                           const AgogeType **type, GError **error);

/* Refuses components in another order among the fields of `type`, which the file holds. */
bool agoge_columns_check_fields(const AgogeReadRequest *request, const AgogeType *type,
                                GError **error);
