/* An executor's life, and its stages before the first launch. */
#include "exec/executor.h"
#include "exec/private.h"
#include "model/diagnostic.h"
#include "model/error.h"

const char *agoge_module_get_driver_options(const AgogeModule *module)
{
    return module->binary ? module->binary->options : module->source->driver_options;
}

const char *const *agoge_module_get_defines(const AgogeModule *module,
                                            const AgogeSettings *settings)
{
    return module->binary ? (const char *const *)module->binary->defines
                          : agoge_settings_get_options(settings)->defines;
}

bool agoge_module_add_limits(const AgogeModule *module, AgogePlanRequest *request, GError **error)
{
    const char *options = agoge_module_get_driver_options(module);
    AgogeKernelLimits limits = {0};

    if (module->is_built &&
        !agoge_build_get_limits(module->build, request->kernel->name, &limits, error))
        return false;
    request->max_group_size = limits.max_group_size;
    request->own_local_memory = limits.local_memory;
    request->is_non_uniform_build = agoge_driver_options_allow_non_uniform_groups(options);
    return true;
}

static bool add_limits(const AgogeStep *step, AgogePlanRequest *request, void *data, GError **error)
{
    const AgogeExecutor *executor = data;

    return agoge_module_add_limits(&executor->modules[step->source], request, error) &&
           agoge_team_add_limits(executor->team, step, request, error);
}

static bool read_element(AgogeVariable *variable, void *element, void *executor, GError **error)
{
    AgogeStorage *storage = agoge_executor_place(executor, variable, error);
    return storage && agoge_storage_read(storage, element, variable->param->type->size, error);
}

static void count_launch(const AgogeTask *task, double ms, void *executor)
{
    agoge_hot_count(executor, task, ms);
}

/* Takes `schedule`. */
static void take_schedule(AgogeExecutor *executor, AgogeSchedule *schedule)
{
    executor->team->own_observer = (AgogeObserver){.after_launch = count_launch, .data = executor};
    executor->schedule = schedule;
    executor->placements = g_new0(AgogePlacement, schedule->variables->len + 1);
    executor->tasks = g_new0(AgogeTaskState, schedule->n_tasks);
    for (unsigned i = 0; i < schedule->n_tasks; i++)
        executor->tasks[i].launches = g_new0(AgogeLaunch *, executor->team->n_parts);
}

AgogeExecutor *agoge_executor_new(const AgogeExecutorRequest *request, GError **error)
{
    g_autoptr(AgogeExecutor) executor = g_new(AgogeExecutor, 1);
    unsigned n_modules = agoge_settings_get_pipeline(request->settings)->sources->len;
    AgogeTeam *team =
        agoge_team_new(request->context, request->devices ? request->devices->len : 1);

    *executor = (AgogeExecutor){request->context, team, request->modules,
                                .sources = g_new(AgogeScheduleSource, n_modules)};
    if (request->devices &&
        !agoge_team_take_devices(team, request->devices, request->measure_speed, error))
        return NULL;
    for (unsigned i = 0; i < n_modules; i++) {
        const AgogeModule *module = &request->modules[i];
        executor->sources[i] = (AgogeScheduleSource){
            module->signature, module->source, agoge_module_get_defines(module, request->settings)};
        if (team->n_parts > 1 && module->is_built && !agoge_team_examine(team, module, error))
            return NULL;
    }

    bool may_stream = request->devices && team->n_parts == 1 && !request->modules->binary;
    AgogeSchedule *schedule = agoge_schedule_new(
        &(AgogeScheduleRequest){.settings = request->settings,
                                .untuned = request->untuned,
                                .sources = executor->sources,
                                .pictures = agoge_session_get_pictures(request->context->session),
                                .will_launch = request->will_launch,
                                .device = request->devices ? &team->device : NULL,
                                .n_parts = team->n_parts,
                                .speeds = team->speeds,
                                .is_cluster = team->cluster != NULL,
                                .may_stream = may_stream,
                                .opens_in_bands = team->cluster != NULL,
                                .add_limits = add_limits,
                                .read = read_element,
                                .data = executor},
        error);
    if (!schedule)
        return NULL;
    take_schedule(executor, schedule);
    return g_steal_pointer(&executor);
}

