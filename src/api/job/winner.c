/* A saved winner in later jobs: whether it applies, and whether it is proved to fit. */
#include "api/job/winner.h"
#include "api/job/private.h"
#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/footprint.h"

static const AgogeOptions *options_of(const AgogeWinner *winner)
{
    return agoge_settings_get_options(winner->variant);
}

static bool contradicts(const AgogeSizesOption *given, const AgogeSizesOption *tuned)
{
    if (given->formula)
        return !tuned->formula || !g_str_equal(given->formula->text, tuned->formula->text);
    return given->shape.rank > 0 && !agoge_shape_equal(&given->shape, &tuned->shape);
}

static bool yields_to_user(const AgogeWinner *winner, const AgogeSettings *settings)
{
    const AgogeOptions *given = agoge_settings_get_options(settings);
    const GPtrArray *steps = agoge_settings_get_pipeline(settings)->steps;
    bool yields = contradicts(&given->local, &options_of(winner)->local) ||
                  (winner->moves_grid && contradicts(&given->global, &options_of(winner)->global));

    for (guint i = 0; i < steps->len; i++) {
        const AgogeStep *step = steps->pdata[i];
        const AgogeSizesOption *own = agoge_settings_get_local(settings, step->name);
        const AgogeSizesOption *tuned = agoge_settings_get_local(winner->variant, step->name);

        /* A search that was told to override the project's size has no say in other runs. */
        yields |= contradicts(own, tuned) ||
                  (step->local && agoge_sizes_are_set(tuned) && !agoge_sizes_are_set(own));
    }
    return yields;
}

static void take_winner(AgogeJob *job)
{
    AgogeSettings *settings = job->settings;

    job->has_sought_winner = true;
    /* Each item of a batch is a job that looks for itself. */
    if (!job->modules->source || job->context.cluster.n_ranks > 1 ||
        agoge_settings_get_options(settings)->each ||
        agoge_settings_get_options(settings)->is_untuned)
        return;
    g_autoptr(AgogeWinner) winner = agoge_winner_load(job);
    if (!winner || yields_to_user(winner, settings))
        return;

    job->untuned = agoge_settings_copy(settings);
    agoge_settings_take_tuning(settings, winner->variant);
    if (*options_of(winner)->defines)
        agoge_job_start_anew(job);
    job->winner = g_steal_pointer(&winner);
}

static void restore_untuned(AgogeSettings *settings, const AgogeSettings *untuned)
{
    static const char *const options[] = {"define", "global", "local", "step-local"};

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        agoge_settings_set(settings, options[i], NULL, NULL);
    agoge_settings_take_tuning(settings, untuned);
}

static void drop_winner(AgogeJob *job)
{
    restore_untuned(job->settings, job->untuned);
    g_clear_pointer(&job->untuned, agoge_settings_free);
    g_clear_pointer(&job->winner, agoge_winner_free);
    agoge_job_start_anew(job);
}

/* So that a file is not read twice, which a pipe cannot be. */
static void lend_inputs(const AgogeSchedule *schedule, AgogeSettings *settings)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        const AgogeDraftArgument *first = agoge_plan_get_drafted(variable->plan, variable->index);
        const AgogeParam *param = variable->param;
        if (param->kind == AGOGE_KIND_BUFFER && first->data && param->type->width <= 1 &&
            param->access != AGOGE_ACCESS_WRITE_ONLY &&
            first->contents.origin == AGOGE_ORIGIN_GIVEN &&
            !agoge_settings_get_options_of(settings, variable->name)->format.channels)
            agoge_settings_set_array(settings, variable->name, first->data);
    }
}

/* What would run with no winner; or, `as_in_search`, the variant that it was checked against. */
static AgogeJob *plan_default(const AgogeJob *job, const AgogeSchedule *tuned, bool as_in_search)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(job->settings);

    restore_untuned(settings, job->untuned);
    agoge_settings_set(settings, "untuned", "true", NULL);
    lend_inputs(tuned, settings);
    if (as_in_search) {
        agoge_settings_take_tuning(settings, job->winner->variant);
        agoge_settings_set(settings, "define", NULL, NULL);
        agoge_settings_redefine(settings, agoge_settings_get_options(job->untuned)->defines);
        agoge_settings_redefine(settings, (const char *const *)job->winner->usual_defines);
    }
    g_autoptr(AgogeJob) usual = agoge_job_new_specialized(job->context.session, settings);
    return agoge_job_plan_once(usual, NULL) ? g_steal_pointer(&usual) : NULL;
}

static bool sets_local(const AgogeWinner *winner, const AgogeTask *task)
{
    return agoge_sizes_are_set(agoge_step_get_given_local(task->step, winner->variant));
}

/* Constants and a grid may. A local size may only if the kernel has barriers or asks for groups. */
static bool may_change_work(const AgogeWinner *winner, const AgogeTask *task)
{
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(task->plan, &(AgogeBand){0}, false);

    return *options_of(winner)->defines || options_of(winner)->global.formula ||
           (sets_local(winner, task) && footprint->knows_groups);
}

