/* Images and heat maps. */
#include "axes.h"
#include "page.h"
#include "tile.h"

#include <math.h>

#define MARGIN 12
#define COLOUR_BAR_ROOM 92
#define CHECKER 8
#define MAX_ZOOM 256
#define GRIP 12
#define REVEALED_ZOOM 8
#define LEAST_FLAG 9
#define LEAST_READ 3

typedef struct {
    AgogePage page;
    bool is_heat;
    bool is_fitted;
    double zoom;   /* the size of an element on the canvas */
    double x, y;   /* the element in the middle of the canvas */
    double divide; /* where "before" ends, as a fraction of the picture's visible width */
    bool is_dividing;
    AgogeTile tile;
    AgogeLook look; /* as last shown */
    GtkToggleButton *compare;
    GtkToggleButton *hold;
    GtkButton *percent;
} Raster;

/* The part of the canvas that the picture may cover. */
static graphene_size_t get_room(Raster *self)
{
    GtkWidget *canvas = self->page.canvas;
    return GRAPHENE_SIZE_INIT(gtk_widget_get_width(canvas) - (self->is_heat ? COLOUR_BAR_ROOM : 0),
                              gtk_widget_get_height(canvas));
}

/* The canvas coordinate of the plane's edge, on a whole pixel so that 100% is exact. */
static double place_edge(double room, double centre, double zoom)
{
    return round(room / 2 - centre * zoom);
}

static graphene_rect_t place_tile(Raster *self)
{
    graphene_size_t room = get_room(self);
    const AgogePainting *tile = &self->tile.painting;

    return GRAPHENE_RECT_INIT(
        place_edge(room.width, self->x, self->zoom) + tile->x.low * self->zoom,
        place_edge(room.height, self->y, self->zoom) + tile->y.low * self->zoom,
        (tile->x.high - tile->x.low) * self->zoom, (tile->y.high - tile->y.low) * self->zoom);
}

/* Along one axis: keeps the plane in sight, and returns how many pixels of it show. */
static int find_visible(double room, size_t size, double zoom, double *centre, AgogeBounds *part)
{
    double half = fmin(room / zoom, (double)size) / 2;
    *centre = CLAMP(*centre, half, (double)size - half);

    double edge = place_edge(room, *centre, zoom);
    double first = fmax(edge, 0);
    double last = fmax(fmin(round(edge + (double)size * zoom), room), first + 1);
    *part = (AgogeBounds){(first - edge) / zoom, (last - edge) / zoom};
    return (int)(last - first);
}

static double get_fitting_zoom(Raster *self)
{
    graphene_size_t room = get_room(self);
    AgogePlane plane = agoge_focus_get_plane(&self->page.focus);
    double zoom = fmin(fmax(room.width - 2 * MARGIN, 1) / (double)plane.width,
                       fmax(room.height - 2 * MARGIN, 1) / (double)plane.height);

    /* At a small fractional zoom, crisp pixels of two sizes would show as stripes. */
    return zoom > 1 && zoom < 1.25 ? 1 : zoom;
}

static void tile_show(void *page)
{
    Raster *self = page;
    g_autofree char *percent = g_strdup_printf("%.0f%%", fmax(100 * self->zoom, 1));

    if (!g_str_equal(gtk_button_get_label(self->percent), percent))
        gtk_button_set_label(self->percent, percent);
    agoge_page_refresh(page);
}

