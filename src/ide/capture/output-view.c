#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#include "app/app.h"
#include "capture/capture-private.h"

#define SHOW_MS 200
#define MAX_UNSHOWN_BYTES ((size_t)256 << 10)

/* Pango lays out a line as a whole, which for a long one takes seconds. */
#define MAX_LINE_CHARS 1000

/* A program that never stops printing must not hold up keys or drawing. */
#define PRIORITY (GDK_PRIORITY_REDRAW + 1)

typedef struct {
    GtkTextView *text;
    GtkTextMark *end;
    int input;
    unsigned watch, timer;
    GString *unshown;
    bool has_dropped;
    unsigned column;
} OutputView;

static ssize_t read_some(OutputView *self)
{
    char bytes[1 << 16];
    ssize_t count = read(self->input, bytes, sizeof bytes);

    g_string_append_len(self->unshown, bytes, MAX(count, 0));
    if (self->unshown->len > MAX_UNSHOWN_BYTES) {
        g_string_erase(self->unshown, 0, (gssize)(self->unshown->len - MAX_UNSHOWN_BYTES));
        self->has_dropped = true;
    }
    return count;
}

static gboolean on_readable(int input, GIOCondition condition, void *data)
{
    OutputView *self = data;

    if (read_some(self) != 0)
        return G_SOURCE_CONTINUE;
    self->watch = 0;
    return G_SOURCE_REMOVE;
}

/* Leaves out a last character of which only the start has come. */
static size_t measure_whole_characters(const GString *bytes)
{
    const char *end = bytes->str + bytes->len, *last = g_utf8_find_prev_char(bytes->str, end);

    return last && *last && g_utf8_get_char_validated(last, end - last) == (gunichar)-2
               ? (size_t)(last - bytes->str)
               : bytes->len;
}

static void show(OutputView *self, size_t n_bytes)
{
    if (n_bytes == 0)
        return;
    g_autofree char *valid = g_utf8_make_valid(self->unshown->str, (gssize)n_bytes);
    g_autoptr(GString) text =
        g_string_new(self->has_dropped ? "\n[some output was dropped]\n" : "");

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        self->column = *at == '\n' || *at == '\r' ? 0 : self->column + 1;
        if (self->column > MAX_LINE_CHARS) {
            g_string_append_c(text, '\n');
            self->column = 1;
        }
        g_string_append_unichar(text, g_utf8_get_char(at));
    }
    g_string_erase(self->unshown, 0, (gssize)n_bytes);
    self->has_dropped = false;
    agoge_transcript_append(gtk_text_view_get_buffer(self->text), text->str);
    gtk_text_view_scroll_mark_onscreen(self->text, self->end);
}

static gboolean on_timer(void *data)
{
    OutputView *self = data;

    show(self, measure_whole_characters(self->unshown));
    return G_SOURCE_CONTINUE;
}

static void close_input(OutputView *self)
{
    g_clear_handle_id(&self->watch, g_source_remove);
    g_clear_handle_id(&self->timer, g_source_remove);
    if (self->input >= 0)
        close(self->input);
    self->input = -1;
}

int agoge_output_view_connect(GtkWidget *view, GError **error)
{
    OutputView *self = g_object_get_data(G_OBJECT(view), "state");
    int ends[2];

    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return -1;
    g_unix_set_fd_nonblocking(ends[0], true, NULL);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->text), "", 0);
    self->column = 0;
    self->input = ends[0];
    self->watch =
        g_unix_fd_add_full(PRIORITY, ends[0], G_IO_IN | G_IO_HUP, on_readable, self, NULL);
    self->timer = g_timeout_add_full(PRIORITY, SHOW_MS, on_timer, self, NULL);
    return ends[1];
}

void agoge_output_view_disconnect(GtkWidget *view)
{
    OutputView *self = g_object_get_data(G_OBJECT(view), "state");

    for (ssize_t left = fcntl(self->input, F_GETPIPE_SZ), count;
         left > 0 && (count = read_some(self)) > 0;)
        left -= count;
    show(self, self->unshown->len);
    close_input(self);
}

static void free_state(void *data)
{
    OutputView *self = data;

    close_input(self);
    g_string_free(self->unshown, true);
    g_free(self);
}

GtkWidget *agoge_output_view_new(void)
{
    GtkTextView *text = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", false, "cursor-visible", false,
                                     "monospace", true, "wrap-mode", GTK_WRAP_CHAR, "left-margin",
                                     8, "top-margin", 6, "bottom-margin", 6, NULL);
    GtkWidget *view = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "vexpand", true, "has-frame", true,
                                   "child", agoge_add_classes(text, "transcript"), NULL);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(text);
    OutputView *self = g_new(OutputView, 1);
    GtkTextIter end;

    gtk_text_buffer_set_enable_undo(buffer, false);
    gtk_text_buffer_get_end_iter(buffer, &end);
    *self = (OutputView){text, gtk_text_buffer_create_mark(buffer, NULL, &end, false), .input = -1,
                         .unshown = g_string_new(NULL)};
    g_object_set_data_full(G_OBJECT(view), "state", self, free_state);
    return view;
}
