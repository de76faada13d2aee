/* The plan of one step, from the project's values and what earlier steps have decided. */

#include "draft/draft.h"
#include "model/error.h"
#include "plan/private.h"

/* What the planner is told about a step. */
typedef struct {
    AgogePlanRequest request; /* borrows the next two */
    AgogeSettings *settings;  /* under the names of the kernel's parameters */
    AgogePassed *passed;      /* by parameter */
    GStringChunk *texts;
    GByteArray *numbers;    /* all that may differ between two plans of a late step */
    bool is_late, is_empty; /* as the task will be */
} Inputs;

static void inputs_clear(Inputs *inputs)
{
    agoge_settings_free(inputs->settings);
    g_free(inputs->passed);
    g_string_chunk_free(inputs->texts);
    g_byte_array_unref(inputs->numbers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

AgogePlan *agoge_schedule_make_plan(AgogeSchedule *schedule, AgogePlanRequest request, bool is_idle,
                                    GError **error)
{

    request.device = schedule->request.device;
    request.pictures = schedule->request.pictures;
    request.will_launch = schedule->request.will_launch && !is_idle;
    /* A run that has started with its data on the device keeps them there. */
    request.may_stream &=
        schedule->request.may_stream && (!schedule->is_started || schedule->excess);

    AgogePlan *plan = agoge_plan_new(&request, is_idle ? NULL : schedule->notes, error);
    for (const char *const *path = plan ? agoge_plan_get_files(plan) : NULL; path && *path;
         path++) {
        if (!g_ptr_array_find_with_equal_func(schedule->files, *path, g_str_equal, NULL))
            g_ptr_array_add(schedule->files, g_strdup(*path));
    }
    return plan;
}

static const char *explain(Inputs *inputs, const char *expression, bool awaits_run)
{
    g_autofree char *why = g_strdup_printf(
        awaits_run ? "stands in for %s, which the run will tell" : "the project's %s", expression);
    return g_string_chunk_insert(inputs->texts, why);
}

static void note_shape(Inputs *inputs, const AgogeShape *shape)
{
    g_byte_array_append(inputs->numbers, (const guint8 *)shape->size, shape->rank * sizeof(size_t));
}

/* `given`, an option, wins over the step's `key`. */
static bool pass_sizes(AgogeSchedule *schedule, const AgogeTask *task, const char *option,
                       const AgogeSizesOption *given, const AgogeKey *key, Inputs *inputs,
                       const char **why, GError **error)
{
    AgogeShape shape;

    if (!key || agoge_sizes_are_set(given)) {
        agoge_settings_set_sizes(inputs->settings, option, given);
        return true;
    }
    if (!agoge_schedule_evaluate_shape(schedule, key, &shape, error))
        return false;
    *why = explain(inputs, key->text, schedule->depends_on_run);
    inputs->is_late |= schedule->depends_on_run;
    note_shape(inputs, &shape);

    inputs->is_empty |= key == task->step->global && agoge_shape_get_length(&shape) == 0;
    if (inputs->is_empty)
        shape = (AgogeShape){1, {1}};
    return agoge_settings_set_typed(inputs->settings, option, NULL,
                                    &(AgogeOptionValue){.sizes = {shape}}, error) ||
           agoge_key_blame(key, error);
}

const AgogeSizesOption *agoge_step_get_given_local(const AgogeStep *step,
                                                   const AgogeSettings *settings)
{
    const AgogeSizesOption *own = agoge_settings_get_local(settings, step->name);
    return agoge_sizes_are_set(own) ? own : &agoge_settings_get_options(settings)->local;
}

static bool pass_grid(AgogeSchedule *schedule, const AgogeTask *task, Inputs *inputs,
                      GError **error)
{
    const char *tuned = "saved by agoge tune";
    const AgogeSettings *untuned = schedule->request.untuned;
    const AgogeOptions *options = agoge_settings_get_options(schedule->request.settings);
    const AgogeStep *step = task->step;
    const char *offset_why;

    if (untuned && !agoge_sizes_are_set(&agoge_settings_get_options(untuned)->global))
        inputs->request.global_why = tuned;
    if (untuned && !agoge_sizes_are_set(agoge_step_get_given_local(step, untuned)))
        inputs->request.local_why = tuned;
    return pass_sizes(schedule, task, "global", &options->global, step->global, inputs,
                      &inputs->request.global_why, error) &&
           pass_sizes(schedule, task, "local",
                      agoge_step_get_given_local(step, schedule->request.settings), step->local,
                      inputs, &inputs->request.local_why, error) &&
           pass_sizes(schedule, task, "offset", &options->offset, step->offset, inputs, &offset_why,
                      error);
}

/* Indices are integers, so a real number can hardly change a plan or a band. */
bool agoge_param_may_shape_plan(const AgogeKernel *kernel, const AgogeParam *param)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);

    for (size_t i = 0; i < kernel->n_params; i++) {
        if (agoge_expression_mentions(agoge_param_get_size_mark(kernel->params[i]), param->name))
            return true;
    }
    for (size_t i = 0; body && i < body->n_nodes; i++) {
        const AgogeNode *node = &body->nodes[i];
        if (node->op == AGOGE_OP_LOAD && node->value == (int64_t)param->index)
            return true;
    }
    return !agoge_param_is_real(param);
}

