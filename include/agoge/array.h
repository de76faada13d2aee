/* Arrays of elements in the device's layout, x varying fastest.
 * Arrays are reference-counted, from any thread. Their contents need the same care as any memory:
 * do not touch them while a kernel that writes them runs. */
#pragma once

#include <agoge/type.h>

G_BEGIN_DECLS

#define AGOGE_MAX_RANK 8

/* Sizes x first: 640x480 is NumPy's (480, 640). Rank 0 is a single element. */
typedef struct {
    unsigned rank;
    size_t size[AGOGE_MAX_RANK];
} AgogeShape;

/* The number of elements; SIZE_MAX if that overflows. */
AGOGE_API size_t agoge_shape_get_length(const AgogeShape *shape);
AGOGE_API bool agoge_shape_equal(const AgogeShape *a, const AgogeShape *b);
AGOGE_API bool agoge_shape_parse(const char *text, AgogeShape *shape, GError **error);
AGOGE_API char *agoge_shape_to_text(const AgogeShape *shape);

/* What the numbers of an array mean, for showing and saving them. */
typedef unsigned AgogeArrayFlags;
enum {
    AGOGE_ARRAY_PICTURE = 1 << 0,    /* pixels, from an image file or an image argument */
    AGOGE_ARRAY_CHANNELS = 1 << 1,   /* the first axis holds the channels: 3x640x480 */
    AGOGE_ARRAY_UNIT_RANGE = 1 << 2, /* floating-point pixels for which 1 is white */
    AGOGE_ARRAY_TEXT = 1 << 3,       /* characters */
    AGOGE_ARRAY_INDICES = 1 << 4,    /* pixels that are indices into a file's palette */
};

typedef struct AgogeArray AgogeArray;

/* Zeros, in memory that a worker maps without a copy. Pages cost nothing until they are used. */
AGOGE_API AgogeArray *agoge_array_new(const AgogeType *type, const AgogeShape *shape,
                                      GError **error);

/* The caller's memory, which must last until `release` (may be NULL) is called with `owner`. */
AGOGE_API AgogeArray *agoge_array_wrap(const AgogeType *type, const AgogeShape *shape, void *data,
                                       GDestroyNotify release, void *owner);

/* The same memory from byte `offset` on, seen with another type or shape, and with no flags.
 * NULL if that does not fit inside `array`. */
AGOGE_API AgogeArray *agoge_array_view(AgogeArray *array, const AgogeType *type,
                                       const AgogeShape *shape, size_t offset);

AGOGE_API AgogeArray *agoge_array_copy(const AgogeArray *array, GError **error);
AGOGE_API AgogeArray *agoge_array_ref(AgogeArray *array);
AGOGE_API void agoge_array_unref(AgogeArray *array);

AGOGE_API const AgogeType *agoge_array_get_type(const AgogeArray *array);
AGOGE_API const AgogeShape *agoge_array_get_shape(const AgogeArray *array);
AGOGE_API size_t agoge_array_get_length(const AgogeArray *array); /* elements */
AGOGE_API size_t agoge_array_get_size(const AgogeArray *array);   /* bytes */
AGOGE_API void *agoge_array_get_data(const AgogeArray *array);
AGOGE_API AgogeArrayFlags agoge_array_get_flags(const AgogeArray *array);
AGOGE_API void agoge_array_set_flags(AgogeArray *array, AgogeArrayFlags flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeArray, agoge_array_unref)

G_END_DECLS
