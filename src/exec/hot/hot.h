/* Kernels that run long enough to repay further builds. */
#pragma once

#include "exec/first-form.h"
#include "exec/hot/heat.h"

/* What an executor keeps for each task. */
typedef struct {
    AgogeHeat *heat;         /* NULL for a task that stays in its first form */
    AgogeConstants integers; /* those of its next launch that may become constants */
    AgogeParamSet varied;    /* of those, the ones that have changed in this run */
    bool has_noted, has_tried;
    bool is_settled; /* its launch is in the form of `settlement` */
    AgogeSettlement settlement;
    uint32_t n_trials; /* the heat's, when the launch was made */
    double ms;         /* of its launches in this run */
    uint64_t n_posted; /* launches with no time, since the heat last counted them */
    gint64 since;      /* by the clock: when its first launch was made */
} AgogeHotState;

/* forms.c: a kernel in a form, ready to be built. */
typedef struct {
    AgogeRewrite *rewrite; /* the module's */
    AgogeSource *source;
    AgogeRecipe recipe;
    bool keeps_checks;
} AgogeHotForm;

/* Makes forms of one task with one set of constants. It borrows all that it is given. */
typedef struct AgogeSmith AgogeSmith;

AgogeSmith *agoge_smith_new(AgogeExecutor *executor, const AgogeTask *task,
                            const AgogeFirstForm *first, const AgogeConstants *constants);
void agoge_smith_free(AgogeSmith *smith);
GArray *agoge_smith_list(AgogeSmith *smith, bool is_thorough);

/* False if the form does not suit the launch. */
bool agoge_smith_make(AgogeSmith *smith, const AgogeForm *form, AgogeHotForm *made);
void agoge_hot_form_clear(AgogeHotForm *form);

/* Builds it, from the cache as a rule. */
AgogeLaunch *agoge_hot_form_launch(AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeHotForm *form, GError **error);

/* trial.c */
typedef struct {
    AgogeLaunch *launch;
    double ms; /* the least of its times; 0 if it was not run, and infinite if it is wrong */
} AgogeContender;

typedef struct {
    AgogeContender *contenders; /* the first form's launch comes first */
    size_t count;
    double budget_ms;   /* after which no more contenders start */
    bool needs_variety; /* equal results count only if the launch has made varied values */
    bool is_telling;    /* the outcome: the results could have shown a difference */
} AgogeTrialRuns;

/* Runs the launches on copies of what the task writes, with the queue empty. False only if the run
 * cannot go on. */
bool agoge_hold_trial(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                      AgogeTrialRuns *runs, GError **error);

/* contest.c */

/* Starts the heat's builder on the forms that are worth a try, with `steady` as constants. */
void agoge_contest_start(AgogeExecutor *executor, const AgogeTask *task,
                         const AgogeFirstForm *first, AgogeParamSet steady);

/* Once that is done: holds their trial. False only if the run cannot go on. */
bool agoge_contest_decide(AgogeExecutor *executor, const AgogeTask *task, AgogeFirstForm *first,
                          uint64_t round, GError **error);

/* settle.c */

/* For a task whose launch is being made: finds its heat, and makes its settled form if it has one
 * that holds. */
bool agoge_hot_find_form(AgogeExecutor *executor, const AgogeTask *task,
                         const AgogeFirstForm *first, AgogeHotForm *form);

/* Before each launch on one device: changes the form if it no longer holds, or a better one is
 * ready. */
bool agoge_hot_keep_up(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                       GError **error);
void agoge_hot_count(AgogeExecutor *executor, const AgogeTask *task, double ms);

/* The same for so many posted launches. */
bool agoge_hot_keep_up_posted(AgogeExecutor *executor, const AgogeTask *task, uint64_t count,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSmith, agoge_smith_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeHotForm, agoge_hot_form_clear)
