/* What the names in a project's expressions stand for. */
#include <math.h>
#include <string.h>

#include "lib/engine/private.h"
#include "lib/project/project.h"
#include "lib/value/value.h"
#include "model/error.h"
#include "model/number.h"
#include "model/text.h"

#define DEEPEST_FORMULA 32
#define WIDEST_VECTOR 16
#define LARGEST_COUNT 0x1p53

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error);

static bool fail(GError **error, const char *format, const char *name)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, format, name);
}

/* Until the run, what only the run can tell is NaN, which no operator refuses. */
static void await_run(AgogeEngine *engine, AgogeOperand *operand)
{
    engine->depends_on_run = true;
    if (!engine->is_started)
        operand->value = NAN;
}

static bool look_up_shape(AgogeEngine *engine, AgogeVariable *variable, const char *member,
                          AgogeOperand *operand, GError **error)
{
    if (!agoge_variable_settle(engine, variable, error))
        return false;
    if (!variable->plan)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the shape of '%s' is needed; give a value that has one, as in %s=FILE "
                          "or %s=zeros:64x64",
                          variable->name, variable->name, variable->name);

    const AgogeShape *shape = &agoge_variable_get_argument(variable)->shape;
    if (g_str_equal(member, "rank")) {
        *operand = (AgogeOperand){shape->rank, true};
        return true;
    }

    const char *axis = strlen(member) == 1 ? strchr("xyz", *member) : NULL;
    if (!axis && !g_str_equal(member, "len"))
        return fail(error, "a shape has x, y, z and rank, but no '%s'", member);

    unsigned index = axis ? (unsigned)(*axis - 'x') : 0;
    size_t size = !axis                 ? agoge_shape_get_length(shape)
                  : index < shape->rank ? shape->size[index]
                                        : 1;
    *operand = (AgogeOperand){variable->is_empty && index == 0 ? 0 : (double)size, true};
    if (variable->is_late)
        await_run(engine, operand);
    return true;
}

static bool look_up_content(AgogeEngine *engine, AgogeVariable *variable, AgogeOperand *operand,
                            GError **error)
{
    const AgogeType *type = variable->param->type;
    if (!agoge_variable_settle(engine, variable, error))
        return false;
    if (!type || type->kind != AGOGE_TYPE_NUMBER || type->width > 1 ||
        (variable->plan && agoge_variable_get_size(variable) != type->size))
        return fail(error, "'%s' holds more than one number", variable->name);

    operand->is_integer = !agoge_scalar_is_float(type->scalar);
    await_run(engine, operand);
    if (!engine->is_started)
        return true;

    uint8_t bytes[sizeof(double)] = {0};
    if (!agoge_variable_place(engine, variable, error) ||
        !agoge_storage_read(variable->storage, bytes, type->size, error))
        return false;
    operand->value = agoge_scalar_read(type->scalar, bytes);
    return true;
}

static bool read_number(const char *text, AgogeOperand *operand)
{
    if (!text || !agoge_number_parse(text, AGOGE_DOUBLE, &operand->value, NULL))
        return false;
    operand->is_integer = !strchr(text, '.') && operand->value == floor(operand->value) &&
                          fabs(operand->value) <= LARGEST_COUNT;
    return true;
}

/* dt=1 in place of the project's dt=0.1 must not make dt / 2 zero. */
static bool is_real_value(const AgogeEngine *engine, const char *name)
{
    g_autofree char *usual = agoge_document_get(engine->recipe->document, "values", name);
    AgogeOperand operand;

    return g_hash_table_contains(engine->real_bindings, name) ||
           (read_number(usual, &operand) && !operand.is_integer);
}

