/* One launch of a step on all parts, with the traffic around it. */
#include <agoge/value.h>

#include "lib/engine/band-source.h"
#include "lib/engine/private.h"
#include "model/error.h"

static AgogeSource *make_band_source(AgogeEngine *engine, const AgogeTask *task, unsigned part)
{
    g_autofree size_t *shifts = g_new0(size_t, task->kernel->n_params + 1);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeType *type = task->kernel->params[i]->type;
        if (task->variables[i] && type)
            shifts[i] = task->variables[i]->storage->shares[part].window.start / type->size;
    }
    return agoge_source_for_band(engine->job->source, task->kernel,
                                 task->is_cut ? agoge_plan_get_grid(task->plan) : NULL, task->axis,
                                 shifts);
}

static AgogeBuild *start_build(AgogeEngine *engine, const AgogeTask *task, unsigned part,
                               const AgogeWait *wait, GError **error)
{
    AgogeJob *job = engine->job;
    if (engine->team->n_parts == 1)
        return agoge_build_ref(job->build);

    g_autoptr(AgogeSource) changed = make_band_source(engine, task, part);
    return agoge_build_start(engine->team->parts[part].runner, changed ? changed : job->source,
                             wait, error);
}

/* A band's kernel is a little longer than the one that was planned for, and may allow less. */
static bool check_band_fits(const AgogeTask *task, const AgogeBuild *build, GError **error)
{
    const AgogeDevice *device = agoge_runner_get_device(agoge_build_get_runner(build));
    AgogeKernelLimits limits;

    if (!agoge_build_get_limits(build, task->kernel->name, &limits, error))
        return false;
    return agoge_plan_fits(task->plan, &limits, device) ||
           agoge_fail_at(error, AGOGE_ERROR_INPUT, &task->kernel->place,
                         "kernel '%s' cannot be split: %s allows its band groups of only %zu "
                         "work-items, or too little local memory; choose a smaller --local",
                         task->kernel->name, device->name, limits.max_group_size);
}

static bool make_launch(AgogeTask *task, AgogePortion *band, AgogeBuild *build,
                        const AgogeWait *wait, GError **error)
{
    AgogeGrid grid = *agoge_plan_get_grid(task->plan);

    if (!agoge_build_finish(build, wait, error)) {
        g_prefix_error(error, "kernel '%s' cannot be split:\n%s\n", task->kernel->name,
                       agoge_build_get_log(build));
        return false;
    }
    if (!check_band_fits(task, build, error))
        return false;
    band->launch = agoge_launch_new(build, task->plan, error);
    if (!band->launch)
        return false;
    grid.offset[task->axis] += band->first;
    grid.global[task->axis] = band->count;
    agoge_launch_set_grid(band->launch, &grid);
    return true;
}

/* The parts build side by side. */
bool agoge_task_build(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    AgogeTeam *team = engine->team;
    AgogeWait wait = agoge_job_get_quiet_wait(engine->job);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_build_unref);

    g_ptr_array_set_size(builds, (gint)team->n_parts);
    for (unsigned part = 0; part < team->n_parts; part++) {
        if (team->parts[part].runner && task->bands[part].count > 0 &&
            !(builds->pdata[part] = start_build(engine, task, part, &wait, error)))
            return false;
    }

    double longest_ms = 0;
    for (unsigned part = 0; part < team->n_parts; part++) {
        AgogeBuild *build = builds->pdata[part];
        if (build && !make_launch(task, &task->bands[part], build, &wait, error))
            return false;
        if (build && build != engine->job->build)
            longest_ms = MAX(longest_ms, agoge_build_get_ms(build));
    }
    engine->job->result->times.build_ms += longest_ms;
    return true;
}

static bool refresh_argument(AgogeEngine *engine, AgogeTask *task, const AgogeParam *param,
                             GError **error)
{
    g_autofree char *text = agoge_engine_evaluate_argument(engine, task, param, error);
    g_autoptr(AgogeArray) value = text ? agoge_value_parse(text, param->type, error) : NULL;
    if (!value) {
        g_autofree char *key = g_strconcat("arg.", param->name, NULL);
        agoge_document_blame(engine->recipe->document, task->step->group, key, error);
        return agoge_document_blame(engine->recipe->document, "formulas", param->name, error);
    }
    for (unsigned part = 0; part < engine->team->n_parts; part++) {
        if (task->bands[part].launch)
            agoge_launch_set_scalar(task->bands[part].launch, param->index,
                                    agoge_array_get_data(value));
    }
    return true;
}

bool agoge_task_refresh(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->stand_ins[i] && !refresh_argument(engine, task, task->kernel->params[i], error))
            return false;
    }
    return true;
}

/* A part needs what it writes too, since a kernel may leave some of that as it is. */
static bool bring_inputs(AgogeEngine *engine, const AgogeTask *task, GError **error)
{
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(AgogeMove));

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeVariable *variable = task->variables[i];
        if (!variable || !variable->is_written)
            continue;
        for (unsigned part = 0; part < engine->team->n_parts; part++) {
            const AgogeReach *reach = &task->bands[part].reach[i];
            agoge_storage_need(variable->storage, part,
                               agoge_range_join(reach->read, reach->written), moves);
        }
    }
    if (!agoge_moves_carry_out(engine->team, moves, error))
        return false;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->combinations[i].how &&
            !agoge_combination_begin(&task->combinations[i], task->variables[i]->storage, error))
            return false;
    }
    return true;
}

static bool settle_outputs(AgogeEngine *engine, const AgogeTask *task, GError **error)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        for (unsigned part = 0; task->variables[i] && part < engine->team->n_parts; part++)
            agoge_storage_note_write(task->variables[i]->storage, part,
                                     task->bands[part].reach[i].written);
        if (task->variables[i] && task->combinations[i].how &&
            !agoge_combination_end(&task->combinations[i], task->variables[i]->storage, error))
            return false;
    }
    return true;
}

static void queue_bands(AgogeTeam *team, const AgogeTask *task, uint64_t iteration)
{
    for (unsigned part = 0; part < team->n_parts; part++) {
        AgogeLaunch *launch = task->bands[part].launch;
        if (!launch)
            continue;
        for (size_t i = 0; i < task->kernel->n_params; i++) {
            if (task->variables[i])
                agoge_launch_bind(launch, i, task->variables[i]->storage->shares[part].memory);
        }
        agoge_launch_queue(launch, iteration, true);
    }
    team->suspect = team->n_queued == 0 || team->suspect == task->kernel ? task->kernel : NULL;
    team->n_queued++;
}

bool agoge_task_launch(AgogeEngine *engine, AgogeTask *task, uint64_t iteration, GError **error)
{
    AgogeTeam *team = engine->team;
    bool is_shared = team->n_parts > 1;
    /* Most failures come at once, and a launch that runs alone can be named. */
    bool runs_alone = task->n_done++ == 0;

    if ((runs_alone && !agoge_team_sync(team, error)) ||
        (is_shared && !bring_inputs(engine, task, error)))
        return false;
    queue_bands(team, task, iteration);
    if (is_shared && !settle_outputs(engine, task, error))
        return false;
    return runs_alone ? agoge_team_sync(team, error) : agoge_team_pace(team, error);
}
