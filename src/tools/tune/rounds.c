/* Measuring variants. */
#include <math.h>

#include "api/job/winner.h"
#include "draft/draft.h"
#include "model/compare.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "tools/tune/search.h"

/* A run may take this many times the best one, and a build this many times the default's. */
#define SLOWEST 20
#define SLACK_SECONDS 2.0

/* A variant that is this far behind gets no more runs. Its first ones lose a few microseconds to
 * cold caches, which must not condemn a tiny kernel. */
#define HOPELESS 1.3
#define COLD_MS 0.005

#define TICK_US 100000

AgogeSettings *agoge_search_make_settings(const AgogeSearch *search, const AgogeTiming *timing)
{
    AgogeSettings *settings = agoge_settings_copy(search->settings);

    agoge_timing_apply(timing, settings);
    return settings;
}

AgogeAttempt agoge_search_make_attempt(const AgogeSearch *search, unsigned lane,
                                       AgogeTiming *timing)
{
    g_autoptr(AgogeSettings) settings = agoge_search_make_settings(search, timing);
    AgogeStopwatch *stopwatch =
        agoge_stopwatch_new(search->lanes->pdata[lane], settings, search->constants);

    /* A trial for each variant would take many times the search, so only the winner gets one. */
    agoge_job_get_context(stopwatch->job)->pace = AGOGE_PACE_FIRST_FORMS;
    return (AgogeAttempt){timing, stopwatch};
}

void agoge_attempt_clear(AgogeAttempt *attempt)
{
    agoge_stopwatch_free(attempt->stopwatch);
    g_clear_error(&attempt->error);
    *attempt = (AgogeAttempt){0};
}

double agoge_search_get_elapsed(const AgogeSearch *search)
{
    return (double)(g_get_monotonic_time() - search->start) / G_USEC_PER_SEC;
}

bool agoge_search_has_time(const AgogeSearch *search)
{
    return agoge_search_get_elapsed(search) < search->budget;
}

bool agoge_search_is_cancelled(const AgogeSearch *search)
{
    return g_cancellable_is_cancelled(
        agoge_session_get_cancellable(agoge_job_get_session(search->job)));
}

void agoge_search_show_progress(const AgogeSearch *search)
{
    guint count = search->result->timings->len;
    g_autofree char *time = agoge_duration_to_text(search->best_ms);
    g_autofree char *text = count ? g_strdup_printf("%u tried, the best %s; second", count, time)
                                  : g_strdup("0 tried; second");
    double budget = MIN(ceil(search->budget), 0x1p53);

    agoge_job_report_progress(search->job, text,
                              (uint64_t)MIN(agoge_search_get_elapsed(search), budget),
                              (uint64_t)budget);
}

static gpointer work(gpointer data)
{
    AgogeAttempt *attempt = data;
    gint64 start = g_get_monotonic_time();

    if (attempt->only_builds)
        agoge_job_build(attempt->stopwatch->job, &attempt->error);
    else if (agoge_stopwatch_start(attempt->stopwatch, &attempt->error))
        agoge_stopwatch_try(attempt->stopwatch, attempt->timing, &attempt->error);
    attempt->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    g_async_queue_push(attempt->finished, attempt);
    return NULL;
}

/* Builds and first runs each attempt in a thread. What is unfinished `deadline` seconds into the
 * search is cancelled. Afterwards nothing runs on any lane, so that is when to take times. */
static void try_side_by_side(const AgogeSearch *search, AgogeAttempt *attempts, unsigned count,
                             double deadline)
{
    GCancellable *usual = agoge_session_get_cancellable(agoge_job_get_session(search->job));
    g_autoptr(GCancellable) stop = g_cancellable_new();
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    g_autofree GThread **threads = g_new(GThread *, count);

    for (unsigned i = 0; i < count; i++) {
        agoge_session_set_cancellable(search->lanes->pdata[i], stop);
        attempts[i].finished = finished;
        threads[i] = g_thread_new("tune", work, &attempts[i]);
    }
    for (unsigned done = 0; done < count;) {
        done += g_async_queue_timeout_pop(finished, TICK_US) != NULL;
        if (g_cancellable_is_cancelled(usual) || agoge_search_get_elapsed(search) > deadline)
            g_cancellable_cancel(stop);
        agoge_search_show_progress(search);
    }
    for (unsigned i = 0; i < count; i++) {
        g_thread_join(threads[i]);
        agoge_session_set_cancellable(search->lanes->pdata[i], usual);
    }
}

