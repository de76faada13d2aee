/* The plan of one step, from the project's values and what earlier steps have settled. */
#include <string.h>

#include "lib/engine/private.h"
#include "lib/plan/draft.h"
#include "lib/project/project.h"
#include "lib/value/value.h"
#include "model/array.h"
#include "model/body.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/signature.h"

typedef struct {
    AgogeSettings *settings;
    AgogeHeld *held; /* by parameter */
    GHashTable *reasons;
    bool is_empty;
} Inputs;

static void inputs_clear(Inputs *inputs)
{
    agoge_settings_free(inputs->settings);
    g_free(inputs->held);
    g_hash_table_unref(inputs->reasons);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

AgogePlan *agoge_engine_make_plan(AgogeEngine *engine, AgogePlanRequest request, GError **error)
{
    AgogeJob *job = engine->job;
    /* A plan on stand-ins says nothing about the run. */
    bool is_rehearsal = engine->is_planning_idle || (engine->depends_on_run && !engine->is_started);

    request.defines = agoge_job_get_defines(job);
    request.device = job->device ? &engine->team->device : NULL;
    request.pictures = agoge_session_get_pictures(job->session);
    request.will_launch = engine->will_launch && !is_rehearsal;
    AgogePlan *plan =
        agoge_plan_new(&request, is_rehearsal ? NULL : job->result->diagnostics, error);
    for (const char *const *path = plan ? agoge_plan_get_files(plan) : NULL; path && *path; path++)
        agoge_result_add_file(job->result, *path);
    return plan;
}

static void add_reason(Inputs *inputs, const char *key, const char *expression, bool awaits_run)
{
    g_hash_table_insert(inputs->reasons, (char *)key,
                        g_strdup_printf(awaits_run ? "stands in for %s, which the run will tell"
                                                   : "the project's %s",
                                        expression));
}

/* `flag` is --global, --local or --offset. */
static bool pass_sizes(AgogeEngine *engine, const AgogeTask *task, const char *flag, Inputs *inputs,
                       GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    const char *group = task->step->group;
    const char *key = flag + strlen("--");
    g_autofree char *text = g_strdup(agoge_settings_get(engine->job->settings, key));
    g_autofree char *expression = text ? NULL : agoge_document_get(document, group, key);

    if (expression && !(g_str_equal(key, "local") && g_str_equal(expression, "auto"))) {
        bool was_late = engine->depends_on_run;
        AgogeShape sizes;

        engine->depends_on_run = false;
        if (!agoge_engine_evaluate_shape(engine, group, key, expression, &sizes, error))
            return false;
        add_reason(inputs, flag, expression, engine->depends_on_run);
        engine->depends_on_run |= was_late;
        inputs->is_empty |= g_str_equal(key, "global") && agoge_shape_get_length(&sizes) == 0;
        text = agoge_shape_to_text(inputs->is_empty ? &(AgogeShape){1, {1}} : &sizes);
    }
    return agoge_settings_set(inputs->settings, key, text, error) ||
           agoge_document_blame(document, group, key, error);
}

/* Indices are integers, so a real number can hardly change a plan or a band. */
static bool may_shape_plan(const AgogeKernel *kernel, const AgogeParam *param)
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

/* An argument that changes in the run, but not the plan, needs no new one and lets the grid be cut.
 */
static bool pass_expression(AgogeEngine *engine, AgogeTask *task, const AgogeParam *param,
                            const char *expression, Inputs *inputs, GError **error)
{
    char **stand_in = &task->stand_ins[param->index];
    bool was_late = engine->depends_on_run;

    engine->depends_on_run = false;
    g_autofree char *text = *stand_in ? g_strdup(*stand_in)
                                      : agoge_engine_evaluate_argument(engine, task, param, error);
    if (!text)
        return false;
    agoge_settings_set_value(inputs->settings, param->name, text);
    add_reason(inputs, param->name, expression, engine->depends_on_run || *stand_in);
    if (engine->depends_on_run && !may_shape_plan(task->kernel, param))
        *stand_in = g_steal_pointer(&text);
    engine->depends_on_run = was_late || (engine->depends_on_run && !*stand_in);
    return true;
}

static bool pass_scalar(AgogeEngine *engine, AgogeTask *task, const AgogeParam *param,
                        Inputs *inputs, GError **error)
{
    const AgogeSettings *given = engine->job->settings;
    const char *binding = task->bindings[param->index];
    g_autofree char *formula = agoge_document_get(engine->recipe->document, "formulas", binding);

    if (g_strv_contains(agoge_settings_get_value_names(given), binding) &&
        !agoge_engine_find_variable(engine, binding)) {
        agoge_variable_pass_options(engine, binding, param->name, inputs->settings);
        return true;
    }
    if (agoge_value_is_null(binding)) {
        agoge_settings_set_value(inputs->settings, param->name, binding);
        return true;
    }
    if (g_str_equal(binding, param->name) && !formula)
        return true;
    return pass_expression(engine, task, param, formula ? formula : binding, inputs, error);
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

static bool pass_variable(AgogeEngine *engine, AgogeVariable *variable, const AgogeParam *param,
                          Inputs *inputs, GError **error)
{
    if (!agoge_variable_settle(engine, variable, error))
        return false;
    engine->depends_on_run |= variable->is_late;
    if (!variable->plan) {
        agoge_variable_pass_options(engine, variable->name, param->name, inputs->settings);
        return true;
    }

    const AgogeDraftArgument *first = agoge_plan_get_drafted(variable->plan, variable->index);
    const AgogeVariable *model = variable->model ? variable->model : variable;
    bool is_constant = !variable->is_written && param->kind == AGOGE_KIND_BUFFER &&
                       param->type == variable->param->type;
    inputs->held[param->index] = (AgogeHeld){
        .name = variable->name,
        .spelling = variable->file ? agoge_settings_get_value(engine->job->settings, variable->name)
                                   : agoge_variable_get_argument(variable)->value,
        .shape = shape_as(variable, param),
        .flags = agoge_plan_get_drafted(model->plan, model->index)->flags,
        .format = param->kind == AGOGE_KIND_IMAGE ? first->format : (AgogeImageFormat){0},
        .data = is_constant ? first->data : NULL};
    return true;
}

static bool collect_inputs(AgogeEngine *engine, AgogeTask *task, Inputs *inputs, GError **error)
{
    inputs->settings = agoge_settings_new();
    inputs->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    inputs->held = g_new0(AgogeHeld, task->kernel->n_params + 1);
    agoge_settings_set_make_up_values(inputs->settings,
                                      agoge_settings_may_make_up_values(engine->job->settings));
    engine->depends_on_run = false;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        if (task->variables[i] ? !pass_variable(engine, task->variables[i], param, inputs, error)
                               : !pass_scalar(engine, task, param, inputs, error))
            return false;
    }
    return pass_sizes(engine, task, "--global", inputs, error) &&
           pass_sizes(engine, task, "--local", inputs, error) &&
           pass_sizes(engine, task, "--offset", inputs, error);
}

static void blame_step(const AgogeEngine *engine, const AgogeTask *task, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    const char *name = agoge_error_get_argument(error);
    const AgogeParam *param = name ? agoge_kernel_find_param(task->kernel, name, NULL) : NULL;

    if (param)
        agoge_project_blame_value(engine->job->settings, document->variant,
                                  task->bindings[param->index], error);
    agoge_document_blame(document, task->step->group, NULL, error);
}

static AgogePlan *plan_inputs(AgogeEngine *engine, const AgogeTask *task, const Inputs *inputs,
                              GError **error)
{
    AgogePlanRequest request = {.signature = engine->job->result->signature,
                                .kernel = task->kernel,
                                .settings = inputs->settings,
                                .held = inputs->held,
                                .reasons = inputs->reasons};

    if (!agoge_team_add_limits(engine->team, task->step->may_split, &request, error))
        return NULL;
    AgogePlan *plan = agoge_engine_make_plan(engine, request, error);
    /* Once the run has started, the device is busy with it. */
    if (plan && engine->will_launch && !engine->is_started && !engine->is_planning_idle &&
        !agoge_job_settle_rivals(engine->job, plan, engine->job->result->diagnostics, error))
        g_clear_pointer(&plan, agoge_plan_unref);
    if (!plan)
        blame_step(engine, task, error);
    return plan;
}

static char *describe_inputs(const AgogeTask *task, const Inputs *inputs)
{
    g_autofree char *line = agoge_settings_to_command_line(inputs->settings, "run");
    GString *text = g_string_new(line);

    for (size_t i = 0; i < task->kernel->n_params; i++)
        g_string_append_printf(text, " %zu", agoge_shape_get_length(&inputs->held[i].shape));
    g_string_append(text, inputs->is_empty ? " empty" : "");
    return g_string_free(text, FALSE);
}

/* What the step's plan has decided now holds for all steps. */
static void adopt_variables(AgogeEngine *engine, const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeVariable *variable = task->variables[i];
        if (variable && !variable->plan) {
            variable->plan = agoge_plan_ref(task->plan);
            variable->index = i;
            variable->param = task->kernel->params[i];
        }
    }
}

