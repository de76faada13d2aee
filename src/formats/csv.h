/* The cells of a .csv, .tsv or .txt file, for those who write a table of their own. */
#pragma once

#include <glib.h>

/* 0 for a path in another format. */
char agoge_csv_find_delimiter(const char *path);

/* In quotes, and so that a spreadsheet takes it for text. */
void agoge_csv_append_text(GString *text, const char *cell);

/* The same, but a plain word needs no quotes. */
void agoge_csv_append_name(GString *text, const char *name);
