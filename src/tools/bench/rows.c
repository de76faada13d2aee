#include "tools/bench/rows.h"

#include <string.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "project/project.h"
#include "tools/bench/traffic.h"

#define MOST_ROWS 256

/* Changes a row to one of several choices, and returns the words for that in its label. */
typedef char *(*Vary)(AgogeBenchRow *row, const char *name, const char *choice);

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

static char *vary_kernel(AgogeBenchRow *row, const char *name, const char *choice)
{
    agoge_settings_set(row->settings, "kernel", choice, NULL);
    return g_strdup(choice);
}

static char *vary_options(AgogeBenchRow *row, const char *name, const char *choice)
{
    const char *common = agoge_settings_get_options(row->settings)->build_options;
    g_autofree char *options = g_strjoin(" ", common ? common : "", choice, NULL);

    agoge_settings_set(row->settings, "options", options, NULL);
    return g_strdup(*choice ? choice : "plain");
}

static char *vary_param(AgogeBenchRow *row, const char *name, const char *choice)
{
    char *assignment = g_strconcat(name, "=", choice, NULL);
    AgogeTiming *timing = row->timing;

    if (g_str_equal(name, "local")) {
        timing->local = g_str_equal(choice, "auto") ? NULL : g_strdup(choice);
    } else {
        guint count = g_strv_length((char **)timing->defines);
        const char **defines = g_renew(const char *, (gpointer)timing->defines, count + 2);
        defines[count] = g_strdup(assignment);
        defines[count + 1] = NULL;
        timing->defines = defines;
    }
    agoge_timing_apply(timing, row->settings);
    return assignment;
}

static void multiply(GArray **rows, Vary vary, const char *name, char **choices)
{
    g_autoptr(GArray) before = *rows;

    *rows = rows_new();
    for (guint i = 0; i < before->len && (*rows)->len <= MOST_ROWS; i++) {
        const AgogeBenchRow *model = &g_array_index(before, AgogeBenchRow, i);
        const char *label = model->timing->label;
        for (char **choice = choices; *choice; choice++) {
            AgogeBenchRow row = {agoge_settings_copy(model->settings),
                                 agoge_timing_copy_variant(model->timing)};
            g_autofree char *words = vary(&row, name, *choice);
            if (choices[1]) {
                g_free((char *)row.timing->label);
                row.timing->label = g_strconcat(label, *label ? " " : "", words, NULL);
            }
            g_array_append_val(*rows, row);
        }
    }
}

static GArray *list_devices(AgogeJob *job, GError **error)
{
    const char *choice = agoge_settings_get_options(agoge_job_get_settings(job))->device;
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
        else
            row.timing->label = g_strdup("");
        g_array_append_val(rows, row);
    }
    return devices ? g_steal_pointer(&rows) : NULL;
}

static void multiply_by_builds(GArray **rows, const AgogeSettings *settings)
{
    const char *const *versus = agoge_settings_get_options(settings)->versus;
    const char *const *names = agoge_settings_get_options(settings)->params;

    /* A saved winner would favour the one row that it was found for. */
    for (guint i = 0; (*versus || *names) && i < (*rows)->len; i++)
        agoge_settings_set(g_array_index(*rows, AgogeBenchRow, i).settings, "untuned", "true",
                           NULL);
    if (*versus) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add(builder, "");
        g_strv_builder_addv(builder, (const char **)versus);
        g_auto(GStrv) choices = g_strv_builder_end(builder);
        multiply(rows, vary_options, NULL, choices);
    }
    for (; *names; names++) {
        g_auto(GStrv) values =
            agoge_split_list(agoge_settings_get_options_of(settings, *names)->param);
        multiply(rows, vary_param, *names, values);
    }
}

GArray *agoge_bench_list_rows(AgogeJob *job, GError **error)
{
    const char *kernels = agoge_settings_get_options(agoge_job_get_settings(job))->kernel;
    g_autoptr(GArray) rows = list_devices(job, error);
    if (!rows)
        return NULL;

    if (kernels) {
        g_auto(GStrv) names = agoge_split_list(kernels);
        multiply(&rows, vary_kernel, NULL, names);
    }
    multiply_by_builds(&rows, agoge_job_get_settings(job));
    if (rows->len > MOST_ROWS)
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "this comparison has more than %d rows; agoge tune searches large spaces",
                   MOST_ROWS);
    else if (rows->len > 1 && *agoge_settings_get_options(agoge_job_get_settings(job))->outputs)
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "-o saves one result, but this comparison has %u rows; leave it out", rows->len);
    else
        return g_steal_pointer(&rows);
    return NULL;
}
