/* The checks with which an exported host refuses an array that is too short. Each takes the last or
 * the first work-item and round that get to an access, so it refuses only what would overrun. */
#include <string.h>

#include "tools/export/c-index.h"

#define MOST_VARIABLES 8
#define MOST_CONDITIONS 32
#define MOST_CHECKS 64

/* Its bounds may use the variables before it. */
typedef struct {
    const AgogeNode *node;
    const char *name;
    const char *low;
    const char *high;
} Variable;

/* Those who get to one access. */
typedef struct {
    AgogeIndexWriter writer;
    size_t n_variables;
    Variable variables[MOST_VARIABLES];
    size_t n_conditions;
    AgogeExpr conditions[MOST_CONDITIONS];
    GString *tests; /* what is not a bound, each after " && " */
} Domain;

static const AgogeNode *node_of(const Domain *domain, AgogeExpr expr)
{
    return agoge_index_get_node(domain->writer.body, expr);
}

static Variable make_variable(Domain *domain, AgogeExpr expr)
{
    AgogeIndexWriter *writer = &domain->writer;
    const AgogeNode *node = node_of(domain, expr);
    Variable variable = {node, agoge_index_spell(writer, expr), "0"};
    if (node->op == AGOGE_OP_TRIP)
        return variable;

    AgogeOp count = node->op == AGOGE_OP_GLOBAL_ID  ? AGOGE_OP_GLOBAL_SIZE
                    : node->op == AGOGE_OP_LOCAL_ID ? AGOGE_OP_LOCAL_SIZE
                                                    : AGOGE_OP_GROUP_COUNT;
    variable.high = agoge_index_add(writer, agoge_index_spell_size(writer, count, node->value), -1);
    if (node->op == AGOGE_OP_GLOBAL_ID) {
        variable.low = agoge_index_spell_size(writer, AGOGE_OP_GLOBAL_OFFSET, node->value);
        variable.high = agoge_index_format(writer, "%s + %s", variable.low, variable.high);
    }
    return variable;
}

/* A global id is tied to the local id and the group of its dimension. */
static bool are_tied(const AgogeNode *a, const AgogeNode *b)
{
    return a->op != AGOGE_OP_TRIP && b->op != AGOGE_OP_TRIP && a->value == b->value &&
           (a->op == AGOGE_OP_GLOBAL_ID) != (b->op == AGOGE_OP_GLOBAL_ID);
}

/* Adds the new variables of an expression, and returns its latest one, or NULL. */
static Variable *find_latest(Domain *domain, AgogeExpr expr)
{
    const AgogeNode *node = node_of(domain, expr);

    if (++domain->writer.effort > AGOGE_INDEX_MOST_EFFORT)
        domain->writer.is_understood = false;
    if (!domain->writer.is_understood)
        return NULL;
    if (!agoge_index_is_variable(node)) {
        Variable *left = node->op >= AGOGE_OP_CAST ? find_latest(domain, node->a) : NULL;
        Variable *right = node->op >= AGOGE_OP_CAST ? find_latest(domain, node->b) : NULL;
        return left && (!right || left > right) ? left : right;
    }
    for (size_t i = 0; i < domain->n_variables; i++) {
        if (domain->variables[i].node == node)
            return &domain->variables[i];
        domain->writer.is_understood &= !are_tied(domain->variables[i].node, node);
    }
    domain->writer.is_understood &= domain->n_variables < MOST_VARIABLES;
    if (!domain->writer.is_understood)
        return NULL;
    domain->variables[domain->n_variables] = make_variable(domain, expr);
    return &domain->variables[domain->n_variables++];
}

/* Takes in that `side` is at most, or else at least, `limit`. False if that is no plain bound. */
static bool bound(Domain *domain, AgogeExpr side, const char *limit, bool is_upper)
{
    AgogeIndexWriter *writer = &domain->writer;
    Variable *variable = find_latest(domain, side);
    const AgogeNode *node = node_of(domain, side);

    if (variable && variable->node == node) {
        const char **old = is_upper ? &variable->high : &variable->low;
        if (!*old || !g_str_equal(*old, limit))
            *old = *old ? agoge_index_format(writer, "%s(%s, %s)", is_upper ? "least" : "most",
                                             *old, limit)
                        : limit;
        return true;
    }
    if (!variable || (node->op != AGOGE_OP_ADD && node->op != AGOGE_OP_SUBTRACT))
        return false;

    bool is_left = find_latest(domain, node->a) == variable;
    AgogeExpr other = is_left ? node->b : node->a;
    if (find_latest(domain, other) == variable || (!is_left && node->op == AGOGE_OP_SUBTRACT))
        return false;
    if (node_of(domain, other)->op == AGOGE_OP_CONSTANT && node->op == AGOGE_OP_ADD)
        return bound(
            domain, is_left ? node->a : node->b,
            agoge_index_add(writer, limit, -(int64_t)(int32_t)node_of(domain, other)->value),
            is_upper);
    return bound(domain, is_left ? node->a : node->b,
                 agoge_index_format(writer, "%s %c %s", limit, node->op == AGOGE_OP_ADD ? '-' : '+',
                                    agoge_index_spell_term(writer, other)),
                 is_upper);
}

