#pragma once

#include <agoge/array.h>

/* Data start at a multiple of this, the size of the widest OpenCL type. */
#define AGOGE_ARRAY_ALIGNMENT 128

/* Zeros on the heap, for scalars and other small values that no worker maps. */
AgogeArray *agoge_array_new_private(const AgogeType *type, const AgogeShape *shape);

/* Where an array lies in its memfd. A whole array ends within AGOGE_ARRAY_ALIGNMENT of the file's
 * end, so that a guard page can follow closely. */
typedef struct {
    int fd;
    size_t file_size;
    size_t offset;
} AgogeSharing;

/* False for private and wrapped memory. */
bool agoge_array_get_sharing(const AgogeArray *array, AgogeSharing *sharing);

/* The same memory with a vector's components as the first axis of scalars, as files hold them. A
 * copy for 3-vectors, whose padding is left out. Other arrays come back as they are. */
AgogeArray *agoge_array_unpack_vectors(const AgogeArray *array, GError **error);

AgogeShape agoge_shape_with_first_axis(const AgogeShape *shape, size_t size);
AgogeShape agoge_shape_without_first_axis(const AgogeShape *shape);

/* Its shape without any axis of channels. */
AgogeShape agoge_array_get_shape_in_pixels(const AgogeArray *array);

/* " (6, 1)" for the element at a flat index; nothing in one dimension. */
void agoge_shape_append_position(GString *text, const AgogeShape *shape, size_t index);
