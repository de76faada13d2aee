#include "model/expression.h"

#include <math.h>
#include <string.h>

#include "model/error.h"
#include "model/number.h"

AgogeExpression *agoge_expression_ref(const AgogeExpression *expression)
{
    return expression ? g_atomic_rc_box_acquire((AgogeExpression *)expression) : NULL;
}

static void expression_clear(gpointer data)
{
    AgogeExpression *expression = data;

    for (unsigned i = 0; i < expression->n_nodes; i++) {
        g_free(expression->nodes[i].name);
        g_free(expression->nodes[i].member);
    }
    g_free(expression->nodes);
    g_free(expression->items);
    g_free(expression->text);
    g_clear_error(&expression->problem);
}

void agoge_expression_unref(AgogeExpression *expression)
{
    if (expression)
        g_atomic_rc_box_release_full(expression, expression_clear);
}

bool agoge_expression_mentions(const AgogeExpression *expression, const char *name)
{
    for (unsigned i = 0; expression && i < expression->n_nodes; i++) {
        if (expression->nodes[i].name && (!name || g_str_equal(expression->nodes[i].name, name)))
            return true;
    }
    return false;
}

const char *agoge_expression_get_name(const AgogeExpression *expression, unsigned item)
{
    if (expression->problem || item >= expression->n_items)
        return NULL;
    const AgogeExpressionNode *root = &expression->nodes[expression->items[item].root];
    return root->member ? NULL : root->name;
}

static AgogeOperand whole(double value)
{
    return (AgogeOperand){value, true};
}

static AgogeOperand apply(AgogeExpressionOp op, double a, double b, bool are_integers)
{
    switch (op) {
    case AGOGE_EXPR_NEGATE:
        return (AgogeOperand){-a, are_integers};
    case AGOGE_EXPR_ABS:
        return (AgogeOperand){fabs(a), are_integers};
    case AGOGE_EXPR_CEIL:
        return whole(ceil(a));
    case AGOGE_EXPR_FLOOR:
        return whole(floor(a));
    case AGOGE_EXPR_SQRT:
        return (AgogeOperand){sqrt(a), false};
    case AGOGE_EXPR_LOG2:
        return (AgogeOperand){log2(a), false};
    case AGOGE_EXPR_MIN:
        return (AgogeOperand){fmin(a, b), are_integers};
    case AGOGE_EXPR_MAX:
        return (AgogeOperand){fmax(a, b), are_integers};
    case AGOGE_EXPR_OR:
        return whole(a != 0 || b != 0);
    case AGOGE_EXPR_AND:
        return whole(a != 0 && b != 0);
    case AGOGE_EXPR_EQUAL:
        return whole(a == b);
    case AGOGE_EXPR_UNEQUAL:
        return whole(a != b);
    case AGOGE_EXPR_LESS:
        return whole(a < b);
    case AGOGE_EXPR_GREATER:
        return whole(a > b);
    case AGOGE_EXPR_AT_MOST:
        return whole(a <= b);
    case AGOGE_EXPR_AT_LEAST:
        return whole(a >= b);
    case AGOGE_EXPR_SHIFT_LEFT:
        return whole(floor(a * exp2(b)));
    case AGOGE_EXPR_SHIFT_RIGHT:
        return whole(floor(a / exp2(b)));
    case AGOGE_EXPR_ADD:
        return (AgogeOperand){a + b, are_integers};
    case AGOGE_EXPR_SUBTRACT:
        return (AgogeOperand){a - b, are_integers};
    case AGOGE_EXPR_MULTIPLY:
        return (AgogeOperand){a * b, are_integers};
    case AGOGE_EXPR_DIVIDE:
        return (AgogeOperand){are_integers ? trunc(a / b) : a / b, are_integers};
    case AGOGE_EXPR_DIVIDE_EXACTLY:
        return (AgogeOperand){a / b, are_integers && fmod(a, b) == 0};
    case AGOGE_EXPR_REMAINDER:
        return (AgogeOperand){fmod(a, b), are_integers};
    default:
        g_assert_not_reached();
    }
}

