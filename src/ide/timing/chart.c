#include "timing/timing-private.h"

#include <math.h>

#include "results/axes.h"

#define MOST_DOTS 300 /* in one row */
#define MOST_ROWS 100
#define SLOWEST_SHOWN 8 /* times the best; slower variants sit on the upper edge */

static const GdkRGBA red = {0.88F, 0.11F, 0.14F, 1};

static int compare_rank(gconstpointer left, gconstpointer right)
{
    const AgogeTiming *a = *(const AgogeTiming *const *)left;
    const AgogeTiming *b = *(const AgogeTiming *const *)right;

    if (a->is_winner != b->is_winner)
        return b->is_winner - a->is_winner;
    if (a->failure || b->failure)
        return !b->failure - !a->failure;
    return (a->median_ms > b->median_ms) - (a->median_ms < b->median_ms);
}

const AgogeTiming *agoge_timings_find_best(const GPtrArray *timings)
{
    const AgogeTiming *best = NULL;

    for (unsigned i = 0; i < timings->len; i++) {
        if (!best || compare_rank(&timings->pdata[i], &best) < 0)
            best = timings->pdata[i];
    }
    return best && !best->failure ? best : NULL;
}

const char *agoge_timing_get_title(const AgogeTiming *timing)
{
    return *timing->label ? timing->label : "all steps";
}

char *agoge_step_timing_describe_share(const AgogeStepTiming *step)
{
    return g_strdup_printf("%.1f%% of the whole, in %" G_GUINT64_FORMAT " %s of %s",
                           100 * step->share, step->n_launches,
                           step->n_launches == 1 ? "launch" : "launches", step->kernel);
}

static double find_slowest(const GPtrArray *timings)
{
    double slowest = 1e-6;

    for (unsigned i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        slowest = timing->failure ? slowest : fmax(slowest, timing->upper_ms);
    }
    return slowest;
}

static void draw_row(const AgogeAxes *axes, const AgogeInk *ink, const AgogeTiming *timing,
                     double row)
{
    GdkRGBA pale = ink->accent;
    size_t count = MIN(timing->n_samples, MOST_DOTS);
    double top = agoge_axes_place_y(axes, row + 0.15);
    double height = agoge_axes_place_y(axes, row - 0.35) - top;
    double left = agoge_axes_place_x(axes, timing->lower_ms);

    agoge_ink_write(ink, timing->failure ? &red : &ink->text, agoge_timing_get_title(timing),
                    axes->area.origin.x + 6, top, 0, 1);
    if (timing->failure)
        return;
    pale.alpha = 0.25F;
    agoge_ink_fill(ink, &pale, left, top, agoge_axes_place_x(axes, timing->upper_ms) - left,
                   height);
    pale.alpha = 0.7F;
    for (size_t i = 0; i < count; i++) {
        double ms = fmin(timing->samples_ms[i * timing->n_samples / count], axes->x.range.high);
        double rise = 0.13 - 0.46 * ((double)i + 0.5) / (double)count;
        agoge_axes_draw_dot(axes, ink, &pale, ms, row + rise, 2);
    }
    agoge_ink_fill(ink, &ink->text, agoge_axes_place_x(axes, timing->median_ms) - 1, top, 2,
                   height);
}

void agoge_timings_draw_runs(const GPtrArray *timings, const AgogeInk *ink)
{
    AgogeAxes axes = {.x = {{0, 1.5 * find_slowest(timings)}, .title = "milliseconds of each run"},
                      .y = {{-0.5, timings->len - 0.5}, .is_bare = true}};

    agoge_axes_draw(&axes, ink);
    for (unsigned i = 0; i < timings->len; i++)
        draw_row(&axes, ink, timings->pdata[i], timings->len - 1 - i);
}

void agoge_timings_draw_search(const GPtrArray *timings, const AgogeInk *ink)
{
    const AgogeTiming *best = agoge_timings_find_best(timings);
    double top = 1.1 * fmin(find_slowest(timings), best ? SLOWEST_SHOWN * best->median_ms : 1);
    AgogeAxes axes = {.x = {{0.5, timings->len + 0.5},
                            .is_whole = true,
                            .title = "variants in order; red failed"},
                      .y = {{0, fmax(top, 1e-6)}, .title = "milliseconds"}};
    double so_far = top;

    agoge_axes_draw(&axes, ink);
    for (unsigned i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        double ms = timing->failure ? top : fmin(timing->median_ms, top);
        double left = agoge_axes_place_x(&axes, i + 1);
        double right = agoge_axes_place_x(&axes, fmin(i + 2, axes.x.range.high));
        double before = agoge_axes_place_y(&axes, i > 0 ? so_far : ms);

        so_far = fmin(so_far, ms);
        double y = agoge_axes_place_y(&axes, so_far);
        agoge_ink_fill(ink, &ink->accent, left, before, 1, y - before);
        agoge_ink_fill(ink, &ink->accent, left, y, right - left, 1);
        agoge_axes_draw_dot(&axes, ink,
                            timing->failure  ? &red
                            : timing == best ? &ink->accent
                                             : &ink->dim,
                            i + 1, ms, timing == best ? 6 : 3.5);
    }
}

