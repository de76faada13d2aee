/* From the text of an expression to its tree, by precedence climbing. */
#include <math.h>
#include <string.h>

#include "model/error.h"
#include "model/expression.h"
#include "model/text.h"

#define DEEPEST_NESTING 64

typedef struct {
    const char *text;
    const char *at;
    GArray *nodes;
    unsigned depth;
    bool divides_exactly;
    GError **error;
} ExpressionParser;

typedef struct {
    const char *sign;
    AgogeExpressionOp op;
    int precedence;
} Operator;

/* Longer signs come first, so that << is not taken for <. */
static const Operator operators[] = {
    {"||", AGOGE_EXPR_OR, 1},         {"&&", AGOGE_EXPR_AND, 2},
    {"==", AGOGE_EXPR_EQUAL, 3},      {"!=", AGOGE_EXPR_UNEQUAL, 3},
    {"<<", AGOGE_EXPR_SHIFT_LEFT, 5}, {">>", AGOGE_EXPR_SHIFT_RIGHT, 5},
    {"<=", AGOGE_EXPR_AT_MOST, 4},    {">=", AGOGE_EXPR_AT_LEAST, 4},
    {"<", AGOGE_EXPR_LESS, 4},        {">", AGOGE_EXPR_GREATER, 4},
    {"+", AGOGE_EXPR_ADD, 6},         {"-", AGOGE_EXPR_SUBTRACT, 6},
    {"*", AGOGE_EXPR_MULTIPLY, 7},    {"/", AGOGE_EXPR_DIVIDE, 7},
    {"%", AGOGE_EXPR_REMAINDER, 7},
};

static const char *const function_names[] = {"len",   "min",  "max",  "abs", "ceil",
                                             "floor", "sqrt", "log2", NULL};
static const AgogeExpressionOp function_ops[] = {AGOGE_EXPR_NAME, AGOGE_EXPR_MIN,  AGOGE_EXPR_MAX,
                                                 AGOGE_EXPR_ABS,  AGOGE_EXPR_CEIL, AGOGE_EXPR_FLOOR,
                                                 AGOGE_EXPR_SQRT, AGOGE_EXPR_LOG2};

/* Each `parse` function leaves the root of what it has read as the last node. */
static bool parse_binary(ExpressionParser *parser, int precedence);

static unsigned column_of(const ExpressionParser *parser, const char *at)
{
    return (unsigned)(at - parser->text) + 1;
}

static unsigned last_node(const ExpressionParser *parser)
{
    return parser->nodes->len - 1;
}

static bool add_node(ExpressionParser *parser, const char *at, AgogeExpressionNode node)
{
    node.column = column_of(parser, at);
    g_array_append_val(parser->nodes, node);
    return true;
}

static bool fail_at(ExpressionParser *parser, const char *at, const char *message)
{
    return agoge_fail(parser->error, AGOGE_ERROR_INPUT, "at column %u of '%.80s': %s",
                      column_of(parser, at), parser->text, message);
}

static const char *peek(ExpressionParser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return parser->at;
}

static bool accept(ExpressionParser *parser, char sign)
{
    bool is_next = *peek(parser) == sign;
    parser->at += is_next;
    return is_next;
}

static bool close_parenthesis(ExpressionParser *parser)
{
    return accept(parser, ')') || fail_at(parser, parser->at, "')' is missing");
}

/* NULL, with an error, if none is next. */
static char *take_name(ExpressionParser *parser)
{
    const char *start = peek(parser);
    while (g_ascii_isalnum(*parser->at) || *parser->at == '_' || (guchar)*parser->at >= 0x80)
        parser->at++;
    if (parser->at > start)
        return g_strndup(start, parser->at - start);
    fail_at(parser, start, "a number or a name is missing");
    return NULL;
}

static bool parse_arguments(ExpressionParser *parser, const char *at, AgogeExpressionOp op)
{
    bool divided_exactly = parser->divides_exactly;

    if (op == AGOGE_EXPR_NAME) {
        char *array = take_name(parser);
        return array &&
               add_node(parser, at,
                        (AgogeExpressionNode){op, .name = array, .member = g_strdup("len")});
    }

    parser->divides_exactly |= op >= AGOGE_EXPR_CEIL && op <= AGOGE_EXPR_LOG2;
    if (!parse_binary(parser, 0))
        return false;
    parser->divides_exactly = divided_exactly;
    if (op != AGOGE_EXPR_MIN && op != AGOGE_EXPR_MAX)
        return add_node(parser, at, (AgogeExpressionNode){op, .left = last_node(parser)});

    while (accept(parser, ',')) {
        unsigned left = last_node(parser);
        if (!parse_binary(parser, 0))
            return false;
        add_node(parser, at, (AgogeExpressionNode){op, .left = left, .right = last_node(parser)});
    }
    return true;
}

