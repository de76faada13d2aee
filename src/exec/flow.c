/* Steps in order, and loops. */
#include <inttypes.h>
#include <math.h>

#include "exec/private.h"
#include "exec/sampling.h"
#include "model/diagnostic.h"

static bool run_step(AgogeExecutor *executor, const AgogeStep *step, uint64_t round,
                     GError **error);

static AgogeStorage *place_named(AgogeExecutor *executor, const char *name, GError **error)
{
    AgogeVariable *variable = agoge_schedule_find_variable(executor->schedule, name);

    return agoge_variable_plan(executor->schedule, variable, error)
               ? agoge_executor_place(executor, variable, error)
               : NULL;
}

static bool catch_up(AgogeExecutor *executor, AgogeTask *task, GError **error)
{
    bool has_new_plan;

    if (!agoge_task_refresh(executor->schedule, task, &has_new_plan, error))
        return false;
    for (size_t i = 0; task->is_late && i < task->kernel->n_params; i++) {
        if (task->variables[i] && !agoge_executor_place(executor, task->variables[i], error))
            return false;
    }
    return !has_new_plan || agoge_executor_make_launches(executor, task, error);
}

static void swap(AgogeExecutor *executor, char **names)
{
    AgogePlacement *a = agoge_executor_get_placement(
        executor, agoge_schedule_find_variable(executor->schedule, names[0]));
    AgogePlacement *b = agoge_executor_get_placement(
        executor, agoge_schedule_find_variable(executor->schedule, names[1]));
    AgogeStorage *first = a->storage;

    g_assert(a->storage && b->storage);
    a->storage = b->storage;
    b->storage = first;
}

/* Steps that launch nothing never wait, so they have to look whether the run is stopped. */
static bool run_once(AgogeExecutor *executor, AgogeTask *task, uint64_t round, GError **error)
{
    const AgogeStep *step = task->step;

    if (!agoge_run_check_not_stopped(executor->context, error) ||
        (task->kernel && !catch_up(executor, task, error)))
        return false;
    for (char **name = step->clear ? step->clear->names : NULL; name && *name; name++) {
        AgogeStorage *storage = place_named(executor, *name, error);
        if (!storage)
            return false;
        agoge_storage_clear(storage);
    }
    if (task->kernel && !task->is_empty && !agoge_executor_launch(executor, task, round, error))
        return false;
    if (step->swap)
        swap(executor, step->swap->names);
    return true;
}

static bool run_list(AgogeExecutor *executor, const GPtrArray *steps, uint64_t round,
                     GError **error)
{
    for (guint i = 0; i < steps->len; i++) {
        if (!run_step(executor, steps->pdata[i], round, error))
            return false;
    }
    return agoge_run_check_not_stopped(executor->context, error);
}

static bool run_test(AgogeExecutor *executor, const AgogeStep *loop, uint64_t round,
                     bool *has_passed, GError **error)
{
    double truth;

    if (!run_list(executor, loop->test_steps, round, error) ||
        !agoge_schedule_evaluate(executor->schedule, loop->until, &truth, error))
        return false;
    *has_passed = truth != 0 && !isnan(truth);
    return true;
}

static void report_loop(AgogeExecutor *executor, const AgogeStep *loop, bool has_passed)
{
    AgogeResult *result = executor->context->result;
    uint64_t rounds = executor->schedule->tasks[loop->index].n_rounds;
    JsonObject *report = json_object_new();

    json_object_set_int_member(report, "rounds", (gint64)rounds);
    if (loop->until)
        json_object_set_boolean_member(report, "converged", has_passed);
    if (!json_object_has_member(result->details, "loops"))
        json_object_set_object_member(result->details, "loops", json_object_new());
    json_object_set_object_member(json_object_get_object_member(result->details, "loops"),
                                  loop->name, report);

    if (!loop->until || has_passed || rounds == 0)
        return;

    g_autofree char *limit =
        loop->count->expression->n_nodes == 1 && !loop->count->expression->nodes->name
            ? g_strdup("")
            : g_strdup_printf(" (%s)", loop->count->text);
    agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_WARNING, &loop->until->place,
                          "loop '%s' has not converged: it reached its limit of %" PRIu64
                          " round%s%s before %s",
                          loop->name, rounds, rounds == 1 ? "" : "s", limit, loop->until->text);
}

/* After a round of a loop or a step that no other loop holds. */
static bool note_round(AgogeExecutor *executor, const AgogeStep *step, uint64_t done,
                       uint64_t count, bool is_last, GError **error)
{
    agoge_run_report_progress(executor->context, step->name, done, count);
    return agoge_executor_sample(executor, AGOGE_SAMPLE_ROUNDS, step->name, done,
                                 is_last || done == count, error);
}

