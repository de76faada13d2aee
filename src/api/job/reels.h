/* A reel is a file that is made from a run's frames: a movie, a stack, or a picture of a view.
 * Only numbered pictures that are new appear before the commit. */
#pragma once

#include "api/job/claims.h"
#include "api/job/job.h"

typedef struct AgogeReels AgogeReels;

/* The path for one that an option names, or NULL to leave that reel out. */
typedef char *(*AgogeReelPathFunc)(const char *path, const void *data);

/* Those that the job's settings ask for. `choose_path` may be NULL. The job is borrowed. */
AgogeReels *agoge_reels_new(AgogeJob *job, AgogeReelPathFunc choose_path, const void *data);
void agoge_reels_free(AgogeReels *reels);

/* Whether any takes every frame, and not just the last. */
bool agoge_reels_want_frames(const AgogeReels *reels);

/* For those that a batch's items share. */
bool agoge_reels_check_are_movies(const AgogeReels *reels, GError **error);

/* Before a launch: fails if a file cannot be written, or has another use. The claims are borrowed.
 */
bool agoge_reels_claim(AgogeReels *reels, AgogeClaims *claims, GError **error);

/* Fails unless the values can be drawn. `outline` gives a new array like a value, with no data, or
 * NULL if that is not known. */
bool agoge_reels_check_views(const AgogeReels *reels,
                             AgogeArray *(*outline)(const AgogeJob *job, const char *name),
                             GError **error);

/* The values of `result` as frame `number` of `count`. */
bool agoge_reels_add(AgogeReels *reels, const AgogeResult *result, uint64_t number, uint64_t count,
                     GError **error);

/* `result` has the last values, and is told of the files. */
bool agoge_reels_seal(AgogeReels *reels, AgogeResult *result, GError **error);
bool agoge_reels_commit(AgogeReels *reels, AgogeResult *result, GError **error);

/* run.c: does a job's iterations and fetches their results, with a call of `take` for each frame.
 * That may be NULL. */
typedef bool (*AgogeFrameFunc)(void *data, const AgogeResult *result, uint64_t number,
                               uint64_t count, GError **error);
bool agoge_job_iterate(AgogeJob *job, AgogeFrameFunc take, void *data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeReels, agoge_reels_free)
