/* One launch of a step on all parts, with the traffic around it. */
#include "exec/private.h"
#include "exec/variant.h"
#include "model/error.h"

static AgogeStorage *storage_of(const AgogeExecutor *executor, const AgogeTask *task, size_t index)
{
    return agoge_executor_get_placement(executor, task->variables[index])->storage;
}

static bool has_work(const AgogeTeam *team, const AgogeTask *task, unsigned part)
{
    AgogeGrid grid = agoge_task_get_band_grid(task, part);
    return team->parts[part].runner && grid.global[0] && grid.global[1] && grid.global[2];
}

void agoge_executor_drop_launches(AgogeExecutor *executor, const AgogeTask *task)
{
    for (unsigned part = 0; part < executor->team->n_parts; part++)
        g_clear_pointer(&executor->tasks[task->step->index].launches[part], agoge_launch_free);
}

/* One part's launch on its way. */
typedef struct {
    AgogeFirstForm first;
    AgogeHotForm hot; /* with a source if the launch is in that form */
    AgogeBuild *build;
} Making;

/* A settled form that no longer builds gives way to the first. */
static bool start_making(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                         Making *making, GError **error)
{
    AgogeTaskState *state = &executor->tasks[task->step->index];

    if (!agoge_first_form_choose(executor, task, part, &making->first, error))
        return false;
    if (agoge_hot_find_form(executor, task, &making->first, &making->hot)) {
        g_autoptr(GError) failure = NULL;
        state->launches[part] = agoge_hot_form_launch(executor, task, &making->hot, &failure);
        state->hot.is_settled = state->launches[part] != NULL;
        if (state->hot.is_settled || failure->code == AGOGE_ERROR_CANCELLED)
            return state->hot.is_settled || agoge_fail_as(error, failure);
        agoge_hot_form_clear(&making->hot);
    }
    making->build = agoge_first_form_build(executor, task, &making->first, error);
    return making->build != NULL;
}

static bool finish_making(AgogeExecutor *executor, const AgogeTask *task, Making *making,
                          GError **error)
{
    unsigned part = making->first.part;
    AgogeLaunch **launch = &executor->tasks[task->step->index].launches[part];
    AgogeGrid grid;

    if (*launch)
        grid = agoge_first_form_get_grid(task, &making->first, NULL);
    else
        *launch =
            agoge_first_form_launch(executor, task, &making->first, making->build, &grid, error);
    if (*launch && part == 0)
        memcpy(executor->tasks[task->step->index].local, grid.local, sizeof grid.local);
    if (*launch && part == 0 && executor->context->session)
        agoge_report_speed(executor, task, &making->first, &grid,
                           making->build ? NULL : &making->hot);
    return *launch != NULL;
}

/* The parts build side by side. */
bool agoge_executor_make_launches(AgogeExecutor *executor, const AgogeTask *task, GError **error)
{
    const AgogeTeam *team = executor->team;
    AgogeTaskState *state = &executor->tasks[task->step->index];
    g_autofree Making *makings = g_new0(Making, team->n_parts);
    double longest_ms = 0;
    bool is_fine = true;

    agoge_executor_drop_launches(executor, task);
    state->overlaps = agoge_executor_find_overlaps(executor, task);
    for (unsigned part = 0; is_fine && part < team->n_parts; part++)
        is_fine = !has_work(team, task, part) ||
                  start_making(executor, task, part, &makings[part], error);

    for (unsigned part = 0; part < team->n_parts; part++) {
        g_autoptr(AgogeBuild) build = makings[part].build;
        is_fine = is_fine && (!has_work(team, task, part) ||
                              finish_making(executor, task, &makings[part], error));
        if (build && build != executor->modules[task->step->source].build)
            longest_ms = MAX(longest_ms, build->ms);
        agoge_first_form_clear(&makings[part].first);
        agoge_hot_form_clear(&makings[part].hot);
    }
    executor->context->result->times.build_ms += longest_ms;
    return is_fine;
}

static bool is_left_to_start(const GError *failure, GError **error)
{
    return failure->code == AGOGE_ERROR_MISSING || failure->code == AGOGE_ERROR_BUILD ||
           agoge_fail_as(error, failure);
}