static bool compare_with_reference(const AgogeSearch *search, const AgogeResult *result,
                                   GError **error)
{
    double tolerance = agoge_settings_get_options(search->settings)->tolerance;

    for (const char *const *name = agoge_result_get_names(search->reference); *name; name++) {
        const AgogeArray *actual = agoge_result_get_array(result, *name);
        g_auto(AgogeComparison) comparison = {0};
        if (agoge_settings_get_options_of(search->settings, *name)->expect)
            continue;
        if (!actual)
            agoge_fail(error, AGOGE_ERROR_MISMATCH, "it is missing");
        else if (agoge_array_compare(actual, agoge_result_get_array(search->reference, *name),
                                     tolerance, &comparison, error) &&
                 (comparison.n_different == 0 ||
                  agoge_fail(error, AGOGE_ERROR_MISMATCH, "%s", comparison.summary)))
            continue;
        return agoge_blame(error, "'%s' is not the default variant's: ", *name);
    }
    return true;
}

/* Equal results prove little on data such as zeros. But other constants or values may share a
 * project's work out among its steps in another way, so there only local sizes are judged. */
static bool check_coverage(const AgogeSearch *search, const AgogeTiming *timing,
                           const AgogeResult *result, GError **error)
{
    const AgogeResult *usual =
        search->prepared ? agoge_job_get_result(search->prepared) : search->reference;
    const AgogeSettings *values =
        search->prepared ? agoge_job_get_settings(search->prepared) : search->settings;
    const char *name;

    if (result->plan)
        return agoge_plan_check_coverage(result->plan, usual->plan, error);
    if (!g_strv_equal(timing->defines, search->leader->defines) ||
        agoge_timing_changes_values(timing, values))
        return true;
    for (guint i = 0; i < result->steps->len; i++) {
        if (!agoge_plan_check_coverage(agoge_result_get_step(result, i, &name),
                                       agoge_result_get_step(usual, i, &name), error))
            return agoge_blame(error, "[step %s]: ", name);
    }
    return true;
}

static double get_run_limit(const AgogeSearch *search)
{
    uint64_t iterations = agoge_settings_get_options(search->settings)->iterations;
    return SLACK_SECONDS + SLOWEST * search->best_ms * (double)iterations / 1000;
}

bool agoge_timing_is_hopeless(const AgogeTiming *timing, double best_ms)
{
    return timing->minimum_ms > HOPELESS * best_ms + COLD_MS;
}

/* The error of a build only says that it failed, and a limit of the search's is not the user's. */
static void explain(const AgogeSearch *search, AgogeAttempt *attempt)
{
    const AgogeResult *result = agoge_job_get_result(attempt->stopwatch->job);
    const AgogeDiagnostic *cause = agoge_diagnostics_get_first_error(result->diagnostics);
    AgogeErrorCode code = attempt->error->code;

    if (code == AGOGE_ERROR_BUILD && cause) {
        g_clear_error(&attempt->error);
        agoge_fail(&attempt->error, code, "line %u: %s", cause->place.line, cause->message);
    } else if ((code == AGOGE_ERROR_TIMEOUT &&
                agoge_settings_get_options(search->settings)->timeout == 0) ||
               (code == AGOGE_ERROR_CANCELLED && agoge_search_has_time(search) &&
                !agoge_search_is_cancelled(search))) {
        g_clear_error(&attempt->error);
        agoge_fail(&attempt->error, AGOGE_ERROR_TIMEOUT,
                   "stopped, as it took far longer than the best variant");
    }
}

