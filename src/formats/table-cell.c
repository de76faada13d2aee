#include <string.h>

#include "formats/table.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"

/* Bounds the work of the patterns; no name or unit is longer. */
#define LONGEST_WORD 80

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

static const char *skip_sign(const char *text)
{
    if (*text == '-' || *text == '+')
        return text + 1;
    bool is_minus = *text == MINUS_SIGN[0] && g_str_has_prefix(text, MINUS_SIGN);
    return is_minus ? text + strlen(MINUS_SIGN) : text;
}

/* The length of a mark that only ever groups thousands. */
static size_t measure_group_mark(const char *text)
{
    static const char *const marks[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};

    for (size_t i = 0; *text && i < G_N_ELEMENTS(marks); i++) {
        if (strncmp(text, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    }
    return 0;
}

/* Whether all of `text` is an unsigned number with this decimal mark. */
static bool is_decimal(const char *text, char decimal_mark)
{
    char group_mark = decimal_mark == '.' ? ',' : '.';
    size_t n_digits = count_digits(text);
    bool may_group = n_digits >= 1 && n_digits <= 3 && *text != '0';

    for (text += n_digits; may_group && *text != decimal_mark;) {
        size_t mark = *text == group_mark ? 1 : measure_group_mark(text);
        may_group = mark > 0 && count_digits(text + mark) == 3;
        text += may_group ? mark + 3 : 0;
    }
    if (*text == decimal_mark) {
        size_t count = count_digits(++text);
        n_digits += count;
        text += count;
    }
    /* Fortran writes the exponent of a double with D. */
    if (*text && strchr("eEdD", *text) && g_ascii_isdigit(*skip_sign(text + 1))) {
        text = skip_sign(text + 1);
        text += count_digits(text);
    }
    return n_digits > 0 && !*text;
}

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static bool is_hexadecimal(const char *text)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0 && text[2] &&
           !text[2 + strspn(text + 2, DIGITS "abcdefABCDEF")];
}

/* "nan" or "inf" for their spellings, those of Windows' C libraries too; else NULL. */
static const char *name_non_finite(const char *text)
{
    static const char *const nans[] = {"nan",      "nan(ind)", "nan(snan)", "1.#IND",
                                       "1.#IND00", "1.#QNAN",  "1.#QNAN0",  NULL};
    static const char *const infinities[] = {"inf",    "infinity", "\u221e",
                                             "1.#INF", "1.#INF00", NULL};

    if (g_ascii_isdigit(*text) && !strchr(text, '#'))
        return NULL;
    return is_one_of(text, nans) ? "nan" : is_one_of(text, infinities) ? "inf" : NULL;
}

AgogeCell agoge_cell_classify(const char *text)
{
    static const char *const truths[] = {"true", "false", NULL};
    static const char *const gaps[] = {"na", "n/a", "#n/a", "null", "none", NULL};
    const char *digits = skip_sign(text);

    if (!*text)
        return (AgogeCell){AGOGE_CELL_EMPTY};

    const char *mark = strpbrk(digits, ".,");
    bool has_point = is_decimal(digits, '.');
    bool has_comma = mark && is_decimal(digits, ',');
    if (has_point && has_comma)
        return (AgogeCell){AGOGE_CELL_NUMBER, *mark, true};
    if (has_point || has_comma)
        return (AgogeCell){AGOGE_CELL_NUMBER, !mark ? 0 : has_point ? '.' : ','};
    if (name_non_finite(digits) || is_one_of(text, truths) || is_hexadecimal(digits))
        return (AgogeCell){AGOGE_CELL_NUMBER};
    return (AgogeCell){is_one_of(text, gaps) ? AGOGE_CELL_MISSING : AGOGE_CELL_TEXT};
}

bool agoge_cell_is_error(const char *text)
{
    /* The few that end with no mark: "not available" in each language, and some of Access's. */
    static const char *const unmarked[] = {"#NV",
                                           "#NA",
                                           "#YOK",
                                           "#SAKNAS",
                                           "#HI\u00c1NYZIK",
                                           "#NEDOSTUPN\u00dd",
                                           "#BRAK",
                                           "#Deleted",
                                           "#GETTING_DATA",
                                           "#Error",
                                           "#NEN\u00cd_K_DISPOZICI",
                                           NULL};

    if (*text != '#' || !text[1])
        return false;
    /* #N/A, #N/D and #I/T; data feeds add the reason, as in "#N/A Invalid Field". */
    const char *second = g_utf8_next_char(text + 1);
    if (g_ascii_strncasecmp(text, "#N/A", 4) == 0 ||
        (g_unichar_isupper(g_utf8_get_char(text + 1)) && *second == '/' &&
         g_utf8_strlen(second, -1) == 2))
        return true;
    return (text[2] && !strpbrk(text, " \t") && strchr("!?", text[strlen(text) - 1])) ||
           is_one_of(text, unmarked);
}

const char *agoge_cell_respell(const char *text, char decimal_mark, GString *buffer)
{
    const char *digits = skip_sign(text);

    if (decimal_mark == '.' && !text[strspn(text, DIGITS ".eE+-")])
        return text;
    if (strchr("tTfF", *text))
        return g_ascii_tolower(*text) == 't' ? "1" : "0";

    g_string_assign(buffer, digits == text || *text == '+' ? "" : "-");
    const char *word = is_hexadecimal(digits) ? digits : name_non_finite(digits);
    if (word)
        return g_string_append(buffer, word)->str;
    for (; *digits; digits++) {
        if (g_ascii_isdigit(*digits) || *digits == '-')
            g_string_append_c(buffer, *digits);
        else if (*digits == decimal_mark)
            g_string_append_c(buffer, '.');
        else if (g_ascii_isalpha(*digits))
            g_string_append_c(buffer, 'e');
        else if (g_str_has_prefix(digits, MINUS_SIGN))
            g_string_append_c(buffer, '-');
    }
    return buffer->str;
}

#define SYMBOL                                                                                        \
    "[fpnuµμmcdhkKMGT]?(?:m|g|s|A|K|V|W|J|N|C|F|H|T|S|G|B|l|L|Hz|Pa|Ω|eV|Wh|Ah|VA|Nm|Gy|Sv|Bq|mol" \
    "|bar|rad|cal|M)|h|d|t|Å|dB[A-Za-z]?|mmHg|a\\.u|[%‰°℃$€£]"
#define UNIT_NAME                                                                                 \
    "(?i:(?:nano|micro|milli|centi|kilo|mega|[numk])?(?:sec|second|volt|amp|ampere|watt|ohm|gram" \
    "|meter|metre|liter|litre|joule|newton|pascal|hertz|tesla|torr|byte|bit)s?"                   \
    "|(?:min|minute|hr|hour|day|week|month|yr|year|deg|degree|radian|count|pixel|unit|lb|mile"    \
    "|knot|tick|step|cycle)s?|deg_?[CFK]|celsius|fahrenheit|kelvin|percent|pct|pp[mbt]|rpm|psi"   \
    "|atm|lux|lx|px|cps|cts|ft|feet|inch|mph|kph|arb|au|adu|rh|usd|eur|utc|per|north|east|"       \
    "unitless"                                                                                    \
    "|u?int|integer|float|double|real|number|numeric|string|text)"
#define UNIT_PART "(?:" SYMBOL "|" UNIT_NAME ")(?!\\pL)"
#define UNIT_JOINT "[-_\\d\\s/*^.·²³⁻¹()\\[\\]]"
#define UNIT "[(\\[]?(?:1?/|10\\^-?\\d+ ?)?(?:(?:°|" UNIT_PART ")" UNIT_JOINT "*+)++"

#define QUANTITY                                                                                  \
    "(?:time|timestamp|date|datetime|year|month|day|hour|second|index|id|name|label|value|val"    \
    "|count|sample|step|frame|channel|ch|col|column|sensor|signal|amplitude|phase|freq|frequency" \
    "|wavelength|intensity|volt|voltage|current|power|energy|temp|temperature|pressure|humidity"  \
    "|flow|rate|speed|velocity|force|mass|weight|pos|position|distance|length|width|height|depth" \
    "|angle|size|area|volume|price|amount|score|age|lat|latitude|lon|longitude)s?"
#define NAME_JOINT "[\\d\\s_.]"

/* Weather records write T for a trace, and M for a missing value. */
#define FLAG_LETTERS "TM"
#define FAILURE                                                                                   \
    "err(?:or)?(?::.*)?|fail(?:ed|ure)?|missing|invalid|over(?:flow|load|range)?|n\\.? ?[ad]\\.?" \
    "|no \\w+|not \\w+"

typedef struct {
    const char *text;
    GRegex *regex;
} Pattern;

static bool matches(Pattern *pattern, const char *text)
{
    if (g_once_init_enter(&pattern->regex))
        g_once_init_leave(&pattern->regex, g_regex_new(pattern->text, 0, 0, NULL));
    return strlen(text) <= LONGEST_WORD && g_regex_match(pattern->regex, text, 0, NULL);
}

bool agoge_word_is_unit(const char *text)
{
    static Pattern unit = {"^(?!(?:N/A|[" FLAG_LETTERS "])$)(?:" UNIT "|\\[[^]\\d][^]]*\\])$"};
    return matches(&unit, text);
}

bool agoge_word_is_heading(const char *text)
{
    static Pattern heading = {"^(?:(?i:(?:\\pL" NAME_JOINT "+)?" QUANTITY "(?:" NAME_JOINT
                              "*" QUANTITY ")*(?:" NAME_JOINT "+\\pL)?" NAME_JOINT "*)"
                              "|\\pL[^(\\[]*(?=[(\\[])" UNIT ")$"};
    return matches(&heading, text);
}

bool agoge_word_is_letter(const char *text)
{
    return g_ascii_isalpha(*text) && !text[1] && !strchr(FLAG_LETTERS, *text);
}

bool agoge_word_is_value(const char *text)
{
    static Pattern value = {"^(?:[-+−<>=≤≥~≈$€£(.,' ]*\\d.*|[<>].*|(?i:" FAILURE "))$"};
    return agoge_cell_is_error(text) || matches(&value, text);
}

bool agoge_word_is_mark(const char *text)
{
    static Pattern mark = {"^[-–—?*._]+$"};
    return matches(&mark, text);
}

bool agoge_words_are_alike(const char *a, const char *b)
{
    size_t stem = strcspn(a, "0123456789");
    return a[stem] && strncmp(a, b, stem) == 0 && g_ascii_isdigit(b[stem]);
}
