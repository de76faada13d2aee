/* The formats of image arguments. */
#pragma once

#include "draft/draft.h"
#include "formats/format.h"

/* The type in which numbers for an image are typed or generated: those that the kernel sees. */
const AgogeType *agoge_image_get_pixel_type(const AgogeParam *param, unsigned channels);

/* How to read the file that `settings` give for `name`. `param` may be NULL. */
AgogeReadRequest agoge_make_read_request(const AgogeSettings *settings, const char *name,
                                         const AgogeParam *param, const char *path);

/* Sets the format of an image from `array`, and gives its size and its pixels in that format. */
AgogeArray *agoge_draft_fit_image(AgogeDraft *draft, AgogeDraftArgument *argument,
                                  AgogeArray *array, AgogeShape *size, GError **error);

/* `shape` with this rank: last axes of size 1 are added, or further axes merged. */
AgogeShape agoge_shape_with_rank(const AgogeShape *shape, unsigned rank);

/* The pixels of a plain buffer or a file, in `format`. With `is_raw` they keep their numbers. */
AgogeArray *agoge_picture_reformat(AgogeArray *array, AgogeImageFormat format, bool is_raw,
                                   AgogeDiagnostics *notes, GError **error);

/* An output starts as zeros, whatever it is given. */
bool agoge_draft_takes_only_shape(const AgogeDraft *draft, const AgogeParam *param);
