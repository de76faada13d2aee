/* What a run consists of: values, steps and loops, as a project's file gives them for one type of
 * device. One kernel is a pipeline of one step with no name. A pipeline knows nothing of the
 * kernels or the data. It never changes once it is read, and is reference-counted. */
#pragma once

#include <agoge/diagnostic.h>

#include "model/expression.h"

/* How the bands of a split step share a buffer, as `split.VALUE` declares. */
typedef enum {
    AGOGE_SPLIT_UNKNOWN,
    AGOGE_SPLIT_ROWS,
    AGOGE_SPLIT_SUM,
    AGOGE_SPLIT_MIN,
    AGOGE_SPLIT_MAX,
    AGOGE_SPLIT_MERGE,
} AgogeSplit;

/* One line of the file, with its text in the form that the key calls for. */
typedef struct {
    char *label; /* "[step sweep] arg.in", for messages */
    AgogePlace place;
    char *name; /* "in" for `arg.in`, and else the key */
    char *text;
    AgogeExpression *expression;
    char **names; /* of a list */
    AgogeSplit split;
} AgogeKey;

/* A step or a loop. Each key is NULL if the file does not have it. */
typedef struct {
    const char *name;        /* NULL for the one step of a pipeline that lists none */
    const AgogeKey *heading; /* likewise */
    unsigned index;
    bool is_listed; /* by a loop, and so runs only there */
    const AgogeKey *count;

    const AgogeKey *kernel, *global, *local, *offset, *clear, *swap, *require, *otherwise;
    unsigned source;               /* among the pipeline's */
    GPtrArray *arguments, *splits; /* of AgogeKey */
    bool may_split;

    GPtrArray *steps; /* NULL unless this is a loop */
    GPtrArray *test_steps, *leap_steps;
    const AgogeKey *until, *every, *leap;
} AgogeStep;

/* What the file says about one name. The user's settings may override `value`. */
typedef struct {
    const char *name;
    const AgogeKey *value, *formula, *size;
    const char *like; /* the value is `like:` this one */
    bool is_real;     /* the value is a number with a fraction */
} AgogePipelineValue;

typedef struct {
    char *path, *text; /* of the file; NULL if there is none */

    /* False if the file at most holds one kernel's settings. Values then go by the names of that
     * kernel's parameters. */
    bool has_steps;

    GPtrArray *steps;     /* all of them, loops too, in the order of the file */
    GPtrArray *values;    /* of AgogePipelineValue */
    GPtrArray *constants; /* of AgogeKey */
    GPtrArray *sources;   /* of AgogeKey with a path. The first is NULL, for the settings' source */
    const AgogeKey *results;

    /* The names in its expressions. Those for other devices count too, so that a command line works
     * on any machine. */
    GPtrArray *used_names;

    GPtrArray *keys; /* owns them all */
} AgogePipeline;

/* With no steps yet. */
AgogePipeline *agoge_pipeline_new(const char *path, const char *text);
AgogeStep *agoge_pipeline_add_step(AgogePipeline *pipeline);

/* For settings that come from no project. */
const AgogePipeline *agoge_pipeline_get_plain(void);

AgogePipeline *agoge_pipeline_ref(const AgogePipeline *pipeline);
void agoge_pipeline_unref(AgogePipeline *pipeline);

/* NULL if there is none. */
AgogeStep *agoge_pipeline_find_step(const AgogePipeline *pipeline, const char *name);
const AgogeKey *agoge_keys_find(const GPtrArray *keys, const char *name);

/* Says that there is no such step, and suggests one. Returns false. */
bool agoge_pipeline_fail_no_step(const AgogePipeline *pipeline, const char *name, GError **error);

/* Never NULL: a name that the file does not mention has no keys. */
const AgogePipelineValue *agoge_pipeline_get_value(const AgogePipeline *pipeline, const char *name);

/* Whether an expression (may be NULL) uses a name, itself or through formulas. */
bool agoge_pipeline_depends(const AgogePipeline *pipeline, const AgogeExpression *expression,
                            const char *name);

static inline bool agoge_step_has_kernel(const AgogeStep *step)
{
    return step->kernel || !step->name;
}

/* Puts the key's line and label before the message, unless the key is NULL or the error has a place
 * already. Both return false. */
bool agoge_key_blame(const AgogeKey *key, GError **error);
bool agoge_key_fail(const AgogeKey *key, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogePipeline, agoge_pipeline_unref)
