/* Numbers and structs as JSON. */
#pragma once

#include <agoge/array.h>

/* Elements of `type`, in nested lists; an object is one struct, and alone it has rank 0. Unknown or
 * missing fields and numbers that do not fit are errors that name the field. Enums may be given by
 * name. */
AgogeArray *agoge_json_parse_array(const char *text, const AgogeType *type, GError **error);

/* Strict JSON, in which "NaN", "Infinity" and "-Infinity" are strings. */
void agoge_json_append_element(GString *text, const AgogeType *type, const void *element);

/* In quotes, and as valid UTF-8 whatever bytes it has. The second adds the colon. */
void agoge_json_append_string(GString *text, const char *string);
void agoge_json_append_key(GString *text, const char *name);

/* A way to spell elements: JSON, or something that nests as it does. */
typedef struct {
    void (*append_number)(GString *text, const AgogeType *type, const void *number);
    void (*append_key)(GString *text, const char *name);
    const char *comma;
    const char *vector_brackets;
    size_t array_ends; /* unless this is 0, a long array shows only so many items at each end */
} AgogeNotation;

void agoge_notation_append(const AgogeNotation *notation, GString *text, const AgogeType *type,
                           const void *element);
