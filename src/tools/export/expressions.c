/* A project's expressions as C. The host computes in doubles, as model/expression.c does, and its
 * names stand for what they do in plan/scope.c. */
#include <math.h>

#include "tools/export/export.h"

/* Precedences, the loosest first. Terms of the first two are ints in C, and the others doubles. */
enum {
    LOGIC,
    COMPARISON,
    SUM,
    PRODUCT,
    ATOM
};

static AgogeHostTerm spell_operand(AgogeExport *export, AgogeOperand operand)
{
    return (AgogeHostTerm){agoge_export_spell_number(export, AGOGE_DOUBLE, &operand.value),
                           operand.is_integer ? "" : NULL, signbit(operand.value) ? PRODUCT : ATOM};
}

static AgogeHostTerm spell_whole(AgogeExport *export, const char *code, bool is_late)
{
    return (AgogeHostTerm){TEXT("(double)%s", code), "", ATOM, is_late};
}

/* The term as a double, in parentheses if it binds less tightly than `precedence`. */
static const char *as_number(AgogeExport *export, AgogeHostTerm term, unsigned precedence)
{
    return term.precedence < SUM          ? TEXT("(double)(%s)", term.code)
           : term.precedence < precedence ? TEXT("(%s)", term.code)
                                          : term.code;
}

/* The term as an operand of && or ||. */
static const char *as_condition(AgogeExport *export, AgogeHostTerm term)
{
    if (term.precedence == COMPARISON)
        return term.code;
    return TEXT(term.precedence == LOGIC ? "(%s)" : "%s != 0", term.code);
}

static AgogeHostTerm look_up_variable(AgogeExport *export, const AgogeVariable *variable,
                                      const char *member)
{
    const AgogeHostArray *array = agoge_export_get_array(export, variable);
    const AgogeType *type = variable->param->type;

    if (member) {
        const char *owner =
            variable->is_late ? TEXT("%s->", array->pointer) : TEXT("%s.", array->self);
        const char *field = g_str_equal(member, "len")    ? "length"
                            : g_str_equal(member, "rank") ? "rank"
                                                          : TEXT("size[%d]", *member - 'x');
        /* The host gives every array an axis, but the rank of a single number is 0. */
        if (*member == 'r' && agoge_variable_get_argument(variable)->shape.rank == 0)
            return (AgogeHostTerm){TEXT("%slength > 1", owner), "", COMPARISON};
        return spell_whole(export, TEXT("%s%s", owner, field), variable->is_late);
    }
    if (type->scalar == AGOGE_HALF)
        agoge_export_refuse(export, NULL,
                            TEXT("an expression reads '%s', and C has no half", variable->name));

    const char *name = agoge_export_declare(export, type, "");
    return (AgogeHostTerm){
        TEXT("(double)*(%s *)peek(run, %s, &(%s){0})", name, array->pointer, name),
        agoge_scalar_is_float(type->scalar) ? NULL : "", ATOM, true};
}

static AgogeHostTerm look_up_given(AgogeExport *export, const char *name,
                                   const AgogeOperand *operand)
{
    g_autoptr(AgogeArray) value = agoge_element_from_numbers(
        &operand->value, 1, agoge_type_number(operand->is_integer ? AGOGE_LONG : AGOGE_DOUBLE, 1),
        NULL);
    const char *member = agoge_export_add_scalar(export, name, value, NULL);

    return operand->is_integer ? spell_whole(export, member, false)
                               : (AgogeHostTerm){member, NULL, ATOM};
}

static AgogeHostTerm look_up_formula(AgogeExport *export, const char *name, const AgogeKey *formula)
{
    const char *key = TEXT("formula %s", name);
    if (RECALL(key))
        return *(AgogeHostTerm *)RECALL(key);

    AgogeHostTerm term =
        agoge_export_translate(export, formula->expression, 0,
                               g_hash_table_contains(export->schedule->real_formulas, name));
    const char *function = CLAIM("file", "get_%s", name);
    agoge_append(SLOT("functions"), "/* %s = %s */\nstatic double %s(run_state *run)\n{\n%s",
                 COMMENT(name), COMMENT(formula->text), function,
                 agoge_c_mentions(term.code, "run") ? "" : "    (void)run;\n");
    ADD("functions", "    return %s;\n}\n", term.code);

    term = (AgogeHostTerm){TEXT("%s(run)", function), term.is_whole, ATOM, term.is_late};
    agoge_export_remember(export, key, OWN(g_memdup2(&term, sizeof term)));
    return term;
}

