/* Saved winners: a key file for each source under the XDG data folder, with a group for each
 * kernel, device and set of build options. */
#pragma once

#include "api/job/job.h"

typedef struct AgogeWinner {
    char *label;
    AgogeSettings *variant; /* only its constants, sizes and constraints */
    bool moves_grid;        /* its constants change the grid */
    char *problem;          /* a digest of the one that it was checked on, or NULL */
    char **usual_defines;   /* of the variant that it was checked against */
    bool had_remainder;     /* its global formula had, in the search, and did no harm */
    char **steps;           /* those that the search has launched */
} AgogeWinner;

void agoge_winner_free(AgogeWinner *winner);

/* These are for a job that has loaded its source. */

/* NULL if there is none. One whose source has changed is removed, with a note. */
AgogeWinner *agoge_winner_load(AgogeJob *job);

/* `kernel` is NULL where steps name their own, and `winner` is NULL to remove the saved one. */
bool agoge_winner_save(const AgogeJob *job, const char *kernel, const AgogeWinner *winner,
                       GError **error);

/* Of the source, its headers and the project. */
char *agoge_job_digest_texts(const AgogeJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeWinner, agoge_winner_free)
