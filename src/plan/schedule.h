/* A schedule is a pipeline made ready to launch: its names are bound to kernels and to variables,
 * each step has a plan, and each grid is cut into bands: one for each device, or as many as it
 * takes to stream data through a device that cannot hold them. It touches no device.
 *
 * Most of it is decided before the run. But a size or an argument may read a value from the device,
 * as in `positions=total`. Such a variable or task is "late": it is planned at first with a
 * "stand-in" of 1 for that value, which finds most mistakes, and again whenever the run gets to it.
 */
#pragma once

#include "model/body.h"
#include "model/ranges.h"
#include "model/settings.h"
#include "plan/band-file.h"
#include "plan/planner.h"
#include "source/source.h"

/* A named buffer or image. */
typedef struct AgogeVariable AgogeVariable;
struct AgogeVariable {
    char *name;
    unsigned position;       /* among the schedule's */
    const AgogeParam *param; /* the first that it is bound to, which gives it its type */
    AgogeVariable *owner;    /* itself, or an earlier one that is given the same memory */
    AgogeVariable *partner;  /* one that it is swapped with, on the way to their representative */
    bool is_read, is_written, is_swapped;
    bool is_shared; /* it is another's owner */
    bool is_late;
    bool is_streamed;     /* it lies outside the device, which gets a window of it at a time */
    bool is_being_sized;  /* to catch a size that depends on itself */
    bool is_sized_by_run; /* its size is a real one, and no stand-in */

    /* What gave it its shape. All are NULL if its given value has one. */
    AgogeVariable *like;
    const AgogeKey *sized_by;   /* under [sizes] */
    const AgogeStep *shaped_by; /* the first that takes it */

    /* No device takes an empty buffer, so where this has a size of 0, the plan has 1. */
    AgogeShape shape;
    AgogeCalibration calibration; /* after the steps that are planned so far */

    /* Its first value: an argument of a step's plan, or of a plan for it alone. */
    AgogePlan *plan;
    size_t index;
    unsigned n_plans;    /* so far; with each new one, the contents start anew */
    AgogeBandFile *file; /* has the first value in place of the plan, or NULL */
    AgogeArray *array;   /* likewise, and may be shorter than planned */

    AgogeMemoryFlags memory; /* that suits every step */
    AgogeByteRange
        *windows; /* the bytes that each device holds; see agoge_variable_get_windows() */
};

/* How the copies of a range that several bands change at once become one again. */
typedef enum {
    AGOGE_COMBINE_NOTHING,
    AGOGE_COMBINE_SUM,
    AGOGE_COMBINE_MIN,
    AGOGE_COMBINE_MAX,
    AGOGE_COMBINE_AND,
    AGOGE_COMBINE_OR,
    AGOGE_COMBINE_XOR,
    AGOGE_COMBINE_MERGE, /* each byte is changed by one band at most, and takes that change */
} AgogeCombine;

typedef struct {
    AgogeCombine how;
    AgogeScalar scalar;
    AgogeByteRange range;
    bool lacks_sign; /* `scalar` is unsigned, but the kernel may take it as signed */
} AgogeCombination;

/* What one band does to one argument. */
typedef struct {
    AgogeByteRange read;
    AgogeByteRange written;
} AgogeBandReach;

/* A streamed buffer of which a band reads only a strip of each slice. The band's memory has those
 * strips back to back, and the kernel's checks lead each access there. All zeros for any other. */
typedef struct {
    size_t period; /* in bytes: a strip starts after every so many of the window */
    size_t width;  /* of each */
} AgogeFold;

/* One device's share of a grid, or what goes through a device at a time. */
typedef struct {
    size_t first; /* along the task's axis, from the grid's own offset */
    size_t count;
    AgogeBandReach *reach; /* by parameter */
} AgogeTaskBand;

