/* An export in the making. It walks a schedule, and fills the slots of the templates with C. A
 * single kernel is the schedule of one step, whose every size and argument is the caller's. */
#pragma once

#include "plan/schedule.h"
#include "tools/export/c-text.h"
#include "tools/export/c-types.h"

typedef struct {
    AgogeSchedule *schedule;
    bool is_project; /* with steps */
    AgogeSlots *slots;
    AgogeMirrors *mirrors;
    AgogeScope *globals, *members, *state, *results; /* of the C file, and of its structs */
    GHashTable *inputs; /* a file's name -> the AgogeArray that main.c loads from it */
    GPtrArray *owned;   /* texts and records, until the export ends */
    GHashTable *known;  /* what has been written already, under a key such as "formula h" */
    GError *error;      /* the first refusal. Writing goes on, but nothing is saved */
} AgogeExport;

/* These use the `export` of the function around them. The export owns the texts that they give. */
#define OWN(pointer) agoge_export_own(export, pointer)
#define TEXT(...) ((const char *)OWN(g_strdup_printf(__VA_ARGS__)))
#define LITERAL(text) ((const char *)OWN(agoge_c_string(text)))
#define COMMENT(text) ((const char *)OWN(agoge_c_comment(text)))
#define ADD(slot, ...) agoge_c_append_statement(agoge_slots_get(export->slots, slot), __VA_ARGS__)
#define RECALL(key) g_hash_table_lookup(export->known, key)

void *agoge_export_own(AgogeExport *export, void *pointer);
const void *agoge_export_remember(AgogeExport *export, const char *key, const void *what);
void agoge_export_refuse(AgogeExport *export, const AgogeKey *key, const char *cause);

/* Such as "cl_float4", "2.5f" and "640, 480". */
const char *agoge_export_spell_type(AgogeExport *export, const AgogeType *type);
const char *agoge_export_spell_number(AgogeExport *export, AgogeScalar scalar, const void *number);
const char *agoge_export_spell_sizes(AgogeExport *export, const size_t *sizes, unsigned count);

/* members.c: what the caller sets in NAME_args. Each is added at its first use, with its exported
 * value in main.c, and comes back as the host spells it: "run->args->n". */
const char *agoge_export_name_member(AgogeExport *export, const char *name);
const char *agoge_export_add_member(AgogeExport *export, const char *name, const char *declaration,
                                    const char *remark, const char *value);
void agoge_export_add_input(AgogeExport *export, const char *name, AgogeArray *value,
                            const char *address, const char *size);
const char *agoge_export_add_scalar(AgogeExport *export, const char *name, AgogeArray *value,
                                    const char *remark);
const char *agoge_export_add_local(AgogeExport *export, const char *name,
                                   const AgogeArgument *argument);
const char *agoge_export_add_sampler(AgogeExport *export, const char *name, AgogeSampler sampler);

/* arrays.c: a variable of the schedule, which is defined at its first use. */
typedef struct {
    const char *self;    /* "run->u" */
    const char *pointer; /* "&run->u"; for a late one, the call that brings its size up to date */
    const char *name;    /* of its member of NAME_args, or NULL */
    const char *size;    /* of the member that decides its shape, or NULL if the project does */
    unsigned rank;
} AgogeHostArray;

const AgogeHostArray *agoge_export_get_array(AgogeExport *export, const AgogeVariable *variable);
void agoge_export_add_results(AgogeExport *export);

/* expressions.c: one item of an expression, as C. */
typedef struct {
    const char *code;     /* a double, unless it is a test */
    const char *is_whole; /* when it divides as an integer: NULL never, "" always, or a test */
    unsigned precedence;
    bool is_late; /* it depends on the run */
} AgogeHostTerm;

AgogeHostTerm agoge_export_translate(AgogeExport *export, const AgogeExpression *expression,
                                     unsigned item, bool divides_exactly);

/* The same as a size or a count, as a test, and as a number that has to fit its type. */
AgogeHostTerm agoge_export_count(AgogeExport *export, const AgogeKey *key, unsigned item);
AgogeHostTerm agoge_export_test(AgogeExport *export, const AgogeKey *key);
AgogeHostTerm agoge_export_convert(AgogeExport *export, AgogeHostTerm term, AgogeScalar scalar,
                                   const char *label);

/* fit.c: whether a run still fits the plan that a step had when it was exported. */
typedef struct {
    const AgogeTask *task;
    const char *inferred; /* the first thing that holds only for the exported sizes, or NULL */
    const char *walked;   /* the array whose length is the grid at any size, or NULL */
    const char *same;     /* tests that what the plan rests on is as it was, each before " &&" */
    bool is_late;         /* it rests on something that only the run can tell */
} AgogeFit;

AgogeFit agoge_fit_begin(AgogeExport *export, const AgogeTask *task);
bool agoge_fit_has_inferred(const AgogeTask *task, const AgogeParam *param);
bool agoge_fit_rests_on(const AgogeTask *task, const AgogeParam *param);
void agoge_fit_add(AgogeExport *export, AgogeFit *fit, AgogeHostTerm term, const char *exported);
void agoge_fit_add_bytes(AgogeExport *export, AgogeFit *fit, const AgogeParam *param,
                         const char *address, const AgogeArray *exported);

/* Adds the step's checks to `code`. `lengths` has those of local memory, by parameter. */
void agoge_fit_finish(AgogeExport *export, AgogeFit *fit, const char *const *lengths,
                      GString *code);

/* launch.c: the statements that clear a step's arrays and launch its kernel. */
void agoge_export_add_launch(AgogeExport *export, const AgogeTask *task, const char *clearing,
                             GString *code);

/* flow.c */
const char *agoge_export_get_rounds(AgogeExport *export, const AgogeStep *loop);
void agoge_export_add_steps(AgogeExport *export);
