/* Members for a JsonBuilder that always come out as valid JSON in valid UTF-8. A NULL key adds to
 * an array. What JSON has no number for becomes "nan", "inf" or "-inf". */
#pragma once

#include <agoge/array.h>

#include <json-glib/json-glib.h>

void agoge_json_begin_object(JsonBuilder *json, const char *key);
void agoge_json_begin_array(JsonBuilder *json, const char *key);

/* NULL gives null. */
void agoge_json_add_text(JsonBuilder *json, const char *key, const char *text);
void agoge_json_add_bytes(JsonBuilder *json, const char *key, const char *bytes, size_t length);
void agoge_json_add_count(JsonBuilder *json, const char *key, uint64_t count);
void agoge_json_add_real(JsonBuilder *json, const char *key, double value);
void agoge_json_add_flag(JsonBuilder *json, const char *key, bool value);
void agoge_json_add_sizes(JsonBuilder *json, const char *key, const size_t *sizes, size_t count);
void agoge_json_add_members(JsonBuilder *json, JsonObject *object);

/* One number, or an enumerator's name, for text that is added verbatim. */
void agoge_json_append_number(GString *text, const AgogeType *type, const void *number);

/* A value that is JSON already. */
void agoge_json_add_verbatim(JsonBuilder *json, const char *key, const char *text);

/* Nested lists in NumPy's order: x is innermost but for a vector's components. */
void agoge_json_add_array(JsonBuilder *json, const char *key, const AgogeArray *array);

/* One line, with its newline. */
char *agoge_json_finish(JsonBuilder *json);
