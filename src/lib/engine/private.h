#pragma once

#include "lib/engine/band-file.h"
#include "lib/engine/combine.h"
#include "lib/engine/engine.h"
#include "lib/job/job.h"
#include "lib/plan/plan.h"
#include "lib/project/recipe.h"
#include "model/expression.h"

/* A named buffer or image. */
typedef struct AgogeVariable AgogeVariable;
struct AgogeVariable {
    char *name;
    const AgogeParam *param; /* the first that it is bound to, which gives it its type */
    AgogeVariable *twin;     /* towards the one that stands for all that it is swapped with */
    AgogeVariable *model;    /* the one that `like:` names */
    bool is_written;
    bool is_late;  /* its size depends on the run */
    bool is_empty; /* though the device holds one element */
    bool is_being_sized;

    /* Its shape and first value: an argument of a step's plan, or of one for it alone. */
    AgogePlan *plan;
    size_t index;
    AgogeBandFile *file;

    AgogeByteRange *windows; /* by part */
    AgogeStorage *storage;
};

/* What one part's band does to one argument. */
typedef struct {
    AgogeByteRange read;
    AgogeByteRange written;
} AgogeReach;

typedef struct {
    size_t first; /* along the task's axis, from the grid's own offset */
    size_t count;
    AgogeReach *reach; /* by parameter */
    AgogeLaunch *launch;
} AgogePortion;

/* A step as it runs. */
typedef struct {
    const AgogeStep *step;
    const AgogeKernel *kernel; /* or NULL */
    char **bindings;           /* by parameter: a name or an expression */
    AgogeVariable **variables; /* by parameter; NULL for null, and all but buffers and images */
    bool is_late;              /* its plan depends on the run */
    char **stand_ins;  /* by parameter: what the plan has for one that is set at each launch */
    char *planned_for; /* the settings of that plan, as text */
    AgogePlan *plan;
    bool is_empty;  /* its grid is, whatever the plan says, or it never runs */
    bool is_judged; /* as to the next */
    bool never_runs;

    unsigned report; /* its place among the result's steps */
    unsigned axis;
    bool is_cut;
    AgogePortion *bands;            /* by part */
    AgogeCombination *combinations; /* by parameter */
    uint64_t n_done;                /* launches, or a loop's rounds */
} AgogeTask;

struct AgogeEngine {
    AgogeJob *job;
    AgogeTeam *team;
    AgogeRecipe *recipe;
    AgogeTask *tasks; /* as the recipe's steps */
    GPtrArray *variables;
    bool will_launch;
    bool is_started;
    bool is_planning_idle; /* a step that will not launch */

    /* Of expressions. */
    bool depends_on_run;
    unsigned formula_depth;
    GHashTable *real_bindings; /* what floating-point parameters take */
    GHashTable *real_formulas; /* those that go into these, and that no other parameter takes */
};

/* variable.c */
AgogeVariable *agoge_engine_find_variable(const AgogeEngine *engine, const char *name);
void agoge_variable_free(gpointer data);
AgogeVariable *agoge_variable_get_family(AgogeVariable *variable);
const AgogeArgument *agoge_variable_get_argument(const AgogeVariable *variable);
size_t agoge_variable_get_element_size(const AgogeVariable *variable);
size_t agoge_variable_get_size(const AgogeVariable *variable);

/* Gives it a plan of its own if the settings or [sizes] fix its shape. Otherwise the first step
 * that takes it will. A late one gets a new plan, and loses its storage, when its size changes. */
bool agoge_variable_settle(AgogeEngine *engine, AgogeVariable *variable, GError **error);

/* Whether its given value needs no other for its shape. */
bool agoge_variable_stands_alone(const AgogeEngine *engine, const AgogeVariable *variable);

/* Its options and its value, under a parameter's name. */
void agoge_variable_pass_options(const AgogeEngine *engine, const char *name, const char *parameter,
                                 AgogeSettings *settings);

/* bind.c: from the recipe's names to kernels and variables. */
bool agoge_engine_bind(AgogeEngine *engine, GError **error);

/* names.c */
bool agoge_engine_check_value_names(AgogeEngine *engine, GError **error);
void agoge_engine_find_reals(AgogeEngine *engine);

/* scope.c: errors name the key. */
char *agoge_engine_evaluate_argument(AgogeEngine *engine, const AgogeTask *task,
                                     const AgogeParam *param, GError **error);
size_t agoge_engine_evaluate(AgogeEngine *engine, const char *group, const char *key,
                             const char *text, double *values, size_t capacity, GError **error);
bool agoge_engine_evaluate_count(AgogeEngine *engine, const char *group, const char *key,
                                 const char *text, uint64_t *count, GError **error);
bool agoge_engine_evaluate_shape(AgogeEngine *engine, const char *group, const char *key,
                                 const char *text, AgogeShape *shape, GError **error);

/* Whether the name stands for a constant, a loop or the like, even with no value given. */
bool agoge_engine_provides(AgogeEngine *engine, const char *name);

/* A step's `require`. One that depends on the run passes until the run has started. */
bool agoge_engine_check_requirement(AgogeEngine *engine, const AgogeStep *step, GError **error);

/* flow.c: whether its count is always 0, or no loop that lists it ever gets to it. */
bool agoge_engine_never_runs(AgogeEngine *engine, const AgogeStep *step);

/* task-plan.c. `has_changed` (may be NULL) tells whether the task got a new plan. */
bool agoge_task_plan(AgogeEngine *engine, AgogeTask *task, bool *has_changed, GError **error);

/* A plan that holds whatever the written buffers contain, with a local size if `needs_local`. */
AgogePlan *agoge_task_plan_for_cutting(AgogeEngine *engine, AgogeTask *task, bool needs_local,
                                       GError **error);
AgogePlan *agoge_engine_make_plan(AgogeEngine *engine, AgogePlanRequest request, GError **error);

/* cut.c */
bool agoge_task_cut(AgogeEngine *engine, AgogeTask *task, GError **error);
void agoge_task_clear_bands(const AgogeEngine *engine, AgogeTask *task);

/* place.c */
void agoge_engine_choose_windows(AgogeEngine *engine);
bool agoge_variable_place(AgogeEngine *engine, AgogeVariable *variable, GError **error);

/* task-run.c */
bool agoge_task_build(AgogeEngine *engine, AgogeTask *task, GError **error);

/* Gives the parameters that have stand-ins their present values. */
bool agoge_task_refresh(AgogeEngine *engine, AgogeTask *task, GError **error);
bool agoge_task_launch(AgogeEngine *engine, AgogeTask *task, uint64_t iteration, GError **error);
