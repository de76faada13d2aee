/* An array that is saved a part at a time, from its first element to its last. .npy, .npz, .bin,
 * TIFF and HDF5 go to the disk as they come; for any other format the writer holds them all.
 * One thread at a time may use a writer. Freeing it leaves no trace. */
#pragma once

#include "formats/output.h"

typedef struct AgogeArrayWriter AgogeArrayWriter;

/* Whether the memory that a writer takes is bounded for this path. */
bool agoge_writer_is_streaming(const char *path);

/* Fails as agoge_output_check() does. `notes` (may be NULL) must last until the writer finishes. */
AgogeArrayWriter *agoge_writer_new(const char *path, const AgogeArrayForm *form,
                                   AgogeDiagnostics *notes, GError **error);
void agoge_writer_free(AgogeArrayWriter *writer);

/* Any number of elements of the form's type. */
bool agoge_writer_append(AgogeArrayWriter *writer, const void *elements, size_t count,
                         GError **error);

/* Once all elements are there: the complete file, which is yet to be committed. */
AgogeOutput *agoge_writer_finish(AgogeArrayWriter *writer, GError **error);

/* The form of `count` slices along a new last axis with this scale, which may be NULL. Slices of
 * one element make a list. In a TIFF file, slices that are pictures stay whole pages. */
bool agoge_form_stack(const AgogeArrayForm *slice, const char *path, size_t count,
                      const AgogeAxisScale *scale, AgogeArrayForm *stack, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeArrayWriter, agoge_writer_free)