static void raster_repaint(AgogePage *page)
{
    Raster *self = (Raster *)page;
    const AgogeFocus *focus = &page->focus;
    graphene_size_t room = get_room(self);
    if (room.width < 1 || room.height < 1)
        return;

    AgogePlane plane = agoge_focus_get_plane(&self->page.focus);
    int scale = gtk_widget_get_scale_factor(self->page.grid);
    AgogeTile tile = {
        {self->is_heat, .density = scale, .scale = self->tile.painting.scale},
        .with_before = focus->under && gtk_widget_get_visible(GTK_WIDGET(self->compare)) &&
                       gtk_toggle_button_get_active(self->compare),
        .is_held = self->tile.texture && gtk_toggle_button_get_active(self->hold),
    };
    AgogePainting *part = &tile.painting;
    if (self->is_fitted)
        self->zoom = get_fitting_zoom(self);
    part->bitmap.width =
        scale * find_visible(room.width, plane.width, self->zoom, &self->x, &part->x);
    part->bitmap.height =
        scale * find_visible(room.height, plane.height, self->zoom, &self->y, &part->y);

    size_t cost =
        focus->subject->length +
        (focus->under && (tile.with_before || focus->look.under) ? focus->under->length : 0);
    agoge_work_submit(&page->work, focus, &tile, 4 * cost);
}

static void raster_update(AgogePage *page)
{
    Raster *self = (Raster *)page;
    const AgogeLook *look = &page->focus.look;

    /* Another kind of scale, or a typed range, ends the hold. */
    if (look->has_low != self->look.has_low || look->has_high != self->look.has_high ||
        look->range.low != self->look.range.low || look->range.high != self->look.range.high ||
        look->spacing != self->look.spacing || look->colours != self->look.colours)
        gtk_toggle_button_set_active(self->hold, false);
    self->look = *look;
    gtk_widget_set_visible(GTK_WIDGET(self->hold),
                           self->is_heat && !(look->has_low && look->has_high));
    gtk_widget_set_visible(GTK_WIDGET(self->compare),
                           page->focus.under && (!self->is_heat || look->under));
    raster_repaint(page);
}

static void raster_reset(AgogePage *page)
{
    ((Raster *)page)->is_fitted = true;
}

static void raster_zoom(AgogePage *page, double factor, double x, double y)
{
    Raster *self = (Raster *)page;
    graphene_size_t room = get_room(self);
    double zoom = CLAMP(self->zoom * factor, fmin(get_fitting_zoom(self), 1),
                        fmax(get_fitting_zoom(self), MAX_ZOOM));

    self->x += (x - room.width / 2) * (1 / self->zoom - 1 / zoom);
    self->y += (y - room.height / 2) * (1 / self->zoom - 1 / zoom);
    self->zoom = zoom;
    self->is_fitted = false;
    raster_repaint(page);
    agoge_page_refresh(page);
}

static void raster_reveal(AgogePage *page, size_t index)
{
    Raster *self = (Raster *)page;
    size_t column, row;

    agoge_focus_locate(&page->focus, index, &column, &row);
    self->x = (double)column + 0.5;
    self->y = (double)row + 0.5;
    if (self->zoom < REVEALED_ZOOM) {
        self->zoom = REVEALED_ZOOM;
        self->is_fitted = false;
    }
    raster_repaint(page);
    agoge_page_refresh(page);
}

static double place_divider(Raster *self)
{
    graphene_rect_t area = place_tile(self);
    return round(area.origin.x + self->divide * area.size.width);
}

static void raster_press(AgogePage *page, double x, double y)
{
    Raster *self = (Raster *)page;
    self->is_dividing = self->tile.before && x >= 0 && fabs(x - place_divider(self)) <= GRIP;
}

static void raster_drag(AgogePage *page, double dx, double dy)
{
    Raster *self = (Raster *)page;

    if (self->is_dividing) {
        self->divide = CLAMP(self->divide + dx / place_tile(self).size.width, 0, 1);
    } else {
        self->x -= dx / self->zoom;
        self->y -= dy / self->zoom;
        raster_repaint(page);
    }
    agoge_page_refresh(page);
}

