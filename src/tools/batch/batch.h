/* A run with --each. It goes through items, which are files or the slices of stacks. Each item is a
 * job of its own, whose results go into a file for each item, or are collected in a stack or a
 * table. While one item runs, a thread reads the next, and another saves the last. */
#pragma once

#include "api/job/claims.h"
#include "api/job/reels.h"
#include "formats/output.h"
#include "formats/reader.h"
#include "report/table.h"

/* A file or an array that a batch goes through, and the items that come from it. */
typedef struct {
    char *path; /* NULL for an array */
    size_t first, count;
    GError *failure; /* of opening it, which each of its items then has */

    /* Those that slices are taken along, the fastest first. There are none for a whole file. */
    unsigned n_axes;
    struct {
        unsigned index;
        size_t size;
        const char *name; /* interned */
        AgogeAxisScale scale;
    } axes[AGOGE_MAX_RANK];
} AgogeStack;

/* One of the values that change from item to item. */
typedef struct {
    char **words;            /* its name, and then the axes that were asked for */
    const AgogeParam *param; /* NULL for a value that only a project's expressions use */
    GArray *stacks;          /* of AgogeStack */
    size_t count;            /* of all their items */
    bool has_many;           /* it is a folder or a pattern */
    bool is_sliced;
    AgogeArray *list; /* its numbers, if they were written out */

    /* Only the thread that reads uses these. */
    AgogeReader *reader;
    const AgogeStack *open;
} AgogeBatchSource;

typedef struct AgogeCollection AgogeCollection;

/* One -o. */
typedef struct {
    const char *name;
    const char *pattern;
    enum {
        AGOGE_SAVE_EACH_ITEM,
        AGOGE_SAVE_EACH_STACK,
        AGOGE_SAVE_ALL
    } reach;
    AgogeCollection *collection; /* NULL until it has a result */
    AgogeDiagnostics *notes;     /* from the thread that saves */
} AgogeBatchTarget;

/* What has become of the items so far. */
typedef struct {
    size_t n_done; /* with those that have failed */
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
    GArray *sources;             /* of AgogeBatchSource; the first one names the items */
    char *names;                 /* of those, with commas between them */
    const char *unit;            /* "slice", "value" or "file" */
    size_t count;
    size_t running;  /* the item that is on the device */
    AgogeJob *spare; /* the last one's, if it has gone well */

    AgogeSettings *settings; /* of every item, with the other inputs read */
    GPtrArray *changeable;   /* the names of the arrays that each item gets a copy of */

    AgogeBatchTarget *targets; /* the last has no name */
    AgogeReels *reels;         /* movies with a frame for each item */
    AgogeClaims *claims;
    AgogeTally tally;
} AgogeBatch;

/* An item on its way from one thread to the next. */
typedef struct {
    AgogeBatch *batch;
    size_t index;
    GError *failure; /* costs this item alone */

    GPtrArray *arrays; /* by source; NULL for a file that is left for the job to read */
    GPtrArray *files;  /* the paths that those came from */
    AgogeDiagnostics *notes;

    AgogeResult *result; /* NULL until it has a job */
    bool *is_late;       /* by target: the run has decided the result's size */
    GPtrArray *staged;   /* its own files, of AgogeOutput */
    AgogeReels *reels;   /* its own, or NULL */
} AgogeBatchItem;

static inline AgogeBatchSource *agoge_batch_get_source(const AgogeBatch *batch, guint index)
{
    return &g_array_index(batch->sources, AgogeBatchSource, index);
}

/* files.c: those that a pattern matches, or those in a folder that have a readable extension, in
 * natural order: 2.tif comes before 10.tif. Fails if there are none. */
GPtrArray *agoge_list_files(const char *pattern, GError **error);

/* The folder or the pattern that the text of a value names, or NULL. */
char *agoge_find_pattern(const char *text, const AgogeType *type);

/* Without its folder and its extension. */
char *agoge_path_get_stem(const char *path);

/* sources.c. The job is analyzed, and its result gets the notes and the names of the files. */
bool agoge_batch_open_source(const AgogeBatch *batch, AgogeBatchSource *source, GError **error);
void agoge_batch_source_clear(gpointer data);

