/* What a kernel's body does to memory: every access, with its offset and the condition under which
 * it happens, as integer expressions of work-item ids, arguments and loop counts. The account is
 * sound: what was not understood is AGOGE_OP_UNKNOWN, which stands for any value. */
#pragma once

#include <agoge/array.h>

#include "model/signature.h"

#define AGOGE_MAX_NODES 20000
#define AGOGE_MAX_NODE_DEPTH 400

/* An index into the nodes. A node's operands come before it; unused ones are 0. */
typedef uint32_t AgogeExpr;

enum {
    AGOGE_EXPR_ZERO, /* every body starts with these two constants */
    AGOGE_EXPR_ONE,
};

/* Results wrap around to the node's type. Conditions are 0 or 1. */
typedef enum {
    AGOGE_OP_CONSTANT, /* `value` */
    AGOGE_OP_UNKNOWN,  /* `value` tells one from another */
    AGOGE_OP_TRIP,     /* how often loop `value` has gone round so far */

    AGOGE_OP_GLOBAL_ID, /* these seven: in dimension `value` */
    AGOGE_OP_LOCAL_ID,
    AGOGE_OP_GROUP_ID,
    AGOGE_OP_GLOBAL_SIZE,
    AGOGE_OP_LOCAL_SIZE,
    AGOGE_OP_GROUP_COUNT,
    AGOGE_OP_GLOBAL_OFFSET,

    AGOGE_OP_IMAGE_SIZE, /* of parameter `value`, along the axis that constant a names */
    AGOGE_OP_LOAD,       /* at byte a of parameter `value`, a scalar or a buffer never written */

    AGOGE_OP_CAST,
    AGOGE_OP_ADD,
    AGOGE_OP_SUBTRACT,
    AGOGE_OP_MULTIPLY,
    AGOGE_OP_DIVIDE,
    AGOGE_OP_REMAINDER,
    AGOGE_OP_SHIFT_LEFT,
    AGOGE_OP_SHIFT_RIGHT,
    AGOGE_OP_AND,
    AGOGE_OP_OR,
    AGOGE_OP_XOR,
    AGOGE_OP_MIN,
    AGOGE_OP_MAX,
    AGOGE_OP_SELECT, /* c ? a : b */

    AGOGE_OP_LESS, /* conditions, from here on */
    AGOGE_OP_EQUAL,
    AGOGE_OP_NOT,
    AGOGE_OP_BOTH,
    AGOGE_OP_EITHER,
    AGOGE_N_OPS,
} AgogeOp;

/* Hints tell inference what an argument is for. Each is stored as an unknown node that no access
 * uses: operand a is its subject, and operand b a constant with one of these values. */
typedef enum {
    AGOGE_HINT_REAL,         /* an argument is converted to floating point */
    AGOGE_HINT_MEETS_ID,     /* and is there combined with an id */
    AGOGE_HINT_UNUSED,       /* a component of an argument is never looked at */
    AGOGE_HINT_DIGIT,        /* `i / w` or `i % w` of an id, where the kernel has both */
    AGOGE_HINT_WEIGHED,      /* the initial contents of buffer a are compared or scaled */
    AGOGE_HINT_RESAMPLED,    /* image a is read at scaled coordinates, as in `x * zoom` */
    AGOGE_HINT_INTERPOLATED, /* image a is read at floats; its accesses only come near */
} AgogeHint;

typedef struct {
    uint16_t op;   /* AgogeOp */
    uint16_t type; /* an integer AgogeScalar */
    AgogeExpr a, b, c;
    int64_t value;
} AgogeNode;

/* Whether a buffer parameter is not null. That is an unknown until the launch, and its `value` is
 * the complement of the parameter's index. */
static inline bool agoge_node_tests_pointer(const AgogeNode *node)
{
    return node->op == AGOGE_OP_UNKNOWN && node->value < 0;
}

