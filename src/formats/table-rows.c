#include <string.h>

#include "formats/table.h"

#define NO_BREAK_SPACE "\u00a0"
#define SAMPLE_ROWS 2000

AgogeRows *agoge_rows_new(const char *text, char delimiter)
{
    AgogeRows rows = {.at = text,
                      .delimiter = delimiter,
                      .cells = g_string_new(NULL),
                      .offsets = g_array_new(FALSE, FALSE, sizeof(size_t))};
    return g_memdup2(&rows, sizeof rows);
}

void agoge_rows_free(AgogeRows *rows)
{
    g_string_free(rows->cells, TRUE);
    g_array_unref(rows->offsets);
    g_free(rows);
}

static const char *skip_spaces(const char *at, char delimiter)
{
    for (;;) {
        if (*at == ' ' || (*at == '\t' && delimiter != '\t'))
            at++;
        else if (at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1])
            at += 2;
        else
            return at;
    }
}

static bool ends_cell(char c, char delimiter)
{
    return !c || c == '\n' || c == delimiter || (c == '\t' && delimiter == ' ');
}

static bool is_comment(const char *at, char delimiter)
{
    bool is_quoted = *at == '"';

    at += is_quoted;
    if (*at != '#')
        return false;
    const char *end = at;
    while (!ends_cell(*end, delimiter) && !(is_quoted && *end == '"'))
        end++;

    /* A row of hashes is a number too wide for its column, unless it is all that the line has. */
    if (end - at >= 3 && strspn(at, "#") == (size_t)(end - at)) {
        end += is_quoted && *end == '"';
        return delimiter == ' ' || *end != delimiter || strchr("#\n", end[strspn(end, ",;|\t")]);
    }
    g_autofree char *cell = g_strchomp(g_strndup(at, (size_t)(end - at)));
    return !agoge_cell_is_error(cell);
}

/* The quote that closes the one at `at`, or NULL if that one is just a character. */
static const char *find_closing_quote(const char *at, char delimiter)
{
    while ((at = strchr(at + 1, '"')) && at[1] == '"')
        at++;
    return at && (ends_cell(at[1], delimiter) ||
                  ends_cell(*skip_spaces(at + 1, delimiter), delimiter))
               ? at
               : NULL;
}

static void trim_end(GString *cells, size_t start)
{
    while (cells->len > start) {
        const char *end = cells->str + cells->len;
        bool is_wide = cells->len >= start + 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0;
        if (!is_wide && end[-1] != ' ' && end[-1] != '\t')
            return;
        g_string_truncate(cells, cells->len - 1 - is_wide);
    }
}

/* Copies the cell at `at`, and returns its end. */
static const char *copy_cell(AgogeRows *rows, const char *at)
{
    size_t start = rows->cells->len;
    const char *close = *at == '"' ? find_closing_quote(at, rows->delimiter) : NULL;

    if (close) {
        for (at++; at < close; at += 1 + (*at == '"'))
            g_string_append_c(rows->cells, *at);
        return rows->delimiter == ' ' ? close + 1 : skip_spaces(close + 1, rows->delimiter);
    }

    const char *end = at;
    while (!ends_cell(*end, rows->delimiter))
        end++;
    /* After a number, # starts a comment; in a label it is a character. */
    const char *hash = memchr(at, '#', (size_t)(end - at));
    if (hash && hash > at && hash[-1] == ' ') {
        g_string_append_len(rows->cells, at, hash - at);
        trim_end(rows->cells, start);
        if (agoge_cell_classify(rows->cells->str + start).kind != AGOGE_CELL_TEXT)
            return strchrnul(hash, '\n');
        at += rows->cells->len - start;
    }
    g_string_append_len(rows->cells, at, end - at);
    trim_end(rows->cells, start);
    return end;
}

static void split_line(AgogeRows *rows)
{
    const char *at = rows->at;

    g_string_truncate(rows->cells, 0);
    g_array_set_size(rows->offsets, 0);
    for (rows->n_cells = 0;; at++) {
        size_t start = rows->cells->len;
        at = skip_spaces(at, rows->delimiter);
        if (rows->delimiter == ' ' && is_comment(at, ' '))
            at = strchrnul(at, '\n');
        bool is_quoted = *at == '"';
        at = copy_cell(rows, at);
        g_array_append_val(rows->offsets, start);
        /* A lone "" is how a table of one column holds an empty cell. */
        if (rows->cells->len > start || (is_quoted && start == 0 && (!*at || *at == '\n')))
            rows->n_cells = rows->offsets->len;
        g_string_append_c(rows->cells, '\0');
        if (!*at || *at == '\n')
            break;
    }
    rows->n_places = rows->delimiter == ' ' ? rows->n_cells : rows->offsets->len;
    rows->at = at + (*at == '\n');
}

bool agoge_rows_next(AgogeRows *rows)
{
    rows->comment = NULL;
    rows->gap_at = NULL;
    rows->is_set_apart = false;
    while (*rows->at) {
        const char *first = skip_spaces(rows->at, ' ');
        if (is_comment(first, rows->delimiter)) {
            rows->comment = first;
            rows->at = strchrnul(first, '\n');
            continue;
        }
        rows->start = rows->at;
        split_line(rows);
        if (rows->n_cells > 0)
            return true;
        rows->is_set_apart = true;
        if (rows->n_places > 1)
            rows->blank_at = rows->start;
        else if (!rows->comment)
            rows->gap_at = rows->start;
    }
    return false;
}

bool agoge_rows_next_sample(AgogeRows *rows, const char *text, size_t *count)
{
    while (*count < SAMPLE_ROWS && (*count < 2 || rows->at - text < AGOGE_SAMPLE_BYTES) &&
           agoge_rows_next(rows)) {
        if (agoge_rows_count_numbers(rows) > 0) {
            ++*count;
            return true;
        }
    }
    return false;
}

const char *agoge_rows_get_cell(const AgogeRows *rows, size_t column)
{
    return column < rows->n_cells ? rows->cells->str + g_array_index(rows->offsets, size_t, column)
                                  : "";
}

AgogeCellKind agoge_rows_get_kind(const AgogeRows *rows, size_t column)
{
    return agoge_cell_classify(agoge_rows_get_cell(rows, column)).kind;
}

bool agoge_rows_number_columns(const AgogeRows *rows, size_t first)
{
    for (size_t i = first; i < rows->n_cells; i++) {
        if (!g_ascii_string_to_unsigned(agoge_rows_get_cell(rows, i), 10, i - first, i - first,
                                        NULL, NULL))
            return false;
    }
    return rows->n_cells > first;
}

size_t agoge_rows_count_numbers(const AgogeRows *rows)
{
    size_t count = 0;

    for (size_t i = 0; i < rows->n_cells; i++)
        count += agoge_rows_get_kind(rows, i) == AGOGE_CELL_NUMBER;
    return count;
}