/* Takes `text`. */
static void add_cell(GtkGrid *grid, int row, int column, char *text, const char *classes)
{
    GtkWidget *label = agoge_label_new(text, classes);

    gtk_label_set_xalign(GTK_LABEL(label), column > 0);
    gtk_widget_set_hexpand(label, column == 0);
    gtk_grid_attach(grid, label, column, row, 1, 1);
    g_free(text);
}

static void add_figures(GtkGrid *grid, int row, const AgogeTiming *timing, double best_ms,
                        bool is_search)
{
    double rate = agoge_timing_get_rate(timing);
    double spread = 50 * (timing->upper_ms - timing->lower_ms) / fmax(timing->median_ms, 1e-9);
    const char *bound = timing->are_bytes_a_bound ? "≤ " : "";
    char *cells[] = {
        agoge_duration_to_text(timing->median_ms),
        g_strdup_printf("± %.1f%%", spread),
        g_strdup_printf("%.2f×", best_ms > 0 ? timing->median_ms / best_ms : 1),
        g_strdup_printf("%zu", timing->n_samples),
        rate > 0 ? g_strdup_printf("%s%.4g", bound, rate / 1e9) : g_strdup("–"),
        timing->copy_rate > 0 ? g_strdup_printf("%s%.0f%%", bound, 100 * rate / timing->copy_rate)
                              : g_strdup("–"),
        agoge_duration_to_text(timing->upload_ms + timing->download_ms),
        agoge_duration_to_text(timing->build_ms),
        timing->as_written_ms > 0
            ? g_strdup_printf("%.2f×", timing->as_written_ms / fmax(timing->median_ms, 1e-9))
            : g_strdup("–"),
    };

    for (int i = 0; i < (int)G_N_ELEMENTS(cells); i++) {
        if (is_search && i >= 4)
            g_free(cells[i]);
        else
            add_cell(grid, row, i + 1, cells[i], "numeric");
    }
}

/* In place of the figures from `column` on. */
static void add_remark(GtkGrid *grid, int row, int column, int width, const char *text,
                       const char *classes)
{
    GtkWidget *label = agoge_label_new(text, classes);

    g_object_set(label, "max-width-chars", 50, "single-line-mode", TRUE, "tooltip-text", text,
                 NULL);
    gtk_grid_attach(grid, label, column, row, width - column, 1);
}

/* Returns the last row that is in use. */
static int add_steps(GtkGrid *grid, int row, int width, const AgogeTiming *timing)
{
    for (size_t i = 0; !timing->kernel && i < timing->n_steps; i++) {
        const AgogeStepTiming *step = &timing->steps[i];
        if (step->n_launches == 0)
            continue;
        g_autofree char *share = agoge_step_timing_describe_share(step);
        add_cell(grid, ++row, 0, g_strconcat("    ", step->name, NULL), "dim-label");
        add_cell(grid, row, 1, agoge_duration_to_text(step->kernel_ms), "numeric dim-label");
        add_remark(grid, row, 2, width, share, "numeric dim-label");
    }
    return row;
}

GtkWidget *agoge_timings_table_new(const GPtrArray *timings, bool is_search)
{
    static const char *const heads[] = {"",     "Median",  "Spread",   "Ratio", "Runs",
                                        "GB/s", "Of copy", "Transfer", "Build", "Gain"};
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 4, NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    const AgogeTiming *best = agoge_timings_find_best(timings);
    int width = is_search ? 5 : G_N_ELEMENTS(heads);

    g_ptr_array_extend(rows, (GPtrArray *)timings, NULL, NULL);
    if (is_search)
        g_ptr_array_sort(rows, compare_rank);
    for (int i = 0; rows->len > 0 && i < width; i++)
        add_cell(grid, 0, i, g_strdup(heads[i]), "dim-label");
    for (int i = 0, row = 1; i < (int)MIN(rows->len, MOST_ROWS); i++, row++) {
        const AgogeTiming *timing = rows->pdata[i];
        add_cell(grid, row, 0, g_strdup(agoge_timing_get_title(timing)),
                 timing == best ? "heading" : NULL);
        if (timing->failure) {
            add_remark(grid, row, 1, width, timing->failure, "error");
            continue;
        }
        add_figures(grid, row, timing, best->median_ms, is_search);
        if (!is_search || timing == best)
            row = add_steps(grid, row, width, timing);
    }
    return GTK_WIDGET(grid);
}
