/* Stacks, one slice at a time. The slices lie along the last size of the shape.
 * TIFF and .npy files are streamed; other formats are held whole. */
#pragma once

#include "formats/format.h"

typedef struct AgogeStack AgogeStack;

AgogeStack *agoge_stack_open(const AgogeReadRequest *request, GError **error);

/* Takes a reference. A single picture is a stack of one. */
AgogeStack *agoge_stack_new_for_array(AgogeArray *array);
void agoge_stack_free(AgogeStack *stack);

size_t agoge_stack_get_count(const AgogeStack *stack);

/* A new array, which the caller may change. */
AgogeArray *agoge_stack_read(AgogeStack *stack, size_t index, AgogeDiagnostics *notes,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeStack, agoge_stack_free)

typedef struct AgogeStackWriter AgogeStackWriter;

/* For `count` slices like `model`. Slices of one element make a list. Freeing the writer without a
 * commit leaves no trace. */
AgogeStackWriter *agoge_stack_writer_new(const char *path, const AgogeArray *model, size_t count,
                                         GError **error);
void agoge_stack_writer_free(AgogeStackWriter *writer);

/* Fails unless `slice` has the model's type and shape. */
bool agoge_stack_writer_check(const AgogeStackWriter *writer, const AgogeArray *slice,
                              GError **error);

/* Indices must rise. Slices that are left out hold NaN, or zeros if their type has none. */
bool agoge_stack_writer_put(AgogeStackWriter *writer, size_t index, const AgogeArray *slice,
                            GError **error);

/* Completes the file beside its path; the commit then replaces what is there. */
bool agoge_stack_writer_seal(AgogeStackWriter *writer, AgogeDiagnostics *notes, GError **error);
bool agoge_stack_writer_commit(AgogeStackWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeStackWriter, agoge_stack_writer_free)
