#include "tools/export/c-index.h"

#include <inttypes.h>
#include <string.h>

#include "model/text.h"

/* A larger constant is a hash's, or a negative number without its sign. */
#define LARGEST_CONSTANT (1 << 24)

const char *agoge_index_format(AgogeIndexWriter *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = agoge_format_va(format, args);
    va_end(args);
    return g_string_chunk_insert(writer->texts, text);
}

static const char *give_up(AgogeIndexWriter *writer)
{
    writer->is_understood = false;
    return "0";
}

const AgogeNode *agoge_index_get_node(const AgogeBody *body, AgogeExpr expr)
{
    const AgogeNode *node = &body->nodes[expr];

    while (node->op == AGOGE_OP_CAST && agoge_scalar_get_size(node->type) >= sizeof(int32_t))
        node = &body->nodes[node->a];
    return node;
}

bool agoge_index_is_variable(const AgogeNode *node)
{
    return node->op >= AGOGE_OP_TRIP && node->op <= AGOGE_OP_GROUP_ID;
}

bool agoge_index_subtracts(AgogeIndexWriter *writer, AgogeExpr expr)
{
    const AgogeNode *node = agoge_index_get_node(writer->body, expr);

    if (++writer->effort > AGOGE_INDEX_MOST_EFFORT)
        give_up(writer);
    if (!writer->is_understood || node->op < AGOGE_OP_CAST)
        return node->op == AGOGE_OP_CONSTANT && node->value < 0;
    return node->op == AGOGE_OP_SUBTRACT || agoge_index_subtracts(writer, node->a) ||
           agoge_index_subtracts(writer, node->b);
}

const char *agoge_index_spell_size(AgogeIndexWriter *writer, AgogeOp op, int64_t dimension)
{
    const AgogePlan *plan = writer->export->plan;
    size_t required = agoge_plan_get_kernel(plan)->required_local[dimension % 3];

    if (dimension >= agoge_plan_get_grid(plan)->rank)
        return op == AGOGE_OP_GLOBAL_OFFSET ? "0" : "1";
    if (op == AGOGE_OP_GROUP_COUNT)
        return agoge_index_format(writer, "(%s / most(%s, 1))",
                                  agoge_index_spell_size(writer, AGOGE_OP_GLOBAL_SIZE, dimension),
                                  agoge_index_spell_size(writer, AGOGE_OP_LOCAL_SIZE, dimension));
    if (op == AGOGE_OP_LOCAL_SIZE && required)
        return agoge_index_format(writer, "%zu", required);
    writer->needs_local |= op == AGOGE_OP_LOCAL_SIZE;
    return agoge_index_format(writer, "ARG(%s[%d])",
                              op == AGOGE_OP_LOCAL_SIZE    ? "local_size"
                              : op == AGOGE_OP_GLOBAL_SIZE ? "global_size"
                                                           : "global_offset",
                              (int)dimension);
}

static const char *spell_variable(AgogeIndexWriter *writer, const AgogeNode *node)
{
    if (node->op == AGOGE_OP_TRIP)
        return agoge_index_format(writer, "round%d", (int)node->value + 1);
    return agoge_index_format(writer, "%s%c",
                              node->op == AGOGE_OP_LOCAL_ID   ? "item_"
                              : node->op == AGOGE_OP_GROUP_ID ? "group_"
                                                              : "",
                              "xyz"[node->value % 3]);
}

static const char *spell_argument(AgogeIndexWriter *writer, const AgogeNode *node)
{
    const AgogeExported *argument = &writer->export->arguments[node->value];
    const AgogeType *type = argument->param->type;
    const AgogeNode *where = &writer->body->nodes[node->a];

    if (node->op == AGOGE_OP_IMAGE_SIZE)
        return agoge_index_format(writer, "ARG(%s[%d])", argument->size, (int)where->value);
    if (argument->param->kind != AGOGE_KIND_SCALAR || type->kind != AGOGE_TYPE_NUMBER ||
        type->width != 1 || type->scalar != node->type)
        return give_up(writer);
    return agoge_index_format(writer, "ARG(%s)", argument->name);
}

const char *agoge_index_add(AgogeIndexWriter *writer, const char *text, int64_t number)
{
    gint64 known;

    if (g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &known, NULL))
        return agoge_index_format(writer, "%" PRId64, (int64_t)known + number);

    const char *last = strrchr(text, ' ');
    if (last && strchr("+-", last[-1]) &&
        g_ascii_string_to_signed(last + 1, 10, 0, G_MAXINT32, &known, NULL)) {
        number += last[-1] == '-' ? -known : known;
        text = agoge_index_format(writer, "%.*s", (int)(last - text) - 2, text);
    }
    return number ? agoge_index_format(writer, "%s %c %" PRId64, text, number < 0 ? '-' : '+',
                                       ABS(number))
                  : text;
}

