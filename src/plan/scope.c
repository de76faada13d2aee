/* What the names in a project's expressions stand for. */
#include <math.h>
#include <string.h>

#include "draft/draft.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "plan/private.h"

#define DEEPEST_FORMULA 32
#define WIDEST_VECTOR 16

/* Of one expression, with the formulas that it uses. */
typedef struct {
    AgogeSchedule *schedule;
    unsigned formula_depth;
    bool is_skipping; /* see AgogeExpressionScope */
    bool depends_on_run;
} KeyEvaluation;

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error);

/* Until the run, what only the run can tell is NaN, which no operator refuses. */
static void await_run(KeyEvaluation *evaluation, AgogeOperand *operand)
{
    evaluation->depends_on_run = true;
    if (!evaluation->schedule->is_started)
        operand->value = NAN;
}

static bool look_up_shape(KeyEvaluation *evaluation, const AgogeVariable *variable,
                          const char *member, AgogeOperand *operand, GError **error)
{
    const AgogeShape *shape = &variable->shape;
    const char *axis = strlen(member) == 1 ? strchr("xyz", *member) : NULL;

    if (!variable->plan)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT, "the shape of '%s' is needed; give a value that has one%s",
            variable->name, agoge_word_advice(AGOGE_ADVICE_SHAPED_EXAMPLE, variable->name));
    if (g_str_equal(member, "rank")) {
        *operand = (AgogeOperand){shape->rank, true};
        return true;
    }
    if (!axis && !g_str_equal(member, "len"))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a shape has x, y, z and rank, but no '%s'",
                          member);

    unsigned index = axis ? (unsigned)(*axis - 'x') : 0;
    size_t size = !axis                 ? agoge_shape_get_length(shape)
                  : index < shape->rank ? shape->size[index]
                                        : 1;
    *operand = (AgogeOperand){(double)size, true};
    if (variable->is_late)
        await_run(evaluation, operand);
    return true;
}

static bool look_up_content(KeyEvaluation *evaluation, AgogeVariable *variable,
                            AgogeOperand *operand, GError **error)
{
    const AgogeSchedule *schedule = evaluation->schedule;
    const AgogeType *type = variable->param->type;

    if (!type || type->kind != AGOGE_TYPE_NUMBER || type->width > 1 ||
        (variable->plan && agoge_variable_get_size(variable) != type->size))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' holds more than one number",
                          variable->name);

    variable->owner->is_read = true;
    operand->is_integer = !agoge_scalar_is_float(type->scalar);
    await_run(evaluation, operand);
    if (!schedule->is_started)
        return true;
    if (agoge_variable_is_empty(variable))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is empty", variable->name);

    uint8_t bytes[sizeof(double)] = {0};
    if (!schedule->request.read(variable, bytes, schedule->request.data, error))
        return false;
    operand->value = agoge_scalar_read(type->scalar, bytes);
    return true;
}

/* dt=1 in place of the project's dt=0.1 must not make dt / 2 zero. */
static bool is_real_value(const AgogeSchedule *schedule, const char *name)
{
    return g_hash_table_contains(schedule->real_bindings, name) ||
           agoge_pipeline_get_value(schedule->pipeline, name)->is_real;
}

bool agoge_schedule_read_number(const AgogeSchedule *schedule, const char *name,
                                AgogeOperand *number)
{
    const AgogeArray *array = agoge_settings_get_array(schedule->request.settings, name);
    if (!array)
        return agoge_operand_parse(agoge_settings_get_value(schedule->request.settings, name),
                                   number);

    const AgogeType *type = agoge_array_get_type(array);
    if (type->kind != AGOGE_TYPE_NUMBER ||
        agoge_array_get_size(array) != agoge_scalar_get_size(type->scalar))
        return false;
    *number = (AgogeOperand){agoge_scalar_read(type->scalar, agoge_array_get_data(array)),
                             !agoge_scalar_is_float(type->scalar)};
    return true;
}

static bool look_up_given(const AgogeSchedule *schedule, const char *name, AgogeOperand *operand,
                          GError **error)
{
    const AgogeSettings *settings = schedule->request.settings;
    const AgogeOperand *known = g_hash_table_lookup(schedule->numbers, name);

    if (known) {
        *operand = *known;
        return true;
    }
    if (!agoge_schedule_read_number(schedule, name, operand)) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has to be one number, but is '%s'", name,
                   agoge_settings_get_value(settings, name) ?: "an array");
        return agoge_settings_blame_value(settings, name, error);
    }
    operand->is_integer = operand->is_integer && !is_real_value(schedule, name);
    g_hash_table_insert(schedule->numbers, g_strdup(name), g_memdup2(operand, sizeof *operand));
    return true;
}

static bool look_up_formula(KeyEvaluation *evaluation, const char *name, const AgogeKey *formula,
                            AgogeOperand *operand, GError **error)
{
    if (evaluation->formula_depth >= DEEPEST_FORMULA)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the formula of '%s' depends on itself", name);

    AgogeExpressionScope scope = {look_up, evaluation,
                                  g_hash_table_contains(evaluation->schedule->real_formulas, name),
                                  &evaluation->is_skipping};
    evaluation->formula_depth++;
    bool is_known = agoge_expression_evaluate(formula->expression, &scope, operand, 1, error);
    evaluation->formula_depth--;
    return is_known || agoge_key_blame(formula, error);
}

