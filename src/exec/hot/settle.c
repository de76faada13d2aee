/* When a kernel is hot, and which form its next launch is in. */
#include <math.h>

#include "exec/loans.h"
#include "exec/private.h"
#include "model/number.h"

/* Device time after which the builds start. On a CPU they take a core from the run. */
#define HOT_MS_ON_CPU 2000
#define HOT_MS_ON_GPU 500

/* After so much in earlier processes, which all ended before the builds did, a run waits for them.
 */
#define OVERDUE_MS 6000

/* A shorter launch is mostly the cost of launching. */
#define SHORTEST_MS_ON_CPU 0.1
#define SHORTEST_MS_ON_GPU 0.008

#define LEAST_SHARE_OF_RUN 0.03
#define MOST_DOUBLINGS 6
#define FEWEST_POSTED 8

static AgogeHotState *get_state(const AgogeExecutor *executor, const AgogeTask *task)
{
    return &executor->tasks[task->step->index].hot;
}

static const AgogeDevice *get_device(const AgogeExecutor *executor)
{
    return agoge_runner_get_device(executor->team->parts->runner);
}

/* A slider would otherwise cost a build for each place where it rests. */
static bool may_become_constant(const AgogeParam *param)
{
    return agoge_param_is_integer(param) && !param->has_range && !param->is_iteration;
}

static void read_bound_integers(const AgogeTask *task, AgogeConstants *integers)
{
    for_each_param_in (i, integers->set) {
        if (task->bindings[i].scalar)
            integers->values[i] =
                (int64_t)agoge_number_read_integer(task->kernel->params[i]->type->scalar,
                                                   agoge_array_get_data(task->bindings[i].scalar));
    }
}

static void read_integers(const AgogeTask *task, AgogeConstants *integers)
{
    *integers = (AgogeConstants){0};
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        if (!may_become_constant(param) || !param->use)
            continue;

        g_autoptr(AgogeArray) planned =
            task->bindings[i].scalar ? NULL : agoge_plan_make_value(task->plan, i, NULL);
        integers->set |= (AgogeParamSet)(planned || task->bindings[i].scalar) << i;
        if (planned)
            integers->values[i] = (int64_t)agoge_number_read_integer(param->type->scalar,
                                                                     agoge_array_get_data(planned));
    }
    read_bound_integers(task, integers);
}

/* For the tests of each pass: the form is taken as it is, with no trial. */
static bool find_forced(const AgogeHotState *state, AgogeParamSet overlaps, AgogeSettlement *forced)
{
    const char *text = g_getenv("AGOGE_FORM");

    *forced = (AgogeSettlement){state->integers, overlaps};
    return text && agoge_form_parse(text, &forced->form);
}

bool agoge_hot_find_form(AgogeExecutor *executor, const AgogeTask *task,
                         const AgogeFirstForm *first, AgogeHotForm *form)
{
    AgogeHotState *state = get_state(executor, task);
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    AgogePace pace = executor->context->pace;

    g_clear_pointer(&state->heat, agoge_heat_unref);
    state->is_settled = false;
    if (!first->may_change || module->binary || executor->team->n_parts > 1 || task->is_streamed ||
        pace == AGOGE_PACE_FIRST_FORMS || first->facts.traits & AGOGE_TRAIT_PRINTS)
        return false;
    state->heat = agoge_heat_find(executor->context->session, module, task, first->facts.device);
    state->n_trials = state->heat->record.n_trials;
    state->since = state->since ?: g_get_monotonic_time();
    read_integers(task, &state->integers);

    const AgogeSettlement *known =
        agoge_heat_find_settlement(state->heat, &state->integers, first->facts.overlaps);
    if (!find_forced(state, first->facts.overlaps, &state->settlement)) {
        if (!known || known->keeps_first)
            return false;
        state->settlement = *known;
    }
    g_autoptr(AgogeSmith) smith =
        agoge_smith_new(executor, task, first, &state->settlement.constants);
    state->is_settled = agoge_smith_make(smith, &state->settlement.form, form);
    return state->is_settled;
}

