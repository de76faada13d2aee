/* A value that changes while the run goes on. */
#include <string.h>

#include "draft/draft.h"
#include "model/error.h"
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

    const AgogeOptions *options = agoge_settings_get_options(schedule->request.settings);
    const AgogeSizesOption *local = agoge_step_get_given_local(step, schedule->request.settings);
    for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        does |= binding_depends(schedule, task, i, name) &&
                (agoge_param_may_shape_plan(task->kernel, param) ||
                 agoge_expression_mentions(options->global.formula, param->name) ||
                 agoge_expression_mentions(local->formula, param->name));
    }
    return does;
}

/* A wrong name, or a value that is no number, gets false too: planning anew then reports it. */
bool agoge_schedule_can_keep_plans(const AgogeSchedule *schedule, const char *name)
{
    const AgogePipeline *pipeline = schedule->pipeline;
    const AgogePipelineValue *declared = agoge_pipeline_get_value(pipeline, name);
    AgogeOperand number;
    bool can = declared->value || declared->formula ||
               g_hash_table_contains(schedule->real_bindings, name) ||
               g_hash_table_contains(schedule->numbers, name);

    can &= pipeline->has_steps ? agoge_schedule_read_number(schedule, name, &number)
                               : agoge_schedule_is_given(schedule, name);
    for (guint i = 0; i < pipeline->values->len; i++)
        can &=
            !key_depends(schedule, ((AgogePipelineValue *)pipeline->values->pdata[i])->size, name);
    for (unsigned i = 0; i < schedule->n_tasks; i++)
        can &= !shapes_task(schedule, &schedule->tasks[i], name);
    return can;
}

static AgogeArray *convert_given(const AgogeSettings *settings, const char *name,
                                 const AgogeParam *param, GError **error)
{
    AgogeArray *array = agoge_settings_get_array(settings, name);
    g_autoptr(AgogeArray) value =
        array ? agoge_array_convert(array, param->type, error)
              : agoge_value_parse(agoge_settings_get_value(settings, name), param->type, error);

    if (value && agoge_array_get_length(value) == 1)
        return agoge_array_view(value, param->type, &(AgogeShape){0}, 0);
    if (value)
        agoge_fail(error, AGOGE_ERROR_INPUT, "it takes one %s", param->type_name);
    agoge_blame_argument(error, name);
    return NULL;
}

/* `updates` maps bindings to their new scalars. */
static bool list_updates(AgogeSchedule *schedule, AgogeTask *task, const char *name,
                         GHashTable *updates, GError **error)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        AgogeBinding *binding = &task->bindings[i];
        bool is_given = agoge_schedule_is_given(schedule, binding->text);

        /* The run works these out for each launch anyway. */
        if (!binding_depends(schedule, task, i, name) || (binding->is_live && !is_given))
            continue;
        AgogeArray *scalar =
            is_given ? convert_given(schedule->request.settings, binding->text, param, error)
                     : agoge_task_evaluate_scalar(schedule, task, param, error);
        if (!scalar)
            return false;
        g_hash_table_insert(updates, binding, scalar);
    }
    return true;
}

static void apply_update(gpointer key, gpointer scalar, gpointer unused)
{
    AgogeBinding *binding = key;

    agoge_array_unref(binding->scalar);
    binding->scalar = agoge_array_ref(scalar);
    binding->is_live = false;
}

bool agoge_schedule_update_scalars(AgogeSchedule *schedule, const char *name, GError **error)
{
    g_autoptr(GHashTable) updates =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_array_unref);

    g_hash_table_remove(schedule->numbers, name);
    for (guint i = 0; i < schedule->order->len; i++) {
        if (!list_updates(schedule, schedule->order->pdata[i], name, updates, error)) {
            g_hash_table_remove(schedule->numbers, name);
            return false;
        }
    }
    g_hash_table_foreach(updates, apply_update, NULL);
    return true;
}

