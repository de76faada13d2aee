/* Judges each row above the first that is surely data, which is the survey's model. A row under a
 * header is data, unless it shows that it holds units or is a better header. */
#include <string.h>

#include "formats/columns.h"
#include "formats/table.h"

#define MOST_SETTINGS 200

typedef struct {
    AgogeRows *rows;
    const AgogeSurvey *survey;
    const char *const *wanted;
    AgogeTableHead head;
    bool has_units;
    bool has_values; /* from `head.data` on, a row is more than words or a setting */
} HeadSearch;

/* R quotes the names of columns and rows, and writes no name over the latter. */
static bool heads_named_rows(const AgogeRows *rows, const AgogeRows *model)
{
    size_t n_quotes = 0;
    if (*rows->start != '"' || rows->at != model->start || rows->n_places + 1 != model->n_cells)
        return false;

    for (const char *at = model->start; at < model->at; at++)
        n_quotes += *at == '"';
    return *model->start == '"' && n_quotes < 2 * model->n_cells;
}

static bool is_underline(const AgogeRows *rows)
{
    size_t length = strspn(rows->start, "-=_+:| \t");
    return strchr(" |", rows->delimiter) && length >= 3 && strchr("\n", rows->start[length]);
}

static bool are_all(const AgogeRows *rows, const char *pattern)
{
    for (size_t i = 0; i < rows->n_cells; i++) {
        if (!g_regex_match_simple(pattern, agoge_rows_get_cell(rows, i), 0, 0))
            return false;
    }
    return rows->n_cells > 1;
}

/* The USGS's RDB format gives each column's width and type, as in "5s,20d,14n". */
static bool is_formats(const AgogeRows *rows)
{
    return are_all(rows, "^\\d+[sdn]$") && (rows->delimiter == '\t' || !are_all(rows, "s$"));
}

/* Data loggers put further rows of words under the units. Such a row counts as units too if it has
 * many different words, or no date where the data have one. */
static bool is_units(const HeadSearch *search, const AgogeCensus *census)
{
    if (is_formats(search->rows) || are_all(search->rows, "^-+$"))
        return true;
    if (census->n_numbers > 0 || census->n_values > 0 || census->has_data_label)
        return false;
    if (census->n_bracketed > 1 && census->n_bracketed == census->n_words)
        return true;
    return (census->n_units > 0 && (!census->has_other_label || census->lacks_date)) ||
           (search->has_units && census->n_words > 0 &&
            (census->lacks_date || (census->n_words > 3 && !census->repeats_word)));
}

/* Whether a row that is taken for units has a word that may stand in for a number. */
static bool has_stray_word(const HeadSearch *search, const AgogeCensus *census)
{
    size_t n_known = census->n_units + (census->n_units > 0 ? census->n_marks : 0);

    return MAX(n_known, census->n_bracketed) < census->n_words && !census->lacks_date &&
           !is_formats(search->rows) && agoge_rows_count_numbers(search->rows) == 0;
}

static GStrv copy_names(const AgogeRows *rows, size_t n_unnamed)
{
    GStrv names = g_new0(char *, n_unnamed + rows->n_cells + 1);

    for (size_t i = 0; i < n_unnamed + rows->n_cells; i++)
        names[i] = g_strdup(i < n_unnamed ? "" : agoge_rows_get_cell(rows, i - n_unnamed));
    return names;
}

/* Between spaces, "time (s)" and "flow rate" look like two names each. NULL if no way of parting
 * the line gives `count` names. */
static GStrv split_spaced_names(const char *start, size_t count)
{
    static const char *const gaps[] = {"\\s++(?![(\\[])", "\\s{2,}|\\t"};
    g_autofree char *line = g_strstrip(g_strndup(start, strcspn(start, "\n")));

    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        g_auto(GStrv) names = g_regex_split_simple(gaps[i], line, 0, 0);
        if (g_strv_length(names) == count)
            return g_steal_pointer(&names);
    }
    return NULL;
}

static GStrv read_names(const HeadSearch *search)
{
    const AgogeRows *rows = search->rows;
    GStrv names = rows->delimiter == ' ' && rows->n_cells > search->head.n_columns
                      ? split_spaced_names(rows->start, search->head.n_columns)
                      : NULL;
    return names ? names : copy_names(rows, heads_named_rows(rows, search->survey->model));
}

