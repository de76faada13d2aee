#include "model/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/error.h"
#include "model/text.h"

/* Far beyond any exponent that leaves a 64-bit integer, and far from overflow. */
#define HUGE_EXPONENT 1000000000L

static const char *skip_spaces(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

static bool is_suffix(const char *text)
{
    static const char *const suffixes[] = {"", "f", "h", "u", "l", "ul", "lu", "ll", "ull"};
    size_t length = 0;

    while (g_ascii_isalpha(text[length]))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (strlen(suffixes[i]) == length && g_ascii_strncasecmp(text, suffixes[i], length) == 0)
            return !*skip_spaces(text + length);
    }
    return false;
}

/* A float is read as one, since rounding by way of a double can land on the wrong neighbour. */
static bool read_real(const char *text, AgogeScalar scalar, double *value, bool *overflows)
{
    char *end;

    errno = 0;
    *value = scalar == AGOGE_FLOAT ? strtof_l(text, &end, agoge_get_c_locale())
                                   : strtod_l(text, &end, agoge_get_c_locale());
    *overflows = errno == ERANGE && isinf(*value);
    return end != text && is_suffix(end);
}

bool agoge_is_number(const char *text)
{
    double value;
    bool overflows;
    return read_real(text, AGOGE_DOUBLE, &value, &overflows);
}

static bool fail_to_fit(const char *text, double value, AgogeScalar scalar, GError **error)
{
    static const char *const ranges[] = {
        [AGOGE_CHAR] = "-128 to 127",
        [AGOGE_UCHAR] = "0 to 255",
        [AGOGE_SHORT] = "-32768 to 32767",
        [AGOGE_USHORT] = "0 to 65535",
        [AGOGE_INT] = "-2147483648 to 2147483647",
        [AGOGE_UINT] = "0 to 4294967295",
        [AGOGE_LONG] = "-9223372036854775808 to 9223372036854775807",
        [AGOGE_ULONG] = "0 to 18446744073709551615",
        [AGOGE_HALF] = "-65504 to 65504",
        [AGOGE_FLOAT] = "about -3.4e38 to 3.4e38",
        [AGOGE_DOUBLE] = "about -1.8e308 to 1.8e308",
    };
    bool is_fraction = !agoge_scalar_is_float(scalar) && value != floor(value);

    return agoge_fail(error, AGOGE_ERROR_INPUT, "%.64s does not fit %s, which holds %s%s", text,
                      agoge_type_number(scalar, 1)->name, is_fraction ? "whole numbers from " : "",
                      ranges[scalar]);
}

/* Works on the digits, since a double would round away the low bits or a small fraction. */
static bool read_decimal(const char *digits, uint64_t *magnitude)
{
    const char *end = digits + strspn(digits, "0123456789.");
    long exponent = *end == 'e' || *end == 'E' ? strtol(end + 1, NULL, 10) : 0;
    long whole_digits =
        (long)strspn(digits, "0123456789") + CLAMP(exponent, -HUGE_EXPONENT, HUGE_EXPONENT);

    *magnitude = 0;
    for (const char *at = digits; at < end; at++) {
        if (*at == '.')
            continue;
        if (whole_digits-- <= 0) {
            if (*at != '0')
                return false;
        } else if (!g_uint64_checked_mul(magnitude, *magnitude, 10) ||
                   !g_uint64_checked_add(magnitude, *magnitude, *at - '0')) {
            return false;
        }
    }
    for (; whole_digits > 0 && *magnitude; whole_digits--) {
        if (!g_uint64_checked_mul(magnitude, *magnitude, 10))
            return false;
    }
    return true;
}

static bool store_integer(const char *text, double rounded, AgogeScalar scalar, void *out)
{
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    bool is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    uint64_t magnitude;

    if (!isfinite(rounded) || (is_hex && strpbrk(digits, ".pP")))
        return agoge_numbers_convert(AGOGE_DOUBLE, &rounded, 0, scalar, out, 0, 1) == 1;
    if (is_hex) {
        errno = 0;
        magnitude = g_ascii_strtoull(digits, NULL, 16);
        if (errno == ERANGE)
            return false;
    } else if (!read_decimal(digits, &magnitude)) {
        return false;
    }

    uint64_t bits = is_negative ? -magnitude : magnitude;
    AgogeScalar wide = is_negative ? AGOGE_LONG : AGOGE_ULONG;
    return !(is_negative && magnitude > (uint64_t)INT64_MAX + 1) &&
           agoge_numbers_convert(wide, &bits, 0, scalar, out, 0, 1) == 1;
}

