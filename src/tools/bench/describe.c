/* What `agoge bench` prints. */
#include <string.h>

#include "model/text.h"
#include "model/wording.h"
#include "tools/bench/bench.h"

static double get_spread(const AgogeTiming *timing)
{
    return timing->median_ms > 0 ? 50 * (timing->upper_ms - timing->lower_ms) / timing->median_ms
                                 : 0;
}

char *agoge_timing_describe_failure(const AgogeTiming *timing)
{
    g_autofree char *line =
        agoge_to_printable(timing->failure, (gssize)strcspn(timing->failure, "\n"));
    return g_strconcat(timing->status, ": ", line, NULL);
}

AgogeTextTable *agoge_text_table_new_headed(const char *const *heads)
{
    AgogeTextTable *table = agoge_text_table_new(false);

    agoge_text_table_start_row(table);
    for (; *heads; heads++)
        agoge_text_table_add(table, g_strdup(*heads));
    return table;
}

static void append_duration(GString *text, const char *before, double ms)
{
    g_autofree char *duration = agoge_duration_to_text(ms);
    g_string_append_printf(text, "%s%s", before, duration);
}

static void append_traffic(GString *text, const AgogeTiming *timing)
{
    g_autofree char *read = agoge_size_to_text(timing->bytes_read);
    g_autofree char *written = agoge_size_to_text(timing->bytes_written);
    double rate = agoge_timing_get_rate(timing);

    agoge_append(text, "Memory    %s%s read, %s written\n          %.4g GB/s",
                 timing->are_bytes_a_bound ? "at most " : "", read, written, rate / 1e9);
    if (timing->copy_rate > 0)
        agoge_append(text, ", %.0f%% of the %.4g GB/s of a copy of that size",
                     100 * rate / timing->copy_rate, timing->copy_rate / 1e9);
    g_string_append_c(text, '\n');
}

static void append_single(GString *text, const AgogeResult *result, const AgogeTiming *timing)
{
    if (result->plan) {
        const AgogeGrid *grid = agoge_plan_get_grid(result->plan);
        agoge_append(text, "Kernel    %s", timing->kernel);
        for (unsigned axis = 0; axis < grid->rank; axis++)
            agoge_append(text, "%s%zu", axis ? "x" : ", global ", grid->global[axis]);
        for (unsigned axis = 0; grid->local[0] && axis < grid->rank; axis++)
            agoge_append(text, "%s%zu", axis ? "x" : ", local ", grid->local[axis]);
        g_string_append_c(text, '\n');
    }
    agoge_append(text, "Device    %s\n", timing->device);
    append_duration(text, "Time      ", timing->median_ms);
    agoge_append(text, " ± %.1f%%%s, the median of %zu run%s", get_spread(timing),
                 result->times.iterations > 1 ? " an iteration" : "", timing->n_samples,
                 timing->n_samples == 1 ? "" : "s");
    append_duration(text, " from ", timing->minimum_ms);
    append_duration(text, " to ", timing->maximum_ms);
    g_string_append(text, timing->is_stable ? "\n" : "; not stable\n");
    if (timing->as_written_ms > 0 && timing->median_ms > 0) {
        agoge_append(text, "Gain      %.3g times the speed",
                     timing->as_written_ms / timing->median_ms);
        append_duration(text, " of --as-written, which takes ", timing->as_written_ms);
        g_string_append_c(text, '\n');
    }
    append_duration(text, "Transfer  ", timing->upload_ms);
    append_duration(text, " up, ", timing->download_ms);
    append_duration(text, " down\nBuild     ", timing->build_ms);
    g_string_append_c(text, '\n');
    if (agoge_timing_get_rate(timing) > 0)
        append_traffic(text, timing);
}

