/* A whole run, as the settings describe it, and its comparison with --expect. */
#include "api/job/private.h"
#include "api/job/reels.h"
#include "model/compare.h"
#include "model/error.h"
#include "model/number.h"
#include "model/wording.h"
#include "report/trends.h"

static JsonObject *comparison_to_json(const char *name, const AgogeComparison *comparison)
{
    JsonObject *object = json_object_new();

    json_object_set_string_member(object, "name", name);
    json_object_set_int_member(object, "values", (gint64)comparison->n_values);
    json_object_set_int_member(object, "different", (gint64)comparison->n_different);
    if (comparison->n_different > 0) {
        json_object_set_int_member(object, "first", (gint64)comparison->first);
        json_object_set_int_member(object, "worst", (gint64)comparison->worst);
    }
    return object;
}

/* A map that does not fit in memory is left out. */
static void note_miss(AgogeJob *job, const char *name, AgogeArray *expected,
                      const AgogeComparison *comparison)
{
    const AgogeArray *actual = agoge_result_get_array(job->context.result, name);
    g_autoptr(AgogeArray) map =
        agoge_array_map_differences(actual, expected, agoge_job_get_options(job)->tolerance, NULL);
    AgogeMiss miss = {name, comparison->n_values, comparison->n_different, map};

    if (map)
        miss.worst =
            comparison->worst / (agoge_array_get_length(actual) / agoge_array_get_length(map));
    agoge_result_add_miss(job->context.result, &miss);
}

static bool compare_one(AgogeJob *job, const char *name, AgogeComparison *comparison,
                        GError **error)
{
    const AgogeArray *actual = agoge_result_get_array(job->context.result, name);
    if (!actual)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "only buffers and images can be compared");

    const char *text = agoge_settings_get_options_of(job->settings, name)->expect;
    g_autoptr(AgogeArray) expected =
        agoge_value_parse_expected(text, name, actual, job->context.result->diagnostics, error);
    if (!expected)
        return false;
    bool is_compared =
        agoge_array_get_length(expected) == 1 && agoge_array_get_length(actual) > 1 &&
                agoge_is_number(text)
            ? agoge_fail(error, AGOGE_ERROR_MISMATCH,
                         "the result has %zu elements; to expect %s in all, write %s=fill:%s",
                         agoge_array_get_length(actual), text, name, text)
            : agoge_array_compare(actual, expected, agoge_job_get_options(job)->tolerance,
                                  comparison, error);
    if (!is_compared || comparison->n_different > 0)
        note_miss(job, name, expected, comparison);
    return is_compared;
}

bool agoge_job_compare(AgogeJob *job, GError **error)
{
    const char *const *names = agoge_job_get_options(job)->expected;
    if (!*names || job->context.cluster.rank > 0)
        return true;

    g_array_set_size(job->context.result->misses, 0);
    g_autoptr(GString) failures = g_string_new(NULL);
    JsonArray *reports = json_array_new();
    json_object_set_array_member(job->context.result->details, "expect", reports);
    for (; *names; names++) {
        g_auto(AgogeComparison) comparison = {0};
        if (!compare_one(job, *names, &comparison, error))
            return agoge_blame(error, "%s %s: ", agoge_word_setter("expect"), *names);
        json_array_add_object_element(reports, comparison_to_json(*names, &comparison));
        if (comparison.n_different > 0)
            g_string_append_printf(failures, "%s'%s' is not as expected: %s",
                                   failures->len ? "\n" : "", *names, comparison.summary);
    }
    return failures->len == 0 || agoge_fail(error, AGOGE_ERROR_MISMATCH, "%s", failures->str);
}

bool agoge_job_iterate(AgogeJob *job, AgogeFrameFunc take, void *data, GError **error)
{
    uint64_t count = agoge_job_get_options(job)->iterations;
    uint64_t every = agoge_job_get_options(job)->every ?: 1, n_frames = (count + every - 1) / every;
    AgogeTrends *trends = job->context.result->trends;

    if (trends)
        trends->sampling = count > 1 ? AGOGE_SAMPLE_ITERATIONS : AGOGE_SAMPLE_ROUNDS;
    if (!take)
        return agoge_job_advance(job, count, error) && agoge_job_fetch(job, error);
    for (uint64_t frame = 0; frame < n_frames; frame++) {
        if (!agoge_job_advance(job, MIN(every, count - frame * every), error) ||
            !agoge_job_fetch(job, error) ||
            !agoge_run_agree(&job->context, take(data, job->context.result, frame, n_frames, error),
                             error))
            return false;
        agoge_job_report_progress(job, "frame", frame + 1, n_frames);
    }
    return true;
}

static bool save_frame(void *saver, const AgogeResult *result, uint64_t number, uint64_t count,
                       GError **error)
{
    return agoge_saver_save_frame(saver, number, count, error);
}

/* Only rank 0 checks the files and the results, so the others have to hear of it. */
bool agoge_job_run_unsaved(AgogeJob *job, AgogeSaver *saver, GError **error)
{
    return agoge_job_prepare_to_run(job, error) &&
           agoge_run_agree(&job->context, agoge_saver_check(saver, error), error) &&
           agoge_job_iterate(job, agoge_saver_wants_frames(saver) ? save_frame : NULL, saver,
                             error) &&
           agoge_run_agree(&job->context, agoge_job_compare(job, error), error);
}

bool agoge_job_run_once(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeSaver) saver = agoge_saver_new(job);
    return agoge_job_announce(job, agoge_job_run_unsaved(job, saver, error) &&
                                       agoge_saver_finish(saver, error));
}
