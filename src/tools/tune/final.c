/* The fastest of many short measurements is often just the luckiest, so the best get a rerun. */
#include <string.h>

#include "api/job/winner.h"
#include "model/error.h"
#include "model/wording.h"
#include "tools/tune/search.h"

#define MOST_FINALISTS 7

/* Clocks, caches and other programs change a device's speed by more than finalists differ. So the
 * finalists stay on the device together, in one worker, and take many short turns. */

#define FEWEST_ROUNDS 3
#define FEWEST_ROUNDS_TO_TRUST 30 /* a shorter run of luck can look stable */
#define FEWEST_FOR_QUARTILES 10
#define LARGE_GAIN 1.5
#define SHARE_OF_SEARCH 0.4
#define SHARE_OF_BUDGET 0.1

static const AgogeEffort short_turn = {1, 10, 0.003};

/* For data so large that each turn starts with an upload. */
static const AgogeEffort long_turn = {2, 200, 0.06};

typedef struct {
    AgogeSearch *search;
    const GPtrArray *timings;
    AgogeAttempt *attempts; /* as the timings; empty for one that is not on the device */
    bool all_fit;
} Race;

static void clear_device(const Race *race)
{
    for (guint i = 0; i < race->timings->len; i++)
        agoge_attempt_clear(&race->attempts[i]);
}

static void take_turn(const Race *race, guint index)
{
    AgogeTiming *timing = race->timings->pdata[index];
    AgogeAttempt *attempt = &race->attempts[index];

    if (!attempt->stopwatch) {
        *attempt = agoge_search_make_attempt(race->search, 0, timing);
        agoge_search_try(race->search, attempt, 1, true);
    }
    if (attempt->error ||
        !agoge_stopwatch_sample(attempt->stopwatch, race->all_fit ? short_turn : long_turn, timing,
                                &attempt->error)) {
        agoge_timing_set_failure(timing, attempt->error);
        /* It may have taken the worker with it. */
        clear_device(race);
    } else if (!race->all_fit) {
        agoge_attempt_clear(attempt);
    }
}

static double find_best_ms(const GPtrArray *timings)
{
    g_autoptr(GPtrArray) ranked = agoge_timings_rank(timings);
    return ranked->len > 0 ? ((const AgogeTiming *)ranked->pdata[0])->median_ms : 0;
}

/* Returns whether another round could still change the outcome. */
static bool run_round(const Race *race, unsigned round)
{
    guint count = race->timings->len;
    double best_ms = find_best_ms(race->timings);
    bool are_stable = round >= FEWEST_ROUNDS_TO_TRUST;
    unsigned n_running = 0;

    for (guint i = 0; i < count && !agoge_search_is_cancelled(race->search); i++) {
        /* There and back, so that none always follows the same one. */
        guint index = round % 2 ? count - 1 - i : i;
        const AgogeTiming *timing = race->timings->pdata[index];
        if (timing->failure ||
            (round >= FEWEST_ROUNDS && agoge_timing_is_hopeless(timing, best_ms)))
            continue;
        take_turn(race, index);
        are_stable &= timing->is_stable;
        n_running++;
    }
    agoge_search_show_progress(race->search);
    return n_running > 1 && !are_stable;
}

/* Gives the timings samples, in turns that are too short for the machine to change. */
static void hold_race(AgogeSearch *search, const GPtrArray *timings)
{
    g_autofree AgogeAttempt *attempts = g_new0(AgogeAttempt, timings->len);
    Race race = {search, timings, attempts, timings->len <= MAX(search->room, 1)};
    double start = agoge_search_get_elapsed(search);
    double end = start + MIN(SHARE_OF_SEARCH * start, SHARE_OF_BUDGET * search->budget);

    for (unsigned round = 0;; round++) {
        bool is_open = run_round(&race, round);
        if (round + 1 >= FEWEST_ROUNDS && (!is_open || agoge_search_get_elapsed(search) >= end))
            break;
    }
    clear_device(&race);
}

/* Fresh timings; the default's is the first. A small step's gain is lost in the noise of a short
 * measurement, so the leader takes part whatever its rank. */
