/* Drawn cell by cell and scrolled in rows and columns, since the height of 100 million rows in
 * pixels overflows GTK's lists. */
#include "page.h"

#include <math.h>
#include <string.h>

#define PADDING 10
#define MAX_ROWS_SHOWN 256

typedef struct {
    AgogePage page;
    GtkAdjustment *rows, *columns;
    GtkWidget *column_bar;
    GtkEntry *entry;
    size_t n_rows, n_columns;
    bool is_grid; /* the columns are x, not components */
    size_t row, column;
    double row_height, digit_width, label_width;
    size_t n_digits; /* of the widest cell seen; it only grows, so that the columns hold still */
} TablePage;

typedef struct {
    size_t index, component;
} Cell;

static Cell find_cell(TablePage *self, size_t row, size_t column)
{
    return self->is_grid ? (Cell){row * self->n_columns + column, 0} : (Cell){row, column};
}

static char *spell_cell(TablePage *self, size_t row, size_t column)
{
    Cell cell = find_cell(self, row, column);
    return agoge_subject_spell_number(self->page.focus.subject, cell.index, cell.component);
}

static char *name_row(TablePage *self, size_t row)
{
    return agoge_subject_name_index(self->page.focus.subject, find_cell(self, row, 0).index,
                                    self->is_grid ? 1 : 0);
}

static char *name_column(TablePage *self, size_t column)
{
    if (self->is_grid)
        return g_strdup_printf("%zu", column);
    if (self->n_columns == 1 && self->page.focus.subject->type->kind != AGOGE_TYPE_STRUCT)
        return g_strdup(self->page.focus.subject->name);
    return agoge_subject_name_component(self->page.focus.subject, column);
}

static const char *name_corner(TablePage *self)
{
    static const char *const names[][3] = {{"index", "x, y", "x, y, z"},
                                           {"", "y \\ x", "y, z \\ x"}};
    return names[self->is_grid][CLAMP(self->page.focus.subject->shape.rank, 1, 3) - 1];
}

static double get_column_width(TablePage *self)
{
    return ceil((double)self->n_digits * self->digit_width) + 2 * PADDING;
}

static size_t get_first(GtkAdjustment *adjustment)
{
    return (size_t)round(gtk_adjustment_get_value(adjustment));
}

/* Past the last row or column that shows, if only in part. */
static size_t get_end(GtkAdjustment *adjustment)
{
    size_t count = (size_t)gtk_adjustment_get_page_size(adjustment) + 1;
    return MIN(get_first(adjustment) + count, (size_t)gtk_adjustment_get_upper(adjustment));
}

static void configure(GtkAdjustment *adjustment, size_t count, double room)
{
    double page = CLAMP(floor(room), 1, (double)MIN(count, MAX_ROWS_SHOWN));
    double value = fmin(gtk_adjustment_get_value(adjustment), (double)count - page);
    gtk_adjustment_configure(adjustment, value, 0, (double)count, 1, page, page);
}

static void widen_columns(TablePage *self)
{
    for (size_t column = get_first(self->columns); column < get_end(self->columns); column++) {
        g_autofree char *name = name_column(self, column);
        self->n_digits = MAX(self->n_digits, strlen(name));
        for (size_t row = get_first(self->rows); row < get_end(self->rows); row++) {
            g_autofree char *text = spell_cell(self, row, column);
            self->n_digits = MAX(self->n_digits, strlen(text));
        }
    }
}

static void lay_out(AgogePage *page)
{
    TablePage *self = (TablePage *)page;
    GtkWidget *canvas = page->canvas;
    graphene_size_t digits = agoge_ink_measure(canvas, "0000000000");
    g_autofree char *last = name_row(self, self->n_rows - 1);

    self->row_height = digits.height + 6;
    self->digit_width = digits.width / 10;
    self->label_width = 2 * PADDING + fmax(agoge_ink_measure(canvas, last).width,
                                           agoge_ink_measure(canvas, name_corner(self)).width);

    double room = gtk_widget_get_width(canvas) - self->label_width;
    configure(self->rows, self->n_rows, gtk_widget_get_height(canvas) / self->row_height - 1);
    configure(self->columns, self->n_columns, room / get_column_width(self));
    widen_columns(self);
    configure(self->columns, self->n_columns, room / get_column_width(self));
    gtk_widget_set_child_visible(self->column_bar, gtk_adjustment_get_page_size(self->columns) <
                                                       (double)self->n_columns);
    agoge_page_refresh(page);
}