bool agoge_executor_read_ahead(AgogeExecutor *executor, GError **error)
{
    g_auto(AgogeFirstForm) first = {0};
    g_autoptr(GError) failure = NULL;

    return !executor->modules->source || !has_work(executor->team, executor->schedule->tasks, 0) ||
           agoge_first_form_choose(executor, executor->schedule->tasks, 0, &first, &failure) ||
           is_left_to_start(failure, error);
}

bool agoge_executor_build_ahead(AgogeExecutor *executor, AgogeBuild **build, GError **error)
{
    const AgogeTask *task = executor->schedule->tasks;
    g_auto(AgogeFirstForm) first = {0};
    g_autoptr(GError) failure = NULL;

    if (has_work(executor->team, task, 0) &&
        agoge_first_form_choose(executor, task, 0, &first, &failure) && first.rewrite &&
        agoge_executor_make_launches(executor, task, &failure))
        *build = agoge_build_ref(agoge_launch_get_build(*executor->tasks->launches));
    return !failure || is_left_to_start(failure, error);
}

/* A swap or a new size may have given any variable other memory. */
void agoge_executor_bind_launch(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                                AgogeLaunch *launch)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArray *scalar = task->bindings[i].scalar;
        if (task->variables[i] && !task->variables[i]->is_streamed)
            agoge_launch_bind(launch, i, storage_of(executor, task, i)->shares[part].memory);
        else if (scalar)
            agoge_launch_set_scalar(launch, i, agoge_array_get_data(scalar));
        else if (agoge_argument_follows_mouse(agoge_plan_get_argument(task->plan, i)))
            agoge_launch_set_scalar(launch, i, &executor->context->mouse);
    }
}

AgogeLaunch **agoge_executor_bind(AgogeExecutor *executor, const AgogeTask *task)
{
    AgogeLaunch **launches = executor->tasks[task->step->index].launches;

    for (unsigned part = 0; part < executor->team->n_parts; part++) {
        if (launches[part])
            agoge_executor_bind_launch(executor, task, part, launches[part]);
    }
    return launches;
}

AgogeBuild *agoge_executor_get_build(const AgogeExecutor *executor, const AgogeTask *task)
{
    return agoge_launch_get_build(*executor->tasks[task->step->index].launches);
}

void agoge_executor_queue_launch(AgogeExecutor *executor, const AgogeTask *task,
                                 AgogeLaunch *launch, uint64_t round)
{
    g_assert(executor->team->n_parts == 1);
    launch = launch ?: *executor->tasks[task->step->index].launches;
    agoge_executor_bind_launch(executor, task, 0, launch);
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

static void note_writes(AgogeExecutor *executor, const AgogeTask *task)
{
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && agoge_plan_get_argument(task->plan, i)->is_result)
            storage_of(executor, task, i)->history.last_write = executor->n_launched;
    }
}

AgogeHistory agoge_executor_get_history(const AgogeExecutor *executor,
                                        const AgogeVariable *variable)
{
    const AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;

    return storage ? storage->history : (AgogeHistory){0};
}

uint64_t agoge_executor_count_launches(const AgogeExecutor *executor, const AgogeTask *task)
{
    return task ? executor->tasks[task->step->index].n_launched : executor->n_launched;
}

bool agoge_executor_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           GError **error)
{
    AgogeTeam *team = executor->team;

    /* Most failures come in a task's first launch. In a batch of its own, it can be named. */
    bool is_first = executor->tasks[task->step->index].n_launched++ == 0;
    executor->n_launched++;
    if (team->n_queued > 0 && (is_first || team->n_queued >= team->batch_size) &&
        !end_batch(team, error))
        return false;
    if (team->n_parts == 1 && !agoge_hot_keep_up(executor, task, round, error))
        return false;

    for (const GSList *link = executor->context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->before_launch &&
            !observer->before_launch(executor, task, round, observer->data, error))
            return false;
        if (observer->launch)
            return observer->launch(executor, task, round, observer->data, error);
    }
    note_writes(executor, task);
    if (is_first)
        team->batch_size = 1;
    if (task->is_streamed)
        return agoge_executor_stream(executor, task, round, error);
    if (team->n_parts > 1)
        return launch_on_several(executor, task, round, error);
    agoge_team_queue(executor->team, task, agoge_executor_bind(executor, task), round);
    return true;
}