static void draw_checkerboard(const AgogeInk *ink, const graphene_rect_t *area)
{
    gtk_snapshot_append_color(ink->snapshot, &ink->faint, area);
    gtk_snapshot_push_repeat(ink->snapshot, area,
                             &GRAPHENE_RECT_INIT(0, 0, 2 * CHECKER, 2 * CHECKER));
    agoge_ink_fill(ink, &ink->line, 0, 0, CHECKER, CHECKER);
    agoge_ink_fill(ink, &ink->line, CHECKER, CHECKER, CHECKER, CHECKER);
    gtk_snapshot_pop(ink->snapshot);
}

/* One side of the divider, with the name of its array and its half of the grip. */
static void draw_side(Raster *self, const AgogeInk *ink, bool is_before)
{
    static const GdkRGBA shade = {0, 0, 0, 0.6f}, white = {1, 1, 1, 1};
    const AgogeFocus *focus = &self->page.focus;
    g_autofree char *label = is_before && focus->under
                                 ? g_strconcat("Before: ", focus->under->name, NULL)
                                 : g_strconcat("After: ", focus->subject->name, NULL);
    graphene_size_t size = agoge_ink_measure(ink->widget, label);
    graphene_rect_t area = place_tile(self);
    double divider = place_divider(self), top = fmax(area.origin.y, 0) + 6;
    double left = is_before ? divider - size.width - 18 : divider + 6;

    gtk_snapshot_push_clip(ink->snapshot,
                           &GRAPHENE_RECT_INIT(is_before ? 0 : divider, 0,
                                               is_before ? divider : ink->width, ink->height));
    gtk_snapshot_append_texture(ink->snapshot, is_before ? self->tile.before : self->tile.texture,
                                &area);
    agoge_ink_fill(ink, &shade, left, top, size.width + 12, size.height + 4);
    agoge_ink_write(ink, &white, label, left + 6, top + 2, 0, 0);
    agoge_ink_fill(ink, &shade, divider - 2, area.origin.y, 4, area.size.height);
    agoge_ink_fill(ink, &white, divider - 1, area.origin.y, 2, area.size.height);
    agoge_ink_fill(ink, &shade, divider - 5, ink->height / 2 - 17, 10, 34);
    agoge_ink_fill(ink, &white, divider - 4, ink->height / 2 - 16, 8, 32);
    gtk_snapshot_pop(ink->snapshot);
}

/* Around the element, and edged with white so that it shows on a picture of its own colour. */
static void draw_flag(Raster *self, const AgogeInk *ink, const AgogeFlag *flag)
{
    static const GdkRGBA white = {1, 1, 1, 1};
    graphene_size_t room = get_room(self);
    size_t column, row;
    if (!agoge_focus_locate(&self->page.focus, flag->index, &column, &row))
        return;

    double size = round(fmax(self->zoom, LEAST_FLAG)) + 8;
    double x = place_edge(room.width, self->x, self->zoom) + ((double)column + 0.5) * self->zoom;
    double y = place_edge(room.height, self->y, self->zoom) + ((double)row + 0.5) * self->zoom;
    graphene_rect_t area = GRAPHENE_RECT_INIT(round(x - size / 2), round(y - size / 2), size, size);

    agoge_ink_frame(ink, &white, area, 4);
    graphene_rect_inset(&area, 1, 1);
    agoge_ink_frame(ink, agoge_ink_get_alarm(flag->severity), area, 2);
}