static bool parse_call(ExpressionParser *parser, const char *at, const char *name)
{
    for (size_t i = 0; function_names[i]; i++) {
        if (g_str_equal(name, function_names[i]))
            return parse_arguments(parser, at, function_ops[i]) && close_parenthesis(parser);
    }
    g_autofree char *hint = agoge_hint(name, function_names, "there are");
    g_autofree char *message = g_strdup_printf("there is no function '%s'%s", name, hint);
    return fail_at(parser, at, message);
}

static bool parse_name(ExpressionParser *parser)
{
    const char *at = peek(parser);
    g_autofree char *name = take_name(parser);
    char *member = NULL;

    if (name && accept(parser, '('))
        return parse_call(parser, at, name);
    if (!name || (accept(parser, '.') && !(member = take_name(parser))))
        return false;
    return add_node(
        parser, at,
        (AgogeExpressionNode){AGOGE_EXPR_NAME, .name = g_steal_pointer(&name), .member = member});
}

static bool parse_operand(ExpressionParser *parser)
{
    const char *start = peek(parser);

    if (accept(parser, '('))
        return parse_binary(parser, 0) && close_parenthesis(parser);
    if (accept(parser, '-'))
        return parse_binary(parser, G_MAXINT) &&
               add_node(parser, start,
                        (AgogeExpressionNode){AGOGE_EXPR_NEGATE, .left = last_node(parser)});
    if (!g_ascii_isdigit(*start) && !(*start == '.' && g_ascii_isdigit(start[1])))
        return parse_name(parser);

    char *end;
    double value = g_ascii_strtod(start, &end);
    bool is_integer = !memchr(start, '.', end - start) && value == floor(value);
    parser->at = end + strspn(end, "uUlLfF");
    return add_node(parser, start,
                    (AgogeExpressionNode){AGOGE_EXPR_NUMBER, .number = {value, is_integer}});
}

static const Operator *peek_operator(ExpressionParser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (g_str_has_prefix(peek(parser), operators[i].sign))
            return &operators[i];
    }
    return NULL;
}

/* Takes the operators that bind more tightly than `precedence`. */
static bool parse_binary(ExpressionParser *parser, int precedence)
{
    if (++parser->depth > DEEPEST_NESTING)
        return fail_at(parser, parser->at, "the expression is nested too deeply");
    if (!parse_operand(parser))
        return false;

    for (const Operator *next; (next = peek_operator(parser)) && next->precedence > precedence;) {
        const char *at = parser->at;
        AgogeExpressionNode node = {next->op, .left = last_node(parser)};

        parser->at += strlen(next->sign);
        if (!parse_binary(parser, next->precedence))
            return false;
        if (node.op == AGOGE_EXPR_DIVIDE && parser->divides_exactly)
            node.op = AGOGE_EXPR_DIVIDE_EXACTLY;
        node.right = last_node(parser);
        add_node(parser, at, node);
        if (node.op == AGOGE_EXPR_AND || node.op == AGOGE_EXPR_OR)
            g_array_index(parser->nodes, AgogeExpressionNode, node.left).shortcut =
                last_node(parser);
    }
    parser->depth--;
    return true;
}

static void parse_items(ExpressionParser *parser, GArray *items)
{
    do {
        if (!parse_binary(parser, 0))
            return;
        AgogeExpressionItem item = {last_node(parser), column_of(parser, peek(parser))};
        g_array_append_val(items, item);
    } while (accept(parser, ','));

    if (*parser->at == '#')
        agoge_fail(parser->error, AGOGE_ERROR_INPUT, "a comment needs a line of its own");
    else if (*parser->at)
        fail_at(parser, parser->at, "an operator is missing");
}

AgogeExpression *agoge_expression_new(const char *text)
{
    AgogeExpression *expression = g_atomic_rc_box_new0(AgogeExpression);
    GArray *items = g_array_new(FALSE, FALSE, sizeof(AgogeExpressionItem));
    ExpressionParser parser = {text, text, g_array_new(FALSE, FALSE, sizeof(AgogeExpressionNode)),
                               .error = &expression->problem};

    parse_items(&parser, items);
    expression->text = g_strdup(text);
    expression->n_nodes = parser.nodes->len;
    expression->nodes = (AgogeExpressionNode *)g_array_free(parser.nodes, FALSE);
    expression->n_items = items->len;
    expression->items = (AgogeExpressionItem *)g_array_free(items, FALSE);
    return expression;
}

AgogeExpression *agoge_expression_new_for_sizes(const char *text)
{
    g_autofree char *listed = g_strdup(text);
    if (agoge_shape_parse(text, &(AgogeShape){0}, NULL))
        g_strdelimit(listed, "xX", ',');

    AgogeExpression *expression = agoge_expression_new(listed);
    g_strlcpy(expression->text, text, strlen(text) + 1); /* messages quote it as it was written */
    return expression;
}
