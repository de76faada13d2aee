/* `agoge tune`: the default variant, then the search, then a final among the best. */
#include <glib/gstdio.h>
#include <math.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "tools/tune/search.h"

#define DEFAULT_BUDGET 60
#define MOST_LANES 8

static void search_clear(AgogeSearch *search)
{
    agoge_settings_free(search->settings);
    g_clear_pointer(&search->constants, g_hash_table_unref);
    agoge_result_unref(search->reference);
    g_clear_pointer(&search->params, g_ptr_array_unref);
    agoge_job_free(search->prepared);
    g_clear_pointer(&search->lanes, g_ptr_array_unref);
    g_clear_pointer(&search->journal, g_hash_table_unref);
    g_free(search->journal_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSearch, search_clear)

static void record(AgogeSearch *search, const AgogeTiming *timing)
{
    agoge_job_add_timing(search->job, timing);
    if (!timing->failure && (timing->is_default || timing->median_ms < search->best_ms))
        search->best_ms = timing->median_ms;
}

static AgogeJob *make_job(const AgogeSearch *search, const AgogeTiming *variant)
{
    g_autoptr(AgogeSettings) settings = agoge_search_make_settings(search, variant);
    return agoge_job_new_specialized(agoge_job_get_session(search->job), settings);
}

/* How many copies of its data fit in half of the device; 0 if the variant cannot be planned. */
static unsigned count_room(const AgogeSearch *search, const AgogeTiming *variant)
{
    g_autoptr(AgogeJob) job = make_job(search, variant);
    uint64_t bytes = 1;

    if (!agoge_job_plan_once(job, NULL))
        return 0;
    const GPtrArray *variables = agoge_job_get_schedule(job)->variables;
    for (guint i = 0; i < variables->len; i++)
        bytes += 2 * agoge_variable_get_size(variables->pdata[i]); /* with its backup */
    return (unsigned)CLAMP(agoge_job_get_device(search->job)->global_memory / 2 / bytes, 1,
                           MOST_LANES);
}

/* The settings as they are; or, where those lack a constant, the first variant that has a plan. */
static AgogeTiming *choose_default(AgogeSearch *search, const AgogeSearchSpace *space)
{
    g_autoptr(AgogeTiming) plain = agoge_timing_new();

    agoge_timing_set_label(plain, g_strdup("default"));
    search->room = count_room(search, plain);
    if (search->room > 0 || space->n_axes == 0)
        return g_steal_pointer(&plain);

    /* Constraints on the data cannot be tested before there is a plan. */
    g_autoptr(GArray) points = agoge_search_space_list(space, NULL);
    for (guint i = 0; i < MIN(points ? points->len : space->size, 16); i++) {
        g_autoptr(AgogeTiming) variant =
            agoge_search_space_describe(space, points ? g_array_index(points, AgogePoint, i) : i);
        search->room = count_room(search, variant);
        if (search->room > 0)
            return g_steal_pointer(&variant);
    }
    return agoge_search_space_describe(space, points ? g_array_index(points, AgogePoint, 0) : 0);
}

static void close_lane(gpointer session)
{
    agoge_session_skip_saving(session);
    agoge_session_unref(session);
}

static bool begin(AgogeSearch *search, GError **error)
{
    AgogeJob *job = search->job;

    if (!agoge_job_need_source(job, "tune", error) || !agoge_job_choose_devices(job, error) ||
        !(search->params = agoge_job_read_params(job, true, error)))
        return false;
    if (agoge_job_count_devices(job) > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a winner belongs to one device; tune each with its own %s",
                          agoge_word_setter("device"));

    search->settings = agoge_settings_copy(agoge_job_get_settings(job));
    search->budget = agoge_settings_get_options(search->settings)->budget ?: DEFAULT_BUDGET;
    search->constants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    agoge_settings_set(search->settings, "untuned", "true", NULL);
    agoge_settings_choose_device(search->settings, agoge_job_get_device(job));
    return true;
}

static bool run_default(AgogeSearch *search, const AgogeSearchSpace *space, GError **error)
{
    g_autoptr(AgogeTiming) timing = choose_default(search, space);
    uint64_t n_lanes = agoge_settings_get_options(search->settings)->jobs
                           ?: CLAMP(search->room, 1, g_get_num_processors());

    search->lanes = g_ptr_array_new_with_free_func(close_lane);
    while (search->lanes->len < MIN(n_lanes, 64))
        g_ptr_array_add(search->lanes, agoge_session_new(AGOGE_SESSION_ISOLATED));
    if (!agoge_search_set_reference(search, timing, error))
        return false;
    record(search, timing);
    search->leader = timing;
    agoge_journal_open(search);
    return agoge_job_announce(search->job, true);
}

/* In a step's turn only its own time counts, so the other steps add no noise. */
static double get_cost(const AgogeSearch *search, const AgogeTiming *timing)
{
    return timing->failure    ? INFINITY
           : search->prepared ? timing->steps[search->step].kernel_ms
                              : timing->median_ms;
}

/* The leader may be one of the points, and an earlier search may have measured others. */
static void report_known(AgogeSearch *search, const AgogeSearchSpace *space, const GArray *points,
                         AgogeStrategy *strategy)
{
    for (guint i = 0; i < points->len; i++) {
        AgogePoint point = g_array_index(points, AgogePoint, i);
        g_autoptr(AgogeTiming) timing = agoge_search_space_describe(space, point);
        if (!*timing->label || g_str_equal(timing->label, search->leader->label)) {
            agoge_strategy_report(strategy, point, get_cost(search, search->leader));
            search->n_variants -= space->step != NULL; /* it has been counted */
        } else if (agoge_journal_recall(search, timing)) {
            agoge_strategy_report(strategy, point, get_cost(search, timing));
            record(search, timing);
            search->n_resumed++;
        }
    }
}

/* Returns false if the variant was cut off, and so is still to be measured. */
static bool conclude(AgogeSearch *search, const AgogeAttempt *attempt, bool divides)
{
    if (g_error_matches(attempt->error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED))
        return false;
    if (attempt->error)
        agoge_timing_set_failure(attempt->timing, attempt->error);

    /* Sizes that do not divide the grid are offered in case the kernel guards its range. If it does
     * not, they were never variants. */
    if (!divides && g_error_matches(attempt->error, AGOGE_ERROR, AGOGE_ERROR_INPUT)) {
        search->n_variants--;
        return true;
    }
    agoge_journal_add(search, attempt->timing);
    record(search, attempt->timing);
    return true;
}

/* Returns whether the strategy came to its own end. */
static bool explore(AgogeSearch *search, const AgogeSearchSpace *space, AgogeStrategy *strategy)
{
    g_autofree AgogeAttempt *attempts = g_new0(AgogeAttempt, search->lanes->len);
    g_autofree AgogePoint *points = g_new0(AgogePoint, search->lanes->len);

    for (bool is_whole = true; is_whole;) {
        unsigned count = 0;
        while (count < search->lanes->len && agoge_strategy_take(strategy, &points[count]))
            count++;
        if (count == 0)
            return true;
        if (!agoge_search_has_time(search) || agoge_search_is_cancelled(search))
            return false;

        for (unsigned i = 0; i < count; i++)
            attempts[i] =
                agoge_search_make_attempt(search, i, agoge_search_space_describe(space, points[i]));
        agoge_search_measure(search, attempts, count);
        for (unsigned i = 0; i < count; i++) {
            if (conclude(search, &attempts[i], agoge_search_space_divides(space, points[i])))
                agoge_strategy_report(strategy, points[i], get_cost(search, attempts[i].timing));
            else
                is_whole = false;
            agoge_timing_unref(attempts[i].timing);
            agoge_attempt_clear(&attempts[i]);
        }
    }
    return false;
}

/* Adds the sides to the space. Its best variant becomes the leader, if it is clearly faster. */
static bool search_space(AgogeSearch *search, AgogeSearchSpace *space, GError **error)
{
    const GPtrArray *timings = search->result->timings;
    guint first = timings->len;

    if (!agoge_search_space_add_sides(space, agoge_job_get_device(search->job), error))
        return false;
    if (space->step && space->n_axes == 0)
        return true;
    g_autoptr(GArray) points = agoge_search_space_list(space, error);
    if (!points)
        return false;

    bool is_whole = space->size <= AGOGE_MOST_POINTS;
    g_auto(AgogeStrategy) strategy = agoge_strategy_new(
        space, points, agoge_settings_get_options(search->settings)->is_exhaustive);
    search->has_choice |= space->n_axes > 0;
    search->n_variants += is_whole ? points->len : space->size;
    report_known(search, space, points, &strategy);
    search->is_cut_short |= !explore(search, space, &strategy);
    search->has_converged |= strategy.left->len > 0 || !is_whole;

    double to_beat = AGOGE_WORTHWHILE * get_cost(search, search->leader);
    for (guint i = first; i < timings->len; i++) {
        if (get_cost(search, timings->pdata[i]) < to_beat) {
            search->leader = timings->pdata[i];
            to_beat = get_cost(search, search->leader);
        }
    }
    return true;
}

static int by_share(const void *a, const void *b)
{
    double left = (*(const AgogeStepTiming *const *)a)->share;
    double right = (*(const AgogeStepTiming *const *)b)->share;
    return (left < right) - (left > right);
}

/* The slowest step first, in case the budget runs out. No size is sure to divide a late grid. */
static bool search_steps(AgogeSearch *search, GError **error)
{
    const AgogeTiming *start = search->leader;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();

    search->prepared = make_job(search, start);
    if (!agoge_job_prepare(search->prepared, error))
        return false;
    const GPtrArray *order = agoge_job_get_schedule(search->prepared)->order;
    g_assert(order->len == start->n_steps);
    for (size_t i = 0; i < start->n_steps; i++)
        g_ptr_array_add(steps, (gpointer)&start->steps[i]);
    g_ptr_array_sort(steps, by_share);

    for (guint i = 0; i < steps->len; i++) {
        const AgogeStepTiming *step = steps->pdata[i];
        const AgogeTask *task = order->pdata[step - start->steps];
        g_autoptr(GError) failure = NULL;
        g_auto(AgogeSearchSpace) space = agoge_search_space_new(search->settings, step->name);

        space.base = search->leader;
        space.plan = task->plan;
        search->step = (guint)(step - start->steps);
        if (step->n_launches > 0 && !task->is_late && !task->step->local &&
            !search_space(search, &space, &failure))
            agoge_diagnostics_add(search->result->diagnostics, AGOGE_SEVERITY_WARNING,
                                  &task->step->heading->place, "step '%s' is not tuned: %s",
                                  step->name, failure->message);
    }
    return true;
}

static bool tune(AgogeSearch *search, GError **error)
{
    if (!begin(search, error))
        return false;

    g_auto(AgogeSearchSpace) space = agoge_search_space_new(search->settings, NULL);
    if (!agoge_search_space_add_params(&space, search->params, error) ||
        !run_default(search, &space, error))
        return false;

    const AgogePlan *plan = space.plan = search->reference->plan;
    if (!search_space(search, &space, error) || (!plan && !search_steps(search, error)))
        return false;
    if (search->leader->n_steps == 0)
        return agoge_search_fail_empty(search, error);

    if (!agoge_search_hold_final(search, error))
        return false;
    if (!search->is_cut_short)
        g_unlink(search->journal_path);
    return true;
}

bool agoge_job_tune(AgogeJob *job, GError **error)
{
    agoge_job_drop_project_outputs(job);

    g_auto(AgogeSearch) search = {job, agoge_job_get_result(job), .start = g_get_monotonic_time()};
    bool is_fine = tune(&search, error);

    agoge_result_publish_timings(search.result, "variants");
    return agoge_job_announce(job, is_fine);
}