/* A frame leaves a large element's colour to be seen; a small one is filled. */
static void draw_reads(Raster *self, const AgogeInk *ink, const GArray *reads)
{
    graphene_size_t room = get_room(self);
    cairo_t *cr = gtk_snapshot_append_cairo(ink->snapshot,
                                            &GRAPHENE_RECT_INIT(0, 0, room.width, room.height));
    double left = place_edge(room.width, self->x, self->zoom);
    double top = place_edge(room.height, self->y, self->zoom);
    double size = round(fmax(self->zoom, LEAST_READ)), last_x = NAN, last_y = NAN;
    size_t column, row;

    gdk_cairo_set_source_rgba(cr, &agoge_ink_of_reads);
    cairo_set_line_width(cr, 2);
    for (guint i = 0; i < reads->len; i++) {
        if (!agoge_focus_locate(&self->page.focus, g_array_index(reads, size_t, i), &column, &row))
            continue;
        double x = round(left + ((double)column + 0.5) * self->zoom - size / 2);
        double y = round(top + ((double)row + 0.5) * self->zoom - size / 2);
        if (x < -size || x > room.width || y < -size || y > room.height ||
            (y == last_y && fabs(x - last_x) < LEAST_READ))
            continue;
        cairo_rectangle(cr, x, y, size, size);
        (size >= REVEALED_ZOOM ? cairo_stroke : cairo_fill)(cr);
        last_x = x;
        last_y = y;
    }
    cairo_destroy(cr);
}

/* The element under the pointer, if the plane of `focus` is stretched over the subject's. */
static bool find_hovered(Raster *self, const AgogeFocus *focus, size_t *index)
{
    graphene_size_t room = get_room(self);
    AgogePlane whole = agoge_focus_get_plane(&self->page.focus);
    double x = self->page.x, y = self->page.y;

    if (!self->page.has_pointer || x >= room.width)
        return false;
    double column = (x + 0.5 - place_edge(room.width, self->x, self->zoom)) / self->zoom;
    double row = (y + 0.5 - place_edge(room.height, self->y, self->zoom)) / self->zoom;
    if (column < 0 || column >= (double)whole.width || row < 0 || row >= (double)whole.height)
        return false;

    AgogePlane plane = agoge_focus_get_plane(focus);
    size_t i = (size_t)(column * (double)plane.width / (double)whole.width);
    size_t j = (size_t)(row * (double)plane.height / (double)whole.height);
    *index = plane.start + MIN(i, plane.width - 1) * plane.x_step +
             MIN(j, plane.height - 1) * plane.y_step;
    return true;
}

static void raster_draw(AgogePage *page, const AgogeInk *ink)
{
    Raster *self = (Raster *)page;
    if (!self->tile.texture)
        return;

    graphene_size_t room = get_room(self);
    graphene_rect_t area = place_tile(self), visible;
    const GArray *flags = page->focus.subject->flags;
    gtk_snapshot_push_clip(ink->snapshot, &GRAPHENE_RECT_INIT(0, 0, room.width, room.height));
    if (!self->tile.painting.is_opaque)
        draw_checkerboard(ink, &area);
    if (self->tile.before) {
        draw_side(self, ink, true);
        draw_side(self, ink, false);
    } else {
        gtk_snapshot_append_texture(ink->snapshot, self->tile.texture, &area);
    }
    if (page->focus.subject->reads)
        draw_reads(self, ink, page->focus.subject->reads);
    for (guint i = 0; i < flags->len; i++)
        draw_flag(self, ink, &g_array_index(flags, AgogeFlag, i));

    size_t hovered;
    graphene_rect_intersection(&area, &GRAPHENE_RECT_INIT(0, 0, room.width, room.height), &visible);
    agoge_scale_bar_draw(ink, &page->focus, self->zoom, visible);
    if (find_hovered(self, &page->focus, &hovered))
        agoge_place_label_draw(ink, &page->focus, hovered, visible);
    gtk_snapshot_pop(ink->snapshot);

    if (self->is_heat) {
        double left = fmin(area.origin.x + area.size.width + MARGIN, room.width) + 4;
        double height = CLAMP(room.height - 2 * MARGIN, 60, 320);
        agoge_colour_bar_draw(
            ink, GRAPHENE_RECT_INIT(round(left), round((room.height - height) / 2), 14, height),
            &self->tile.painting.scale, agoge_focus_is_whole(&page->focus),
            self->tile.painting.has_nan);
    }
}

