/* The files that -o asks for. A run that fails replaces none of them. */
#pragma once

#include <agoge/job.h>

typedef struct AgogeSaver AgogeSaver;

/* The job is borrowed. */
AgogeSaver *agoge_saver_new(AgogeJob *job);
void agoge_saver_free(AgogeSaver *saver);

/* Before a launch: fails if a planned value could not be saved where it should be, or would
 * replace the program, or an input that holds more. */
bool agoge_saver_check(AgogeSaver *saver, GError **error);

/* Whether a path has a number in it, as in f_%04d.png. */
bool agoge_saver_wants_frames(const AgogeSaver *saver);

/* A frame that is new appears at once; one that replaces a file waits for agoge_saver_finish(). */
bool agoge_saver_save_frame(AgogeSaver *saver, uint64_t number, GError **error);

bool agoge_saver_finish(AgogeSaver *saver, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSaver, agoge_saver_free)
