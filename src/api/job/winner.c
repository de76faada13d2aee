#include "api/job/winner.h"

#include <agoge/project.h>

#include "api/job/coverage.h"
#include "api/job/private.h"
#include "api/job/winner-store.h"
#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"
#include "reach/footprint.h"

static bool yields_to_user(const AgogeWinner *winner, const AgogeSettings *settings)
{
    const char *local = agoge_settings_get(settings, "local");
    const char *global = agoge_settings_get(settings, "global");

    return (local && g_strcmp0(local, winner->local) != 0) ||
           (global && winner->moves_grid && g_strcmp0(global, winner->global) != 0);
}

static void start_anew(AgogeJob *job)
{
    AgogeResult *result = job->context.result;

    agoge_job_forget_source(job);
    g_clear_pointer(&result->plan, agoge_plan_unref);
    g_clear_pointer(&result->signature, agoge_signature_unref);
    g_array_set_size(result->steps, 0);
    result->is_built = false;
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
    agoge_settings_redefine(settings, (const char *const *)winner->defines);
    agoge_settings_set(settings, "local", winner->local, NULL);
    if (!agoge_settings_get(settings, "global"))
        agoge_settings_set(settings, "global", winner->global, NULL);
    if (*winner->defines)
        start_anew(job);
    job->winner = g_steal_pointer(&winner);
}

static void restore_untuned(AgogeSettings *settings, const AgogeSettings *untuned)
{
    agoge_settings_set(settings, "define", NULL, NULL);
    agoge_settings_redefine(settings, agoge_settings_get_options(untuned)->defines);
    agoge_settings_set(settings, "local", agoge_settings_get(untuned, "local"), NULL);
    agoge_settings_set(settings, "global", agoge_settings_get(untuned, "global"), NULL);
}

static void drop_winner(AgogeJob *job)
{
    restore_untuned(job->settings, job->untuned);
    g_clear_pointer(&job->untuned, agoge_settings_free);
    g_clear_pointer(&job->winner, agoge_winner_free);
    start_anew(job);
}

/* A plan that is only shown has warnings where one for a launch would fail. */
static bool fits(const AgogeJob *job)
{
    const AgogePlan *plan = job->context.result->plan;
    const AgogeGrid *grid = plan ? agoge_plan_get_grid(plan) : NULL;

    for (unsigned axis = 0; grid && grid->local[0] && axis < grid->rank; axis++) {
        if (grid->global[axis] % grid->local[axis] != 0)
            return false;
    }
    return !plan || agoge_constraints_hold((const char *const *)job->winner->constraints,
                                           agoge_settings_get_options(job->settings)->defines, plan,
                                           NULL, NULL);
}

/* So that a file is not read twice, which a pipe cannot be. */
static void lend_inputs(const AgogePlan *plan, AgogeSettings *settings)
{
    for (size_t i = 0; i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, i);
        const AgogeParam *param = argument->param;
        if (param->kind == AGOGE_KIND_BUFFER && argument->data && param->type->width <= 1 &&
            param->access != AGOGE_ACCESS_WRITE_ONLY &&
            argument->contents.origin == AGOGE_ORIGIN_GIVEN &&
            !agoge_settings_get_options_of(settings, param->name)->format.channels)
            agoge_settings_set_array(settings, param->name, argument->data);
    }
}

/* What would run with no winner; or, `as_in_search`, the variant that it was checked against. */
static AgogePlan *plan_default(const AgogeJob *job, const AgogeSettings *tuned, bool as_in_search)
{
    const AgogeWinner *winner = job->winner;
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(tuned);

    restore_untuned(settings, job->untuned);
    agoge_settings_set(settings, "untuned", "true", NULL);
    lend_inputs(job->context.result->plan, settings);
    if (as_in_search) {
        agoge_settings_redefine(settings, (const char *const *)winner->usual_defines);
        agoge_settings_set(settings, "global", agoge_settings_get(tuned, "global"), NULL);
        agoge_settings_set(settings, "local", winner->local, NULL);
    }
    g_autoptr(AgogeJob) usual = agoge_job_new_specialized(job->context.session, settings);
    return agoge_job_plan_once(usual, NULL) ? agoge_plan_ref(usual->context.result->plan) : NULL;
}

static bool only_groups_blindly(const AgogeWinner *winner, const AgogePlan *plan)
{
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(plan, &(AgogeBand){0}, false);
    return !*winner->defines && !winner->global && !footprint->knows_groups;
}

static bool check_plan(const AgogeJob *job, const AgogeSettings *settings, const AgogePlan *plan,
                       GError **error)
{
    if (only_groups_blindly(job->winner, plan))
        return true;
    if (job->winner->global && !job->winner->had_remainder &&
        !agoge_formula_is_exact(settings, plan))
        return agoge_fail(error, AGOGE_ERROR_MISMATCH, "its grid, %s, leaves a remainder",
                          job->winner->global);

    g_autoptr(AgogePlan) usual = plan_default(job, settings, false);
    if (!usual)
        usual = plan_default(job, settings, true);
    return usual
               ? agoge_plan_prove_coverage(plan, usual, error)
               : agoge_fail(error, AGOGE_ERROR_MISMATCH,
                            "it was checked on other data, and the default has no plan for these");
}

bool agoge_job_check_winner(const AgogeJob *job, const AgogeSchedule *schedule, GError **error)
{
    g_autofree char *problem = job->winner ? agoge_schedule_digest_problem(schedule) : NULL;

    if (!job->winner || g_strcmp0(problem, job->winner->problem) == 0)
        return true;
    if (schedule->pipeline->has_steps)
        return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                          "these steps were checked only with other shapes or numbers");
    return check_plan(job, job->settings, schedule->tasks->plan, error);
}

/* What is said of a winner that is then dropped must not be heard. */
static bool try_winner(AgogeJob *job, AgogeStage stage, GError **error)
{
    AgogeDiagnostics *earlier = job->context.result->diagnostics;
    g_autoptr(AgogeDiagnostics) fresh = agoge_diagnostics_new();

    job->context.result->diagnostics = fresh;
    bool is_fine = stage(job, error) && fits(job) &&
                   (!job->executor ||
                    agoge_job_check_winner(job, agoge_executor_get_schedule(job->executor), error));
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
    if (failure && failure->code == AGOGE_ERROR_CANCELLED)
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "%s", failure->message);

    drop_winner(job);
    json_object_remove_member(job->context.result->details, "tuned");
    agoge_diagnostics_add(job->context.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "the tuned %s is left out, as it does not fit this run%s%s", label,
                          failure ? ": " : "", failure ? failure->message : "");
    return stage(job, error);
}
