/* What the bulk of a table's rows are like, and how one row compares with them. */
#pragma once

#include "formats/table.h"

typedef struct {
    /* The first row that is surely data: it has no text in a column of numbers. */
    AgogeRows *model;
    bool has_model;
    size_t width;    /* up to the last column of numbers */
    size_t n_voters; /* the sampled rows with numbers */
    GArray *votes;
} AgogeSurvey;

AgogeSurvey agoge_survey_take(const char *text, char delimiter);
void agoge_survey_clear(AgogeSurvey *survey);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeSurvey, agoge_survey_clear)

/* Whether the column has a number in most of the rows that have any. */
bool agoge_survey_holds_numbers(const AgogeSurvey *survey, size_t column);

/* "rate,1000": a word where a number or a date belongs. */
bool agoge_survey_starts_with_key(const AgogeSurvey *survey, const AgogeRows *rows);

/* ",0,1,2" over a row that starts with 0 is how pandas saves a matrix. */
bool agoge_rows_head_numbered_rows(const AgogeRows *rows);

/* The cells of a row. The counts are of those in the columns of numbers. */
typedef struct {
    size_t n_numbers, n_blanks, n_words, n_units;
    size_t n_values; /* the words that stand in for a number */
    size_t n_marks;  /* the words like "-" and "?", which stand for no value or no unit */
    size_t n_bracketed;
    size_t first_word;
    bool repeats_word;
    bool has_data_label;  /* a label of the model's series */
    bool has_other_label; /* one that may be data, for all that it shows */
    bool lacks_date;      /* the model has a label that starts with a digit, and this has not */
    bool is_full;         /* it has a cell over each column of numbers */
} AgogeCensus;

AgogeCensus agoge_survey_take_census(const AgogeSurvey *survey, const AgogeRows *rows);