static void pass_number(const AgogeParam *param, AgogeArray *number, Inputs *inputs)
{
    const void *bytes = agoge_array_get_data(number);

    if (param->kind == AGOGE_KIND_LOCAL)
        inputs->passed[param->index].shape = (AgogeShape){1, {*(const uint64_t *)bytes}};
    else
        agoge_settings_set_array(inputs->settings, param->name, number);
    g_byte_array_append(inputs->numbers, bytes, agoge_array_get_size(number));
}

/* An argument that changes in the run, but cannot change the plan, is set anew for each launch. So
 * the step is not late for its sake, and its grid can be cut. */
static bool pass_expression(AgogeSchedule *schedule, AgogeTask *task, const AgogeParam *param,
                            const char *text, Inputs *inputs, GError **error)
{
    AgogeBinding *binding = &task->bindings[param->index];

    g_autoptr(AgogeArray) number =
        binding->is_live ? agoge_array_ref(agoge_plan_get_drafted(task->plan, param->index)->data)
                         : agoge_task_evaluate_scalar(schedule, task, param, error);
    if (!number)
        return false;

    bool awaits_run = binding->is_live || schedule->depends_on_run;
    binding->is_live = awaits_run && !agoge_param_may_shape_plan(task->kernel, param);
    inputs->is_late |= awaits_run && !binding->is_live;
    inputs->passed[param->index].why = explain(inputs, text, awaits_run);
    pass_number(param, number, inputs);
    return true;
}

static bool pass_scalar(AgogeSchedule *schedule, AgogeTask *task, const AgogeParam *param,
                        Inputs *inputs, GError **error)
{
    const char *text = task->bindings[param->index].text;
    const AgogeKey *formula = agoge_pipeline_get_value(schedule->pipeline, text)->formula;

    if (agoge_schedule_is_given(schedule, text) && !agoge_schedule_find_variable(schedule, text))
        agoge_settings_take_value(inputs->settings, param->name, schedule->request.settings, text);
    else if (agoge_value_is_null(text))
        agoge_settings_set_value(inputs->settings, param->name, text);
    else if (formula || !g_str_equal(text, param->name))
        return pass_expression(schedule, task, param, formula ? formula->text : text, inputs,
                               error);
    return true;
}

/* The same memory in another vector width keeps its rows, if they divide. */
static AgogeShape shape_as(const AgogeVariable *variable, const AgogeParam *param)
{
    AgogeShape shape = agoge_variable_get_argument(variable)->shape;
    if (param->type == variable->param->type)
        return shape;

    size_t row = shape.size[0] * variable->param->type->size;
    if (row % param->type->size != 0)
        return (AgogeShape){1, {agoge_variable_get_size(variable) / param->type->size}};
    shape.size[0] = row / param->type->size;
    return shape;
}

