/* The last few decoded pictures, for a host that runs the same inputs again and again. */
#pragma once

#include "formats/format.h"

typedef struct AgogePictureCache AgogePictureCache;

AgogePictureCache *agoge_picture_cache_new(void);
void agoge_picture_cache_free(AgogePictureCache *cache);

/* As agoge_value_load(), and the array is the caller's to change. `cache` may be NULL, but
 * not the request's `other_files`. */
AgogeArray *agoge_picture_cache_load(AgogePictureCache *cache, const AgogeReadRequest *request,
                                     GError **error);