/* Takes in that `low` + `gap` <= `high`. Returns the variable that this bounds from above. */
static const Variable *order(Domain *domain, AgogeExpr low, int gap, AgogeExpr high)
{
    AgogeIndexWriter *writer = &domain->writer;
    const Variable *left = find_latest(domain, low);
    const Variable *right = find_latest(domain, high);
    const char *least = agoge_index_add(writer, agoge_index_spell(writer, low), gap);
    const char *most = agoge_index_spell(writer, high);

    if (left && (!right || left > right) &&
        bound(domain, low, agoge_index_add(writer, most, -gap), true))
        return left;
    if (!(right && (!left || right > left) && bound(domain, high, least, false)))
        g_string_append_printf(domain->tests, " && %s <= %s", least, most);
    return NULL;
}

/* The kernel sees a negative unsigned number as a huge one, so those are left out. */
static void exclude_wrapping(Domain *domain, AgogeExpr expr)
{
    AgogeOp op = node_of(domain, expr)->op;

    if (!agoge_scalar_is_signed(domain->writer.body->nodes[expr].type) && op >= AGOGE_OP_ADD)
        order(domain, AGOGE_EXPR_ZERO, 0, expr);
}

static const Variable *assume(Domain *domain, AgogeExpr condition)
{
    AgogeIndexWriter *writer = &domain->writer;
    bool is_negated = node_of(domain, condition)->op == AGOGE_OP_NOT;
    const AgogeNode *node = node_of(domain, is_negated ? node_of(domain, condition)->a : condition);

    if (node->op != AGOGE_OP_LESS && node->op != AGOGE_OP_EQUAL) {
        writer->is_understood = false;
        return NULL;
    }
    exclude_wrapping(domain, node->a);
    exclude_wrapping(domain, node->b);
    if (node->op == AGOGE_OP_LESS)
        return is_negated ? order(domain, node->b, 0, node->a) : order(domain, node->a, 1, node->b);
    if (is_negated) {
        find_latest(domain, condition);
        g_string_append_printf(domain->tests, " && %s != %s", agoge_index_spell(writer, node->a),
                               agoge_index_spell(writer, node->b));
    } else {
        order(domain, node->a, 0, node->b);
        order(domain, node->b, 0, node->a);
    }
    return NULL;
}

static bool mentions(const Domain *domain, AgogeExpr expr, const AgogeNode *variable)
{
    const AgogeNode *node = node_of(domain, expr);

    return node == variable || (node->op >= AGOGE_OP_CAST && (mentions(domain, node->a, variable) ||
                                                              mentions(domain, node->b, variable)));
}

/* What must hold in every round of a loop so far may only bound its `trip` from above. */
static void assume_all(Domain *domain, AgogeExpr condition, const AgogeNode *trip)
{
    const AgogeNode *node = node_of(domain, condition);
    bool *is_understood = &domain->writer.is_understood;

    if (condition == AGOGE_EXPR_ONE || !*is_understood)
        return;
    if (node->op == AGOGE_OP_BOTH) {
        assume_all(domain, node->a, trip);
        assume_all(domain, node->b, trip);
        return;
    }
    /* The count that the analyzer adds to a loop's own test says nothing new. */
    if (trip && node->op == AGOGE_OP_LESS && &domain->writer.body->nodes[node->a] == trip &&
        node_of(domain, node->b)->op == AGOGE_OP_MAX)
        return;
    for (size_t i = 0; i < domain->n_conditions; i++) {
        if (domain->conditions[i] == condition)
            return;
    }
    if (!(*is_understood = domain->n_conditions < MOST_CONDITIONS))
        return;
    domain->conditions[domain->n_conditions++] = condition;

    const Variable *bounded = assume(domain, condition);
    if (trip && *is_understood && mentions(domain, condition, trip))
        *is_understood = bounded && bounded->node == trip;
}

static void assume_loops(Domain *domain, uint32_t index)
{
    if (index == AGOGE_NO_LOOP)
        return;
    const AgogeLoop *loop = &domain->writer.body->loops[index];
    assume_loops(domain, loop->parent);
    find_latest(domain, loop->trip);
    assume_all(domain, loop->again, node_of(domain, loop->trip));
}