/* What a step passes to one parameter. */
typedef struct {
    const char *text;            /* a value's name, or an expression */
    const AgogeKey *key;         /* NULL if it takes the value of its own name */
    AgogeExpression *expression; /* of that text */
    AgogeArray *scalar;          /* launched in place of the plan's, or NULL */
    bool is_live;                /* `scalar` depends on the run, but the plan does not */
} AgogeBinding;

/* A step or a loop of the pipeline, with all that is decided about it. */
typedef struct {
    const AgogeStep *step;
    const AgogeKernel *kernel; /* or NULL */
    AgogeBinding *bindings;    /* by parameter */
    AgogeVariable **variables; /* by parameter; NULL for null, and all but buffers and images */

    bool is_late;
    GBytes *planned_for; /* the numbers that a late plan was made from */
    AgogePlan *plan;
    AgogePlan *first_plan; /* with the reasons and the rivals, which a cut or a late plan lacks */
    AgogeGrid grid;        /* the whole of it */
    bool is_empty;         /* its grid is, whatever the plan says, or it never runs */
    bool is_judged;        /* `never_runs` has been worked out */
    bool never_runs;
    const bool *proof; /* from agoge_plan_prove(), if its maker has that at hand; borrowed */

    unsigned axis;
    bool is_cut;
    bool is_streamed; /* a variable is, so its bands take turns on one device */
    unsigned n_slots; /* then: how many bands that device has room for */
    unsigned n_bands;
    AgogeTaskBand *bands;           /* otherwise by device */
    AgogeCombination *combinations; /* by parameter */
    AgogeFold *folds;               /* by parameter */
    uint64_t n_rounds;              /* that a loop has done since it last began */
} AgogeTask;

static inline AgogeGrid agoge_task_get_band_grid(const AgogeTask *task, unsigned band)
{
    AgogeGrid grid = task->grid;

    grid.offset[task->axis] += task->bands[band].first;
    grid.global[task->axis] = task->bands[band].count;
    return grid;
}

/* One of the pipeline's sources. */
typedef struct {
    AgogeSignature *signature;
    const AgogeSource *text; /* NULL for a .clbin */
    const char *const *defines;
} AgogeScheduleSource;

/* All of it is borrowed for as long as the schedule lives. */
typedef struct {
    const AgogeSettings *settings;
    const AgogeSettings *untuned; /* those before a saved winner was applied, or NULL */
    const AgogeScheduleSource *sources;
    AgogePictureCache *pictures; /* or NULL */
    bool will_launch;            /* false for `args`: what would stop a launch becomes a warning */

    const AgogeDevice *device; /* within the limits of all; NULL when there is none */
    unsigned n_parts;          /* the devices that share the run */
    const double *speeds;      /* of those */
    bool is_cluster;           /* each is another process's */
    bool may_stream;           /* there is one, and the kernels can be rewritten for bands */
    bool opens_in_bands;       /* large files are not read until the run needs a part of them */

    /* Adds the limits of a step's built kernel, on the devices that may run it. */
    bool (*add_limits)(const AgogeStep *step, AgogePlanRequest *request, void *data,
                       GError **error);

    /* The present content of a variable of one element, once the run has started. */
    bool (*read)(AgogeVariable *variable, void *element, void *data, GError **error);
    void *data;
} AgogeScheduleRequest;

typedef struct AgogeSchedule {
    AgogeScheduleRequest request;
    AgogePipeline *pipeline;
    unsigned n_tasks;
    AgogeTask *tasks; /* as the pipeline's steps */
    GPtrArray *order; /* the tasks that have kernels, as the run first gets to them */
    GPtrArray *variables;
    AgogeDiagnostics *notes;
    GPtrArray *files; /* the paths that were read */
    char *excess;     /* in what way the data are too large for the device; NULL if they fit */

    /* While it is planned to replace that of a started run: that one, and the changed name. */
    const struct AgogeSchedule *previous;
    const char *changed;

    /* The executor keeps these two. */
    bool is_started;
    uint64_t iteration;

    /* For evaluating expressions. */
    bool depends_on_run;       /* the latest one has met something that only the run can tell */
    bool keeps_sizes;          /* of late variables, since a new one would discard their contents */
    GHashTable *numbers;       /* name -> AgogeOperand: the given values that have been parsed */
    GHashTable *real_bindings; /* the names that floating-point parameters take */
    GHashTable *real_formulas; /* those that go into these, and that no other parameter takes */
} AgogeSchedule;

