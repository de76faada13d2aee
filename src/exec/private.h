/* The inside of an executor, for the files of this folder. */
#pragma once

#include "exec/hot/hot.h"
#include "exec/snapshot.h"
#include "exec/storage.h"

/* Where a variable is. A swap exchanges the storage of two. */
typedef struct {
    AgogeStorage *storage; /* NULL until it is placed, and for one that has another as its owner */
    unsigned n_plans;      /* the variable's, when the storage was made */
    AgogeArray *home;      /* a caller's array that a swap would take away, for reads to update */
    bool is_shown;         /* it never changes, and the result has it */
} AgogePlacement;

typedef struct {
    AgogeLaunch **launches; /* by part; NULL for one that has no band, or is another rank's */
    uint64_t n_launched;
    AgogeParamSet overlaps; /* that the launches were made for */
    AgogeHotState hot;
    size_t local[3]; /* that the first part's launch was made with */
} AgogeTaskState;

struct AgogeExecutor {
    AgogeRunContext *context;
    AgogeTeam *team;
    const AgogeModule *modules;
    AgogeModule lone_module; /* what `modules` points to, for a single plan */
    AgogeScheduleSource *sources;
    AgogeSchedule *schedule;
    AgogePlacement *placements; /* by variable */
    AgogeTaskState *tasks;
    uint64_t n_launched;
    GPtrArray *slots; /* the memory that streamed bands go through; NULL until they do */

    AgogeSnapshot *start;      /* to rewind to, or NULL */
    AgogePlacement *unswapped; /* the placements of that moment */
    bool rewinds_exactly;
};

static inline AgogePlacement *agoge_executor_get_placement(const AgogeExecutor *executor,
                                                           const AgogeVariable *variable)
{
    return &executor->placements[variable->owner->position];
}

/* executor.c: copies the schedule's new notes and files into the result. */
bool agoge_executor_pass_on_notes(AgogeExecutor *executor, bool outcome);

/* flow.c: no iteration, round or launch has been done. */
void agoge_executor_reset_counts(AgogeExecutor *executor);

/* place.c: the variable's storage, which is made and filled if it has none of its present size. */
AgogeStorage *agoge_executor_place(AgogeExecutor *executor, AgogeVariable *variable,
                                   GError **error);

/* A late variable that the run has not got to is made now, and any other keeps its size. */
AgogeStorage *agoge_executor_find_storage(AgogeExecutor *executor, AgogeVariable *variable,
                                          GError **error);
bool agoge_variable_starts_as_zeros(const AgogeVariable *variable);

/* flow.c: the last of their launches are left in the queue. */
bool agoge_executor_queue_iterations(AgogeExecutor *executor, uint64_t count, GError **error);

/* task.c */
bool agoge_executor_make_launches(AgogeExecutor *executor, const AgogeTask *task, GError **error);
void agoge_executor_drop_launches(AgogeExecutor *executor, const AgogeTask *task);

void agoge_executor_bind_launch(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                                AgogeLaunch *launch);

/* Gives the task's launches, by part, their present memory and scalars. */
AgogeLaunch **agoge_executor_bind(AgogeExecutor *executor, const AgogeTask *task);
bool agoge_executor_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           GError **error);

/* stream.c: runs a streamed task's bands, and waits for them. */
bool agoge_executor_stream(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           GError **error);

/* band-output.c: whether nobody holds a variable whole, since it lies on ranks or in files. */
bool agoge_executor_is_in_bands(const AgogeExecutor *executor, const AgogeVariable *variable);

/* Where the store of a streamed variable keeps what kernels write. */
bool agoge_executor_give_store_file(const AgogeExecutor *executor, AgogeVariable *variable,
                                    AgogeStore *store, GError **error);

/* speed-report.c. `grid` is the first form's; `hot` is NULL unless the launch is in that form. */
void agoge_report_speed(const AgogeExecutor *executor, const AgogeTask *task,
                        const AgogeFirstForm *first, const AgogeGrid *grid,
                        const AgogeHotForm *hot);
void agoge_report_trial(const AgogeExecutor *executor, const AgogeTask *task, const GArray *forms,
                        const AgogeTrialRuns *runs);
