/* Small helpers for messages. */
#pragma once

#include <agoge/unstable/support.h>
#include <locale.h>

/* "; did you mean 'x'?", or else "; " `lead` " a, b and c". Empty with no candidates. */
char *agoge_hint(const char *word, const char *const *candidates, const char *lead);

/* "a, b and c". */
char *agoge_join_words(const char *const *words, const char *conjunction);

/* A space, and then the word, in quotes if a shell needs them. */
void agoge_append_shell_word(GString *line, const char *word);

/* "48 bytes", "1.5 GiB". */
char *agoge_size_to_text(uint64_t bytes);

locale_t agoge_get_c_locale(void);

/* printf with the C locale's numbers, whatever the host program has set. */
char *agoge_format(const char *format, ...) G_GNUC_PRINTF(1, 2);
char *agoge_format_va(const char *format, va_list args) G_GNUC_PRINTF(1, 0);
void agoge_append(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Valid UTF-8 from any bytes; those that are not UTF-8 count as Latin-1. */
char *agoge_to_utf8(const char *bytes, gssize length);

bool agoge_is_identifier(const char *text);

/* The items between commas, without the spaces around them. */
char **agoge_split_list(const char *text);

/* Whether G_MESSAGES_DEBUG shows g_debug(), which formats its text even if it does not. */
bool agoge_is_debugging(void);