static AgogeHostTerm look_up(AgogeExport *export, const char *name, const char *member)
{
    const AgogeSchedule *schedule = export->schedule;
    const AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
    const AgogeOperand *given = g_hash_table_lookup(schedule->numbers, name);
    const AgogeKey *formula = agoge_pipeline_get_value(schedule->pipeline, name)->formula;
    const AgogeStep *loop = agoge_pipeline_find_step(schedule->pipeline, name);
    AgogeOperand constant = {0, true}; /* as any size of a null pointer is */

    if (variable)
        return look_up_variable(export, variable, member);
    if (member)
        return spell_operand(export, constant);
    if (given)
        return look_up_given(export, name, given);
    if (formula)
        return look_up_formula(export, name, formula);
    if (g_str_equal(name, "compute_units"))
        return spell_whole(export, "count_compute_units(run)", false);
    if (loop && loop->steps)
        return spell_whole(
            export, TEXT("run->host->results.%s", agoge_export_get_rounds(export, loop)), true);
    if (g_str_equal(name, "iteration"))
        return spell_whole(export, "run->iteration", true);

    bool is_defined = agoge_look_up_define(schedule->request.sources->defines, name, &constant);
    g_assert(is_defined); /* planning has evaluated every expression */
    AgogeHostTerm term = spell_operand(export, constant);
    term.code = TEXT("%s /* %s */", term.code, COMMENT(name));
    return term;
}

/* `is_whole` for both together. */
static const char *join_tests(AgogeExport *export, const char *a, const char *b)
{
    return a && b ? TEXT("%s%s%s", a, *a && *b ? " && " : "", b) : NULL;
}

/* `b` is `a` again for an operator with one operand. */
static AgogeHostTerm apply(AgogeExport *export, AgogeExpressionOp op, AgogeHostTerm a,
                           AgogeHostTerm b, bool is_b_never_zero)
{
    /* Those with the precedence ATOM are functions. */
    static const struct {
        const char *symbol;
        unsigned precedence;
    } ops[] = {
        [AGOGE_EXPR_ABS] = {"fabs", ATOM},          [AGOGE_EXPR_CEIL] = {"ceil", ATOM},
        [AGOGE_EXPR_FLOOR] = {"floor", ATOM},       [AGOGE_EXPR_SQRT] = {"sqrt", ATOM},
        [AGOGE_EXPR_LOG2] = {"log2", ATOM},         [AGOGE_EXPR_MIN] = {"fmin", ATOM},
        [AGOGE_EXPR_MAX] = {"fmax", ATOM},          [AGOGE_EXPR_OR] = {"||", LOGIC},
        [AGOGE_EXPR_AND] = {"&&", LOGIC},           [AGOGE_EXPR_EQUAL] = {"==", COMPARISON},
        [AGOGE_EXPR_UNEQUAL] = {"!=", COMPARISON},  [AGOGE_EXPR_LESS] = {"<", COMPARISON},
        [AGOGE_EXPR_GREATER] = {">", COMPARISON},   [AGOGE_EXPR_AT_MOST] = {"<=", COMPARISON},
        [AGOGE_EXPR_AT_LEAST] = {">=", COMPARISON}, [AGOGE_EXPR_SHIFT_LEFT] = {"*", PRODUCT},
        [AGOGE_EXPR_SHIFT_RIGHT] = {"/", PRODUCT},  [AGOGE_EXPR_ADD] = {"+", SUM},
        [AGOGE_EXPR_SUBTRACT] = {"-", SUM},         [AGOGE_EXPR_MULTIPLY] = {"*", PRODUCT},
        [AGOGE_EXPR_DIVIDE] = {"/", PRODUCT},       [AGOGE_EXPR_DIVIDE_EXACTLY] = {"/", PRODUCT},
        [AGOGE_EXPR_REMAINDER] = {"modulo", ATOM},
    };
    const char *symbol = ops[op].symbol;
    unsigned precedence = ops[op].precedence;
    const char *x = as_number(export, a, precedence == ATOM ? SUM : precedence);
    const char *y = as_number(export, b, precedence == ATOM ? SUM : precedence + 1);
    const char *is_whole =
        op < AGOGE_EXPR_MIN ? a.is_whole : join_tests(export, a.is_whole, b.is_whole);

    if (op == AGOGE_EXPR_NEGATE)
        return (AgogeHostTerm){TEXT("-%s", as_number(export, a, ATOM)), is_whole, PRODUCT};
    if (op == AGOGE_EXPR_CEIL || op == AGOGE_EXPR_FLOOR)
        return (AgogeHostTerm){TEXT("%s(%s)", symbol, x), "", ATOM};
    if (op < AGOGE_EXPR_MIN)
        return (AgogeHostTerm){TEXT("%s(%s)", symbol, x), op == AGOGE_EXPR_ABS ? is_whole : NULL,
                               ATOM};
    if (op == AGOGE_EXPR_SHIFT_LEFT || op == AGOGE_EXPR_SHIFT_RIGHT)
        return (AgogeHostTerm){TEXT("floor(%s %s exp2(%s))", x, symbol, y), "", ATOM};
    if (precedence == ATOM)
        return (AgogeHostTerm){
            TEXT("%s(%s%s, %s)", symbol, op == AGOGE_EXPR_REMAINDER ? "run, " : "", x, y), is_whole,
            ATOM};
    if (precedence == LOGIC) {
        x = as_condition(export, a);
        y = as_condition(export, b);
    }

    AgogeHostTerm term = {TEXT("%s %s %s", x, symbol, y), precedence < SUM ? "" : is_whole,
                          precedence};
    /* divide() fails the run at a divisor of 0. */
    if ((op == AGOGE_EXPR_DIVIDE || op == AGOGE_EXPR_DIVIDE_EXACTLY) && !is_b_never_zero)
        term = (AgogeHostTerm){
            TEXT("divide(run, %s, %s)", as_number(export, a, SUM), as_number(export, b, SUM)),
            is_whole, ATOM};
    if (op == AGOGE_EXPR_DIVIDE_EXACTLY)
        term.is_whole = join_tests(export, is_whole, TEXT("fmod(%s, %s) == 0", x, y));
    if (op == AGOGE_EXPR_DIVIDE && is_whole)
        term = (AgogeHostTerm){*is_whole ? TEXT("trunc_if(%s, %s)", is_whole, term.code)
                                         : TEXT("trunc(%s)", term.code),
                               is_whole, ATOM};
    return term;
}

