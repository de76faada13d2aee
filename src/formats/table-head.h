/* The rows above a table's numbers: titles, settings, the header and units. */
#pragma once

#include "formats/table-rows.h"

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

/* The pointers are into the text, and NULL where there is no such row. */
typedef struct {
    const char *header, *data;
    size_t n_columns;
    GStrv names; /* one for each column, or NULL */
    AgogeHeaderRank rank;
    bool splits_alike;      /* the delimiter parts the header into as many cells as the data */
    AgogeCellSpot doubtful; /* in a row that may be data, or may not */
    /* Passed over, and worth a warning. */
    const char *short_header, *setting, *unproven_header, *unproven_units;
    bool lacks_names; /* the short header is no title */
} AgogeTableHead;

/* `wanted` are the names that the user asks for, and ends with NULL. */
AgogeTableHead agoge_table_head_find(const char *text, char delimiter, const char *const *wanted);
void agoge_table_head_clear(AgogeTableHead *head);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeTableHead, agoge_table_head_clear)
