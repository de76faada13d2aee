/* What the files of this folder share inside the library. */
#pragma once

#include "formats/containers/modules.h"
#include "formats/format.h"
#include "formats/io.h"

/* The error for a path whose member is none of `names`, or that has none though there is not
 * exactly one. */
bool agoge_fail_to_find_member(const char *path, const char *const *names, GError **error);

/* Takes over a decoder of stored numbers, and gives what they stand for, with NaN for what is
 * missing. `wanted` may be NULL. */
AgogeDecoder *agoge_unpack_netcdf(AgogeDecoder *stored, const AgogePacking *packing,
                                  const AgogeType *wanted, const char *path);

/* Refuses a file that a program is writing. */
AgogeInput *agoge_hdf5_open_input(const char *file, GError **error);

/* Whether libhdf5 survives looking at the file, and at the dataset `name` (may be NULL) in it. */
bool agoge_hdf5_passes_trial(int fd, const char *name);
