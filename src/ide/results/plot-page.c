#include "axes.h"
#include "page.h"

#include <math.h>

#define LEAST_SPAN 4
#define DOT_SPACING 9
#define REVEALED_SPAN 48
#define READ_TICK 10

/* The elements from `start` on, each by itself or as the extremes of a pixel's worth. */
typedef struct {
    size_t start, length;
    size_t n_parts;
    AgogeBounds *parts;
} Trace;

typedef struct {
    AgogePage page;
    AgogeAxes axes;
    Trace trace;
} Plot;

static bool is_logarithmic(const AgogeFocus *focus)
{
    return focus->look.spacing == AGOGE_SPACING_LOGARITHMIC;
}

static void trace_compute(void *job, const AgogeFocus *focus)
{
    Trace *trace = job;
    AgogeSeries whole = agoge_focus_get_series(focus);
    AgogeSeries series = agoge_series_slice(&whole, trace->start, trace->length);

    trace->parts = g_new(AgogeBounds, trace->n_parts);
    agoge_series_decimate(&series, trace->n_parts, trace->parts);
    for (size_t i = 0; is_logarithmic(focus) && i < trace->n_parts; i++) {
        AgogeBounds *part = &trace->parts[i];
        part->high = part->high > 0 ? part->high : NAN;
        part->low = part->low > 0 ? part->low : part->high;
    }
}

static void trace_clear(void *job)
{
    g_clear_pointer(&((Trace *)job)->parts, g_free);
}

static void trace_show(void *page)
{
    Plot *self = page;
    const AgogeLook *look = &self->page.focus.look;
    AgogeBounds range = {NAN, NAN};

    for (size_t i = 0; i < self->trace.n_parts; i++) {
        range.low = fmin(range.low, self->trace.parts[i].low);
        range.high = fmax(range.high, self->trace.parts[i].high);
    }
    AgogeScale scale = {.range = agoge_look_limit(look, range),
                        .is_logarithmic = is_logarithmic(&self->page.focus)};
    self->axes.y = agoge_axis_from_scale(&scale, agoge_focus_is_whole(&self->page.focus));
    if (!isnan(range.low) && !(look->has_low && look->has_high))
        self->axes.y.range = agoge_bounds_pad(self->axes.y.range);
    agoge_page_refresh(page);
}

static void plot_update(AgogePage *page)
{
    Plot *self = (Plot *)page;
    const AgogeFocus *focus = &page->focus;
    size_t width = (size_t)gtk_widget_get_width(page->canvas);
    if (width == 0)
        return;

    size_t start = (size_t)fmax(self->axes.x.range.low, 0);
    size_t length = MIN((size_t)ceil(self->axes.x.range.high) + 1, focus->subject->length) - start;
    Trace trace = {start, length, length <= 2 * width ? length : width};
    agoge_work_submit(&page->work, focus, &trace, length);
    agoge_page_refresh(page);
}

static void show_span(AgogePage *page, double low, double span)
{
    double whole = (double)page->focus.subject->length;

    span = fmin(span, whole);
    low = CLAMP(low, -0.5, whole - 0.5 - span);
    ((Plot *)page)->axes.x.range = (AgogeBounds){low, low + span};
}

static void plot_reset(AgogePage *page)
{
    show_span(page, 0, INFINITY);
}

static void plot_zoom(AgogePage *page, double factor, double x, double y)
{
    const AgogeAxes *axes = &((Plot *)page)->axes;
    double anchor = agoge_axes_read_x(axes, x);
    double span = fmax((axes->x.range.high - axes->x.range.low) / factor, LEAST_SPAN);

    show_span(page, anchor - span * agoge_bounds_locate(axes->x.range, anchor), span);
    plot_update(page);
}

static void plot_drag(AgogePage *page, double dx, double dy)
{
    const AgogeAxes *axes = &((Plot *)page)->axes;

    show_span(page, agoge_axes_read_x(axes, axes->area.origin.x - dx),
              axes->x.range.high - axes->x.range.low);
    plot_update(page);
}