static bool look_up_given(const AgogeEngine *engine, const char *name, AgogeOperand *operand,
                          GError **error)
{
    const AgogeSettings *settings = engine->job->settings;
    const char *text = agoge_settings_get_value(settings, name);
    const AgogeArray *array = agoge_settings_get_array(settings, name);
    const AgogeType *type = array ? agoge_array_get_type(array) : NULL;

    if (type && type->kind == AGOGE_TYPE_NUMBER &&
        agoge_array_get_size(array) == agoge_scalar_get_size(type->scalar)) {
        *operand = (AgogeOperand){agoge_scalar_read(type->scalar, agoge_array_get_data(array)),
                                  !agoge_scalar_is_float(type->scalar)};
    } else if (!read_number(text, operand)) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has to be one number, but is '%s'", name,
                   text ? text : "an array");
        agoge_project_blame_value(settings, engine->recipe->document->variant, name, error);
        return false;
    }
    operand->is_integer = operand->is_integer && !is_real_value(engine, name);
    return true;
}

static bool look_up_formula(AgogeEngine *engine, const char *name, const char *formula,
                            AgogeOperand *operand, GError **error)
{
    if (engine->formula_depth >= DEEPEST_FORMULA)
        return fail(error, "the formula of '%s' depends on itself", name);

    g_autoptr(AgogeExpression) expression = agoge_expression_new(formula);
    AgogeExpressionScope scope = {look_up, engine,
                                  g_hash_table_contains(engine->real_formulas, name)};
    engine->formula_depth++;
    bool is_known = agoge_expression_evaluate(expression, &scope, operand, 1, error);
    engine->formula_depth--;
    return is_known || agoge_document_blame(engine->recipe->document, "formulas", name, error);
}

static bool look_up_state(AgogeEngine *engine, const char *name, AgogeOperand *operand)
{
    const AgogeStep *loop = agoge_recipe_find(engine->recipe, name);

    operand->is_integer = true;
    if (g_str_equal(name, "compute_units")) {
        operand->value = MAX(engine->team->device.compute_units, 1);
        return true;
    }
    if (loop && loop->steps)
        operand->value = (double)engine->tasks[loop->index].n_done;
    else if (g_str_equal(name, "iteration"))
        operand->value = (double)engine->job->result->times.iterations;
    else
        return false;
    await_run(engine, operand);
    return true;
}

bool agoge_engine_provides(AgogeEngine *engine, const char *name)
{
    AgogeOperand operand;
    return look_up_state(engine, name, &operand) ||
           agoge_look_up_define(agoge_job_get_defines(engine->job), name, &operand);
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    AgogeEngine *engine = data;
    const AgogeSettings *settings = engine->job->settings;
    const char *const *given = agoge_settings_get_value_names(settings);
    AgogeVariable *variable = agoge_engine_find_variable(engine, name);

    if (variable)
        return member ? look_up_shape(engine, variable, member, operand, error)
                      : look_up_content(engine, variable, operand, error);
    if (member && agoge_value_is_null(agoge_settings_get_value(settings, name))) {
        *operand = (AgogeOperand){0, true};
        return true;
    }
    if (member)
        return fail(error, "'%s' has no shape, since no kernel takes it as a buffer", name);
    if (g_strv_contains(given, name))
        return look_up_given(engine, name, operand, error);

    g_autofree char *formula = agoge_document_get(engine->recipe->document, "formulas", name);
    if (formula)
        return look_up_formula(engine, name, formula, operand, error);
    if (look_up_state(engine, name, operand) ||
        agoge_look_up_define(agoge_job_get_defines(engine->job), name, operand))
        return true;
    g_autofree char *hint = agoge_hint(name, given, "these have one:");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has no value%s", name, hint);
}