AgogeHostTerm agoge_export_translate(AgogeExport *export, const AgogeExpression *expression,
                                     unsigned item, bool divides_exactly)
{
    g_autofree AgogeHostTerm *terms = g_new0(AgogeHostTerm, expression->n_nodes);

    g_assert(!expression->problem && item < expression->n_items);
    for (unsigned i = 0; i < expression->n_nodes; i++) {
        const AgogeExpressionNode *node = &expression->nodes[i];
        AgogeExpressionOp op = node->op;
        if (op == AGOGE_EXPR_NUMBER || op == AGOGE_EXPR_NAME) {
            terms[i] = node->name ? look_up(export, node->name, node->member)
                                  : spell_operand(export, node->number);
            continue;
        }

        unsigned right = op >= AGOGE_EXPR_MIN ? node->right : node->left;
        terms[i] = apply(
            export, op == AGOGE_EXPR_DIVIDE && divides_exactly ? AGOGE_EXPR_DIVIDE_EXACTLY : op,
            terms[node->left], terms[right], expression->nodes[right].number.value != 0);
        terms[i].is_late = terms[node->left].is_late || terms[right].is_late;
    }
    return terms[expression->items[item].root];
}

AgogeHostTerm agoge_export_count(AgogeExport *export, const AgogeKey *key, unsigned item)
{
    if (!key)
        return (AgogeHostTerm){"1"};

    const AgogeExpressionNode *root = &key->expression->nodes[key->expression->items[item].root];
    AgogeHostTerm term = agoge_export_translate(export, key->expression, item, false);
    term.code = root->op == AGOGE_EXPR_NUMBER && root->number.is_integer
                    ? TEXT("%.0f", root->number.value)
                    : TEXT("to_count(run, %s, %s)", term.code, LITERAL(key->label));
    return term;
}

/* Neither 0 nor NaN passes. */
AgogeHostTerm agoge_export_test(AgogeExport *export, const AgogeKey *key)
{
    AgogeHostTerm term = agoge_export_translate(export, key->expression, 0, false);

    term.code = term.precedence < SUM ? term.code : TEXT("fabs(%s) > 0", term.code);
    return term;
}

AgogeHostTerm agoge_export_convert(AgogeExport *export, AgogeHostTerm term, AgogeScalar scalar,
                                   const char *label)
{
    static const char *const ranges[] = {
        [AGOGE_CHAR] = "CL_CHAR_MIN, CL_CHAR_MAX",  [AGOGE_UCHAR] = "0, CL_UCHAR_MAX",
        [AGOGE_SHORT] = "CL_SHRT_MIN, CL_SHRT_MAX", [AGOGE_USHORT] = "0, CL_USHRT_MAX",
        [AGOGE_INT] = "CL_INT_MIN, CL_INT_MAX",     [AGOGE_UINT] = "0, CL_UINT_MAX",
        [AGOGE_LONG] = "-0x1p53, 0x1p53",           [AGOGE_ULONG] = "0, 0x1p53",
    };

    if (scalar == AGOGE_DOUBLE)
        term.code = as_number(export, term, SUM);
    else if (scalar == AGOGE_FLOAT)
        term.code = TEXT("to_float(run, %s, %s)", term.code, LITERAL(label));
    else
        term.code = TEXT("to_whole(run, %s, %s, %s)", term.code, ranges[scalar], LITERAL(label));
    return term;
}
