/* Where a batch's results go: into a file for each item, or into one stack. */
#pragma once

#include "tools/batch/items.h"

typedef struct AgogeBatchOutputs AgogeBatchOutputs;

/* Fails if two results would get the same file, or one would replace a file that the job reads.
 * The job and the items are borrowed. */
AgogeBatchOutputs *agoge_batch_outputs_new(AgogeJob *job, const AgogeItems *items, GError **error);
void agoge_batch_outputs_free(AgogeBatchOutputs *outputs);

/* Saves an item's own files, all or none, if its results also fit the stacks. */
bool agoge_batch_outputs_save(AgogeBatchOutputs *outputs, size_t index, AgogeResult *item,
                              GError **error);

/* Then adds its results to the stacks. After a failure, no item could be saved any more. */
bool agoge_batch_outputs_collect(AgogeBatchOutputs *outputs, size_t index, const AgogeResult *item,
                                 GError **error);

/* Puts the stacks in place. */
bool agoge_batch_outputs_finish(AgogeBatchOutputs *outputs, bool has_gaps, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBatchOutputs, agoge_batch_outputs_free)