static bool check_fit(const AgogeJob *job, const AgogeTask *task, GError **error)
{
    const AgogeWinner *winner = job->winner;
    const AgogeExpression *formula = options_of(winner)->global.formula;
    const char *name = task->step->name;
    g_autoptr(GPtrArray) tests = agoge_constraints_parse(winner->variant, name != NULL, true);

    if (formula && !winner->had_remainder && !agoge_formula_is_exact(job->settings, task->plan))
        return agoge_fail(error, AGOGE_ERROR_MISMATCH, "its grid, %s, leaves a remainder",
                          formula->text);
    if (name && !sets_local(winner, task))
        return true;
    if (task->is_late)
        return agoge_fail(error, AGOGE_ERROR_MISMATCH, "only the run can tell its grid");

    /* A plan that is only shown has warnings where one for a launch would fail. */
    for (unsigned axis = 0; !task->is_empty && task->grid.local[0] && axis < task->grid.rank;
         axis++) {
        if (task->grid.global[axis] % task->grid.local[axis] != 0)
            return agoge_fail(error, AGOGE_ERROR_MISMATCH, "its groups do not divide the grid");
    }
    return agoge_constraints_hold(tests, agoge_job_get_options(job)->defines, task->plan, NULL,
                                  NULL) ||
           agoge_fail(error, AGOGE_ERROR_MISMATCH, "it fails a constraint of its search");
}

/* `usual` is planned when it is first needed. */
static bool check_work(const AgogeJob *job, const AgogeSchedule *schedule, const AgogeTask *task,
                       AgogeJob **usual, GError **error)
{
    if (!may_change_work(job->winner, task))
        return true;
    if (task->step->name && !task->is_empty &&
        !g_strv_contains((const char *const *)job->winner->steps, task->step->name))
        return agoge_fail(error, AGOGE_ERROR_MISMATCH, "its search is not known to have run this");
    *usual = *usual ?: plan_default(job, schedule, false) ?: plan_default(job, schedule, true);
    if (!*usual)
        return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                          "it was checked on other data, and the default has no plan for these");
    return agoge_task_prove_coverage(
        task, &agoge_job_get_schedule(*usual)->tasks[task->step->index], error);
}

bool agoge_job_check_winner(const AgogeJob *job, const AgogeSchedule *schedule, GError **error)
{
    if (!job->winner)
        return true;

    const char *const *constants = options_of(job->winner)->defines;
    g_autofree char *problem = agoge_schedule_digest_problem(schedule, constants);
    g_autoptr(AgogeJob) usual = NULL;
    if (g_strcmp0(problem, job->winner->problem) == 0)
        return true;
    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *task = schedule->order->pdata[i];
        if (!check_fit(job, task, error) || !check_work(job, schedule, task, &usual, error))
            return agoge_key_blame(task->step->heading, error);
    }
    /* The proof is about each launch, and says nothing of how many there are. */
    return agoge_schedule_check_counts(schedule, constants, error);
}

bool agoge_job_winner_rests_on_values(const AgogeJob *job)
{
    return job->winner && agoge_schedule_is_steered_by_run(agoge_job_get_schedule(job),
                                                           options_of(job->winner)->defines);
}

/* The stage's diagnostics are held back, and are dropped with a winner that does not fit. */
static bool try_winner(AgogeJob *job, AgogeStage stage, GError **error)
{
    AgogeDiagnostics *earlier = job->context.result->diagnostics;
    g_autoptr(AgogeDiagnostics) fresh = agoge_diagnostics_new();

    job->context.result->diagnostics = fresh;
    bool is_fine =
        stage(job, error) &&
        (!job->executor || agoge_job_check_winner(job, agoge_job_get_schedule(job), error));
    job->context.result->diagnostics = earlier;
    if (is_fine)
        agoge_diagnostics_add_all(earlier, fresh);
    return is_fine;
}

bool agoge_job_do_tuned(AgogeJob *job, AgogeStage stage, GError **error)
{
    if (!job->has_sought_winner)
        take_winner(job);
    if (!job->winner)
        return stage(job, error);

    g_autoptr(GError) failure = NULL;
    g_autofree char *label = g_strdup(job->winner->label);
    if (try_winner(job, stage, &failure)) {
        json_object_set_string_member(job->context.result->details, "tuned", label);
        if (job->executor)
            agoge_diagnostics_add(job->context.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                                  "using %s, as tuned for this device; %s ignores that", label,
                                  agoge_word_setter("untuned"));
        return true;
    }
    if (failure->code == AGOGE_ERROR_CANCELLED)
        return agoge_fail_as(error, failure);

    drop_winner(job);
    json_object_remove_member(job->context.result->details, "tuned");
    agoge_diagnostics_add(job->context.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "the tuned %s is left out, as it does not fit this run: %s", label,
                          failure->message);
    return stage(job, error);
}