/* NumPy and gnuplot write the header as a comment. */
static void read_commented_names(AgogeTableHead *head, const char *comment, char delimiter)
{
    g_autofree char *line = g_strndup(comment + 1, strcspn(comment + 1, "\n"));

    for (const char *tried = (const char[]){delimiter, ',', ' ', 0}; *tried; tried++) {
        g_autoptr(AgogeRows) rows = agoge_rows_new(line, *tried);
        if (agoge_rows_next(rows) && rows->n_cells == head->n_columns &&
            !agoge_rows_count_numbers(rows)) {
            head->names = copy_names(rows, 0);
            head->splits_alike = *tried == delimiter;
            return;
        }
    }
    if (strpbrk(line, "(["))
        head->names = split_spaced_names(line, head->n_columns);
}

static bool is_like_title(const HeadSearch *search, GStrv names)
{
    const char *first = names[0] ? names[0] : "";
    size_t n_spaces = 0;

    for (const char *at = first; *at; at++)
        n_spaces += *at == ' ';
    return n_spaces >= 3 || strpbrk(first, ":=") ||
           g_strv_length(names) > MAX(search->survey->model->n_places, search->head.n_columns);
}

/* Sets `has_word` if a name is a known heading, such as "time", and not just a letter. */
static AgogeHeaderRank rank_names(const HeadSearch *search, GStrv names, bool *has_word)
{
    size_t n_known = 0, n_names = 0;

    *has_word = false;
    for (size_t i = 0; names[i]; i++) {
        if (agoge_columns_have_name(search->wanted, names[i]))
            return AGOGE_HEADER_REQUESTED;
        bool is_word = agoge_word_is_heading(names[i]);
        bool is_letter =
            agoge_survey_holds_numbers(search->survey, i) && agoge_word_is_letter(names[i]);
        n_known += is_word || is_letter;
        n_names += *names[i] != '\0';
        *has_word |= is_word;
    }
    if (n_known > 0)
        return n_known == n_names ? AGOGE_HEADER_ALL_KNOWN : AGOGE_HEADER_SOME_KNOWN;
    return is_like_title(search, names) ? AGOGE_HEADER_LIKE_TITLE : AGOGE_HEADER_PLAIN;
}

/* Whether a row of words could only be data. On top, "2theta,counts" and "5%,95%" are names. */
static bool shows_values(const HeadSearch *search, const AgogeCensus *census)
{
    const char *first = agoge_rows_get_cell(search->rows, census->first_word);

    if (census->has_data_label || (census->n_marks == census->n_words && census->n_marks > 0 &&
                                   !search->head.names && !census->lacks_date))
        return true;
    if (census->n_values < census->n_words || census->n_words == 0)
        return false;
    if (census->repeats_word || (search->head.names && !search->rows->is_set_apart))
        return true;
    return strchr("#<>", *first) ||
           (census->n_words == 1 && !census->has_other_label && !census->lacks_date &&
            2 * strspn(first, "+-.,:/0123456789") >= strlen(first));
}

/* Takes the current row for the header, if it has a better claim than all above it. */
static bool try_header(HeadSearch *search, const AgogeCensus *census)
{
    AgogeTableHead *head = &search->head;
    const AgogeRows *rows = search->rows;
    g_auto(GStrv) names = read_names(search);
    bool has_word;
    AgogeHeaderRank rank = rank_names(search, names, &has_word);
    /* A gap, or rows that hold no values, cut this row off from the header so far. */
    bool is_new_block = !head->names || rows->is_set_apart || (head->data && !search->has_values);

    if (rank < AGOGE_HEADER_REQUESTED &&
        (shows_values(search, census) || (head->names && census->repeats_word)))
        return false;
    if (search->has_values && rank < AGOGE_HEADER_SOME_KNOWN && !rows->is_set_apart)
        return false;
    if (head->rank == AGOGE_HEADER_REQUESTED && rank < head->rank)
        return false;
    /* Right under a header, a word such as "sample" does not make a row a better one. */
    has_word &= is_new_block || (rank >= head->rank && !census->has_other_label);
    if (rank <= head->rank && !has_word && rank < AGOGE_HEADER_REQUESTED &&
        !(is_new_block && (head->rank < AGOGE_HEADER_ALL_KNOWN || rows->is_set_apart)))
        return false;

    bool is_unproven =
        is_new_block ? rank == AGOGE_HEADER_PLAIN && census->repeats_word && census->n_units == 0
                     : rank <= AGOGE_HEADER_SOME_KNOWN ||
                           (rank == AGOGE_HEADER_ALL_KNOWN && !has_word && census->n_words == 1 &&
                            head->rank >= AGOGE_HEADER_PLAIN);
    g_strfreev(head->names);
    *head = (AgogeTableHead){.header = rows->start,
                             .n_columns = head->n_columns,
                             .names = g_steal_pointer(&names),
                             .rank = rank,
                             .unproven_header = is_unproven ? rows->start : NULL};
    search->has_units = search->has_values = false;
    return true;
}