static bool pass_variable(AgogeSchedule *schedule, AgogeVariable *variable, const AgogeParam *param,
                          Inputs *inputs, GError **error)
{
    const AgogeSettings *given = schedule->request.settings;

    if (schedule->pipeline->has_steps && !agoge_variable_plan(schedule, variable, error))
        return false;
    inputs->is_late |= variable->is_late;
    if (!variable->plan) {
        agoge_settings_take_value(inputs->settings, param->name, given, variable->name);
        return true;
    }

    const AgogeDraftArgument *first = agoge_plan_get_drafted(variable->plan, variable->index);
    const AgogeVariable *model = variable->like ? variable->like : variable;
    bool is_constant = !variable->owner->is_written && param->kind == AGOGE_KIND_BUFFER &&
                       param->type == variable->param->type;
    AgogeShape shape = shape_as(variable, param);
    inputs->passed[param->index] = (AgogePassed){
        .holder = variable->name,
        .spelling = variable->file ? agoge_settings_get_value(given, variable->name)
                                   : agoge_variable_get_argument(variable)->value,
        .shape = shape,
        .calibration = agoge_variable_get_calibration(variable, &shape),
        .flags = agoge_plan_get_drafted(model->plan, model->index)->flags,
        .format = param->kind == AGOGE_KIND_IMAGE ? first->format : (AgogeImageFormat){0},
        .memory = agoge_settings_get_options_of(given, variable->name)->memory,
        .data = is_constant ? first->data : NULL};
    note_shape(inputs, &variable->shape);
    return true;
}

static const AgogePlan *find_earlier_plan(const AgogeSchedule *schedule, const AgogeTask *task,
                                          size_t index)
{
    if (!schedule->previous)
        return task->first_plan;
    return g_str_equal(task->bindings[index].text, schedule->changed)
               ? NULL
               : schedule->previous->tasks[task->step->index].first_plan;
}

static bool collect_inputs(AgogeSchedule *schedule, AgogeTask *task, Inputs *inputs, GError **error)
{
    const AgogeSettings *given = schedule->request.settings;
    const AgogeScheduleSource *source = &schedule->request.sources[task->step->source];
    bool has_steps = schedule->pipeline->has_steps;

    /* One kernel's settings are its own already, with any slips that its plan is to report. */
    *inputs = (Inputs){.settings = has_steps ? agoge_settings_new() : agoge_settings_copy(given),
                       .passed = g_new0(AgogePassed, task->kernel->n_params + 1),
                       .texts = g_string_chunk_new(64),
                       .numbers = g_byte_array_new()};
    inputs->request =
        (AgogePlanRequest){source->signature, task->kernel,       inputs->settings,
                           source->defines,   .may_stream = true, .passed = inputs->passed};
    agoge_settings_set_make_up_values(inputs->settings, agoge_settings_may_make_up_values(given));
    agoge_settings_let_overruns_through(inputs->settings,
                                        agoge_settings_lets_overruns_through(given));

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        inputs->passed[i].earlier = find_earlier_plan(schedule, task, i);
        if (task->variables[i] ? !pass_variable(schedule, task->variables[i], param, inputs, error)
                               : !pass_scalar(schedule, task, param, inputs, error))
            return false;
    }
    return pass_grid(schedule, task, inputs, error);
}

bool agoge_task_blame(const AgogeSchedule *schedule, const AgogeTask *task, GError **error)
{
    const char *name = agoge_error_get_argument(error);
    const AgogeParam *param = name ? agoge_kernel_find_param(task->kernel, name, NULL) : NULL;

    if (param || !schedule->pipeline->has_steps)
        agoge_settings_blame_value(schedule->request.settings,
                                   param ? task->bindings[param->index].text : name, error);
    return agoge_key_blame(task->step->heading, error);
}

static bool replace_plan(AgogeSchedule *schedule, AgogeTask *task, const Inputs *inputs,
                         GError **error)
{
    bool is_idle = inputs->is_empty || (inputs->is_late && !schedule->is_started);
    AgogePlan *plan = agoge_schedule_make_plan(schedule, inputs->request, is_idle, error);
    if (!plan)
        return agoge_task_blame(schedule, task, error);

    if (!task->first_plan)
        task->first_plan = agoge_plan_ref(plan);
    agoge_plan_unref(task->plan);
    task->plan = plan;
    task->grid = *agoge_plan_get_grid(plan);
    for (size_t i = 0; i < task->kernel->n_params; i++)
        g_clear_pointer(&task->bindings[i].scalar, agoge_array_unref);
    return true;
}

/* What the step's plan has decided now holds for all steps. */
static void adopt_variables(const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeVariable *variable = task->variables[i];

        g_assert(!variable == !agoge_argument_has_memory(agoge_plan_get_argument(task->plan, i)));
        if (variable && !variable->plan) {
            agoge_variable_set_plan(variable, task->plan, i);
            variable->param = task->kernel->params[i];
            variable->shaped_by = task->step;
        }
    }
}