AgogeExecutor *agoge_executor_new_for_module(AgogeRunContext *context, AgogeSchedule *schedule,
                                             const AgogeModule *module)
{
    AgogeExecutor *executor = g_new(AgogeExecutor, 1);

    *executor =
        (AgogeExecutor){context, agoge_team_new(context, 1), &executor->lone_module, *module};
    executor->team->parts->runner = agoge_build_ref(module->build)->runner;
    take_schedule(executor, schedule);
    return executor;
}

void agoge_executor_free(AgogeExecutor *executor)
{
    if (!executor)
        return;

    const AgogeSchedule *schedule = executor->schedule;
    for (unsigned i = 0; schedule && i < schedule->n_tasks; i++) {
        agoge_executor_drop_launches(executor, &schedule->tasks[i]);
        g_free(executor->tasks[i].launches);
        agoge_heat_unref(executor->tasks[i].hot.heat);
    }
    for (guint i = 0; schedule && i < schedule->variables->len; i++) {
        agoge_storage_free(executor->placements[i].storage);
        agoge_array_unref(executor->placements[i].home);
    }
    g_clear_pointer(&executor->slots, g_ptr_array_unref);
    agoge_snapshot_free(executor->start);
    agoge_build_unref(executor->lone_module.build);
    agoge_schedule_free(executor->schedule);
    agoge_team_free(executor->team);
    g_free(executor->unswapped);
    g_free(executor->placements);
    g_free(executor->tasks);
    g_free(executor->sources);
    g_free(executor);
}

bool agoge_executor_is_live(const AgogeExecutor *executor)
{
    return agoge_build_is_live(executor->modules->build);
}

const AgogeModule *agoge_executor_get_module(const AgogeExecutor *executor, const AgogeTask *task)
{
    return &executor->modules[task->step->source];
}

AgogeSchedule *agoge_executor_get_schedule(const AgogeExecutor *executor)
{
    return executor->schedule;
}

bool agoge_executor_pass_on_notes(AgogeExecutor *executor, bool outcome)
{
    const AgogeSchedule *schedule = executor->schedule;
    AgogeResult *result = executor->context->result;

    agoge_diagnostics_add_all(result->diagnostics, schedule->notes);
    for (guint i = 0; i < schedule->files->len; i++)
        agoge_result_add_file(result, schedule->files->pdata[i]);
    return outcome;
}

/* A variable is what all its steps together make of it. */
static AgogeValueReport *report_variable(const AgogeSchedule *schedule,
                                         const AgogeVariable *variable, AgogeResult *result)
{
    const AgogeKey *shown = schedule->pipeline->results;
    AgogeValueReport *value =
        agoge_result_add_value(result, variable->name, variable->plan, variable->index);

    value->param.access = !variable->is_written                       ? AGOGE_ACCESS_READ_ONLY
                          : variable->is_read || variable->is_swapped ? AGOGE_ACCESS_READ_WRITE
                                                                      : AGOGE_ACCESS_WRITE_ONLY;
    value->argument.memory = variable->owner->memory;
    value->argument.is_result =
        shown ? g_strv_contains((const char *const *)shown->names, variable->name)
              : variable->is_written;
    if (agoge_pipeline_get_value(schedule->pipeline, variable->name)->size &&
        !agoge_settings_get_value(schedule->request.settings, variable->name))
        value->argument.why = "the project's size";
    return value;
}

/* An expression or a constant that a step passes is no value that a user could set. */
static bool takes_value(const AgogeSchedule *schedule, const AgogeBinding *binding)
{
    return !binding->key || agoge_settings_get_value(schedule->request.settings, binding->text) ||
           agoge_pipeline_get_value(schedule->pipeline, binding->text)->formula;
}