bool agoge_schedule_looks_into(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    for (guint i = 0; !variable->is_late && i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        for (size_t j = 0; j < task->kernel->n_params; j++) {
            if (task->variables[j] && task->variables[j]->owner == variable->owner &&
                (agoge_body_loads_from(agoge_kernel_get_body(task->kernel), j) ||
                 agoge_plan_get_drafted(task->first_plan, j)->seen->end > 0) &&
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

bool agoge_schedule_keeps_windows(const AgogeSchedule *schedule, const AgogeSchedule *old,
                                  unsigned position)
{
    AgogeVariable *variable = schedule->variables->pdata[position];
    AgogeVariable *was = old->variables->pdata[position];

    if (variable->is_streamed != was->is_streamed)
        return false;
    return variable->is_late || memcmp(agoge_variable_get_windows(schedule, variable),
                                       agoge_variable_get_windows(old, was),
                                       schedule->request.n_parts * sizeof(AgogeByteRange)) == 0;
}

static bool have_same_shape(const AgogeVariable *a, const AgogeVariable *b)
{
    if (a->is_late || b->is_late)
        return a->is_late == b->is_late;
    return agoge_shape_equal(&a->shape, &b->shape);
}

/* On a cluster, no rank has a whole variable to share out anew. */
static bool have_same_sizes(const AgogeSchedule *schedule, const AgogeSchedule *old)
{
    bool have = schedule->variables->len == old->variables->len;

    g_assert(schedule->n_tasks == old->n_tasks);
    for (guint i = 0; have && i < old->variables->len; i++)
        have = have_same_shape(schedule->variables->pdata[i], old->variables->pdata[i]) &&
               (!old->request.is_cluster || agoge_schedule_keeps_windows(schedule, old, i));
    for (unsigned i = 0; have && i < old->n_tasks; i++)
        have = have_same_grid(&schedule->tasks[i], &old->tasks[i]);
    return have;
}

/* A count such as -1 would otherwise fail in the middle of an iteration, and end the run. */
static bool check_count(AgogeSchedule *schedule, const AgogeKey *key, const char *name,
                        GError **error)
{
    uint64_t count;

    return !key_depends(schedule, key, name) ||
           agoge_schedule_evaluate_count(schedule, key, &count, NULL) || schedule->depends_on_run ||
           agoge_schedule_evaluate_count(schedule, key, &count, error);
}

AgogeSchedule *agoge_schedule_replan(const AgogeSchedule *old, const char *name, GError **error)
{
    g_autoptr(AgogeSchedule) schedule = agoge_schedule_new(&old->request, error);
    if (!schedule)
        return NULL;

    schedule->previous = old;
    schedule->changed = name;
    bool is_fine = agoge_schedule_plan(schedule, error);
    schedule->previous = NULL;
    schedule->changed = NULL;

    for (unsigned i = 0; is_fine && i < schedule->n_tasks; i++) {
        const AgogeStep *step = schedule->tasks[i].step;
        is_fine = check_count(schedule, step->count, name, error) &&
                  check_count(schedule, step->every, name, error) &&
                  check_count(schedule, step->leap, name, error);
    }
    if (is_fine && !have_same_sizes(schedule, old))
        is_fine = agoge_fail_with(
            error, AGOGE_ERROR_INPUT, &(AgogeDiagnostic){.argument = name, .remedy = "value"},
            "this value of '%s' changes sizes, so the run has to start again", name);
    return is_fine ? g_steal_pointer(&schedule) : NULL;
}

void agoge_schedule_take_over(AgogeSchedule *schedule, const AgogeSchedule *old)
{
    for (guint i = 0; i < old->variables->len; i++) {
        const AgogeVariable *was = old->variables->pdata[i];
        AgogeVariable *variable = schedule->variables->pdata[i];

        g_assert(variable->owner->position == was->owner->position);
        if (variable->is_late) {
            agoge_variable_resume(variable, &was->shape, was->plan, was->index);
            variable->is_sized_by_run = was->is_sized_by_run;
        }
        variable->n_plans = was->n_plans;
    }
    for (unsigned i = 0; i < old->n_tasks; i++)
        schedule->tasks[i].n_rounds = old->tasks[i].n_rounds;
    schedule->is_started = old->is_started;
    schedule->iteration = old->iteration;
}
