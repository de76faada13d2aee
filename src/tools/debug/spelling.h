/* Values and their parts, as a trace shows them. */
#pragma once

#include <agoge/array.h>

/* A lane, a field or an element. */
typedef struct {
    const AgogeType *type;
    size_t offset;
} AgogeValuePart;

size_t agoge_type_count_parts(const AgogeType *type);
AgogeValuePart agoge_type_get_part(const AgogeType *type, size_t index);

/* "x", "mass" or "[2]"; interned. */
const char *agoge_type_name_part(const AgogeType *type, size_t index);

/* Appends "[2].mass": the way to the smallest part that has all these bytes. If that is
 * of another type, the whole text gets a cast: "((uchar *)&x)[3]". */
void agoge_append_path(GString *text, const AgogeType *type, size_t offset, const AgogeType *wanted,
                       size_t size);

/* "a[5, 3]"; with a flat index for what lies outside the shape. */
char *agoge_spell_element(const char *name, const AgogeShape *shape, int64_t index);

typedef enum {
    AGOGE_SPELL_EXACTLY,
    AGOGE_SPELL_BRIEFLY,
    AGOGE_SPELL_AS_JSON,
} AgogeSpelling;

/* `is_set` has a flag for each byte, or is NULL. A number that is not set is "?", or null. */
void agoge_append_value(GString *text, const AgogeType *type, const uint8_t *value,
                        const uint8_t *is_set, AgogeSpelling spelling);

bool agoge_value_has_nan(const AgogeType *type, const uint8_t *value);

/* But for their padding, and the bits of a NaN. */
bool agoge_elements_are_same(const AgogeType *type, const uint8_t *a, const uint8_t *b);
