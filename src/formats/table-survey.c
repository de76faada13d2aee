
#include "formats/table.h"

/* The sampled rows in which a column has a number, and a label that starts with a digit. */
typedef struct {
    size_t n_numbers, n_dates;
} Votes;

bool agoge_survey_holds_numbers(const AgogeSurvey *survey, size_t column)
{
    return column < survey->votes->len &&
           2 * g_array_index(survey->votes, Votes, column).n_numbers >= survey->n_voters;
}

static void take_votes(AgogeSurvey *survey, const char *text, char delimiter)
{
    g_autoptr(AgogeRows) rows = agoge_rows_new(text, delimiter);

    while (agoge_rows_next_sample(rows, text, &survey->n_voters)) {
        g_array_set_size(survey->votes, MAX(survey->votes->len, rows->n_cells));
        for (size_t i = 0; i < rows->n_cells; i++) {
            Votes *votes = &g_array_index(survey->votes, Votes, i);
            if (agoge_rows_get_kind(rows, i) == AGOGE_CELL_NUMBER)
                votes->n_numbers++;
            else
                votes->n_dates += g_ascii_isdigit(*agoge_rows_get_cell(rows, i));
        }
    }
    for (size_t i = 0; i < survey->votes->len; i++)
        survey->width = agoge_survey_holds_numbers(survey, i) ? i + 1 : survey->width;
}

bool agoge_survey_starts_with_key(const AgogeSurvey *survey, const AgogeRows *rows)
{
    const char *cell = agoge_rows_get_cell(rows, 0);
    bool holds_dates = 2 * g_array_index(survey->votes, Votes, 0).n_dates > survey->n_voters;

    return (agoge_survey_holds_numbers(survey, 0) || holds_dates) &&
           agoge_rows_get_kind(rows, 0) == AGOGE_CELL_TEXT && !agoge_word_is_value(cell);
}

bool agoge_rows_head_numbered_rows(const AgogeRows *rows)
{
    return !*agoge_rows_get_cell(rows, 0) && agoge_rows_number_columns(rows, 1) &&
           rows->at[0] == '0' && rows->at[1] == rows->delimiter;
}

static bool is_model(const AgogeSurvey *survey, const AgogeRows *rows)
{
    for (size_t i = 0; i < rows->n_cells; i++) {
        if (agoge_survey_holds_numbers(survey, i) &&
            agoge_rows_get_kind(rows, i) == AGOGE_CELL_TEXT)
            return false;
    }
    return rows->n_places >= survey->width && agoge_rows_count_numbers(rows) > 0 &&
           !agoge_survey_starts_with_key(survey, rows) && !agoge_rows_head_numbered_rows(rows);
}

static void count_label(AgogeCensus *census, const char *cell, const char *model)
{
    if (agoge_words_are_alike(cell, model))
        census->has_data_label = true;
    else if (g_ascii_isdigit(*model))
        census->lacks_date = true;
    else if (g_ascii_isalpha(*cell) && !cell[1] && g_ascii_isalpha(*model) && !model[1])
        census->has_other_label = true; /* over a "B", "A" is no ampere */
    else if (*model && *cell && *cell != '-')
        census->has_other_label |= !agoge_word_is_unit(cell) && !agoge_word_is_heading(cell);
}

static void count_word(AgogeCensus *census, const AgogeRows *rows, size_t column)
{
    const char *cell = agoge_rows_get_cell(rows, column);
    /* A dash stands for no unit, but in a row of data for no value. */
    bool is_unit = agoge_word_is_unit(cell) || (census->lacks_date && g_str_equal(cell, "-"));

    census->first_word = census->n_words++ ? census->first_word : column;
    census->repeats_word = column > census->first_word &&
                           (census->n_words == 2 || census->repeats_word) &&
                           g_str_equal(cell, agoge_rows_get_cell(rows, census->first_word));
    census->n_units += is_unit;
    census->n_marks += !is_unit && agoge_word_is_mark(cell);
    census->n_bracketed += *cell == '(';
    census->n_values += !is_unit && agoge_word_is_value(cell);
}

AgogeCensus agoge_survey_take_census(const AgogeSurvey *survey, const AgogeRows *rows)
{
    AgogeCensus census = {0};

    for (size_t i = 0; i < MAX(survey->width, survey->model->n_cells); i++) {
        const char *cell = agoge_rows_get_cell(rows, i);
        AgogeCellKind kind = agoge_rows_get_kind(rows, i);
        if (!agoge_survey_holds_numbers(survey, i))
            count_label(&census, cell, agoge_rows_get_cell(survey->model, i));
        else if (kind == AGOGE_CELL_NUMBER)
            census.n_numbers++;
        else if (kind == AGOGE_CELL_EMPTY)
            census.n_blanks += i > 0; /* an index has no name */
        else if (kind == AGOGE_CELL_TEXT || g_str_equal(cell, "nA"))
            count_word(&census, rows, i);
    }
    census.is_full = rows->n_cells >= survey->width && census.n_blanks == 0;
    return census;
}

AgogeSurvey agoge_survey_take(const char *text, char delimiter)
{
    AgogeSurvey survey = {agoge_rows_new(text, delimiter),
                          .votes = g_array_new(FALSE, TRUE, sizeof(Votes))};

    take_votes(&survey, text, delimiter);
    while (survey.n_voters > 0 && !survey.has_model && agoge_rows_next(survey.model))
        survey.has_model = is_model(&survey, survey.model);
    return survey;
}

void agoge_survey_clear(AgogeSurvey *survey)
{
    agoge_rows_free(survey->model);
    g_array_unref(survey->votes);
}
