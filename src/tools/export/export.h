/* Writes a schedule as a C program. The fixed parts of that program, the "host", are in templates/.
 * The files of this folder walk the schedule, and write C into the templates' slots.
 *
 * In the host, the caller fills in a struct NAME_args, whose fields are called "members" here. For
 * a single kernel, every size and argument is a member. A project's host computes most of them. */
#pragma once

#include <agoge/export.h>

#include "model/text.h"
#include "plan/schedule.h"

/* A slot's name -> its text, as a GString. */
typedef GHashTable AgogeSlots;

typedef struct {
    AgogeSchedule *schedule;
    bool is_project;    /* with steps */
    const char *prefix; /* of the host's files and public names */
    AgogeSlots *slots;
    GHashTable *inputs; /* a file's name -> the AgogeArray that main.c loads from it */
    GPtrArray *owned;   /* texts and records, which are freed when the export ends */
    GHashTable *known;  /* what has been written already, under a key such as "formula h" */
    GError *error;      /* the first refusal. Writing goes on, but nothing is saved */
} AgogeExport;

/* These use the `export` of the function around them. It owns every text that a macro or a function
 * of this header returns, unless that is a plain `char *`. */
#define OWN(pointer) agoge_export_own(export, pointer)
#define TEXT(...) ((const char *)OWN(g_strdup_printf(__VA_ARGS__)))
#define CLAIM(scope, ...) agoge_export_claim(export, scope, TEXT(__VA_ARGS__))
#define LITERAL(text) agoge_export_spell_string(export, text)
#define COMMENT(text) agoge_export_spell_comment(export, text)
#define SLOT(name) agoge_slots_get(export->slots, name)
#define ADD(slot, ...) agoge_c_append_statement(SLOT(slot), __VA_ARGS__)
#define RECALL(key) g_hash_table_lookup(export->known, key)

/* export.c. The first two return their last argument. */
void *agoge_export_own(AgogeExport *export, void *pointer);
const void *agoge_export_remember(AgogeExport *export, const char *key, const void *what);
void agoge_export_refuse(AgogeExport *export, const AgogeKey *key, const char *cause);

/* template.c */

AgogeSlots *agoge_slots_new(void);

/* A slot is empty until it is set or appended to. `name` is a constant. */
GString *agoge_slots_get(AgogeSlots *slots, const char *name);
void agoge_slots_set(AgogeSlots *slots, const char *name, const char *text);
char *agoge_template_fill(const char *template, AgogeSlots *slots);

/* c-text.c */

/* A name like `wanted` that is no keyword or macro of C or C++, and is new to its scope. That is
 * "file", one of the host's structs "args", "state" and "results", or any other word. */
const char *agoge_export_claim(AgogeExport *export, const char *scope, const char *wanted);

/* Keeps every word of `code` from being claimed. */
void agoge_export_reserve(AgogeExport *export, const char *scope, const char *code);

/* Only ASCII letters, digits and underscores, with a letter first. */
const char *agoge_export_spell_identifier(AgogeExport *export, const char *name);

/* One string literal, in its quotes. */
const char *agoge_export_spell_string(AgogeExport *export, const char *text);

/* What can stand inside a comment of one line. */
const char *agoge_export_spell_comment(AgogeExport *export, const char *text);