void agoge_hot_count(AgogeExecutor *executor, const AgogeTask *task, double ms)
{
    AgogeHotState *state = get_state(executor, task);

    state->ms += ms;
    if (!state->heat)
        return;
    state->heat->record.total += ms;
    state->heat->record.last_launch = ms;
}

static double get_hot_ms(const AgogeExecutor *executor, const AgogeHeat *heat)
{
    return ldexp(get_device(executor)->type == AGOGE_DEVICE_CPU ? HOT_MS_ON_CPU : HOT_MS_ON_GPU,
                 (int)MIN(heat->record.n_trials, MOST_DOUBLINGS));
}

static bool is_overdue(const AgogeHeat *heat)
{
    return heat->inherited - heat->record.tried_at >=
           ldexp(OVERDUE_MS, (int)MIN(heat->record.n_trials, MOST_DOUBLINGS));
}

static bool matters_in_run(const AgogeExecutor *executor, const AgogeHotState *state)
{
    double all = 0;

    for (unsigned i = 0; i < executor->schedule->n_tasks; i++)
        all += executor->tasks[i].hot.ms;
    return state->ms > 0 && state->ms >= LEAST_SHARE_OF_RUN * all;
}

/* Whether a trial should begin, and with which constants. */
static bool is_due(const AgogeExecutor *executor, const AgogeTask *task, AgogeParamSet *steady)
{
    const AgogeHotState *state = get_state(executor, task);
    const AgogeHeat *heat = state->heat;
    AgogePace pace = executor->context->pace;
    bool is_cpu = get_device(executor)->type == AGOGE_DEVICE_CPU;

    if (pace == AGOGE_PACE_NO_TRIALS ||
        heat->record.last_launch < (is_cpu ? SHORTEST_MS_ON_CPU : SHORTEST_MS_ON_GPU))
        return false;
    if (pace == AGOGE_PACE_USUAL) {
        double hot_ms = get_hot_ms(executor, heat);
        if (heat->record.total - fmax(heat->record.tried_at, heat->inherited) < hot_ms &&
            !is_overdue(heat))
            return false;
        *steady = agoge_heat_find_steady(heat, &state->integers, hot_ms / 2);
    } else {
        if (!matters_in_run(executor, state) || state->has_tried)
            return false;
        *steady = state->integers.set & ~state->varied;
    }

    const AgogeSettlement *known = agoge_heat_find_settlement(
        heat, &state->integers, executor->tasks[task->step->index].overlaps);
    return !g_getenv("AGOGE_FORM") &&
           (!known || *steady & ~known->constants.set || pace == AGOGE_PACE_THOROUGH);
}

bool agoge_executor_has_trial_due(const AgogeExecutor *executor)
{
    for (unsigned i = 0; i < executor->schedule->n_tasks; i++) {
        AgogeParamSet steady;
        if (executor->tasks[i].hot.heat && is_due(executor, &executor->schedule->tasks[i], &steady))
            return true;
    }
    return false;
}

static bool has_forms_ready(const AgogeExecutor *executor, AgogeHeat *heat)
{
    AgogePace pace = executor->context->pace;
    AgogeWait wait = agoge_session_get_wait(executor->context->session);

    return heat->builder && pace != AGOGE_PACE_NO_TRIALS &&
           agoge_builder_is_done(heat->builder,
                                 pace != AGOGE_PACE_USUAL || heat->is_awaited ? &wait : NULL);
}

