/* Breakpoints are marks in the text, so they move with its edits. A gutter shows and sets them. */
#include "debug/views.h"

#define CATEGORY "breakpoint"
#define GUTTER_WIDTH 14
#define RADIUS 5

G_DECLARE_FINAL_TYPE(AgogeBreakpointGutter, agoge_breakpoint_gutter, AGOGE, BREAKPOINT_GUTTER,
                     GtkSourceGutterRenderer)

struct _AgogeBreakpointGutter {
    GtkSourceGutterRenderer parent_instance;
    AgogeEditor *editor;
    GtkPopover *popover; /* made when it is first shown */
    GtkWidget *entry;
    unsigned asked_line;
};

G_DEFINE_FINAL_TYPE(AgogeBreakpointGutter, agoge_breakpoint_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static AgogeBreakpointGutter *get_gutter(AgogeEditor *editor)
{
    return g_object_get_data(G_OBJECT(editor), CATEGORY);
}

static GObject *find_mark(AgogeEditor *editor, unsigned line)
{
    g_autoptr(GSList) marks = gtk_source_buffer_get_source_marks_at_line(
        GTK_SOURCE_BUFFER(editor->document), (int)line - 1, CATEGORY);

    return marks ? marks->data : NULL;
}

static const char *get_condition(GObject *mark)
{
    return mark ? g_object_get_data(mark, "condition") : NULL;
}

/* Deleting lines may have brought several together. */
void agoge_breakpoints_toggle(AgogeEditor *editor, unsigned line)
{
    GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER(editor->document);
    GtkTextIter start, end;

    agoge_text_document_get_iter_at(editor->document, line, 1, &start);
    agoge_text_document_get_iter_at(editor->document, line, G_MAXINT, &end);
    while (gtk_text_iter_compare(&start, &end) < 0 && !find_mark(editor, line) &&
           g_unichar_isspace(gtk_text_iter_get_char(&start)))
        gtk_text_iter_forward_char(&start);
    if (find_mark(editor, line)) {
        gtk_source_buffer_remove_source_marks(buffer, &start, &end, CATEGORY);
    } else {
        g_autoptr(GtkTextMark) mark =
            g_object_new(GTK_SOURCE_TYPE_MARK, "category", CATEGORY, "left-gravity", false, NULL);
        gtk_text_buffer_add_mark(GTK_TEXT_BUFFER(buffer), mark, &start);
    }
    gtk_widget_queue_draw(GTK_WIDGET(get_gutter(editor)));
}

void agoge_breakpoints_collect(AgogeEditor *editor, AgogeReplay *replay, GArray *breakpoints)
{
    int n_lines = gtk_text_buffer_get_line_count(GTK_TEXT_BUFFER(editor->document));

    for (int line = 1; line <= n_lines; line++) {
        GObject *mark = find_mark(editor, line);
        if (!mark)
            continue;
        AgogeBreakpoint breakpoint = {agoge_replay_name_line(replay, editor->document, line),
                                      g_intern_string(get_condition(mark))};
        g_array_append_val(breakpoints, breakpoint);
    }
}

static void on_condition_given(AgogeBreakpointGutter *self)
{
    g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry)));

    if (!find_mark(self->editor, self->asked_line))
        agoge_breakpoints_toggle(self->editor, self->asked_line);
    GObject *mark = find_mark(self->editor, self->asked_line);
    if (mark)
        g_object_set_data_full(mark, "condition", *g_strstrip(text) ? g_strdup(text) : NULL,
                               g_free);
    gtk_popover_popdown(self->popover);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void make_popover(AgogeBreakpointGutter *self)
{
    self->entry = agoge_add_classes(agoge_entry_new("Condition", NULL), "monospace");
    g_object_set(self->entry, "placeholder-text", "k == 3 && v.x < 0", "width-chars", 28, NULL);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_condition_given), self);
    self->popover =
        g_object_new(GTK_TYPE_POPOVER, "halign", GTK_ALIGN_START, "child",
                     agoge_hbox_new(9, NULL, gtk_label_new("Stop if"), self->entry), NULL);
    g_signal_connect_swapped(self->popover, "closed", G_CALLBACK(gtk_widget_grab_focus),
                             self->editor);
    gtk_box_append(GTK_BOX(self->editor), GTK_WIDGET(self->popover));
}

