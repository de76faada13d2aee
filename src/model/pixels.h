/* Pictures, and their way to and from the formats of a device.
 * A picture is an array of scalars with AGOGE_ARRAY_PICTURE, and with AGOGE_ARRAY_CHANNELS when its
 * first axis holds channels: WxH is grey, 3xWxH is RGB, and WxHxN and 3xWxHxN are stacks.
 * Two channels of uchar or ushort are grey and alpha; of any other depth, red and green. */
#pragma once

#include <agoge/array.h>
#include <agoge/device.h>
#include <agoge/diagnostic.h>

/* Sees any array as an image of 1 to 3 dimensions. Its channels are a vector's components, a first
 * axis flagged as channels, or an extra first axis of 1 to 4. Integers of 8 and 16 bits count as
 * normalized; double counts as float, long as int and ulong as uint. */
bool agoge_pixels_describe(const AgogeArray *array, unsigned image_rank, AgogeImageFormat *format,
                           AgogeShape *size, GError **error);

/* The pixels in another format, as a picture; the same memory if nothing changes.
 * Between floats and normalized integers a value keeps its meaning; otherwise it keeps its number.
 * Narrowing to grey keeps the first channel, as a device's one-channel image would. */
AgogeArray *agoge_pixels_convert(AgogeArray *array, const AgogeShape *size, AgogeImageFormat from,
                                 AgogeImageFormat to, AgogeDiagnostics *notes, GError **error);

/* The same for a format that the user chose, where colour turns grey by its luma. The notes name
 * `path`, the file being saved, unless that is NULL. */
AgogeArray *agoge_pixels_convert_by_luma(AgogeArray *array, const AgogeShape *size,
                                         AgogeImageFormat from, AgogeImageFormat to,
                                         const char *path, AgogeDiagnostics *notes, GError **error);

/* A format of `device` (NULL for any) that holds `wanted` without loss, and in which grey reads as
 * (v, v, v, 1). */
bool agoge_pixels_choose_device_format(const AgogeDevice *device, AgogeImageFormat wanted,
                                       AgogeImageFormat *chosen, GError **error);

/* Whether the last of this many channels is opacity. */
bool agoge_pixels_have_alpha(unsigned channels, AgogeScalar depth);

/* Integers that a kernel reads as they are, and not scaled to 0..1. */
bool agoge_image_format_is_raw(AgogeImageFormat format);
