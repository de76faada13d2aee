/* Splits text into rows of cells, passing over comments and empty rows. */
#pragma once

#include "formats/table-cell.h"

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
