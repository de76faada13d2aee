/* One launch of a step on all parts, with the traffic around it. */
#include "exec/private.h"
#include "exec/variant.h"
#include "model/error.h"

static AgogeStorage *storage_of(const AgogeExecutor *executor, const AgogeTask *task, size_t index)
{
    return agoge_executor_get_placement(executor, task->variables[index])->storage;
}

static AgogeGrid get_band_grid(const AgogeTask *task, unsigned part)
{
    AgogeGrid grid = task->grid;

    grid.offset[task->axis] += task->bands[part].first;
    grid.global[task->axis] = task->bands[part].count;
    return grid;
}

static bool has_work(const AgogeTeam *team, const AgogeTask *task, unsigned part)
{
    AgogeGrid grid = get_band_grid(task, part);
    return team->parts[part].runner && grid.global[0] && grid.global[1] && grid.global[2];
}

void agoge_executor_drop_launches(AgogeExecutor *executor, const AgogeTask *task)
{
    for (unsigned part = 0; part < executor->team->n_parts; part++)
        g_clear_pointer(&executor->tasks[task->step->index].launches[part], agoge_launch_free);
}

/* The parts build side by side. */
bool agoge_executor_make_launches(AgogeExecutor *executor, const AgogeTask *task, GError **error)
{
    const AgogeTeam *team = executor->team;
    AgogeLaunch **launches = executor->tasks[task->step->index].launches;
    g_autofree AgogeVariant *variants = g_new0(AgogeVariant, team->n_parts);
    double longest_ms = 0;
    bool is_fine = true;

    agoge_executor_drop_launches(executor, task);
    for (unsigned part = 0; is_fine && part < team->n_parts; part++)
        is_fine = !has_work(team, task, part) ||
                  agoge_executor_start_variant(executor, task, part, &variants[part], error);

    for (unsigned part = 0; part < team->n_parts; part++) {
        g_autoptr(AgogeBuild) build = variants[part].build;
        AgogeGrid grid = get_band_grid(task, part);
        if (!is_fine || !build)
            continue;
        launches[part] = agoge_executor_launch_variant(executor, task, part, &variants[part], &grid,
                                                       NULL, error);
        is_fine = launches[part] != NULL;
        if (build != executor->modules[task->step->source].build)
            longest_ms = MAX(longest_ms, build->ms);
    }
    executor->context->result->times.build_ms += longest_ms;
    return is_fine;
}

/* A swap or a new size may have given any variable other memory. */
static void bind_launch(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                        AgogeLaunch *launch)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArray *scalar = task->bindings[i].scalar;
        if (task->variables[i])
            agoge_launch_bind(launch, i, storage_of(executor, task, i)->shares[part].memory);
        else if (scalar)
            agoge_launch_set_scalar(launch, i, agoge_array_get_data(scalar));
    }
}

AgogeLaunch **agoge_executor_bind(AgogeExecutor *executor, const AgogeTask *task)
{
    AgogeLaunch **launches = executor->tasks[task->step->index].launches;

    for (unsigned part = 0; part < executor->team->n_parts; part++) {
        if (launches[part])
            bind_launch(executor, task, part, launches[part]);
    }
    return launches;
}

void agoge_executor_queue_launch(AgogeExecutor *executor, const AgogeTask *task,
                                 AgogeLaunch *launch, uint64_t round)
{
    g_assert(executor->team->n_parts == 1);
    bind_launch(executor, task, 0, launch);
    agoge_team_queue(executor->team, task, &launch, round);
}

/* A part needs what it writes too, since a kernel may leave some of that as it is. */
static bool bring_inputs(AgogeExecutor *executor, const AgogeTask *task, GError **error)
{
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(AgogeMove));

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (!task->variables[i] || !task->variables[i]->owner->is_written)
            continue;
        for (unsigned part = 0; part < executor->team->n_parts; part++) {
            const AgogeBandReach *reach = &task->bands[part].reach[i];
            agoge_storage_need(storage_of(executor, task, i), part,
                               agoge_range_join(reach->read, reach->written), moves);
        }
    }
    return agoge_moves_carry_out(executor->team, moves, error);
}

static bool launch_on_several(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                              GError **error)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_set_size(before, (gint)task->kernel->n_params);
    if (!bring_inputs(executor, task, error))
        return false;
    for (size_t i = 0; i < before->len; i++) {
        if (task->combinations[i].how &&
            !agoge_combination_begin(&task->combinations[i], storage_of(executor, task, i),
                                     &before->pdata[i], error))
            return false;
    }

    agoge_team_queue(executor->team, task, agoge_executor_bind(executor, task), round);
    for (size_t i = 0; i < before->len; i++) {
        for (unsigned part = 0; task->variables[i] && part < executor->team->n_parts; part++)
            agoge_storage_note_write(storage_of(executor, task, i), part,
                                     task->bands[part].reach[i].written);
        if (task->combinations[i].how &&
            !agoge_combination_end(&task->combinations[i], storage_of(executor, task, i),
                                   before->pdata[i], error))
            return false;
    }
    return true;
}

/* A kernel in this process cannot be interrupted, so a stop is looked for between batches. */
static bool end_batch(AgogeTeam *team, GError **error)
{
    AgogeWait wait = agoge_wait_for_transfers(team->context);

    return agoge_team_sync(team, error) &&
           (!agoge_wait_is_stopped(&wait) || agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped"));
}

bool agoge_executor_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           GError **error)
{
    AgogeTeam *team = executor->team;

    /* Most failures come in a task's first launch. In a batch of its own, it can be named. */
    bool is_first = executor->tasks[task->step->index].n_launched++ == 0;
    if (team->n_queued > 0 && (is_first || team->n_queued >= team->batch_size) &&
        !end_batch(team, error))
        return false;

    for (const GSList *link = executor->context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->before_launch &&
            !observer->before_launch(executor, task, round, observer->data, error))
            return false;
        if (observer->launch)
            return observer->launch(executor, task, round, observer->data, error);
    }
    if (is_first)
        team->batch_size = 1;
    if (team->n_parts > 1)
        return launch_on_several(executor, task, round, error);
    agoge_team_queue(executor->team, task, agoge_executor_bind(executor, task), round);
    return true;
}