static bool check_shapes_can_follow(const AgogeTask *task, GError **error)
{
    for (size_t i = 0; task->is_late && i < task->kernel->n_params; i++) {
        if (task->variables[i] && !task->variables[i]->plan)
            return agoge_key_fail(task->step->heading, error,
                                  "this step depends on the run, so '%s' needs a value or a "
                                  "line under [sizes]",
                                  task->variables[i]->name);
    }
    return true;
}

bool agoge_task_plan(AgogeSchedule *schedule, AgogeTask *task, bool *has_changed, GError **error)
{
    bool is_skipped = agoge_schedule_never_runs(schedule, task->step);
    g_auto(Inputs) inputs = {0};

    if (!collect_inputs(schedule, task, &inputs, error))
        return false;
    inputs.is_empty |= is_skipped;
    task->is_late = inputs.is_late;

    g_autoptr(GBytes) numbers = g_bytes_new(inputs.numbers->data, inputs.numbers->len);
    if (task->planned_for && g_bytes_equal(numbers, task->planned_for))
        return true;
    if (!check_shapes_can_follow(task, error) ||
        !schedule->request.add_limits(task->step, &inputs.request, schedule->request.data, error) ||
        !agoge_task_follow_empty(schedule, task, &inputs.request, inputs.settings, &inputs.is_empty,
                                 error) ||
        !replace_plan(schedule, task, &inputs, error))
        return false;

    /* A plan on stand-ins is never the one to run. */
    g_bytes_unref(task->planned_for);
    task->planned_for = schedule->is_started ? g_steal_pointer(&numbers) : NULL;
    task->is_empty = inputs.is_empty;
    adopt_variables(task);
    if (has_changed)
        *has_changed = true;
    return agoge_task_follow_axes(schedule, task, error);
}

bool agoge_task_refresh(AgogeSchedule *schedule, AgogeTask *task, bool *has_new_plan,
                        GError **error)
{
    *has_new_plan = false;
    if (task->is_late && (!agoge_task_plan(schedule, task, has_new_plan, error) ||
                          (*has_new_plan && !agoge_task_cut(schedule, task, error))))
        return false;

    for (size_t i = 0; !task->is_empty && i < task->kernel->n_params; i++) {
        AgogeBinding *binding = &task->bindings[i];
        if (!binding->is_live)
            continue;
        agoge_array_unref(binding->scalar);
        binding->scalar =
            agoge_task_evaluate_scalar(schedule, task, task->kernel->params[i], error);
        if (!binding->scalar)
            return false;
    }
    return true;
}

static size_t largest_divisor(size_t number, size_t limit)
{
    size_t divisor = MAX(MIN(number, limit), 1);

    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static void fix_grid(Inputs *inputs, const AgogeDevice *device, const AgogeGrid *grid,
                     bool needs_local)
{
    AgogeSizesOption global = {{grid->rank}};
    AgogeSizesOption local = {{needs_local || grid->local[0] ? grid->rank : 0}};
    size_t room = MIN(inputs->request.max_group_size ?: device->max_group_size, 256);

    for (unsigned axis = 0; axis < grid->rank; axis++) {
        global.shape.size[axis] = grid->global[axis];
        local.shape.size[axis] =
            grid->local[0]
                ? grid->local[axis]
                : largest_divisor(grid->global[axis], MIN(room, device->max_item_sizes[axis]));
        room /= local.shape.size[axis];
    }
    agoge_settings_set_sizes(inputs->settings, "global", &global);
    agoge_settings_set_sizes(inputs->settings, "local", &local);
}

bool agoge_task_plan_for_cutting(AgogeSchedule *schedule, AgogeTask *task, bool needs_local,
                                 GError **error)
{
    g_auto(Inputs) inputs = {0};

    if (!collect_inputs(schedule, task, &inputs, error) ||
        !schedule->request.add_limits(task->step, &inputs.request, schedule->request.data, error))
        return false;

    fix_grid(&inputs, schedule->request.device, &task->grid, needs_local);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeDraftArgument *decided = agoge_plan_get_drafted(task->plan, i);
        if (decided->param->kind == AGOGE_KIND_LOCAL)
            inputs.passed[i].shape = decided->shape;
        else if (decided->param->kind == AGOGE_KIND_SCALAR && !decided->param->is_iteration &&
                 !agoge_argument_follows_mouse(agoge_plan_get_argument(task->plan, i)))
            agoge_settings_set_array(inputs.settings, decided->param->name, decided->data);
    }
    return replace_plan(schedule, task, &inputs, error);
}