/* Of several parameters that take one value, the first gives its type, and any its range. */
static void report_values(const AgogeSchedule *schedule, AgogeResult *result)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        for (size_t j = 0; j < task->kernel->n_params; j++) {
            const char *name = task->bindings[j].text;
            const AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
            const AgogeParam *param = task->kernel->params[j];
            AgogeValueReport *value = g_hash_table_lookup(reported, name);

            if (!value && variable)
                value = report_variable(schedule, variable, result);
            else if (!value && takes_value(schedule, &task->bindings[j]))
                value = agoge_result_add_value(result, name, task->first_plan, j);
            if (value && param->has_range && !value->param.has_range) {
                value->param.has_range = true;
                memcpy(value->param.range, param->range, sizeof param->range);
            }
            g_hash_table_insert(reported, (gpointer)name, value);
        }
    }
}

/* One kernel on one device has a plan, and no steps to speak of. */
static void report_plans(const AgogeSchedule *schedule, bool is_whole, AgogeResult *result)
{
    unsigned n_parts = schedule->request.n_parts;

    g_clear_pointer(&result->plan, agoge_plan_unref);
    g_clear_pointer(&result->values, g_ptr_array_unref);
    g_array_set_size(result->steps, 0);
    if (is_whole && schedule->pipeline->has_steps) {
        report_values(schedule, result);
        agoge_result_set_pipeline(result, schedule->pipeline);
    }
    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        if (!schedule->pipeline->has_steps && n_parts == 1 && !task->is_streamed) {
            result->plan = agoge_plan_ref(task->first_plan);
            continue;
        }

        AgogeStepReport *report = agoge_result_add_step(result, task->step->name, task->first_plan);
        report->axis = task->axis;
        bool has_bands = !task->is_empty && (n_parts > 1 || task->is_cut);
        for (unsigned band = 0; has_bands && band < task->n_bands; band++)
            g_array_append_val(report->bands, task->bands[band].count);
    }
}

bool agoge_executor_plan(AgogeExecutor *executor, GError **error)
{
    g_autoptr(GError) failure = NULL;
    AgogeSchedule *unread = agoge_schedule_plan_unread(executor->schedule, &failure);

    if (unread) {
        agoge_schedule_free(executor->schedule);
        executor->schedule = unread;
    } else {
        agoge_schedule_plan(executor->schedule, &failure);
    }
    report_plans(executor->schedule, !failure, executor->context->result);
    return agoge_executor_pass_on_notes(executor, !failure || agoge_fail_as(error, failure));
}

bool agoge_executor_check_holds_all(const AgogeExecutor *executor, GError **error)
{
    return !executor->schedule->excess ||
           agoge_fail_with(error, AGOGE_ERROR_INPUT, &(AgogeDiagnostic){.remedy = "size"},
                           "%s, and only a plain run goes through data in bands; use less data",
                           executor->schedule->excess);
}

bool agoge_executor_fits_build(const AgogeExecutor *executor)
{
    const AgogeTask *task = executor->schedule->tasks;
    AgogeKernelLimits limits;

    g_assert(executor->schedule->n_tasks == 1);
    return agoge_build_get_limits(executor->modules->build, task->kernel->name, &limits, NULL) &&
           agoge_plan_fits(task->plan, &limits, &executor->team->device);
}

bool agoge_executor_compare_rivals(AgogeExecutor *executor, const AgogeSchedule *schedule,
                                   GError **error)
{
    const GPtrArray *order = schedule->order;
    AgogeWait wait = agoge_wait_for_build(executor->context);

    for (guint i = 0; i < order->len; i++) {
        const AgogeTask *task = order->pdata[i];
        if (!task->is_empty &&
            !agoge_compare_rivals(&executor->modules[task->step->source], task->first_plan, &wait,
                                  executor->context->result->diagnostics, error))
            return agoge_task_blame(schedule, task, error);
    }
    return true;
}

