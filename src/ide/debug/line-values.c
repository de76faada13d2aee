/* In an editor: each line's values beside it, the lines that never ran, and the step's own line. */
#include "debug/views.h"
#include "results/ink.h"

#define GAP 24
#define PADDING 5

typedef struct {
    AgogeEditor *editor;
    AgogeReplay *replay;
    GtkWidget *canvas;
    GtkTextTag *never_runs, *has_values_below;
    GArray *lines;     /* of AgogeTracedLine: the moment's that lie in this file, borrowed */
    unsigned revision; /* of the trace that lines have been given room for */
    int width;         /* of the canvas, when that was */
    unsigned current;  /* the line of the shown frame, or 0 */
} LineValues;

static GtkTextBuffer *get_buffer(LineValues *self)
{
    return GTK_TEXT_BUFFER(self->editor->document);
}

static GtkTextIter find_line(LineValues *self, unsigned line, unsigned column)
{
    GtkTextIter iter;

    agoge_text_document_get_iter_at(self->editor->document, line, column, &iter);
    return iter;
}

/* In the view's coordinates, which are the canvas's too. */
static GdkRectangle locate(LineValues *self, const GtkTextIter *iter)
{
    GtkTextView *view = GTK_TEXT_VIEW(self->editor->view);
    GdkRectangle place;

    gtk_text_view_get_iter_location(view, iter, &place);
    gtk_text_view_buffer_to_window_coords(view, GTK_TEXT_WINDOW_WIDGET, place.x, place.y, &place.x,
                                          &place.y);
    return place;
}

static GdkRectangle place_values(LineValues *self, unsigned line)
{
    GtkTextIter start = find_line(self, line, 1), end = find_line(self, line, G_MAXINT);
    bool is_below = gtk_text_iter_has_tag(&start, self->has_values_below);

    while (is_below && g_unichar_isspace(gtk_text_iter_get_char(&start)))
        gtk_text_iter_forward_char(&start);
    GdkRectangle area = locate(self, is_below ? &start : &end);
    area.x += GAP;
    area.y += is_below ? area.height : 0;
    area.width = gtk_widget_get_width(self->canvas) - area.x - GAP / 2;
    return area;
}

