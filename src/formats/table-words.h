/* What the text of a cell suggests about its row. A table's form alone cannot tell "s,V" under a
 * header from "ERR,ERR". A word that is not listed proves nothing, so a gap in a list leads to a
 * question, not to a lost row. */
#pragma once

#include <agoge/base.h>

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

/* "speed" for "speed (m/s)" and "speed [m/s]". */
char *agoge_word_strip_unit(const char *text);
