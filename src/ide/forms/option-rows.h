/* Rows made from the library's table of options. They show a setup's setting and change it. */
#pragma once

#include "forms/widgets.h"
#include "run/setup.h"

/* An entry for a single option or a list, or with `argument` for one name of a named option. */
GtkWidget *agoge_option_entry_new(AgogeSetup *setup, const char *option, const char *argument);

/* That entry in a row, with the option's help. */
GtkWidget *agoge_option_row_new(AgogeSetup *setup, const char *option, const char *title);

/* A list as a shell would take it. */
char *agoge_quote_words(const char *const *words);