static GPtrArray *list_finalists(const AgogeSearch *search)
{
    const GPtrArray *all = search->result->timings;
    g_autoptr(GPtrArray) ranked = agoge_timings_rank(all);
    GPtrArray *finalists = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_timing_unref);

    g_ptr_array_add(finalists, agoge_timing_copy_variant(all->pdata[0]));
    ((AgogeTiming *)finalists->pdata[0])->is_default = true;
    if (!search->leader->is_default)
        g_ptr_array_add(finalists, agoge_timing_copy_variant(search->leader));
    for (guint i = 0; i < ranked->len && finalists->len <= MOST_FINALISTS; i++) {
        const AgogeTiming *timing = ranked->pdata[i];
        if (!timing->is_default && timing != search->leader &&
            !agoge_timing_is_hopeless(timing, search->best_ms))
            g_ptr_array_add(finalists, agoge_timing_copy_variant(timing));
    }
    return finalists;
}

/* The best of several equal variants always looks a little faster than the default. So most of its
 * times have to lie below most of the default's; and if there are only a few, all of them. But a
 * large gain is not lost to a few launches that a busy machine has held up. */
static bool is_beyond_noise(const AgogeTiming *timing, const AgogeTiming *usual)
{
    if (timing->median_ms * LARGE_GAIN < usual->minimum_ms)
        return true;
    if (MIN(timing->n_samples, usual->n_samples) < FEWEST_FOR_QUARTILES)
        return timing->maximum_ms < AGOGE_WORTHWHILE * usual->minimum_ms;
    return timing->upper_ms < AGOGE_WORTHWHILE * usual->lower_ms &&
           timing->median_ms < usual->minimum_ms;
}