static bool run_loop(AgogeExecutor *executor, const AgogeStep *loop, uint64_t count, GError **error)
{
    uint64_t *done = &executor->schedule->tasks[loop->index].n_rounds;
    bool has_passed = false;
    uint64_t every, leap;

    if (!agoge_schedule_evaluate_count(executor->schedule, loop->every, &every, error) ||
        !agoge_schedule_evaluate_count(executor->schedule, loop->leap, &leap, error))
        return false;
    every = MAX(every, 1);
    for (*done = 0; *done < count && !has_passed;) {
        uint64_t round = *done;
        uint64_t stop = loop->until ? MIN(round - round % every + every, count) : count;
        bool leaps = leap >= AGOGE_SHORTEST_LEAP && stop - round >= leap;
        if (!run_list(executor, leaps ? loop->leap_steps : loop->steps, round, error))
            return false;
        *done += leaps ? leap : 1;
        if (loop->until && *done == stop &&
            !run_test(executor, loop, *done - 1, &has_passed, error))
            return false;
        if (!loop->is_listed && !note_round(executor, loop, *done, count, has_passed, error))
            return false;
    }
    report_loop(executor, loop, has_passed);
    return true;
}

static bool run_step(AgogeExecutor *executor, const AgogeStep *step, uint64_t round, GError **error)
{
    uint64_t count;

    if (!agoge_schedule_evaluate_count(executor->schedule, step->count, &count, error))
        return false;
    if (step->steps)
        return run_loop(executor, step, count, error);
    for (uint64_t done = 0; done < count; done++) {
        if (!run_once(executor, &executor->schedule->tasks[step->index], round, error))
            return false;
        if (!step->is_listed && count > 1 &&
            !note_round(executor, step, done + 1, count, false, error))
            return false;
    }
    return count == 0 || agoge_schedule_check_requirement(executor->schedule, step, error);
}

bool agoge_executor_queue_iterations(AgogeExecutor *executor, uint64_t count, GError **error)
{
    AgogeSchedule *schedule = executor->schedule;

    for (uint64_t done = 0; done < count; done++) {
        for (unsigned i = 0; i < schedule->n_tasks; i++) {
            const AgogeStep *step = schedule->tasks[i].step;
            if (!step->is_listed && !run_step(executor, step, schedule->iteration, error))
                return false;
        }
        executor->team->n_iterations = ++schedule->iteration;
        if (!agoge_executor_sample(executor, AGOGE_SAMPLE_ITERATIONS, NULL, schedule->iteration,
                                   done + 1 == count, error))
            return false;
        if (count > 1)
            agoge_run_report_progress(executor->context, "iteration", done + 1, count);
    }
    return true;
}

void agoge_executor_skip_iterations(AgogeExecutor *executor, uint64_t count)
{
    executor->schedule->iteration = executor->team->n_iterations = executor->team->n_skipped =
        count;
    executor->context->result->times.iterations = count;
}

static void report_tallies(const AgogeExecutor *executor)
{
    GArray *tallies = executor->context->result->tallies;

    for (guint i = 0; i < tallies->len; i++)
        g_array_index(tallies, AgogeStepTally, i) =
            (AgogeStepTally){executor->tasks[i].n_launched, executor->schedule->tasks[i].n_rounds,
                             executor->tasks[i].hot.ms};
}

bool agoge_executor_advance(AgogeExecutor *executor, uint64_t count, GError **error)
{
    AgogeTeam *team = executor->team;

    g_assert(executor->schedule->is_started);
    bool has_run =
        agoge_executor_queue_iterations(executor, count, error) && agoge_team_sync(team, error);
    if (executor->schedule->pipeline == executor->context->result->pipeline)
        report_tallies(executor);
    if (has_run && team->n_parts > 1)
        json_object_set_int_member(executor->context->result->details, "bytes_exchanged",
                                   (gint64)team->bytes_moved);
    return agoge_executor_pass_on_notes(executor, has_run);
}

void agoge_executor_reset_counts(AgogeExecutor *executor)
{
    AgogeSchedule *schedule = executor->schedule;

    for (unsigned i = 0; i < schedule->n_tasks; i++)
        schedule->tasks[i].n_rounds = executor->tasks[i].n_launched = 0;
    schedule->iteration = executor->n_launched = executor->team->bytes_moved = 0;
    agoge_team_reset_times(executor->team);
}