static bool look_up_provided(KeyEvaluation *evaluation, const char *name, AgogeOperand *operand)
{
    const AgogeSchedule *schedule = evaluation->schedule;
    const AgogeStep *loop = agoge_pipeline_find_step(schedule->pipeline, name);

    operand->is_integer = true;
    if (g_str_equal(name, "compute_units")) {
        operand->value =
            schedule->request.device ? MAX(schedule->request.device->compute_units, 1) : 1;
        return true;
    }
    if (loop && loop->steps)
        operand->value = (double)schedule->tasks[loop->index].n_rounds;
    else if (g_str_equal(name, "iteration"))
        operand->value = (double)schedule->iteration;
    else
        return agoge_look_up_define(schedule->request.sources->defines, name, operand);
    await_run(evaluation, operand);
    return true;
}

bool agoge_schedule_provides(AgogeSchedule *schedule, const char *name)
{
    return look_up_provided(&(KeyEvaluation){schedule}, name, &(AgogeOperand){0});
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    KeyEvaluation *evaluation = data;
    AgogeSchedule *schedule = evaluation->schedule;
    const AgogeSettings *settings = schedule->request.settings;
    const char *const *given = agoge_settings_get_value_names(settings);
    AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);

    if (variable) {
        /* What && or || skips is not read from the device, and gets no new size. */
        bool is_skipped = evaluation->is_skipping && schedule->is_started;
        if (!is_skipped && !agoge_variable_plan(schedule, variable, error))
            return false;
        evaluation->depends_on_run |= !member || variable->is_late;
        return is_skipped || (member ? look_up_shape(evaluation, variable, member, operand, error)
                                     : look_up_content(evaluation, variable, operand, error));
    }
    if (member && agoge_value_is_null(agoge_settings_get_value(settings, name))) {
        *operand = (AgogeOperand){0, true};
        return true;
    }
    if (member)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' has no shape, since no kernel takes it as a buffer", name);
    if (g_strv_contains(given, name))
        return look_up_given(schedule, name, operand, error);

    const AgogeKey *formula = agoge_pipeline_get_value(schedule->pipeline, name)->formula;
    if (formula)
        return look_up_formula(evaluation, name, formula, operand, error);
    if (look_up_provided(evaluation, name, operand))
        return true;
    g_autofree char *hint = agoge_hint(name, given, "these have one:");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has no value%s", name, hint);
}

static bool is_stand_in(const AgogeSchedule *schedule)
{
    return schedule->depends_on_run && !schedule->is_started;
}

/* A result that awaits the run gets 1 as a stand-in, so that the rest can be checked. */
static size_t evaluate(AgogeSchedule *schedule, const AgogeExpression *expression,
                       bool divides_exactly, double *values, size_t capacity, GError **error)
{
    KeyEvaluation evaluation = {schedule};
    AgogeExpressionScope scope = {look_up, &evaluation, divides_exactly, &evaluation.is_skipping};
    AgogeOperand operands[WIDEST_VECTOR];

    g_assert(capacity <= G_N_ELEMENTS(operands));
    size_t count = agoge_expression_evaluate(expression, &scope, operands, capacity, error);
    schedule->depends_on_run = evaluation.depends_on_run;
    for (size_t i = 0; i < count; i++)
        values[i] = is_stand_in(schedule) && isnan(operands[i].value) ? 1 : operands[i].value;
    return count;
}

bool agoge_schedule_evaluate(AgogeSchedule *schedule, const AgogeKey *key, double *value,
                             GError **error)
{
    return evaluate(schedule, key->expression, false, value, 1, error) ||
           agoge_key_blame(key, error);
}

static AgogeArray *make_scalar(const AgogeParam *param, const double *values, size_t count,
                               GError **error)
{
    for (size_t i = 0; !agoge_param_is_real(param) && i < count; i++) {
        if (isfinite(values[i]) && fabs(values[i]) > AGOGE_LARGEST_EXACT)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "expressions are exact only up to 2^53; give '%s' a plain value "
                                   "under [values]",
                                   param->name);
    }
    if (!param->type)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "a sampler takes a value's name");
    return agoge_element_from_numbers(
        values, count,
        param->kind == AGOGE_KIND_LOCAL ? agoge_type_number(AGOGE_ULONG, 1) : param->type, error);
}

AgogeArray *agoge_task_evaluate_scalar(AgogeSchedule *schedule, const AgogeTask *task,
                                       const AgogeParam *param, GError **error)
{
    const AgogeBinding *binding = &task->bindings[param->index];
    double values[WIDEST_VECTOR];
    size_t count = evaluate(schedule, binding->expression, agoge_param_is_real(param), values,
                            G_N_ELEMENTS(values), error);
    AgogeArray *scalar = count > 0 ? make_scalar(param, values, count, error) : NULL;

    if (!scalar) {
        agoge_binding_blame(task, param->index, error);
        agoge_key_blame(agoge_pipeline_get_value(schedule->pipeline, binding->text)->formula,
                        error);
    }
    return scalar;
}