/* The data start here at the latest. A doubtful row stops the reading, whichever columns are
 * picked. */
static void start_data(HeadSearch *search, const AgogeCensus *census, bool is_doubtful)
{
    AgogeTableHead *head = &search->head;

    head->data = head->data ? head->data : search->rows->start;
    if (is_doubtful && !head->doubtful.row && !search->has_values)
        head->doubtful = (AgogeCellSpot){search->rows->start, census->first_word};
}

static bool is_followed_by_gap(const AgogeRows *rows)
{
    g_autoptr(AgogeRows) next = agoge_rows_new(rows->at, rows->delimiter);
    return agoge_rows_next(next) && next->is_set_apart;
}

/* A row under the header is data, or doubtful, unless it is a short remark after a gap. */
static void judge_under_header(HeadSearch *search, const AgogeCensus *census)
{
    const AgogeRows *rows = search->rows;
    bool is_sure = search->head.rank >= AGOGE_HEADER_SOME_KNOWN;
    bool has_numbers = agoge_rows_count_numbers(rows) > 0;

    if (has_numbers && agoge_survey_starts_with_key(search->survey, rows)) {
        start_data(search, census, !is_sure);
    } else if (has_numbers || shows_values(search, census) ||
               (census->n_words == 0 && rows->n_places >= search->head.n_columns)) {
        start_data(search, census, !has_numbers && census->lacks_date && !census->has_data_label);
        /* A lone "" may also be the empty row under a title. */
        search->has_values |= has_numbers || census->has_data_label ||
                              (census->is_full && *agoge_rows_get_cell(rows, 0));
    } else if (!rows->is_set_apart || census->is_full) {
        start_data(search, census, true);
    }
}

/* With no header so far, a row may also be a setting, a title, or a header that lacks names. */
static void judge_on_top(HeadSearch *search, const AgogeCensus *census)
{
    AgogeTableHead *head = &search->head;
    const AgogeRows *rows = search->rows;
    const char *first = agoge_rows_get_cell(rows, 0);
    bool has_numbers = agoge_rows_count_numbers(rows) > 0;
    bool has_width = rows->n_places >= head->n_columns && rows->n_cells <= head->n_columns;

    if (has_numbers && agoge_survey_starts_with_key(search->survey, rows)) {
        if (rows->n_cells == head->n_columns && !strpbrk(first, ":=") && !is_followed_by_gap(rows))
            start_data(search, census, true);
        else if (!head->setting)
            head->setting = rows->start;
    } else if (has_numbers || (has_width && shows_values(search, census)) ||
               (census->n_words == 0 && (census->is_full || rows->n_places == 1) && has_width)) {
        start_data(search, census, false);
        search->has_values |= has_numbers && census->is_full && census->n_words == census->n_values;
    } else if (has_width && census->n_words == 0 && census->has_other_label &&
               !is_followed_by_gap(rows)) {
        start_data(search, census, true);
    } else {
        g_auto(GStrv) names = copy_names(rows, 0);
        bool has_word;
        head->short_header = rows->n_cells > 1 && *rows->at != '\n' ? rows->start : NULL;
        head->lacks_names = head->short_header && rows->delimiter != ' ' &&
                            rank_names(search, names, &has_word) >= AGOGE_HEADER_SOME_KNOWN;
    }
}