void agoge_search_try(AgogeSearch *search, AgogeAttempt *attempts, unsigned count, bool is_final)
{
    /* The first launch shares the device, and some drivers compile in it. */
    double first_limit = get_run_limit(search) + search->first_seconds * count;
    double deadline = agoge_search_get_elapsed(search) + first_limit +
                      SLOWEST * (SLACK_SECONDS + search->first_seconds);

    for (unsigned i = 0; i < count; i++)
        attempts[i].stopwatch->limit = attempts[i].timing->is_default ? 0 : first_limit;
    try_side_by_side(search, attempts, count, is_final ? INFINITY : MIN(deadline, search->budget));

    for (AgogeAttempt *attempt = attempts; attempt < attempts + count; attempt++) {
        const AgogeResult *result = agoge_job_get_result(attempt->stopwatch->job);
        if (attempt->error || !(attempt->timing->is_default ||
                                (compare_with_reference(search, result, &attempt->error) &&
                                 check_coverage(search, attempt->timing, result, &attempt->error))))
            explain(search, attempt);
    }
}

static bool take_samples(const AgogeSearch *search, AgogeAttempt *attempt)
{
    AgogeStopwatch *stopwatch = attempt->stopwatch;
    AgogeTiming *timing = attempt->timing;

    if (!agoge_stopwatch_sample(stopwatch, (AgogeEffort){1, 3, 0.01}, timing, &attempt->error))
        return false;
    return (!timing->is_default && agoge_timing_is_hopeless(timing, search->best_ms)) ||
           agoge_stopwatch_sample(stopwatch, (AgogeEffort){2, 30, 0.02}, timing, &attempt->error);
}

void agoge_search_measure(AgogeSearch *search, AgogeAttempt *attempts, unsigned count)
{
    agoge_search_try(search, attempts, count, false);
    for (AgogeAttempt *attempt = attempts; attempt < attempts + count; attempt++) {
        if (!attempt->error && !take_samples(search, attempt))
            explain(search, attempt);
        agoge_search_show_progress(search);
    }
}

static bool is_shareable(const AgogeSettings *settings, const AgogePlan *plan, size_t index)
{
    const AgogeArgument *argument = agoge_plan_get_argument(plan, index);
    const AgogeParam *param = argument->param;
    const AgogeNamedOptions *options = agoge_settings_get_options_of(settings, param->name);

    return param->kind == AGOGE_KIND_BUFFER && !argument->is_result && !param->size_mark &&
           agoge_plan_get_drafted(plan, index)->flags == 0 && !options->columns &&
           !options->select && !options->resize.width && !options->format.channels;
}

/* What was guessed could come out differently for another variant, and inputs are made once. */
static void pin_inputs(AgogeSearch *search)
{
    const AgogePlan *plan = search->reference->plan;

    for (size_t i = 0; plan && i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        const char *name = argument->param->name;
        AgogeArray *array = agoge_result_get_array(search->reference, name);
        if (argument->origin >= AGOGE_ORIGIN_GUESSED && argument->value &&
            argument->param->kind != AGOGE_KIND_LOCAL)
            agoge_settings_set_value(search->settings, name, argument->value);
        if (array && is_shareable(search->settings, plan, i))
            g_hash_table_insert(search->constants, g_strdup(name), agoge_array_ref(array));
    }
}

bool agoge_search_set_reference(AgogeSearch *search, AgogeTiming *timing, GError **error)
{
    g_autofree AgogeAttempt *attempts = g_new0(AgogeAttempt, search->lanes->len);

    /* A driver's first build is by far its slowest, so the other lanes get theirs over with. */
    timing->is_default = true;
    for (unsigned lane = 0; lane < search->lanes->len; lane++) {
        attempts[lane] = agoge_search_make_attempt(search, lane, timing);
        attempts[lane].only_builds = lane > 0;
    }
    try_side_by_side(search, attempts, search->lanes->len, INFINITY);

    const AgogeResult *result = agoge_job_get_result(attempts->stopwatch->job);
    search->reference = attempts->error ? NULL : agoge_result_snapshot(result, &attempts->error);
    search->first_seconds = attempts->seconds;
    bool is_fine = search->reference && take_samples(search, attempts);
    agoge_diagnostics_add_all(search->result->diagnostics, result->diagnostics);
    if (is_fine)
        pin_inputs(search);
    else
        g_propagate_error(error, g_steal_pointer(&attempts->error));
    for (unsigned lane = 0; lane < search->lanes->len; lane++)
        agoge_attempt_clear(&attempts[lane]);
    return is_fine;
}