/* What a parameter of that very name gets, if no formula decides it; else NULL. */
static AgogeArray *find_passed_scalar(const AgogeSchedule *schedule, const char *name)
{
    if (agoge_pipeline_get_value(schedule->pipeline, name)->formula)
        return NULL;

    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        for (size_t j = 0; j < task->kernel->n_params; j++) {
            const AgogeBinding *binding = &task->bindings[j];
            if (task->kernel->params[j]->kind == AGOGE_KIND_SCALAR && !binding->is_live &&
                g_str_equal(binding->text, name) && (!task->is_late || !binding->key))
                return binding->scalar ?: agoge_plan_get_drafted(task->plan, j)->data;
        }
    }
    return NULL;
}

AgogeArray *agoge_schedule_read_scalar(AgogeSchedule *schedule, const char *name, GError **error)
{
    AgogeArray *passed = find_passed_scalar(schedule, name);
    AgogeOperand operand = {0};

    if (passed)
        return agoge_array_ref(passed);

    schedule->keeps_sizes = true;
    bool is_known = look_up(name, NULL, &operand, &(KeyEvaluation){schedule}, error);
    schedule->keeps_sizes = false;
    if (!is_known)
        return NULL;
    return agoge_element_from_numbers(
        &operand.value, 1, agoge_type_number(operand.is_integer ? AGOGE_LONG : AGOGE_DOUBLE, 1),
        error);
}

/* What is wrong with an expression is reported by agoge_schedule_plan(). */
static bool is_always_below(AgogeSchedule *schedule, const AgogeKey *key, double limit)
{
    double value;

    return key && agoge_schedule_evaluate(schedule, key, &value, NULL) &&
           !schedule->depends_on_run && value < limit;
}

static bool may_get_to(AgogeSchedule *schedule, const AgogeStep *loop, const AgogeStep *step)
{
    bool is_listed = g_ptr_array_find(loop->steps, step, NULL) ||
                     g_ptr_array_find(loop->test_steps, step, NULL) ||
                     (g_ptr_array_find(loop->leap_steps, step, NULL) &&
                      !is_always_below(schedule, loop->leap, AGOGE_SHORTEST_LEAP));
    return is_listed && !agoge_schedule_never_runs(schedule, loop);
}

bool agoge_schedule_never_runs(AgogeSchedule *schedule, const AgogeStep *step)
{
    AgogeTask *task = &schedule->tasks[step->index];
    bool is_reached = !step->is_listed;

    if (task->is_judged)
        return task->never_runs;
    for (unsigned i = 0; !is_reached && i < schedule->n_tasks; i++) {
        const AgogeStep *loop = schedule->tasks[i].step;
        is_reached = loop->steps && may_get_to(schedule, loop, step);
    }
    task->never_runs = !is_reached || is_always_below(schedule, step->count, 1);
    task->is_judged = true;
    return task->never_runs;
}

bool agoge_schedule_check_requirement(AgogeSchedule *schedule, const AgogeStep *step,
                                      GError **error)
{
    double truth = 0;

    if (!step->require)
        return true;
    if (!agoge_schedule_evaluate(schedule, step->require, &truth, error))
        return false;
    if ((truth != 0 && !isnan(truth)) || is_stand_in(schedule) ||
        agoge_schedule_never_runs(schedule, step))
        return true;

    return step->otherwise
               ? agoge_key_fail(step->require, error, "%s", step->otherwise->text)
               : agoge_key_fail(step->require, error, "%s does not hold", step->require->text);
}

static bool check_count(const AgogeKey *key, double value, GError **error)
{
    return (value >= 0 && value <= AGOGE_LARGEST_EXACT && value == floor(value)) ||
           agoge_key_fail(key, error,
                          "this comes to %.15g, but has to be a whole number, 0 or more", value);
}

bool agoge_schedule_evaluate_count(AgogeSchedule *schedule, const AgogeKey *key, uint64_t *count,
                                   GError **error)
{
    double value = 1;

    if (key &&
        !(agoge_schedule_evaluate(schedule, key, &value, error) && check_count(key, value, error)))
        return false;
    *count = (uint64_t)value;
    return true;
}

bool agoge_schedule_evaluate_shape(AgogeSchedule *schedule, const AgogeKey *key, AgogeShape *shape,
                                   GError **error)
{
    double sizes[AGOGE_MAX_RANK] = {0};

    *shape = (AgogeShape){evaluate(schedule, key->expression, false, sizes, AGOGE_MAX_RANK, error)};
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        /* A comparison with what the device will say is false for now. */
        if (is_stand_in(schedule))
            sizes[axis] = MAX(sizes[axis], 0);
        if (!check_count(key, sizes[axis], error))
            return false;
        shape->size[axis] = (size_t)sizes[axis];
    }
    return shape->rank > 0 || agoge_key_blame(key, error);
}
