/* A scalar over the iterations or the rounds of a run. */
#include "axes.h"
#include "page.h"

#include <math.h>

enum {
    PLACE,
    VALUE
};

typedef struct {
    AgogePage page;
    AgogeAxes axes;
} History;

static void history_update(AgogePage *page)
{
    History *self = (History *)page;
    AgogeSubject *subject = page->focus.subject;
    AgogeScale scale = agoge_focus_choose_scale(&page->focus);
    AgogeStatistics places = agoge_subject_measure(subject, PLACE);
    g_autofree char *unit = agoge_subject_name_component(subject, PLACE);

    self->axes.x = (AgogeAxis){{0, places.maximum}, true, .title = g_intern_string(unit)};
    self->axes.y = agoge_axis_from_scale(&scale, false);
    if (!page->focus.look.has_low || !page->focus.look.has_high)
        self->axes.y.range = agoge_bounds_pad(self->axes.y.range);
    agoge_page_refresh(page);
}

static graphene_point_t read_sample(History *self, size_t index)
{
    AgogeSeries places = agoge_subject_get_series(self->page.focus.subject, PLACE);
    AgogeSeries values = agoge_subject_get_series(self->page.focus.subject, VALUE);
    double y = agoge_axes_place_y(
        &self->axes, agoge_axis_straighten(&self->axes.y, agoge_series_get(&values, index)));

    return GRAPHENE_POINT_INIT(agoge_axes_place_x(&self->axes, agoge_series_get(&places, index)),
                               CLAMP(y, -1e5, 1e5));
}

/* The sample nearest to the pointer, or else the latest. */
static size_t find_shown(History *self)
{
    const AgogePage *page = &self->page;
    size_t best = page->focus.subject->length - 1;

    if (!page->has_pointer || !agoge_axes_contain(&self->axes, page->x, page->y))
        return best;
    while (best > 0 && read_sample(self, best - 1).x + read_sample(self, best).x > 2 * page->x)
        best--;
    return best;
}

static void history_draw(AgogePage *page, const AgogeInk *ink)
{
    History *self = (History *)page;

    agoge_axes_draw(&self->axes, ink);
    if (agoge_subject_measure(page->focus.subject, VALUE).n_finite == 0)
        agoge_ink_write_notice(ink, "No value here is finite");

    cairo_t *cr = gtk_snapshot_append_cairo(ink->snapshot, &self->axes.area);
    for (size_t i = 0; i < page->focus.subject->length; i++) {
        graphene_point_t point = read_sample(self, i);
        if (isnan(point.y))
            cairo_new_sub_path(cr);
        else
            cairo_line_to(cr, point.x, point.y);
    }
    gdk_cairo_set_source_rgba(cr, &ink->accent);
    cairo_set_line_width(cr, 1.5);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    cairo_stroke(cr);

    graphene_point_t shown = read_sample(self, find_shown(self));
    if (!isnan(shown.y))
        cairo_arc(cr, shown.x, shown.y, 3.5, 0, 2 * G_PI);
    cairo_fill(cr);
    cairo_destroy(cr);
}

static char *history_read_out(AgogePage *page)
{
    History *self = (History *)page;
    const AgogeSubject *subject = page->focus.subject;
    AgogeSeries places = agoge_subject_get_series(subject, PLACE),
                values = agoge_subject_get_series(subject, VALUE);
    size_t index = find_shown(self);
    double place = agoge_series_get(&places, index);
    g_autofree char *value = agoge_number_abridge(agoge_series_get(&values, index));

    return g_strdup_printf("%s after %.0f %s%s", value, place, self->axes.x.title,
                           place == 1 ? "" : "s");
}

static void history_build(AgogePage *page)
{
    ((History *)page)->axes.x.title = "";
}

const AgogePageKind agoge_history_page = {
    sizeof(History),
    history_build,
    .update = history_update,
    .draw = history_draw,
    .read_out = history_read_out,
};