static void judge_row(HeadSearch *search)
{
    AgogeTableHead *head = &search->head;
    const AgogeRows *rows = search->rows;
    AgogeCensus census = agoge_survey_take_census(search->survey, rows);
    bool is_under_header = head->names && !head->data;

    if (is_underline(rows) && !head->data)
        return;
    if (is_under_header && is_units(search, &census) && !rows->is_set_apart) {
        /* "t,V" looks like units, but under "Operator,Bob" it is the header if t is asked for. */
        search->has_units = head->rank >= AGOGE_HEADER_SOME_KNOWN || !census.is_full ||
                            !agoge_columns_have_name(
                                search->wanted, agoge_rows_get_cell(rows, census.first_word)) ||
                            !try_header(search, &census);
        if (search->has_units && has_stray_word(search, &census))
            head->unproven_units = rows->start;
        return;
    }
    bool is_words =
        (heads_named_rows(rows, search->survey->model) || (census.is_full && census.n_words > 0)) &&
        agoge_rows_count_numbers(rows) == 0;
    if ((is_words || agoge_rows_head_numbered_rows(rows)) && try_header(search, &census))
        return;
    if (head->names)
        judge_under_header(search, &census);
    else
        judge_on_top(search, &census);
}

/* Makes the header as wide as the table. */
static void fit_names(AgogeTableHead *head, const AgogeRows *model)
{
    size_t n_names = g_strv_length(head->names);

    head->splits_alike = n_names >= MAX(model->n_cells, 2) && n_names <= model->n_places;
    if (n_names > head->n_columns && model->delimiter == ' ') {
        g_clear_pointer(&head->names, g_strfreev);
        return;
    }
    head->n_columns = MAX(head->n_columns, MIN(n_names, model->n_places));
    head->names = g_renew(char *, head->names, MAX(n_names, head->n_columns) + 1);
    for (; n_names < head->n_columns; n_names++)
        head->names[n_names] = g_strdup("");
    head->names[n_names] = NULL;
}

static AgogeTableHead find_head(const char *text, char delimiter, const char *const *wanted)
{
    g_auto(AgogeSurvey) survey = agoge_survey_take(text, delimiter);
    if (survey.n_voters == 0)
        return (AgogeTableHead){0};

    g_autoptr(AgogeRows) rows = agoge_rows_new(text, delimiter);
    HeadSearch search = {
        rows, &survey, wanted, {.n_columns = MAX(survey.model->n_cells, survey.width)}};
    AgogeTableHead *head = &search.head;
    const char *comment = NULL;

    /* With no model, all rows are judged, so that the error can name a cell. */
    while (agoge_rows_next(rows)) {
        comment = head->data ? comment : rows->comment;
        if (survey.has_model && rows->start == survey.model->start) {
            head->data = head->data ? head->data : rows->start;
            break;
        }
        judge_row(&search);
    }
    if (head->names)
        fit_names(head, survey.model);
    else if (comment)
        read_commented_names(head, comment, delimiter);
    return *head;
}

static bool has_all(GStrv names, const char *const *wanted)
{
    while (*wanted && agoge_columns_have_name((const char *const *)names, *wanted))
        wanted++;
    return !*wanted;
}

/* Settings may look just like data, as "rate,1000" does over "ann,5". If no name that the user asks
 * for is above them, a row below that has all of those names is the header. */
AgogeTableHead agoge_table_head_find(const char *text, char delimiter, const char *const *wanted)
{
    AgogeTableHead head = find_head(text, delimiter, wanted);
    if (!*wanted || !head.data || agoge_columns_have_name((const char *const *)head.names, *wanted))
        return head;

    g_autoptr(AgogeRows) rows = agoge_rows_new(head.data, delimiter);
    for (int i = 0; i < MOST_SETTINGS && agoge_rows_next(rows); i++) {
        g_auto(GStrv) names = copy_names(rows, 0);
        if (agoge_rows_count_numbers(rows) == 0 && has_all(names, wanted)) {
            agoge_table_head_clear(&head);
            return find_head(rows->start, delimiter, wanted);
        }
    }
    return head;
}

void agoge_table_head_clear(AgogeTableHead *head)
{
    g_clear_pointer(&head->names, g_strfreev);
}
