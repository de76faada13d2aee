/* A buffer's first value in a file that nobody holds whole: a rank reads its own part of it, and a
 * stream one band after another. It is reference-counted, for one thread at a time. */
#pragma once

#include <agoge/device.h>

#include "formats/reader.h"

typedef struct {
    char *path;
    AgogeReader *reader;
    AgogeArrayForm form; /* as the kernel gets it */

    /* Elements are converted in rows, since several of the file's may make one of the kernel's. */
    AgogeShape stored_row; /* of rank 0 if each stands for itself */
    size_t row_length;     /* in the kernel's elements */
} AgogeBandFile;

/* For the request's type. NULL if the file is to be read whole: its format or its pixels call for
 * that, or it is small, beside the memory of `device` if that is not NULL. What is wrong with a
 * file is left for that reading to report. */
AgogeBandFile *agoge_band_file_open(const AgogeReadRequest *request, const AgogeDevice *device);
AgogeBandFile *agoge_band_file_ref(AgogeBandFile *file);
void agoge_band_file_unref(AgogeBandFile *file);

/* Fills `window` with the elements from `first` on. */
bool agoge_band_file_read(const AgogeBandFile *file, size_t first, AgogeArray *window,
                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBandFile, agoge_band_file_unref)
