/* A movie file, written a frame at a time. It belongs to one thread at a time. */
#pragma once

#include <agoge/base.h>

G_BEGIN_DECLS

#define AGOGE_DEFAULT_FPS 25

/* Whether the extension is .mp4 or .gif. */
AGOGE_API bool agoge_path_is_movie(const char *path);

/* Fails as a new movie would. If its encoder is not installed, that is AGOGE_ERROR_MISSING. */
AGOGE_API bool agoge_movie_check(const char *path, double fps, GError **error);

typedef struct AgogeMovie AgogeMovie;

/* `path` stays as it is until the commit. */
AGOGE_API AgogeMovie *agoge_movie_new(const char *path, size_t width, size_t height, double fps,
                                      GError **error);
AGOGE_API void agoge_movie_free(AgogeMovie *movie);

/* Rows of colours as in <agoge/unstable/chart.h>. What is transparent turns black. */
AGOGE_API bool agoge_movie_add(AgogeMovie *movie, const uint32_t *pixels, GError **error);

/* Completes the file beside its path; the commit then replaces what is there. */
AGOGE_API bool agoge_movie_seal(AgogeMovie *movie, GError **error);
AGOGE_API bool agoge_movie_commit(AgogeMovie *movie, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeMovie, agoge_movie_free)

G_END_DECLS