static void table_update(AgogePage *page)
{
    TablePage *self = (TablePage *)page;
    const AgogeSubject *subject = self->page.focus.subject;

    if (!page->is_next_frame)
        self->n_digits = 4;
    self->is_grid = subject->n_components == 1 && subject->shape.rank > 1;
    self->n_columns = self->is_grid ? subject->shape.size[0] : subject->n_components;
    self->n_rows = self->is_grid ? subject->length / self->n_columns : subject->length;
    self->row = MIN(self->row, self->n_rows - 1);
    self->column = MIN(self->column, self->n_columns - 1);
    gtk_entry_set_placeholder_text(self->entry, subject->shape.rank == 1   ? "Go to index"
                                                : subject->shape.rank == 2 ? "Go to x, y"
                                                                           : "Go to x, y, z");
    lay_out(page);
}

static void draw_flag(TablePage *self, const AgogeInk *ink, Cell cell, double right, double y)
{
    const AgogeFlag *flag = agoge_subject_find_flag(self->page.focus.subject, cell.index);
    double width = get_column_width(self);

    if (flag || agoge_subject_is_read(self->page.focus.subject, cell.index))
        agoge_ink_frame(ink, flag ? agoge_ink_get_alarm(flag->severity) : &agoge_ink_of_reads,
                        GRAPHENE_RECT_INIT(round(right - width), y, width, self->row_height), 2);
}

static void draw_column(TablePage *self, const AgogeInk *ink, size_t column, double right)
{
    g_autofree char *name = name_column(self, column);
    double y = self->row_height;

    agoge_ink_write(ink, &ink->dim, name, right - PADDING, y / 2, 1, 0.5);
    agoge_ink_fill(ink, &ink->faint, right - 1, 0, 1, ink->height);
    for (size_t row = get_first(self->rows); row < get_end(self->rows); row++) {
        g_autofree char *text = spell_cell(self, row, column);
        if (row == self->row && column == self->column) {
            GdkRGBA mark = ink->accent;
            mark.alpha = 0.25f;
            agoge_ink_fill(ink, &mark, right - get_column_width(self), y, get_column_width(self),
                           self->row_height);
        }
        draw_flag(self, ink, find_cell(self, row, column), right, y);
        agoge_ink_write(ink, &ink->text, text, right - PADDING, y + self->row_height / 2, 1, 0.5);
        y += self->row_height;
    }
}

static void table_draw(AgogePage *page, const AgogeInk *ink)
{
    TablePage *self = (TablePage *)page;
    double x = self->label_width, y = self->row_height;
    GdkRGBA stripe = ink->faint;

    stripe.alpha /= 2.5f;
    agoge_ink_write(ink, &ink->dim, name_corner(self), x - PADDING, y / 2, 1, 0.5);
    agoge_ink_fill(ink, &ink->line, 0, y - 1, ink->width, 1);
    agoge_ink_fill(ink, &ink->line, x - 1, 0, 1, ink->height);
    for (size_t row = get_first(self->rows); row < get_end(self->rows); row++) {
        g_autofree char *name = name_row(self, row);
        if (row % 2 == 1)
            agoge_ink_fill(ink, &stripe, 0, y, ink->width, self->row_height);
        agoge_ink_write(ink, &ink->dim, name, x - PADDING, y + self->row_height / 2, 1, 0.5);
        y += self->row_height;
    }
    for (size_t column = get_first(self->columns); column < get_end(self->columns); column++) {
        x += get_column_width(self);
        draw_column(self, ink, column, x);
    }
}

static char *table_read_out(AgogePage *page)
{
    TablePage *self = (TablePage *)page;
    Cell cell = find_cell(self, self->row, self->column);
    return agoge_subject_describe_number(self->page.focus.subject, cell.index, cell.component);
}

static bool table_pick(AgogePage *page, size_t *index)
{
    TablePage *self = (TablePage *)page;

    *index = find_cell(self, self->row, self->column).index;
    return true;
}

static size_t reveal(GtkAdjustment *adjustment, double place)
{
    place = CLAMP(floor(place), 0, gtk_adjustment_get_upper(adjustment) - 1);
    gtk_adjustment_clamp_page(adjustment, place, place + 1);
    return (size_t)place;
}

static void select_cell(TablePage *self, double row, double column)
{
    self->row = reveal(self->rows, row);
    self->column = reveal(self->columns, column);
    lay_out(&self->page);
    reveal(self->columns, column);
}