bool agoge_number_parse(const char *text, AgogeScalar scalar, void *out, GError **error)
{
    double value;
    bool overflows;

    text = skip_spaces(text);
    if (!read_real(text, scalar, &value, &overflows))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%.64s' is not a number", text);

    bool fits =
        !overflows && (agoge_scalar_is_float(scalar)
                           ? agoge_numbers_convert(AGOGE_DOUBLE, &value, 0, scalar, out, 0, 1) == 1
                           : store_integer(text, value, scalar, out));
    return fits || fail_to_fit(text, value, scalar, error);
}

static const AgogeEnumerator *find_name(const AgogeType *type, const char *word)
{
    static const AgogeEnumerator truths[] = {{"false", 0}, {"true", 1}};

    for (size_t i = 0; i < type->n_enumerators; i++) {
        if (g_str_equal(type->enumerators[i].name, word))
            return &type->enumerators[i];
    }
    for (size_t i = 0; g_ascii_isalpha(*word) && i < G_N_ELEMENTS(truths); i++) {
        if (g_ascii_strcasecmp(truths[i].name, word) == 0)
            return &truths[i];
    }
    return NULL;
}

bool agoge_is_number_word(const char *word, const AgogeType *type)
{
    return find_name(type, word) || agoge_is_number(word);
}

bool agoge_number_parse_word(const char *word, const AgogeType *type, void *out, GError **error)
{
    const AgogeEnumerator *named = find_name(type, word);
    if (named)
        return agoge_number_convert(AGOGE_LONG, &named->value, type->scalar, out, error);
    if (type->n_enumerators == 0 || agoge_is_number(word))
        return agoge_number_parse(word, type->scalar, out, error);

    g_autofree const char **names = g_new0(const char *, type->n_enumerators + 1);
    for (size_t i = 0; i < type->n_enumerators; i++)
        names[i] = type->enumerators[i].name;
    g_autofree char *hint = agoge_hint(word, names, "it has");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s has no value '%.64s'%s", type->name, word,
                      hint);
}

bool agoge_number_convert(AgogeScalar from, const void *source, AgogeScalar to, void *out,
                          GError **error)
{
    if (agoge_numbers_convert(from, source, 0, to, out, 0, 1) == 1)
        return true;

    g_autoptr(GString) text = g_string_new(NULL);
    agoge_number_append(text, from, source);
    return fail_to_fit(text->str, agoge_scalar_read(from, source), to, error);
}

static void append_integer(GString *text, AgogeWide value)
{
    char digits[sizeof "-18446744073709551615"];
    char *start = digits + sizeof digits;
    uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);

    do {
        *--start = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        *--start = '-';
    g_string_append_len(text, start, digits + sizeof digits - start);
}

/* %g drops trailing zeros, so the search can start at the digits that the type always keeps. */
static int get_safe_digits(AgogeScalar scalar, double value)
{
    if (scalar == AGOGE_DOUBLE && fabs(value) >= DBL_MIN)
        return DBL_DIG;
    return scalar == AGOGE_FLOAT && fabs(value) >= FLT_MIN ? FLT_DIG : 1;
}

static void append_real(GString *text, AgogeScalar scalar, const void *data, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";
    locale_t previous = uselocale(agoge_get_c_locale());

    for (int count = get_safe_digits(scalar, value); count <= DBL_DECIMAL_DIG; count++) {
        uint64_t again;
        g_snprintf(digits, sizeof digits, "%.*g", count, value);
        if (agoge_number_parse(digits, scalar, &again, NULL) &&
            memcmp(&again, data, agoge_scalar_get_size(scalar)) == 0)
            break;
    }
    uselocale(previous);
    g_string_append(text, digits);
}

void agoge_number_append(GString *text, AgogeScalar scalar, const void *data)
{
    if (!agoge_scalar_is_float(scalar)) {
        append_integer(text, agoge_number_read_integer(scalar, data));
        return;
    }

    double value = agoge_scalar_read(scalar, data);
    double whole_limit = scalar == AGOGE_DOUBLE ? 1e15 : 0x1p24;
    if (isnan(value))
        g_string_append(text, "nan");
    else if (value == 0)
        g_string_append(text, signbit(value) ? "-0" : "0");
    else if (fabs(value) <= whole_limit && value == floor(value))
        append_integer(text, (int64_t)value);
    else
        append_real(text, scalar, data, value);
}

const char *agoge_number_get_enumerator(const AgogeType *type, const void *data)
{
    for (size_t i = 0; i < type->n_enumerators; i++) {
        if (type->enumerators[i].value == (int64_t)agoge_number_read_integer(type->scalar, data))
            return type->enumerators[i].name;
    }
    return NULL;
}
