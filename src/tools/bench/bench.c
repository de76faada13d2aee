/* `agoge bench`: each row is run once, warmed up, and then timed until its median is stable. */
#include <string.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "tools/bench/bench.h"

#define SECONDS_PER_ROW 2.0
#define WARM_UP_SECONDS 0.1
#define MOST_SAMPLES 10000
#define MOST_ROWS 256

typedef struct {
    AgogeSettings *settings; /* with the project's variants applied */
    AgogeTiming *timing;     /* so far only its label and its variant */
} BenchRow;

/* Changes a row to one of several choices, and returns the words for that in its label. */
typedef char *(*Vary)(BenchRow *row, const AgogeVariation *variation, unsigned choice);

static void row_clear(gpointer data)
{
    BenchRow *row = data;

    agoge_settings_free(row->settings);
    agoge_timing_unref(row->timing);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(BenchRow));

    g_array_set_clear_func(rows, row_clear);
    return rows;
}

static char *vary_kernel(BenchRow *row, const AgogeVariation *kernels, unsigned choice)
{
    agoge_settings_set(row->settings, "kernel", kernels->texts[choice], NULL);
    return g_strdup(kernels->texts[choice]);
}

static char *vary_options(BenchRow *row, const AgogeVariation *versus, unsigned choice)
{
    const char *common = agoge_settings_get_options(row->settings)->build_options;
    g_autofree char *options = g_strjoin(" ", common ?: "", versus->texts[choice], NULL);

    agoge_settings_set(row->settings, "options", options, NULL);
    return g_strdup(choice ? versus->texts[choice] : "plain");
}

static char *vary_param(BenchRow *row, const AgogeVariation *param, unsigned choice)
{
    agoge_timing_vary(row->timing, param, choice);
    agoge_timing_apply(row->timing, row->settings);
    return g_strconcat(param->name, "=", param->texts[choice], NULL);
}

static void multiply(GArray **rows, Vary vary, const AgogeVariation *variation)
{
    g_autoptr(GArray) before = *rows;

    *rows = rows_new();
    for (guint i = 0; i < before->len && (*rows)->len <= MOST_ROWS; i++) {
        const BenchRow *model = &g_array_index(before, BenchRow, i);
        const char *label = model->timing->label;
        for (unsigned choice = 0; variation->texts[choice]; choice++) {
            BenchRow row = {agoge_settings_copy(model->settings),
                            agoge_timing_copy_variant(model->timing)};
            g_autofree char *words = vary(&row, variation, choice);
            if (variation->texts[1])
                agoge_timing_set_label(row.timing,
                                       g_strconcat(label, *label ? " " : "", words, NULL));
            g_array_append_val(*rows, row);
        }
    }
}

static GArray *list_devices(AgogeJob *job, GError **error)
{
    const char *choice = agoge_job_get_options(job)->device;
    g_autoptr(GPtrArray) devices = agoge_job_find_devices(job, choice, error);
    g_autoptr(GArray) rows = rows_new();

    for (guint i = 0; devices && i < devices->len; i++) {
        const AgogeDevice *device = devices->pdata[i];
        BenchRow row = {agoge_job_specialize(job, &device, 1, error)};
        if (!row.settings)
            return NULL;
        /* A saved binary finds its own device. */
        if (choice)
            agoge_settings_choose_device(row.settings, device);
        row.timing = agoge_timing_new();
        if (devices->len > 1)
            agoge_timing_name_device(row.timing, device);
        g_array_append_val(rows, row);
    }
    return devices ? g_steal_pointer(&rows) : NULL;
}

