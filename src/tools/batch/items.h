/* What a batch goes through, and the values that each item starts from. */
#pragma once

#include <agoge/job.h>

#include "formats/stack.h"

/* It has one of `files` and `stack`. */
typedef struct {
    char *name;       /* of the value that changes */
    const char *unit; /* "slice", "value" or "file" */
    size_t count;
    GPtrArray *files;
    AgogeStack *stack;
    AgogeArray *list;        /* the stack's numbers, if they were written out */
    char *stack_path;        /* NULL for a stack that is not from a file */
    AgogeSettings *settings; /* of every item, with the other inputs read */
    GPtrArray *changeable;   /* the names of the arrays that each item gets a copy of */
} AgogeItems;

/* For an analyzed job, whose result gets the notes and the names of the files. */
AgogeItems *agoge_items_open(AgogeJob *job, GError **error);
void agoge_items_free(AgogeItems *items);

/* The file's path, "gain=2" or "slice 3". */
char *agoge_items_get_label(const AgogeItems *items, size_t index);

/* The name of the item's file without its folder and extension, or else the value's name. */
char *agoge_items_get_stem(const AgogeItems *items, size_t index);

AgogeSettings *agoge_items_make_settings(AgogeItems *items, size_t index, AgogeDiagnostics *notes,
                                         GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeItems, agoge_items_free)