static bool check_shapes_can_follow(const AgogeEngine *engine, const AgogeTask *task,
                                    GError **error)
{
    for (size_t i = 0; task->is_late && i < task->kernel->n_params; i++) {
        if (task->variables[i] && !task->variables[i]->plan)
            return agoge_document_fail(engine->recipe->document, task->step->group, NULL, error,
                                       "this step depends on the run, so '%s' needs a value or a "
                                       "line under [sizes]",
                                       task->variables[i]->name);
    }
    return true;
}

bool agoge_task_plan(AgogeEngine *engine, AgogeTask *task, bool *has_changed, GError **error)
{
    bool is_skipped = agoge_engine_never_runs(engine, task->step);
    g_auto(Inputs) inputs = {0};
    if (!collect_inputs(engine, task, &inputs, error))
        return false;
    inputs.is_empty |= is_skipped;

    g_autofree char *description = describe_inputs(task, &inputs);
    bool is_same = g_strcmp0(description, task->planned_for) == 0;
    task->is_late = engine->depends_on_run;
    if (has_changed)
        *has_changed = !is_same;
    if (is_same)
        return true;
    if (!check_shapes_can_follow(engine, task, error))
        return false;

    /* Nothing runs on an empty grid or in a skipped step, so nothing about it can be wrong. */
    engine->is_planning_idle = inputs.is_empty;
    AgogePlan *plan = plan_inputs(engine, task, &inputs, error);
    engine->is_planning_idle = false;
    if (!plan)
        return false;

    g_clear_pointer(&task->plan, agoge_plan_unref);
    task->plan = plan;
    task->is_empty = inputs.is_empty;
    g_free(task->planned_for);
    /* A plan on stand-ins is never the one to run. */
    task->planned_for = task->is_late && !engine->is_started ? NULL : g_steal_pointer(&description);
    adopt_variables(engine, task);
    return true;
}