static void plot_reveal(AgogePage *page, size_t index)
{
    AgogeBounds range = ((Plot *)page)->axes.x.range;
    double span = fmin(range.high - range.low, REVEALED_SPAN);

    show_span(page, (double)index - span / 2, span);
    plot_update(page);
}

static double get_part_centre(const Trace *trace, size_t part)
{
    return (double)trace->start - 0.5 +
           ((double)part + 0.5) * (double)trace->length / (double)trace->n_parts;
}

static void add_point(Plot *self, cairo_t *cr, size_t part, double value)
{
    /* Cairo's coordinates overflow while an old trace is shown at a much closer zoom. */
    double x = agoge_axes_place_x(&self->axes, get_part_centre(&self->trace, part));
    double y = agoge_axes_place_y(&self->axes, agoge_axis_straighten(&self->axes.y, value));
    cairo_line_to(cr, CLAMP(x, -1e5, 1e5), CLAMP(y, -1e5, 1e5));
}

/* Along the highs and back along the lows, up to the next gap. Returns where that is. */
static size_t add_run(Plot *self, cairo_t *cr, size_t first)
{
    const Trace *trace = &self->trace;
    size_t end = first;

    cairo_new_sub_path(cr);
    for (; end < trace->n_parts && !isnan(trace->parts[end].high); end++)
        add_point(self, cr, end, trace->parts[end].high);
    if (trace->n_parts < trace->length || end == first + 1)
        for (size_t i = end; i-- > first;)
            add_point(self, cr, i, trace->parts[i].low);
    return end;
}

static void draw_trace(Plot *self, const AgogeInk *ink)
{
    const Trace *trace = &self->trace;
    cairo_t *cr = gtk_snapshot_append_cairo(ink->snapshot, &self->axes.area);

    for (size_t i = 0; i < trace->n_parts; i++)
        i = add_run(self, cr, i);
    gdk_cairo_set_source_rgba(cr, &ink->accent);
    cairo_set_line_width(cr, 1.5);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    if (trace->n_parts < trace->length)
        cairo_fill_preserve(cr);
    cairo_stroke(cr);
    cairo_destroy(cr);

    if ((double)trace->length * DOT_SPACING > self->axes.area.size.width)
        return;
    for (size_t i = 0; i < trace->n_parts; i++)
        if (!isnan(trace->parts[i].low))
            agoge_axes_draw_dot(&self->axes, ink, &ink->accent, get_part_centre(trace, i),
                                agoge_axis_straighten(&self->axes.y, trace->parts[i].low), 2.5);
}

static double get_height(Plot *self, size_t index)
{
    AgogeSeries series = agoge_focus_get_series(&self->page.focus);
    return agoge_axis_straighten(&self->axes.y, agoge_series_get(&series, index));
}

static bool find_hovered(AgogePage *page, size_t *index)
{
    Plot *self = (Plot *)page;
    double last = (double)page->focus.subject->length - 1;

    if (!page->has_pointer || !agoge_axes_contain(&self->axes, page->x, page->y))
        return false;
    *index = (size_t)CLAMP(round(agoge_axes_read_x(&self->axes, page->x)), 0, last);
    return true;
}

/* With a line, since a value that is not finite has no dot. */
static void draw_flag(Plot *self, const AgogeInk *ink, const AgogeFlag *flag)
{
    const AgogeAxes *axes = &self->axes;
    const GdkRGBA *colour = agoge_ink_get_alarm(flag->severity);
    double x = (double)flag->index, value = get_height(self, flag->index);

    if (x < axes->x.range.low || x > axes->x.range.high)
        return;
    agoge_ink_fill(ink, colour, round(agoge_axes_place_x(axes, x)) - 1, axes->area.origin.y, 2,
                   axes->area.size.height);
    if (value >= axes->y.range.low && value <= axes->y.range.high)
        agoge_axes_draw_dot(axes, ink, colour, x, value, 4.5);
}

