/* Arithmetic over named values, as in a size mark or a project: `ceil(n / 256) * 256, u.y - 2`.
 * It has C's + - * / % << >> < <= > >= == != && ||, and len, min, max, abs, ceil, floor, sqrt and
 * log2. Integers divide as in C, except inside the last four, so that ceil(n / 256) means what it
 * says. An expression is parsed once, never changes, and is reference-counted. */
#pragma once

#include <agoge/agoge.h>

/* Whole numbers are exact up to this. */
#define AGOGE_LARGEST_EXACT 0x1p53

typedef struct {
    double value;
    bool is_integer;
} AgogeOperand;

typedef enum {
    AGOGE_EXPR_NUMBER,
    AGOGE_EXPR_NAME,

    /* With a left operand alone. */
    AGOGE_EXPR_NEGATE,
    AGOGE_EXPR_ABS,
    AGOGE_EXPR_CEIL,
    AGOGE_EXPR_FLOOR,
    AGOGE_EXPR_SQRT,
    AGOGE_EXPR_LOG2,

    AGOGE_EXPR_MIN,
    AGOGE_EXPR_MAX,
    AGOGE_EXPR_OR,
    AGOGE_EXPR_AND,
    AGOGE_EXPR_EQUAL,
    AGOGE_EXPR_UNEQUAL,
    AGOGE_EXPR_LESS,
    AGOGE_EXPR_GREATER,
    AGOGE_EXPR_AT_MOST,
    AGOGE_EXPR_AT_LEAST,
    AGOGE_EXPR_SHIFT_LEFT,
    AGOGE_EXPR_SHIFT_RIGHT,
    AGOGE_EXPR_ADD,
    AGOGE_EXPR_SUBTRACT,
    AGOGE_EXPR_MULTIPLY,
    AGOGE_EXPR_DIVIDE,
    AGOGE_EXPR_DIVIDE_EXACTLY, /* inside ceil() and the like */
    AGOGE_EXPR_REMAINDER,
} AgogeExpressionOp;

typedef struct {
    AgogeExpressionOp op;
    unsigned column;
    unsigned left, right; /* the operands' positions among the nodes, which are before its own */
    unsigned shortcut;    /* the && or || whose left operand it is, or 0 */
    AgogeOperand number;
    char *name;
    char *member; /* NULL for `name`, "x" for `name.x` and "len" for `len(name)` */
} AgogeExpressionNode;

/* One of the items between commas. */
typedef struct {
    unsigned root;       /* its last node */
    unsigned end_column; /* of what follows it */
} AgogeExpressionItem;

typedef struct {
    char *text;
    GError *problem; /* why the text is no expression, or NULL. Evaluating it says so */
    unsigned n_nodes;
    AgogeExpressionNode *nodes;
    unsigned n_items;
    AgogeExpressionItem *items;
} AgogeExpression;

/* Never NULL: a slip in a part of a project that does not run must not keep the rest from it. */
AgogeExpression *agoge_expression_new(const char *text);

/* The same, but it also takes sizes that are written as 64x64. */
AgogeExpression *agoge_expression_new_for_sizes(const char *text);

/* Both take NULL. */
AgogeExpression *agoge_expression_ref(const AgogeExpression *expression);
void agoge_expression_unref(AgogeExpression *expression);

/* Whether it looks this name up, or with a NULL name any. The expression may be NULL. */
bool agoge_expression_mentions(const AgogeExpression *expression, const char *name);

/* The name that an item consists of, or NULL if there is more to it. */
const char *agoge_expression_get_name(const AgogeExpression *expression, unsigned item);

typedef bool (*AgogeLookup)(const char *name, const char *member, AgogeOperand *operand, void *data,
                            GError **error);

/* What an expression is evaluated in. */
typedef struct {
    AgogeLookup look_up;
    void *data;
    bool divides_exactly; /* 1 / 2 is 0.5 */

    /* If not NULL, names are looked up even in an operand that && or || skips, so that a slip there
     * is found. This is true meanwhile, and then a division by zero is no error. */
    bool *is_skipping;
} AgogeExpressionScope;

/* Gives one value for each item, and returns how many; 0 on an error, which names the column. */
size_t agoge_expression_evaluate(const AgogeExpression *expression,
                                 const AgogeExpressionScope *scope, AgogeOperand *values,
                                 size_t capacity, GError **error);

/* False unless `text` (may be NULL) is one number, as a value spells it. */
bool agoge_operand_parse(const char *text, AgogeOperand *operand);

/* The number that a list of NAME=V gives a name; false if there is none. */
bool agoge_look_up_define(const char *const *defines, const char *name, AgogeOperand *operand);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeExpression, agoge_expression_unref)