/* A statement, with its newline. It is broken after commas to fit the page. */
void agoge_c_append_statement(GString *code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whole lines, unless there are none: in braces after `head`, or as they are if that is NULL. */
void agoge_c_append_block(GString *code, const char *head, const char *lines);

/* Whether a name occurs outside strings and comments, and not as a field. */
bool agoge_c_mentions(const char *code, const char *name);

/* Without the static functions that nothing uses, of which compilers would warn. */
char *agoge_c_drop_unused(const char *code);

/* c-types.c. A struct or an enum is defined at its first use. */

/* "cl_float4 *data" for the declarator "*data", and "cl_float4" for "". */
const char *agoge_export_declare(AgogeExport *export, const AgogeType *type,
                                 const char *declarator);

/* Such as "2.5f", and "640, 480". */
const char *agoge_export_spell_number(AgogeExport *export, AgogeScalar scalar, const void *data);
const char *agoge_export_spell_sizes(AgogeExport *export, const size_t *sizes, unsigned count);

/* An initializer, or NULL if the value is too long or has fields that overlap. */
const char *agoge_export_spell_value(AgogeExport *export, const AgogeType *type, const void *data);

/* The arguments with which printf shows the element `expression`, after a space. */
const char *agoge_export_spell_printout(AgogeExport *export, const AgogeType *type,
                                        const char *expression);

/* members.c. Each member is added at its first use, and gets its exported value in main.c. What
 * comes back is the host's expression for it, such as "run->args->n". */

const char *agoge_export_add_scalar(AgogeExport *export, const char *name, AgogeArray *value,
                                    const char *remark);
const char *agoge_export_add_sampler(AgogeExport *export, const char *name, AgogeSampler sampler);

/* For the length of local memory. This one returns the member's name. */
const char *agoge_export_add_local(AgogeExport *export, const char *name,
                                   const AgogeArgument *argument);

/* `declaration` has the name in it. `remark` and `value` may be NULL. */
const char *agoge_export_add_member(AgogeExport *export, const char *name, const char *declaration,
                                    const char *remark, const char *value);

/* The member's name for a value that the user calls `name`. */
const char *agoge_export_name_member(AgogeExport *export, const char *name);

/* Makes main.c load a member from a file. `address` goes before "args.NAME" to give a `void *`. */
void agoge_export_add_input(AgogeExport *export, const char *name, AgogeArray *value,
                            const char *address, const char *size);

/* arrays.c */

/* How the host refers to a variable of the schedule. */
typedef struct {
    const char *self;    /* "run->u" */
    const char *pointer; /* "&run->u"; for a late one, the call that brings its size up to date */
    const char *name;    /* of the member with its contents, or NULL */
    const char *size;    /* of the member that decides its shape, or NULL if the project does */
    unsigned rank;
} AgogeHostArray;

/* Defines it at its first use. */
const AgogeHostArray *agoge_export_get_array(AgogeExport *export, const AgogeVariable *variable);
void agoge_export_add_results(AgogeExport *export);

/* expressions.c */

/* A C expression. The host computes in doubles, but has to divide whole numbers as integers. Which
 * numbers are whole is not always known before the run, so `is_whole` can be a test. */
typedef struct {
    const char *code;     /* a double, or the int of a comparison */
    const char *is_whole; /* NULL for never, "" for always, or a condition in C */
    unsigned precedence;
    bool is_late; /* it depends on what the run computes */
} AgogeHostTerm;

/* One item of a list of expressions. */
AgogeHostTerm agoge_export_translate(AgogeExport *export, const AgogeExpression *expression,
                                     unsigned item, bool divides_exactly);

/* The same as a size_t, which is 1 without a key; as a condition; and as a number of a type. */
AgogeHostTerm agoge_export_count(AgogeExport *export, const AgogeKey *key, unsigned item);
AgogeHostTerm agoge_export_test(AgogeExport *export, const AgogeKey *key);
AgogeHostTerm agoge_export_convert(AgogeExport *export, AgogeHostTerm term, AgogeScalar scalar,
                                   const char *label);

/* fit.c */

/* What a host has to test before it launches a step with the plan from the time of the export. */
typedef struct {
    const AgogeTask *task;
    const char *inferred; /* names a part of the plan that a host cannot work out, or is NULL */
    const char *walked;   /* the array whose length gives the grid at any size, or NULL */
    const char *same;     /* a condition in C: all that the plan depends on is as it was */
    const char *flag;     /* the host's variable for that condition; NULL until it is needed */
    bool is_late;         /* the plan depends on what the run computes */
} AgogeFit;

AgogeFit agoge_fit_begin(AgogeExport *export, const AgogeTask *task);

/* Whether the plan worked out this argument's value or size, and whether it looked at its value. */
bool agoge_fit_has_inferred(const AgogeTask *task, const AgogeParam *param);
bool agoge_fit_rests_on(const AgogeTask *task, const AgogeParam *param);

/* These add to `same`: that `term` equals `exported`, or holds if that is NULL; and that the bytes
 * at `address` are the exported ones, as far as the plan has looked at them. */
void agoge_fit_add(AgogeExport *export, AgogeFit *fit, AgogeHostTerm term, const char *exported);
void agoge_fit_add_bytes(AgogeExport *export, AgogeFit *fit, const AgogeParam *param,
                         const char *address, const AgogeArray *exported);

/* Adds the step's checks to `code`. `lengths` has the members for local memory, by parameter. */
void agoge_fit_finish(AgogeExport *export, AgogeFit *fit, const char *const *lengths,
                      GString *code);

/* launch.c: the statements that launch a step's kernel, with `clearing` just before the launch. */
void agoge_export_add_launch(AgogeExport *export, const AgogeTask *task, const char *clearing,
                             GString *code);

/* flow.c. The first gives the field of the results that counts a loop's rounds. */
const char *agoge_export_get_rounds(AgogeExport *export, const AgogeStep *loop);
void agoge_export_add_steps(AgogeExport *export);

/* folder.c: fills the templates, and saves them with the inputs. `result` lists the files. */
bool agoge_export_save(AgogeExport *export, const char *folder, AgogeExportFlags flags,
                       AgogeResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSlots, g_hash_table_unref)
