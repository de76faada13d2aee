#include <string.h>

#include "formats/table.h"

/* Bounds the work of the patterns; no name or unit is longer. */
#define LONGEST_WORD 80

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