/* `known` has the values of the nodes before this one. */
static bool evaluate_node(const AgogeExpressionNode *node, const AgogeExpressionScope *scope,
                          const AgogeOperand *known, AgogeOperand *value, GError **error)
{
    AgogeExpressionOp op = node->op;

    *value = node->number;
    if (op == AGOGE_EXPR_NUMBER || op == AGOGE_EXPR_NAME)
        return !node->name || scope->look_up(node->name, node->member, value, scope->data, error);

    AgogeOperand a = known[node->left];
    AgogeOperand b = op >= AGOGE_EXPR_MIN ? known[node->right] : a;
    if (op >= AGOGE_EXPR_DIVIDE && b.value == 0 && !(scope->is_skipping && *scope->is_skipping))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "division by zero");
    if (op == AGOGE_EXPR_DIVIDE && scope->divides_exactly)
        op = AGOGE_EXPR_DIVIDE_EXACTLY;
    *value = apply(op, a.value, b.value, a.is_integer && b.is_integer);
    return true;
}

/* Returns the node that fails, or NULL. */
static const AgogeExpressionNode *evaluate_nodes(const AgogeExpression *expression,
                                                 const AgogeExpressionScope *scope,
                                                 AgogeOperand *known, GError **error)
{
    const AgogeExpressionNode *nodes = expression->nodes, *failed = NULL;
    bool was_skipping = scope->is_skipping && *scope->is_skipping;
    unsigned resume = 0; /* the nodes before this one are a skipped operand */

    for (unsigned i = 0; !failed && i < expression->n_nodes; i++) {
        if (scope->is_skipping)
            *scope->is_skipping = was_skipping || i < resume;
        else if (i < resume)
            continue;
        if (!evaluate_node(&nodes[i], scope, known, &known[i], error))
            failed = &nodes[i];
        else if ((known[i].value != 0) == (nodes[nodes[i].shortcut].op == AGOGE_EXPR_OR))
            resume = MAX(resume, nodes[i].shortcut);
    }
    if (scope->is_skipping)
        *scope->is_skipping = was_skipping;
    return failed;
}

static size_t blame_column(const AgogeExpression *expression, unsigned column, GError **error)
{
    g_prefix_error(error, "at column %u of '%.80s': ", column, expression->text);
    return 0;
}

size_t agoge_expression_evaluate(const AgogeExpression *expression,
                                 const AgogeExpressionScope *scope, AgogeOperand *values,
                                 size_t capacity, GError **error)
{
    g_assert(capacity > 0);
    if (expression->problem) {
        agoge_fail_as(error, expression->problem);
        return 0;
    }
    if (expression->n_items > capacity) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "there are too many values");
        return blame_column(expression, expression->items[capacity - 1].end_column, error);
    }

    g_autofree AgogeOperand *known = g_new0(AgogeOperand, expression->n_nodes);
    const AgogeExpressionNode *failed = evaluate_nodes(expression, scope, known, error);
    if (failed)
        return blame_column(expression, failed->column, error);
    for (unsigned i = 0; i < expression->n_items; i++)
        values[i] = known[expression->items[i].root];
    return expression->n_items;
}

bool agoge_operand_parse(const char *text, AgogeOperand *operand)
{
    if (!text || !agoge_number_parse(text, AGOGE_DOUBLE, &operand->value, NULL))
        return false;
    operand->is_integer = !strchr(text, '.') && operand->value == floor(operand->value) &&
                          fabs(operand->value) <= AGOGE_LARGEST_EXACT;
    return true;
}

/* As the compiler reads it: 010 is 8, and 1e3 is no integer. */
static bool parse_literal(const char *text, AgogeOperand *operand)
{
    char *end, *end_of_integer;
    double integer = (double)g_ascii_strtoll(text, &end_of_integer, 0);

    operand->value = g_ascii_strtod(text, &end);
    operand->is_integer = end == end_of_integer;
    if (operand->is_integer && fabs(operand->value) <= AGOGE_LARGEST_EXACT)
        operand->value = integer;
    return end != text && strspn(end, "uUlLfF") == strlen(end);
}

bool agoge_look_up_define(const char *const *defines, const char *name, AgogeOperand *operand)
{
    size_t length = strlen(name);
    bool is_found = false;

    for (; *defines; defines++) {
        if (g_str_has_prefix(*defines, name) && (*defines)[length] == '=')
            is_found = parse_literal(*defines + length + 1, operand);
    }
    return is_found;
}