/* Of BenchRow: one for each device, kernel, --versus option and value of each --param. */
static GArray *list_rows(AgogeJob *job, GError **error)
{
    const AgogeOptions *options = agoge_job_get_options(job);
    g_autoptr(GPtrArray) params = agoge_job_read_params(job, false, error);
    g_autoptr(GArray) rows = params ? list_devices(job, error) : NULL;
    if (!rows)
        return NULL;

    /* A saved winner would favour the one row that it was found for. */
    for (guint i = 0; (*options->versus || params->len > 0) && i < rows->len; i++)
        agoge_settings_set(g_array_index(rows, BenchRow, i).settings, "untuned", "true", NULL);
    if (options->kernel) {
        g_auto(GStrv) names = agoge_split_list(options->kernel);
        multiply(&rows, vary_kernel, &(AgogeVariation){.texts = names});
    }
    if (*options->versus) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add(builder, "");
        g_strv_builder_addv(builder, (const char **)options->versus);
        g_auto(GStrv) flags = g_strv_builder_end(builder);
        multiply(&rows, vary_options, &(AgogeVariation){.texts = flags});
    }
    for (guint i = 0; i < params->len; i++)
        multiply(&rows, vary_param, params->pdata[i]);

    if (rows->len > MOST_ROWS)
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "this comparison has more than %d rows; agoge tune searches large spaces",
                   MOST_ROWS);
    else if (rows->len > 1 && *options->outputs)
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "-o saves one result, but this comparison has %u rows; leave it out", rows->len);
    else
        return g_steal_pointer(&rows);
    return NULL;
}

static bool is_taken_by(const AgogeSignature *signature, char **kernels, const char *name)
{
    for (; *kernels; kernels++) {
        const AgogeKernel *kernel = agoge_signature_find_kernel(signature, *kernels, NULL);
        if (kernel && agoge_kernel_find_param(kernel, name, NULL))
            return true;
    }
    return false;
}

/* Kernels that are compared share one list of values, and each takes what it knows. */
static void drop_values_of_others(AgogeJob *job, AgogeSettings *settings)
{
    const char *list = agoge_job_get_options(job)->kernel;
    if (!list || !strchr(list, ','))
        return;

    g_auto(GStrv) kernels = agoge_split_list(list);
    char *own[] = {(char *)agoge_settings_get_options(settings)->kernel, NULL};
    g_autoptr(AgogeJob) reading = agoge_job_new(agoge_job_get_session(job), settings);
    if (!agoge_job_analyze(reading, NULL))
        return;

    const AgogeSignature *signature = agoge_job_get_result(reading)->signature;
    for (const char *const *name = agoge_settings_get_value_names(agoge_job_get_settings(reading));
         *name; name++) {
        if (!is_taken_by(signature, own, *name) && is_taken_by(signature, kernels, *name))
            agoge_settings_set_value(settings, *name, NULL);
    }
}

static bool take_samples(AgogeStopwatch *stopwatch, const BenchRow *row, double seconds,
                         GError **error)
{
    size_t repeats = agoge_settings_get_options(row->settings)->repeats;
    const AgogeTimes *times = &agoge_job_get_result(stopwatch->job)->times;
    double first_ms = times->kernel_ms * (double)times->iterations;
    AgogeEffort warm_up = {0, MOST_SAMPLES, MIN(WARM_UP_SECONDS, seconds / 10) - first_ms / 1000};
    AgogeEffort effort = {repeats ? repeats : 3, repeats ? repeats : MOST_SAMPLES, seconds};

    return agoge_stopwatch_sample(stopwatch, warm_up, NULL, error) &&
           agoge_stopwatch_sample(stopwatch, effort, row->timing, error);
}

static void note_change(JsonArray *entries, guint index, JsonNode *entry, gpointer has_changes)
{
    *(bool *)has_changes |= !g_str_equal(
        json_object_get_string_member(json_node_get_object(entry), "form"), "as written");
}

static bool has_changes_for_speed(const AgogeResult *result)
{
    bool has = false;

    agoge_result_for_each_speed(result, note_change, &has);
    return has;
}