/* Binds the names, and reads no value. */
AgogeSchedule *agoge_schedule_new(const AgogeScheduleRequest *request, GError **error);

/* Plans every step, and cuts the grids. After a failure, `order` has the tasks that got a plan. */
bool agoge_schedule_plan(AgogeSchedule *schedule, GError **error);

/* Data that are to be streamed must not be read whole, but only their plans tell whether they are.
 * So this plans a copy of a bound schedule with its large files unread. NULL if it has none, or
 * they fit after all; otherwise that copy, and `error` tells whether it failed. */
AgogeSchedule *agoge_schedule_plan_unread(const AgogeSchedule *bound, GError **error);

/* One launch of a finished plan on one device, on `grid` (may be NULL) in place of its own.
 * `values` (may be NULL) has, by parameter, an array in place of the plan's first value, or NULL.
 * Parameters with the same array share it. */
AgogeSchedule *agoge_schedule_new_for_plan(AgogePlan *plan, const AgogeGrid *grid,
                                           AgogeArray *const *values);
void agoge_schedule_free(AgogeSchedule *schedule);

static inline const AgogeNamedOptions *agoge_schedule_get_options_of(const AgogeSchedule *schedule,
                                                                     const char *name)
{
    return agoge_settings_get_options_of(schedule->request.settings, name);
}

static inline bool agoge_schedule_is_given(const AgogeSchedule *schedule, const char *name)
{
    return g_strv_contains(agoge_settings_get_value_names(schedule->request.settings), name);
}

/* NULL if there is none. */
AgogeVariable *agoge_schedule_find_variable(const AgogeSchedule *schedule, const char *name);

/* A parameter that takes the value of this name, or NULL. Of a project's, only arrays have one. */
const AgogeParam *agoge_schedule_find_param(const AgogeSchedule *schedule, const char *name);

/* The variables to show or save. Those that the project lists come first, in its order. */
GPtrArray *agoge_schedule_list_results(const AgogeSchedule *schedule);

static inline bool agoge_variable_is_empty(const AgogeVariable *variable)
{
    return agoge_shape_get_length(&variable->shape) == 0;
}

const AgogeArgument *agoge_variable_get_argument(const AgogeVariable *variable);
size_t agoge_variable_get_size(const AgogeVariable *variable);

/* For its contents in this shape, which may have an axis of channels more or less. */
AgogeCalibration agoge_variable_get_calibration(const AgogeVariable *variable,
                                                const AgogeShape *shape);

/* Of a buffer, as it is saved. */
AgogeArrayForm agoge_variable_get_form(const AgogeVariable *variable);

/* By device. Variables that are swapped with each other, or share memory, have the same ones. */
const AgogeByteRange *agoge_variable_get_windows(const AgogeSchedule *schedule,
                                                 AgogeVariable *variable);

/* What a band of a streamed task needs of a variable that is an owner, under any of its names. */
AgogeByteRange agoge_task_get_window(const AgogeTask *task, const AgogeTaskBand *band,
                                     const AgogeVariable *owner);

/* NULL if the bands get those whole. */
const AgogeFold *agoge_task_find_fold(const AgogeTask *task, const AgogeVariable *owner);

/* The bytes that such a window takes on the device, and the most that any band's does. */
size_t agoge_task_measure_window(const AgogeTask *task, const AgogeTaskBand *band,
                                 const AgogeVariable *owner);
size_t agoge_task_find_widest_window(const AgogeTask *task, const AgogeVariable *owner);