typedef enum {
    AGOGE_ATOMIC_NONE,
    AGOGE_ATOMIC_ADD, /* also subtract, increment and decrement */
    AGOGE_ATOMIC_MIN,
    AGOGE_ATOMIC_MAX,
    AGOGE_ATOMIC_AND,
    AGOGE_ATOMIC_OR,
    AGOGE_ATOMIC_XOR,
    AGOGE_ATOMIC_EXCHANGE, /* and whatever else depends on the order */
} AgogeAtomic;

/* `file` indexes the body's names. */
typedef struct {
    uint32_t file, line, column;
} AgogeSpot;

#define AGOGE_NO_LOOP UINT32_MAX

/* One access. For an image there is one for each coordinate. */
typedef struct {
    uint32_t memory;  /* a parameter's index, or n_params plus that of a fixed array */
    AgogeExpr offset; /* in bytes; for an image, the coordinate */
    uint32_t size;    /* in bytes; 1 for an image */
    uint32_t axis;    /* of an image */
    AgogeExpr guard;
    uint32_t loop;   /* the innermost one around it, or AGOGE_NO_LOOP */
    uint32_t use;    /* AgogeUse */
    uint32_t atomic; /* AgogeAtomic */
    uint32_t uses_result;
    AgogeSpot spot;
} AgogeBodyAccess;

typedef struct {
    uint32_t parent; /* an earlier loop, or AGOGE_NO_LOOP */
    AgogeExpr trip;
    AgogeExpr again; /* whether another round follows this one */
} AgogeLoop;

/* An array that the source declares. */
typedef struct {
    uint32_t name;  /* indexes the body's names */
    uint32_t space; /* AgogeSpace */
    uint32_t element_size;
    uint32_t rank;
    uint32_t size[4]; /* x first */
} AgogeFixedArray;

/* The dimensions in which a work-item function is called, as bits. */
typedef struct {
    uint32_t global_id, local_id, group_id, global_size, local_size, group_count;
} AgogeCalls;

typedef struct {
    uint32_t n_params;
    AgogeCalls calls;
    AgogeSpot barrier; /* the first call that a whole work-group makes together; else line 0 */
    AgogeSpot gave_up; /* where the reading stopped, after which every pointer may go anywhere */
    AgogeExpr barrier_guard; /* what a work-item must meet to reach all such calls */
} AgogeBodyOutline;

struct AgogeBody {
    AgogeBodyOutline outline;
    size_t n_nodes, n_accesses, n_loops, n_arrays, n_names;
    AgogeNode *nodes;
    AgogeBodyAccess *accesses;
    AgogeLoop *loops;
    AgogeFixedArray *arrays;
    char **names;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their variables. */
#define for_each_node(node, body) \
    for (const AgogeNode *node = (body)->nodes; node < (body)->nodes + (body)->n_nodes; node++)

#define for_each_access(access, owner)                      \
    for (const AgogeBodyAccess *access = (owner)->accesses; \
         access < (owner)->accesses + (owner)->n_accesses; access++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Tables of plain numbers with no padding travel as bytes. The second reads a tuple's child. */
GVariant *agoge_table_to_variant(const void *rows, size_t size);
void *agoge_table_from_variant(GVariant *variant, size_t index, size_t row_size, size_t *count);

void agoge_body_free(AgogeBody *body);

/* A floating reference. */
GVariant *agoge_body_to_variant(const AgogeBody *body);

/* NULL if the variant is damaged, or belongs to a kernel with another count of parameters. */
AgogeBody *agoge_body_from_variant(GVariant *variant, size_t n_params);

/* Whether an index, a guard or a loop's end is taken from the parameter. */
bool agoge_body_loads_from(const AgogeBody *body, size_t param);

/* Whether it only stands for a pointer that the analyzer lost track of. */
bool agoge_body_is_escape(const AgogeBody *body, const AgogeBodyAccess *access);

/* For the hints that are about a parameter as a whole. */
bool agoge_body_has_hint(const AgogeBody *body, AgogeHint hint, const AgogeParam *param);

/* The place borrows its file name from the body. */
AgogePlace agoge_body_get_place(const AgogeBody *body, AgogeSpot spot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBody, agoge_body_free)
