/* Launches on memory that belongs to a caller: its own arrays, or resident ones. Unlike a job's
 * variables, these are sent and fetched in every run, with the launch in the same trip. */
#pragma once

#include "exec/executor.h"
#include "exec/runner/memory.h"

/* One buffer or image. */
typedef struct {
    const AgogeArgument *argument; /* of the present plan */

    /* What the caller lends for the next run. Any pointer may be NULL. */
    void *data;        /* the first contents, for a buffer */
    AgogeArray *owner; /* of `data` */
    AgogeArray *value; /* the first contents, in place of `data`; an image always has them */
    void *destination; /* for a changed buffer */
    size_t destination_size;
    AgogeMemory *resident; /* in place of all that */

    /* What is on the device. It is kept from run to run, and for another plan where it fits. */
    AgogeMemory *memory;
    bool is_direct; /* `memory` is made of the caller's own, and not of an array in between */
} AgogeLoan;

/* These are for an executor of one plan. From `first` on, there is a loan for each parameter. */

/* Runs the iterations from 0 to `count`. A changed value is then at its destination, or else in the
 * array of its memory. */
bool agoge_executor_run_on_loans(AgogeExecutor *executor, AgogeLoan *first, uint64_t count,
                                 GError **error);

/* The same without a wait, for resident arrays alone. See exec/runner/launch.h. */
bool agoge_executor_post_on_loans(AgogeExecutor *executor, AgogeLoan *first, uint64_t count,
                                  GError **error);

/* Whether the launches that are posted should be awaited before the next, which then gets a trial.
 */
bool agoge_executor_wants_empty_queue(const AgogeExecutor *executor);