/* The row stands without it, unless the user has stopped it. */
static bool time_as_written(AgogeJob *job, const BenchRow *row, double seconds, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(row->settings);
    g_autoptr(AgogeTiming) plain = agoge_timing_new();
    g_autoptr(GError) failure = NULL;

    agoge_settings_set(settings, "as-written", "true", NULL);
    agoge_settings_set(settings, "untuned", "true", NULL);
    g_autoptr(AgogeStopwatch) stopwatch =
        agoge_stopwatch_new(agoge_job_get_session(job), settings, NULL);
    if (agoge_stopwatch_start(stopwatch, &failure) &&
        agoge_stopwatch_try(stopwatch, plain, &failure) &&
        agoge_stopwatch_sample(stopwatch,
                               (AgogeEffort){1, MAX(row->timing->n_samples, 3), seconds / 2}, plain,
                               &failure))
        row->timing->as_written_ms = plain->median_ms;
    return !failure || failure->code != AGOGE_ERROR_CANCELLED || agoge_fail_as(error, failure);
}

/* The first row's run stands for the job, as in the keys of its JSON report. */
static bool time_row(AgogeJob *job, const BenchRow *row, double seconds, GError **error)
{
    AgogeResult *result = agoge_job_get_result(job);
    AgogeTiming *timing = row->timing;
    bool is_first = result->timings->len == 0;

    drop_values_of_others(job, row->settings);
    g_autoptr(AgogeStopwatch) stopwatch =
        agoge_stopwatch_new(agoge_job_get_session(job), row->settings, NULL);
    bool has_run = agoge_stopwatch_start(stopwatch, error) &&
                   agoge_stopwatch_try_counting(stopwatch, timing, error) &&
                   agoge_stopwatch_settle(stopwatch, AGOGE_PACE_EAGER, error) &&
                   take_samples(stopwatch, row, seconds, error) &&
                   (!is_first || agoge_stopwatch_finish(stopwatch, timing, error));
    const AgogeDevice *device = agoge_job_get_device(stopwatch->job);
    bool has_changes = has_changes_for_speed(agoge_job_get_result(stopwatch->job));

    if (!*timing->label && timing->kernel)
        agoge_timing_set_label(timing, g_strdup(timing->kernel));
    agoge_diagnostics_add_all(result->diagnostics,
                              agoge_job_get_result(stopwatch->job)->diagnostics);
    if (is_first)
        agoge_stopwatch_hand_over(stopwatch, result);
    /* The copy needs the device's memory. */
    g_clear_pointer(&stopwatch, agoge_stopwatch_free);
    if (has_run)
        agoge_timing_add_copy_rate(timing, job, device);
    return has_run && (!has_changes || time_as_written(job, row, seconds, error));
}

/* The first failure is the error, and does not stop the other rows. */
static bool time_rows(AgogeJob *job, const GArray *rows, GError **error)
{
    double budget = agoge_job_get_options(job)->budget;
    double seconds = budget ? budget / rows->len : SECONDS_PER_ROW;
    g_autoptr(GError) first_failure = NULL;

    for (guint i = 0; i < rows->len; i++) {
        const BenchRow *row = &g_array_index(rows, BenchRow, i);
        g_autoptr(GError) failure = NULL;

        agoge_job_report_progress(job, "row", i + 1, rows->len);
        if (!time_row(job, row, seconds, &failure)) {
            if (rows->len == 1 || failure->code == AGOGE_ERROR_CANCELLED)
                return agoge_fail_as(error, failure);
            agoge_timing_set_failure(row->timing, failure);
            g_prefix_error(&failure, "%s: ", row->timing->label);
            first_failure = first_failure ?: g_steal_pointer(&failure);
        }
        agoge_job_announce(job, true);
        agoge_job_add_timing(job, row->timing);
    }
    return !first_failure || agoge_fail_as(error, first_failure);
}

bool agoge_job_bench(AgogeJob *job, GError **error)
{
    agoge_job_drop_project_outputs(job);
    if (!agoge_job_check_opened(job, NULL))
        return agoge_job_analyze(job, error);

    g_autoptr(GArray) rows = list_rows(job, error);
    bool is_fine = rows && time_rows(job, rows, error);

    agoge_result_publish_timings(agoge_job_get_result(job), "bench");
    return agoge_job_announce(job, is_fine);
}
