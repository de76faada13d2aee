#include "app/app.h"

#include <glib/gstdio.h>

#define MAX_FILE_BYTES (4 << 20)
#define MAX_TRANSCRIPT_CHARS (1 << 20)

static void write_line(const char *line)
{
    g_autofree char *path = agoge_state_path("ide.log");
    GStatBuf status;

    if (g_stat(path, &status) == 0 && status.st_size > MAX_FILE_BYTES) {
        g_autofree char *older = g_strconcat(path, ".1", NULL);
        g_rename(path, older);
    }
    FILE *file = fopen(path, "ae");
    if (file) {
        fputs(line, file);
        fclose(file);
    }
}

GtkTextBuffer *agoge_log_get_buffer(void)
{
    static GtkTextBuffer *buffer;

    if (!buffer) {
        buffer = gtk_text_buffer_new(NULL);
        gtk_text_buffer_set_enable_undo(buffer, false);
    }
    return buffer;
}

void agoge_transcript_append(GtkTextBuffer *buffer, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GtkTextIter start, end;

    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_insert(buffer, &end, valid, -1);

    int excess = gtk_text_buffer_get_char_count(buffer) - MAX_TRANSCRIPT_CHARS;
    if (excess > 0) {
        gtk_text_buffer_get_start_iter(buffer, &start);
        gtk_text_buffer_get_iter_at_offset(buffer, &end, excess + MAX_TRANSCRIPT_CHARS / 4);
        gtk_text_buffer_delete(buffer, &start, &end);
        gtk_text_buffer_insert(buffer, &start, "[earlier lines were dropped]\n", -1);
    }
}

void agoge_log(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%F %T");
    g_autofree char *line =
        g_strdup_printf("%s.%03d  %s\n", stamp, g_date_time_get_microsecond(now) / 1000, message);
    write_line(line);
    agoge_transcript_append(agoge_log_get_buffer(), line + strlen("2000-01-01 "));
}