/* Ids come before rounds, since a loop's ends may depend on them. */
static void find_ids(Domain *domain, AgogeExpr expr)
{
    const AgogeNode *node = node_of(domain, expr);

    if (++domain->writer.effort > AGOGE_INDEX_MOST_EFFORT)
        return;
    if (agoge_index_is_variable(node) && node->op != AGOGE_OP_TRIP) {
        find_latest(domain, expr);
    } else if (node->op >= AGOGE_OP_CAST) {
        find_ids(domain, node->a);
        find_ids(domain, node->b);
    }
}

/* The start of a block, up to its test. */
static const char *spell_corner(Domain *domain, bool is_last)
{
    g_autoptr(GString) values = g_string_new("    {\n");
    g_autoptr(GString) tests = g_string_new(NULL);

    for (size_t i = 0; i < domain->n_variables; i++) {
        const Variable *one = &domain->variables[i];
        if (!(domain->writer.is_understood &= one->high != NULL))
            return "";
        agoge_c_append_statement(values, "        const cl_long %s = %s;", one->name,
                                 is_last ? one->high : one->low);
        g_string_append_printf(tests, " && %s %s %s", one->name,
                               is_last ? ">=" : "<=", is_last ? one->low : one->high);
    }
    g_string_append(tests, domain->tests->str);
    if (domain->writer.needs_local)
        g_string_append(tests, " && args->local_size[0]");
    return agoge_index_format(&domain->writer, "%s        if (ok%s) {\n", values->str, tests->str);
}

typedef struct {
    GString *code;
    GHashTable *written;
    char *block; /* the start of the one that is open */
} Checks;

static void close_block(Checks *checks)
{
    if (checks->block)
        g_string_append(checks->code, "        }\n    }\n");
    g_clear_pointer(&checks->block, g_free);
}

static bool add_check(Checks *checks, const char *block, const char *length, const char *index)
{
    if (g_hash_table_size(checks->written) >= MOST_CHECKS)
        return false;
    if (!g_hash_table_add(checks->written, g_strjoin(",", block, length, index, NULL)))
        return true;
    if (g_strcmp0(checks->block, block) != 0) {
        close_block(checks);
        checks->block = g_strdup(block);
        g_string_append(checks->code, block);
    }
    agoge_c_append_statement(checks->code, "            ok = ok && HOLDS(%s, %s);", length, index);
    return true;
}

static bool check_access(const AgogeExport *export, const AgogeBodyAccess *access, bool is_last,
                         Checks *checks)
{
    const AgogeExported *array = &export->arguments[access->memory];
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autoptr(GString) tests = g_string_new(NULL);
    Domain domain = {{export, agoge_kernel_get_body(agoge_plan_get_kernel(export->plan)),
                      .is_understood = true, .texts = texts},
                     .tests = tests};
    AgogeIndexWriter *writer = &domain.writer;

    if (!is_last && !agoge_index_subtracts(writer, access->offset))
        return true;
    find_ids(&domain, access->offset);
    find_ids(&domain, access->guard);
    assume_loops(&domain, access->loop);

    /* The round of a loop that has ended is no variable of ours. */
    size_t n_variables = domain.n_variables;
    assume_all(&domain, access->guard, NULL);
    find_latest(&domain, access->offset);
    const char *index = agoge_index_spell_element(
        writer, access->offset, is_last ? access->size - 1 : 0, (int64_t)array->param->type->size);
    const char *block = spell_corner(&domain, is_last);
    return writer->is_understood && domain.n_variables == n_variables &&
           add_check(checks, block, array->size, index);
}

void agoge_export_write_lengths(AgogeExport *export)
{
    const AgogeBody *body = agoge_kernel_get_body(agoge_plan_get_kernel(export->plan));
    bool is_read = body && !body->outline.gave_up.line;
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *has_gaps = g_new0(bool, export->n_arguments);
    Checks checks = {agoge_slots_get(export->slots, "checks"), written};

    for (int is_last = 1; is_read && is_last >= 0; is_last--) {
        for (const AgogeBodyAccess *access = body->accesses;
             access < body->accesses + body->n_accesses; access++) {
            const AgogeType *type = access->memory < export->n_arguments
                                        ? export->arguments[access->memory].param->type
                                        : NULL;
            if (type && type->size && export->arguments[access->memory].size)
                has_gaps[access->memory] |= !check_access(export, access, is_last, &checks);
        }
    }
    close_block(&checks);

    GString *unchecked = agoge_slots_get(export->slots, "unchecked");
    for (size_t i = 0; i < export->n_arguments; i++) {
        const AgogeExported *array = &export->arguments[i];
        if (array->param->type && array->size && (has_gaps[i] || !is_read))
            g_string_append_printf(unchecked, "%s%s", unchecked->len ? ", " : "", array->size);
    }
    if (strstr(checks.code->str, "least("))
        agoge_slots_enable(export->slots, "least");
    if (strstr(checks.code->str, "most("))
        agoge_slots_enable(export->slots, "most");
}
