/* What the files that make a schedule share. */
#pragma once

#include "plan/schedule.h"
#include "reach/footprint.h"

/* Whether the settings, and so the user or the project's [values], have a value of this name. */
/* bind.c */
bool agoge_schedule_bind(AgogeSchedule *schedule, GError **error);
void agoge_task_set_kernel(AgogeTask *task, const AgogeKernel *kernel);

/* Names the `arg.` key of a parameter, whether the step has it or not. Returns false. */
bool agoge_binding_blame(const AgogeTask *task, size_t index, GError **error);

/* A floating-point scalar or vector. */
bool agoge_param_is_real(const AgogeParam *param);

/* variable.c */
AgogeVariable *agoge_schedule_add_variable(AgogeSchedule *schedule, const char *name,
                                           const AgogeParam *param);
void agoge_variable_free(gpointer data);
void agoge_variable_set_plan(AgogeVariable *variable, AgogePlan *plan, size_t index);

/* Plans those whose given values need no others, or that are read in bands. */
bool agoge_schedule_read_given_values(AgogeSchedule *schedule, GError **error);

/* Whether a variable's given value is a file that can be read in bands, and is large enough for
 * that to matter. */
bool agoge_variable_has_large_file(const AgogeSchedule *schedule, const AgogeVariable *variable);

/* scope.c */
AgogeArray *agoge_task_evaluate_scalar(AgogeSchedule *schedule, const AgogeTask *task,
                                       const AgogeParam *param, GError **error);

/* False unless the name stands for a constant, a loop or the like, even with no value given. */
bool agoge_schedule_provides(AgogeSchedule *schedule, const char *name);

/* Whether its count is always 0, or no loop that lists it ever gets to it. */
bool agoge_schedule_never_runs(AgogeSchedule *schedule, const AgogeStep *step);

/* task.c */
bool agoge_task_plan(AgogeSchedule *schedule, AgogeTask *task, bool *has_changed, GError **error);

/* Makes the plan one that holds whatever the written buffers contain, with a local size if
 * `needs_local`. */
bool agoge_task_plan_for_cutting(AgogeSchedule *schedule, AgogeTask *task, bool needs_local,
                                 GError **error);

/* An idle plan is never launched: it is for an empty grid or a skipped step, or made on stand-ins.
 * So it leaves no notes, and what would stop a launch is no error. */
AgogePlan *agoge_schedule_make_plan(AgogeSchedule *schedule, AgogePlanRequest request, bool is_idle,
                                    GError **error);

/* empty.c */
AgogeShape agoge_shape_replace_zeros(AgogeShape shape, size_t size);

/* Before a task is planned: makes empty what it infers from an empty variable. That is its grid
 * (`is_empty`), an output's shape, or a scalar, which is set in the request's `settings`. */
bool agoge_task_follow_empty(AgogeSchedule *schedule, const AgogeTask *task,
                             const AgogePlanRequest *request, AgogeSettings *settings,
                             bool *is_empty, GError **error);

/* cut.c */
bool agoge_schedule_cut(AgogeSchedule *schedule, GError **error);
bool agoge_task_cut(AgogeSchedule *schedule, AgogeTask *task, GError **error);
void agoge_task_clear_bands(AgogeTask *task);

/* share.c: AGOGE_COMBINE_NOTHING for none, and for those that depend on their order. */
AgogeCombine agoge_combine_for_atomic(AgogeAtomic atomic);

/* declaration.c: what a step's `split.VALUE` key says about a variable. */
typedef struct {
    bool is_rows;
    size_t halo;
    size_t per_item; /* rows; 0 if that is left to the shapes */
    AgogeCombine how;
} AgogeDeclaration;

/* For the parameter `index`, which has a variable. All zeros if nothing is declared. */
bool agoge_task_read_declaration(AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                                 AgogeDeclaration *declared, GError **error);

/* The declared rows, with all else that the analysis sees the band read. Fails if it sees the band
 * write other rows. */
bool agoge_task_reach_rows(const AgogeTask *task, AgogeTaskBand *band, size_t index,
                           const AgogeDeclaration *declared, GError **error);

/* Fails if the kernel does something to the buffer that combining copies as `how` would spoil. */
bool agoge_task_check_combining(const AgogeTask *task, size_t index,
                                const AgogeArgumentFootprint *use, AgogeCombine how,
                                GError **error);

/* cut.c: one task while it is being cut. */
typedef struct {
    AgogeSchedule *schedule;
    AgogeTask *task;
    AgogeDeclaration *declared; /* by parameter */
    AgogeFootprint *whole;      /* of the whole grid */
    size_t *periods;            /* by parameter, as in a fold; NULL until folds are tried */
    AgogeVariable *obstacle;    /* the first that has stood in the way of a cut, or NULL */
} AgogeCutting;

static inline AgogeByteRange agoge_span_to_bytes(const AgogeSpan *span, size_t element_size)
{
    return (AgogeByteRange){span->first * element_size, span->end * element_size};
}

/* With empty bands. */
void agoge_task_reset_bands(AgogeTask *task, unsigned axis, unsigned n_bands);

/* Fills in the reach of a band along the task's axis. */
bool agoge_cutting_measure(const AgogeCutting *cutting, AgogeTaskBand *band, GError **error);

/* Whether no band reads or writes through a parameter what another writes through it. */
bool agoge_task_keeps_bands_apart(const AgogeTask *task, size_t index);

/* Fails if one band may read or write what another writes through this parameter. */
bool agoge_cutting_check_independent(AgogeCutting *cutting, size_t index, GError **error);

/* Says why the task cannot be cut. Returns false. */
bool agoge_cutting_refuse(const AgogeCutting *cutting, const AgogePlace *place, GError **error,
                          const char *format, ...) G_GNUC_PRINTF(4, 5);

/* share.c: cuts a task into one band for each device. */
bool agoge_cutting_share_along(AgogeCutting *cutting, unsigned axis, GError **error);

/* stream.c: if the variables do not fit into the device, chooses those that stay outside. */
bool agoge_schedule_choose_streamed(AgogeSchedule *schedule, GError **error);

/* Keeps a streamed variable on the device after all, if there is room for it. */
bool agoge_schedule_take_in(AgogeSchedule *schedule, AgogeVariable *variable);

bool agoge_schedule_can_take_in(const AgogeSchedule *schedule, AgogeVariable *variable);

/* Cuts a streamed task into bands that fit. */
bool agoge_cutting_stream_along(AgogeCutting *cutting, unsigned axis, GError **error);

/* Fails unless the bands that the task has now fit, one at a time. */
bool agoge_cutting_check_room(AgogeCutting *cutting, GError **error);

/* folds.c: chooses the periods, by a band of the least size. False if no buffer gains by one. */
bool agoge_cutting_choose_periods(const AgogeCutting *cutting, const AgogeBand *narrowest);

/* Starts the band's reach in a parameter with a period at a strip, and widens the fold to suit. */
void agoge_cutting_fold(const AgogeCutting *cutting, AgogeTaskBand *band, size_t index);

/* windows.c */

/* Every window starts at a multiple of this. */
size_t agoge_variable_get_window_step(const AgogeVariable *variable);
void agoge_schedule_choose_windows(AgogeSchedule *schedule);

/* After a step has its plan: refuses one that mixes the axes of a hyperstack, and gives what it
 * writes the axes of what it reads. */
bool agoge_task_follow_axes(AgogeSchedule *schedule, const AgogeTask *task, GError **error);
