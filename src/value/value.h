/* What the text of a value asks for, before any file is read or any array is generated. */
#pragma once

#include <agoge/array.h>
#include <agoge/diagnostic.h>
#include <agoge/value.h>

#include "formats/format.h"
#include "value/generator.h"

/* It has one of `data`, `generator` and `path`. */
typedef struct {
    const AgogeType *type; /* of the elements that it was read for */
    AgogeArray *data;
    AgogeGenerator generator;
    AgogeShape shape; /* of what is generated; rank 0 if the text gives none */
    char *like;       /* the name whose shape is to be taken */
    char *path;
} AgogeValue;

void agoge_value_clear(AgogeValue *value);

/* Whether `text` (may be NULL) spells a null pointer, which is no array and cannot be read. */
bool agoge_value_is_null(const char *text);

/* `name` seeds random values. With `is_symbol`, what spells nothing else is text. */
bool agoge_value_read(const char *text, const AgogeType *type, const char *name, bool is_symbol,
                      AgogeValue *value, GError **error);

/* agoge_format_read(), but for a missing file it suggests a similar name in the folder. */
AgogeArray *agoge_value_load(const AgogeReadRequest *request, GError **error);

/* agoge_array_convert(), except that a picture first gets the channels that an element has. */
AgogeArray *agoge_value_fit(AgogeArray *array, const AgogeType *type, AgogeDiagnostics *notes,
                            GError **error);

/* The value of --expect for `actual`, the result called `name`, in that result's type. A generator
 * with no shape takes the result's. */
AgogeArray *agoge_value_parse_expected(const char *text, const char *name, const AgogeArray *actual,
                                       AgogeDiagnostics *notes, GError **error);

/* One element from the values of an expression, by the rules for numbers that are written out. */
AgogeArray *agoge_element_from_numbers(const double *numbers, size_t n_numbers,
                                       const AgogeType *type, GError **error);

/* The last few decoded pictures, for a host that runs the same inputs again and again. */

typedef struct AgogePictureCache AgogePictureCache;

AgogePictureCache *agoge_picture_cache_new(void);
void agoge_picture_cache_free(AgogePictureCache *cache);

/* As agoge_value_load(), and the array is the caller's to change. `cache` may be NULL, but
 * not the request's `other_files`. */
AgogeArray *agoge_picture_cache_load(AgogePictureCache *cache, const AgogeReadRequest *request,
                                     GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeValue, agoge_value_clear)
