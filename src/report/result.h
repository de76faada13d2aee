#pragma once

#include <agoge/unstable/findings.h>
#include <agoge/unstable/profile.h>

#include <json-glib/json-glib.h>

#include "model/pipeline.h"

typedef struct {
    char *name; /* NULL for a job's only kernel */
    AgogePlan *plan;
    unsigned axis;
    GArray *bands; /* of size_t: each part's work-items along that axis; empty on one device */
} AgogeStepReport;

/* What a step or a loop has done so far. */
typedef struct {
    uint64_t launches, rounds;
    double ms;
} AgogeStepTally;

/* A project's value. `argument.param` points to `param`. */
typedef struct {
    AgogeArgument argument;
    AgogeParam param;
    AgogePlan *plan; /* owns what the two point to */
} AgogeValueReport;

/* What a check knows of one of its diagnostics, for <agoge/unstable/findings.h>. */
typedef struct {
    size_t position;             /* among the result's diagnostics */
    const char *value;           /* the one that the diagnostic's index is in, or NULL */
    bool counts_as_result;       /* that index does, and not as a kernel counts */
    AgogeDiagnostic other_party; /* with no message if there is none */
    AgogeWorkItem item;          /* of rank 0 if it names none */
} AgogeClue;

struct AgogeResult {
    AgogeSignature *signature;
    GPtrArray *step_signatures; /* of the further sources that steps name */
    AgogePlan *plan;
    GArray *steps;           /* of AgogeStepReport */
    GPtrArray *values;       /* of AgogeValueReport; NULL without steps. Snapshots share it */
    AgogePipeline *pipeline; /* NULL without steps */
    GArray *tallies;         /* of AgogeStepTally, as its steps */
    char *device_name;
    AgogeTimes times;
    bool is_built;
    AgogeDiagnostics *diagnostics;
    GArray *clues;  /* of AgogeClue */
    GArray *misses; /* of AgogeMiss */
    char *build_log;
    GString *printed;
    GPtrArray *files;           /* of paths; null-terminated */
    GPtrArray *names;           /* of the changed values; null-terminated */
    GHashTable *arrays;         /* name -> AgogeArray */
    GHashTable *outlines;       /* name -> an array with no data, for one that is not held */
    GHashTable *saved;          /* name -> the path that it was saved to */
    char *items_text;           /* a batch's table and its count; NULL for other jobs */
    char *items_json;           /* its entries, with commas between them */
    size_t n_items;             /* of those, the ones that succeeded */
    const char *item_unit;      /* static; such as "slice" */
    GString *findings_text;     /* what `agoge debug` or `agoge profile` has found */
    AgogeProfile *profile;      /* or NULL */
    struct AgogeTrends *trends; /* NULL unless they are kept */
    GPtrArray *timings;         /* of AgogeTiming */
    JsonObject *details;        /* further members of the JSON report, such as "findings" */
};

AgogeResult *agoge_result_new(void);

/* A step with no name is also the result's plan. */
AgogeStepReport *agoge_result_add_step(AgogeResult *result, const char *name, AgogePlan *plan);

/* A copy of the plan's argument, under the value's name. */
AgogeValueReport *agoge_result_add_value(AgogeResult *result, const char *name, AgogePlan *plan,
                                         size_t index);

/* Takes a reference. */
void agoge_result_set_pipeline(AgogeResult *result, const AgogePipeline *pipeline);

/* The plan and the steps, to a result that has none. */
void agoge_result_copy_plans(const AgogeResult *from, AgogeResult *to);

/* The entry of the detail "speed" for a step or a lone kernel, or NULL. */
JsonObject *agoge_result_find_speed(const AgogeResult *result, const char *name);
void agoge_result_for_each_speed(const AgogeResult *result, JsonArrayForeach visit, void *data);

/* A plan's grid, with the local size that Agoge has chosen for it. `step` may be NULL. */
AgogeGrid agoge_result_get_launched_grid(const AgogeResult *result, const char *step,
                                         const AgogePlan *plan);

GArray *agoge_clues_new(void);

/* Copies it. */
void agoge_result_add_clue(AgogeResult *result, const AgogeClue *clue);

GArray *agoge_misses_new(void);

/* Copies it. */
void agoge_result_add_miss(AgogeResult *result, const AgogeMiss *miss);

/* With no kernels yet. */
AgogeProfile *agoge_profile_new(size_t most_kernels);
void agoge_profile_unref(AgogeProfile *profile);
void agoge_profiled_kernel_clear(AgogeProfiledKernel *kernel);

void agoge_result_add_file(AgogeResult *result, const char *path);

/* A binary or a file of exported code. */
void agoge_result_add_written(AgogeResult *result, const char *path);
void agoge_result_add_printed(AgogeResult *result, const char *text, size_t length);

/* Takes a reference. */
void agoge_result_put_array(AgogeResult *result, const char *name, AgogeArray *array,
                            bool is_changed);

/* A changed value that nobody holds whole. */
void agoge_result_put_outline(AgogeResult *result, const char *name, const AgogeType *type,
                              const AgogeShape *shape);

/* The members "results" and "saved" of the JSON report. */
void agoge_result_add_values_to_json(JsonBuilder *json, const AgogeResult *result);
