#include "page.h"

/* GtkTextView lays out a whole paragraph at once, so long text comes in pages of short lines. */
#define PAGE_BYTES 32768
#define MAX_LINE_BYTES 2048

typedef struct {
    AgogePage page;
    GtkTextView *view;
    GtkSpinButton *pager;
    size_t start, end; /* the bytes shown */
} Text;

/* Returns the count of bytes used. Those that are not UTF-8 count as Latin-1. */
static size_t append_character(GString *text, const char *bytes, size_t available)
{
    gunichar character = g_utf8_get_char_validated(bytes, (gssize)MIN(available, 4));
    bool is_valid = character < (gunichar)-2;

    if (!is_valid)
        character = (uint8_t)*bytes;
    if (character == '\r' && available > 1 && bytes[1] == '\n')
        return 1;
    if (character == 0x2028 || character == 0x2029)
        character = '\n';
    else if (character < ' ' && character != '\n' && character != '\t')
        character += 0x2400; /* its control picture */
    g_string_append_unichar(text, character);
    return is_valid ? (size_t)(g_utf8_next_char(bytes) - bytes) : 1;
}

/* With a `row` length, each row of the array is a line. */
static GStrv decode_lines(const char *bytes, size_t start, size_t end, size_t row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t line_start = 0;

    for (size_t i = start; i < end;) {
        i += append_character(text, bytes + i, end - i);
        bool is_full = text->len - line_start >= MAX_LINE_BYTES || (row > 0 && i % row == 0);
        if (is_full && i < end && !g_str_has_suffix(text->str + line_start, "\n"))
            g_string_append_c(text, '\n');
        if (text->len > 0 && text->str[text->len - 1] == '\n')
            line_start = text->len;
    }
    return g_strsplit(text->str, "\n", -1);
}

/* Replacing only the lines that differ keeps the scroll position and the selection. */
static void replace_lines(GtkTextBuffer *buffer, GStrv lines)
{
    GtkTextIter start, end;

    gtk_text_buffer_get_start_iter(buffer, &end);
    for (int i = 0; lines[i]; i++) {
        if (i >= gtk_text_buffer_get_line_count(buffer))
            gtk_text_buffer_insert(buffer, &end, "\n", 1);
        gtk_text_buffer_get_iter_at_line(buffer, &start, i);
        end = start;
        if (!gtk_text_iter_ends_line(&end))
            gtk_text_iter_forward_to_line_end(&end);

        g_autofree char *old = gtk_text_iter_get_text(&start, &end);
        if (!g_str_equal(old, lines[i])) {
            gtk_text_buffer_delete(buffer, &start, &end);
            gtk_text_buffer_insert(buffer, &end, lines[i], -1);
        }
    }
    start = end;
    gtk_text_iter_forward_to_end(&end);
    gtk_text_buffer_delete(buffer, &start, &end);
}

/* Moves a page's edge past the rest of a character that it would cut. */
static size_t find_edge(const char *bytes, size_t size, size_t edge)
{
    for (int i = 0; i < 3 && edge > 0 && edge < size && (bytes[edge] & 0xc0) == 0x80; i++)
        edge++;
    return MIN(edge, size);
}

static void text_update(AgogePage *page)
{
    Text *self = (Text *)page;
    const AgogeSubject *subject = page->focus.subject;
    const char *bytes = agoge_array_get_data(subject->array);
    size_t size = agoge_array_get_size(subject->array);
    size_t row = subject->shape.rank > 1 ? subject->shape.size[0] * subject->type->size : 0;
    size_t step = row > 0 && row < PAGE_BYTES ? PAGE_BYTES / row * row : PAGE_BYTES;
    size_t n_pages = (size + step - 1) / step;

    gtk_spin_button_set_range(self->pager, 1, (double)n_pages);
    gtk_widget_set_visible(GTK_WIDGET(self->pager), n_pages > 1);

    size_t first = ((size_t)gtk_spin_button_get_value(self->pager) - 1) * step;
    self->start = find_edge(bytes, size, first);
    self->end = find_edge(bytes, size, first + step);

    size_t end = self->end;
    while (end > self->start && bytes[end - 1] == '\0')
        end--;
    g_auto(GStrv) lines = decode_lines(bytes, self->start, end, row);
    gtk_text_view_set_wrap_mode(self->view, row > 0 ? GTK_WRAP_NONE : GTK_WRAP_CHAR);
    replace_lines(gtk_text_view_get_buffer(self->view), lines);
    agoge_page_refresh(page);
}

static char *text_read_out(AgogePage *page)
{
    Text *self = (Text *)page;
    size_t size = agoge_array_get_size(page->focus.subject->array);

    if (self->end - self->start == size)
        return g_strdup_printf(size == 1 ? "%zu byte" : "%zu bytes", size);
    return g_strdup_printf("Bytes %zu to %zu of %zu", self->start, self->end - 1, size);
}

static void on_page_turned(Text *self)
{
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->view), "", 0);
    text_update(&self->page);
}

static void text_build(AgogePage *page)
{
    Text *self = (Text *)page;

    self->view = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE,
                              "cursor-visible", FALSE, "left-margin", 12, "right-margin", 12,
                              "top-margin", 9, "bottom-margin", 9, "name", "text-view", NULL);
    gtk_text_buffer_set_enable_undo(gtk_text_view_get_buffer(self->view), FALSE);
    gtk_widget_hide(page->canvas);
    gtk_grid_attach(GTK_GRID(page->grid),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "hexpand", TRUE,
                                 "vexpand", TRUE, NULL),
                    0, 0, 1, 1);

    self->pager = GTK_SPIN_BUTTON(gtk_spin_button_new_with_range(1, 1, 1));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->pager), "Page");
    g_signal_connect_swapped(self->pager, "value-changed", G_CALLBACK(on_page_turned), self);
    agoge_page_add_tool(page, self->pager);
}

const AgogePageKind agoge_text_page = {
    sizeof(Text),
    text_build,
    .update = text_update,
    .read_out = text_read_out,
};
