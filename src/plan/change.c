/* A value that changes while the run goes on. */
#include <string.h>

#include "model/error.h"
#include "model/signature.h"
#include "plan/private.h"

static bool key_depends(const AgogeSchedule *schedule, const AgogeKey *key, const char *name)
{
    return key && agoge_pipeline_depends(schedule->pipeline, key->expression, name);
}

static bool binding_depends(const AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                            const char *name)
{
    return !task->variables[index] &&
           agoge_pipeline_depends(schedule->pipeline, task->bindings[index].expression, name);
}

static bool shapes_task(const AgogeSchedule *schedule, const AgogeTask *task, const char *name)
{
    const AgogeStep *step = task->step;
    const AgogeKey *keys[] = {step->count,   step->global, step->local, step->offset,
                              step->require, step->every,  step->leap};
    bool does = false;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        does |= key_depends(schedule, keys[i], name);
    for (guint i = 0; i < step->splits->len; i++)
        does |= key_depends(schedule, step->splits->pdata[i], name);

    for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        const AgogeOptions *options = agoge_settings_get_options(schedule->request.settings);
        const AgogeSizesOption *own =
            &agoge_settings_get_options_of(schedule->request.settings, step->name ?: "")->local;

        does |= binding_depends(schedule, task, i, name) &&
                (agoge_param_may_shape_plan(task->kernel, param) ||
                 agoge_expression_mentions(options->global.formula, param->name) ||
                 agoge_expression_mentions(options->local.formula, param->name) ||
                 agoge_expression_mentions(own->formula, param->name));
    }
    return does;
}

/* New plans are also what finds a wrong name, or a value that is no number. */
bool agoge_schedule_can_keep_plans(const AgogeSchedule *schedule, const char *name)
{
    const AgogePipeline *pipeline = schedule->pipeline;
    const AgogePipelineValue *declared = agoge_pipeline_get_value(pipeline, name);
    const char *text = agoge_settings_get_value(schedule->request.settings, name);
    AgogeOperand number;
    bool can = declared->value || declared->formula ||
               g_hash_table_contains(schedule->real_bindings, name) ||
               g_hash_table_contains(schedule->numbers, name);

    can &= pipeline->has_steps ? agoge_operand_parse(text, &number) : text != NULL;
    for (guint i = 0; i < pipeline->values->len; i++)
        can &=
            !key_depends(schedule, ((AgogePipelineValue *)pipeline->values->pdata[i])->size, name);
    for (unsigned i = 0; i < schedule->n_tasks; i++)
        can &= !shapes_task(schedule, &schedule->tasks[i], name);
    return can;
}

typedef struct {
    AgogeBinding *binding;
    AgogeArray *scalar;
} Update;

static void update_clear(gpointer update)
{
    agoge_array_unref(((Update *)update)->scalar);
}

static AgogeArray *parse_scalar(const char *text, const AgogeParam *param, GError **error)
{
    g_autoptr(AgogeArray) value = agoge_value_parse(text, param->type, error);

    if (value && agoge_array_get_length(value) != 1) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' takes one %s", param->name, param->type_name);
        return NULL;
    }
    return g_steal_pointer(&value);
}

static bool list_updates(AgogeSchedule *schedule, AgogeTask *task, const char *name,
                         GArray *updates, GError **error)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        Update update = {&task->bindings[i]};
        const char *given =
            agoge_settings_get_value(schedule->request.settings, update.binding->text);

        /* A live one is worked out at each launch, and a late task notices by itself. */
        if (!binding_depends(schedule, task, i, name) || (update.binding->is_live && !given))
            continue;
        update.scalar = given ? parse_scalar(given, param, error)
                              : agoge_task_evaluate_scalar(schedule, task, param, error);
        if (!update.scalar)
            return false;
        g_array_append_val(updates, update);
    }
    return true;
}

bool agoge_schedule_update_scalars(AgogeSchedule *schedule, const char *name, GError **error)
{
    g_autoptr(GArray) updates = g_array_new(FALSE, FALSE, sizeof(Update));
    bool is_fine = true;

    g_array_set_clear_func(updates, update_clear);
    g_hash_table_remove(schedule->numbers, name);
    for (guint i = 0; is_fine && i < schedule->order->len; i++)
        is_fine = list_updates(schedule, schedule->order->pdata[i], name, updates, error);

    for (guint i = 0; is_fine && i < updates->len; i++) {
        Update *update = &g_array_index(updates, Update, i);
        agoge_array_unref(update->binding->scalar);
        update->binding->scalar = g_steal_pointer(&update->scalar);
        update->binding->is_live = false;
    }
    if (!is_fine)
        g_hash_table_remove(schedule->numbers, name);
    return is_fine;
}

bool agoge_schedule_looks_into(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    for (guint i = 0; !variable->is_late && i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        for (size_t j = 0; j < task->kernel->n_params; j++) {
            if (task->variables[j] && task->variables[j]->owner == variable->owner &&
                agoge_body_loads_from(agoge_kernel_get_body(task->kernel), j) &&
                (!variable->owner->is_written || !schedule->pipeline->has_steps))
                return true;
        }
    }
    return false;
}

static bool have_same_grid(const AgogeTask *a, const AgogeTask *b)
{
    return a->is_late || b->is_late || a->is_empty || b->is_empty ||
           (memcmp(a->grid.global, b->grid.global, sizeof a->grid.global) == 0 &&
            memcmp(a->grid.local, b->grid.local, sizeof a->grid.local) == 0);
}

static bool have_same_place(const AgogeSchedule *schedule, AgogeVariable *a, AgogeVariable *b)
{
    if (a->is_late || b->is_late)
        return a->is_late == b->is_late;
    return a->is_empty == b->is_empty &&
           agoge_shape_equal(&agoge_variable_get_argument(a)->shape,
                             &agoge_variable_get_argument(b)->shape) &&
           memcmp(agoge_variable_get_windows(schedule, a), agoge_variable_get_windows(schedule, b),
                  schedule->request.n_parts * sizeof(AgogeByteRange)) == 0;
}

bool agoge_schedule_has_same_sizes(const AgogeSchedule *schedule, const AgogeSchedule *old)
{
    bool has = schedule->variables->len == old->variables->len;

    g_assert(schedule->n_tasks == old->n_tasks);
    for (guint i = 0; has && i < old->variables->len; i++)
        has = have_same_place(schedule, schedule->variables->pdata[i], old->variables->pdata[i]);
    for (unsigned i = 0; has && i < old->n_tasks; i++)
        has = have_same_grid(&schedule->tasks[i], &old->tasks[i]);
    return has;
}

void agoge_schedule_take_over(AgogeSchedule *schedule, const AgogeSchedule *old)
{
    for (guint i = 0; i < old->variables->len; i++) {
        const AgogeVariable *was = old->variables->pdata[i];
        AgogeVariable *variable = schedule->variables->pdata[i];

        if (variable->is_late) {
            agoge_variable_set_plan(variable, was->plan, was->index);
            variable->is_empty = was->is_empty;
        }
        variable->n_plans = was->n_plans;
    }
    for (unsigned i = 0; i < old->n_tasks; i++)
        schedule->tasks[i].n_rounds = old->tasks[i].n_rounds;
    schedule->is_started = old->is_started;
    schedule->iteration = old->iteration;
}
