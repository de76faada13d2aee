/* Text as editors and spreadsheets leave it. */
#pragma once

#include <agoge/unstable/support.h>

/* agoge_text_recode(), and then no byte-order mark and only LF at the ends of lines. */
bool agoge_text_normalize(GString *text);

void agoge_text_drop_mark(GString *text);