const char *agoge_index_spell_term(AgogeIndexWriter *writer, AgogeExpr expr)
{
    AgogeOp op = agoge_index_get_node(writer->body, expr)->op;
    const char *text = agoge_index_spell(writer, expr);
    bool is_loose = op == AGOGE_OP_ADD || op == AGOGE_OP_SUBTRACT || op == AGOGE_OP_DIVIDE;

    return is_loose ? agoge_index_format(writer, "(%s)", text) : text;
}

static const char *spell_operation(AgogeIndexWriter *writer, const AgogeNode *node)
{
    const AgogeNode *right = agoge_index_get_node(writer->body, node->b);
    bool is_by_constant = right->op == AGOGE_OP_CONSTANT && ABS(right->value) <= LARGEST_CONSTANT;

    if (node->op == AGOGE_OP_ADD && is_by_constant)
        return agoge_index_add(writer, agoge_index_spell(writer, node->a), right->value);
    if (node->op == AGOGE_OP_ADD)
        return agoge_index_format(writer, "%s + %s", agoge_index_spell(writer, node->a),
                                  agoge_index_spell(writer, node->b));
    if (node->op == AGOGE_OP_SUBTRACT)
        return agoge_index_format(writer, "%s - %s", agoge_index_spell(writer, node->a),
                                  agoge_index_spell_term(writer, node->b));
    if (node->op == AGOGE_OP_MULTIPLY)
        return agoge_index_format(writer, "%s * %s", agoge_index_spell_term(writer, node->a),
                                  agoge_index_spell_term(writer, node->b));

    /* The rest tell an unsigned number that has wrapped around from a negative one. */
    if (!agoge_scalar_is_signed(node->type) &&
        (agoge_index_subtracts(writer, node->a) || agoge_index_subtracts(writer, node->b)))
        return give_up(writer);
    if (node->op == AGOGE_OP_MIN || node->op == AGOGE_OP_MAX)
        return agoge_index_format(writer, "%s(%s, %s)", node->op == AGOGE_OP_MIN ? "least" : "most",
                                  agoge_index_spell(writer, node->a),
                                  agoge_index_spell(writer, node->b));
    if (node->op == AGOGE_OP_DIVIDE && is_by_constant && right->value > 0)
        return agoge_index_format(writer, "%s / %" PRId64, agoge_index_spell_term(writer, node->a),
                                  right->value);
    return give_up(writer);
}

const char *agoge_index_spell(AgogeIndexWriter *writer, AgogeExpr expr)
{
    const AgogeNode *node = agoge_index_get_node(writer->body, expr);

    if (++writer->effort > AGOGE_INDEX_MOST_EFFORT || !writer->is_understood)
        return give_up(writer);
    if (agoge_index_is_variable(node))
        return spell_variable(writer, node);
    if (node->op >= AGOGE_OP_GLOBAL_SIZE && node->op <= AGOGE_OP_GLOBAL_OFFSET)
        return agoge_index_spell_size(writer, node->op, node->value);
    if (node->op == AGOGE_OP_LOAD || node->op == AGOGE_OP_IMAGE_SIZE)
        return spell_argument(writer, node);
    if (node->op == AGOGE_OP_CONSTANT && node->value >= -LARGEST_CONSTANT &&
        node->value <= LARGEST_CONSTANT)
        return agoge_index_format(writer, "%" PRId64, node->value);
    return node->op >= AGOGE_OP_ADD ? spell_operation(writer, node) : give_up(writer);
}

/* The terms of a sum in elements, or NULL if it has only constants, which go to `bytes`. */
static const char *spell_elements(AgogeIndexWriter *writer, AgogeExpr expr, int64_t size,
                                  int64_t *bytes)
{
    const AgogeNode *node = agoge_index_get_node(writer->body, expr);
    const AgogeNode *factor = &writer->body->nodes[node->b];

    if (++writer->effort > AGOGE_INDEX_MOST_EFFORT)
        return give_up(writer);
    if (node->op == AGOGE_OP_CONSTANT && node->value >= INT32_MIN && node->value <= INT32_MAX) {
        *bytes += node->value;
        return NULL;
    }
    if (node->op == AGOGE_OP_ADD) {
        const char *left = spell_elements(writer, node->a, size, bytes);
        const char *right = spell_elements(writer, node->b, size, bytes);
        return left && right ? agoge_index_format(writer, "%s + %s", left, right)
               : left        ? left
                             : right;
    }
    if (size == 1)
        return agoge_index_spell(writer, expr);
    if (node->op != AGOGE_OP_MULTIPLY || factor->op != AGOGE_OP_CONSTANT || factor->value % size)
        return give_up(writer);
    return factor->value == size
               ? agoge_index_spell(writer, node->a)
               : agoge_index_format(writer, "%s * %" PRId64,
                                    agoge_index_spell_term(writer, node->a), factor->value / size);
}

const char *agoge_index_spell_element(AgogeIndexWriter *writer, AgogeExpr offset, int64_t extra,
                                      int64_t element_size)
{
    int64_t bytes = extra;
    const char *terms = spell_elements(writer, offset, element_size, &bytes);

    return agoge_index_add(writer, terms ? terms : "0",
                           (bytes - (bytes < 0 ? element_size - 1 : 0)) / element_size);
}