static void add_figures(AgogeTextTable *table, const AgogeTiming *timing, double best_ms)
{
    double rate = agoge_timing_get_rate(timing);
    const char *bound = timing->are_bytes_a_bound ? "≤" : "";

    agoge_text_table_add(table, agoge_duration_to_text(timing->median_ms));
    agoge_text_table_add(
        table, agoge_format("±%.1f%%%s", get_spread(timing), timing->is_stable ? "" : "*"));
    agoge_text_table_add(table, timing->median_ms > 0
                                    ? agoge_format("%.2fx", timing->median_ms / best_ms)
                                    : g_strdup("-"));
    agoge_text_table_add(table, agoge_format("%zu", timing->n_samples));
    agoge_text_table_add(table,
                         rate > 0 ? agoge_format("%s%.4g", bound, rate / 1e9) : g_strdup("-"));
    agoge_text_table_add(table, timing->copy_rate > 0 ? agoge_format("%s%.0f%%", bound,
                                                                     100 * rate / timing->copy_rate)
                                                      : g_strdup("-"));
    agoge_text_table_add(table, agoge_duration_to_text(timing->upload_ms + timing->download_ms));
    agoge_text_table_add(table, agoge_duration_to_text(timing->build_ms));
    agoge_text_table_add(table,
                         timing->as_written_ms > 0 && timing->median_ms > 0
                             ? agoge_format("%.2fx", timing->as_written_ms / timing->median_ms)
                             : g_strdup("-"));
}

static void append_table(GString *text, const GPtrArray *timings)
{
    static const char *const heads[] = {"",        "Median",   "Spread", "Ratio", "Runs", "GB/s",
                                        "Of copy", "Transfer", "Build",  "Gain",  NULL};
    g_autoptr(AgogeTextTable) table = agoge_text_table_new_headed(heads);
    g_autoptr(GString) notes = g_string_new(NULL);
    double best_ms = G_MAXDOUBLE;
    bool are_stable = true;

    for (guint i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        if (!timing->failure && timing->median_ms > 0)
            best_ms = MIN(best_ms, timing->median_ms);
        are_stable &= timing->failure || timing->is_stable;
    }
    for (guint i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        g_autofree char *label = agoge_to_printable(timing->label, -1);
        g_autofree char *failure = timing->failure ? agoge_timing_describe_failure(timing) : NULL;
        agoge_text_table_start_row(table);
        agoge_text_table_add(table, g_strdup(label));
        if (failure) {
            agoge_text_table_add(table, g_strdup("failed"));
            agoge_append(notes, "%s: %s\n", label, failure);
        } else {
            add_figures(table, timing, best_ms);
        }
    }
    agoge_text_table_append_to(table, text);
    if (!are_stable)
        agoge_append(text, "* not stable; raise %s or %s\n", agoge_word_setter("budget"),
                     agoge_word_setter("repeats"));
    g_string_append(text, notes->str);
}

/* With several rows, the steps of each stand under its label. */
static void append_steps(GString *text, const GPtrArray *timings)
{
    static const char *const heads[] = {"Step", "Kernel", "Launches", "Time", "Share", NULL};
    g_autoptr(AgogeTextTable) table = agoge_text_table_new_headed(heads);
    bool has_steps = false;

    for (guint i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        if (timing->kernel || timing->failure)
            continue;
        has_steps = true;
        if (timings->len > 1)
            agoge_text_table_add_line(table, agoge_to_printable(timing->label, -1));
        for (const AgogeStepTiming *step = timing->steps; step < timing->steps + timing->n_steps;
             step++) {
            if (step->n_launches == 0)
                continue;
            agoge_text_table_start_row(table);
            agoge_text_table_add(table, agoge_to_printable(step->name, -1));
            agoge_text_table_add(table, g_strdup(step->kernel));
            agoge_text_table_add(table, agoge_format("%" G_GUINT64_FORMAT, step->n_launches));
            agoge_text_table_add(table, agoge_duration_to_text(step->kernel_ms));
            agoge_text_table_add(table, agoge_format("%.1f%%", 100 * step->share));
        }
    }
    if (has_steps)
        agoge_text_table_append_to(table, g_string_append_c(text, '\n'));
}

char *agoge_result_describe_bench(const AgogeResult *result)
{
    GString *text = g_string_new(NULL);
    const AgogeTiming *first = agoge_result_get_timing(result, 0);

    if (result->timings->len > 1) {
        if (first->device && !agoge_timing_names_device(first))
            agoge_append(text, "Device  %s\n\n", first->device);
        append_table(text, result->timings);
    } else if (first && !first->failure) {
        append_single(text, result, first);
    }
    append_steps(text, result->timings);
    return g_string_free(text, FALSE);
}
