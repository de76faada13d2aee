/* .npy and .bin files, of which each rank holds only its own part. */
#pragma once

#include <agoge/array.h>

#include "formats/io.h"

typedef struct {
    char *path;
    AgogeInput *input;
    size_t data_offset;
    const AgogeType *stored;
    size_t stored_per_element;
    AgogeShape shape; /* in elements of the type that it was opened for */
} AgogeBandFile;

/* NULL if the file has to be read whole: it is small, or in another format or order. What is wrong
 * with a file is left for that reading to report. */
AgogeBandFile *agoge_band_file_open(const char *path, const AgogeType *type);
void agoge_band_file_free(AgogeBandFile *file);

/* Fills `window` with the elements from `first` on. */
bool agoge_band_file_read(const AgogeBandFile *file, size_t first, AgogeArray *window,
                          GError **error);

bool agoge_band_file_can_write(const char *path);
bool agoge_band_file_has_header(const char *path);
