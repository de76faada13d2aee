/* The --param options of a comparison or a search. */
#pragma once

#include <agoge/job.h>

/* The choices for a constant, a value or a local size. */
typedef struct {
    char *name;
    char **texts;
    bool is_value;
    AgogeShape *sizes; /* NULL unless these are local sizes; rank 0 for "auto" */
    char *step;        /* that has them, or NULL */
} AgogeVariation;

/* Of AgogeVariation. Fails if a --param could have no effect, or is not what it seems. */
GPtrArray *agoge_job_read_params(AgogeJob *job, bool is_search, GError **error);
