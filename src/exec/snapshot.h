/* Copies of variables as they are at one moment of a run on one device. The device makes them, in
 * order with the launches. A benchmark goes back to them before each sample; a check brings them to
 * the host, to repeat a launch from. */
#pragma once

#include "exec/executor.h"

typedef struct AgogeSnapshot AgogeSnapshot;

/* Of these variables, which are placed. NULL entries are passed over. */
AgogeSnapshot *agoge_snapshot_take(AgogeExecutor *executor, AgogeVariable *const *variables,
                                   size_t count, GError **error);
void agoge_snapshot_free(AgogeSnapshot *snapshot);

/* Queues their way back into the memory that they were taken from. */
void agoge_snapshot_restore(const AgogeSnapshot *snapshot);

/* Queues their download, and lets go of the device. The snapshot may then outlive the run. */
bool agoge_snapshot_send_home(AgogeSnapshot *snapshot, GError **error);

/* False while they are on their way, and if the run failed before that moment. */
bool agoge_snapshot_has_arrived(const AgogeSnapshot *snapshot);

/* The host's side of a variable's copy, with an element for each pixel of an image. Variables that
 * share memory have the same one. */
AgogeArray *agoge_snapshot_get(const AgogeSnapshot *snapshot, const AgogeVariable *variable);

/* Launches a plan once from other values than its own, as agoge_schedule_new_for_plan() takes them,
 * and leaves the outcome in them. */
bool agoge_replay(const AgogeModule *module, AgogePlan *plan, const AgogeGrid *grid,
                  AgogeArray *const *values, uint64_t round, const AgogeWait *wait, GError **error);

/* Where several launches fit the data, such as two local sizes, analysis cannot tell whether the
 * choice matters. Running them can. This runs the plan and its rivals on copies of the data, the
 * first time that it is asked. If their results differ, that is an error for a plan whose results
 * are kept, and else a warning. */
bool agoge_compare_rivals(const AgogeModule *module, AgogePlan *plan, const AgogeWait *wait,
                          AgogeDiagnostics *notes, GError **error);

/* Takes `array` (may be NULL), a value of `argument`. An image's elements become its pixels. */
AgogeArray *agoge_array_as_elements(const AgogeArgument *argument, AgogeArray *array);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSnapshot, agoge_snapshot_free)
