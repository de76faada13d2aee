/* Text in aligned columns, for terminals. */
#pragma once

#include <agoge/base.h>

#define AGOGE_LINE_WIDTH 100

typedef struct AgogeTextTable AgogeTextTable;

AgogeTextTable *agoge_text_table_new(bool aligns_right);
void agoge_text_table_free(AgogeTextTable *table);
void agoge_text_table_start_row(AgogeTextTable *table);

/* Takes `cell`. */
void agoge_text_table_add(AgogeTextTable *table, char *cell);

/* A line of its own, which has no part in the columns. Takes `line`. */
void agoge_text_table_add_line(AgogeTextTable *table, char *line);

size_t agoge_text_table_get_width(const AgogeTextTable *table);

/* Each row ends with a newline. Empty columns take no room. */
void agoge_text_table_append_to(const AgogeTextTable *table, GString *text);

/* Any bytes as UTF-8 that cannot command a terminal: what is not printable is escaped as in C. */
char *agoge_to_printable(const char *bytes, gssize length);

/* A line of a source without its indent, cut or filled up to so many columns. */
char *agoge_fit_line(const char *line, int columns);

/* Lines of at most AGOGE_LINE_WIDTH, of which the first starts with `head`. */
void agoge_append_wrapped(GString *text, const char *head, const char *indent, const char *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTextTable, agoge_text_table_free)
