/* `agoge tune`: the default variant, then the search, then a final among the best. */
#include <math.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"
#include "tools/bench/bench.h"
#include "tools/bench/traffic.h"
#include "tools/tune/search.h"

#define DEFAULT_BUDGET 60
#define MOST_LANES 8

static void search_clear(AgogeSearch *search)
{
    agoge_settings_free(search->settings);
    g_clear_pointer(&search->constants, g_hash_table_unref);
    agoge_result_unref(search->reference);
    agoge_pool_free(search->pool);
    agoge_journal_free(search->journal);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSearch, search_clear)

static void record(AgogeSearch *search, const AgogeTiming *timing)
{
    agoge_job_add_timing(search->job, timing);
    if (!timing->failure && (!search->best || timing->median_ms < search->best_ms)) {
        search->best = timing;
        search->best_ms = timing->median_ms;
    }
}

/* How many copies of its data fit in half of the device; 0 if the variant cannot be planned. */
static unsigned count_room(const AgogeSearch *search, const AgogeTiming *variant)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(search->settings);
    agoge_timing_apply(variant, settings);
    g_autoptr(AgogeJob) job =
        agoge_job_new_specialized(agoge_job_get_session(search->job), settings);
    uint64_t bytes = 1;

    if (!agoge_job_plan(job, NULL))
        return 0;
    const GArray *steps = agoge_job_get_result(job)->steps;
    for (guint step = 0; step < MAX(steps->len, 1); step++) {
        const AgogePlan *plan = steps->len ? g_array_index(steps, AgogeStepReport, step).plan
                                           : agoge_job_get_result(job)->plan;
        for (size_t i = 0; plan && i < agoge_plan_get_kernel(plan)->n_params; i++) {
            const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
            const AgogeType *type = argument->param->type;
            /* With its backup. */
            bytes += 2 * agoge_shape_get_length(&argument->shape) * (type ? type->size : 16);
        }
    }
    return (unsigned)CLAMP(agoge_job_get_device(search->job)->global_memory / 2 / bytes, 1,
                           MOST_LANES);
}

/* The settings as they are; or, where those lack a constant, the first variant that has a plan. */
static AgogeTiming *choose_default(AgogeSearch *search, GError **error)
{
    g_autoptr(AgogeTiming) plain = agoge_timing_new();
    g_autoptr(AgogeSearchSpace) space =
        agoge_search_space_new(agoge_job_get_settings(search->job), NULL, NULL, error);
    if (!space)
        return NULL;

    plain->label = g_strdup("default");
    search->room = count_room(search, plain);
    if (search->room > 0 || space->n_axes == 0)
        return g_steal_pointer(&plain);

    /* Constraints on the data cannot be tested before there is a plan. */
    bool is_whole;
    g_autoptr(GArray) points = agoge_search_space_list(space, &is_whole, NULL);
    for (guint i = 0; i < MIN(points ? points->len : space->size, 16); i++) {
        g_autoptr(AgogeTiming) variant =
            agoge_search_space_describe(space, points ? g_array_index(points, AgogePoint, i) : i);
        search->room = count_room(search, variant);
        if (search->room > 0)
            return g_steal_pointer(&variant);
    }
    return agoge_search_space_describe(space, points ? g_array_index(points, AgogePoint, 0) : 0);
}

static bool begin(AgogeSearch *search, GError **error)
{
    AgogeJob *job = search->job;

    if (!agoge_job_need_source(job, "tune", error) || !agoge_job_choose_devices(job, error) ||
        !agoge_job_check_params(job, error))
        return false;
    if (agoge_job_count_devices(job) > 1) {
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "a winner belongs to one device; tune each with its own %s",
                   agoge_word_setter("device"));
        return false;
    }
    search->budget =
        agoge_settings_get_options(agoge_job_get_settings(job))->budget ?: DEFAULT_BUDGET;
    search->settings = agoge_settings_copy(agoge_job_get_settings(job));
    search->constants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    agoge_settings_set(search->settings, "untuned", "true", NULL);
    agoge_settings_choose_device(search->settings, agoge_job_get_device(job));

    g_autoptr(AgogeTiming) timing = choose_default(search, error);
    if (!timing)
        return false;
    unsigned usual = CLAMP(search->room, 1, g_get_num_processors());
    search->n_lanes =
        MIN(agoge_settings_get_options(agoge_job_get_settings(job))->jobs ?: usual, 64);
    search->pool = agoge_pool_new(agoge_job_get_session(job), search->n_lanes);
    if (!agoge_search_set_reference(search, timing, error))
        return false;
    record(search, timing);

    search->journal = agoge_journal_open(job, agoge_result_get_files(search->reference));
    if (agoge_settings_get_options(agoge_job_get_settings(job))->restarts)
        agoge_journal_erase(search->journal);
    return true;
}

static double get_cost(const AgogeTiming *timing)
{
    return timing->failure ? INFINITY : timing->median_ms;
}

/* The default may be one of the points, and an earlier search may have measured others. */
static void report_known(AgogeSearch *search, const AgogeSearchSpace *space, const GArray *points,
                         AgogeStrategy *strategy)
{
    const AgogeTiming *first = agoge_result_get_timing(agoge_job_get_result(search->job), 0);

    for (guint i = 0; i < points->len; i++) {
        AgogePoint point = g_array_index(points, AgogePoint, i);
        g_autoptr(AgogeTiming) timing = agoge_search_space_describe(space, point);
        if (!*timing->label || g_str_equal(timing->label, first->label)) {
            agoge_strategy_report(strategy, point, first->median_ms);
        } else if (agoge_journal_recall(search->journal, timing)) {
            agoge_strategy_report(strategy, point, get_cost(timing));
            record(search, timing);
            search->n_resumed++;
        }
    }
}

