/* An array's memory on a device. On a CPU device the two are one, and transfers cost nothing.
 * Each call only queues a command on the runner. Memory must not outlive its runner. */
#pragma once

#include "exec/runner/runner.h"

typedef struct {
    AgogeRunner *runner;
    uint64_t handle;
    AgogeArray *array;
    AgogeArray *staging; /* what a worker maps, when it cannot map `array`; or NULL */
    AgogeMemoryFlags flags;
    bool is_image;
    unsigned n_holders; /* besides its owner; each has to call agoge_memory_free() too */
    bool is_reused; /* it will be moved again and again, so pinning a worker's view of it pays */

    /* A posted launch that failed, or one after it, was to write it. An upload or a clear of the
     * whole makes it good again. */
    bool is_spoiled;

    /* For the message about an overrun. */
    char *name;
    size_t element_size;
    bool is_size_guessed;
} AgogeMemory;

/* Takes a reference to `array`. `name` is for messages, and `image` is NULL for a buffer. The
 * contents are undefined until an upload or a clear. */
AgogeMemory *agoge_memory_new(AgogeRunner *runner, const char *name, AgogeArray *array,
                              AgogeMemoryFlags flags, const AgogeImageLayout *image,
                              GError **error);

/* For the buffer or image of a plan, with the array that the plan made for it. */
AgogeMemory *agoge_memory_new_for_argument(AgogeRunner *runner, const AgogeArgument *argument,
                                           AgogeArray *array, GError **error);

void agoge_memory_free(AgogeMemory *memory);
void agoge_memory_set_name(AgogeMemory *memory, const char *name);

/* Gives a buffer other host memory of the same size, and keeps what it has on the device.
 * False if the buffer is tied to its host memory, as on a CPU device. */
bool agoge_memory_rehouse(AgogeMemory *memory, AgogeArray *array);

/* False once the worker that held it has ended. */
bool agoge_memory_is_live(const AgogeMemory *memory);

/* memmove(), in several threads if that is faster. For the way to and from shared memory. */
void agoge_copy_bytes(void *to, const void *from, size_t size);

/* Ranges are in bytes; the size AGOGE_TO_END is all that follows the offset. */
#define AGOGE_TO_END SIZE_MAX

void agoge_memory_upload(AgogeMemory *memory, size_t offset, size_t size);

/* Copies `from` into the array, and uploads the whole. A worker's GPU takes each piece of a large
 * array while the next is copied, so no launch may be queued. */
void agoge_memory_upload_from(AgogeMemory *memory, const void *from);

void agoge_memory_download(AgogeMemory *memory, size_t offset, size_t size);
void agoge_memory_clear(AgogeMemory *memory, size_t offset, size_t size);

/* The whole, within one device. */
void agoge_memory_copy(AgogeMemory *to, const AgogeMemory *from);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeMemory, agoge_memory_free)
