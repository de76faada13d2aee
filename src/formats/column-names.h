/* What the names of a file's columns say about the fields and components that they fill. */
#pragma once

#include "formats/format.h"

/* Whether a column's name means `wanted`. Case, punctuation and a unit in brackets do not count. */
bool agoge_column_names_match(const char *name, const char *wanted);

/* The names that the request asks for: those of `columns`, or else those of a struct's numbers. */
GStrv agoge_columns_list_wanted(const AgogeReadRequest *request);

/* For a request for structs: keeps the `picks` whose `names` spell its fields, and returns the
 * struct that they fill in their new order. That converts to the requested one by name. */
const AgogeType *agoge_columns_match_fields(const AgogeReadRequest *request,
                                            const char *const *names, GArray *picks,
                                            GError **error);

/* For a request for vectors that picks no columns: refuses `names` that are those of the components
 * in another order, such as "y,x". */
bool agoge_columns_check_components(const AgogeReadRequest *request, const char *const *names,
                                    size_t count, GError **error);

/* The same for the fields of `type`, which the file holds. */
bool agoge_columns_check_fields(const AgogeReadRequest *request, const AgogeType *type,
                                GError **error);