/* Adds the owners of a task's streamed variables to an empty list, each once. */
void agoge_task_list_streamed(const AgogeTask *task, GPtrArray *owners);

/* Variables that share memory or are swapped with each other, directly or not, have the same one.
 * It holds what they have in common, as in a union-find. */
AgogeVariable *agoge_variable_get_representative(AgogeVariable *variable);

/* The option that wins over a step's `local`: the step's own, or else the one for all steps. */
const AgogeSizesOption *agoge_step_get_given_local(const AgogeStep *step,
                                                   const AgogeSettings *settings);

/* Puts the step, or the line of the value at fault, before a message. Returns false. */
bool agoge_task_blame(const AgogeSchedule *schedule, const AgogeTask *task, GError **error);

/* False unless the value that is given for the name is one number. */
bool agoge_schedule_read_number(const AgogeSchedule *schedule, const char *name,
                                AgogeOperand *number);

/* The rest is for the run. */

/* Gives a variable a plan if the settings or [sizes] fix its shape; otherwise the first step that
 * takes it will. A late one gets a new plan when its size changes. */
bool agoge_variable_plan(AgogeSchedule *schedule, AgogeVariable *variable, GError **error);

/* Gives a late variable the size and the plan that it had in an earlier schedule. */
void agoge_variable_resume(AgogeVariable *variable, const AgogeShape *shape, AgogePlan *plan,
                           size_t index);

/* Brings a task up to date, just before its launch. `has_new_plan` is set only for a late one. */
bool agoge_task_refresh(AgogeSchedule *schedule, AgogeTask *task, bool *has_new_plan,
                        GError **error);

/* These name the key in an error. A missing count is 1. */
bool agoge_schedule_evaluate(AgogeSchedule *schedule, const AgogeKey *key, double *value,
                             GError **error);
bool agoge_schedule_evaluate_count(AgogeSchedule *schedule, const AgogeKey *key, uint64_t *count,
                                   GError **error);
bool agoge_schedule_evaluate_shape(AgogeSchedule *schedule, const AgogeKey *key, AgogeShape *shape,
                                   GError **error);

/* A step's `require`. One that depends on the run passes until the run has started. */
bool agoge_schedule_check_requirement(AgogeSchedule *schedule, const AgogeStep *step,
                                      GError **error);

/* Fewer rounds than this are no leap. */
#define AGOGE_SHORTEST_LEAP 2

/* The present value of a name that is no variable. */
AgogeArray *agoge_schedule_read_scalar(AgogeSchedule *schedule, const char *name, GError **error);

/* Whether another value for this scalar could call for another plan. */
bool agoge_param_may_shape_plan(const AgogeKernel *kernel, const AgogeParam *param);

/* Whether a plan may rest on what a variable holds, as it does for a table of indices. */
bool agoge_schedule_looks_into(const AgogeSchedule *schedule, const AgogeVariable *variable);

/* A scalar that changes during the run. The settings have the new one already. */

/* Whether it can do without new plans, as a time step or a tolerance can. */
bool agoge_schedule_can_keep_plans(const AgogeSchedule *schedule, const char *name);

/* If so, this works out the tasks' scalars that follow from it. A failure changes none. */
bool agoge_schedule_update_scalars(AgogeSchedule *schedule, const char *name, GError **error);

/* If not, this plans anew, without reading any file again. It fails if sizes would change. */
AgogeSchedule *agoge_schedule_replan(const AgogeSchedule *old, const char *name, GError **error);

/* Makes such a schedule go on from where the old one is. */
void agoge_schedule_take_over(AgogeSchedule *schedule, const AgogeSchedule *old);

/* Whether each device holds the same part of a variable under both. */
bool agoge_schedule_keeps_windows(const AgogeSchedule *schedule, const AgogeSchedule *old,
                                  unsigned position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSchedule, agoge_schedule_free)

/* Whether one value of a project can go to both, which are buffers or images. */
bool agoge_params_can_share(const AgogeParam *a, const AgogeParam *b);
