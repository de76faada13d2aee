/* A variant was compared with the default on one problem. These tell whether that holds for
 * another. */
#pragma once

#include "api/job/job.h"

/* Of all that decides which elements a planned job visits: shapes, scalars, and data that are
 * used as indices or in conditions. */
char *agoge_schedule_digest_problem(const AgogeSchedule *schedule);

/* The same for the schedule of one kernel. */
char *agoge_plan_digest_problem(const AgogePlan *plan);

/* Whether the --global formula of a planned job loses nothing by dividing integers. */
bool agoge_formula_is_exact(const AgogeSettings *settings, const AgogePlan *plan);

/* Fails if `variant` certainly misses elements that `usual` reads or writes, or writes others. */
bool agoge_plan_check_coverage(const AgogePlan *variant, const AgogePlan *usual, GError **error);

/* Fails unless the analysis shows that it does neither, and has results of the same size. */
bool agoge_plan_prove_coverage(const AgogePlan *variant, const AgogePlan *usual, GError **error);

/* Whether each of `constraints` holds. `plan` (may be NULL) gives scalars and shapes, and `local`
 * (may be NULL) replaces its local size. */
bool agoge_constraints_hold(const char *const *constraints, const char *const *defines,
                            const AgogePlan *plan, const char *local, GError **error);