/* Ranks that disagree about a size would wait for each other for ever. */
static bool check_ranks_agree(const AgogeExecutor *executor, GError **error)
{
    const AgogeSchedule *schedule = executor->schedule;
    uint64_t own = 0;

    for (guint i = 0; i < schedule->variables->len; i++)
        own = own * 1000003 + agoge_variable_get_size(schedule->variables->pdata[i]);
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        for (unsigned part = 0; part < schedule->tasks[i].n_bands; part++)
            own = own * 1000003 + schedule->tasks[i].bands[part].count;
    }

    uint64_t leaders = own;
    agoge_team_share(executor->team, 0, &leaders, sizeof leaders);
    return own == leaders || agoge_fail(error, AGOGE_ERROR_INPUT,
                                        "this rank has other sizes than rank 0; all ranks need the "
                                        "same files, and devices of one type");
}

/* Those of a late task are made when the run gets to it, and those of a lone kernel may have been
 * made ahead. */
static bool make_launches(AgogeExecutor *executor, GError **error)
{
    for (guint i = 0; i < executor->schedule->order->len; i++) {
        const AgogeTask *task = executor->schedule->order->pdata[i];
        const AgogeTaskState *state = &executor->tasks[task->step->index];
        bool is_made =
            !executor->schedule->is_started && executor->team->n_parts == 1 && *state->launches;
        if (!task->is_late && !is_made && !agoge_executor_make_launches(executor, task, error))
            return false;
    }
    return true;
}

bool agoge_executor_start(AgogeExecutor *executor, GError **error)
{
    AgogeSchedule *schedule = executor->schedule;

    if (schedule->is_started)
        return true;
    g_assert(schedule->request.will_launch);
    if (!check_ranks_agree(executor, error) || !agoge_team_connect(executor->team, error))
        return false;

    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        if (!variable->is_late && !agoge_executor_place(executor, variable, error))
            return false;
    }
    schedule->is_started = agoge_team_sync(executor->team, error) && make_launches(executor, error);
    return schedule->is_started;
}

bool agoge_executor_sync(AgogeExecutor *executor, GError **error)
{
    return agoge_team_sync(executor->team, error);
}

bool agoge_executor_check_alive(const AgogeExecutor *executor, GError **error)
{
    const AgogeTeam *team = executor->team;
    bool is_alive = true;

    for (unsigned part = 0; part < team->n_parts; part++) {
        if (!team->parts[part].runner)
            continue;
        agoge_runner_notice_loss(team->parts[part].runner);
        for (guint i = 0; i < executor->schedule->variables->len; i++) {
            const AgogeStorage *storage = executor->placements[i].storage;
            is_alive &=
                !storage || storage->store || agoge_memory_is_live(storage->shares[part].memory);
        }
    }
    return (is_alive && agoge_executor_is_live(executor)) ||
           agoge_fail(
               error, AGOGE_ERROR_CRASHED,
               "this run's values were lost when its worker ended, so it has to start again");
}

/* With another radius, say, a band reaches other rows than its device holds. */
static bool share_out_anew(AgogeExecutor *executor, const AgogeSchedule *old, GError **error)
{
    for (guint i = 0; i < old->variables->len; i++) {
        AgogeVariable *variable = executor->schedule->variables->pdata[i];
        if (variable->owner != variable || agoge_schedule_keeps_windows(executor->schedule, old, i))
            continue;

        /* Unlike a caller's write, this must not end the work on the caller's array. */
        g_autoptr(AgogeArray) home = g_steal_pointer(&executor->placements[i].home);
        g_autoptr(AgogeArray) present = agoge_executor_read(executor, variable, error);
        if (!present ||
            !agoge_executor_write(executor, variable,
                                  agoge_executor_get_fetched(executor, variable), error))
            return false;
        executor->placements[i].home = g_steal_pointer(&home);
    }
    return true;
}

bool agoge_executor_switch(AgogeExecutor *executor, AgogeSchedule *schedule, GError **error)
{
    g_autoptr(AgogeSchedule) old = executor->schedule;

    /* Queued launches and a snapshot point into the old one. */
    g_assert(executor->team->n_queued == 0 && !executor->start);
    agoge_schedule_take_over(schedule, old);
    executor->schedule = schedule;
    report_plans(schedule, true, executor->context->result);
    return agoge_executor_pass_on_notes(executor, share_out_anew(executor, old, error) &&
                                                      make_launches(executor, error));
}
