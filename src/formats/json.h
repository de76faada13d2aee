/* Numbers and structs as JSON. */
#pragma once

#include <agoge/array.h>

/* Elements of `type`, in nested lists; an object is one struct, and alone it has rank 0. Unknown or
 * missing fields and numbers that do not fit are errors that name the field. Enums may be given by
 * name. */
AgogeArray *agoge_json_parse_array(const char *text, const AgogeType *type, GError **error);

/* Strict JSON, in which "NaN", "Infinity" and "-Infinity" are strings. */
void agoge_json_append_element(GString *text, const AgogeType *type, const void *element);
