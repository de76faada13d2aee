/* The fastest of many short measurements is often just the luckiest, so the best get a rerun. */
#include <agoge/project.h>
#include <string.h>

#include "api/job/coverage.h"
#include "api/job/winner-store.h"
#include "model/error.h"
#include "model/settings.h"
#include "tools/bench/bench.h"
#include "tools/tune/search.h"

#define MOST_FINALISTS 7
#define WORTHWHILE 0.98 /* of the default's time */

/* Fresh timings; the default's is the first. */
static GPtrArray *list_finalists(const AgogeSearch *search)
{
    const GPtrArray *all = agoge_job_get_result(search->job)->timings;
    g_autoptr(GPtrArray) ranked = agoge_timings_rank(all);
    GPtrArray *finalists = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_timing_unref);

    g_ptr_array_add(finalists, agoge_timing_copy_variant(all->pdata[0]));
    for (guint i = 0; i < ranked->len && finalists->len <= MOST_FINALISTS; i++) {
        const AgogeTiming *timing = ranked->pdata[i];
        if (!timing->is_default && !agoge_timing_is_hopeless(timing, search->best_ms))
            g_ptr_array_add(finalists, agoge_timing_copy_variant(timing));
    }
    return finalists;
}

static guint pick_winner(const GPtrArray *finalists)
{
    const AgogeTiming *first = finalists->pdata[0];
    double to_beat = first->failure ? G_MAXDOUBLE : WORTHWHILE * first->median_ms;
    guint winner = 0;

    for (guint i = 1; i < finalists->len; i++) {
        const AgogeTiming *timing = finalists->pdata[i];
        if (!timing->failure && timing->median_ms < to_beat) {
            to_beat = timing->median_ms;
            winner = i;
        }
    }
    return winner;
}

static void replace_timings(AgogeResult *result, const GPtrArray *finalists)
{
    for (guint i = 0; i < result->timings->len; i++) {
        for (guint j = 0; j < finalists->len; j++) {
            const AgogeTiming *old = result->timings->pdata[i];
            const AgogeTiming *new = finalists->pdata[j];
            if (!g_str_equal(old->label, new->label))
                continue;
            result->timings->pdata[i] = (gpointer)agoge_timing_ref(new);
            agoge_timing_unref(old);
        }
    }
}

/* The winner's run, for the job's result and for -o. */
static bool adopt_run(AgogeSearch *search, AgogeTiming *winner, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(search->settings);
    g_autoptr(AgogeTiming) scratch = agoge_timing_new();

    agoge_timing_apply(winner, settings);
    g_autoptr(AgogeStopwatch) stopwatch =
        agoge_stopwatch_new(agoge_pool_get_session(search->pool, 0), settings, search->constants);
    if (!agoge_stopwatch_start(stopwatch, error) ||
        !agoge_stopwatch_try(stopwatch, scratch, error) ||
        !agoge_stopwatch_finish(stopwatch, winner, error))
        return false;
    agoge_stopwatch_hand_over(stopwatch, agoge_job_get_result(search->job));
    return true;
}

static bool moves_grid(const AgogeSearch *search, const AgogeTiming *timing)
{
    const AgogePlan *plan = agoge_job_get_result(search->job)->plan;

    return *timing->defines &&
           (!plan ||
            memcmp(agoge_plan_get_grid(plan)->global,
                   agoge_plan_get_grid(search->reference->plan)->global, sizeof(size_t[3])) != 0);
}

/* As a later job will see it: the plans of a project's steps change as it runs. */
static char *digest_problem(const AgogeSearch *search, const AgogeSettings *settings)
{
    if (!agoge_settings_has_steps(search->settings))
        return agoge_plan_digest_problem(agoge_job_get_result(search->job)->plan);

    g_autoptr(AgogeJob) job =
        agoge_job_new_specialized(agoge_job_get_session(search->job), settings);
    return agoge_job_plan(job, NULL) ? agoge_schedule_digest_problem(
                                           agoge_executor_get_schedule(agoge_job_get_executor(job)))
                                     : NULL;
}

static bool save(const AgogeSearch *search, const AgogeTiming *timing, bool is_saved,
                 GError **error)
{
    const AgogeSettings *settings = agoge_job_get_settings(search->job);
    const AgogeExpression *formula = agoge_settings_get_options(settings)->global.formula;
    const char *global = formula ? formula->text : NULL;
    g_autoptr(AgogeSettings) tuned = agoge_settings_copy(search->settings);

    agoge_timing_apply(timing, tuned);
    g_autofree char *problem = is_saved ? digest_problem(search, tuned) : NULL;
    AgogeWinner winner = {
        (char *)timing->label,
        (char **)timing->defines,
        (char **)agoge_settings_get_options(settings)->constraints,
        (char *)(timing->local ? timing->local : agoge_settings_get(settings, "local")),
        (char *)global,
        global || moves_grid(search, timing),
        problem,
        (char **)agoge_result_get_timing(agoge_job_get_result(search->job), 0)->defines,
        !agoge_formula_is_exact(tuned, agoge_job_get_result(search->job)->plan)};

    return agoge_winner_save(search->job, timing->kernel, is_saved ? &winner : NULL, error);
}

static void publish(AgogeResult *result, const AgogeTiming *winner, bool is_saved)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    const AgogeTiming *first = agoge_result_get_timing(result, 0);

    agoge_json_begin_object(json, NULL);
    agoge_timing_add_to_json(winner, json, "winner");
    agoge_json_add_real(json, "speedup",
                        winner->median_ms > 0 ? first->median_ms / winner->median_ms : 1);
    agoge_json_add_flag(json, "saved", is_saved);
    json_builder_end_object(json);
    json_object_set_member(result->details, "tune", json_builder_get_root(json));
}

bool agoge_search_hold_final(AgogeSearch *search, GError **error)
{
    g_autoptr(GPtrArray) finalists = list_finalists(search);
    AgogeResult *result = agoge_job_get_result(search->job);

    agoge_search_race(search, finalists);
    if (agoge_pool_is_cancelled(search->pool))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    AgogeTiming *winner = finalists->pdata[pick_winner(finalists)];
    if (winner->failure)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "the default variant failed in a rerun: %s",
                          winner->failure);
    bool is_saved = *winner->defines || winner->local;
    winner->is_winner = true;
    search->best = winner;
    replace_timings(result, finalists);
    if (!adopt_run(search, winner, error) || !save(search, winner, is_saved, error))
        return false;
    publish(result, winner, is_saved);
    return true;
}