/* A result that awaits the run gets 1 as a stand-in, so that the rest can be checked. */
static size_t evaluate(AgogeEngine *engine, const char *group, const char *key, const char *text,
                       bool divides_exactly, double *values, size_t capacity, GError **error)
{
    g_autoptr(AgogeExpression) expression = agoge_expression_new(text);
    AgogeOperand operands[WIDEST_VECTOR];
    size_t count = agoge_expression_evaluate(
        expression, &(AgogeExpressionScope){look_up, engine, divides_exactly}, operands, capacity,
        error);
    for (size_t i = 0; i < count; i++)
        values[i] = operands[i].value;
    if (count == 0)
        agoge_document_blame(engine->recipe->document, group, key, error);
    for (size_t i = 0; engine->depends_on_run && !engine->is_started && i < count; i++)
        values[i] = isnan(values[i]) ? 1 : values[i];
    return count;
}

size_t agoge_engine_evaluate(AgogeEngine *engine, const char *group, const char *key,
                             const char *text, double *values, size_t capacity, GError **error)
{
    return evaluate(engine, group, key, text, false, values, capacity, error);
}

char *agoge_engine_evaluate_argument(AgogeEngine *engine, const AgogeTask *task,
                                     const AgogeParam *param, GError **error)
{
    g_autofree char *key = g_strconcat("arg.", param->name, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_real = agoge_param_is_real(param);
    double values[WIDEST_VECTOR];
    size_t count = evaluate(engine, task->step->group, key, task->bindings[param->index], is_real,
                            values, G_N_ELEMENTS(values), error);

    for (size_t i = 0; i < count; i++) {
        if (!is_real && isfinite(values[i]) && fabs(values[i]) > LARGEST_COUNT) {
            agoge_document_fail(engine->recipe->document, task->step->group, key, error,
                                "expressions are exact only up to 2^53; give '%s' a plain value "
                                "under [values]",
                                param->name);
            return NULL;
        }
        agoge_append(text, "%s%.17g", i ? "," : "", values[i]);
    }
    return count > 0 ? g_strdup(text->str) : NULL;
}

bool agoge_engine_check_requirement(AgogeEngine *engine, const AgogeStep *step, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    double truth;

    if (!step->require)
        return true;
    engine->depends_on_run = false;
    if (!agoge_engine_evaluate(engine, step->group, "require", step->require, &truth, 1, error))
        return false;
    if ((truth != 0 && !isnan(truth)) || (engine->depends_on_run && !engine->is_started) ||
        agoge_engine_never_runs(engine, step))
        return true;

    g_autofree char *message = agoge_document_get(document, step->group, "otherwise");
    return agoge_document_fail(document, step->group, "require", error, "%s%s",
                               message ? message : step->require, message ? "" : " does not hold");
}

static bool check_count(const AgogeEngine *engine, const char *group, const char *key, double value,
                        GError **error)
{
    return (value >= 0 && value <= LARGEST_COUNT && value == floor(value)) ||
           agoge_document_fail(engine->recipe->document, group, key, error,
                               "this comes to %.15g, but has to be a whole number, 0 or more",
                               value);
}

bool agoge_engine_evaluate_count(AgogeEngine *engine, const char *group, const char *key,
                                 const char *text, uint64_t *count, GError **error)
{
    double value = 1;

    if (text && !(agoge_engine_evaluate(engine, group, key, text, &value, 1, error) &&
                  check_count(engine, group, key, value, error)))
        return false;
    *count = (uint64_t)value;
    return true;
}

bool agoge_engine_evaluate_shape(AgogeEngine *engine, const char *group, const char *key,
                                 const char *text, AgogeShape *shape, GError **error)
{
    double sizes[AGOGE_MAX_RANK];

    if (agoge_shape_parse(text, shape, NULL))
        return true;
    shape->rank = agoge_engine_evaluate(engine, group, key, text, sizes, AGOGE_MAX_RANK, error);
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        /* A comparison with what the device will say is false for now. */
        if (engine->depends_on_run && !engine->is_started)
            sizes[axis] = MAX(sizes[axis], 0);
        if (!check_count(engine, group, key, sizes[axis], error))
            return false;
        shape->size[axis] = (size_t)sizes[axis];
    }
    return shape->rank > 0;
}
