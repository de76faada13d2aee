/* A run with --each. It goes through items, which are files or the slices of a stack. Each item is
 * a job of its own, whose results go into a file for each item, or into one stack. */
#pragma once

#include "api/job/claims.h"
#include "api/job/reels.h"
#include "formats/stack.h"
#include "report/table.h"

/* One -o. */
typedef struct {
    const char *name;
    const char *pattern;
    bool is_stack;
    AgogeStackWriter *writer; /* NULL until the first result shows the shape */
} AgogeBatchTarget;

/* What has become of the items so far. */
typedef struct {
    size_t n_failed;
    GError *first_failure;
    bool has_other_cause; /* a later failure has another message */
    GString *failed_labels;
    size_t n_remarks;      /* that were passed on */
    GString *entries;      /* in JSON; text takes far less memory than nodes */
    AgogeTextTable *table; /* NULL until an item has something to show */
} AgogeTally;

typedef struct {
    AgogeJob *job;
    AgogeResult *result;         /* the job's */
    AgogeDiagnostics *inherited; /* the job's own; items start with them, to not repeat them */
    const char *name;            /* of the value that changes */
    const char *unit;            /* "slice", "value" or "file" */
    size_t index, count;         /* the present item, and how many there are */

    GPtrArray *files; /* it has these, or else the stack */
    AgogeStack *stack;
    AgogeArray *list;        /* the stack's numbers, if they were written out */
    char *stack_path;        /* NULL for a stack that is not from a file */
    AgogeSettings *settings; /* of every item, with the other inputs read */
    GPtrArray *changeable;   /* the names of the arrays that each item gets a copy of */

    AgogeBatchTarget *targets; /* the last has no name */
    AgogeReels *reels;         /* movies with a frame for each item */
    AgogeClaims *claims;
    AgogeTally tally;
} AgogeBatch;

/* items.c. The job is analyzed, and its result gets the notes and the names of the files. */
bool agoge_batch_find_items(AgogeBatch *batch, GError **error);

/* Both are of the present item. Its label is the file's path, "gain=2" or "slice 3". */
char *agoge_batch_get_label(const AgogeBatch *batch);
AgogeSettings *agoge_batch_make_settings(AgogeBatch *batch, AgogeDiagnostics *notes,
                                         GError **error);

/* outputs.c. Fails if two results would get one file, or one would replace a file that is read. */
bool agoge_batch_claim_outputs(AgogeBatch *batch, GError **error);

/* The present item's own, from the paths that have a placeholder. */
AgogeReels *agoge_batch_make_item_reels(const AgogeBatch *batch);

/* Saves an item's own files, all or none, if its results also fit the stacks. */
bool agoge_batch_save_item(AgogeBatch *batch, AgogeResult *item, GError **error);

/* Then adds its results to the stacks. A failure here spoils a stack, and ends the batch. */
bool agoge_batch_stack_item(AgogeBatch *batch, const AgogeResult *item, GError **error);
bool agoge_batch_finish_stacks(AgogeBatch *batch, GError **error);

/* tally.c. `item` is NULL if it could not be read, and `failure` if all went well. */
void agoge_batch_tally_item(AgogeBatch *batch, const AgogeResult *item, const GError *failure);

/* The first gives the result its table and its JSON. The second fails if any item did. */
void agoge_batch_publish(AgogeBatch *batch);
bool agoge_batch_judge(const AgogeBatch *batch, GError **error);
