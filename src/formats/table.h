/* Tables of numbers in text: CSV, TSV and aligned columns. From the bottom up: cells and their
 * words, rows, the head above the numbers, and the whole table. */
#pragma once

#include "formats/format.h"

typedef enum {
    AGOGE_CELL_EMPTY,
    AGOGE_CELL_MISSING, /* NA, #N/A and the like */
    AGOGE_CELL_NUMBER,
    AGOGE_CELL_TEXT,
} AgogeCellKind;

typedef struct {
    AgogeCellKind kind;
    char decimal_mark; /* '.' or ',' as the number shows it, or 0 */
    bool is_ambiguous; /* 1,234 and 1.234: the mark may group thousands */
} AgogeCell;

/* Knows numbers as spreadsheets and instruments write them. */
AgogeCell agoge_cell_classify(const char *text);

/* What a spreadsheet shows where a formula failed, such as #DIV/0!, in any of its languages. */
bool agoge_cell_is_error(const char *text);

/* A number cell spelled for agoge_number_parse(), in `buffer` if that takes a change. */
const char *agoge_cell_respell(const char *text, char decimal_mark, GString *buffer);

/* What the text of a cell suggests about its row. A table's form alone cannot tell "s,V" under a
 * header from "ERR,ERR". A word that is not listed proves nothing, so a gap in a list leads to a
 * question, not to a lost row. */

/* "V", "[m/s]", "deg C", "counts"; also a type, such as "float". */
bool agoge_word_is_unit(const char *text);

/* "time", "Channel 1", "x_pos", or any name with a unit in brackets. */
bool agoge_word_is_heading(const char *text);

/* "x", but not a letter that stands in for a number. */
bool agoge_word_is_letter(const char *text);

/* What stands in for a number: "<0.01", "5%", "1.2.3", "#REF!", "failed". */
bool agoge_word_is_value(const char *text);

/* Nothing but punctuation: "-", "?", "***". */
bool agoge_word_is_mark(const char *text);

/* Whether two labels are of one series: "Run 1" and "Run 20", or two dates. */
bool agoge_words_are_alike(const char *a, const char *b);

/* Splits text into rows of cells, passing over comments and empty rows. */
typedef struct {
    const char *at;
    char delimiter;       /* ' ' stands for any run of spaces and tabs */
    const char *start;    /* of the current row */
    const char *comment;  /* the last comment line before the current row, or NULL */
    size_t n_cells;       /* up to the last that is not empty */
    size_t n_places;      /* with the empty ones at the end */
    const char *blank_at; /* the last row that had only delimiters, or NULL */
    const char *gap_at;   /* the last empty line before the current row, or NULL */
    bool is_set_apart;    /* an empty row lies between the current row and the one before */
    GString *cells;       /* each ends with a NUL */
    GArray *offsets;
} AgogeRows;

AgogeRows *agoge_rows_new(const char *text, char delimiter);
void agoge_rows_free(AgogeRows *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeRows, agoge_rows_free)

bool agoge_rows_next(AgogeRows *rows);

/* A table's form is judged by its first rows with numbers, within about this much text. */
#define AGOGE_SAMPLE_BYTES (1 << 20)

/* Moves to the next such row of the table that starts at `text`. `count` starts as 0. */
bool agoge_rows_next_sample(AgogeRows *rows, const char *text, size_t *count);

/* Without quotes and surrounding spaces; "" past the end of the row. */
const char *agoge_rows_get_cell(const AgogeRows *rows, size_t column);
AgogeCellKind agoge_rows_get_kind(const AgogeRows *rows, size_t column);
size_t agoge_rows_count_numbers(const AgogeRows *rows);

/* Whether the cells from column `first` on are 0, 1, 2 and so on. */
bool agoge_rows_number_columns(const AgogeRows *rows, size_t first);

/* How surely a row of words is the header. */
typedef enum {
    AGOGE_HEADER_NONE,
    AGOGE_HEADER_LIKE_TITLE, /* a sentence, a "key:", or more words than columns */
    AGOGE_HEADER_PLAIN,
    AGOGE_HEADER_SOME_KNOWN, /* by agoge_word_is_heading(), or as a single letter */
    AGOGE_HEADER_ALL_KNOWN,
    AGOGE_HEADER_REQUESTED, /* it has a name that the user asks for */
} AgogeHeaderRank;

/* A cell, to be found again for a message. */
typedef struct {
    const char *row;
    size_t column;
} AgogeCellSpot;

/* The rows above a table's numbers: titles, settings, the header and units. The pointers are into
 * the text, and NULL where there is no such row. */
typedef struct {
    const char *header, *data;
    size_t n_columns;
    GStrv names; /* one for each column, or NULL */
    AgogeHeaderRank rank;
    bool splits_alike;      /* the delimiter parts the header into as many cells as the data */
    AgogeCellSpot doubtful; /* in a row that may be data, or may not */
    /* Passed over, and worth a warning. */
    const char *short_header, *setting, *unproven_header, *unproven_units;
    bool lacks_names; /* the short header has known names, so it is an error and no title */
} AgogeTableHead;

/* `wanted` are the names that the user asks for, and ends with NULL. */
AgogeTableHead agoge_table_head_find(const char *text, char delimiter, const char *const *wanted);
void agoge_table_head_clear(AgogeTableHead *head);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeTableHead, agoge_table_head_clear)

/* Finds the delimiter, as AgogeRows takes it, and moves `text` past a line that sets it. `wanted`
 * is as for agoge_table_head_find(). */
bool agoge_table_find_delimiter(const char *path, const char **text, const char *const *wanted,
                                char *delimiter, GError **error);

AgogeArray *agoge_table_read(const AgogeReadRequest *request, const char *text, GError **error);

/* What the bulk of a table's rows are like, and how one row compares with them. */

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
    bool has_other_label; /* any other label, which does not tell whether the row is data */
    bool lacks_date;      /* the model has a label that starts with a digit, and this has not */
    bool is_full;         /* it has a cell over each column of numbers */
} AgogeCensus;

AgogeCensus agoge_survey_take_census(const AgogeSurvey *survey, const AgogeRows *rows);
