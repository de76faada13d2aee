#include "model/text.h"
#include "plan/private.h"

static AgogeSchedule *schedule_new(const AgogeScheduleRequest *request,
                                   const AgogePipeline *pipeline)
{
    AgogeSchedule *schedule = g_new(AgogeSchedule, 1);

    g_assert(request->n_parts > 0);
    *schedule = (AgogeSchedule){
        .request = *request,
        .pipeline = agoge_pipeline_ref(pipeline),
        .n_tasks = pipeline->steps->len,
        .tasks = g_new0(AgogeTask, pipeline->steps->len),
        .order = g_ptr_array_new(),
        .variables = g_ptr_array_new_with_free_func(agoge_variable_free),
        .notes = agoge_diagnostics_new(),
        .files = g_ptr_array_new_with_free_func(g_free),
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .real_bindings = g_hash_table_new(g_str_hash, g_str_equal),
        .real_formulas = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (unsigned i = 0; i < schedule->n_tasks; i++)
        schedule->tasks[i].step = pipeline->steps->pdata[i];
    return schedule;
}

AgogeSchedule *agoge_schedule_new(const AgogeScheduleRequest *request, GError **error)
{
    g_autoptr(AgogeSchedule) schedule =
        schedule_new(request, agoge_settings_get_pipeline(request->settings));
    return agoge_schedule_bind(schedule, error) ? g_steal_pointer(&schedule) : NULL;
}

static void bind_planned(AgogeSchedule *schedule, AgogeTask *task, const AgogeParam *param,
                         AgogeArray *value)
{
    AgogeVariable *variable = agoge_schedule_add_variable(schedule, param->name, param);
    const AgogeArgument *argument = agoge_plan_get_argument(task->plan, param->index);

    agoge_variable_set_plan(variable, task->plan, param->index);
    variable->is_written = argument->is_result;

    /* Other values than the plan's are for checks, which work on plain memory. */
    variable->memory = value ? AGOGE_MEMORY_READ_WRITE : argument->memory;
    variable->array = value ? agoge_array_ref(value) : NULL;
    for (size_t i = param->index; value && i-- > 0;) {
        if (task->variables[i] && task->variables[i]->array == value)
            variable->owner = task->variables[i];
    }
    variable->owner->is_written |= variable->is_written;
    task->variables[param->index] = variable;
}

AgogeSchedule *agoge_schedule_new_for_plan(AgogePlan *plan, const AgogeGrid *grid,
                                           AgogeArray *const *values)
{
    AgogeSchedule *schedule = schedule_new(
        &(AgogeScheduleRequest){.n_parts = 1, .will_launch = true}, agoge_pipeline_get_plain());
    AgogeTask *task = schedule->tasks;

    agoge_task_set_kernel(task, agoge_plan_get_kernel(plan));
    task->plan = agoge_plan_ref(plan);
    task->grid = grid ? *grid : *agoge_plan_get_grid(plan);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeArray *value = values ? values[i] : NULL;
        if (agoge_argument_has_memory(agoge_plan_get_argument(plan, i)))
            bind_planned(schedule, task, task->kernel->params[i], value);
        else if (value)
            task->bindings[i].scalar = agoge_array_ref(value);
    }
    g_ptr_array_add(schedule->order, task);
    agoge_task_cut(schedule, task, NULL);
    agoge_schedule_choose_windows(schedule);
    return schedule;
}

static void task_clear(AgogeTask *task)
{
    agoge_task_clear_bands(task);
    for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
        agoge_expression_unref(task->bindings[i].expression);
        agoge_array_unref(task->bindings[i].scalar);
    }
    g_free(task->bindings);
    g_free(task->variables);
    g_bytes_unref(task->planned_for);
    agoge_plan_unref(task->first_plan);
    agoge_plan_unref(task->plan);
}

void agoge_schedule_free(AgogeSchedule *schedule)
{
    if (!schedule)
        return;
    for (unsigned i = 0; i < schedule->n_tasks; i++)
        task_clear(&schedule->tasks[i]);
    g_free(schedule->tasks);
    g_ptr_array_unref(schedule->order);
    g_ptr_array_unref(schedule->variables);
    agoge_diagnostics_free(schedule->notes);
    g_ptr_array_unref(schedule->files);
    g_free(schedule->excess);
    g_hash_table_unref(schedule->numbers);
    g_hash_table_unref(schedule->real_bindings);
    g_hash_table_unref(schedule->real_formulas);
    agoge_pipeline_unref(schedule->pipeline);
    g_free(schedule);
}

/* In the order of the run, since the first step that takes a value may decide its shape. */
static bool plan_step(AgogeSchedule *schedule, const AgogeStep *step, bool *is_planned,
                      GError **error)
{
    AgogeTask *task = &schedule->tasks[step->index];
    const GPtrArray *lists[] = {step->steps, step->leap_steps, step->test_steps};

    if (is_planned[step->index])
        return true;
    is_planned[step->index] = true;
    for (size_t list = 0; step->steps && list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            if (!plan_step(schedule, lists[list]->pdata[i], is_planned, error))
                return false;
        }
    }
    if (task->kernel) {
        if (!agoge_task_plan(schedule, task, NULL, error))
            return false;
        g_ptr_array_add(schedule->order, task);
    }
    return agoge_schedule_check_requirement(schedule, step, error);
}