static size_t largest_divisor(size_t number, size_t limit)
{
    size_t divisor = MAX(MIN(number, limit), 1);

    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static void fix_grid(const AgogePlanRequest *limits, const AgogeDevice *device,
                     const AgogeGrid *grid, bool needs_local, AgogeSettings *settings)
{
    AgogeShape global = {grid->rank};
    AgogeShape local = {grid->rank};
    size_t room =
        MIN(limits->max_group_size ? limits->max_group_size : device->max_group_size, 256);

    for (unsigned axis = 0; axis < grid->rank; axis++) {
        global.size[axis] = grid->global[axis];
        local.size[axis] =
            grid->local[0]
                ? grid->local[axis]
                : largest_divisor(grid->global[axis], MIN(room, device->max_item_sizes[axis]));
        room /= local.size[axis];
    }
    g_autofree char *global_text = agoge_shape_to_text(&global);
    g_autofree char *local_text = agoge_shape_to_text(&local);
    agoge_settings_set(settings, "global", global_text, NULL);
    agoge_settings_set(settings, "local", needs_local || grid->local[0] ? local_text : NULL, NULL);
}

AgogePlan *agoge_task_plan_for_cutting(AgogeEngine *engine, AgogeTask *task, bool needs_local,
                                       GError **error)
{
    AgogePlanRequest limits = {.signature = engine->job->result->signature, .kernel = task->kernel};
    g_auto(Inputs) inputs = {0};
    if (!collect_inputs(engine, task, &inputs, error) ||
        !agoge_team_add_limits(engine->team, true, &limits, error))
        return NULL;

    fix_grid(&limits, &engine->team->device, agoge_plan_get_grid(task->plan), needs_local,
             inputs.settings);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(task->plan, i);
        if (!task->variables[i] && argument->value && !argument->param->is_iteration)
            agoge_settings_set_value(inputs.settings, argument->param->name, argument->value);
    }
    return plan_inputs(engine, task, &inputs, error);
}
