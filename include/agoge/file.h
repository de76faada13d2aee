/* Arrays in files. The extension picks the format. Safe in any thread.
 * `notes` may be NULL; it receives what the user should know, such as clipped pixels. */
#pragma once

#include <agoge/array.h>
#include <agoge/diagnostic.h>

G_BEGIN_DECLS

/* Reads a file in its own type; agoge_array_convert() takes it from there. A vector's components
 * and a pixel's channels arrive as the first axis. `type` (may be NULL) is the type that the values
 * are for: it decides how formats without a type of their own are read. `columns` (may be NULL)
 * picks columns of a table, by name or by number from 1, separated by commas.
 * With a `type`, a picture gives the numbers that it stores, as for a buffer of that type. Without,
 * it is read as it looks: through its palette, with 0 for black. */
AGOGE_API AgogeArray *agoge_array_load(const char *path, const AgogeType *type, const char *columns,
                                       AgogeDiagnostics *notes, GError **error);

/* Replaces the file atomically: a failure leaves what was there. */
AGOGE_API bool agoge_array_save(const AgogeArray *array, const char *path, AgogeDiagnostics *notes,
                                GError **error);

/* The extensions, without a dot, that can be read or written. The list ends with NULL. */
AGOGE_API const char *const *agoge_get_readable_extensions(void);
AGOGE_API const char *const *agoge_get_writable_extensions(void);

typedef enum {
    AGOGE_FILTER_NEAREST,
    AGOGE_FILTER_BILINEAR,
    AGOGE_FILTER_BICUBIC,
    AGOGE_FILTER_LANCZOS,
} AgogeFilter;

/* A picture, or each slice of a stack, at another size, with its type and flags. */
AGOGE_API AgogeArray *agoge_array_resize(const AgogeArray *array, size_t width, size_t height,
                                         AgogeFilter filter, GError **error);

G_END_DECLS
