#include "report/table.h"

#include <string.h>

#define GAP 2

struct AgogeTextTable {
    GPtrArray *rows; /* of arrays of cells */
    GPtrArray *row;  /* the last of them */
    GArray *widths;
    bool aligns_right;
};

AgogeTextTable *agoge_text_table_new(bool aligns_right)
{
    AgogeTextTable *table = g_new(AgogeTextTable, 1);

    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    table->widths = g_array_new(FALSE, TRUE, sizeof(size_t));
    table->aligns_right = aligns_right;
    return table;
}

void agoge_text_table_free(AgogeTextTable *table)
{
    g_ptr_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}

void agoge_text_table_start_row(AgogeTextTable *table)
{
    table->row = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(table->rows, table->row);
}

void agoge_text_table_add(AgogeTextTable *table, char *cell)
{
    GPtrArray *row = table->row;

    g_ptr_array_add(row, cell);
    g_array_set_size(table->widths, MAX(table->widths->len, row->len));
    size_t *width = &g_array_index(table->widths, size_t, row->len - 1);
    *width = MAX(*width, (size_t)g_utf8_strlen(cell, -1));
}

/* Such a row is a NULL, then the line. */
void agoge_text_table_add_line(AgogeTextTable *table, char *line)
{
    agoge_text_table_start_row(table);
    g_ptr_array_add(table->row, NULL);
    g_ptr_array_add(table->row, line);
}

size_t agoge_text_table_get_width(const AgogeTextTable *table)
{
    size_t width = 0;

    for (size_t i = 0; i < table->widths->len; i++)
        width += g_array_index(table->widths, size_t, i) + GAP;
    return width;
}

static void append_cells(const AgogeTextTable *table, const GPtrArray *row, GString *text)
{
    for (size_t i = 0; i < row->len; i++) {
        const char *cell = row->pdata[i];
        size_t width = g_array_index(table->widths, size_t, i);
        int padding = (int)(width - g_utf8_strlen(cell, -1));
        int before = table->aligns_right ? padding : 0;
        if (width > 0)
            g_string_append_printf(text, "%*s%s%*s", before, "", cell, padding - before + GAP, "");
    }
}

void agoge_text_table_append_to(const AgogeTextTable *table, GString *text)
{
    for (size_t i = 0; i < table->rows->len; i++) {
        const GPtrArray *row = table->rows->pdata[i];
        g_autoptr(GString) line = g_string_new(NULL);
        if (row->len > 0 && !row->pdata[0])
            g_string_append(line, row->pdata[1]);
        else
            append_cells(table, row, line);
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
}

char *agoge_to_printable(const char *bytes, gssize length)
{
    static const char controls[] = {'\n', '\t', '\r', '\0'};
    const char *end = bytes + (length < 0 ? strlen(bytes) : (size_t)length);
    GString *text = g_string_new(NULL);

    for (const char *at = bytes; at < end;) {
        gunichar c = g_utf8_get_char_validated(at, end - at);
        if (g_unichar_validate(c) && g_unichar_isprint(c)) {
            g_string_append_unichar(text, c);
            at = g_utf8_next_char(at);
            continue;
        }
        const char *control = memchr(controls, *at, sizeof controls);
        if (control)
            g_string_append_printf(text, "\\%c", "ntr0"[control - controls]);
        else
            g_string_append_printf(text, "\\x%02x", (guchar)*at);
        at++;
    }
    return g_string_free(text, FALSE);
}

char *agoge_fit_line(const char *line, int columns)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(line), "\t", ' '));
    g_autofree char *safe = agoge_to_printable(bare, -1);
    int length = (int)g_utf8_strlen(safe, -1);
    g_autofree char *start = length > columns ? g_utf8_substring(safe, 0, columns - 3) : NULL;

    return start ? g_strconcat(start, "...", NULL)
                 : g_strdup_printf("%s%*s", safe, columns - length, "");
}

void agoge_append_wrapped(GString *text, const char *head, const char *indent, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    size_t start = text->len;

    g_string_append(text, head);
    for (char **word = list; *word; word++) {
        bool is_full = word > list && text->len - start + 1 + strlen(*word) > AGOGE_LINE_WIDTH;
        if (is_full)
            start = g_string_append_c(text, '\n')->len;
        g_string_append(g_string_append(text, is_full ? indent : word > list ? " " : ""), *word);
    }
    g_string_append_c(text, '\n');
}