static char *describe_idly(Raster *self)
{
    const AgogeSubject *subject = self->page.focus.subject;
    g_autofree char *white = agoge_number_abridge(self->tile.painting.scale.range.high);

    if (agoge_page_gives_mouse(&self->page))
        return g_strdup("The kernel has the mouse · Ctrl+drag pans");
    if (self->is_heat || !self->tile.texture || subject->flags->len > 0 ||
        !agoge_scalar_is_float(agoge_series_from_array(subject->array, 0).scalar))
        return agoge_page_describe_idly(&self->page, "Double-click to debug");
    return g_strdup_printf("Double-click to debug · %s is white", white);
}

static void raster_locate(AgogePage *page, double *x, double *y)
{
    Raster *self = (Raster *)page;
    graphene_size_t room = get_room(self);

    *x = (*x + 0.5 - place_edge(room.width, self->x, self->zoom)) / self->zoom;
    *y = (*y + 0.5 - place_edge(room.height, self->y, self->zoom)) / self->zoom;
}

static bool raster_pick(AgogePage *page, size_t *index)
{
    return find_hovered((Raster *)page, &page->focus, index);
}

static char *raster_read_out(AgogePage *page)
{
    Raster *self = (Raster *)page;
    AgogeFocus focus = page->focus;
    size_t index;

    if (self->tile.before && focus.under && page->x < place_divider(self))
        focus.subject = focus.under;
    if (!find_hovered(self, &focus, &index))
        return describe_idly(self);
    return self->is_heat ? agoge_subject_describe_number(focus.subject, index, focus.component)
                         : agoge_subject_describe_element(focus.subject, index);
}

static void on_actual_size(Raster *self)
{
    self->zoom = 1;
    self->is_fitted = false;
    raster_repaint(&self->page);
}

static void raster_build(AgogePage *page)
{
    Raster *self = (Raster *)page;

    page->work.done = &self->tile;
    self->is_heat = page->view == AGOGE_VIEW_HEAT;
    self->zoom = 1;
    self->divide = 0.5;
    self->compare =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Compare", "has-frame", FALSE, "tooltip-text",
                     "Show the Input Picture Left of a Divider", "name", "compare", NULL);
    self->hold = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Hold Scale", "has-frame", FALSE,
                              "tooltip-text", "Keep This Colour Scale for the Next Frames", "name",
                              "hold", NULL);
    self->percent = g_object_new(GTK_TYPE_BUTTON, "label", "100%", "has-frame", FALSE,
                                 "tooltip-text", "Actual Size", "name", "actual-size", NULL);
    gtk_label_set_width_chars(GTK_LABEL(gtk_button_get_child(self->percent)), 5);
    g_signal_connect_swapped(self->compare, "toggled", G_CALLBACK(raster_repaint), self);
    g_signal_connect_swapped(self->hold, "toggled", G_CALLBACK(raster_repaint), self);
    g_signal_connect_swapped(self->percent, "clicked", G_CALLBACK(on_actual_size), self);

    agoge_page_add_tool(page, self->compare);
    agoge_page_add_tool(page, self->hold);
    agoge_page_add_button(page, "zoom-out-symbolic", "Zoom Out (−)", "page.zoom-out");
    agoge_page_add_tool(page, self->percent);
    agoge_page_add_button(page, "zoom-in-symbolic", "Zoom In (+)", "page.zoom-in");
    agoge_page_add_button(page, "zoom-fit-best-symbolic", "Fit (0)", "page.reset");
}

const AgogePageKind agoge_raster_page = {
    sizeof(Raster),
    raster_build,
    {sizeof(AgogeTile), agoge_tile_paint, tile_show, agoge_tile_clear},
    .update = raster_update,
    .reset = raster_reset,
    .resize = raster_repaint,
    .draw = raster_draw,
    .read_out = raster_read_out,
    .press = raster_press,
    .drag = raster_drag,
    .zoom = raster_zoom,
    .reveal = raster_reveal,
    .pick = raster_pick,
    .locate = raster_locate,
};
