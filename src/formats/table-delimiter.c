#include <string.h>

#include "formats/table.h"
#include "model/error.h"

/* The rows in which a delimiter sets a number apart. */
typedef struct {
    size_t n_numeric; /* with nothing but numbers, and as many as the one before */
    size_t n_mixed;   /* with text too */
    size_t n_single;  /* that are one number, with no delimiter */
} Tally;

static Tally try_delimiter(const char *text, char delimiter)
{
    g_autoptr(AgogeRows) rows = agoge_rows_new(text, delimiter);
    Tally tally = {0};
    size_t width = 0;

    for (size_t count = 0; agoge_rows_next_sample(rows, text, &count);) {
        bool has_text = false;
        for (size_t i = 0; i < rows->n_cells; i++)
            has_text |= agoge_rows_get_kind(rows, i) == AGOGE_CELL_TEXT;
        tally.n_single += rows->n_places < 2;
        tally.n_mixed += has_text;
        if (rows->n_places >= 2 && !has_text) {
            tally.n_numeric += width == 0 || rows->n_places == width;
            width = rows->n_places;
        }
    }
    return tally;
}

/* Whether the delimiter parts a header and the rows under it alike. Any title has spaces, so for
 * those it takes a known name, and numbers that no other delimiter clings to. */
static bool has_header(const char *text, char delimiter, const char *const *wanted)
{
    g_auto(AgogeTableHead) head = agoge_table_head_find(text, delimiter, wanted);
    if (!head.splits_alike || !head.data)
        return false;
    if (delimiter != ' ')
        return true;

    g_autofree char *row = g_strndup(head.data, strcspn(head.data, "\n"));
    return head.rank >= AGOGE_HEADER_SOME_KNOWN && !strpbrk(row, "\t;|") && !strstr(row, ", ");
}

static char detect_delimiter(const char *text, const char *const *wanted)
{
    char best = '\t';
    size_t best_score = 0;
    bool best_has_header = false;

    for (const char *delimiter = "\t;|, "; *delimiter; delimiter++) {
        Tally tally = try_delimiter(text, *delimiter);
        bool is_headed =
            tally.n_numeric + tally.n_mixed > 0 && has_header(text, *delimiter, wanted);
        /* Titles and labels hold spaces too, so there text counts only as a last resort. */
        bool counts_text = *delimiter != ' ' || (best_score == 0 && tally.n_mixed > tally.n_single);
        size_t score = 3 * tally.n_numeric + (counts_text ? 2 * tally.n_mixed : 0);
        if (is_headed == best_has_header ? score > best_score : is_headed) {
            best = *delimiter;
            best_score = score;
            best_has_header = is_headed;
        }
    }
    return best;
}

/* "1,5" on every line is either two columns or one with a decimal comma. Stays silent for the
 * first, which is plain CSV, unless something speaks against it. */
static bool settle_lone_commas(const char *path, const char *text, char *delimiter, GError **error)
{
    g_autoptr(AgogeRows) rows = agoge_rows_new(text, ';');
    bool has_one_name = false, has_numbers = false, has_whole = false, has_zero = false;

    while (rows->at - text < AGOGE_SAMPLE_BYTES && agoge_rows_next(rows)) {
        const char *cell = agoge_rows_get_cell(rows, 0);
        const char *comma = strchr(cell, ',');
        if (agoge_rows_get_kind(rows, 0) != AGOGE_CELL_NUMBER) {
            if (has_numbers && comma)
                return true;
            has_one_name = has_numbers ? has_one_name : !comma && *rows->at != '\n';
        } else if (strpbrk(cell, ".") || (comma && (comma == cell || !comma[1])) ||
                   comma != strrchr(cell, ',')) {
            return true;
        } else {
            has_numbers = true;
            has_whole |= !comma;
            has_zero |= comma && comma[1] == '0' && g_ascii_isdigit(comma[2]);
        }
    }

    g_autofree char *extension = agoge_path_get_extension(path);
    if (has_numbers && (g_str_equal(extension, "tsv") || (has_one_name && (has_whole || has_zero))))
        *delimiter = ';';
    else if (has_numbers && (has_one_name || has_zero))
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "'%s' is ambiguous: its commas may be decimal commas, or part two "
            "columns; add the first line 'sep=;' for the one, or 'sep=,' for the other",
            path);
    return true;
}

/* "1 250" on every line, under one name, is either two columns or one with grouped thousands. */
static bool check_lone_spaces(const char *path, const char *text, GError **error)
{
    g_autoptr(AgogeRows) rows = agoge_rows_new(text, ';');
    bool has_one_name = false, has_numbers = false;

    while (rows->at - text < AGOGE_SAMPLE_BYTES && agoge_rows_next(rows)) {
        if (agoge_rows_get_kind(rows, 0) == AGOGE_CELL_NUMBER)
            has_numbers = true;
        else if (has_numbers || g_ascii_isdigit(*agoge_rows_get_cell(rows, 0)))
            return true;
        else
            has_one_name = !strpbrk(agoge_rows_get_cell(rows, 0), " \t") && *rows->at != '\n';
    }
    return !has_numbers || !has_one_name ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is ambiguous: its spaces may group thousands, or part columns; add the "
                      "first line 'sep=;' for the one, or 'sep= ' for the other",
                      path);
}

/* A first line "sep=;" is how Excel is told the delimiter. */
bool agoge_table_find_delimiter(const char *path, const char **text, const char *const *wanted,
                                char *delimiter, GError **error)
{
    const char *line = *text + (**text == '"');

    if (g_ascii_strncasecmp(line, "sep=", 4) == 0 && line[4] && strchr("\t;|,: ", line[4])) {
        *delimiter = line[4];
        *text = strchrnul(line, '\n');
        return true;
    }
    *delimiter = detect_delimiter(*text, wanted);
    if (*delimiter == ' ')
        return check_lone_spaces(path, *text, error);
    return *delimiter != ',' || settle_lone_commas(path, *text, delimiter, error);
}