/* Sizes that do not divide the grid are offered in case the kernel guards its range. If it does
 * not, they were never variants. */
static bool was_in_vain(const AgogeSearch *search, const AgogeAttempt *attempt)
{
    const AgogePlan *plan = search->reference->plan;
    const char *text = attempt->timing->local;
    AgogeShape local;

    if (!g_error_matches(attempt->error, AGOGE_ERROR, AGOGE_ERROR_INPUT) || !plan || !text ||
        agoge_settings_get_options_of(search->settings, "local")->param ||
        !agoge_shape_parse(text, &local, NULL))
        return false;
    for (unsigned axis = 0; axis < local.rank; axis++) {
        if (agoge_plan_get_grid(plan)->global[axis] % local.size[axis] != 0)
            return true;
    }
    return false;
}

/* Returns false if the variant was cut off, and so is still to be measured. */
static bool conclude(AgogeSearch *search, const AgogeAttempt *attempt)
{
    g_autoptr(GError) error = NULL;

    if (g_error_matches(attempt->error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED))
        return false;
    if (attempt->error)
        agoge_timing_set_failure(attempt->timing, attempt->error);
    if (was_in_vain(search, attempt)) {
        search->n_in_vain++;
        return true;
    }
    if (!agoge_journal_add(search->journal, attempt->timing, &error))
        agoge_diagnostics_add(agoge_job_get_result(search->job)->diagnostics,
                              AGOGE_SEVERITY_WARNING, NULL,
                              "this search will not be able to resume: %s", error->message);
    record(search, attempt->timing);
    return true;
}

/* Returns whether the strategy came to its own end. */
static bool explore(AgogeSearch *search, const AgogeSearchSpace *space, AgogeStrategy *strategy)
{
    g_autofree AgogeAttempt *attempts = g_new0(AgogeAttempt, search->n_lanes);
    g_autofree AgogePoint *points = g_new0(AgogePoint, search->n_lanes);

    for (bool is_whole = true; is_whole;) {
        unsigned count = 0;
        while (count < search->n_lanes && agoge_strategy_take(strategy, &points[count]))
            count++;
        if (count == 0)
            return true;
        if (!agoge_search_has_time(search) || agoge_pool_is_cancelled(search->pool))
            return false;

        for (unsigned i = 0; i < count; i++)
            attempts[i] =
                agoge_search_make_attempt(search, i, agoge_search_space_describe(space, points[i]));
        agoge_search_measure(search, attempts, count);
        for (unsigned i = 0; i < count; i++) {
            if (conclude(search, &attempts[i]))
                agoge_strategy_report(strategy, points[i], get_cost(attempts[i].timing));
            else
                is_whole = false;
            agoge_attempt_clear(&attempts[i]);
        }
    }
    return false;
}

static bool tune(AgogeSearch *search, GError **error)
{
    AgogeJob *job = search->job;
    if (!begin(search, error))
        return false;
    agoge_job_announce(job, true);

    bool is_whole;
    g_autoptr(AgogeSearchSpace) space = agoge_search_space_new(
        agoge_job_get_settings(job), search->reference->plan, agoge_job_get_device(job), error);
    g_autoptr(GArray) points = space ? agoge_search_space_list(space, &is_whole, error) : NULL;
    if (!points)
        return false;
    if (space->n_axes == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "there is nothing to search, since %s; name constants with %s NAME=V1,V2",
                          search->reference->plan ? "only one local size is possible"
                                                  : "a project's steps set their own local sizes",
                          agoge_word_setter("param"));

    g_autoptr(AgogeStrategy) strategy =
        agoge_strategy_new(space, g_array_copy(points),
                           agoge_settings_get_options(agoge_job_get_settings(job))->is_exhaustive);
    report_known(search, space, points, strategy);
    bool has_ended = explore(search, space, strategy);
    if (!agoge_search_hold_final(search, error))
        return false;

    JsonObject *report = json_object_get_object_member(agoge_job_get_result(job)->details, "tune");
    json_object_set_int_member(report, "space",
                               (gint64)(is_whole ? points->len : space->size) - search->n_in_vain);
    json_object_set_string_member(report, "end",
                                  !has_ended                                         ? "budget"
                                  : agoge_strategy_get_n_left(strategy) || !is_whole ? "converged"
                                                                                     : "exhausted");
    json_object_set_int_member(report, "resumed", search->n_resumed);
    json_object_set_double_member(report, "seconds", agoge_search_get_elapsed(search));
    if (has_ended)
        agoge_journal_erase(search->journal);
    return true;
}

bool agoge_job_tune(AgogeJob *job, GError **error)
{
    agoge_job_drop_project_outputs(job);

    g_auto(AgogeSearch) search = {job, .start = g_get_monotonic_time()};
    bool is_fine = tune(&search, error);

    if (agoge_job_get_result(job)->timings->len > 0)
        agoge_result_publish_timings(agoge_job_get_result(job), "variants");
    return agoge_job_announce(job, is_fine);
}
