#include "axes.h"
#include "page.h"

#include <math.h>

typedef struct {
    AgogePage page;
    AgogeAxes axes;
    AgogeHistogram histogram;
    bool is_ready;
} Histogram;

static void bins_compute(void *job, const AgogeFocus *focus)
{
    AgogeSeries series = agoge_focus_get_series(focus);
    AgogeStatistics statistics = agoge_subject_measure(focus->subject, focus->component);

    agoge_series_bin(&series, &statistics, job);
}

static void bins_show(void *page)
{
    Histogram *self = page;
    size_t tallest = 1;

    self->is_ready = true;
    for (unsigned i = 0; i < self->histogram.n_bins; i++)
        tallest = MAX(tallest, self->histogram.counts[i]);
    self->axes.x.range = agoge_bounds_pad(self->histogram.range);
    self->axes.y.range = (AgogeBounds){0, (double)tallest * 1.04};
    agoge_page_refresh(page);
}

static void histogram_update(AgogePage *page)
{
    Histogram *self = (Histogram *)page;
    const AgogeFocus *focus = &page->focus;

    if (!page->is_next_frame) {
        self->is_ready = false;
        self->histogram.n_bins = 0;
    }
    self->axes.x.is_whole = agoge_focus_is_whole(focus);
    agoge_work_submit(&page->work, focus, NULL, 2 * focus->subject->length);
    agoge_page_refresh(page);
}

static AgogeBounds get_bin(const AgogeHistogram *histogram, unsigned bin)
{
    double count = histogram->n_bins;
    return (AgogeBounds){agoge_bounds_interpolate(histogram->range, bin / count),
                         agoge_bounds_interpolate(histogram->range, (bin + 1) / count)};
}

/* Past the last bin if the pointer is over none. */
static unsigned find_hovered(Histogram *self)
{
    double x = self->page.x;

    if (!self->page.has_pointer || !agoge_axes_contain(&self->axes, x, self->page.y))
        return AGOGE_MAX_BINS;
    double place = agoge_bounds_locate(self->histogram.range, agoge_axes_read_x(&self->axes, x));
    return place >= 0 && place < 1 ? (unsigned)(place * self->histogram.n_bins) : AGOGE_MAX_BINS;
}

static void histogram_draw(AgogePage *page, const AgogeInk *ink)
{
    Histogram *self = (Histogram *)page;
    const AgogeHistogram *histogram = &self->histogram;

    if (histogram->n_bins == 0) {
        agoge_ink_write_notice(ink, self->is_ready ? "No value is finite" : "Working…");
        return;
    }
    agoge_axes_draw(&self->axes, ink);

    unsigned hovered = find_hovered(self);
    for (unsigned i = 0; i < histogram->n_bins; i++) {
        AgogeBounds bin = get_bin(histogram, i);
        if (histogram->range.low == histogram->range.high)
            bin = (AgogeBounds){agoge_bounds_interpolate(self->axes.x.range, 0.47),
                                agoge_bounds_interpolate(self->axes.x.range, 0.53)};
        agoge_axes_draw_bar(&self->axes, ink, i == hovered ? &ink->text : &ink->accent, bin,
                            (double)histogram->counts[i]);
    }
}

static char *histogram_read_out(AgogePage *page)
{
    Histogram *self = (Histogram *)page;
    unsigned n_bins = self->histogram.n_bins, hovered = find_hovered(self);

    if (hovered >= n_bins)
        return n_bins > 0 ? g_strdup_printf(n_bins == 1 ? "%u bin" : "%u bins", n_bins) : NULL;

    AgogeBounds bin = get_bin(&self->histogram, hovered);
    if (self->axes.x.is_whole)
        bin = (AgogeBounds){floor(bin.low) + 1, floor(bin.high)};
    g_autofree char *low = agoge_number_abridge(bin.low);
    g_autofree char *high = agoge_number_abridge(bin.high);
    size_t count = self->histogram.counts[hovered];
    if (bin.low == bin.high)
        return g_strdup_printf("%zu equal to %s", count, low);
    return g_strdup_printf("%zu from %s to %s", count, low, high);
}

static void histogram_build(AgogePage *page)
{
    Histogram *self = (Histogram *)page;

    page->work.done = &self->histogram;
    self->axes.x.title = "value";
    self->axes.y = (AgogeAxis){.is_whole = true, .title = "count"};
}

const AgogePageKind agoge_histogram_page = {
    sizeof(Histogram),
    histogram_build,
    {sizeof(AgogeHistogram), bins_compute, bins_show},
    .update = histogram_update,
    .draw = histogram_draw,
    .read_out = histogram_read_out,
};
