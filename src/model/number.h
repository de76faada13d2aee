/* Single numbers, to and from text, without the locale. Memory may have any alignment. */
#pragma once

#include <agoge/type.h>

/* Decimal or hexadecimal, inf or nan, with or without a C suffix. An integer may be spelled 1e6 or
 * 3.0, and is exact to 64 bits. Floats round; what does not fit is refused. */
bool agoge_number_parse(const char *text, AgogeScalar scalar, void *out, GError **error);

/* Whether `text` spells a number at all, whatever type that would need. */
bool agoge_is_number(const char *text);

/* The same two for a word that a person wrote for a number of `type`, which may also be one of its
 * enumerators, true or false. */
bool agoge_number_parse_word(const char *word, const AgogeType *type, void *out, GError **error);
bool agoge_is_number_word(const char *word, const AgogeType *type);

/* The shortest text that agoge_number_parse() turns into the same number. */
void agoge_number_append(GString *text, AgogeScalar scalar, const void *data);

/* Converts `count` numbers that lie a stride of bytes apart. Stops at the first that does not fit,
 * and returns how many were converted. */
size_t agoge_numbers_convert(AgogeScalar from, const void *source, size_t source_stride,
                             AgogeScalar to, void *target, size_t target_stride, size_t count);

/* One number by the same rule. The error says what the type can hold. */
bool agoge_number_convert(AgogeScalar from, const void *source, AgogeScalar to, void *out,
                          GError **error);
/* `count` numbers that follow one another, as doubles. */
void agoge_numbers_read(AgogeScalar scalar, const void *source, size_t count, double *values);

/* How many values did not fit. */
typedef struct {
    size_t clipped;
    size_t not_numbers;
} AgogeClipping;

/* The reverse, for the samples of pixels: integers are rounded to nearest and clipped, and NaN
 * becomes 0. `data` must be aligned. */
void agoge_samples_write(AgogeScalar scalar, void *data, size_t count, const double *values,
                         AgogeClipping *clipping);

/* The range of an integer type, as far as doubles lie within it. */
double agoge_samples_get_min(AgogeScalar scalar);
double agoge_samples_get_max(AgogeScalar scalar);

/* Holds any integer type, and sums of long and ulong together. */
__extension__ typedef __int128 AgogeWide;
AgogeWide agoge_number_read_integer(AgogeScalar scalar, const void *data);

/* NULL if the value has no name in its type. */
const char *agoge_number_get_enumerator(const AgogeType *type, const void *data);