/* As ticks along the foot of the plot, and as dots. One in each column of pixels is enough. */
static void draw_reads(Plot *self, const AgogeInk *ink, const GArray *reads)
{
    const AgogeAxes *axes = &self->axes;
    double foot = axes->area.origin.y + axes->area.size.height, last = NAN;

    for (guint i = 0; i < reads->len; i++) {
        size_t index = g_array_index(reads, size_t, i);
        double x = (double)index, place = round(agoge_axes_place_x(axes, x));
        if (x < axes->x.range.low || x > axes->x.range.high || place == last)
            continue;
        double value = get_height(self, index);
        agoge_ink_fill(ink, &agoge_ink_of_reads, place - 1, foot - READ_TICK, 2, READ_TICK);
        if (value >= axes->y.range.low && value <= axes->y.range.high)
            agoge_axes_draw_dot(axes, ink, &agoge_ink_of_reads, x, value, 3.5);
        last = place;
    }
}

static void draw_frame(Plot *self, const AgogeInk *ink)
{
    const AgogeSubject *subject = self->page.focus.subject;
    AgogeAxes frame = self->axes;

    if (subject->shape.rank == 1 && subject->axes[0].step != 0)
        frame.x = agoge_axis_calibrate(frame.x, subject, 0);
    agoge_axes_draw(&frame, ink);
    self->axes.area = frame.area;
}

static void plot_draw(AgogePage *page, const AgogeInk *ink)
{
    Plot *self = (Plot *)page;
    const graphene_rect_t *area = &self->axes.area;
    const GArray *flags = page->focus.subject->flags;
    size_t index;

    if (!self->trace.parts) {
        agoge_ink_write_notice(ink, "Working…");
        return;
    }
    draw_frame(self, ink);
    if (isnan(self->axes.y.range.low))
        agoge_ink_write_notice(ink, "No value here is finite");

    gtk_snapshot_push_clip(ink->snapshot, area);
    draw_trace(self, ink);
    if (page->focus.subject->reads)
        draw_reads(self, ink, page->focus.subject->reads);
    for (guint i = 0; i < flags->len; i++)
        draw_flag(self, ink, &g_array_index(flags, AgogeFlag, i));
    if (find_hovered(page, &index)) {
        double value = get_height(self, index);
        agoge_ink_fill(ink, &ink->line, floor(agoge_axes_place_x(&self->axes, (double)index)),
                       area->origin.y, 1, area->size.height);
        if (value >= self->axes.y.range.low && value <= self->axes.y.range.high)
            agoge_axes_draw_dot(&self->axes, ink, &ink->text, (double)index, value, 4);
    }
    gtk_snapshot_pop(ink->snapshot);
}

static char *plot_read_out(AgogePage *page)
{
    const AgogeFocus *focus = &page->focus;
    size_t index;

    if (!find_hovered(page, &index))
        return agoge_page_describe_idly(page,
                                        "Double-click to debug, scroll to zoom, drag to move");
    return agoge_subject_describe_number(focus->subject, index, focus->component);
}

static void plot_build(AgogePage *page)
{
    Plot *self = (Plot *)page;

    page->work.done = &self->trace;
    self->axes.x = (AgogeAxis){.is_whole = true, .title = "index"};
    agoge_page_add_button(page, "zoom-fit-best-symbolic", "Show All (0)", "page.reset");
}

const AgogePageKind agoge_plot_page = {
    sizeof(Plot),
    plot_build,
    {sizeof(Trace), trace_compute, trace_show, trace_clear},
    .update = plot_update,
    .reset = plot_reset,
    .resize = plot_update,
    .draw = plot_draw,
    .read_out = plot_read_out,
    .drag = plot_drag,
    .zoom = plot_zoom,
    .reveal = plot_reveal,
    .pick = find_hovered,
};
