/* An array in a file, read a part at a time. Opening tells its form, after the request's selection,
 * and checks what it can. .npy, .npz, .bin, TIFF and HDF5 are lazy: they read only what is asked
 * for. Any other format, and a request with columns, is read whole when it is opened.
 *
 * One thread at a time may use a reader, and any number of readers may be in use at once. Elements
 * come in the file's own type, with a vector's components as the first axis. */
#pragma once

#include "formats/format.h"

typedef struct AgogeReader AgogeReader;

/* All notes are made here, so nothing of the request need outlast the call. */
AgogeReader *agoge_reader_open(const AgogeReadRequest *request, GError **error);

/* Takes a reference. `selection` may be NULL, and then nothing can fail. */
AgogeReader *agoge_reader_new_for_array(AgogeArray *array, const char *selection, GError **error);

/* NULL if `decoder` is. */
AgogeReader *agoge_reader_take_decoder(AgogeDecoder *decoder);
void agoge_reader_free(AgogeReader *reader);

const AgogeArrayForm *agoge_reader_get_form(const AgogeReader *reader);
bool agoge_reader_is_lazy(const AgogeReader *reader);

/* `count` elements from the flat index `first` on. The range may begin and end anywhere. */
bool agoge_reader_read_range(AgogeReader *reader, size_t first, size_t count, void *out,
                             GError **error);

/* A new array in the form of agoge_form_cut(), which the caller may change. The slice at position i
 * of axis a has first[a] = i, shape.size[a] = 1 and dropped = 1 << a. */
AgogeArray *agoge_reader_read_region(AgogeReader *reader, const AgogeArrayRegion *region,
                                     unsigned dropped, GError **error);

/* Everything. What was read whole, or given as an array, is not copied unless it is cut. */
AgogeArray *agoge_reader_read_all(AgogeReader *reader, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeReader, agoge_reader_free)
