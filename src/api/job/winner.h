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

/* A variant was compared with the default on one problem. These tell whether that holds for
 * another. */

/* `constants` are the variant's, as NAME=V. */

/* Fails if how often a step runs depends on one of them. */
bool agoge_schedule_check_counts(const AgogeSchedule *schedule, const char *const *constants,
                                 GError **error);

/* Whether any value may decide what the run visits, by way of what the kernels make of it. */
bool agoge_schedule_is_steered_by_run(const AgogeSchedule *schedule, const char *const *constants);

/* Of all that decides which elements a planned job visits: shapes, scalars, and data that are
 * used as indices or in conditions. */
char *agoge_schedule_digest_problem(const AgogeSchedule *schedule, const char *const *constants);

/* Whether the --global formula of a planned job loses nothing by dividing integers. */
bool agoge_formula_is_exact(const AgogeSettings *settings, const AgogePlan *plan);

/* Fails if `variant` certainly misses elements that `usual` reads or writes, or writes others. */
bool agoge_plan_check_coverage(const AgogePlan *variant, const AgogePlan *usual, GError **error);

/* Fails unless the analysis shows that it does neither, and has results of the same size. */
bool agoge_task_prove_coverage(const AgogeTask *variant, const AgogeTask *usual, GError **error);

/* Of AgogeExpression. Where there are steps, the constraints that use `local` are each tuned
 * step's, and the others are the whole project's. */
GPtrArray *agoge_constraints_parse(const AgogeSettings *settings, bool has_steps, bool of_a_step);

/* Whether each of `tests` holds. `plan` (may be NULL) gives scalars and shapes, and `local` (may be
 * NULL) replaces its local size. */
bool agoge_constraints_hold(const GPtrArray *tests, const char *const *defines,
                            const AgogePlan *plan, const AgogeShape *local, GError **error);

/* Takes over the constants, the global size and the local sizes that `from` has. */
void agoge_settings_take_tuning(AgogeSettings *settings, const AgogeSettings *from);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeWinner, agoge_winner_free)
