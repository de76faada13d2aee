/* Numbers as spreadsheets and instruments write them. */
#pragma once

#include <agoge/base.h>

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

AgogeCell agoge_cell_classify(const char *text);

/* What a spreadsheet shows where a formula failed, such as #DIV/0!, in any of its languages. */
bool agoge_cell_is_error(const char *text);

/* A number cell spelled for agoge_number_parse(), in `buffer` if that takes a change. */
const char *agoge_cell_respell(const char *text, char decimal_mark, GString *buffer);