/* After the counts of its stacks have changed. */
void agoge_batch_number_items(AgogeBatchSource *source);

/* The one that has this item. */
const AgogeStack *agoge_batch_source_find_stack(const AgogeBatchSource *source, size_t index);

/* Where an item lies along the stack's `axes[axis]`. */
size_t agoge_stack_get_position(const AgogeStack *stack, size_t index, unsigned axis);

/* Adds the source's array, or NULL, to the item. */
bool agoge_batch_source_read(AgogeBatchSource *source, AgogeBatchItem *item, GError **error);

/* The type for numbers that are written out or generated, as in gain=1,2,3. */
const AgogeType *agoge_batch_get_written_type(const AgogeParam *param);

/* pairs.c. Fails unless the two have an item for each of the other's. */
bool agoge_batch_pair_sources(AgogeBatchSource *first, AgogeBatchSource *other, GError **error);

/* items.c */
bool agoge_batch_find_items(AgogeBatch *batch, GError **error);

/* "a.tif", "a.tif, slice 3", "slice 3" or "gain=2". */
char *agoge_batch_get_label(const AgogeBatch *batch, size_t index);

/* The number of a list's item, as text. */
char *agoge_batch_spell_number(const AgogeBatch *batch, size_t index);
AgogeSettings *agoge_batch_make_settings(const AgogeBatchItem *item, GError **error);

/* outputs.c. Fails if two results would get one file, or one would replace a file that is read. */
bool agoge_batch_claim_outputs(AgogeBatch *batch, GError **error);

/* The file that an item's result goes into. */
char *agoge_batch_get_path(const AgogeBatch *batch, const AgogeBatchTarget *target, size_t index);

/* An item's own, from the paths that have a placeholder. */
AgogeReels *agoge_batch_make_item_reels(const AgogeBatchItem *item);

/* Takes from an item's job, which has run, all that saving needs. */
bool agoge_batch_take_results(AgogeBatchItem *item, AgogeJob *job, GError **error);

/* For every item in turn, also one that has failed. It saves all of its results or none, and may
 * fail it. An error spoils a collection, and ends the batch. */
bool agoge_batch_save_item(AgogeBatchItem *item, GError **error);
bool agoge_batch_finish_outputs(AgogeBatch *batch, GError **error);

/* collection.c: the results of several items in one file. They make a stack, or in a text file a
 * table, where each row says which item it is from. */

/* For the items of `stack`, or with NULL for all. */
AgogeCollection *agoge_collection_new(const AgogeBatch *batch, const AgogeBatchTarget *target,
                                      const AgogeStack *stack, const AgogeArray *model,
                                      bool is_late, GError **error);
void agoge_collection_free(AgogeCollection *collection);

/* Fails unless the result suits those before it. */
bool agoge_collection_check(const AgogeCollection *self, const AgogeArray *result, GError **error);

/* Indices must rise. In a stack, those that are left out hold NaN, or zeros if its type has none.
 */
bool agoge_collection_put(AgogeCollection *self, size_t index, const AgogeArray *result,
                          GError **error);

/* The complete file, which is yet to be committed. */
AgogeOutput *agoge_collection_finish(AgogeCollection *self, GError **error);
const AgogeArrayForm *agoge_collection_get_form(const AgogeCollection *self);

/* rows.c: the text of a table. */

/* The elements in a row. */
size_t agoge_count_across(const AgogeArray *result);
void agoge_batch_append_header(const AgogeBatch *batch, const char *name, const AgogeArray *result,
                               char delimiter, GString *text);
void agoge_batch_append_rows(const AgogeBatch *batch, size_t index, const AgogeArray *result,
                             char delimiter, GString *text);

/* tally.c */
void agoge_batch_tally_item(const AgogeBatchItem *done);

/* The first gives the result its table and its JSON. The second fails if any item did. */
void agoge_batch_publish(AgogeBatch *batch);
bool agoge_batch_judge(const AgogeBatch *batch, GError **error);