static guint pick_winner(const GPtrArray *finalists)
{
    const AgogeTiming *first = finalists->pdata[0];
    double to_beat = first->failure ? G_MAXDOUBLE : AGOGE_WORTHWHILE * first->median_ms;
    guint winner = 0;

    for (guint i = 1; i < finalists->len; i++) {
        const AgogeTiming *timing = finalists->pdata[i];
        if (!timing->failure && timing->median_ms < to_beat &&
            (first->failure || is_beyond_noise(timing, first))) {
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

/* Whether the global size is another with the variant's constants. The job has its run by now. */
static bool moves_grid(const AgogeSearch *search, const AgogeTiming *timing)
{
    const AgogePlan *plan = search->result->plan;

    return *timing->defines &&
           (!plan ||
            memcmp(agoge_plan_get_grid(plan)->global,
                   agoge_plan_get_grid(search->reference->plan)->global, sizeof(size_t[3])) != 0);
}

/* With the sizes and the constraints that the search was given, since it was checked with those. */
static AgogeSettings *make_variant(const AgogeSettings *given, const AgogeTiming *timing)
{
    const AgogeOptions *options = agoge_settings_get_options(given);
    AgogeSettings *variant = agoge_settings_new();

    agoge_settings_take_tuning(variant, given);
    agoge_settings_set(variant, "define", NULL, NULL);
    if (!options->global.formula)
        agoge_settings_set(variant, "global", NULL, NULL);
    for (const char *const *test = options->constraints; *test; test++)
        agoge_settings_set(variant, "constraint", *test, NULL);
    agoge_settings_take_tuning(variant, timing->variant);
    return variant;
}

/* The winner's run is the job's result, and gives -o its files. */
static bool run_and_save(AgogeSearch *search, AgogeTiming *timing, bool *is_saved, GError **error)
{
    const AgogeSettings *given = agoge_job_get_settings(search->job);
    g_autoptr(AgogeSettings) settings = agoge_search_make_settings(search, timing);
    g_autoptr(AgogeSettings) variant = make_variant(given, timing);
    g_autoptr(AgogeTiming) scratch = agoge_timing_new();
    g_autoptr(AgogeStopwatch) stopwatch =
        agoge_stopwatch_new(search->lanes->pdata[0], settings, search->constants);
    if (!agoge_stopwatch_start(stopwatch, error))
        return false;

    /* Before the kernels change their inputs in place. */
    const AgogeSchedule *schedule = agoge_job_get_schedule(stopwatch->job);
    g_autofree char *problem =
        agoge_schedule_digest_problem(schedule, agoge_settings_get_options(variant)->defines);
    if (!agoge_stopwatch_try(stopwatch, scratch, error) ||
        !agoge_stopwatch_finish(stopwatch, timing, error))
        return false;
    agoge_stopwatch_hand_over(stopwatch, search->result);

    /* Values are the user's to set: one that leaves these results alone may well change others. */
    if (agoge_timing_changes_values(timing, given))
        return true;

    g_autoptr(GPtrArray) launched = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; i < timing->n_steps; i++) {
        if (timing->steps[i].n_launches > 0)
            g_ptr_array_add(launched, (gpointer)timing->steps[i].name);
    }
    const AgogeTask *first = schedule->order->pdata[0];
    AgogeWinner winner = {(char *)timing->label,
                          variant,
                          agoge_settings_get_options(given)->global.formula ||
                              moves_grid(search, timing),
                          problem,
                          (char **)agoge_result_get_timing(search->result, 0)->defines,
                          !agoge_formula_is_exact(settings, first->plan),
                          (char **)launched->pdata};
    *is_saved = *timing->defines || timing->local ||
                *agoge_settings_get_options(timing->variant)->step_locals;
    return agoge_winner_save(search->job,
                             timing->kernel ?: agoge_settings_get_options(given)->kernel,
                             *is_saved ? &winner : NULL, error);
}

/* In a job like any later one, which finds the winner by itself. A failure only leaves the forms to
 * be found when the kernels get hot. */
static bool try_forms(AgogeSearch *search)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(agoge_job_get_settings(search->job));
    g_autoptr(AgogeTiming) scratch = agoge_timing_new();
    bool has_tried = false;

    agoge_settings_choose_device(settings, agoge_job_get_device(search->job));
    g_autoptr(AgogeStopwatch) stopwatch =
        agoge_stopwatch_new(search->lanes->pdata[0], settings, search->constants);
    JsonObject *details = agoge_job_get_result(stopwatch->job)->details;
    if (!agoge_search_has_time(search) || !agoge_stopwatch_start(stopwatch, NULL) ||
        !agoge_stopwatch_try(stopwatch, scratch, NULL) ||
        !agoge_stopwatch_settle(stopwatch, AGOGE_PACE_THOROUGH, NULL) ||
        !json_object_has_member(details, "speed"))
        return false;

    JsonArray *entries = json_object_get_array_member(details, "speed");
    json_object_set_array_member(search->result->details, "speed", json_array_ref(entries));
    for (guint i = 0; i < json_array_get_length(entries); i++)
        has_tried |= json_object_has_member(json_array_get_object_element(entries, i), "tried");
    return has_tried;
}

static void publish(const AgogeSearch *search, const AgogeTiming *winner, bool is_saved)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    const AgogeTiming *first = agoge_result_get_timing(search->result, 0);

    agoge_json_begin_object(json, NULL);
    agoge_timing_add_to_json(winner, json, "winner");
    agoge_json_add_real(json, "speedup",
                        winner->median_ms > 0 ? first->median_ms / winner->median_ms : 1);
    agoge_json_add_flag(json, "saved", is_saved);
    agoge_json_add_count(json, "space", search->n_variants);
    agoge_json_add_text(json, "end",
                        search->is_cut_short    ? "budget"
                        : search->has_converged ? "converged"
                                                : "exhausted");
    agoge_json_add_count(json, "resumed", search->n_resumed);
    agoge_json_add_real(json, "seconds", agoge_search_get_elapsed(search));
    json_builder_end_object(json);
    json_object_set_member(search->result->details, "tune", json_builder_get_root(json));
}

bool agoge_search_fail_empty(const AgogeSearch *search, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "there is nothing to search, since %s; name constants with %s NAME=V1,V2",
                      search->reference->plan ? "only one local size is possible"
                                              : "no step's local size is free",
                      agoge_word_setter("param"));
}

bool agoge_search_hold_final(AgogeSearch *search, GError **error)
{
    g_autoptr(GPtrArray) finalists = list_finalists(search);

    hold_race(search, finalists);
    if (agoge_search_is_cancelled(search))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    AgogeTiming *winner = finalists->pdata[pick_winner(finalists)];
    if (winner->failure)
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "the default variant failed in a rerun: %s",
                          winner->failure);
    bool is_saved = false;
    winner->is_winner = true;
    search->leader = winner;
    replace_timings(search->result, finalists);
    if (!run_and_save(search, winner, &is_saved, error))
        return false;

    bool has_forms = try_forms(search);
    if (!search->has_choice && !has_forms)
        return agoge_search_fail_empty(search, error);
    publish(search, winner, is_saved);
    return true;
}
