/* The rows of a comparison. */
#include "api/job/job.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "tools/bench/bench.h"

#define MOST_ROWS 256

/* Changes a row to one of several choices, and returns the words for that in its label. */
typedef char *(*Vary)(AgogeBenchRow *row, const AgogeVariation *variation, unsigned choice);

static void row_clear(gpointer data)
{
    AgogeBenchRow *row = data;

    agoge_settings_free(row->settings);
    agoge_timing_unref(row->timing);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(AgogeBenchRow));

    g_array_set_clear_func(rows, row_clear);
    return rows;
}

static char *vary_kernel(AgogeBenchRow *row, const AgogeVariation *kernels, unsigned choice)
{
    agoge_settings_set(row->settings, "kernel", kernels->texts[choice], NULL);
    return g_strdup(kernels->texts[choice]);
}

static char *vary_options(AgogeBenchRow *row, const AgogeVariation *versus, unsigned choice)
{
    const char *common = agoge_settings_get_options(row->settings)->build_options;
    g_autofree char *options = g_strjoin(" ", common ?: "", versus->texts[choice], NULL);

    agoge_settings_set(row->settings, "options", options, NULL);
    return g_strdup(choice ? versus->texts[choice] : "plain");
}

static char *vary_param(AgogeBenchRow *row, const AgogeVariation *param, unsigned choice)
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
        const AgogeBenchRow *model = &g_array_index(before, AgogeBenchRow, i);
        const char *label = model->timing->label;
        for (unsigned choice = 0; variation->texts[choice]; choice++) {
            AgogeBenchRow row = {agoge_settings_copy(model->settings),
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
        AgogeBenchRow row = {agoge_job_specialize(job, &device, 1, error)};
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

GArray *agoge_bench_list_rows(AgogeJob *job, GError **error)
{
    const AgogeOptions *options = agoge_job_get_options(job);
    g_autoptr(GPtrArray) params = agoge_job_read_params(job, false, error);
    g_autoptr(GArray) rows = params ? list_devices(job, error) : NULL;
    if (!rows)
        return NULL;

    /* A saved winner would favour the one row that it was found for. */
    for (guint i = 0; (*options->versus || params->len > 0) && i < rows->len; i++)
        agoge_settings_set(g_array_index(rows, AgogeBenchRow, i).settings, "untuned", "true", NULL);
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