void agoge_breakpoints_ask_condition(AgogeEditor *editor, unsigned line)
{
    AgogeBreakpointGutter *self = get_gutter(editor);
    GtkTextView *view = GTK_TEXT_VIEW(editor->view);
    GtkTextIter iter;
    GdkRectangle area;
    double x, y;

    if (!self->popover)
        make_popover(self);
    self->asked_line = line;
    gtk_editable_set_text(GTK_EDITABLE(self->entry), get_condition(find_mark(editor, line)) ?: "");
    agoge_text_document_get_iter_at(editor->document, line, 1, &iter);
    gtk_text_view_get_iter_location(view, &iter, &area);
    gtk_text_view_buffer_to_window_coords(view, GTK_TEXT_WINDOW_WIDGET, area.x, area.y, &area.x,
                                          &area.y);
    gtk_widget_translate_coordinates(GTK_WIDGET(view), GTK_WIDGET(editor), area.x, area.y, &x, &y);
    gtk_popover_set_pointing_to(self->popover, &(GdkRectangle){(int)x, (int)y, 1, area.height});
    gtk_popover_popup(self->popover);
    gtk_widget_grab_focus(self->entry);
}

static void on_pressed(AgogeBreakpointGutter *self, int count, double x, double y,
                       GtkGestureSingle *click)
{
    gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_CLAIMED);
    if (gtk_gesture_single_get_current_button(click) == GDK_BUTTON_SECONDARY)
        agoge_breakpoints_ask_condition(self->editor,
                                        agoge_editor_find_line_in_gutter(self->editor, y));
    else
        agoge_breakpoints_toggle(self->editor, agoge_editor_find_line_in_gutter(self->editor, y));
}

static gboolean explain(GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    AgogeBreakpointGutter *self = AGOGE_BREAKPOINT_GUTTER(widget);
    const char *condition =
        get_condition(find_mark(self->editor, agoge_editor_find_line_in_gutter(self->editor, y)));
    g_autofree char *text =
        condition ? g_strconcat("Stops if ", condition, NULL)
                  : g_strdup("Click for a breakpoint (F2), or right-click for its condition");

    gtk_tooltip_set_text(tooltip, text);
    return true;
}

/* A dot, with a hole if it has a condition; and a faint one where a click would put it. */
static void draw_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                      GtkSourceGutterLines *lines, guint line)
{
    GObject *mark = find_mark(AGOGE_BREAKPOINT_GUTTER(renderer)->editor, line + 1);
    GdkRGBA red = {0.88f, 0.11f, 0.14f, mark ? 1 : 0.3f};
    float width = get_condition(mark) ? 2.5f : RADIUS;
    GskRoundedRect dot;
    int y, height;

    if (!mark && !gtk_source_gutter_lines_is_prelit(lines, line))
        return;
    gtk_source_gutter_lines_get_line_yrange(
        lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_FIRST, &y, &height);
    gsk_rounded_rect_init_from_rect(&dot,
                                    &GRAPHENE_RECT_INIT(GUTTER_WIDTH - 2 * RADIUS,
                                                        y + (height >> 1) - RADIUS, 2 * RADIUS,
                                                        2 * RADIUS),
                                    RADIUS);
    gtk_snapshot_append_border(snapshot, &dot, (float[]){width, width, width, width},
                               (GdkRGBA[]){red, red, red, red});
}

static void agoge_breakpoint_gutter_class_init(AgogeBreakpointGutterClass *class)
{
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = draw_line;
    GTK_WIDGET_CLASS(class)->query_tooltip = explain;
}

static void agoge_breakpoint_gutter_init(AgogeBreakpointGutter *self)
{
    GtkGesture *click = gtk_gesture_click_new();

    g_object_set(self, "width-request", GUTTER_WIDTH, "has-tooltip", true, NULL);
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}

void agoge_breakpoints_attach(AgogeEditor *editor)
{
    AgogeBreakpointGutter *self = g_object_new(agoge_breakpoint_gutter_get_type(), NULL);

    self->editor = editor;
    g_object_set_data(G_OBJECT(editor), CATEGORY, self);
    gtk_source_gutter_insert(gtk_source_view_get_gutter(editor->view, GTK_TEXT_WINDOW_LEFT),
                             GTK_SOURCE_GUTTER_RENDERER(self),
                             GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
}