/* So that a slip in the last step does not wait for the end of a long run. */
static bool try_expressions(AgogeSchedule *schedule, const AgogeStep *step, GError **error)
{
    const AgogeKey *keys[] = {step->count, step->every, step->until, step->leap};
    double value;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i] && !agoge_schedule_evaluate(schedule, keys[i], &value, error))
            return false;
    }
    return true;
}

static bool check_swap(const AgogeSchedule *schedule, const AgogeStep *step, GError **error)
{
    const AgogeVariable *a = agoge_schedule_find_variable(schedule, step->swap->names[0]);
    const AgogeVariable *b = agoge_schedule_find_variable(schedule, step->swap->names[1]);

    if (a->is_late || b->is_late)
        return agoge_key_fail(step->swap, error,
                              "a buffer whose size depends on the run cannot be swapped");
    if (a->param->type == b->param->type &&
        agoge_variable_is_empty(a) == agoge_variable_is_empty(b) &&
        agoge_variable_get_size(a) == agoge_variable_get_size(b) &&
        (a->param->type || (agoge_shape_equal(&a->shape, &b->shape) &&
                            agoge_variable_get_argument(a)->device_format.depth ==
                                agoge_variable_get_argument(b)->device_format.depth)))
        return true;

    g_autofree char *left_shape = agoge_shape_to_text(&a->shape);
    g_autofree char *right_shape = agoge_shape_to_text(&b->shape);
    return agoge_key_fail(step->swap, error,
                          "'%s' is %s of %s, but '%s' is %s of %s; try %s=like:%s", a->name,
                          left_shape, a->param->type_name, b->name, right_shape,
                          b->param->type_name, b->name, a->name);
}

/* OpenCL leaves an access against a flag undefined, so a buffer is read-only or write-only only if
 * every step that can get its memory has it so. */
static void choose_memory(AgogeSchedule *schedule)
{
    const AgogeMemoryFlags accesses =
        AGOGE_MEMORY_READ_WRITE | AGOGE_MEMORY_READ_ONLY | AGOGE_MEMORY_WRITE_ONLY;
    g_autofree AgogeMemoryFlags *asked = g_new0(AgogeMemoryFlags, schedule->variables->len + 1);

    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        for (size_t j = 0; j < task->kernel->n_params; j++) {
            AgogeMemoryFlags flags = agoge_plan_get_argument(task->plan, j)->memory;
            if (!task->variables[j])
                continue;
            asked[agoge_variable_get_representative(task->variables[j])->position] |=
                flags & accesses;
            task->variables[j]->owner->memory |= flags & ~accesses;
        }
    }
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        AgogeMemoryFlags access = asked[agoge_variable_get_representative(variable)->position];
        variable->memory |= access & (access - 1) ? AGOGE_MEMORY_READ_WRITE : access;
    }
}

/* So that a report shows the flags that a buffer is made with, not those that one step needs. */
static void show_memory(const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i])
            agoge_plan_set_memory(task->first_plan, i, task->variables[i]->owner->memory);
    }
}

static void log_task(const AgogeTask *task)
{
    const AgogeGrid *grid = &task->grid;

    g_debug("plan: %s%s%s, global %zux%zux%zu, local %zux%zux%zu%s%s", task->step->name ?: "",
            task->step->name ? " runs " : "", task->kernel->name, grid->global[0], grid->global[1],
            grid->global[2], grid->local[0], grid->local[1], grid->local[2],
            task->is_late ? ", for now" : "", task->is_empty ? ", skipped" : "");
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(task->plan, i);
        g_debug("plan:   %s = %.80s (%s)", argument->param->name, argument->value ?: "an array",
                argument->why ?: "");
    }
    for (unsigned i = 0; task->is_cut && i < task->n_bands; i++)
        g_debug("plan:   %s %u has %zu work-items from %zu on, along axis %u",
                task->is_streamed ? "band" : "device", i, task->bands[i].count,
                task->bands[i].first, task->axis);
}

bool agoge_schedule_plan(AgogeSchedule *schedule, GError **error)
{
    g_autofree bool *is_planned = g_new0(bool, schedule->n_tasks);

    /* First, so that a bad file is not blamed on whichever expression asks for its shape. */
    if (!agoge_schedule_read_given_values(schedule, error))
        return false;

    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        const AgogeStep *step = schedule->tasks[i].step;
        if (!step->is_listed && !plan_step(schedule, step, is_planned, error))
            return false;
    }
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        AgogeTask *task = &schedule->tasks[i];
        if (!try_expressions(schedule, task->step, error) ||
            (task->step->swap && !check_swap(schedule, task->step, error)))
            return false;
    }
    if (!agoge_schedule_choose_streamed(schedule, error) || !agoge_schedule_cut(schedule, error))
        return false;
    choose_memory(schedule);
    for (guint i = 0; i < schedule->order->len; i++) {
        show_memory(schedule->order->pdata[i]);
        if (agoge_is_debugging())
            log_task(schedule->order->pdata[i]);
    }
    agoge_schedule_choose_windows(schedule);
    return true;
}