/* On a tint, so as not to be taken for code. Those that are still to come are fainter. */
static void draw_values(LineValues *self, const AgogeInk *ink, const AgogeTracedLine *line)
{
    GdkRectangle area = place_values(self, line->place.line);
    GdkRGBA colour = line->state == AGOGE_LINE_HAS_RUN ? ink->accent : ink->line;

    if (area.y < -area.height || area.y > ink->height || area.width < GAP)
        return;
    g_autofree char *text = agoge_make_valid(line->text);
    g_autoptr(PangoLayout) layout =
        gtk_widget_create_pango_layout(GTK_WIDGET(self->editor->view), text);
    pango_layout_set_width(layout, area.width * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_get_pixel_size(layout, &area.width, NULL);
    GdkRGBA tint = colour;
    tint.alpha *= 0.1f;
    agoge_ink_fill(ink, &tint, area.x - PADDING, area.y, area.width + 2 * PADDING, area.height);
    gtk_snapshot_save(ink->snapshot);
    gtk_snapshot_translate(ink->snapshot, &GRAPHENE_POINT_INIT(area.x, area.y));
    gtk_snapshot_append_layout(ink->snapshot, layout, &colour);
    gtk_snapshot_restore(ink->snapshot);
}

static void draw(LineValues *self, const AgogeInk *ink)
{
    static const GdkRGBA own_line = {0.96f, 0.76f, 0.07f, 0.22f},
                         caller = {0.2f, 0.8f, 0.5f, 0.18f};
    GtkWidget *gutter =
        gtk_text_view_get_gutter(GTK_TEXT_VIEW(self->editor->view), GTK_TEXT_WINDOW_LEFT);
    int left = gutter ? gtk_widget_get_width(gutter) : 0;

    gtk_snapshot_push_clip(ink->snapshot, &GRAPHENE_RECT_INIT(left, 0, ink->width, ink->height));
    if (self->current) {
        GtkTextIter start = find_line(self, self->current, 1);
        GdkRectangle area = locate(self, &start);
        int n_rows = gtk_text_iter_has_tag(&start, self->has_values_below) ? 2 : 1;
        agoge_ink_fill(ink, self->replay->frame == 0 ? &own_line : &caller, 0, area.y, ink->width,
                       n_rows * area.height + 2);
    }
    for (unsigned i = 0; i < self->lines->len; i++) {
        const AgogeTracedLine *line = &g_array_index(self->lines, AgogeTracedLine, i);
        if (line->text && *line->text)
            draw_values(self, ink, line);
    }
    gtk_snapshot_pop(ink->snapshot);
}

/* For values that are cut short. */
static gboolean on_tooltip(GtkWidget *canvas, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    LineValues *self = g_object_get_data(G_OBJECT(canvas), "state");

    for (unsigned i = 0; i < self->lines->len; i++) {
        const AgogeTracedLine *line = &g_array_index(self->lines, AgogeTracedLine, i);
        GdkRectangle area = place_values(self, line->place.line);
        g_autofree char *text = agoge_make_valid(line->text);
        if (gdk_rectangle_contains_point(&area, x, y) &&
            agoge_ink_measure(GTK_WIDGET(self->editor->view), text).width > area.width) {
            gtk_tooltip_set_text(tooltip, text);
            return true;
        }
    }
    return false;
}

/* Values that do not fit beside their line go below it. They stay there for the later steps, so
 * that the text holds still. True if the line has grown. */
static bool add_line(LineValues *self, const AgogeTracedLine *line)
{
    GtkTextIter start = find_line(self, line->place.line, 1);
    GtkTextIter end = find_line(self, line->place.line, G_MAXINT);

    g_array_append_val(self->lines, *line);
    if (line->state == AGOGE_LINE_NEVER_RUNS)
        gtk_text_buffer_apply_tag(get_buffer(self), self->never_runs, &start, &end);
    if (self->width == 0 || !line->text || !*line->text ||
        gtk_text_iter_has_tag(&start, self->has_values_below))
        return false;
    g_autofree char *text = agoge_make_valid(line->text);
    graphene_size_t size = agoge_ink_measure(GTK_WIDGET(self->editor->view), text);
    if (size.width <= place_values(self, line->place.line).width)
        return false;
    g_object_set(self->has_values_below, "pixels-below-lines", (int)size.height + 3, NULL);
    gtk_text_buffer_apply_tag(get_buffer(self), self->has_values_below, &start, &end);
    return true;
}

/* New rows may have pushed the step's line out of sight. */
static void show_lines(LineValues *self, const AgogeMoment *moment)
{
    AgogeTextDocument *document = self->editor->document;
    const AgogePlace *place = &moment->frames[self->replay->frame].place;
    bool has_grown = false;

    for (size_t i = 0; i < moment->n_lines; i++) {
        if (agoge_place_is_in(&moment->lines[i].place, document))
            has_grown |= add_line(self, &moment->lines[i]);
    }
    self->current = agoge_place_is_in(place, document) ? place->line : 0;

    GtkTextIter cursor = agoge_text_document_get_cursor(document);
    if (has_grown && (unsigned)gtk_text_iter_get_line(&cursor) + 1 == self->current)
        agoge_editor_show_cursor(self->editor);
}

static void clear(GtkWidget *canvas)
{
    LineValues *self = g_object_get_data(G_OBJECT(canvas), "state");

    self->current = 0;
    g_array_set_size(self->lines, 0);
    gtk_widget_queue_draw(canvas);
}

/* The room below long lines stays while a trace is outdated, so the text holds still meanwhile. */
static void update(GtkWidget *canvas)
{
    LineValues *self = g_object_get_data(G_OBJECT(canvas), "state");
    AgogeTextDocument *document = self->editor->document;
    const AgogeMoment *moment = agoge_replay_get_current_for(self->replay, document);
    GtkTextIter start, end;

    if (!self->replay->setup && !gtk_widget_get_visible(canvas))
        return;
    clear(canvas);
    gtk_widget_set_visible(canvas, self->replay->setup != NULL);
    gtk_text_buffer_get_bounds(get_buffer(self), &start, &end);
    gtk_text_buffer_remove_tag(get_buffer(self), self->never_runs, &start, &end);
    int width = gtk_widget_get_width(canvas);
    if (!self->replay->setup ||
        (moment && (self->revision != self->replay->revision || self->width != width)))
        gtk_text_buffer_remove_tag(get_buffer(self), self->has_values_below, &start, &end);
    if (!moment)
        return;
    self->revision = self->replay->revision;
    self->width = width;
    show_lines(self, moment);
}

static gboolean update_once(GtkWidget *canvas, GdkFrameClock *clock, void *unused)
{
    update(canvas);
    return G_SOURCE_REMOVE;
}

/* The text cannot change its height while it is being laid out. */
static void on_resized(LineValues *self)
{
    if (self->lines->len > 0 && self->width != gtk_widget_get_width(self->canvas))
        gtk_widget_add_tick_callback(self->canvas, update_once, NULL, NULL);
}

static void free_line_values(void *self)
{
    g_array_unref(((LineValues *)self)->lines);
    g_free(self);
}

static void follow(LineValues *self, void *object, const char *signal, GCallback handler)
{
    g_signal_connect_object(object, signal, handler, self->canvas, G_CONNECT_SWAPPED);
}

void agoge_line_values_attach(AgogeEditor *editor, AgogeReplay *replay)
{
    LineValues *self = g_new(LineValues, 1);
    GtkScrollable *view = GTK_SCROLLABLE(editor->view);

    *self = (LineValues){editor, replay, agoge_canvas_new(),
                         .lines = g_array_new(false, false, sizeof(AgogeTracedLine))};
    self->never_runs = gtk_text_buffer_create_tag(get_buffer(self), NULL, "foreground-rgba",
                                                  &(GdkRGBA){0.5f, 0.5f, 0.5f, 0.55f}, NULL);
    self->has_values_below = gtk_text_buffer_create_tag(get_buffer(self), NULL, NULL);
    g_object_set(self->canvas, "can-target", false, "visible", false, NULL);
    g_object_set_data_full(G_OBJECT(self->canvas), "state", self, free_line_values);
    gtk_overlay_add_overlay(editor->overlay, self->canvas);
    gtk_widget_insert_before(self->canvas, GTK_WIDGET(editor->overlay),
                             GTK_WIDGET(editor->hint_label));
    gtk_widget_set_has_tooltip(GTK_WIDGET(view), true);

    g_signal_connect_swapped(self->canvas, "draw", G_CALLBACK(draw), self);
    g_signal_connect_swapped(self->canvas, "resize", G_CALLBACK(on_resized), self);
    follow(self, replay, "changed", G_CALLBACK(update));
    follow(self, editor->document, "changed", G_CALLBACK(clear));
    follow(self, editor->document, "edited", G_CALLBACK(update));
    follow(self, view, "query-tooltip", G_CALLBACK(on_tooltip));
    follow(self, gtk_scrollable_get_hadjustment(view), "value-changed",
           G_CALLBACK(gtk_widget_queue_draw));
    follow(self, gtk_scrollable_get_vadjustment(view), "value-changed",
           G_CALLBACK(gtk_widget_queue_draw));
    follow(self, gtk_scrollable_get_vadjustment(view), "changed",
           G_CALLBACK(gtk_widget_queue_draw));
    update(self->canvas);
}
