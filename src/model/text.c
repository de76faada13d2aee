#include "model/text.h"

#include <string.h>

#define LONGEST_SUGGESTION 64
#define MOST_CANDIDATES_LISTED 16

/* Edits from a to b, with a swap of neighbours as one edit, and case ignored. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t n = strlen(a);
    size_t m = strlen(b);
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];

    if (n > LONGEST_SUGGESTION || m > LONGEST_SUGGESTION)
        return SIZE_MAX;
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[n][m];
}

const char *agoge_suggest(const char *word, const char *const *candidates)
{
    size_t length = strlen(word);
    size_t best_distance = (length + 2) / 3 + 1;
    const char *best = NULL;

    for (const char *const *candidate = candidates; *candidate; candidate++) {
        size_t distance = edit_distance(word, *candidate);
        bool shares_a_letter = distance < MAX(length, strlen(*candidate));
        if (distance < best_distance && shares_a_letter) {
            best_distance = distance;
            best = *candidate;
        }
    }
    for (const char *const *candidate = candidates; *candidate && !best; candidate++) {
        if (MIN(length, strlen(*candidate)) >= 2 &&
            (g_str_has_prefix(*candidate, word) || g_str_has_prefix(word, *candidate)))
            best = *candidate;
    }
    return best;
}

char *agoge_join_words(const char *const *words, const char *conjunction)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; words[i]; i++) {
        if (i > 0 && words[i + 1])
            g_string_append(text, ", ");
        else if (i > 0)
            g_string_append_printf(text, " %s ", conjunction);
        g_string_append(text, words[i]);
    }
    return g_string_free(text, FALSE);
}

char *agoge_hint(const char *word, const char *const *candidates, const char *lead)
{
    const char *suggestion = agoge_suggest(word, candidates);
    if (suggestion)
        return g_strdup_printf("; did you mean '%s'?", suggestion);
    if (!candidates[0])
        return g_strdup("");

    const char *listed[MOST_CANDIDATES_LISTED + 2] = {NULL};
    for (size_t i = 0; i <= MOST_CANDIDATES_LISTED && candidates[i]; i++)
        listed[i] = i < MOST_CANDIDATES_LISTED ? candidates[i] : "more";
    g_autofree char *list = agoge_join_words(listed, "and");
    return g_strdup_printf("; %s %s", lead, list);
}

void agoge_append_shell_word(GString *line, const char *word)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=.,:/%@";
    bool is_plain = *word && word[strspn(word, plain)] == '\0';
    g_autofree char *quoted = is_plain ? NULL : g_shell_quote(word);

    g_string_append_printf(line, " %s", quoted ? quoted : word);
}

char *agoge_size_to_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    if (bytes < 1024)
        return agoge_format("%u byte%s", (unsigned)bytes, bytes == 1 ? "" : "s");
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    return agoge_format("%.4g %s", amount, units[unit]);
}

locale_t agoge_get_c_locale(void)
{
    static locale_t c_locale;
    if (g_once_init_enter(&c_locale))
        g_once_init_leave(&c_locale, newlocale(LC_ALL_MASK, "C", NULL));
    return c_locale;
}

char *agoge_format_va(const char *format, va_list args)
{
    locale_t previous = uselocale(agoge_get_c_locale());
    char *text = g_strdup_vprintf(format, args);
    uselocale(previous);
    return text;
}

char *agoge_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = agoge_format_va(format, args);
    va_end(args);
    return text;
}

void agoge_append(GString *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *more = agoge_format_va(format, args);
    va_end(args);
    g_string_append(text, more);
}

char *agoge_to_utf8(const char *bytes, gssize length)
{
    const char *end = bytes + (length < 0 ? strlen(bytes) : (size_t)length);
    GString *text = g_string_sized_new(end - bytes);
    const char *invalid = NULL;

    while (!g_utf8_validate_len(bytes, end - bytes, &invalid)) {
        g_string_append_len(text, bytes, invalid - bytes);
        /* A NUL would end the text early, so it shows as the symbol for NUL. */
        g_string_append_unichar(text, *invalid ? (guchar)*invalid : 0x2400);
        bytes = invalid + 1;
    }
    g_string_append_len(text, bytes, end - bytes);
    return g_string_free(text, FALSE);
}

bool agoge_is_identifier(const char *text)
{
    if (!*text || g_ascii_isdigit(*text))
        return false;
    for (; *text; text++) {
        if (!g_ascii_isalnum(*text) && *text != '_' && (guchar)*text < 0x80)
            return false;
    }
    return true;
}

char **agoge_split_list(const char *text)
{
    char **items = g_strsplit(text, ",", -1);

    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

bool agoge_is_debugging(void)
{
    /* Every launch asks, and the answer costs a search of the environment. */
    static int answer;

    if (!g_atomic_int_get(&answer))
        g_atomic_int_set(&answer,
                         g_log_writer_default_would_drop(G_LOG_LEVEL_DEBUG, G_LOG_DOMAIN) ? -1 : 1);
    return g_atomic_int_get(&answer) > 0;
}
