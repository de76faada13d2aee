/* What the text formats share. */
#pragma once

#include <agoge/unstable/support.h>

#include "formats/format.h"

#define AGOGE_MAX_TEXT_SIZE ((size_t)INT32_MAX)

/* agoge_text_recode(), and then no byte-order mark and only LF at the ends of lines. */
bool agoge_text_normalize(GString *text);

/* The bytes of a file with no byte-order mark, and with UTF-16 and UTF-32 turned into UTF-8. */
GString *agoge_text_file_read_characters(const char *path, GError **error);

/* Its text in UTF-8, with LF line ends and no NUL. */
GString *agoge_text_file_read(const char *path, GError **error);

/* The line and column of `at` in `text`; the second sets them in `error`. */
AgogePlace agoge_text_file_get_place(const char *path, const char *text, const char *at);
void agoge_text_file_locate(GError **error, const char *path, const char *text, const char *at);

/* Writes and empties `text`: always if `is_last`, else once it is long. */
bool agoge_text_file_flush(const AgogeWriteRequest *request, GString *text, bool is_last,
                           GError **error);

/* The narrowest of long, ulong and double for numbers that have no type. Starts as zeros. */
typedef struct {
    bool has_real, has_negative, has_huge;
} AgogeScalarGuess;

void agoge_scalar_guess_add(AgogeScalarGuess *guess, const char *number);
AgogeScalar agoge_scalar_guess_get(const AgogeScalarGuess *guess);

/* Whether `type` (may be NULL) is char or uchar. */
bool agoge_type_is_character(const AgogeType *type);

/* One string to a row, padded with NULs; a single string is 1-D. The characters are of `type` if
 * they can be, else uchar. */
AgogeArray *agoge_strings_to_array(const GPtrArray *strings, const AgogeType *type, GError **error);

/* The reverse. NULL unless the array is marked as text and all of it can be printed. */
GPtrArray *agoge_strings_from_array(const AgogeArray *array);
