/* Reading and writing bytes, with errors that name the file. */
#pragma once

#include "model/region.h"

/* Slow paths work through their data in pieces of about this many bytes. */
#define AGOGE_IO_CHUNK ((size_t)1 << 20)

typedef struct AgogeInput AgogeInput;

/* Where the bytes of a file inside an archive come from. */
typedef struct {
    bool (*read)(const AgogeInput *input, size_t offset, void *data, size_t size, GError **error);
    GDestroyNotify release;
    void *owner;
} AgogeMemberSource;

struct AgogeInput {
    char *path;
    int fd; /* -1 for a member */
    AgogeMemberSource member;
    size_t size;
    uint8_t head[512]; /* its first bytes, and zeros past its end */
};

/* A pipe is read to its end first, so that every input has a size and can be read in any order. */
AgogeInput *agoge_input_open(const char *path, GError **error);

/* Takes the source, also on failure. */
AgogeInput *agoge_input_open_member(const char *path, size_t size, AgogeMemberSource source,
                                    GError **error);
bool agoge_input_read(const AgogeInput *input, size_t offset, void *data, size_t size,
                      GError **error);

/* A region of an array of items of `size` bytes that starts at `offset`. */
bool agoge_input_read_region(const AgogeInput *input, size_t offset, const AgogeShape *whole,
                             const AgogeArrayRegion *region, size_t size, void *out,
                             GError **error);

/* Fails if a header promises `count` items of `size` bytes at `offset` that the file lacks. */
bool agoge_input_check_holds(const AgogeInput *input, size_t offset, size_t count, size_t size,
                             GError **error);

/* A copy of the bytes at `offset`, with a NUL after them. */
void *agoge_input_read_bytes(const AgogeInput *input, size_t offset, size_t size, GError **error);

/* A new array, filled with the bytes at `offset`. */
AgogeArray *agoge_input_read_array(const AgogeInput *input, size_t offset, const AgogeType *type,
                                   const AgogeShape *shape, GError **error);
void agoge_input_free(AgogeInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeInput, agoge_input_free)

bool agoge_write_all(int fd, const void *data, size_t size, const char *path, GError **error);

/* From the position of `from` on: exactly `limit` bytes, or all that is left for SIZE_MAX. */
bool agoge_copy_all(int from, int to, size_t limit, const char *path, GError **error);

/* Reverses the bytes of each of `count` numbers of `size` bytes. */
void agoge_swap_bytes(void *data, size_t size, size_t count);
