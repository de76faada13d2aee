/* Symbolic execution of a kernel: it is walked once, with expressions in place of numbers. Both
 * sides of a branch are walked and merged, and helper functions are walked at each call. */
#pragma once

#include "analyzer/body/graph.h"
#include "analyzer/clang.h"
#include "model/rewrite.h"

#define MAX_LANES 4

typedef enum {
    VALUE_UNKNOWN,  /* floating point too */
    VALUE_INTEGERS, /* a scalar or a short vector */
    VALUE_POINTER,  /* to byte lanes[0] of `memory`; an image too */
    VALUE_COPY,     /* a struct that was copied from there */
} ValueKind;

/* What is known of an unknown value that is floating point. The bounds hold for every lane. */
typedef struct {
    AgogeExpr source; /* the integers that it was made from, joined by XOR nodes; or 0 */
    bool has_low, has_high;
    double low, high;
    bool is_scaled; /* it is integers times a number that may be anything, as `x * zoom` is */
    unsigned n_near;
    AgogeExpr near[MAX_LANES]; /* integers that the lanes stay close to; it proves nothing */
} Real;

typedef struct {
    ValueKind kind;
    unsigned memory;
    unsigned n_lanes;
    AgogeExpr lanes[MAX_LANES];
    Real real;
    unsigned loaded_from; /* if it is a buffer's initial contents, that buffer plus 1; or 0 */
} Value;

typedef enum {
    LVALUE_NONE,     /* nothing that can be assigned to: just `value` */
    LVALUE_VARIABLE, /* all of `variable` */
    LVALUE_PART,     /* a field or some lanes of `variable`, which now hold `value` */
    LVALUE_MEMORY,   /* where `value` points */
} LvalueKind;

/* What an expression designates. */
typedef struct {
    LvalueKind kind;
    Value value;
    unsigned variable;
    int lane;          /* of a part that is one lane, or else -1 */
    bool is_scattered; /* lanes in memory that need not follow each other */
} Lvalue;

typedef struct {
    CXCursor declaration;
    bool is_exposed; /* its address is out, or work-items share it: it can hold anything */
    unsigned n_whole_uses, used_lanes;
    unsigned memory; /* of an array that has been used, plus 1 */
} Variable;

/* What the kernel does with a parameter. */
typedef struct {
    AgogeUse use;
    unsigned hints;    /* a bit for each AgogeHint about it as a whole */
    bool is_reloaded;  /* a loop loads from it what might have changed */
    bool is_unchanged; /* as an earlier walk found */
} Usage;

typedef struct {
    AgogeExpr path; /* the condition under which a work-item gets here */
    GArray *values; /* Value, by variable; missing ones are unknown */
} State;

/* The states that have jumped out of the statements around this one. Any list may be NULL. */
typedef struct {
    GArray *breaks, *continues, *returns;
    unsigned result; /* the variable that takes a returned value */
    const State *switch_entry;
    AgogeExpr switch_value;
} Exits;

typedef struct {
    CXTranslationUnit unit;
    Graph graph;
    State state;
    Exits exits;
    GArray *variables;        /* Variable */
    GHashTable *variable_map; /* CXCursor to its index, plus 1 */
    GHashTable *meanings;     /* what a loop's placeholders turned out to be */
    GArray *accesses, *loops, *arrays, *table_loads;
    GArray *sources;    /* AgogeExpr, of every real */
    GHashTable *sought; /* CXCursor to its site; NULL if there are no sightings to make */
    GArray *sightings;
    GPtrArray *names;
    AgogeBodyOutline outline;
    const AgogeParam *const *params;
    Usage *usages;    /* by parameter */
    bool has_weighed; /* walk_weigh() has been called since the last loop began */
    uint32_t loop;
    CXCursor statement; /* an expression whose value is dropped */
    unsigned depth, steps;
} Walker;

/* syntax.c: what libclang's C interface makes awkward. */
CXType syntax_type(CXCursor cursor);
bool syntax_is_array(CXType type);
bool syntax_is_vector(CXType type);
int64_t syntax_pointee_size(CXType type);
/* The number of lanes of an integer type that is followed, or else 0. */
unsigned syntax_integer_lanes(CXType type, AgogeScalar *scalar);
/* The kind of a float or a double, or of a vector's lanes; else CXType_Invalid, which is 0. */
enum CXTypeKind syntax_real_kind(CXType type);
bool syntax_evaluate(CXCursor cursor, int64_t *value);
/* A literal 0, under any casts. */
bool syntax_is_null(CXCursor cursor);
/* The lanes that `.xy` or `.s0` picks, or 0 if that is not what `cursor` ends in. */
unsigned syntax_swizzle(CXTranslationUnit unit, CXCursor cursor, unsigned lanes[MAX_LANES]);
/* Start, condition, step and body, with null cursors for those left out. */
bool syntax_split_loop(CXTranslationUnit unit, CXCursor loop, CXCursor parts[4]);