static void table_reveal(AgogePage *page, size_t index)
{
    TablePage *self = (TablePage *)page;
    size_t row = self->is_grid ? index / self->n_columns : index;
    size_t column = self->is_grid ? index % self->n_columns : self->column;

    gtk_adjustment_set_value(self->rows,
                             (double)row - floor(gtk_adjustment_get_page_size(self->rows) / 2));
    select_cell(self, (double)row, (double)column);
}

static void table_reset(AgogePage *page)
{
    TablePage *self = (TablePage *)page;

    self->row = self->column = 0;
    gtk_adjustment_set_value(self->rows, 0);
    gtk_adjustment_set_value(self->columns, 0);
}

static void table_press(AgogePage *page, double x, double y)
{
    TablePage *self = (TablePage *)page;

    select_cell(self, (double)get_first(self->rows) + fmax(y / self->row_height - 1, 0),
                (double)get_first(self->columns) +
                    fmax(x - self->label_width, 0) / get_column_width(self));
}

static gboolean on_key(TablePage *self, guint key)
{
    int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int pages = (key == GDK_KEY_Page_Down) - (key == GDK_KEY_Page_Up);
    int ends = (key == GDK_KEY_End) - (key == GDK_KEY_Home);
    double rows =
        down + pages * gtk_adjustment_get_page_size(self->rows) + ends * (double)self->n_rows;

    if ((rows == 0 && right == 0) || !self->page.focus.subject)
        return GDK_EVENT_PROPAGATE;
    select_cell(self, (double)self->row + rows, (double)self->column + right);
    return GDK_EVENT_STOP;
}

static gboolean on_scroll(TablePage *self, double dx, double dy, GtkEventControllerScroll *scroll)
{
    bool is_wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;
    bool is_sideways =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll)) & GDK_SHIFT_MASK;
    double rows = is_sideways ? 0 : dy * (is_wheel ? 3 : 2 / self->row_height);
    double columns = (is_sideways ? dx + dy : dx) * (is_wheel ? 1 : 2 / get_column_width(self));

    gtk_adjustment_set_value(self->rows, gtk_adjustment_get_value(self->rows) + rows);
    gtk_adjustment_set_value(self->columns, gtk_adjustment_get_value(self->columns) + columns);
    return GDK_EVENT_STOP;
}

static void on_go_to(TablePage *self)
{
    const AgogeSubject *subject = self->page.focus.subject;
    size_t index;

    if (agoge_subject_parse_index(subject, gtk_editable_get_text(GTK_EDITABLE(self->entry)),
                                  &index)) {
        table_reveal(&self->page, index);
        gtk_widget_grab_focus(self->page.canvas);
        return;
    }
    g_autofree char *last = agoge_subject_name_index(subject, subject->length - 1, 0);
    g_autofree char *message =
        g_strdup_printf("There is no such element: the last one is %s[%s]", subject->name, last);
    gtk_widget_activate_action(self->page.grid, "win.toast", "s", message);
}

static void on_scrolled(TablePage *self)
{
    gtk_widget_queue_allocate(self->page.canvas);
}

static GtkWidget *add_scrollbar(TablePage *self, GtkOrientation orientation,
                                GtkAdjustment **adjustment)
{
    bool is_vertical = orientation == GTK_ORIENTATION_VERTICAL;
    GtkWidget *bar = gtk_scrollbar_new(orientation, NULL);

    *adjustment = gtk_scrollbar_get_adjustment(GTK_SCROLLBAR(bar));
    g_signal_connect_swapped(*adjustment, "value-changed", G_CALLBACK(on_scrolled), self);
    gtk_grid_attach(GTK_GRID(self->page.grid), bar, is_vertical, !is_vertical, 1, 1);
    return bar;
}

static void table_build(AgogePage *page)
{
    TablePage *self = (TablePage *)page;
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkEventController *scroll =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);

    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
    gtk_widget_add_controller(page->canvas, keys);
    gtk_widget_add_controller(page->canvas, scroll);

    gtk_widget_set_name(add_scrollbar(self, GTK_ORIENTATION_VERTICAL, &self->rows), "rows");
    self->column_bar = add_scrollbar(self, GTK_ORIENTATION_HORIZONTAL, &self->columns);

    self->entry = g_object_new(GTK_TYPE_ENTRY, "max-width-chars", 13, "name", "go-to", NULL);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_go_to), self);
    agoge_page_add_tool(page, self->entry);
}

const AgogePageKind agoge_table_page = {
    sizeof(TablePage),      table_build,        .update = table_update,     .reset = table_reset,
    .resize = lay_out,      .draw = table_draw, .read_out = table_read_out, .press = table_press,
    .reveal = table_reveal, .pick = table_pick,
};
