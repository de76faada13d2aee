/* Values that are written out in full: lists of numbers, characters and JSON. */
#pragma once

#include <agoge/array.h>

/* Whether `text` is JSON, or starts as a list of numbers or of the type's enumerators does. */
bool agoge_is_literal(const char *text, const AgogeType *type);

/* A single element has rank 0. */
AgogeArray *agoge_literal_parse(const char *text, const AgogeType *type, GError **error);

/* The bytes of `text`, with no NUL. */
AgogeArray *agoge_literal_from_characters(const char *text, const AgogeType *type, GError **error);

/* One element from the values of an expression, by the rules for numbers that are written out. */
AgogeArray *agoge_element_from_numbers(const double *numbers, size_t n_numbers,
                                       const AgogeType *type, GError **error);
