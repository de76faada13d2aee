/* Elements as files hold them: with no vectors, and no arrays but in structs. */
#pragma once

#include <agoge/array.h>

/* The scalar or struct that `type` is made of. Its lengths and width go in front of `shape`. */
const AgogeType *agoge_layout_split(const AgogeType *type, AgogeShape *shape);

/* The array with that type and shape; a copy only for 3-vectors. */
AgogeArray *agoge_layout_unpack(const AgogeArray *array, GError **error);

/* The parts of a vector or an array, which lie `part->size` apart. NULL for other types. */
const AgogeType *agoge_layout_get_parts(const AgogeType *type, size_t *count);

/* A struct of these AgogeFields with no padding, which sets their offsets. NULL if too large. */
const AgogeType *agoge_layout_pack_struct(const char *name, GArray *fields);