static bool settle(AgogeExecutor *executor, const AgogeTask *task, uint64_t round, GError **error)
{
    AgogeHotState *state = get_state(executor, task);
    AgogeHeat *heat = state->heat;
    AgogeParamSet steady = 0;
    g_auto(AgogeFirstForm) first = {0};

    if (heat->builder && agoge_builder_is_inherited(heat->builder))
        agoge_heat_drop_trial(heat);

    bool begins = !heat->builder && is_due(executor, task, &steady);

    if (!begins && !has_forms_ready(executor, heat))
        return true;
    if (!agoge_first_form_choose(executor, task, 0, &first, error))
        return false;
    if (begins)
        agoge_contest_start(executor, task, &first, steady);
    if (begins && is_overdue(heat))
        agoge_heat_await_builds(heat);
    if (!has_forms_ready(executor, heat))
        return true;

    bool holds = agoge_settlement_holds(&heat->pending, &state->integers, first.facts.overlaps);
    bool goes_on = !holds || (agoge_team_sync(executor->team, error) &&
                              agoge_contest_decide(executor, task, &first, round, error));

    /* Builds that came to nothing count too, so that the next ones wait for longer. */
    heat->record.tried_at = heat->record.total;
    heat->record.n_trials += !holds;
    state->has_tried |= holds;
    agoge_heat_drop_trial(heat);
    return goes_on;
}

/* Brings the integers up to date. False if the launch is not in the form that they call for. */
static bool is_in_form(AgogeExecutor *executor, const AgogeTask *task)
{
    const AgogeTaskState *task_state = &executor->tasks[task->step->index];
    AgogeHotState *state = get_state(executor, task);

    if (task_state->overlaps != agoge_executor_find_overlaps(executor, task))
        return false;
    if (!state->heat)
        return true;
    read_bound_integers(task, &state->integers);

    AgogeParamSet changed = agoge_heat_note(state->heat, &state->integers);
    state->varied |= state->has_noted ? changed : 0;
    state->has_noted = true;
    if (state->is_settled)
        return agoge_settlement_holds(&state->settlement, &state->integers, task_state->overlaps) &&
               state->n_trials == state->heat->record.n_trials;

    const AgogeSettlement *known =
        changed || state->n_trials != state->heat->record.n_trials
            ? agoge_heat_find_settlement(state->heat, &state->integers, task_state->overlaps)
            : NULL;
    return !known || known->keeps_first;
}

static bool stay_in_form(AgogeExecutor *executor, const AgogeTask *task, GError **error)
{
    return is_in_form(executor, task) || agoge_executor_make_launches(executor, task, error);
}

bool agoge_hot_keep_up(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                       GError **error)
{
    const AgogeHotState *state = get_state(executor, task);

    return stay_in_form(executor, task, error) &&
           (!state->heat || (settle(executor, task, round, error) &&
                             (state->n_trials == state->heat->record.n_trials ||
                              stay_in_form(executor, task, error))));
}

/* Posted launches are not timed. Once they may have taken long enough, one on copies tells. */
static bool needs_timing(const AgogeExecutor *executor, const AgogeHotState *state)
{
    return state->n_posted >= FEWEST_POSTED && state->heat->record.last_launch == 0 &&
           (double)(g_get_monotonic_time() - state->since) / 1000 >=
               get_hot_ms(executor, state->heat) / 4;
}

bool agoge_executor_wants_empty_queue(const AgogeExecutor *executor)
{
    const AgogeHotState *state = &executor->tasks->hot;

    return state->heat && (state->heat->builder ? agoge_builder_is_done(state->heat->builder, NULL)
                                                : needs_timing(executor, state) ||
                                                      agoge_executor_has_trial_due(executor));
}

bool agoge_hot_keep_up_posted(AgogeExecutor *executor, const AgogeTask *task, uint64_t count,
                              GError **error)
{
    AgogeHotState *state = get_state(executor, task);
    bool is_idle = !agoge_runner_has_posted(executor->team->parts->runner);

    if (!(is_idle ? agoge_hot_keep_up(executor, task, 0, error)
                  : stay_in_form(executor, task, error)))
        return false;
    if (!state->heat)
        return true;
    if (is_idle && needs_timing(executor, state)) {
        AgogeContender own = {*executor->tasks[task->step->index].launches};
        if (!agoge_hold_trial(executor, task, 0, &(AgogeTrialRuns){&own, 1}, error))
            return false;
        state->heat->record.last_launch = fmax(own.ms, 1e-6);
    }
    state->n_posted += count;
    if (state->heat->record.last_launch > 0) {
        state->heat->record.total += (double)state->n_posted * state->heat->record.last_launch;
        state->n_posted = 0;
    }
    return true;
}