/* state.c: values, variables and branches. */
Value value_scalar(AgogeExpr expr);
Value value_pointer(unsigned memory, AgogeExpr offset);
bool walk_points_into_param(const Walker *walk, Value value);
Value walk_unknown(Walker *walk, CXType type);
Value walk_convert(Walker *walk, Value value, CXType type, CXCursor where);
/* The condition that a pointer is not null. */
AgogeExpr walk_test_pointer(Walker *walk, Value pointer);
AgogeExpr walk_integer(Walker *walk, Value value, AgogeScalar type);
Value walk_choose(Walker *walk, AgogeExpr condition, Value a, Value b, CXCursor where);
unsigned walk_find_variable(Walker *walk, CXCursor declaration);
Value state_get(const State *state, unsigned variable);
void state_set(State *state, unsigned variable, Value value);
State state_copy(const State *state);
void state_clear(State *state);
/* Leaves the walk on the side where `condition` holds, and returns the other. */
State walk_fork(Walker *walk, AgogeExpr condition);
void walk_swap(Walker *walk, State *other);
/* These two use up their states. */
void walk_merge(Walker *walk, State *other, CXCursor where);
void walk_merge_all(Walker *walk, GArray *states, CXCursor where);

/* real.c: floating point. Operands may be integers too. */
Value real_literal(CXCursor cursor);
/* AGOGE_OP_SELECT gives either operand. */
Value real_apply(Walker *walk, AgogeOp op, Value first, Value second);
/* A vector of `head`, which has so many lanes, and then `next`. */
Value real_append(Walker *walk, Value head, unsigned n_lanes, Value next);
/* The result of a function that is not understood: it keeps only what the two were made from. */
Value real_blend(Walker *walk, Value a, Value b);
Value real_round(Value value, double (*round_to_whole)(double));
Value real_convert(Walker *walk, Value value, CXType type);

/* memory.c: reading and writing. */
typedef struct {
    unsigned memory;   /* a fixed array */
    AgogeExpr unknown; /* stands for what was loaded from it */
} TableLoad;

/* Bounds those loads after the walk, when it shows which arrays are written. */
void walk_bound_table_loads(Walker *walk);
AgogeSpot walk_spot(Walker *walk, CXCursor cursor);
Value walk_advance(Walker *walk, Value pointer, AgogeExpr count, int64_t size);
Value walk_fixed_array(Walker *walk, CXCursor declaration);
Value walk_load(Walker *walk, Value pointer, CXType type);
/* Completes `access` from the pointer and the state, and records it. */
void walk_access(Walker *walk, Value pointer, AgogeBodyAccess access, CXCursor where);
/* Whatever `value` points into may be read and written anywhere. */
void walk_escape(Walker *walk, Value value, CXCursor where);
/* From now on the variable may hold anything, as after `&x`. */
void walk_expose(Walker *walk, unsigned variable, CXCursor where);
/* Notes that `value` is compared or scaled. If it is what a buffer first held, as in
 * `best[0] = min(best[0], x)`, then it matters what that buffer starts as. */
void walk_weigh(Walker *walk, Value value);
/* Records what an expression has come to, or that a loop has begun, if the rewriter asks. */
void walk_sight(Walker *walk, CXCursor cursor, Value value);
Value walk_read(Walker *walk, Lvalue target, CXCursor cursor);
void walk_write(Walker *walk, Lvalue target, Value value, CXCursor cursor);

/* The syntax tree, from the leaves up. */
Lvalue walk_lvalue(Walker *walk, CXCursor cursor);
Value walk_value(Walker *walk, CXCursor cursor);
AgogeExpr walk_condition(Walker *walk, CXCursor cursor);
Value walk_lanes(Walker *walk, AgogeOp op, Value a, Value b);
/* Whether a lane of a vector comparison, or its like, has its top bit set. */
AgogeExpr walk_lane_is_set(Walker *walk, AgogeExpr lane);
Lvalue walk_unary(Walker *walk, CXCursor cursor, CXCursor operand);
Value walk_binary(Walker *walk, CXCursor cursor, CXCursor left, CXCursor right);
Value walk_call(Walker *walk, CXCursor call);
void walk_statement(Walker *walk, CXCursor cursor);
void walk_loop(Walker *walk, CXCursor cursor);
Value walk_function(Walker *walk, CXCursor definition, const Value *arguments, unsigned count);
/* Clears the variables that these statements declare, so that they are not merged. */
void walk_end_scope(Walker *walk, const CXCursor *statements, unsigned count);
/* After a loop or a switch, the path is again the one that led into it. If a `return` was met
 * inside, only some work-items go on, so an unknown condition is added. */
void walk_resume(Walker *walk, AgogeExpr entry, unsigned n_returns_before);

/* False once a limit is passed. Otherwise lower `depth` again when done. */
bool walk_descend(Walker *walk, CXCursor cursor);
void walk_give_up(Walker *walk, CXCursor where);

/* loop.c: says what an unknown stands for. */
void walk_define(Walker *walk, AgogeExpr placeholder, AgogeExpr meaning);
/* `expr` with the placeholders of finished loops filled in. `done` remembers the answers. */
AgogeExpr walk_resolve(Walker *walk, AgogeExpr expr, GHashTable *done);
