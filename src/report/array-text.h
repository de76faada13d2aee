/* Arrays and single elements, for people to read. */
#pragma once

#include <agoge/array.h>

/* An array as it is shown: a pixel's channels count as one element. */
typedef struct {
    const AgogeType *type;
    size_t stride;
    AgogeShape shape;
    const char *data;
    bool is_short;
} AgogeArrayView;

AgogeArrayView agoge_array_get_view(const AgogeArray *array);

/* Whether a report has room for all its numbers. */
bool agoge_array_has_few_numbers(const AgogeArray *array);

/* Whether it is shown whole, as numbers or as text. */
bool agoge_array_is_short(const AgogeArray *array);

/* Whether it holds characters. */
bool agoge_array_is_text(const AgogeArray *array);

/* The characters without the NULs after them. */
size_t agoge_array_get_text_length(const AgogeArray *array);

/* "1.5", "(1, 2)", "{mass: 1, id: [3, 4]}". A brief one has fewer digits, and long fields cut. */
char *agoge_element_to_text(const AgogeType *type, const void *data, bool is_brief);
